title: trellises
models:
  link:
    kind: hidden-markov
    states: [good, faded]
    symbols: [ok, lost]
    initial: [0.6, 0.4]
    transitions:
    - [0.8, 0.2]
    - [0.4, 0.6]
    emissions:
    - [0.9, 0.1]
    - [0.3, 0.7]
    seen: [ok, lost, ok, lost]
  levels:
    kind: hidden-markov
    states: [A, B, C]
    symbols: [low, mid, high]
    initial: [0.5, 0.3, 0.2]
    transitions:
    - [0.7, 0.2, 0.1]
    - [0.3, 0.5, 0.2]
    - [0.1, 0.3, 0.6]
    emissions:
    - [0.6, 0.3, 0.1]
    - [0.2, 0.5, 0.3]
    - [0.1, 0.2, 0.7]
    seen: [low, high, mid]
  hard:
    kind: convolutional
    generators: [7, 5]
    received: 00 10 00 10 11
  practice:
    kind: convolutional
    generators: [7, 5]
    terminated: false
    llrs: [1, 3, 2, 4, 5, 1, 2, 6]
blocks:
- {type: encode, id: encode-a-message, model: hard, length: 4}
- {type: trellis, id: decode, model: hard}
- type: add-compare-select
  id: one-step
  model: practice
  vary: [readings]
- type: best-path
  id: trace-a-path
  model: levels
  vary: [readings]
- type: bcjr-step
  id: go-forward
  model: link
  step: 2
  vary: [readings]
- type: bcjr-step
  id: go-backward
  model: levels
  direction: backward
  step: 2
  vary: [readings]
