title: trees-and-loops
models:
  ring:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
      x4: [0, 1]
    factors:
      fA:
        over: [x1, x2]
        table:
        - [9, 1]
        - [2, 6]
      fB:
        over: [x2, x3]
        table:
        - [9, 2]
        - [1, 8]
      fC:
        over: [x3, x4]
        table:
        - [8, 1]
        - [1, 7]
      fD:
        over: [x1, x4]
        table:
        - [9, 1]
        - [1, 7]
    positions:
      x1: [0, 0]
      x2: [2, 0]
      x3: [2, 2]
      x4: [0, 2]
  triangle:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
    factors:
      f12:
        over: [x1, x2]
        table:
        - [5, 1]
        - [0, 4]
      f23:
        over: [x2, x3]
        table:
        - [3, 1]
        - [1, 2]
      f13:
        over: [x1, x3]
        table:
        - [4, 0]
        - [3, 3]
    positions:
      x1: [1.2, 0]
      x2: [0, 2]
      x3: [2.4, 2]
blocks:
- type: pick
  id: leaves
  what: leaves
  vary: [tree]
  size: 4
- type: ready
  id: ready
  vary: [tree]
  size: 3
- type: belief
  id: belief
  vary: [tree]
  size: 3
- type: stepper
  id: ring-run
  model: ring
  exact: when-settled
  controls: []
- {type: marginal, id: check-the-belief, model: triangle, variable: x1}
- type: number
  id: merged-entry
  parameters:
    a00: [1, 4, 6]
    a01: [2, 3]
    a10: [5, 7]
    a11: [4, 6]
    b00: [1, 2, 6]
    b01: [8, 9]
    b10: [4, 6]
    b11: [2, 5]
  answer: a10 * b01
  tolerance: 0.01
  mistakes:
  - {id: matched-positions, answer: a10 * b10, feedback: Feedback.}
  - {id: swapped-the-states, answer: a01 * b10, feedback: Feedback.}
  - {id: added-the-entries, answer: a10 + b01, feedback: Feedback.}
  - {id: matrix-product, answer: a10 * b00 + a11 * b10, feedback: Feedback.}
  prompt: Prompt.
- type: choice
  id: verdict
  shuffle: true
  options:
  - {text: 'They are exact, because the messages have settled.'}
  - {text: 'They are exact, because a graph with these counts is a tree.'}
  - {id: estimates, text: Option., correct: true}
  - {text: 'They are estimates now, but more rounds would make them exact.'}
  - {text: 'They are the best we can have, since no method is exact on loops.'}
  prompt: Prompt.
