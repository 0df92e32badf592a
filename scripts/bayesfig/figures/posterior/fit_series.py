"""What a regression figure draws: its settled options, and the predictions for each of its colours."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from bayesfig.core.arrays import Array, Generator, spread
from bayesfig.core.spec import Interval
from bayesfig.figures.estimates import Band
from bayesfig.figures.strata import Strata
from bayesfig.models.predicting import Group, PredictingProblem
from bayesfig.plotting import theme
from bayesfig.quantities.curve import Curve
from bayesfig.quantities.fit import BoundModel

Of = Literal["mean", "median", "prediction"]

LINE_POINTS = 101
RIBBON_POINTS = 61  # Each costs an interval of all the draws.
MOST_OBSERVED_POINTS = 300  # with `at: observed`, for the same reason
FURTHEST = 1e100  # Sums of squares of such values, and margins beyond them, are still finite.
PAST_ANY_EXPONENT = 1e9  # Only an inverse that is exponential overflows at this.


@dataclass(frozen=True)
class Choices:
    """What to draw. These are the keys of the `regression` figure, with none left open."""

    x: str
    by: Strata | None
    categories: list[int]  # positions among the outcome's, if it has any
    show: Literal["lines", "intervals", "ribbon"]
    of: Of
    group: Group
    intervals: int
    at: list[float] | Literal["observed"] | None
    draws: Literal["posterior", "prior"]
    back_transform: bool  # true only if there is a transformation to undo
    log_x: bool
    log_y: bool
    lines: int
    show_data: bool
    plausible: list[float] | None
    crossing: float | None
    r_squared: bool

    @property
    def panels(self) -> Strata | None:
        """The strata, if each needs a panel because the colours are taken by the outcome's categories."""
        if len(self.categories) > 1:
            return self.by
        return None


@dataclass(frozen=True)
class Series:
    """The rows and the predictions that share a colour: one category, one stratum of `by`, or everything."""

    has_row: Array  # (row,), a mask
    curve: Curve
    points: Array  # (point,), the values or levels of x along the curve
    centres: Array  # (draw, point): the mean, the median or the category's probability
    tag: dict[str, Any]  # its stratum and category, as columns of the CSV
    label: str = ""  # in the legend, if there are several
    category: int | None = None
    index: int = 0
    colour: str = theme.MAIN


def all_series(model: BoundModel, choices: Choices, values: Array, panel: int | None) -> list[Series]:
    """Return the series of one plot, from draws that are (draw, parameter). A `panel` has only that stratum."""
    problem = model.predicting
    by = choices.by
    found = []
    if by is None or panel is not None:
        found = _stratum_series(model, choices, values, panel)
    else:
        for code, name in enumerate(by.labels(model)):
            [only] = _stratum_series(model, choices, values, code)
            found.append(replace(only, label=f"{model.column_label(by.column)}: {name}"))

    colours = [theme.MAIN]
    if len(choices.categories) > 1:
        every = theme.level_colours(problem.categories, ordered=problem.ordered)
        colours = [every[category] for category in choices.categories]
    elif by is not None and panel is None:
        colours = by.colours()
    return [replace(each, index=index, colour=colours[index]) for index, each in enumerate(found)]


def bands(series: list[Series], choices: Choices, values: Array, interval: Interval, rng: Generator) -> list[Band]:
    """Return each series's band. They share one legend entry, so if one of them needs medians, all have them."""
    found = [_band(each, choices, values, interval, rng) for each in series]
    if all(band.centre == "mean" for band in found):
        return found
    return [replace(band, centre="median") for band in found]


