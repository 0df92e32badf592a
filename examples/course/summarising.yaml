# yaml-language-server: $schema=../../config.schema.json

sources:
  summarising:
    title: Summarising
    intro: |
      The posterior is the whole answer, but a report has room for an interval, a single guess or a forecast. Each of
      those leaves something out, and each can be made in more than one way. The choice matters most when the posterior
      is lopsided.

models:
  all_successes: {kind: proportion, successes: 3, trials: 3, labels: {p: Chance of success}}
  water: {kind: proportion, successes: 6, trials: 9, labels: {p: Chance of success}}

figures:
  two_intervals:
    kind: panels
    panels:
      - {kind: posterior, model: all_successes, centre: [], interval: {kind: eti, mass: 0.5}, title: Equal tails}
      - {kind: posterior, model: all_successes, centre: [], interval: {kind: hdi, mass: 0.5}, title: Highest density}
    source: summarising
    heading: Two intervals with the same probability
    intro: |
      Many intervals hold a given share of the posterior. The **percentile interval** leaves the same share out on each
      side. The **highest-density interval**, or HDI, takes the most plausible values first, which makes it the
      shortest.
    caption: >
      Each shaded area holds {a.mass:.0%} of the same posterior, whose most plausible value is {a.mode}. The percentile
      interval runs from {a.lower} to {a.upper}, and the HDI from {b.lower} to {b.upper}. Only the HDI is sure to
      include the peak.
    remark: After three successes in three trials, the percentile interval leaves out the very value that fits best.
    expect:
      values: {a.lower: 0.7071, a.upper: 0.9306, b.lower: 0.8409, b.upper: 1}
      tolerance: 5e-5
      source: closed form

  loss:
    kind: loss
    model: all_successes
    source: summarising
    heading: The best single guess
    intro: |
      Which one number is best depends on what a miss would cost. Name a **loss**, average it over the posterior for
      every guess that you could make, and take the guess with the least.
    caption: >
      If the loss is the distance from the truth, the best guess is the median, {absolute.best}, which is expected to
      miss by {absolute.loss}. If it is the square of that distance, large misses count for more, and the best guess is
      the mean, {squared.best}.
    remark: Neither is the most plausible value, which is 1.
    expect:
      - {values: {absolute.best: 0.8409, absolute.loss: 0.1273, squared.best: 0.8}, tolerance: 5e-5, source: closed form}
      - {values: {squared.loss: 0.02667}, tolerance: 5e-6, source: closed form}

  predictive_mixture:
    kind: mixture
    model: water
    source: summarising
    heading: A forecast that keeps the doubt
    intro: |
      New data are uncertain twice over: they would vary even if the parameter were known, and it is not. The
      **posterior predictive** distribution keeps both, by averaging the forecasts of all the parameter's values, each
      weighted by its posterior probability.
    caption: >
      Each marked value makes its own forecast of a repeat of the experiment. Averaged over the whole posterior, the
      probability of the same count, {observed}, is {mixture.observed}, and the forecast's sd is {mixture.sd}. The most
      plausible value alone would claim {at_mode.observed} and {at_mode.sd}, as if nothing were left to learn.
    expect: {values: {mixture.observed: 0.2000, at_mode.observed: 0.2731}, tolerance: 5e-5, source: closed form}
