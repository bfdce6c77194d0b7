title: em
blocks:
- {type: e-step, id: soft-symbol}
- {type: m-step, id: new-gain, what: gain}
- {type: m-step, id: new-variance, what: variance}
- type: em
  id: with-pilots
  taps: [0.5, 0.8, -0.3]
  pilots: 20
  starts:
    (0, 0, 0): [0, 0, 0]
    (0, 1, 0): [0, 1, 0]
    (0, −1, 0): [0, -1, 0]
    (0, 0, 1): [0, 0, 1]
