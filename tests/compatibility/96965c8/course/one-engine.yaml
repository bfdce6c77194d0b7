title: one-engine
models:
  code:
    kind: code
    matrix: [111000, 001110, 010011]
    llrs: [1.6, 1.2, -0.5, 2.1, 0.9, 1.4]
    positions:
      g1: [0, 0]
      x1: [0, 1]
      g2: [1.1, 0]
      x2: [1.1, 1]
      g3: [2.2, 0]
      x3: [2.2, 1]
      g4: [3.3, 0]
      x4: [3.3, 1]
      g5: [4.4, 0]
      x5: [4.4, 1]
      g6: [5.5, 0]
      x6: [5.5, 1]
      c1: [0.8, 2.1]
      c2: [2.75, 2.1]
      c3: [4.7, 2.1]
  echo:
    kind: isi
    taps: [1, 0.6]
    variance: 0.5
    samples: [0.7, -0.9, 0.2]
    form: states
  antennas:
    kind: linear
    H:
    - [1, 0.5, -0.3]
    - [0.4, 1, 0.5]
    - [-0.2, 0.6, 1]
    - [0.5, 0.3, 0.4]
    y: [0.4, -0.3, 0.5, 0.8]
    noise: 0.5
    prior: {mean: 0, variance: 1}
    positions:
      g1: [0, 0]
      x1: [1, 0]
      g2: [2, 0]
      x2: [3, 0]
      x3: [5, 0]
      g3: [6, 0]
      f1: [0.6, 1.9]
      f2: [2.2, 1.9]
      f3: [3.8, 1.9]
      f4: [5.4, 1.9]
  fading:
    kind: state-space
    mean: 0
    covariance: 1
    transition: 0.8
    process_noise: 0.36
    observation_noise: 0.25
    samples: [1, 1.5, 0.6]
    positions:
      g1: [0, 0]
      x1: [1, 0]
      g12: [2, 0]
      x2: [3, 0]
      g23: [4, 0]
      x3: [5, 0]
      f1: [1, 1]
      f2: [3, 1]
      f3: [5, 1]
blocks:
- type: side-by-side
  id: four-graphs
  models: {Code: code, ISI channel: echo, MIMO link: antennas, Tracker: fading}
