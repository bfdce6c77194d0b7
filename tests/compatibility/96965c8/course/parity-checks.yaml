title: parity-checks
models:
  hamming: &id001
    kind: code
    matrix: [1101100, 1011010, 0111001]
  noisy:
    <<: *id001
    llrs: [-2.4, -0.4, -2.6, 2.2, -1.8, 2.9, 0.5]
  eight:
    kind: code
    matrix: [11010000, 01101000, 00110101, 10001110, 00001011]
blocks:
- {type: syndrome, id: syndrome, model: hamming}
- {type: channel-llr, id: from-variance}
- {type: channel-llr, id: from-ebn0, given: ebn0}
- {type: check-message, id: tanh-rule, degree: 4}
- {type: bit-llr, id: bit-rule}
- type: tanner
  id: decoding
  model: noisy
  word: 1010101
  controls: [click]
- {type: peeling, id: peel, model: eight, erasures: 5}
- {type: stopping-set, id: stopping-set, model: eight}
