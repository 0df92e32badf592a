# Reaction times of 18 people over ten days, most of them with three hours in bed.
# The data are from Belenky et al. (2003), Journal of Sleep Research 12, 1-12, as `sleepstudy` in the R package lme4.
title: Repeated measures
style: {formats: [pdf, png]}

data:
  sleep:
    file: sleep.csv
    labels: {reaction: Reaction time (ms)}

models:
  slopes:
    kind: regression
    data: sleep
    formula: reaction ~ day + (day|subject)
    derived:
      share_who_slow: Phi(day / `sd(day|subject)`)
  intercepts:
    kind: regression
    data: sleep
    formula: reaction ~ day + (1|subject)

figures:
  each_day: {kind: strip, data: sleep, column: reaction, group: day}
  spread: {kind: violin, data: sleep, column: reaction, group: day}
  subjects: {kind: groups, model: slopes, sort: true}
  shrinkage: {kind: shrinkage, model: slopes}
  own_slopes: {kind: shrinkage, model: slopes, parameters: day|subject}
  diagram: {kind: diagram, model: slopes}

tables:
  estimates: {kind: summary, model: slopes}
  prediction: {kind: loo, models: [slopes, intercepts]}
