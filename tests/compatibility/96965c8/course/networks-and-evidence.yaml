title: networks-and-evidence
models:
  radio:
    kind: bayesian-network
    variables:
      x: [0, 1]
      u: [0, 1]
      y: [0, 1]
      z: [0, 1]
    factors:
      p_x:
        of: x
        table: [0.8, 0.2]
      p_u:
        of: u
        table: [0.7, 0.3]
      p_y:
        of: y
        given: [x, u]
        rows:
          0 0: [0.9, 0.1]
          0 1: [0.3, 0.7]
          1 0: [0.2, 0.8]
          1 1: [0.1, 0.9]
      p_z:
        of: z
        given: [x]
        table:
        - [0.9, 0.1]
        - [0.4, 0.6]
    positions:
      x: [0.8, 0]
      u: [2.4, 0]
      y: [1.6, 1.5]
      z: [0, 1.5]
      p_x: [0, 0]
      p_u: [2.4, 0.8]
      p_y: [1.6, 0.7]
      p_z: [0.4, 0.75]
  detector:
    kind: bayesian-network
    variables:
      x: [0, 1]
      u: [0, 1]
      y: [0, 1]
    factors:
      p_x:
        of: x
        table: [0.6, 0.4]
      p_u:
        of: u
        table: [0.9, 0.1]
      p_y:
        of: y
        given: [x, u]
        table:
        - - [0.8, 0.2]
          - [0.4, 0.6]
        - - [0.3, 0.7]
          - [0.1, 0.9]
    observed: {y: 1}
    positions:
      p_x: [0, 0]
      x: [1, 0]
      p_y: [2, 0]
      u: [3, 0]
      p_u: [4, 0]
      y: [2, 0.9]
  echo:
    kind: bayesian-network
    variables:
      x1: [0, 1]
      x2: [0, 1]
      y1: [0, 1]
      y2: [0, 1]
    factors:
      p1:
        of: x1
        table: [0.5, 0.5]
      p2:
        of: x2
        table: [0.5, 0.5]
      q1:
        of: y1
        given: [x1]
        table:
        - [0.9, 0.1]
        - [0.2, 0.8]
      q2:
        of: y2
        given: [x1, x2]
        table:
        - - [0.9, 0.1]
          - [0.3, 0.7]
        - - [0.6, 0.4]
          - [0.1, 0.9]
blocks:
- {type: draw, id: draw-the-echo, model: echo}
- type: marginal
  id: posterior
  model: detector
  variable: x
  vary: [tables, evidence]
- {type: views, id: explaining-away, model: radio}
- type: moralize
  id: moralize
  vary: [graph]
  size: 5
- {type: denoise, id: cleaning, noise: 0.1, coupling: 0, seed: 2}
