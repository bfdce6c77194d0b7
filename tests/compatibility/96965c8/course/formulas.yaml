title: formulas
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
  regular: {kind: ensemble, dv: 3, dc: 6}
  looks:
    kind: gaussian
    variables: [x]
    factors:
      g:
        gains: {x: 1}
        value: 0
        noise: 2
      f1:
        gains: {x: 1}
        value: 3
        noise: 1.5
      f2:
        gains: {x: 2}
        value: 2.5
        noise: 3
  pilots:
    kind: state-space
    mean: 0
    covariance: 1
    transition: 0.8
    process_noise: 0.36
    observation_noise: 0.25
    samples: [1, 1.5, -0.2]
blocks:
- {type: text, text: 'BEGIN {{ marginal(ring, b, 1) }} END


    BEGIN {{ marginal(tree, c) }} END


    BEGIN {{ max_marginal(ring, b, 1) }} END


    BEGIN {{ belief(ring, b, 1) }} END


    BEGIN {{ message(tree, f, b, 1) }} END


    BEGIN {{ max_message(tree, f, b, 1) }} END


    BEGIN {{ Z(ring) }} END


    BEGIN {{ log_Z(ring) }} END


    BEGIN {{ entry(tree, f, 1, 0) }} END


    BEGIN {{ weight(tree, 0, 1, 0) }} END


    BEGIN {{ best(tree) }} END


    BEGIN {{ best_weight(tree) }} END


    BEGIN {{ configurations(code) }} END


    BEGIN {{ nodes(ring) }} END


    BEGIN {{ edges(code) }} END


    BEGIN {{ loops(code) }} END


    BEGIN {{ region_belief(ring, bethe, b, 1) }} END


    BEGIN {{ region_log_Z(ring, bethe) }} END


    BEGIN {{ least_ebn0(code) }} END


    BEGIN {{ length(code) }} END


    BEGIN {{ dimension(code) }} END


    BEGIN {{ rate(code) }} END


    BEGIN {{ girth(code) }} END


    BEGIN {{ entropy(ring, a, b) }} END


    BEGIN {{ average_energy(ring) }} END


    BEGIN {{ bethe_entropy(ring) }} END


    BEGIN {{ bethe_free_energy(ring) }} END


    BEGIN {{ design_rate(regular) }} END


    BEGIN {{ threshold(regular, bec) }} END


    BEGIN {{ noise_limit(regular, bsc) }} END


    BEGIN {{ evolved(regular, bec, 0.4, 3) }} END


    BEGIN {{ belief_after(ring, 2, b, 1) }} END


    BEGIN {{ message_after(ring, 2, f, b, 1) }} END


    BEGIN {{ copies(ring, 4, a, g) }} END


    BEGIN {{ posterior_mean(looks, x) }} END


    BEGIN {{ posterior_variance(looks, x) }} END


    BEGIN {{ belief_mean(looks, x) }} END


    BEGIN {{ belief_variance(looks, x) }} END


    BEGIN {{ message_mean(looks, f2, x) }} END


    BEGIN {{ message_variance(looks, f2, x) }} END


    BEGIN {{ message_precision(looks, f2, x) }} END


    BEGIN {{ message_weighted_mean(looks, f2, x) }} END


    BEGIN {{ predicted_mean(pilots, x2) }} END


    BEGIN {{ predicted_variance(pilots, x2) }} END


    BEGIN {{ filtered_mean(pilots, x2) }} END


    BEGIN {{ filtered_variance(pilots, x2) }} END


    BEGIN {{ smoothed_mean(pilots, x2) }} END


    BEGIN {{ smoothed_variance(pilots, x2) }} END


    BEGIN {{ exact_llr(code, x2) }} END


    BEGIN {{ belief_llr(checks, x2) }} END


    BEGIN {{ message_llr(checks, c1, x3) }} END


    BEGIN {{ decoded_llr(code, x7, 2) }} END


    BEGIN {{ abs(-1.5) }} END


    BEGIN {{ atanh(0.5) }} END


    BEGIN {{ cos(1) }} END


    BEGIN {{ erfc(0.5) }} END


    BEGIN {{ exp(1.5) }} END


    BEGIN {{ floor(-2.5) }} END


    BEGIN {{ if(1 < 2, 3, 4) }} END


    BEGIN {{ ln(3) }} END


    BEGIN {{ log10(3) }} END


    BEGIN {{ log2(3) }} END


    BEGIN {{ max(1, 5, 2) }} END


    BEGIN {{ min(4, 2, 3) }} END


    BEGIN {{ mod(-7, 3) }} END


    BEGIN {{ Q(2) }} END


    BEGIN {{ round(2.5) }} END


    BEGIN {{ round(1.2345, 2) }} END


    BEGIN {{ sign(-3) }} END


    BEGIN {{ sin(1) }} END


    BEGIN {{ sqrt(3) }} END


    BEGIN {{ tanh(0.5) }} END


    BEGIN {{ pi + e }} END'}
