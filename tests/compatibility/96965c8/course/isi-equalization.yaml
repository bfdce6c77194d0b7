title: isi-equalization
models:
  other:
    kind: isi
    taps: [0.9, 0.6, -0.2]
    variance: 0.2
    samples: [1.2, -0.3, 0.4, 0.6, -1.1]
blocks:
- {type: isi-metric, id: score-a-branch, model: other}
