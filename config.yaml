# yaml-language-server: $schema=config.schema.json
#
# Data become models, and models become figures and tables. Change anything here and run `make`:
# only what depends on your change is rebuilt. docs/config.md lists every key.
#
# A `caption` holds for any numbers, and {mode} in it quotes a computed one. A `remark` is the lesson of the numbers
# as shipped, and `expect` holds numbers that they must reproduce. config.lock ties both to the target as shipped, so
# they step aside when you change it. A `note` credits data, or corrects the text that a figure comes from.

title: Figures for a first course in Bayesian statistics
seed: 1
interval: {kind: hdi, mass: 0.95}
style: {theme: book}  # or print (greyscale), or slides

sources:
  kruschke:
    title: Credibility, models and parameters
    intro: After chapter 2 of John Kruschke's *Doing Bayesian Data Analysis*, whose figure numbers these are.
  garden:
    title: The garden of forking paths
    intro: After Richard McElreath's *Statistical Rethinking*, and Josef Fruehwald's notes on it.
  martin:
    title: Communicating an analysis
    intro: After section 1.9 of Osvaldo Martin's *Bayesian Analysis with Python*, whose figure numbers these are.
  mcmahan:
    title: Working with samples
    intro: After lab 2 of Peter McMahan's course SOCI 620, which estimates an unemployment rate.
  wong:
    title: Monty Hall, and a workflow in five steps
    intro: After Melissa Wong's introduction to Bayesian modelling in R.

data:
  people:  # R's random stream with this seed gives the book's own 57 people
    simulate: height_weight
    size: 57
    seed: 47405
    stream: r
    labels: {male: Male, height: Height (inches), weight: Weight (pounds)}
  bell:
    distribution: normal(10, 5)
    size: 2000
    labels: {x: Data values}
  mtcars:
    file: data/mtcars.csv
    labels: {mpg: Miles per gallon, disp: Displacement (cubic inches)}
  epa:  # Melissa Wong's transcription of the EPA's 1974 mileage guide
    url: https://raw.githubusercontent.com/melissa-wong/r-ladies-bayes-pkgs/d5f3a0916aa468f0a3fe0676924bd9f0b4fb4e5a/data/EPA_1974.csv
    sha256: 39060409cafb226bed10e657292ef35590ebf9ae375dd57ca81e658031ee0759
    labels: {mpg: Miles per gallon, Displacement: Displacement (cubic inches)}

