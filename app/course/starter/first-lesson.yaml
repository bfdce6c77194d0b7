# yaml-language-server: $schema=.schemas/lesson.schema.json
title: My first lesson
summary: One bit crosses a noisy channel.

models:
  channel:
    variables:
      x: [0, 1]
      y: [0, 1]
    factors:
      prior: {of: x, table: [0.7, 0.3]}
      noise: {of: y, given: [x], table: [[0.9, 0.1], [0.2, 0.8]]}
    observed: {y: 1}

blocks:
  - type: text
    text: |
      ## A bit and its echo

      We receive $y = 1$. The probability that $x = 1$ was sent is {{ marginal(channel, x, 1) }}.

  - type: stepper
    model: channel
    caption: Press Step to send one message.

  - type: marginal
    id: posterior
    model: channel
    variable: x
    vary: [tables, evidence]
