# yaml-language-server: $schema=../../config.schema.json

sources:
  regression:
    title: Regression
    intro: |
      So far each model has had one chance or one mean. In a **regression**, that mean depends on something else that
      we know: a weight, a dose, a treatment. The unknowns are now the intercept and slope of a line, or the shape of a
      curve, and so the prior and the posterior are distributions over *lines*. Nothing else is new.

data:
  adults:
    simulate: sensible_line
    seed: 1
    size: 40
    predictors: {weight: "uniform(30, 70)"}
    labels: {height: Height (cm), weight: Weight (kg)}

  skulls:
    values:
      mass: [37.0, 35.5, 34.5, 41.5, 55.5, 61.0, 53.5]
      brain: [438, 452, 612, 521, 752, 871, 1350]
    labels: {mass: Body mass (kg), brain: Brain volume (cc)}

  fork: &world
    simulate: fork
    seed: 1
    size: 200
    predictors: {z: [0, 1]}
    truth: {a: 2}
    labels: {x: $X$, y: $Y$, z: $Z$}
  pipe: &piped {<<: *world, simulate: pipe, seed: 2, predictors: {x: "normal(0, 1)"}, outcomes: [z, y]}
  collider: {<<: *world, simulate: collider, seed: 3, predictors: {x: "normal(0, 1)", y: "normal(0, 1)"}}
  descendant: {<<: *piped, simulate: descendant, outcomes: [z, y, d], labels: {x: $X$, y: $Y$, z: $Z$, d: $D$}}

  trial:
    simulate: robust
    seed: 1
    size: 120
    predictors: {group: [placebo, drug]}
    levels: {group: [placebo, drug]}
    truth: {"mu[placebo]": 100, "mu[drug]": 108, "sigma[placebo]": 8, "sigma[drug]": 14, nu: 3}
    labels: {score: Test score, group: Group}

  teeth:
    values:
      length: [4.2, 11.5, 7.3, 5.8, 6.4, 10.0, 11.2, 11.2, 5.2, 7.0,
               16.5, 16.5, 15.2, 17.3, 22.5, 17.3, 13.6, 14.5, 18.8, 15.5,
               23.6, 18.5, 33.9, 25.5, 26.4, 32.5, 26.7, 21.5, 23.3, 29.5,
               15.2, 21.5, 17.6, 9.7, 14.5, 10.0, 8.2, 9.4, 16.5, 9.7,
               19.7, 23.3, 23.6, 26.4, 20.0, 25.2, 25.8, 21.2, 14.5, 27.3,
               25.5, 26.4, 22.4, 24.5, 24.8, 30.9, 26.4, 27.3, 29.4, 23.0]
      form: [acid, acid, acid, acid, acid, acid, acid, acid, acid, acid,
             acid, acid, acid, acid, acid, acid, acid, acid, acid, acid,
             acid, acid, acid, acid, acid, acid, acid, acid, acid, acid,
             juice, juice, juice, juice, juice, juice, juice, juice, juice, juice,
             juice, juice, juice, juice, juice, juice, juice, juice, juice, juice,
             juice, juice, juice, juice, juice, juice, juice, juice, juice, juice]
      dose: [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5,
             1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
             2, 2, 2, 2, 2, 2, 2, 2, 2, 2,
             0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5,
             1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
             2, 2, 2, 2, 2, 2, 2, 2, 2, 2]
    levels: {form: [acid, juice], dose: [0.5, 1, 2]}
    labels: {length: Cell length, form: Given as, dose: Dose in mg a day}

  moths:
    values:
      sex: [female, female, female, female, female, female, male, male, male, male, male, male]
      dose: [1, 2, 4, 8, 16, 32, 1, 2, 4, 8, 16, 32]
      killed: [0, 2, 6, 10, 12, 16, 1, 4, 9, 13, 18, 20]
    labels: {sex: Sex, dose: Dose in µg, killed: Killed}

  wines:
    values:
      pressed: [cold, cold, cold, cold, cold, warm, warm, warm, warm, warm]
      bitterness: [1, 2, 3, 4, 5, 1, 2, 3, 4, 5]
      tastings: [5, 16, 13, 2, 0, 0, 6, 13, 10, 7]
    labels: {pressed: Grapes, bitterness: Bitterness}