models:
  # Kruschke
  elimination:
    kind: hypotheses
    possibilities: [A, B, C, D]
    evidence: [rule_out: A, rule_out: B, rule_out: C]
  exoneration:
    kind: hypotheses
    possibilities: [A, B, C, D]
    evidence: [confirm: D]
  ball_sizes:
    kind: hypotheses
    possibilities: [1, 2, 3, 4]
    noise: 7/6
    evidence: [measure: [1.77, 2.23, 2.70]]
  height_weight:
    kind: regression
    data: people
    formula: weight ~ height
    priors:
      Intercept: normal(0, 100)
      height: normal(0, 100)
      sigma: half_cauchy(10)
    labels: {height: Slope, sigma: $\sigma$}
    sampler: {ess: 200000}  # The second decimal of the slope's HDI needs this many draws.
    expect:
      - {values: {height.mean: 4.127, height.sd: 0.769}, tolerance: 0.035, source: quadrature}
      - {values: {Intercept.mean: -123.09, Intercept.sd: 51.04}, tolerance: 2.3, source: quadrature}
      - {values: {sigma.mean: 26.53, sigma.sd: 2.57}, tolerance: 0.12, source: quadrature}

  # The garden of forking paths
  marbles:
    kind: hypotheses
    bag: {size: 4, colours: [blue, white]}
    evidence: [draw: [blue, white, blue], draw: blue]
  globe:
    kind: proportion
    sequence: W L W W L W L W
    success: W
    labels: {p: Proportion of water, W: water, L: land}
  six_in_nine: {kind: proportion, successes: 6, trials: 9, labels: {p: $p$}}
  at_least_half:
    kind: proportion
    successes: 6
    trials: 9
    prior: uniform(0.5, 1)
    labels: {p: $p$}

  # Martin
  coin:
    kind: proportion
    sequence: H T T T
    success: H
    prior: beta(2, 2)
    labels: {p: $\theta$, H: heads, T: tails}
  beta_sample:
    kind: distribution
    distribution: beta(4, 12)
    draws: 1000
    seed: 1
    labels: {theta: $\theta$}

  # McMahan: one unemployed person in fifty, solved four ways
  unemployment: &one_in_fifty
    kind: proportion
    successes: 1
    trials: 50
    prior: beta(1, 1)
    draws: 2000
    labels: {p: $p$}
  unemployment_coarse: {<<: *one_in_fifty, method: grid, points: 20, draws: 10000}
  unemployment_fine: {<<: *one_in_fifty, method: grid}
  unemployment_emcee: {<<: *one_in_fifty, method: emcee}

  # Wong
  doors:
    kind: hypotheses
    possibilities: [A, B, C]
    evidence: [{likelihood: [1/2, 0, 1], label: Monty opens B}]
    labels: {is: Car behind}
  mtcars_linear:
    kind: regression
    data: mtcars
    formula: mpg ~ center(disp)
    priors:
      Intercept: normal(13.2, 5.3)
      center(disp): normal(-0.1, 0.05)
      sigma: exponential(1)
    labels: {center(disp): Slope, sigma: $\sigma$}
    expect:
      - {values: {Intercept.mean: 20.011, sigma.mean: 3.210, sigma.sd: 0.403}, tolerance: 0.025, source: quadrature}
      - {values: {center(disp).mean: -0.04173, center(disp).sd: 0.00467}, tolerance: 0.0002, source: quadrature}
  mtcars_spline:
    kind: regression
    data: mtcars
    formula: mpg ~ bs(disp, df=6, include_intercept=True)
    full_rank: false  # keep all six splines beside the intercept
    priors:
      Intercept: normal(25, 10)
      bs: normal(0, 5)
      sigma: exponential(1)
    labels: {sigma: $\sigma$}
    expect:
      - {values: {Intercept.mean: 20.20}, tolerance: 0.1, source: quadrature}
      - {values: {sigma.mean: 2.232, sigma.sd: 0.309}, tolerance: 0.015, source: quadrature}
  mtcars_smooth:
    kind: regression
    data: mtcars
    formula: mpg ~ s(disp)
    labels: {s(disp).linear: Slope of the linear part, sd(s(disp)): "Wiggliness, $\\tau$", sigma: $\sigma$}
    expect: {values: {sigma.mean: 2.39}, tolerance: 0.15, source: printed from another basis}

studies:
  kruschke_2_5_priors:
    kind: sweep
    model: height_weight
    parameters: [Intercept, height]
    vary:
      priors.Intercept: ["normal(0, 10)", "normal(0, 30)", "normal(0, 100)", "normal(0, 300)", "normal(0, 1000)"]
    source: kruschke
    heading: The slope under other priors
    caption: The regression of Figure 2.5, fitted again under each prior for the intercept.
    remark: >
      Height is not centred, so that prior also pulls on the slope, whose mean moves from {height.lowest_mean} to
      {height.highest_mean}.
  height_weight_calibration:  # run with: snakemake height_weight_calibration
    kind: calibration
    model: height_weight
    source: kruschke
    heading: A check of the sampler
    caption: If the sampler is right, truths drawn from the prior rank evenly among their posteriors' draws.

