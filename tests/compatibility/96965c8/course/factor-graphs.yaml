title: factor-graphs
models:
  code:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
    factors:
      f1:
        over: [x1]
        table: [4, 1]
      f2:
        over: [x2]
        table: [1, 2]
      f3:
        over: [x3]
        table: [5, 2]
      fC:
        over: [x1, x2, x3]
        kind: parity
    positions:
      f1: [0, 0]
      f2: [1.5, 0]
      f3: [3, 0]
      x1: [0, 1]
      x2: [1.5, 1]
      x3: [3, 1]
      fC: [1.5, 2]
  four:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
      x4: [0, 1]
    factors:
      fA:
        over: [x1]
        table: [3, 1]
      fB:
        over: [x1, x2]
        table:
        - [4, 1]
        - [2, 3]
      fC:
        over: [x2, x3, x4]
        kind: parity
      fD:
        over: [x2]
        table: [2, 5]
    positions:
      fA: [0, 1.8]
      x1: [0, 0.8]
      fB: [1, 0.8]
      x2: [2, 0.8]
      fD: [2, 1.8]
      fC: [3, 0.8]
      x3: [3.7, 0]
      x4: [3.7, 1.6]
  pair:
    variables:
      x1: [0, 1]
      x2: [0, 1]
    factors:
      f1:
        over: [x1]
        table: [3, 1]
      f12:
        over: [x1, x2]
        table:
        - [4, 1]
        - [2, 3]
  path:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
    factors:
      f1:
        over: [x1]
        table: [2, 1]
      f12:
        over: [x1, x2]
        table:
        - [3, 1]
        - [2, 5]
      f23:
        over: [x2, x3]
        table:
        - [1, 4]
        - [3, 2]
  rivals:
    variables:
      x1: [0, 1]
      x2: [0, 1, 2]
    factors:
      f1:
        over: [x1]
        table: [3, 2]
      f12:
        over: [x1, x2]
        table:
        - [6, 1, 2]
        - [1, 5, 2]
      f2:
        over: [x2]
        table: [1, 2, 3]
blocks:
- type: draw
  id: draw-it
  vary: [graph]
  size: 4
- type: graph
  id: product-graph
  model: four
  show: [formula]
- type: pick
  id: pick-neighbours
  what: neighbours
  vary: [graph]
  size: 5
- type: choice
  id: read-the-product
  several: true
  options:
  - {text: An edge joins $x_1$ to $x_2$.}
  - {text: Option., id: six-edges, correct: true}
  - {text: '$\partial f_B = \{f_A, f_C\}$'}
  - {text: Option., id: all-but-one, correct: true}
  - {text: There are three circles for $x_3$.}
  prompt: Prompt.
- {type: joint, id: code-table, model: code}
- type: partition
  id: find-z
  model: pair
  vary: [tables]
  tolerance: 0
- type: marginal
  id: find-a-marginal
  model: path
  variable: x2
  vary: [tables]
- type: choice
  id: rescale
  options:
  - {text: The marginal of $x_1$ leans further towards 0.}
  - {text: 'Nothing changes, not even the value of $Z$.'}
  - {text: Option., id: only-z, correct: true}
  - {text: $Z$ and every probability grow tenfold.}
  prompt: Prompt.
- type: best
  id: find-the-best
  overlook: [skipped-the-traceback]
  model: rivals
  vary: [tables]
- type: number
  id: one-pulse
  parameters:
    prior: [0.2, 0.3, 0.4]
    hit: [0.7, 0.8, 0.9]
    alarm: [0.05, 0.1, 0.15]
    w0: (1 - prior) * alarm
    w1: prior * hit
  answer: w1 / (w0 + w1)
  mistakes:
  - {id: did-not-normalize, answer: w1, feedback: Feedback.}
  - {id: left-out-the-prior, answer: hit / (hit + alarm), feedback: Feedback.}
  - {id: gave-the-likelihood, answer: hit, feedback: Feedback.}
  - {id: ignored-the-evidence, answer: prior, feedback: Feedback.}
  - {id: gave-z, answer: w0 + w1, feedback: Feedback.}
  prompt: Prompt.
