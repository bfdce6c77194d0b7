title: chains
models:
  short: &id001
    variables:
      x1: [0, 1]
      x2: [0, 1]
      x3: [0, 1]
    factors:
      f1:
        over: [x1]
        table: [0.3, 0.7]
      f12:
        over: [x1, x2]
        table:
        - [0.9, 0.1]
        - [0.3, 0.7]
      f23:
        over: [x2, x3]
        table:
        - [0.6, 0.4]
        - [0.2, 0.8]
  short_seen:
    <<: *id001
    observed: {x3: 0}
blocks:
- type: message
  id: one-step-forward
  model: short
  from: f12
  to: x2
  vary: [tables]
- type: message
  id: one-step-back
  model: short_seen
  from: f12
  to: x1
  vary: [tables, evidence]
- {type: chain-cost, id: costs, length: 10, states: 2}
