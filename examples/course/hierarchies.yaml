# yaml-language-server: $schema=../../config.schema.json

sources:
  hierarchies:
    title: Hierarchies
    intro: |
      Data often come in groups: pupils in schools, patients in hospitals, trials in one person. We could pretend that
      the groups are all the same, or that they have nothing to do with each other. A **hierarchical model** does
      neither. It gives each group its own parameter, draws those from a common distribution, and learns that
      distribution from the data. So each group's estimate borrows from all the others.

data:
  schools:
    values:
      school: [A, B, C, D, E, F, G, H]
      y: [28, 8, -3, 7, -1, 1, 18, 12]
      s: [15, 10, 16, 11, 9, 11, 10, 18]
    labels: {school: School, y: Effect of coaching (points)}

  practice:
    simulate: learning
    seed: 1
    predictors: {pupil: [A, B, C, D, E, F, G, H, I, J, K, L, M, N], week: [0, 1, 2, 3, 4]}
    truth: {Intercept: 50, week: 4, sigma: 7, sd(pupil): 8, sd(week|pupil): 2, "cor(Intercept,week|pupil)": -0.4}
    labels: {score: Score, week: Week, pupil: Pupil}

models:
  coaching:
    kind: statements
    data: schools
    statements:
      - y ~ normal(theta[school], s)
      - theta[school] ~ normal(mu, tau)
      - mu ~ normal(0, 5)
      - tau ~ half_cauchy(5)
    source: hierarchies
    # Both sds are about 3.3, so this is four Monte Carlo errors.
    expect: {values: {mu.mean: 4.40, tau.mean: 3.60}, tolerance: 0.135, source: quadrature}

  learning:
    kind: regression
    data: practice
    formula: score ~ week + (week|pupil)
    sampler: {ess: 2000}

figures:
  schools_diagram:
    kind: diagram
    model: coaching
    source: hierarchies
    heading: A prior with a prior
    intro: |
      Eight schools each tested whether coaching raises the score in an exam. Each found an effect $y$, with a standard
      error $s$. How large is each school's true effect, $\theta$?
    caption: >
      Read it from the bottom up. What a school found scatters about its true effect. The true effects scatter about a
      mean $\mu$, with a standard deviation $\tau$, and those two have priors of their own. If $\tau$ is zero, the
      schools are all alike; if it is huge, none says anything about another.
    note: The schools are from Rubin (1981), Estimation in parallel randomized experiments.

  schools_shrinkage:
    kind: shrinkage
    model: coaching
    xlabel: Effect of coaching (points)
    source: hierarchies
    heading: Shrinkage
    intro: |
      An extreme result is partly a real effect and partly luck. The model allows for the luck by pulling each estimate
      towards the common mean, and it pulls hardest on those that are least certain. This is **shrinkage**, or partial
      pooling. Nobody chooses how much: it follows from $\tau$, which the data inform.
    caption: >
      Each ring is what one of the {groups:.0f} schools found by itself, and each dot is its estimate in the light of
      them all. The dashed line is the grand mean, {grand_mean:.1f}.
    remark: >
      School A's {raw[A]:.0f} points shrink to {pooled[A]:.0f}. The schools differ no more than their standard errors
      would lead us to expect, so the model pools them strongly.
    expect:  # within four Monte Carlo errors
      - {values: {grand_mean: 4.42}, tolerance: 0.17, source: quadrature}  # the median of mu
      - {values: {"pooled[A]": 6.21}, tolerance: 0.23, source: quadrature}

  slopes_shrinkage:
    kind: shrinkage
    model: learning
    xlabel: Score at the start
    ylabel: Gain in a week
    source: hierarchies
    heading: Shrinking whole lines
    intro: |
      Groups can differ in their slopes as well. Here, simulated pupils take a test every week, and each has a line of
      their own: where they start, and how fast they gain. The model learns how both vary among pupils, and how they go
      together.
    caption: >
      Each ring is the line through one pupil's scores alone, and its dot is that line after pooling. The ellipses
      describe the population that the {groups:.0f} pupils come from. Its average pupil starts at {grand_mean.x:.0f},
      and gains {grand_mean.y:.1f} a week.
    remark: >
      The pupils who are furthest out move most. They do not head straight for the centre, because a line that starts
      too low must climb too fast to fit the same scores, and pooling corrects both at once.
    # The sample gives these with standard errors of 2.6 and 0.8.
    expect:
      - {values: {grand_mean.x: 50}, tolerance: 7.8, source: simulated truth}
      - {values: {grand_mean.y: 4}, tolerance: 2.4, source: simulated truth}
