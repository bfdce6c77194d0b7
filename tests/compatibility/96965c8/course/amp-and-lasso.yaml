title: amp-and-lasso
blocks:
- {type: soft-threshold, id: shrink}
- {type: amp-residual, id: residual-step}
- {type: amp, id: sounding}
