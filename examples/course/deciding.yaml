# yaml-language-server: $schema=../../config.schema.json

sources:
  deciding:
    title: Deciding
    order: [two_factories, savage_dickey, power, sensitivity]
    intro: |
      A posterior says what is credible *within* a model. Three questions lie outside it. Which of two models should we
      believe? How many observations should we plan for? And how much of the answer is owed to the prior?

      The first is Bayes' rule again, one level up. A model's **evidence** is the probability that it gave the data
      before it saw them, and the ratio of two models' evidence is a **Bayes factor**. The other two are answered by
      trying things out: on data that we simulate, and on priors that we make weaker or stronger.

models:
  tails_factory: {kind: proportion, sequence: H T H H H T H T H, success: H, prior: "beta(3.5, 8.5)"}
  heads_factory: {kind: proportion, sequence: H T H H H T H T H, success: H, prior: "beta(8.5, 3.5)"}
  suspect_coin: {kind: proportion, successes: 7, trials: 24, prior: "beta(1, 1)", labels: {p: $p$}}
  planned_poll: {kind: proportion, successes: 0, trials: 0, prior: "beta(1, 1)", labels: {p: $p$}}
  trusted_coin: {kind: proportion, successes: 17, trials: 20, prior: "beta(10, 10)", draws: 40000, labels: {p: $p$}}

tables:
  two_factories:
    kind: evidence
    models: [tails_factory, heads_factory]
    labels: {tails_factory: Factory A, heads_factory: Factory B}
    source: deciding
    heading: Which factory made the coin?
    intro: |
      Two factories make coins, and each has its own spread of biases: its prior. We toss one coin of unknown make. To
      find a factory's evidence, take the probability of those very tosses at every bias, and average it over that
      factory's prior.
    caption: >-
      The evidence is {tails_factory.evidence} for factory A and {heads_factory.evidence} for factory B. Only their
      ratio matters. After the tosses, the probability of {best} is {best.probability:%}.
    remark: >-
      A's coins lean towards tails and B's towards heads, and this one gave six heads in nine tosses. That favours B by
      nearly five to one, which is far from proof.
    expect:
      - values: {tails_factory.evidence: 0.000499, heads_factory.evidence: 0.002339}
        tolerance: 0.0000005
        source: closed form
      - {values: {tails_factory.factor: 0.2135}, tolerance: 0.00005, source: closed form}

studies:
  power:
    kind: power
    model: planned_poll
    truth: {p: 0.7}
    goal: {above: 0.52}
    sizes: [10, 25, 50, 75, 100]
    simulations: 2000
    shard_size: 10000
    source: deciding
    heading: How large a sample?
    intro: |
      Before collecting data, state a goal and suppose a truth. Then rehearse the study many times: simulate data,
      compute the posterior, and see if the goal is reached. The share of rehearsals that reach it is the **power**.
    caption: >-
      The goal is a {goal}, supposing that {truth}. A sample of {smallest} reaches it {power.smallest:.0%} of the time,
      and one of {largest} does so {power.largest:.0%} of the time. The band is the noise of the simulation, and
      narrows with more rehearsals.
    remark: The supposed truth is well clear of the mark, yet a sample of 25 shows that only about half the time.
    # Each tolerance is four standard errors of a share of 2,000.
    expect:
      - {values: {power.25: 0.512}, tolerance: 0.045, source: sum over every outcome}
      - {values: {power.50: 0.782}, tolerance: 0.037, source: sum over every outcome}
      - {values: {power.100: 0.966}, tolerance: 0.016, source: sum over every outcome}

figures:
  savage_dickey:
    kind: savage_dickey
    model: suspect_coin
    value: 0.5
    source: deciding
    heading: A Bayes factor from two heights
    intro: |
      Often one model is the other with a parameter pinned down: the coin is fair, or the drug does nothing. The Bayes
      factor can then be read off a graph. If the data lower the density at that value, they count against it, by
      exactly the ratio of the two heights.
    caption: >-
      At {value}, the prior's height is {prior_height} and the posterior's is {posterior_height}. {verdict} A prior that
      was spread more thinly would change the factor, even where it hardly changed the posterior.
    remark: Seven heads in 24 tosses look lopsided, but they are less than twice as probable if the coin may be biased.
    expect: {values: {factor: 1.939}, tolerance: 0.0005, source: closed form}

  sensitivity:
    kind: sensitivity
    model: trusted_coin
    weaker: 0.7
    stronger: 1.5
    source: deciding
    heading: What does the answer lean on?
    intro: |
      Raising a prior to a power above 1 makes it more insistent, and a power below 1 makes it more modest. Doing the
      same to the likelihood is like having more data, or less. The posterior follows whichever it leans on.
    caption: >-
      The posterior mean is {p.mean:.2f}. It becomes {p.prior.weaker.mean:.2f} under the weaker prior and
      {p.prior.stronger.mean:.2f} under the stronger; with weaker and stronger data it is {p.likelihood.weaker.mean:.2f}
      and {p.likelihood.stronger.mean:.2f}. A sensitivity of 0.05 or more deserves a look, and these two suggest
      {p.diagnosis}.
    remark: >-
      The prior expects a fair coin, the data are 17 heads in 20, and each pulls the posterior its own way. The
      compromise is one that neither would have chosen.
    # The posteriors are beta(24.3, 10.3), beta(31.5, 17.5), beta(21.9, 12.1) and beta(35.5, 14.5). Their sds are below
    # 0.081, and the weights leave over 20,000 effective draws, so this is four standard errors.
    expect:
      values:
        p.prior.weaker.mean: 0.7023
        p.prior.stronger.mean: 0.6429
        p.likelihood.weaker.mean: 0.6441
        p.likelihood.stronger.mean: 0.7100
      tolerance: 0.0023
      source: closed form