models:
  vague_line: &line
    kind: regression
    data: adults
    formula: height ~ I(weight - 50)
    priors: {Intercept: "normal(165, 100)", I(weight - 50): "normal(0, 10)", sigma: "half_normal(10)"}
    sampler: &quick {ess: 2000}
  sensible_line:
    <<: *line
    priors: {Intercept: "normal(165, 15)", I(weight - 50): "lognormal(-0.3, 0.6)", sigma: "half_normal(10)"}

  degree_1: &polynomial
    kind: regression
    data: skulls
    formula: brain ~ poly(mass, 1)
    priors: {Intercept: "normal(700, 500)", poly: "normal(0, 5000)", sigma: "lognormal(5, 1)"}
    sampler: {ess: 4000}
  degree_3: {<<: *polynomial, formula: "brain ~ poly(mass, 3)"}
  degree_5: {<<: *polynomial, formula: "brain ~ poly(mass, 5)"}

  # Four worlds, in which every arrow has the strength a. Each makes the data set of its name.
  fork: &causes
    kind: statements
    data: fork
    statements: ["x ~ normal(a * z, 1)", "y ~ normal(a * z, 1)", "a ~ normal(0, 3)"]
    sampler: *quick
  pipe:
    <<: *causes
    data: pipe
    statements: ["z ~ bernoulli(inv_logit(a * x))", "y ~ normal(a * z, 1)", "a ~ normal(0, 3)"]
  collider:
    <<: *causes
    data: collider
    statements: ["z ~ bernoulli(inv_logit(a * (x + y)))", "a ~ normal(0, 3)"]
  descendant:
    <<: *causes
    data: descendant
    statements:
      - z ~ bernoulli(inv_logit(a * x))
      - y ~ normal(a * z, 1)
      - d ~ bernoulli(inv_logit(a * (2 * z - 1)))
      - a ~ normal(0, 3)
  fork_plain: &plain {kind: regression, data: fork, formula: y ~ x, sampler: *quick}
  pipe_plain: {<<: *plain, data: pipe}
  collider_plain: {<<: *plain, data: collider}
  descendant_plain: {<<: *plain, data: descendant}
  fork_adjusted: {<<: *plain, formula: y ~ x + z}
  pipe_adjusted: {<<: *plain, data: pipe, formula: y ~ x + z}
  collider_adjusted: {<<: *plain, data: collider, formula: y ~ x + z}
  descendant_adjusted: {<<: *plain, data: descendant, formula: y ~ x + d}

  robust:
    kind: statements
    data: trial
    statements:
      - score ~ student_t(nu, mu[group], sigma[group])
      - mu[group] ~ normal(100, 30)
      - sigma[group] ~ half_normal(30)
      - nu ~ gamma(2, 0.1)
      - difference = mu['drug'] - mu['placebo']
      - effect = difference / sqrt((sigma['drug']^2 + sigma['placebo']^2) / 2)
    labels: {difference: Difference of the centres, effect: Effect size}

  growth:
    kind: regression
    data: teeth
    formula: length ~ form * dose
    priors: {Intercept: flat, form: flat, dose: flat, "form:dose": flat, sigma: flat}
    derived:
      cells: {means: [form, dose]}
      gain: {contrast: form, by: dose}
    labels:
      gain: Juice less acid
      "gain[juice vs acid, 0.5]": 0.5 mg
      "gain[juice vs acid, 1]": 1 mg
      "gain[juice vs acid, 2]": 2 mg

  poison:
    kind: regression
    data: moths
    formula: killed ~ log2(dose) + sex
    family: binomial
    trials: 20
    priors: {Intercept: "normal(0, 5)", log2(dose): "normal(0, 2.5)", sex: "normal(0, 2.5)"}
    labels: {log2(dose): Twice the dose, "sex[T.male]": "Male, not female"}

  bitter:
    kind: regression
    data: wines
    formula: bitterness ~ pressed
    family: ordinal
    link: probit
    weights: tastings
    priors: {pressed: "normal(0, 2)", threshold: "normal(0, 3)"}

