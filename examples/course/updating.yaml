# yaml-language-server: $schema=../../config.schema.json

sources:
  updating:
    title: Updating
    intro: |
      Before the data, each possibility has a **prior** probability. Its **likelihood** is the probability that it
      gives to the data that came. Multiply the two, rescale the products so that they add up to 1, and you have the
      **posterior**. That is Bayes' rule, and it is the same for two possibilities as for a whole range of them.

data:
  scores: {values: {score: [110, 125, 118, 131]}}
  calls: {values: {calls: [2, 5, 3, 4, 3]}}
  tosses: {values: {coin: [1, 2], heads: [6, 2], tosses: [8, 7]}}

models:
  disease:
    kind: hypotheses
    possibilities: [Ill, Well]
    prior: [0.001, 0.999]
    evidence:
      - {likelihood: [0.99, 0.05], label: positive test}
      - {likelihood: [0.01, 0.95], label: negative test}

  firm_prior: &seventeen_in_twenty
    kind: proportion
    successes: 17
    trials: 20
    prior: beta(100, 100)
    labels: {p: Chance of success}
  moderate_prior: {<<: *seventeen_in_twenty, prior: "beta(18.25, 6.75)"}
  flat_prior: {<<: *seventeen_in_twenty, prior: "beta(1, 1)"}

  true_score:
    kind: statements
    data: scores
    statements:
      - score ~ normal(mu, 15)
      - mu ~ normal(100, 15)
    method: exact
    labels: {mu: True score}
  call_rate:
    kind: statements
    data: calls
    statements:
      - calls ~ poisson(rate)
      - rate ~ gamma(2, 1)
    method: exact
    labels: {rate: Calls an hour}
  coins:
    kind: statements
    data: tosses
    statements:
      - heads ~ binomial(tosses, theta[coin])
      - theta[coin] ~ beta(2, 2)
    method: exact
    draws: 100000
    derived: {difference: "theta[1] - theta[2]"}
    labels: {"theta[1]": $\theta_1$, "theta[2]": $\theta_2$, difference: $\theta_1 - \theta_2$}

figures:
  disease_test:
    kind: reallocation
    model: disease
    likelihood: true
    xlabel: The patient
    source: updating
    heading: A test for a rare disease
    intro: |
      Start with two possibilities. A test can be right most of the time, and a positive result still be wrong most of
      the time: it depends on how many of those who are tested are ill to begin with.
    caption: >
      Before any test, the probability of illness is {prior_1.Ill:.3g}. The first result takes it to {posterior_1.Ill}.
      That posterior is the prior for the second result, which takes it to {posterior_2.Ill}. Evidence multiplies what
      was plausible already, so a rare illness needs a great deal of it.
    remark: >
      Of 100,000 people, 99 are ill and test positive, while 4,995 are well and test positive too. So after one positive
      test, the patient is still almost surely well.
    expect:
      - {values: {posterior_1.Ill: 0.0194}, tolerance: 5e-5, source: closed form}
      - {values: {posterior_2.Ill: 0.000209}, tolerance: 5e-7, source: closed form}

  priors_and_data:
    kind: triptych
    models: [firm_prior, moderate_prior, flat_prior]
    show_interval: true
    source: updating
    heading: The same data under three priors
    intro: |
      A chance of success can be anything from 0 to 1, so the prior is now a curve. A Beta(*a*, *b*) prior acts like
      *a* successes and *b* failures that were seen already, and the data simply add to those counts.
    caption: >
      Read each column downwards. The data, {flat_prior.data}, move {firm_prior.prior} to {firm_prior.posterior},
      with a mean of {firm_prior.mean}, and {flat_prior.prior} to {flat_prior.posterior}, with a mean of
      {flat_prior.mean}. The narrower a prior is, the more data it takes to move it. The darker areas are the
      {interval}s, which hold the most plausible values.
    remark: The first prior is worth 200 trials, so 20 more hardly shift it. The last leaves everything to the data.
    expect:
      - {values: {firm_prior.lower: 0.4660, firm_prior.upper: 0.5975}, tolerance: 5e-5, source: closed form}
      - {values: {moderate_prior.lower: 0.663, moderate_prior.upper: 0.897}, tolerance: 5e-4, source: closed form}
      - {values: {flat_prior.lower: 0.660, flat_prior.upper: 0.959}, tolerance: 5e-4, source: closed form}

  conjugate_normal:
    kind: triptych
    model: true_score
    source: updating
    heading: A mean, from noisy measurements
    intro: |
      A prior is **conjugate** when the posterior is of its own family, so that updating is only arithmetic. A normal
      prior is conjugate for the mean of normal measurements whose sd is known. The posterior's mean is then an average
      of the prior's and the data's, each weighted by its precision, which is 1 over its variance.
    caption: >
      One person sits a test several times, and each score is off by chance. The prior, {prior}, describes people in
      general. After {data}, the posterior is {posterior}: this person's true score is about {mean}, give or take {sd}.
    remark: >
      The four scores average 121. The prior is as precise as one score, so it pulls the estimate a fifth of the way
      back to 100.
    expect:
      - {values: {mean: 116.8}, tolerance: 1e-9, source: closed form}
      - {values: {sd: 6.708}, tolerance: 5e-4, source: closed form}

  conjugate_poisson:
    kind: triptych
    model: call_rate
    show_interval: true
    source: updating
    heading: A rate, from counts
    intro: |
      For Poisson counts, the conjugate prior is a gamma. Add the events to its first number, and the time spent
      watching to its second.
    caption: >
      A help desk counts its calls, hour by hour. With {data}, the prior {prior} becomes {posterior}. The rate is
      probably between {lower} and {upper} calls an hour ({interval}).
    remark: That is 17 calls in five hours, added to the prior's 2 and 1.
    expect:
      - {values: {posterior.shape: 19, posterior.rate: 6}, tolerance: 0, source: closed form}
      - {values: {lower: 1.814, upper: 4.616}, tolerance: 5e-4, source: closed form}

  two_coins:
    kind: panels
    panels:
      - {kind: triptych, model: coins, stages: prior}
      - {kind: triptych, model: coins, stages: likelihood}
      - {kind: triptych, model: coins, stages: posterior}
      - {kind: posterior, model: coins, parameter: difference, compare: 0, centre: mean, title: Their difference}
    source: updating
    heading: Two coins
    intro: |
      With two unknowns, the curves become hills, drawn here as a map draws them. Any question about the pair, such as
      which is greater, is answered by putting it to each of many pairs drawn from the posterior.
    caption: >
      $\theta_1$ and $\theta_2$ are the chances of heads of two coins, and darker is higher. Their difference has a mean
      of {d.mean}, and the probability that the first coin favours heads more than the second is {d.above:%}.
    remark: One coin gave 6 heads in 8 tosses and the other 2 in 7. With so few, the HDI still includes zero.
    expect:  # within four Monte Carlo errors
      - {values: {d.mean: 0.3030}, tolerance: 0.0025, source: closed form}
      - {values: {d.above: 0.9365}, tolerance: 0.0031, source: quadrature}
