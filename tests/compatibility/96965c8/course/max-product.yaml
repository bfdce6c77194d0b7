title: max-product
models:
  word:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
    factors:
      g1:
        over: [x1]
        table: [3, 1]
      f12:
        over: [x1, x2]
        table:
        - [3, 1]
        - [2, 4]
      g2:
        over: [x2]
        table: [1, 2]
      f23:
        over: [x2, x3]
        table:
        - [4, 1]
        - [2, 3]
      g3:
        over: [x3]
        table: [1, 3]
    positions:
      g1: [0, 1]
      x1: [0, 0]
      f12: [1, 0]
      x2: [2, 0]
      g2: [2, 1]
      f23: [3, 0]
      x3: [4, 0]
      g3: [4, 1]
  levels:
    variables:
      x1: [0, 1, 2]
      x2: [0, 1, 2]
      x3: [0, 1, 2]
    factors:
      g1:
        over: [x1]
        table: [3, 1, 2]
      f12:
        over: [x1, x2]
        table:
        - [3, 1, 2]
        - [2, 4, 1]
        - [1, 3, 4]
      f23:
        over: [x2, x3]
        table:
        - [4, 1, 2]
        - [2, 3, 1]
        - [1, 2, 3]
      g3:
        over: [x3]
        table: [1, 3, 2]
    positions:
      g1: [0, 1]
      x1: [0, 0]
      f12: [1, 0]
      x2: [2, 0]
      f23: [3, 0]
      x3: [4, 0]
      g3: [4, 1]
  flip:
    variables:
      x1: [0, 1]
      x2: [0, 1]
    factors:
      f12:
        over: [x1, x2]
        table:
        - [1, 2]
        - [2, 1]
    positions:
      x1: [0, 0]
      f12: [1, 0]
      x2: [2, 0]
  row:
    variables:
      x1: [1, 2, 3, 4]
      x2: [1, 2, 3, 4]
      x3: [1, 2, 3, 4]
      x4: [1, 2, 3, 4]
    factors:
      fA:
        over: [x1, x2, x3, x4]
        kind: all-different
    positions:
      x1: [0, 1]
      x2: [1, 1]
      x3: [2, 1]
      x4: [3, 1]
      fA: [1.5, 0]
blocks:
- type: message
  id: a-max-message
  model: levels
  rule: max
  sent_by: factor
  vary: [tables]
- type: traceback
  id: follow-the-pointers
  given: pointers
  vary: [tree]
  size: 4
- type: traceback
  id: find-the-pointers
  model: levels
  vary: [tables]
- {type: traceback-stepper, id: a-tie, model: flip}
- type: traceback
  id: with-a-tie
  model: word
  vary: [tables]
  tied: true
- {type: prune, id: prune-a-row, model: row, factor: fA}
- {type: sudoku, id: puzzle, puzzle: ..1. .34. .... .43.}