figures:
  prior_lines:
    kind: panels
    ylim: [-150, 470]
    panels:
      - &lines
        kind: regression
        model: vague_line
        title: A vague prior
        draws: prior
        show_data: false
        at: [30, 70]
        plausible: [50, 270]
      - {<<: *lines, model: sensible_line, title: A sensible prior}
    source: regression
    heading: What a prior believes
    intro: |
      A prior on an intercept and a slope is hard to judge from its formula. So draw some pairs from it, and look at the
      lines that they make, before you look at any data. Here the lines predict an adult's height from their weight.
    caption: >
      Each line is one draw from a prior, and the band holds the heights that an adult could have. On the left,
      {a.outside:%} of the prior's lines leave the band. On the right, {b.outside:%} do.
    remark: >
      The vague prior is not neutral: it expects people who are four metres tall, or shorter than nothing. The other
      says only that adults are about 165 cm tall, and that heavier ones tend to be taller.
    expect:  # within four Monte Carlo errors
      - {values: {a.outside: 0.829}, tolerance: 0.024, source: quadrature}
      - {values: {b.outside: 0.0011}, tolerance: 0.0021, source: quadrature}

  overfitting:
    kind: panels
    columns: 3
    ylim: [-200, 2600]
    panels:
      - &curve
        kind: regression
        model: degree_1
        title: Degree 1
        show: ribbon
        of: mean
        r_squared: true
        legend: none
      - {<<: *curve, model: degree_3, title: Degree 3}
      - {<<: *curve, model: degree_5, title: Degree 5}
    source: regression
    heading: Fitting too well
    intro: |
      A line can be bent by adding powers of the predictor, and each new power lets it pass nearer to the points. $R^2$
      is the share of the variation that a curve accounts for. It rewards every bend, whether the bend is a fact about
      the world or an accident of the sample. Learning the accidents is called **overfitting**.
    caption: >
      Brain volume against body mass for some species of hominin, with the mean curve and its {a.interval}. From left
      to right, $R^2$ is {a.r_squared}, {b.r_squared} and {c.r_squared}.
    remark: >
      The last curve all but touches every skull, and pays for it in between: it gives a species of 50 kg a larger
      brain than ours.
    note: The seven species are from McElreath's table in Statistical Rethinking, chapter 7.
    expect: {values: {a.r_squared: 0.490, b.r_squared: 0.680, c.r_squared: 0.989}, tolerance: 0.003, source: quadrature}

  confounds:
    kind: panels
    panels:
      - {kind: dag, title: Fork, model: fork, models: [fork_plain, fork_adjusted], direction: down}
      - {kind: dag, title: Pipe, model: pipe, models: [pipe_plain, pipe_adjusted]}
      - {kind: dag, title: Collider, model: collider, models: [collider_plain, collider_adjusted], direction: down}
      - {kind: dag, title: Descendant, model: descendant, models: [descendant_plain, descendant_adjusted]}
    source: regression
    heading: Four ways to be misled
    intro: |
      A slope says how two things go together, and not whether one causes the other. Adding a second predictor, or
      **adjusting** for it, asks how they go together among cases that are alike in that respect. Whether this helps
      depends on what causes what. A **causal graph** states that, with an arrow from each cause to its effect.

      - In a **fork**, $Z$ causes both $X$ and $Y$. Adjusting for it removes an association that is not causal.
      - In a **pipe**, $X$ acts on $Y$ through $Z$. Adjusting for it hides a real effect.
      - In a **collider**, $X$ and $Y$ both cause $Z$. Adjusting for it makes an association out of nothing.
      - A **descendant** of $Z$ carries some news of it, so adjusting for it does a part of the same.
    caption: >
      Each graph is over data that were simulated from it. The solid line ignores the boxed variable, and the dashed
      lines adjust for it. That takes the slope from {a.before.median} to {a.after.median} in the fork, from
      {b.before.median} to {b.after.median} in the pipe, from {c.before.median} to {c.after.median} in the collider, and
      from {d.before.median} to {d.after.median} for the descendant.
    remark: >
      The fork and the pipe show the same pattern, yet one needs adjusting and the other must not have it. The data
      alone cannot say which you have.
    # These slopes are zero in the worlds themselves. A sample of 200 gives each with a standard error below 0.1.
    expect:
      values: {a.after.median: 0, b.after.median: 0, c.before.median: 0}
      tolerance: 0.3
      source: simulated truth

  two_groups:
    kind: panels
    columns: 1
    panels:
      - {kind: predictive, model: robust, form: curves, by: group}
      - kind: posterior
        model: robust
        parameter: [difference, effect]
        centre: median
        rope: [-0.1, 0.1]
        rope_for: effect
    source: regression
    heading: Comparing two groups
    intro: |
      The simplest predictor says only which of two groups a case is in. Give each group its own centre and its own
      spread, and use a *t* distribution, whose heavy tails keep a stray score from dragging the centre after it. The
      **effect size** is the difference of the centres in units of the spread. A **region of practical equivalence**,
      or ROPE, holds the effects that are too small to matter.
    caption: >
      Above, simulated scores lie under curves that the posterior finds credible. Below, the drug's centre less the
      placebo's is {b.difference.median}, with a {b.interval} of {b.difference.ends}. The effect size is
      {b.effect.median}, and {b.effect.in_rope:%} of its posterior is in the ROPE.
    remark: >
      The whole interval is clear of the ROPE, so the effect is large enough to matter. The scores were made with a true
      difference of 8.
    # The samples give the difference with a standard error of 2.5.
    expect: {values: {b.difference.median: 8}, tolerance: 7.5, source: simulated truth}

  cell_means:
    kind: panels
    panels:
      - {kind: regression, model: growth, x: dose, by: form, of: mean}
      - {kind: forest, model: growth, parameters: gain, compare: 0, xlabel: Juice less acid}
    source: regression
    heading: Two factors at once
    intro: |
      Guinea pigs were given vitamin C at three doses, either as ascorbic acid or in orange juice, and the cells that
      grow their teeth were measured. Each of the six **cells** of the design has its own mean. A **contrast** is a
      difference between means, and its posterior comes from subtracting them draw by draw. If a contrast changes with
      the other factor, the two factors **interact**.
    caption: >
      Each animal is a point, and each cell's mean has its {a.interval}. From the lowest dose to the highest, juice less
      acid is {b.gain[juice vs acid, 0.5].median}, {b.gain[juice vs acid, 1].median} and
      {b.gain[juice vs acid, 2].median}.
    remark: Juice does better at the two lower doses, and at the highest its lead is gone. The lines are not parallel.
    note: The data are from C. I. Bliss (1952), The Statistics of Bioassay, as ToothGrowth in R's datasets package.
    # Under flat priors, a contrast is centred on the difference of the cells' own means.
    expect:
      values:
        b.gain[juice vs acid, 0.5].median: 5.25
        b.gain[juice vs acid, 1].median: 5.93
        b.gain[juice vs acid, 2].median: -0.08
      tolerance: 0.085  # four Monte Carlo errors
      source: closed form

  logistic:
    kind: panels
    columns: 1
    panels:
      - {kind: regression, model: poison, crossing: 0.5, count: 20, ylabel: Share killed}
      - {kind: forest, model: poison, scale: ratio}
    source: regression
    heading: A curve for a chance
    intro: |
      A chance must stay between 0 and 1, and a line does not. **Logistic regression** puts the line on the log of the
      odds, which bends it into an S. A step in a predictor then multiplies the odds by a fixed amount, its **odds
      ratio**. Here, batches of moths were given doses of an insecticide.
    caption: >
      Each point is a batch, and each curve is one draw from the posterior. The bars mark the dose that kills
      half. Doubling the dose multiplies the odds of death by {b.log2(dose).median}, and a male's odds are
      {b.sex[T.male].median} times a female's.
    remark: >
      Half of the males die at {a.crossing[male].median} µg, and half of the females at {a.crossing[female].median} µg.
      Being male is about as bad as getting twice the dose.
    note: The tobacco budworms are from Collett (1991), Modelling Binary Data.
    expect:  # within four Monte Carlo errors
      - {values: {"a.crossing[female].median": 9.50}, tolerance: 0.085, source: importance sampling}
      - {values: {"a.crossing[male].median": 4.72}, tolerance: 0.045, source: importance sampling}
      - {values: {b.log2(dose).median: 2.92}, tolerance: 0.025, source: importance sampling}
      - {values: {"b.sex[T.male].median": 2.95}, tolerance: 0.06, source: importance sampling}

  ratings:
    kind: latent
    model: bitter
    source: regression
    heading: Ratings are not measurements
    intro: |
      A rating of 4 is more than one of 2, but it is not twice as much, and its steps need not be equal. An **ordinal
      model** supposes a hidden, continuous impression, which **thresholds** cut into the ratings. A predictor slides
      the curve along, and the thresholds stay where they are. Here, tasters rated the bitterness of white wines from
      grapes that were crushed cold or warm.
    caption: >
      The area between two thresholds is the chance of that rating. Below, the bars are the shares that the tasters
      gave, and the points and lines are what the model predicts for as many new tastings. Warmth moves the curve by
      {warm.latent:.1f} of its standard deviations.
    remark: One shift accounts for all of the differences between the two sets of bars.
    note: The ratings are from Randall (1989), as wine in R's ordinal package.
    expect:  # within four Monte Carlo errors
      values: {warm.latent: 1.360, "threshold[1].mean": -1.147, "threshold[4].mean": 2.308}
      tolerance: 0.028
      source: importance sampling

