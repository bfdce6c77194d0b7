title: mimo-detection
blocks:
- {type: linear-estimate, id: force, detector: zf}
- {type: linear-estimate, id: unbias, detector: lmmse}
- {type: constellation, id: sharpening, seed: 1}
- {type: soft-demap, id: demap, priors: false}
- {type: soft-demap, id: demap-with-priors}
