title: kalman
blocks:
- {type: kalman-step, id: update, step: update}
- {type: kalman-step, id: predict, step: predict}
- {type: kalman-step, id: whole-step}
- {type: tracker, id: gap, seed: 65, gap: 20}