tables:
  overfitting:
    kind: loo
    models: [degree_1, degree_3, degree_5]
    labels: {degree_1: Degree 1, degree_3: Degree 3, degree_5: Degree 5}
    source: regression
    heading: Predicting a skull that was left out
    intro: |
      A fair test asks a model about data that it has not seen. So leave out one skull, fit the others, and score the
      prediction of the missing one by the log of its density. Do that for each in turn, and add up the scores. The sum
      is the **leave-one-out** score, or ELPD.
    caption: >
      Higher is better. Degree 1 scores {degree_1.elpd:.1f}, degree 3 scores {degree_3.elpd:.1f}, and degree 5 scores
      {degree_5.elpd:.1f}. Judge each difference against its standard error.
    remark: >
      The straight line fits worst and predicts best. But seven skulls are few, and its lead over degree 5 is less
      than one standard error.
    # Given sigma, each model is normal, so a score is a ratio of two integrals over sigma. Each sum has a Monte Carlo
    # error of about 0.1.
    expect:
      - values: {degree_1.elpd: -52.95, degree_3.elpd: -59.66, degree_5.elpd: -55.89}
        tolerance: 0.4
        source: quadrature
      - {values: {degree_1.difference: 0}, tolerance: 1e-9, source: quadrature}  # It is the best.
      - {values: {degree_5.difference: -2.94}, tolerance: 0.5, source: quadrature}
