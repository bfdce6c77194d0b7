title: turbo-codes
blocks:
- {type: extrinsic, id: hand-over, decoder: 1, size: 3}
- {type: extrinsic, id: hand-back, decoder: 2}
- type: exit-chart
  id: tunnel
  link: {kind: turbo, name: Turbo code, bits: 10000, iterations: 15}
  points: {from: -0.8, to: 1.2, step: 0.1}
  start: -0.4
