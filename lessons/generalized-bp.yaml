# yaml-language-server: $schema=.schemas/lesson.schema.json
format: 1
title: Generalized belief propagation
summary: Put the short loops inside regions, count every node once, and pass messages between the regions.
minutes: 25
objectives:
  - Build a region graph from large regions, and compute its counting numbers.
  - Test a set of regions for validity, and name any node that is miscounted.
  - Write down a region's belief, and derive a parent-to-child message from it.
  - Judge what larger regions gain and cost on a lattice and on a short code.
prerequisites: [junction-trees, loopy-bp, free-energy]

skills:
  counting:
    title: Computing counting numbers
    example: count-by-hand
    requires: free-energy/bethe
  validity:
    title: Testing regions for validity
    example: check-by-hand
    requires: counting
  region-messages:
    title: Passing messages between regions
    example: message-by-hand
    requires: junction-trees/clique-messages

models:
  page:
    variables: {x1: [0, 1], x2: [0, 1], x3: [0, 1], x4: [0, 1], x5: [0, 1], x6: [0, 1], x7: [0, 1], x8: [0, 1], x9: [0, 1]}
    factors:
      fA: {over: [x1, x2, x4, x5], formula: exp(-(4.4 - x1 - 2 * x2 - 2 * x4 - x5)^2)}
      fB: {over: [x2, x3, x5, x6], formula: exp(-(2.6 - x2 - 2 * x3 - 2 * x5 - x6)^2)}
      fC: {over: [x4, x5], table: [[4, 1], [2, 3]]}
      fD: {over: [x5, x6], table: [[3, 1], [2, 4]]}
      fE: {over: [x4, x5, x7, x8], formula: exp(-(3.2 - x4 - 2 * x5 - 2 * x7 - x8)^2)}
      fF: {over: [x5, x6, x8, x9], formula: exp(-(4.1 - x5 - 2 * x6 - 2 * x8 - x9)^2)}
    positions:
      {x1: [0, 0], x2: [1.7, 0], x3: [3.4, 0], x4: [0, 1.4], x5: [1.7, 1.4], x6: [3.4, 1.4],
       x7: [0, 2.8], x8: [1.7, 2.8], x9: [3.4, 2.8], fC: [0.85, 1.4], fD: [2.55, 1.4],
       fA: [0.85, 0.65], fB: [2.55, 0.65], fE: [0.85, 2.15], fF: [2.55, 2.15]}
  ladder:
    variables: {x1: [0, 1], x2: [0, 1], x3: [0, 1], x4: [0, 1], x5: [0, 1], x6: [0, 1]}
    factors:
      f12: {over: [x1, x2], table: [[9, 1], [1, 7]]}
      f23: {over: [x2, x3], table: [[1, 8], [7, 1]]}
      f45: {over: [x4, x5], table: [[8, 1], [1, 8]]}
      f56: {over: [x5, x6], table: [[7, 1], [2, 6]]}
      f14: {over: [x1, x4], table: [[6, 1], [1, 5]]}
      f25: {over: [x2, x5], table: [[7, 2], [1, 6]]}
      f36: {over: [x3, x6], table: [[1, 8], [9, 1]]}
    positions: {x1: [0, 0], x2: [1.7, 0], x3: [3.4, 0], x4: [0, 1.7], x5: [1.7, 1.7], x6: [3.4, 1.7]}
  code:
    variables: {x1: [0, 1], x2: [0, 1], x3: [0, 1], x4: [0, 1], x5: [0, 1], x6: [0, 1], x7: [0, 1]}
    factors:
      fA: {over: [x1, x2, x4, x5], kind: parity}
      fB: {over: [x2, x3, x4, x6], kind: parity}
      fC: {over: [x4, x5, x6, x7], kind: parity}
      g1: {over: [x1], table: [0.1, 0.9]}
      g2: {over: [x2], table: [0.9, 0.1]}
      g3: {over: [x3], table: [0.9, 0.1]}
      g4: {over: [x4], table: [0.9, 0.1]}
      g5: {over: [x5], table: [0.9, 0.1]}
      g6: {over: [x6], table: [0.9, 0.1]}
      g7: {over: [x7], table: [0.9, 0.1]}
    positions:
      {x1: [0, 1], x2: [1.9, 0.2], x3: [3.8, 1], x4: [1.9, 1.6], x5: [0.85, 2.1], x6: [2.95, 2.1], x7: [1.9, 3.1],
       fA: [0.85, 1], fB: [2.95, 1], fC: [1.9, 2.35],
       g1: [0, 0.2], g2: [2.75, 0.2], g3: [3.8, 0.2], g4: [1.9, 0.87], g5: [0, 2.1], g6: [3.8, 2.1], g7: [2.75, 3.1]}

