title: generalized-bp
models:
  ladder:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
      x4: [0, 1]
      x5: [0, 1]
      x6: [0, 1]
    factors:
      f12:
        over: [x1, x2]
        table:
        - [9, 1]
        - [1, 7]
      f23:
        over: [x2, x3]
        table:
        - [1, 8]
        - [7, 1]
      f45:
        over: [x4, x5]
        table:
        - [8, 1]
        - [1, 8]
      f56:
        over: [x5, x6]
        table:
        - [7, 1]
        - [2, 6]
      f14:
        over: [x1, x4]
        table:
        - [6, 1]
        - [1, 5]
      f25:
        over: [x2, x5]
        table:
        - [7, 2]
        - [1, 6]
      f36:
        over: [x3, x6]
        table:
        - [1, 8]
        - [9, 1]
    positions:
      x1: [0, 0]
      x2: [1.7, 0]
      x3: [3.4, 0]
      x4: [0, 1.7]
      x5: [1.7, 1.7]
      x6: [3.4, 1.7]
blocks:
- type: counting-numbers
  id: counts
  vary: [graph]
- type: counting-numbers
  id: bethe-counts
  regions: bethe
  vary: [graph]
  size: 5
- type: valid-regions
  id: miscounted
  vary: [graph]
- {type: regions, id: build, model: ladder}
- type: choice
  id: in-the-belief
  several: true
  options:
  - {text: '$m_{R_8 \to R_9}$'}
  - {text: '$m_{R_3 \to R_8}$', correct: true}
  - {text: '$m_{R_3 \to R_5}$'}
  - {text: '$m_{R_5 \to R_9}$', correct: true}
  prompt: Prompt.
- {type: spin-glass, id: glass, seed: 3}
