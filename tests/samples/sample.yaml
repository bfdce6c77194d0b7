title: A sample lesson
summary: Small models whose answers are worked by hand in the tests.
skills:
  basics: {title: The basics, example: worked}
  messages: {title: Messages, requires: basics}

models:
  pair:
    variables: {a: [0, 1], b: [0, 1]}
    factors:
      g: {over: [a], table: [3, 1]}
      f: {over: [a, b], table: [[1, 2], [4, 5]]}
      h: {over: [b], table: [2, 7]}
  twins:
    variables: {x1: [0, 1], x2: [0, 1], x3: [0, 1]}
    factors:
      f1: {over: [x1], table: [3, 1]}
      f2: {over: [x1, x2], table: [[4, 1], [2, 5]]}
      f3: {over: [x1, x2], table: [[3, 1], [1, 4]]}
      f4: {over: [x2, x3], table: [[1, 5], [2, 3]]}

blocks:
  - type: text
    text: |
      ## Two bits

      Here $Z = {{ Z(pair) }}$, and a [belief](term:belief) is a guess. See [](#steps).
  - type: definition
    title: Belief
    text: The normalized product of the incoming messages.
  - type: example
    id: worked
    title: One weight
    text: Take both bits zero.
    steps: [Read the tables., Multiply the entries.]
  - {type: stepper, id: steps, model: pair}
  - {type: stepper, id: loopy, model: twins}
  - {type: message, id: across, model: pair, from: f, to: b}
  - {type: message, id: varied, model: pair, from: f, to: b, vary: [tables], skill: messages}
  - type: number
    id: double
    skill: basics
    parameters:
      n: {from: 1001, to: 4999, step: 2}
    prompt: What is twice {{ n }}?
    answer: 2 * n
    tolerance: 0.5
    hints: [Add it to itself.]
    mistakes:
      - {id: squared, answer: n * n, feedback: That is its square.}
    solution: Doubling is repeated addition.
  - type: choice
    id: shape
    prompt: Is the first graph a tree?
    options:
      - {text: It is not, feedback: Look for a way round.}
      - {text: It is, correct: true, feedback: No path returns.}
  - {type: draw, id: drawing, model: twins}
  - {type: pick, id: cycle, model: twins, what: cycle}
  - {type: schedule, id: order, model: pair, root: b}
