# yaml-language-server: $schema=../../config.schema.json

sources:
  computing:
    title: Computing
    intro: |
      Few posteriors have a formula. The others are worked out on a **grid**, approximated by a **normal curve**, or
      explored by a **random walk**. Here each method is tried on a problem whose exact answer is known, so that you
      can see how near it comes.

models:
  exact_9: &six_in_nine {kind: proportion, successes: 6, trials: 9, labels: {p: Chance of success}}
  exact_18: &twice {<<: *six_in_nine, successes: 12, trials: 18}
  exact_36: &four_times {<<: *six_in_nine, successes: 24, trials: 36}
  coarse_grid: {<<: *six_in_nine, points: 5}
  finer_grid: {<<: *six_in_nine, points: 20}
  quadratic_9: {<<: *six_in_nine, method: quadratic}
  quadratic_18: {<<: *twice, method: quadratic}
  quadratic_36: {<<: *four_times, method: quadratic}

  island_walk:
    kind: hypotheses
    possibilities: [1, 2, 3, 4, 5, 6, 7]
    prior: [1, 2, 3, 4, 5, 6, 7]  # the populations
    parameter: island
    method: metropolis
    metropolis: {start: 4}
    draws: 50000
    labels: {island: Island}

  short_steps: &fourteen_in_twenty
    kind: proportion
    successes: 14
    trials: 20
    method: metropolis
    metropolis: {proposal_sd: 0.02, start: 0.5}
    labels: {p: Chance of success}
  medium_steps: {<<: *fourteen_in_twenty, metropolis: {proposal_sd: 0.2, start: 0.5}}
  long_steps: {<<: *fourteen_in_twenty, metropolis: {proposal_sd: 2, start: 0.5}}

  coins_walk:
    kind: statements
    data: tosses
    statements:
      - heads ~ binomial(tosses, theta[coin])
      - theta[coin] ~ beta(2, 2)
    method: metropolis
    metropolis: {proposal_sd: 0.12, start: {"theta[1]": 0.15, "theta[2]": 0.85}}
    draws: 4000
    labels: {"theta[1]": $\theta_1$, "theta[2]": $\theta_2$}

