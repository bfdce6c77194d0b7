title: free-energy
models:
  bit:
    variables:
      x1: [0, 1]
    factors:
      f1:
        over: [x1]
        table: [4, 1]
  pair:
    variables:
      x1: [0, 1]
      x2: [0, 1]
    factors:
      f1:
        over: [x1]
        table: [2, 1]
      f12:
        over: [x1, x2]
        table:
        - [3, 1]
        - [2, 4]
  path:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
    factors:
      f12:
        over: [x1, x2]
        table:
        - [5, 1]
        - [2, 2]
      f23:
        over: [x2, x3]
        table:
        - [4, 1]
        - [2, 3]
  star:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
    factors:
      f12:
        over: [x1, x2]
        table:
        - [5, 1]
        - [2, 2]
      f2:
        over: [x2]
        table: [1, 3]
      f23:
        over: [x2, x3]
        table:
        - [4, 1]
        - [2, 3]
    positions:
      x1: [0, 0]
      x2: [2, 0]
      x3: [4, 0]
      f2: [2, 1]
blocks:
- {type: entropy, id: entropy, model: pair}
- {type: free-energy, id: gibbs-curve, model: bit, start: 0.6}
- type: gibbs-free-energy
  id: gibbs
  model: pair
  vary: [tables]
- {type: bethe-entropy, id: bethe-entropy, model: star}
- type: bethe-free-energy
  id: bethe
  model: path
  vary: [tables]
- {type: bethe-curve, id: valleys, coupling: 0.3, field: 0.02, start: 0.2}
