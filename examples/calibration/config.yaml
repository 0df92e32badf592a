# Simulation-based calibration of the sampler: every family, a smooth, and group models.
# Run `bayesfig run` in this folder. Only the predictors in design.csv matter; the outcomes y and w are placeholders.
title: Calibration of the sampler
style: {formats: [png]}

data:
  design: {file: design.csv}

models:
  gaussian: &model
    kind: regression
    data: design
    formula: w ~ x
    priors:
      <<: &line {Intercept: "normal(0, 1)", x: "normal(0, 1)"}
      sigma: half_normal(1)
  student_t: {<<: *model, family: student_t, priors: {<<: *line, sigma: half_normal(1), nu: "gamma(2, 0.2)"}}
  bernoulli: {<<: *model, formula: y ~ x, family: bernoulli, priors: *line}
  binomial: {<<: *model, formula: y ~ x, family: binomial, trials: n, priors: *line}
  poisson: {<<: *model, formula: y ~ x, family: poisson, priors: *line}
  negative_binomial: {<<: *model, formula: y ~ x, family: negative_binomial, priors: {<<: *line, phi: "lognormal(1, 1)"}}
  smooth:
    <<: *model
    formula: w ~ s(x)
    priors: {Intercept: "normal(0, 1)", s(x).linear: "normal(0, 1)", sd(s(x)): half_normal(1), sigma: half_normal(1)}
  groups:
    <<: *model
    formula: w ~ x + (1|g)
    priors: {<<: *line, sd(g): half_normal(1), sigma: half_normal(1)}
  crossed_counts:
    <<: *model
    family: poisson
    formula: y ~ x + (1|g) + (1|h)
    priors: {<<: *line, sd(g): half_normal(1), sd(h): half_normal(1)}

studies:
  gaussian: &study {kind: calibration, model: gaussian, simulations: 500, default: true}
  student_t: {<<: *study, model: student_t}
  bernoulli: {<<: *study, model: bernoulli}
  binomial: {<<: *study, model: binomial}
  poisson: {<<: *study, model: poisson}
  negative_binomial: {<<: *study, model: negative_binomial}
  smooth: {<<: *study, model: smooth}
  groups: {<<: *study, model: groups}
  crossed_counts: {<<: *study, model: crossed_counts}