figures:
  # Kruschke
  kruschke_2_1:
    kind: reallocation
    model: elimination
    source: kruschke
    heading: Figure 2.1. Ruling out possibilities
    caption: Each piece of evidence moves credibility between the possibilities, and each posterior is the next prior.
    remark: What is ruled out stays ruled out, so in the end only D is left.
    note: The Julia version of Kruschke's chapter gives B its credibility back in the second step, which is wrong.
    expect: {values: {posterior_1.B: 1/3, posterior_2.B: 0, posterior_2.C: 1/2, posterior_3.D: 1}, tolerance: 1e-9, source: closed form}
  kruschke_2_2:
    kind: reallocation
    model: exoneration
    source: kruschke
    heading: Figure 2.2. Exoneration
    caption: Credibility always sums to one, so what one suspect gains, the others lose.
    remark: Once D is known to be responsible, the rest are cleared without any evidence about them.
    expect: {values: {prior.D: 1/4, posterior.D: 1}, tolerance: 1e-9, source: closed form}
  kruschke_2_3:
    kind: reallocation
    model: ball_sizes
    xlabel: Ball size
    source: kruschke
    heading: Figure 2.3. Noisy measurements
    caption: Each bar is the credibility of one size of ball, and its curve shows how balls of that size would measure.
    remark: The data rule out no size, but leave size 2 with {posterior.2:.0%} of the credibility.
    note: These bars are computed from the data. Those in the Julia version of Kruschke's chapter are not.
    expect: {values: {posterior.1: 0.1111, posterior.2: 0.5592, posterior.3: 0.3107, posterior.4: 0.0190}, tolerance: 1e-4, source: closed form}
  kruschke_2_4:
    kind: panels
    share: both
    panels:
      - {kind: histogram, data: bell, candidate: "normal(10, 5)"}
      - {kind: histogram, data: bell, candidate: "normal(8, 6)"}
    source: kruschke
    heading: Figure 2.4. Candidate descriptions
    caption: The same {a.rows} values under each candidate distribution.
    remark: The first describes them better, so its parameter values are the more credible.
  kruschke_2_5:
    kind: panels
    panels:
      - {kind: regression, model: height_weight, title: Data and credible lines}
      - {kind: posterior, model: height_weight, parameter: height, style: histogram, compare: 0,
         title: The slope's posterior, xlabel: Slope (pounds per inch)}
    source: kruschke
    heading: Figure 2.5. The slope of weight on height
    caption: The most credible slope is {b.mode} pounds per inch, with a {b.interval} from {b.lower} to {b.upper}.
    remark: A slope of zero lies far outside it.
    note: The Julia version of Kruschke's chapter draws a percentile interval here, and calls it an HDI.
    expect: {values: {b.mode: 4.15, b.lower: 2.61, b.upper: 5.63}, tolerance: 0.02, source: quadrature}
  kruschke_2_6:
    kind: regression
    model: height_weight
    show: intervals
    at: [53, 81]
    source: kruschke
    heading: Figure 2.6. A posterior predictive check
    caption: Each bar is the {interval} of a new person's weight at that height.
    remark: Nearly all of the data fall within the bars, as they should.
    expect:
      - {values: {first.mean: 94.7, last.mean: 210.2}, tolerance: 2, source: printed}
      - {values: {first.lower: 37.5, first.upper: 153.0, last.lower: 151.5, last.upper: 268.1}, tolerance: 6, source: printed}
  kruschke_2_6_observed:
    kind: regression
    model: height_weight
    show: intervals
    at: observed
    interval: {kind: eti}
    source: kruschke
    heading: Predictions at the observed heights
    caption: The check of Figure 2.6, with the {interval} of a new person's weight at heights that occur in the data.
  kruschke_2_6_ribbon:
    kind: regression
    model: height_weight
    show: ribbon
    interval: {kind: eti}
    source: kruschke
    heading: Predictions as a ribbon
    caption: The check of Figure 2.6, with the {interval} of a new person's weight at every height.
  height_weight_pairs:
    kind: pairs
    model: height_weight
    source: kruschke
    heading: The joint posterior
    caption: The parameters behind Figure 2.5, alone and in pairs.
    remark: Intercept and slope trade off almost exactly, with a correlation of {r.Intercept.height}.

  # The garden of forking paths
  garden:
    kind: garden
    model: marbles
    steps: 1
    source: garden
    heading: Counting the paths
    caption: Each bag allows {paths} paths. The more of them that give the data, the more the data favour that bag.
    expect: {values: {ways.1: 3, ways.2: 8, ways.3: 9, paths: 64}, tolerance: 0, source: counting}
  globe_updates:
    kind: updates
    model: globe
    source: garden
    heading: Tossing the globe
    caption: The prior, and how the posterior changes over {trials} tosses.
    note: These are densities. Fruehwald's notes plot the probability of each point of a grid.
    expect: {values: {mean: 6/10, mode: 5/8}, tolerance: 1e-4, source: closed form}
  globe_steps:
    kind: updates
    model: globe
    layout: panels
    source: garden
    heading: One toss at a time
    caption: Each toss reshapes the posterior that the last one left.
  globe_animation:
    kind: updates
    model: globe
    layout: animation
    source: garden
    heading: The tosses, animated
    caption: The posterior after each toss, with the earlier ones behind it.
  beta_binomial_mismatch:
    kind: likelihood
    model: six_in_nine
    against: beta(6, 3)
    source: garden
    heading: A first guess at the likelihood's shape
    caption: The likelihood of {data} beside {against}, with each scaled to sum to one.
    remark: Taking the counts as a beta's parameters misses the likelihood, by up to {largest_gap}.
  beta_binomial_match:
    kind: likelihood
    model: six_in_nine
    against: beta(7, 4)
    source: garden
    heading: A second guess
    caption: The likelihood of {data} beside {against}. The beta that has its shape is {matching}.
    remark: Add one to each count, and the two agree at every point.
    expect: {values: {largest_gap: 0}, tolerance: 1e-12, source: closed form}
  binomial_family:
    kind: binomial_family
    model: six_in_nine
    source: garden
    heading: A family of binomial distributions
    caption: Each line holds $p$ fixed and varies the count. The box holds the count at {observed} and varies $p$.
  binomial_slice:
    kind: likelihood
    model: six_in_nine
    points: 10
    source: garden
    heading: The likelihood as a slice
    caption: The family's box, turned on its side, is the likelihood of {data}. Its highest dot is at {peak:.2f}.
    expect: {values: {peak: 2/3, highest: 1792/6561}, tolerance: 1e-9, source: closed form}
  step_prior:
    kind: triptych
    model: at_least_half
    source: garden
    heading: Prior, likelihood and posterior
    caption: The posterior is the prior times the likelihood, rescaled. Its mean is {mean}.
    remark: This prior rules out everything below one half, and no data can bring that back.
    expect: {values: {mean: 0.6814}, tolerance: 1e-4, source: closed form}

  # Martin
  coin_diagram:
    kind: diagram
    model: coin
    source: martin
    heading: Figure 1.14. A model as a diagram
    caption: The prior gives the coin's bias, and the bias gives the tosses.
  beta_hdi:
    kind: posterior
    model: beta_sample
    use: draws
    centre: mean
    interval: {mass: 0.94}
    source: martin
    heading: Figure 1.15. Summarising a posterior
    caption: The density of a sample, with its centre and its {interval}, {ends}.
    expect: {values: {mean: 0.24948, lower: 0.05724, upper: 0.43933}, tolerance: 1e-5, source: SciPy's draws}

  # McMahan
  samples_histogram:
    kind: posterior
    model: unemployment
    use: draws
    style: histogram
    centre: []
    show_interval: false
    y_axis: true
    source: mcmahan
    heading: A histogram of draws
    caption: Draws from the posterior of the unemployment rate, $p$.
  samples_density: &density
    kind: posterior
    model: unemployment
    use: draws
    exact: true
    centre: []
    show_interval: false
    y_axis: true
    source: mcmahan
    heading: A density from draws
    caption: A density that is estimated from the draws, beside the exact one. Neither puts anything below zero.
  samples_centres:
    <<: *density
    centre: [mode, median, mean]
    heading: Three centres
    caption: "The centres of the draws: mode {mode}, median {median} and mean {mean}."
    remark: The long tail pulls the median above the mode, and the mean further still.
    expect: {values: {mean: 0.03846, median: 0.03269}, tolerance: 0.0028, source: closed form}
  samples_eti:
    <<: *density
    show_interval: true
    interval: {kind: eti, mass: 0.5}
    heading: A percentile interval
    caption: The {interval} of the draws is {ends}.
    remark: It leaves as much out on one side as on the other.
  samples_hdi:
    <<: *density
    show_interval: true
    interval: {kind: hdi, mass: 0.5}
    heading: A highest-density interval
    caption: The {interval} of the draws is {ends}.
    remark: No shorter interval holds as much, and it sits nearer the mode than the percentile interval does.
  samples_tail:
    <<: *density
    shade: [{above: 0.1}, {above: 0.05, up_to: 0.1}]
    heading: Probabilities by counting
    caption: The probability of a range is the share of the draws that fall in it.
    remark: Here {shade_1:%} lie above 0.1, and {shade_2:%} between 0.05 and 0.1.
    note: McMahan's lab asks for the probability above 0.1, but computes that between 0.05 and 0.1.
    expect: {values: {exact.shade_1: 0.03092, exact.shade_2: 0.23838}, tolerance: 1e-5, source: closed form}
  samples_grid:
    kind: posterior
    model: unemployment_coarse
    exact: true
    grid_lines: true
    centre: []
    show_interval: false
    source: mcmahan
    heading: A posterior on a grid
    caption: The posterior at the points of a grid, beside the exact curve.
    remark: This grid is too coarse, and puts {highest:%} of the probability on the one point {mode}.
    expect: {values: {highest: 0.884, mode: 0.05263}, tolerance: 0.0005, source: closed form}
  samples_grid_draws:
    kind: posterior
    model: unemployment_coarse
    use: draws
    centre: mean
    show_interval: false
    shade: [{above: 0.1}]
    source: mcmahan
    heading: Draws from a grid
    caption: Draws from a grid can only repeat its points, however many there are.
    remark: So {shade_1:%} of these lie above 0.1, nearly four times the exact probability.
    expect:
      - {values: {mean: 0.0592}, tolerance: 0.0008, source: closed form}
      - {values: {shade_1: 0.116}, tolerance: 0.013, source: closed form}

  # Wong
  monty_hall:
    kind: reallocation
    model: doors
    likelihood: true
    xlabel: Door with the car
    source: wong
    heading: The Monty Hall problem
    caption: Where the car may be, before and after Monty opens a door.
    remark: You chose A, and he opened B. Switching to C wins with probability {posterior.C:.2f}.
  mtcars_scatter:
    kind: scatter
    data: mtcars
    x: disp
    y: mpg
    source: wong
    heading: Mileage and engine size
    caption: Each point is one of {rows} cars.
    remark: Mileage falls with engine size, but not along a line.
    note: Data from Motor Trend, by way of Henderson and Velleman (1981).
  epa_mileage:
    kind: panels
    default: false  # it needs a download; build it with: snakemake epa_mileage
    panels:
      - {kind: histogram, data: epa, column: mpg, bin_width: 1}
      - {kind: histogram, data: epa, column: Displacement, bin_width: 20}
      - {kind: scatter, data: epa, x: Displacement, y: mpg}
    source: wong
    heading: Evidence for the priors
    caption: Mileage and engine size in {a.rows} other cars, from which priors can be chosen.
    note: Data from the US EPA's 1974 mileage guide, as transcribed by Melissa Wong.
    expect: {values: {a.rows: 278, a.mean: 13.187, a.sd: 5.323}, tolerance: 0.001, source: the data}
  mtcars_linear: {kind: workflow, model: mtcars_linear, source: wong, heading: A straight line}
  mtcars_spline: {kind: workflow, model: mtcars_spline, source: wong, heading: A spline}
  mtcars_spline_weights:
    kind: forest
    model: mtcars_spline
    compare: 0
    source: wong
    heading: The spline's weights
    caption: The curve is a weighted sum of basis functions, and these are the weights.
    remark: They run from the smallest engines to the largest.
  mtcars_smooth: {kind: workflow, model: mtcars_smooth, source: wong, heading: A penalised smooth}

tables:
  height_weight_data:
    kind: data
    data: people
    rows: 5
    source: kruschke
    heading: Heights and weights
    caption: The first of {rows} simulated people.
    remark: They are the same people as in Kruschke's book.
  height_weight_estimates:
    kind: summary
    model: height_weight
    source: kruschke
    heading: The regression's estimates
    caption: The fit behind Figure 2.5.
  marble_bags:
    kind: hypotheses
    model: marbles
    columns: [counts, marbles]
    source: garden
    heading: The possible bags
    caption: Every bag that the marbles could have come from.
  marble_posterior:
    kind: hypotheses
    model: marbles
    step: 1
    columns: [marbles, ways, posterior, simulated]
    source: garden
    heading: From ways to probabilities
    caption: Counting the ways gives the posterior exactly, and a simulation comes near it.
    expect:
      - {values: {posterior.1: 0.15, posterior.2: 0.40, posterior.3: 0.45}, tolerance: 1e-9, source: closed form}
      - {values: {simulated.1: 0.15, simulated.2: 0.40, simulated.3: 0.45}, tolerance: 0.035, source: closed form}
  marble_update:
    kind: hypotheses
    model: marbles
    columns: [marbles, prior, posterior]
    source: garden
    heading: Drawing again
    caption: What was believed before the last step is its prior.
    remark: One more blue marble favours the bags that hold more blue.
    expect: {values: {posterior.1: 3/46, posterior.2: 16/46, posterior.3: 27/46}, tolerance: 1e-9, source: closed form}
  globe_counts:
    kind: counts
    model: globe
    source: garden
    heading: The tosses, counted
    caption: The running count of each outcome.
    expect: {values: {successes: 5, failures: 3}, tolerance: 0, source: printed}
  samples_comparison:
    kind: comparison
    parameter: p
    interval: {mass: 0.5}
    questions: [{above: 0.1}]
    rows:
      - {label: Exact, model: unemployment}
      - {label: Direct draws, model: unemployment, use: draws}
      - {label: Coarse grid, model: unemployment_coarse}
      - {label: Fine grid, model: unemployment_fine}
      - {label: emcee, model: unemployment_emcee}
    source: mcmahan
    heading: The methods compared
    caption: The posterior by each method. Numbers that come from draws have only the digits that the draws support.
    remark: All agree but the coarse grid.
    expect:
      values: {Exact.mean: 0.03846, Exact.median: 0.03269, Exact.mode: 0.02, Exact.question_1: 0.03092,
               Exact.eti_lower: 0.01886, Exact.eti_upper: 0.05193, Exact.hdi_lower: 0.00892, Exact.hdi_upper: 0.03760,
               Fine grid.mean: 0.03846, Fine grid.hdi_lower: 0.00892, Fine grid.hdi_upper: 0.03760}
      tolerance: 1e-5
      source: closed form
  monty_hall:
    kind: hypotheses
    model: doors
    source: wong
    heading: Monty Hall in numbers
    caption: The likelihood is the chance that Monty does what he did, if the car is behind that door.
    expect: {values: {posterior.A: 1/3, posterior.B: 0, posterior.C: 2/3}, tolerance: 1e-9, source: closed form}
  mtcars_models:
    kind: loo
    models: [mtcars_linear, mtcars_spline, mtcars_smooth]
    labels: {mtcars_linear: Straight line, mtcars_spline: Spline, mtcars_smooth: Penalised smooth}
    source: wong
    heading: The models compared
    caption: The models, by how well they predict a car that they have not seen.
