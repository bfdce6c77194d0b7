# yaml-language-server: $schema=.schemas/lesson.schema.json
format: 1
title: Learning the channel
summary: A receiver needs the channel to find the symbols, and the symbols to find the channel. Expectation-maximization takes turns at the two.
minutes: 25
objectives:
  - Compute soft symbols from a guess at the channel, and a better guess from soft symbols.
  - Say which beliefs of the trellis the update of several taps needs.
  - Use the Gibbs free energy to show that the likelihood never falls.
  - Tell a local maximum from an ambiguity of sign or delay, and say what pilots do about each.
prerequisites: [free-energy, isi-equalization]

skills:
  expecting:
    title: Computing soft symbols
    example: first-e-step
    requires: isi-equalization/samples
  maximizing:
    title: Updating a channel from beliefs
    example: first-m-step
    requires: expecting
  judging:
    title: Knowing what EM guarantees
    example: check-the-bound
    requires: free-energy/gibbs

models:
  # Each factor is p(a) p(y | a) with all its constants, so Z is the likelihood.
  guess: &guess
    constants: {h: 0.5, v: 1}
    variables: {a1: [1, -1], a2: [1, -1], a3: [1, -1]}
    factors:
      f1: {over: [a1], formula: exp(-(2 - h * a1)^2 / (2 * v)) / sqrt(8 * pi * v)}
      f2: {over: [a2], formula: exp(-(-0.4 - h * a2)^2 / (2 * v)) / sqrt(8 * pi * v)}
      f3: {over: [a3], formula: exp(-(1.2 - h * a3)^2 / (2 * v)) / sqrt(8 * pi * v)}
  better:
    <<: *guess
    constants:
      h: (2 * tanh(1) + 0.4 * tanh(0.2) + 1.2 * tanh(0.6)) / 3
      v: 5.6 / 3 - ((2 * tanh(1) + 0.4 * tanh(0.2) + 1.2 * tanh(0.6)) / 3)^2
  tied:
    variables: {h: [0.5, 1], a1: [1, -1], a2: [1, -1], a3: [1, -1], a4: [1, -1]}
    factors:
      f2: {over: [h, a1, a2], formula: exp(-(1.4 - h * (a2 + 0.5 * a1))^2 / 2)}
      f3: {over: [h, a2, a3], formula: exp(-(-0.3 - h * (a3 + 0.5 * a2))^2 / 2)}
      f4: {over: [h, a3, a4], formula: exp(-(0.8 - h * (a4 + 0.5 * a3))^2 / 2)}
    positions: {h: [3, 0], a1: [0, 1.6], a2: [2, 1.6], a3: [4, 1.6], a4: [6, 1.6], f2: [1, 1.6], f3: [3, 1.6], f4: [5, 1.6]}

