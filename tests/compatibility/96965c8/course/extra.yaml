title: extra
models:
  tree:
    variables:
      a: [0, 1]
      b: [0, 1]
      c: [0, 1]
    factors:
      g:
        over: [a]
        table: [3, 1]
      f:
        over: [a, b]
        table:
        - [2, 1]
        - [3, 7]
      h:
        over: [b, c]
        table:
        - [1, 5]
        - [4, 2]
  ring:
    variables:
      a: [0, 1]
      b: [0, 1]
      c: [0, 1]
    factors:
      g:
        over: [a]
        table: [3, 1]
      f:
        over: [a, b]
        table:
        - [5, 1]
        - [2, 7]
      h:
        over: [b, c]
        table:
        - [6, 1]
        - [1, 4]
      k:
        over: [a, c]
        table:
        - [3, 1]
        - [1, 2]
  code:
    kind: code
    matrix: [1101100, 1011010, 0111001]
    llrs: [-2.4, -0.4, -2.6, 2.2, -1.8, 2.9, 0.5]
  checks:
    kind: code
    matrix: [11100, 00111]
    llrs: [1.2, -0.4, 0.7, 2.2, -1.8]
blocks:
- {type: comparison, id: compare, model: ring}
- {type: stepper, id: llrs, model: checks, messages: llr, mode: compute}
- type: lab
  id: lab
  points: {from: 1, to: 3, step: 1}
  crossovers: {from: 0.05, to: 0.15, step: 0.05}
  links:
  - {kind: ldpc, name: A, model: code}
  - {kind: ldpc, name: B, model: code, decoder: min-sum}
  - {kind: ldpc, name: C, model: code, channel: bsc}
  - {kind: ldpc, name: D, model: code, channel: bsc, decoder: min-sum}
- type: belief
  id: drawn-graph
  vary: [graph, evidence]
  size: 3
- type: message
  id: drawn-tree
  vary: [tree, evidence]
  sent_by: factor
  rule: max
