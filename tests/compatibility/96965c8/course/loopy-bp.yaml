title: loopy-bp
models:
  measured:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
    factors:
      g1:
        over: [x1]
        table: [3, 1]
      g2:
        over: [x2]
        table: [1, 2]
      g3:
        over: [x3]
        table: [2, 3]
      f12:
        over: [x1, x2]
        table:
        - [4, 1]
        - [2, 3]
      f23:
        over: [x2, x3]
        table:
        - [3, 1]
        - [2, 4]
      f13:
        over: [x1, x3]
        table:
        - [4, 2]
        - [1, 3]
    positions:
      g1: [2.2, 0]
      x1: [1.2, 0]
      g2: [-0.9, 1.8]
      x2: [0, 1.8]
      x3: [2.4, 1.8]
      g3: [3.3, 1.8]
  mixed:
    variables:
      x1: [0, 1]
      x2: [0, 1, 2]
      x3: [0, 1]
    factors:
      g1:
        over: [x1]
        table: [3, 1]
      f12:
        over: [x1, x2]
        table:
        - [4, 1, 2]
        - [2, 3, 1]
      f23:
        over: [x2, x3]
        table:
        - [3, 1]
        - [2, 4]
        - [1, 2]
      f13:
        over: [x1, x3]
        table:
        - [4, 2]
        - [1, 3]
    positions:
      g1: [0, 0]
      x1: [1.2, 0]
      x2: [0, 2]
      x3: [2.4, 2]
  uneven:
    constants: {a: 8, b: 3, c: 9}
    variables:
      x1: [0, 1]
      x2: [0, 1, 2]
    factors:
      fA:
        over: [x1, x2]
        table:
        - [a, b, 1]
        - [1, 1, 4]
      fB:
        over: [x1, x2]
        table:
        - [1, 1, 1]
        - [c, 2, 4]
    positions:
      x1: [0, 0.6]
      fA: [1.2, 0]
      fB: [1.2, 1.2]
      x2: [2.4, 0.6]
  echo:
    constants: {a: 3, b: 6, c: 7}
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
    factors:
      g1:
        over: [x1]
        table: [2, a]
      f12:
        over: [x1, x2]
        table:
        - [b, 1]
        - [1, 7]
      f23:
        over: [x2, x3]
        table:
        - [6, 1]
        - [1, 7]
      f13:
        over: [x1, x3]
        table:
        - [6, 1]
        - [1, c]
    positions:
      g1: [0, 0]
      x1: [1.2, 0]
      x2: [0, 2]
      x3: [2.4, 2]
  diamond:
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
      x4: [0, 1]
    factors:
      g2:
        over: [x2]
        table: [2, 1]
      f12:
        over: [x1, x2]
        table:
        - [9, 1]
        - [1, 9]
      f13:
        over: [x1, x3]
        table:
        - [8, 1]
        - [1, 8]
      f23:
        over: [x2, x3]
        table:
        - [7, 1]
        - [1, 7]
      f24:
        over: [x2, x4]
        table:
        - [9, 1]
        - [1, 9]
      f34:
        over: [x3, x4]
        table:
        - [6, 1]
        - [1, 6]
    positions:
      x1: [1, 0]
      g2: [-0.8, 1.4]
      x2: [0, 1.4]
      x3: [2, 1.4]
      x4: [1, 2.8]
  crowded:
    <<:
      constants: {J: -0.3}
      variables:
        x1: [1, -1]
        x2: [1, -1]
        x3: [1, -1]
        x4: [1, -1]
      factors:
        g1:
          over: [x1]
          table: [4, 1]
        g2:
          over: [x2]
          table: [3, 2]
        g3:
          over: [x3]
          table: [2, 1]
        g4:
          over: [x4]
          table: [2, 3]
        f12:
          over: [x1, x2]
          formula: exp(J * x1 * x2)
        f13:
          over: [x1, x3]
          formula: exp(J * x1 * x3)
        f14:
          over: [x1, x4]
          formula: exp(J * x1 * x4)
        f23:
          over: [x2, x3]
          formula: exp(J * x2 * x3)
        f24:
          over: [x2, x4]
          formula: exp(J * x2 * x4)
        f34:
          over: [x3, x4]
          formula: exp(J * x3 * x4)
    constants: {J: -0.8}
blocks:
- type: loopy-message
  id: first-round
  model: measured
  vary: [tables]
  sent_by: factor
  round: 1
- type: loopy-message
  id: next-round
  model: mixed
  vary: [tables]
  from: f12
  to: x2
  round: 2
- {type: computation-tree, id: unrolling, model: diamond, root: x1, follow: g2, rounds: 4}
- type: belief
  id: settled-belief
  model: echo
  variable: x1
  parameters:
    a: [3, 4]
    b: [4, 5, 6, 7]
    c: [5, 6, 7, 8]
- type: loopy-message
  id: damped-message
  model: uneven
  parameters:
    a: [7, 8, 9]
    b: [2, 3, 4, 5]
    c: [3, 6, 9]
  from: fA
  to: x2
  round: 2
  damping: 0.25
- type: loop-lab
  id: schedule-lab
  model: crowded
  coupling: J
  range: {from: -1.2, to: 1.2, step: 0.05}
  rounds: 80
  tolerance: 0.00001
  controls: [coupling, damping, schedule]
