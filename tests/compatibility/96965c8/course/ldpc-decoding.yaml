title: ldpc-decoding
models:
  long:
    kind: code
    regular: {n: 1536, dv: 3, dc: 6}
    seed: 1
blocks:
- {type: check-message, id: plain-min-sum, decoder: min-sum, degree: 4}
- {type: picture, id: boat, model: long, ebn0: 2}
