title: sum-product
models:
  branches:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
      x4: [0, 1]
    factors:
      g1:
        over: [x1]
        table: [2, 1]
      g2:
        over: [x2]
        table: [1, 3]
      g3:
        over: [x3]
        table: [3, 1]
      fA:
        over: [x1, x2, x3]
        table:
        - - [4, 1]
          - [1, 2]
        - - [2, 3]
          - [1, 5]
      fB:
        over: [x3, x4]
        table:
        - [3, 1]
        - [2, 4]
    positions:
      g1: [0, 0]
      x1: [1, 0]
      fA: [2, 0]
      x3: [3, 0]
      fB: [4, 0]
      x4: [4, 1]
      x2: [2, 1]
      g2: [1, 1]
      g3: [3, 1]
  practice:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
    factors:
      g1:
        over: [x1]
        table: [2, 1]
      g2:
        over: [x2]
        table: [1, 4]
      f12:
        over: [x1, x2]
        table:
        - [2, 1]
        - [3, 4]
      f23:
        over: [x2, x3]
        table:
        - [1, 3]
        - [2, 1]
    positions:
      g1: [0, 1]
      x1: [0, 0]
      f12: [1, 0]
      x2: [2, 0]
      g2: [2, 1]
      f23: [3, 0]
      x3: [4, 0]
blocks:
- type: message
  id: from-a-variable
  sent_by: variable
  vary: [tree]
  size: 3
- {type: message, id: from-a-leaf, model: branches, from: x4, to: fB}
- type: schedule
  id: inward-pass
  passes: inward
  vary: [tree]
  size: 3
- type: partition
  id: z-from-messages
  given: messages
  vary: [tree]
  size: 3
- type: stepper
  id: your-turn
  model: practice
  mode: compute
  controls: []
