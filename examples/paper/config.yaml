# A short paper in which no number is typed. Run `snakemake` here; see docs/manuscript.md.
# The data are number 285 of Hand, Daly, Lunn, McConway and Ostrowski's Handbook of Small Data Sets, as anorexia in R's
# MASS package.
title: Weight after two therapies for anorexia

data:
  patients:
    file: anorexia.csv
    levels: {therapy: [control, cognitive, family]}
    labels: {therapy: Therapy, before: Weight before (lb), after: Weight after (lb)}

models:
  weight:
    kind: regression
    data: patients
    formula: after ~ therapy + before
    priors:
      therapy: normal(0, 10)
    labels: {before: "Weight before, per lb", sigma: Residual SD}

studies:
  priors:
    kind: sweep
    model: weight
    parameters: ["therapy[T.cognitive]", "therapy[T.family]"]
    vary:
      priors.therapy: ["normal(0, 3)", "normal(0, 10)", "normal(0, 30)"]
    caption: The two effects under three priors.

figures:
  family:
    kind: posterior
    model: weight
    parameter: therapy[T.family]
    centre: median
    compare: 5
    xlabel: Gain from family therapy, against control (lb)
    caption: The effect of family therapy. Its median is {median} lb, with a {interval} from {lower} to {upper} lb.
  prior_check:
    kind: prior
    model: weight
    caption: Weights simulated from the priors alone.
  posterior_check:
    kind: predictive
    model: weight
    caption: The observed weights beside weights simulated from the fitted model.

tables:
  estimates:
    kind: summary
    model: weight
    columns: [median, interval, above_zero]
    caption: Posterior medians and intervals, in pounds.

manuscript:
  word: true
  numbers:
    large_gain: "{figures.family.above:%}"
