title: variable-elimination
models:
  square:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
      x4: [0, 1]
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
      f34:
        over: [x3, x4]
        table:
        - [2, 1]
        - [3, 4]
      f14:
        over: [x1, x4]
        table:
        - [4, 1]
        - [2, 3]
blocks:
- type: new-factor
  id: one-elimination
  model: square
  vary: [tables]
- type: cliques
  id: maximal-cliques
  vary: [graph]
  size: 6
  what: maximal
- type: cliques
  id: maximum-cliques
  vary: [graph]
  size: 5
  what: maximum
- type: fill-in
  id: predict-fill-in
  vary: [graph]
  size: 6
- type: order
  id: find-an-order
  vary: [graph]
  size: 7