figures:
  grid_sizes:
    kind: panels
    share: y
    panels:
      - {kind: overlay, models: [exact_9, coarse_grid], show_interval: false}
      - {kind: overlay, models: [exact_9, finer_grid], show_interval: false}
    source: computing
    heading: A grid, coarse and fine
    intro: |
      A grid allows only a list of values, and applies Bayes' rule to that list. It works for any prior, but its cost
      explodes: 100 points for each of ten parameters are $10^{20}$ in all.
    caption: >
      Each point is the probability of one value, divided by the spacing so that it compares with the curve. The exact
      mean is {a.exact_9.mean:.4f}. The left grid gives {a.coarse_grid.mean:.4f}, and the right one
      {b.finer_grid.mean:.4f}.
    remark: Five points give only a sketch, and twenty can hardly be told from the curve.
    expect: {values: {a.exact_9.mean: 7/11}, tolerance: 1e-9, source: closed form}

  approximations:
    kind: panels
    columns: 3
    size: [6.5, 2.9]
    xlim: [0, 1.2]
    panels:
      - {kind: overlay, models: [exact_9, quadratic_9], show_interval: false}
      - {kind: overlay, models: [exact_18, quadratic_18], show_interval: false}
      - {kind: overlay, models: [exact_36, quadratic_36], show_interval: false}
    source: computing
    heading: The quadratic approximation
    intro: |
      Near its peak, the log of a smooth posterior is close to a parabola, and a parabola is the log of a normal curve.
      So find the peak, measure how sharply it bends, and use that normal. It is quick, and it improves with more data,
      but it is always symmetric and it knows nothing of bounds.
    caption: >
      From left to right, the normal's sd is {a.quadratic_9.sd}, {b.quadratic_18.sd} and {c.quadratic_36.sd}, where
      the exact ones are {a.exact_9.sd}, {b.exact_18.sd} and {c.exact_36.sd}. Its mean is the exact curve's peak:
      {a.quadratic_9.mean} on the left, where the true mean is {a.exact_9.mean}.
    remark: With nine trials, the normal gives some weight to chances above 1. Four times the data halve its sd.
    expect:
      - values: {a.quadratic_9.mean: 0.6667, b.quadratic_18.mean: 0.6667, c.quadratic_36.mean: 0.6667}
        tolerance: 5e-5
        source: closed form
      - values: {a.quadratic_9.sd: 0.1571, b.quadratic_18.sd: 0.1111, c.quadratic_36.sd: 0.0786}
        tolerance: 5e-5
        source: closed form

  islands:
    kind: walk
    model: island_walk
    steps: 100
    source: computing
    heading: A walk among islands
    intro: |
      A doctor serves a chain of islands, and wants to spend time on each in proportion to its population, with no list
      of them all. Each morning she tosses a coin to propose the island to the east or to the west. If it has more
      people than hers, she goes. If it has fewer, she goes with a probability that is the ratio of the two populations,
      and otherwise stays another day. This is the **Metropolis algorithm**.
    caption: >
      Below, her first {shown} days run up the page; a cross is a move that she turned down, as she does any into the
      open sea. Above, the bars count all {steps} days, and the diamonds mark each island's share of the people. She only
      ever compares two neighbours, and yet in the long run her visits follow the populations.
    note: The islands are a parable of Kruschke's, in Doing Bayesian Data Analysis, chapter 7.
    expect:  # within four Monte Carlo errors
      - {values: {"visits[1]": 1/28, "visits[4]": 4/28, "visits[5]": 5/28}, tolerance: 0.01, source: closed form}
      - {values: {"visits[2]": 2/28, "visits[3]": 3/28, "visits[6]": 6/28}, tolerance: 0.012, source: closed form}
      - {values: {"visits[7]": 7/28}, tolerance: 0.02, source: closed form}

  proposal_widths:
    kind: walk
    models: [short_steps, medium_steps, long_steps]
    source: computing
    heading: How far to step
    intro: |
      Put the values of a parameter in place of the islands, and prior times likelihood in place of the populations, and
      the same walk draws from a posterior. Short steps are nearly always taken, but get nowhere. Long ones are nearly
      always rejected. The **effective sample size**, or ESS, says how many independent draws a chain is worth.
    caption: >
      Three chains explore one posterior. From left to right, they accept {short_steps.acceptance:.0%},
      {medium_steps.acceptance:.0%} and {long_steps.acceptance:.0%} of their proposals, and are worth
      {short_steps.ess:,.0f}, {medium_steps.ess:,.0f} and {long_steps.ess:,.0f} independent draws. Proposals
      that fall off the axis are not drawn.
    remark: All three take 10,000 steps, and would reach the right answer in the end. The middle one gets there first.
    expect:  # within four Monte Carlo errors
      - {values: {short_steps.acceptance: 0.936}, tolerance: 0.015, source: quadrature}
      - {values: {medium_steps.acceptance: 0.494}, tolerance: 0.02, source: quadrature}
      - {values: {long_steps.acceptance: 0.062}, tolerance: 0.01, source: quadrature}

  two_coins_path:
    kind: walk
    model: coins_walk
    source: computing
    heading: A walk over two coins
    intro: |
      With more parameters, each step moves them all at once. Nothing else changes, which is why a walk can go where no
      grid can. Samplers for real work choose their steps more cleverly, throw away the first of them, and run several
      chains to check that they agree.
    caption: >
      The first {shown} steps of a chain, on the posterior of the two coins. A step uphill is always taken, and one
      downhill only sometimes; the spurs end at the proposals that were rejected. Over all {steps:,.0f} steps, it
      accepts {acceptance:.0%}.
    remark: It starts in an implausible corner, so its first steps are spent on finding the hill.
