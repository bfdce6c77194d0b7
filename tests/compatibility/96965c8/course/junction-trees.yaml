title: junction-trees
models:
  ring:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
      x4: [0, 1]
      x5: [0, 1]
    factors:
      f12:
        over: [x1, x2]
        table:
        - [8, 1]
        - [2, 6]
      f23:
        over: [x2, x3]
        table:
        - [1, 9]
        - [6, 1]
      f34:
        over: [x3, x4]
        table:
        - [8, 1]
        - [1, 9]
      f45:
        over: [x4, x5]
        table:
        - [1, 7]
        - [9, 1]
      f15:
        over: [x1, x5]
        table:
        - [7, 1]
        - [1, 8]
    positions:
      x5: [1.7, 0]
      x1: [0, 1.1]
      x2: [0.65, 2.8]
      x3: [2.75, 2.8]
      x4: [3.4, 1.1]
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
        - [3, 1]
        - [2, 4]
      f23:
        over: [x2, x3]
        table:
        - [1, 2]
        - [4, 1]
      f45:
        over: [x4, x5]
        table:
        - [2, 1]
        - [1, 3]
      f56:
        over: [x5, x6]
        table:
        - [4, 1]
        - [2, 3]
      f14:
        over: [x1, x4]
        table:
        - [1, 3]
        - [2, 1]
      f25:
        over: [x2, x5]
        table:
        - [3, 2]
        - [1, 2]
      f36:
        over: [x3, x6]
        table:
        - [2, 1]
        - [1, 4]
    positions:
      x1: [0, 0.6]
      x2: [2, 0]
      x3: [4, 0.6]
      x4: [0, 2.2]
      x5: [2, 2.8]
      x6: [4, 2.2]
  six: {kind: ring, size: 6, seed: 3}
blocks:
- {type: fill-in, id: chords, model: six}
- type: clique-message
  id: across
  model: ring
  order: [x3, x4, x5]
  vary: [tables]
- type: elimination
  id: your-order
  model: ladder
  views: [elimination, junction-tree]