def _stratum_series(model: BoundModel, choices: Choices, values: Array, code: int | None) -> list[Series]:
    """Return the one series of a stratum, or of all rows, or else one for each category of the outcome."""
    problem = model.predicting
    has_row = np.ones(problem.rows, bool)
    settings: dict[str, object] = {}
    tag = {}
    if choices.by is not None and code is not None:
        has_row = choices.by.codes == code
        settings[choices.by.column] = tag["by"] = choices.by.values[code]
    points = _points(problem, choices, has_row)
    curve = Curve(problem, settings | {choices.x: points}, original_scale=choices.back_transform)
    if not choices.categories:
        return [Series(has_row, curve, points, _centres(curve, choices, values), tag)]

    probabilities = curve.probabilities(values, choices.group)
    found = []
    for category in choices.categories:
        word = problem.categories[category]
        chances = probabilities[:, :, category]
        found.append(
            Series(
                has_row,
                curve,
                points,
                chances,
                tag | {"category": word},
                model.level_label(problem.outcome, word),
                category,
            )
        )
    return found


def _centres(curve: Curve, choices: Choices, values: Array) -> Array:
    with np.errstate(over="ignore"):
        if _is_by_median(curve.problem, choices):
            return _drawable(curve.median(values), choices)
        return _drawable(curve.expected(values, choices.group), choices)


def _drawable(values: Array, choices: Choices) -> Array:
    """Return values within what an axis can hold, which a wide prior's need not be."""
    if choices.log_y:
        return np.clip(values, 1 / FURTHEST, FURTHEST)
    return np.clip(values, -FURTHEST, FURTHEST)


def _points(problem: PredictingProblem, choices: Choices, has_row: Array) -> Array:
    """Return where to predict. By default a curve spans only its own data, so that it does not extrapolate."""
    x = problem.predictors[choices.x]
    observed = x.values[has_row]
    if x.is_factor:
        occurring = set(observed)
        return np.array([level for level in x.levels if level in occurring], object)
    if choices.at == "observed":
        distinct = np.unique(observed)
        return distinct[spread(len(distinct), MOST_OBSERVED_POINTS)]
    low, high = choices.at or [observed.min(), observed.max()]
    counts = {"lines": LINE_POINTS, "ribbon": RIBBON_POINTS, "intervals": choices.intervals}
    if choices.log_x:
        return np.geomspace(low, high, counts[choices.show])
    return np.linspace(low, high, counts[choices.show])


def _band(each: Series, choices: Choices, values: Array, interval: Interval, rng: Generator) -> Band:
    problem = each.curve.problem
    bounded = bool(choices.categories) or problem.has_bounded_mean
    if choices.of == "prediction":
        with np.errstate(over="ignore"):
            draws = _drawable(each.curve.predicted(values, rng), choices)
        band = Band.of(draws, interval, each.centres, bounded=bounded)
    else:
        draws = each.centres
        band = Band.of(draws, interval, bounded=bounded)
    if _is_by_median(problem, choices):
        band = replace(band, centre="median")
    if choices.log_y and draws.min() > 1 / FURTHEST:
        # The shortest interval depends on the scale. On a log axis, that of the outcome itself would hang far down.
        logs = Band.of(np.log(draws), interval, bounded=True)
        band = replace(band, lower=np.exp(logs.lower), upper=np.exp(logs.upper))
    if choices.show == "ribbon":
        return band.steadied(draws)
    return band


def _is_by_median(problem: PredictingProblem, choices: Choices) -> bool:
    if choices.of == "prediction":
        return is_skewed(problem, choices.back_transform)
    return choices.of == "median"


def is_skewed(problem: PredictingProblem, back_transform: bool) -> bool:
    """Return whether the outcome is best placed by its median, since its mean depends on a tail that is hardly seen."""
    is_censored_time = problem.censored is not None and problem.multiplicative and not problem.discrete
    return back_transform or is_censored_time


def multiplies(problem: PredictingProblem, back_transform: bool) -> bool:
    """Return whether the predictors multiply what is drawn, so that it may span many powers of ten."""
    if back_transform and problem.transform:
        with np.errstate(over="ignore"):
            return bool(np.isinf(problem.transform.inverse(np.array(PAST_ANY_EXPONENT))))
    return problem.multiplicative
