title: density-evolution
models:
  regular: {kind: ensemble, dv: 3, dc: 6}
blocks:
- {type: evolution-step, id: one-more-iteration}
- {type: density-evolution, id: staircase, model: regular, noise: 0.4}
- {type: finite-length, id: lengths, model: regular}