blocks:
  - type: text
    text: |
      ## Interference in two dimensions

      An optical memory stores bits on a grid, and its reader blurs them. Each sample mixes a square of four
      neighbours. Take nine bits, numbered row by row. Four samples give four likelihoods, $f_A$, $f_B$, $f_E$ and
      $f_F$. Two more factors, $f_C$ and $f_D$, say that neighbours in the middle row tend to agree:

      $$\begin{aligned} p(x) \propto{} & f_A(x_1, x_2, x_4, x_5) \\ & f_B(x_2, x_3, x_5, x_6) \\ & f_C(x_4, x_5)\, f_D(x_5, x_6) \\ & f_E(x_4, x_5, x_7, x_8) \\ & f_F(x_5, x_6, x_8, x_9). \end{aligned}$$
  - type: graph
    id: blurred
    model: page
    caption: Neighbouring samples share two bits, so the loops are as short as loops can be.
  - type: text
    text: |
      Here [loopy belief propagation](lesson:loopy-bp) (BP) gives $x_2 = 1$ a probability of
      {{ region_belief(page, bethe, x2, 1) }}. The truth is {{ marginal(page, x2, 1) }}, so BP decides that bit the
      other way from the best detector. The sample $f_A$ knows something about the *pair* $(x_2, x_5)$, and $f_B$ needs
      to hear it. BP sends news of each bit separately, and $f_B$ takes the two as independent.

      A [junction tree](term:junction-tree) would be exact, but on an $n \times n$ page its tables have more than
      $2^n$ entries. We want a middle way: groups large enough to hold the short loops, with no demand that they form
      a tree.

      ## Regions, and counting once
  - type: definition
    title: Region
    text: |
      A set of variables and factors of a factor graph. If it holds a factor, it must hold all that factor's variables.
  - type: text
    text: |
      Give each region $R$ a belief $b_R(x_R)$, which is a distribution over its variables $x_R$. Its free energy is
      its own factors' average energy, minus its [entropy](term:entropy):

      $$F_R = \sum_{x_R} b_R(x_R) \ln \frac{b_R(x_R)}{\prod_{a \in R} f_a(x_a)}.$$

      We would like to add these up, as an estimate of the whole model's free energy. But regions overlap, so a plain
      sum would count their shared nodes several times. Two overlapping discs have the area of the first, plus that of
      the second, minus that of the overlap. In the same way, we add the overlaps as regions too, and weight every
      region by an integer $c_R$, which may be negative:

      $$F \approx \sum_R c_R F_R.$$
  - type: definition
    title: Region graph
    text: |
      A directed graph of [regions](term:region), in which each edge runs from a *parent* down to a *child* that lies
      within it. A region's *ancestors* are all those from which a path leads down to it, and its *descendants* all
      those to which one leads. A *large* region has no parent.
  - type: definition
    title: Counting number
    text: |
      The weight of a region in a [region graph](term:region-graph):

      $$c_R = 1 - \sum_{U \text{ an ancestor of } R} c_U.$$

      So a large region has $c_R = 1$, and every region makes a total of 1 with its ancestors.
  - type: definition
    title: Cluster variation method
    text: |
      Kikuchi's way to build a [region graph](term:region-graph). Choose large regions that cover every factor. Add
      their overlaps, then the overlaps of those, until nothing new appears. A region's parents are the smallest
      regions that contain it.
  - type: example
    id: count-by-hand
    title: The regions of the memory page
    text: |
      Take four large regions: $R_1 = \{f_A, f_C\}$, $R_2 = \{f_B, f_D\}$, $R_3 = \{f_C, f_E\}$ and
      $R_4 = \{f_D, f_F\}$, each with its four variables. Find the other regions, and all the counting numbers.
    steps:
      - |
        Neighbours overlap in a pair of bits. $R_1$ and $R_3$ share $R_5 = \{f_C, x_4, x_5\}$. Likewise $R_2$ and $R_4$
        share $R_6 = \{f_D, x_5, x_6\}$. The other two overlaps hold no factor: $R_7 = \{x_2, x_5\}$ and
        $R_8 = \{x_5, x_8\}$.
      - Those four overlap in $R_9 = \{x_5\}$, and nothing smaller is left.
      - The large regions have $c = 1$. Each pair lies below two of them, so it has $c = 1 - (1 + 1) = -1$.
      - |
        $R_9$ has four parents, but eight ancestors: the pairs and the large regions. So $c = 1 - (4 - 4) = 1$.
  - type: mistake
    title: Stopping at the parents
    text: |
      The parents of $R_9$ alone would give $c = 1 - (-4) = 5$. But the large regions hold $x_5$ too, and have
      counted it four times already. Sum over every ancestor.
  - type: counting-numbers
    id: counts
    title: Three rows of regions
    skill: counting
    vary: [graph]
  - type: text
    text: |
      You have met one region graph already. Make each factor a large region, with its variables, and put each single
      variable below the factors that touch it. A variable with $d$ factors then has $c = 1 - d$, and the weighted sum
      is the [Bethe free energy](term:bethe-free-energy). On the memory page, Bethe's regions give $x_5$ the number $-5$, and
      none of the small ones holds a pair.
  - type: counting-numbers
    id: bethe-counts
    title: Bethe's regions
    skill: counting
    regions: bethe
    vary: [graph]
    size: 5
  - type: text
    text: |
      ## Validity

      A set of regions is *valid* if every node is counted exactly once. That is, for each variable and each factor $v$,

      $$\sum_{R \text{ that holds } v} c_R = 1.$$

      Counting each factor once makes the average energy exact, if the beliefs are the true marginals. Counting each
      variable once makes the entropy exact when the variables are independent. Otherwise the entropy is the
      approximation. The [cluster variation method](term:cluster-variation-method) is always valid: the regions that
      hold a node are the smallest of them together with its ancestors, and those make a total of 1.
  - type: example
    id: check-by-hand
    title: Leaving out an overlap
    text: Drop $R_5 = \{f_C, x_4, x_5\}$ from the regions of the memory page. Which nodes are now miscounted?
    steps:
      - |
        First renew the numbers below it. $R_9$ now has four large ancestors and three pairs, so its number is
        $1 - (4 - 3) = 0$.
      - $x_5$ is in every region, and is counted $4 - 3 + 0 = 1$ time. It is safe.
      - $x_4$ is in $R_1$ and $R_3$ only, and is counted $1 + 1 = 2$ times.
      - |
        So is $f_C$. Its energy is doubled, as if the model had the factor $f_C^2$. The miscounted nodes are $x_4$ and
        $f_C$.
  - type: valid-regions
    id: miscounted
    title: Who is miscounted?
    skill: validity
    vary: [graph]
  - type: regions
    id: build
    model: ladder
    predict: |
      This ladder starts with one large region for each factor, which is BP. You will make each of its two squares a
      region. What will their overlap hold, and how large will the error be then?
    outcome: |
      The overlap holds $x_2$, $x_5$ and $f_{25}$, with $c = -1$, and the error is zero. The two squares and their
      overlap are a junction tree. BP gave $x_2 = 0$ the probability {{ region_belief(ladder, bethe, x2, 0) }}, and the
      squares give the exact {{ marginal(ladder, x2, 0) }}. Remove the overlap, and its three nodes are counted twice. The squares
      then have no way to talk to each other.
    caption: |
      Press Run and note the error. Then click $f_{14}$ and $f_{25}$, make them a region, and run again. Do the same
      for the other square. Last, click the overlap and remove it.
  - type: text
    text: |
      ## Messages from parent to child

      BP's fixed points are the stationary points of the Bethe free energy. Do the same for $\sum_R c_R F_R$, with the
      constraint that each parent's belief sums down to its child's. The Lagrange multipliers again turn into messages.
      There is one for each edge, $m_{P \to R}(x_R)$, from the parent $P$ to the child $R$.

      Call a region together with its descendants its *family*. A belief takes in all that the rest of the graph says
      to the family:

      $$b_R \propto \prod_{a \in R} f_a \prod_{\substack{I \text{ outside the family} \\ J \text{ inside it}}} m_{I \to J}.$$

      Messages within the family are left out, since they would repeat what the region knows. The rule for a message
      now follows from the constraint $\sum_{x_P \setminus x_R} b_P = b_R$.
  - type: example
    id: message-by-hand
    title: From a square to a pair
    text: Derive the message from $R_1$ to $R_5$ on the memory page. Write $m_{1 \to 5}$ for $m_{R_1 \to R_5}$, and so on.
    steps:
      - |
        The family of $R_5$ is itself and $R_9$. Two messages enter $R_5$, and three enter $R_9$ from outside:

        $$\begin{aligned} b_{R_5} \propto{} & f_C\, m_{1 \to 5}\, m_{3 \to 5} \\ & m_{6 \to 9}\, m_{7 \to 9}\, m_{8 \to 9}. \end{aligned}$$
      - |
        The family of $R_1$ also has $R_5$, $R_7$ and $R_9$. Now $m_{7 \to 9}$ is inside it, and $m_{2 \to 7}$ enters:

        $$\begin{aligned} b_{R_1} \propto{} & f_A\, f_C\, m_{3 \to 5}\, m_{2 \to 7} \\ & m_{6 \to 9}\, m_{8 \to 9}. \end{aligned}$$
      - |
        Sum $b_{R_1}$ over $x_1$ and $x_2$, and set it equal to $b_{R_5}$. What the two share does not depend on $x_1$
        or $x_2$, so it cancels:

        $$m_{1 \to 5}\, m_{7 \to 9} \propto \sum_{x_1, x_2} f_A\, m_{2 \to 7}.$$
      - |
        Divide by $m_{7 \to 9}(x_5)$. The sum includes the news from $R_7$, and $R_5$ has heard part of that already,
        through $R_9$. The division takes that part back out.
  - type: definition
    title: Generalized belief propagation
    text: |
      Message passing on a [region graph](term:region-graph). In its parent-to-child form, it repeats

      $$m_{P \to R} \propto \frac{\sum_{x_P \setminus x_R} \prod_{a \in P \setminus R} f_a \prod_{N} m}{\prod_{D} m}.$$

      $N$ has the messages in the parent's belief and not in the child's. $D$ has those in the child's belief and not in
      the parent's, apart from $m_{P \to R}$ itself. On Bethe's regions this is BP, and on a junction tree's it is exact.
  - type: regions
    id: page-regions
    model: page
    large: [[fA, fC], [fB, fD], [fC, fE], [fD, fF]]
    predict: |
      These nine regions still form loops. Will they repair the decision on $x_2$? And will they settle with no damping?
    outcome: |
      They repair it. The belief in $x_2 = 1$ is {{ region_belief(page, clusters, x2, 1) }}, against the exact
      {{ marginal(page, x2, 1) }} and BP's {{ region_belief(page, bethe, x2, 1) }}. With no damping they never settle.
    caption: |
      Click $R_5$ and $R_1$ to see the messages in their beliefs. The division first appears at step 5, where a hat
      marks a message before damping. Run, and then compare Bethe's regions.
  - type: choice
    id: in-the-belief
    title: What a pair hears
    skill: region-messages
    prompt: |
      Take $R_8 = \{x_5, x_8\}$, whose parents are $R_3$ and $R_4$. Which of these messages are in its belief?
    several: true
    options:
      - text: $m_{R_8 \to R_9}$
        feedback: That one stays within the family of $R_8$. It would hand the region its own news back.
      - text: $m_{R_3 \to R_8}$
        correct: true
        feedback: A message from a parent always enters the family.
      - text: $m_{R_3 \to R_5}$
        feedback: $R_5$ shares $x_5$ with $R_8$, but is not its descendant, so that message ends outside the family.
      - text: $m_{R_5 \to R_9}$
        correct: true
        feedback: $R_9$ is in the family and $R_5$ is not, so that message enters it.
  - type: number
    id: one-entry
    title: One entry of a message
    skill: region-messages
    parameters:
      a: [1, 2, 3]
      b: [4, 5]
      c: [6, 7]
      d: [1, 2]
      p: [0.1, 0.2]
      q: [0.3, 0.4]
      r: [0.2, 0.25, 0.8]
    prompt: |
      On the same regions, with other tables, compute $m_{R_1 \to R_5}$ at $x_4 = 0$, $x_5 = 1$. Do not normalize or
      damp it. At those states $f_C = 3$ and $m_{R_7 \to R_9} = {{ r }}$, and:

      | Function | $x_2 = 0$ | $x_2 = 1$ |
      |---|---|---|
      | $f_A$ at $x_1 = 0$ | {{ a }} | {{ b }} |
      | $f_A$ at $x_1 = 1$ | {{ c }} | {{ d }} |
      | $m_{R_2 \to R_7}$ | {{ p }} | {{ q }} |
    answer: ((a + c) * p + (b + d) * q) / r
    hints:
      - Weight each entry of $f_A$ by the message at its own $x_2$, and add the four terms. One step then remains.
    mistakes:
      - id: did-not-divide
        answer: (a + c) * p + (b + d) * q
        feedback: That is the numerator. $R_5$ hears $m_{R_7 \to R_9}$ already, so divide it out.
      - id: multiplied-by-the-denominator
        answer: ((a + c) * p + (b + d) * q) * r
        feedback: You multiplied by $m_{R_7 \to R_9}$. It is in the child's belief and not the parent's, so it divides.
      - id: included-the-childs-factor
        answer: 3 * ((a + c) * p + (b + d) * q) / r
        feedback: You included $f_C$. The child holds that factor itself, so it cancels.
    solution: |
      The sum is $({{ a }} + {{ c }}) \cdot {{ p }} + ({{ b }} + {{ d }}) \cdot {{ q }} = {{ (a + c) * p + (b + d) * q }}$.
      Divide it by {{ r }}. The factor $f_C$ is in both regions, and plays no part.
  - type: note
    title: Making it settle
    text: |
      The division makes these updates far less stable than BP's. On the lattice below, damping alone does not save
      them. What works is an order. Update the smallest regions first, and divide by the values just computed, before
      they are damped. Then [damp](term:damping) each message by one half in the logarithms, which takes the geometric
      mean of its old and new values. Where that is not enough, a *double-loop* algorithm reaches the same fixed points
      more slowly, by minimizing one convex bound on the free energy after another.
  - type: text
    text: |
      ## A hard lattice

      An Ising *spin glass* has a spin $s_i = \pm 1$ at each point of a grid, and at temperature $T$ the distribution

      $$p(s) \propto \exp \frac{\sum_{ij} J_{ij} s_i s_j + \sum_i h_i s_i}{T}.$$

      The couplings $J_{ij}$ between neighbours are random, of either sign, and the fields $h_i$ are random and weak.
      In about half the squares, no choice of spins can satisfy all four couplings. BP never sees a square whole, so it
      misses that. Make every square a large region, and the overlaps are the inner edges, with $c = -1$, and the inner
      spins, with $c = 1$. A $10 \times 10$ grid is still narrow enough for a junction tree to give the truth.
  - type: spin-glass
    id: glass
    seed: 3
    predict: |
      A spin's magnetization is $p(+1) - p(-1)$. Will BP's be too strong or too weak? What will heating do to its error?
    outcome: |
      On the first glass it is too strong at most spins: evidence goes round the squares and comes back as confirmation.
      On many others BP does not settle at all. Generalized BP is usually tens of times closer.
      Heat weakens the correlations round every loop, so both errors shrink. In the cold, long
      loops matter too, and the squares do not hold them.
    caption: Compare the maps. Then draw a few new glasses, and change the temperature.
  - type: text
    text: |
      ## A short code

      The Hamming (7,4) code has three parity checks. Each is a table that is 1 where its four bits have an even
      number of ones, and 0 elsewhere. Every two checks share two bits, which in coding is called a *4-cycle*.

      Send the all-zero word over a channel that flips one bit in ten, and suppose that $x_1$ alone arrives as 1. The
      factors $g_1, \dots, g_7$ are the likelihoods. Take each check, with its bits and their likelihoods, as a large region.
      Then each 4-cycle's pair of bits becomes an overlap, and the checks talk about that pair jointly.
  - type: regions
    id: hamming
    model: code
    large: [[fA], [fB], [fC]]
    predict: This code can correct any single error. Will BP correct this one? Will the clustered regions?
    outcome: |
      Only the regions do. These are the probabilities that each bit is 1:

      | Bit | BP | Regions | Exact |
      |---|---|---|---|
      | $x_1$ | {{ round(region_belief(code, bethe, x1, 1), 3) }} | {{ round(region_belief(code, clusters, x1, 1), 3) }} | {{ round(marginal(code, x1, 1), 3) }} |
      | $x_2$ | {{ round(region_belief(code, bethe, x2, 1), 3) }} | {{ round(region_belief(code, clusters, x2, 1), 3) }} | {{ round(marginal(code, x2, 1), 3) }} |
      | $x_4$ | {{ round(region_belief(code, bethe, x4, 1), 3) }} | {{ round(region_belief(code, clusters, x4, 1), 3) }} | {{ round(marginal(code, x4, 1), 3) }} |
      | $x_6$ | {{ round(region_belief(code, bethe, x6, 1), 3) }} | {{ round(region_belief(code, clusters, x6, 1), 3) }} | {{ round(marginal(code, x6, 1), 3) }} |

      BP settles above one half for $x_1$, and keeps the error. The regions are not exact, and on $x_6$ they are a little
      further off than BP. A longer loop remains, through all three checks.
    caption: Run, and read the belief at $x_1$. Then choose Bethe's regions and run again.
  - type: choice
    id: what-validity-gives
    title: What validity promises
    skill: validity
    prompt: A colleague's region graph has loops, and is valid. What follows?
    options:
      - text: Its beliefs are at least as accurate as BP's.
        feedback: Often, but not always. On the Hamming code, compare the two beliefs at $x_6$ with the exact one.
      - text: Its messages settle, given enough rounds.
        feedback: The regions of the memory page are valid, and with no damping their messages never settle.
      - text: Given the true marginals, its average energy is exact.
        correct: true
        feedback: Each factor's energy is counted once. The entropy is still approximate, and may be poor.
      - text: Its free energy is an upper bound on $-\ln Z$.
        feedback: The Gibbs free energy is such a bound. An approximate entropy can err either way.
  - type: note
    title: What regions cost
    text: |
      A region of $k$ bits has a table of $2^k$ entries. The squares of a grid cost 16 entries each, however large the
      grid, so this suits two-dimensional channels. A parity check on 20 bits would need a million, where BP has a
      shortcut. So designers of long codes avoid 4-cycles in the first place.
  - type: takeaway
    text: |
      Choose large regions that hold the short loops, and add their overlaps. The counting number of a region is 1
      minus those of all its ancestors, and valid regions count every node once. A message makes a child agree with its
      parent, and divides out what the child has heard another way. Validity promises neither accuracy nor convergence.

reading:
  - J. S. Yedidia, W. T. Freeman and Y. Weiss, "Constructing free-energy approximations and generalized belief propagation algorithms", *IEEE Transactions on Information Theory*, 2005. Region graphs, and the parent-to-child rule.
  - R. Kikuchi, "A theory of cooperative phenomena", *Physical Review*, 1951. The cluster variation method.
  - M. J. Wainwright and M. I. Jordan, "Graphical models, exponential families, and variational inference", *Foundations and Trends in Machine Learning*, 2008, chapter 4. Bethe's and Kikuchi's approximations side by side.
