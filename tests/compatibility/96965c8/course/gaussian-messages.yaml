title: gaussian-messages
models:
  looks:
    kind: gaussian
    variables: [x]
    factors:
      g:
        gains: {x: 1}
        value: 0
        noise: 2
      f1:
        gains: {x: 1}
        value: 3
        noise: 2
      f2:
        gains: {x: 2}
        value: 2
        noise: 1
    positions:
      g: [0, 0.5]
      x: [1.3, 0.5]
      f1: [2.6, 0]
      f2: [2.6, 1]
  echo:
    kind: linear
    H:
    - [1, 0]
    - [3, 2]
    y: [2, 7]
    noise: 1
    prior: {variance: 1}
    positions:
      f1: [0, 1]
      x1: [1.2, 1]
      g1: [1.2, 0]
      f2: [2.4, 1]
      x2: [3.6, 1]
      g2: [3.6, 0]
  mixture:
    kind: linear
    H:
    - [1, 2, -1]
    y: [3]
    noise: 1
    prior: {variance: 1}
blocks:
- type: sparsity
  id: pattern
  H:
  - [1, 0, 0, 0]
  - [0.5, 1, 0, 0]
  - [0, 0.5, 1, 0]
  - [0, 0, 0.5, 1]
  alphabet: 16
- type: stepper
  id: bells
  model: looks
  controls: []
- type: gaussian-belief
  id: multiply-bells
  model: looks
  variable: x
  vary: [numbers]
- type: gaussian-message
  id: variable-message
  model: echo
  from: x1
  to: f2
  vary: [numbers]
- type: gaussian-message
  id: factor-message
  model: echo
  from: f2
  to: x2
  vary: [numbers]
- type: gaussian-message
  id: two-interferers
  model: mixture
  sent_by: factor
  vary: [numbers]