blocks:
  - type: text
    text: |
      ## Who tells the receiver the channel?

      Our equalizers were handed the taps $h$ and the noise variance $\sigma^2$. A real receiver is handed only samples, and
      its channel changes whenever someone moves. It must learn the *parameters* $\theta = (h, \sigma^2)$ for itself.

      If it knew the symbols, it could fit the taps by least squares. If it knew the taps, it could find the symbols with
      the [BCJR algorithm](term:bcjr-algorithm). One way to break this circle is to agree on some symbols beforehand.
  - type: term
    title: Pilot
    text: |
      A symbol that the receiver knows in advance, sent so that it can measure the channel. A run of pilots is a *training
      sequence*. Pilots carry no data, and learning without any is called *blind*.
  - type: text
    text: |
      Every pilot takes the place of data. Yet the data went through the same channel, so their samples say something about
      it too. To use them, we need a way to score a guess $\theta$ without knowing the BPSK symbols $a = (a_1, a_2, \dots)$.
  - type: definition
    title: Log-likelihood
    text: |
      The logarithm of the probability, or density, that the parameters $\theta$ give to the samples $y$. The unknown
      symbols $a$ are summed out:

      $$\ell(\theta) = \ln \sum_a p(a)\, p(y \mid a, \theta).$$

      It is $\ln Z$ for a factor graph whose factors keep all their constants. It scores a model, whereas a
      log-likelihood *ratio* compares the two values of a bit.
  - type: text
    text: |
      We want the $\theta$ with the greatest $\ell$. Sum-product can score any one guess, but no formula gives the best. Why
      not make the channel one more variable of the graph?
  - type: graph
    id: tied-graph
    model: tied
    show: [loops]
    caption: Three samples of a channel with one echo. The unknown $h$ is in every sample's factor. Here it has just two possible values.
  - type: text
    text: |
      The chain has gained loops, and a real $h$ is a vector of continuous values. But hold $h$ at one guess, and the chain
      is back. That suggests taking turns.

      ## One tap, by hand

      Start with no echoes: $y_t = h a_t + w_t$, for $t = 1, \dots, N$. Each $a_t$ is $+1$ or $-1$ with equal probability, and
      the noise $w_t$ is Gaussian. First believe the guess, and infer the symbols.
  - type: definition
    title: E-step
    text: |
      The *expectation* step. Hold the parameters fixed, and compute the [posterior](term:posterior) of the hidden
      variables, $b(a) = p(a \mid y, \theta)$. Only the averages that the [M-step](term:m-step) uses need be kept.
  - type: text
    text: |
      Write $\mathrm{E}$ for an average under $b$. Here we need only the *soft symbol* $\bar a_t = \mathrm{E}[a_t]$. The
      symbol's LLR is $2 h y_t / \sigma^2$, and so

      $$\begin{aligned} \bar a_t &= b(a_t = +1) - b(a_t = -1) \\ &= \tanh(h y_t / \sigma^2). \end{aligned}$$
  - type: example
    id: first-e-step
    title: An E-step
    text: We receive $y = (2,\ {-0.4},\ 1.2)$, and guess $h = 0.5$ and $\sigma^2 = 1$. Find the soft symbols.
    steps:
      - |
        If $a_1 = +1$, the noise was $2 - 0.5$. If $a_1 = -1$, it was $2 + 0.5$. The weights are
        $e^{-1.5^2/2} = {{ exp(-1.5^2 / 2) }}$ and $e^{-2.5^2/2} = {{ exp(-2.5^2 / 2) }}$.
      - |
        Normalized, they are {{ marginal(guess, a1, 1) }} and {{ 1 - marginal(guess, a1, 1) }}. The difference is
        $\bar a_1 = {{ 2 * marginal(guess, a1, 1) - 1 }}$, which is $\tanh(0.5 \cdot 2 / 1)$.
      - |
        Likewise $\bar a_2 = {{ 2 * marginal(guess, a2, 1) - 1 }}$ and $\bar a_3 = {{ 2 * marginal(guess, a3, 1) - 1 }}$. The
        second sample is near zero, and its soft symbol admits that we hardly know.
  - type: e-step
    id: soft-symbol
    title: A soft symbol
    skill: expecting
  - type: text
    text: Now believe those probabilities, and fit the channel.
  - type: definition
    title: M-step
    text: |
      The *maximization* step. Hold the belief $b$ from the [E-step](term:e-step) fixed, and choose the parameters that maximize

      $$\sum_a b(a) \ln p(y, a \mid \theta).$$

      It is the fit that we would make if the symbols were known, with each sequence counted as often as it is believed.
  - type: text
    text: |
      The logarithm is now *inside* the sum, where it undoes the Gaussian's exponential. Apart from constants, we must minimize

      $$\frac{N}{2} \ln \sigma^2 + \frac{1}{2\sigma^2} \sum_t \mathrm{E}[(y_t - h a_t)^2].$$

      Set the derivative in $h$ to zero. Whichever symbol was sent, $a_t^2 = 1$, so

      $$h = \frac{\sum_t y_t\, \mathrm{E}[a_t]}{\sum_t \mathrm{E}[a_t^2]} = \frac{1}{N} \sum_t y_t \bar a_t.$$

      Then $\sigma^2$ is the average of $\mathrm{E}[(y_t - h a_t)^2]$ at the *new* $h$. Each term has two parts: the *misfit* of
      the soft symbol, and the *doubt* about it.

      $$\sigma^2 = \frac{1}{N} \sum_t \big[ (y_t - h \bar a_t)^2 + h^2 (1 - \bar a_t^2) \big].$$
  - type: example
    id: first-m-step
    title: An M-step
    text: Update $h$ and $\sigma^2$ from the soft symbols of [](#first-e-step).
    steps:
      - |
        The products $y_t \bar a_t$ are {{ 2 * tanh(1) }}, {{ 0.4 * tanh(0.2) }} and {{ 1.2 * tanh(0.6) }}. Their average is the new gain,
        $h = {{ (2 * tanh(1) + 0.4 * tanh(0.2) + 1.2 * tanh(0.6)) / 3 }}$.
      - |
        With that gain, the misfits $(y_t - h \bar a_t)^2$ add up to
        {{ round((2 - 0.748866 * tanh(1))^2 + (0.4 - 0.748866 * tanh(0.2))^2 + (1.2 - 0.748866 * tanh(0.6))^2, 3) }}.
      - |
        The doubts $h^2 (1 - \bar a_t^2)$ add up to {{ round(0.748866^2 * (3 - tanh(1)^2 - tanh(0.2)^2 - tanh(0.6)^2), 3) }}. Add the
        two totals and divide by 3, to get $\sigma^2 = {{ 5.6 / 3 - 0.748866^2 }}$.
      - |
        Was it worth it? The log-likelihood was ${{ log_Z(guess) }}$, and is now ${{ log_Z(better) }}$. The new guess will give
        new soft symbols, so we can go round again.
  - type: mistake
    title: Treating a soft symbol as the symbol
    text: |
      It is tempting to put $\bar a_t$ in place of $a_t$, and run ordinary least squares. That uses $\bar a_t^2$ where
      $\mathrm{E}[a_t^2] = 1$ belongs. It makes the gain too large, and it drops the doubt from the variance. A soft symbol
      of 0 does not mean that nothing was sent. It means that $+1$ or $-1$ was sent, and we cannot say which.
  - type: m-step
    id: new-gain
    title: A new gain
    skill: maximizing
    what: gain
  - type: m-step
    id: new-variance
    title: A new noise variance
    skill: maximizing
    what: variance

  - type: text
    text: |
      ## Why the likelihood never falls

      Those two steps, repeated, are the whole algorithm.
  - type: definition
    title: Expectation-maximization
    text: |
      *EM* for short: a way to fit parameters when some variables are hidden. Start from a guess. Then repeat an
      [E-step](term:e-step), which infers the hidden variables, and an [M-step](term:m-step), which refits the parameters,
      until the [log-likelihood](term:log-likelihood) stops rising.
  - type: text
    text: |
      Neither step maximizes $\ell$ itself, so why should it rise? Give each sequence the weight $p(y, a \mid \theta)$, so that
      $\ln Z = \ell(\theta)$. The [Gibbs free energy](term:gibbs-free-energy) of a trial belief $b$, with the
      [entropy](term:entropy) $H(b)$, is

      $$F(b, \theta) = -\sum_a b(a) \ln p(y, a \mid \theta) - H(b).$$

      [We have seen](lesson:free-energy#variational) that it exceeds $-\ln Z$ by a [KL divergence](term:kl-divergence). Write
      $p_\theta$ for the posterior under $\theta$. Then

      $$\ell(\theta) = -F(b, \theta) + D(b \,\Vert\, p_\theta).$$

      A divergence is never negative. So $-F$ is a floor under the log-likelihood, and touches it where $b = p_\theta$.
  - type: theorem
    id: never-falls
    title: EM never lowers the likelihood
    text: |
      If an exact E-step and an M-step take $\theta$ to $\theta'$, then $\ell(\theta') \ge \ell(\theta)$.
    proof: |
      The E-step sets $b = p_\theta$, so the floor touches at $\theta$. The entropy does not depend on the parameters, so the
      M-step maximizes $-F(b, \cdot)$. And at $\theta'$ the floor is still a floor:

      $$\begin{aligned} \ell(\theta) &= -F(b, \theta) \\ &\le -F(b, \theta') \le \ell(\theta'). \end{aligned}$$
  - type: example
    id: check-the-bound
    title: Watch the floor rise
    text: Follow $-F$ and $\ell$ through the iteration that we worked by hand.
    steps:
      - After the E-step the floor touches, so $-F = \ell = {{ log_Z(guess) }}$.
      - |
        The M-step keeps $b$, and changes the parameters. That lifts the floor to
        ${{ -1.5 * ln(8 * pi * e * (5.6 / 3 - 0.748866^2)) + ln((exp(1) + exp(-1)) * (exp(0.2) + exp(-0.2)) * (exp(0.6) + exp(-0.6))) - tanh(1) - 0.2 * tanh(0.2) - 0.6 * tanh(0.6) }}$.
      - |
        The log-likelihood has risen further, to ${{ log_Z(better) }}$. The gap is the divergence of the old belief from the new posterior.
      - The next E-step closes that gap. It lifts the floor, and leaves $\ell$ where it is. Both steps lower one free energy, in turn.
  - type: number
    id: hard-floor
    title: The price of a hard decision
    skill: judging
    parameters:
      ell: [-1.4, -1.7, -2.1, -2.6]
      p: [0.6, 0.65, 0.7, 0.75]
    prompt: |
      A frame has one symbol. Under the present guess, $\ell = {{ ell }}$ and the posterior probability of $+1$ is {{ p }}.
      A hasty E-step decides for $+1$, and sets $b(+1) = 1$. How high is its floor, $-F$?
    answer: ell + ln(p)
    hints:
      - The floor lies $D(b \,\Vert\, p_\theta)$ below $\ell$. Only one term of that divergence has any weight.
    mistakes:
      - {id: assumed-it-touches, answer: ell, feedback: 'The floor touches only if $b$ is the posterior. This $b$ is more certain than that.'}
      - {id: added-the-divergence, answer: ell - ln(p), feedback: 'That is above $\ell$, and a floor never is. Subtract the divergence.'}
      - {id: gave-the-divergence, answer: -ln(p), feedback: 'That is the gap. The floor lies that far below $\ell$.'}
      - {id: used-bits, answer: ell + log2(p), feedback: 'The log-likelihood is in nats, so the divergence needs natural logarithms too.'}
    solution: |
      $D = \ln(1 / {{ p }}) = {{ -ln(p) }}$, so $-F = {{ ell + ln(p) }}$. The M-step would raise a floor that starts below
      $\ell$, which proves nothing about $\ell$.
  - type: choice
    id: a-fall
    title: The likelihood fell
    skill: judging
    shuffle: true
    prompt: Your program runs EM with exact E-steps. From one iteration to the next, its log-likelihood goes from $-210$ to $-214$. What do you conclude?
    hints:
      - What does [](#never-falls) assume about the start, the noise, or the model's being true?
    options:
      - {id: overshot, text: The step overshot the peak and needs damping., feedback: 'EM has no step size. The M-step raises a floor that touched the likelihood, so it cannot land lower.'}
      - {id: bug, text: There is a fault in the program., correct: true, feedback: 'The theorem holds for any samples and any start. That makes it an excellent test of your code.'}
      - {id: poor-start, text: The start was poor and EM is leaving a local maximum., feedback: 'A poor start may lead to a low peak. But EM never goes downhill, which is why it cannot leave one.'}
      - {id: wrong-model, text: The true channel has more taps than the model., feedback: 'Then the best fit may be poor. But the proof never assumes that the samples came from the model.'}

  - type: text
    text: |
      ## Echoes: BP is the E-step

      Now let $L$ taps cause [intersymbol interference](term:intersymbol-interference). Collect the symbols in sample $t$ as a
      column $v_t = (a_t, \dots, a_{t-L+1})$, so that $y_t = h^\top v_t + w_t$. The M-step is least squares again:

      $$\begin{aligned} \Big( \sum_t \mathrm{E}[v_t v_t^\top] \Big) h &= \sum_t y_t\, \mathrm{E}[v_t], \\ \sigma^2 &= \frac{1}{N} \sum_t \mathrm{E}[(y_t - h^\top v_t)^2]. \end{aligned}$$

      The posterior ranges over all sequences, but each of these averages involves just one $v_t$. And a value of $v_t$ is a
      branch of the [trellis](term:trellis). So the E-step is one run of BCJR, which gives each branch's probability: the
      *belief of the factor* $f_t$. The same run gives $\ell$, as $\ln Z$.

      Soft symbols alone are no longer enough. The matrix holds averages such as $\mathrm{E}[a_t a_{t-1}]$, and given the
      samples, neighbouring symbols are not independent.
  - type: number
    id: neighbours
    title: An average of two symbols
    skill: expecting
    parameters:
      pp: [0.05, 0.1]
      pm: [0.45, 0.5, 0.55]
      mp: [0.2, 0.25]
      mm: 1 - pp - pm - mp
    prompt: |
      For a channel with two taps, BCJR gives the four branches of one step these probabilities. Find $\mathrm{E}[a_t a_{t-1}]$.

      | Symbols | $a_{t-1} = +1$ | $a_{t-1} = -1$ |
      |---|---|---|
      | $a_t = +1$ | {{ pp }} | {{ pm }} |
      | $a_t = -1$ | {{ mp }} | {{ mm }} |
    answer: pp + mm - pm - mp
    hints:
      - On which branches is the product $+1$, and on which is it $-1$?
    mistakes:
      - {id: multiplied-the-means, answer: (pp + pm - mp - mm) * (pp + mp - pm - mm), feedback: 'That is $\bar a_t \bar a_{t-1}$, which treats the two as independent. Average the product over the branches.'}
      - {id: decided-hard, answer: -1, feedback: That is the product on the likeliest branch. The other three count too.}
      - {id: gave-the-probability, answer: pp + mm, feedback: That is the probability that they agree. Subtract the probability that they differ.}
    solution: The product is $+1$ where they agree and $-1$ where they differ, so its mean is ${{ pp + mm }} - {{ pm + mp }}$.
  - type: text
    text: |
      Here is a receiver that is told only that the channel has three taps. It has 200 samples, and no pilots. It does not
      even know the symbols before the frame.
  - type: em
    id: blind
    taps: &channel [0.5, 0.8, -0.3]
    starts:
      (0, 1, 0): [0, 1, 0]
      (0, −1, 0): [0, -1, 0]
      (0, 0, 1): [0, 0, 1]
      (0, 0, 0): [0, 0, 0]
    predict: |
      Can EM find the taps without a single known symbol? Can its log-likelihood pass that of the true channel? Step through
      it, and then try the next two starts.
    outcome: |
      From $(0, 1, 0)$ it finds the taps, and every bit, in a few iterations. It ends a little *above* the true channel,
      because it fits this frame's noise as well. From $(0, -1, 0)$ it climbs just as high, and gets every bit wrong. From
      $(0, 0, 1)$ it stalls far below, with the taps one place late.
    caption: EM with BCJR as its E-step. The true channel is $(0.5,\ 0.8,\ {-0.3})$. Lower the SNR to see the climb slow down.

  - type: text
    text: |
      ## What EM cannot promise

      The theorem says that $\ell$ does not fall. It does not say that the answer is right, or that bit errors fall. Two
      different things can go wrong.

      **The samples cannot tell.** Negate every tap and every symbol, and each sample stays the same. So without pilots, $h$
      and $-h$ are exactly as likely. The taps $(1,\ 0.5,\ 0)$ and $(0,\ 1,\ 0.5)$ tie as well, since the second gives the same
      samples from symbols sent one step earlier. *A blind receiver learns the taps only up to sign and delay*, whatever
      its algorithm, and however long the frame.

      **EM finds the wrong peak.** The late start put the two strong taps one place late, and had no room for the third.
      That is a *local maximum*. The true channel is far likelier, but every way there begins downhill. EM can also
      rest at a point that is no peak at all: with $h = 0$ every soft symbol is 0, and the M-step gives $h = 0$ again.

      Pilots need no new algorithm. A pilot is an observed variable, so the E-step rules out the branches that contradict it.
  - type: em
    id: with-pilots
    taps: *channel
    pilots: 20
    starts:
      (0, 0, 0): [0, 0, 0]
      (0, 1, 0): [0, 1, 0]
      (0, −1, 0): [0, -1, 0]
      (0, 0, 1): [0, 0, 1]
    predict: The first 20 symbols are now pilots. Which of the starts that failed will they rescue?
    outcome: |
      Two of the three. From zero, the first M-step correlates the samples with the pilots, which points the taps the right
      way. From $(0, -1, 0)$, the pilots slowly turn the sign round; with only 10 of them, that takes more than these 20 iterations. The late start still
      stalls in this frame. Pilots make the right peak the highest, but they need not remove the others.
    caption: The same frame, with pilots. Errors are counted among the other symbols.
  - type: choice
    id: every-bit-wrong
    title: A perfect fit, and no bit right
    skill: judging
    shuffle: true
    prompt: |
      A blind receiver for uncoded BPSK reaches the highest likelihood that there is. On about half of all frames, though,
      nearly every bit comes out inverted. Which change can cure this?
    hints:
      - Compare the likelihood of the channel that it found with that of the negated channel.
    options:
      - {id: restarts, text: Run from many starts and keep the likeliest result., feedback: 'That helps against low peaks. These two peaks have exactly the same height, so the likelihood cannot choose.'}
      - {id: longer, text: Make each frame ten times as long., feedback: 'That sharpens both peaks alike. Negated taps and negated symbols still give the same samples.'}
      - {id: pilots, text: Send a few pilots and keep the sign that fits them., correct: true, feedback: 'Known symbols cannot be negated, so they break the tie. Sending the data as *changes* of sign would work too.'}
      - {id: power, text: Raise the transmitted power., feedback: 'Even with no noise at all, $h$ with $a$ looks the same as $-h$ with $-a$.'}
  - type: note
    title: What receivers do
    text: |
      A practical receiver starts from a least-squares fit to its pilots, which usually puts it on the right hill. A GSM burst
      has 26 training bits in its middle for this purpose. A few iterations of EM can then use the data as extra pilots. In
      [turbo equalization](term:turbo-equalization) the decoder's beliefs join in, so the code helps to measure the channel.

      Hard decisions in place of beliefs give *decision-directed* estimation. It is cheaper, and much the same when errors are
      rare. With hard decisions, or with loopy BP as the E-step, the floor need not touch, and the likelihood may fall.
  - type: takeaway
    text: |
      EM takes turns. The E-step is inference with the parameters fixed, and on a chain that is sum-product. The M-step fits
      the parameters to the factors' beliefs, doubt included. Both lower one free energy, so the likelihood never falls. It may
      stop at a local maximum, and without pilots it cannot tell the channel's sign or delay.
  - type: text
    text: |
      ## The whole receiver

      This course began with a product of factors and a sum that was too large to do. Since then the factors have been
      parity checks, trellis branches, echoes and Gaussians, and now even their numbers can be learnt. The questions to ask of
      a new problem are the same. What are the variables, and what are the factors? Does the graph have loops? What form
      can the messages take, and in what order should they go? Answer those, and you have designed a receiver.

reading:
  - A. P. Dempster, N. M. Laird and D. B. Rubin, “Maximum likelihood from incomplete data via the EM algorithm”, *Journal of the Royal Statistical Society B*, 39(1), 1977. The general method, and its name.
  - R. M. Neal and G. E. Hinton, “A view of the EM algorithm that justifies incremental, sparse, and other variants”, in *Learning in Graphical Models*, edited by M. I. Jordan, 1998. Both steps as work on one free energy.
  - G. K. Kaleh and R. Vallet, “Joint parameter estimation and symbol detection for linear or nonlinear unknown channels”, *IEEE Transactions on Communications*, 42(7), 1994. EM on a channel's trellis.
  - C. M. Bishop, *Pattern Recognition and Machine Learning*, Springer, 2006, chapters 9 and 13. EM for mixtures, and for hidden Markov models, where it is called the Baum–Welch algorithm.
