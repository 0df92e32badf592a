"""Drawing a regression's data against one predictor: row by row, or as the shares of an outcome."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array, subsample
from bayesfig.figures.observed import CENSORED_MARKS, jittered_outwards
from bayesfig.figures.posterior.fit_series import Choices, Series
from bayesfig.figures.strata import equal_bins
from bayesfig.models.predicting import PredictingProblem
from bayesfig.models.predictors import Predictor
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.marks import Handles
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped

# Shares of the distance between two levels of a factor, which its series divide among them.
DODGE = 0.5
CATEGORY_DODGE = 0.8
JITTER = 0.16

MOST_SHARES = 8  # bins of a numeric predictor
FEWEST_FOR_A_SHARE = 20  # rows in a bin
FEWEST_BINARY_BINS = 4  # With fewer, the rows at 0 and 1 say as much.


@dataclass
class FitData:
    """Draws the data of each of `count` series on one axes."""

    canvas: Canvas
    ax: Axes
    problem: PredictingProblem
    choices: Choices
    count: int

    def __post_init__(self) -> None:
        # The legend's entries for marks that need explaining, as they are drawn.
        self.keys: dict[str, Handles] = {}

    @property
    def x(self) -> Predictor:
        """The predictor along the axis."""
        return self.problem.predictors[self.choices.x]

    @property
    def x_column(self) -> str:
        """The predictor's name in the figure's CSV."""
        if self.x.is_factor:
            return "level"
        return "x"

    @cached_property
    def y(self) -> Array:
        """Each row's outcome as the axis shows it."""
        return shown_outcome(self.problem, self.choices.back_transform)

    def positions(self, x: Array, each: Series) -> Array:
        """Return where these values lie along the axis. At each level of a factor, the series stand side by side."""
        if not self.x.is_factor:
            return x
        dodge = DODGE
        if len(self.choices.categories) > 1:
            dodge = CATEGORY_DODGE
        off_centre = (each.index + 0.5) / self.count - 0.5
        return pd.Index(self.x.levels).get_indexer(x) + dodge * off_centre

    def draw(self, each: Series) -> Handles:
        """Draw a series's data, and return what stands for them in its legend entry."""
        problem = self.problem
        if each.category is not None:
            return self._draw_shares(each, problem.codes(self.y) == each.category)
        if not problem.binary:
            return self._draw_rows(each)
        if self.x.is_factor or problem.weights is not None:
            return self._draw_shares(each, self.y)
        dots = self._draw_rows(each)
        if self._has_binary_shares:
            return self._draw_shares(each, self.y)
        return dots

    @property
    def _has_binary_shares(self) -> bool:
        return self.problem.binary and self.problem.rows >= FEWEST_BINARY_BINS * FEWEST_FOR_A_SHARE * self.count

    def _draw_shares(self, each: Series, is_outcome: Array) -> Handles:
        """Draw the share of rows that have an outcome, at each level or in each bin of the predictor."""
        x = self.x.values[each.has_row]
        weights = self.problem.frequencies[each.has_row]
        if self.x.is_factor:
            bins = pd.Index(each.points).get_indexer(x)
            places = each.points
        else:
            bins = equal_bins(x, int(np.clip(weights.sum() // FEWEST_FOR_A_SHARE, 3, MOST_SHARES)))
            places = self._middles(x, bins, weights)
        sizes = np.bincount(bins, weights)
        shares = np.bincount(bins, weights * is_outcome[each.has_row]) / sizes
        self.canvas.record(_("observed share"), **{self.x_column: places}, y=shares, count=sizes, **each.tag)

        label = _("observed share")
        if each.curve.held:
            label = _("{label} (unadjusted)", label=label)
        if self.x.is_factor and len(self.choices.categories) > 1:
            self.keys[_(label)] = marks.bars(self.ax, np.zeros(0), np.zeros(0), 0, theme.FAINT)
            width = 0.92 * CATEGORY_DODGE / self.count
            bars = marks.bars(self.ax, self.positions(places, each), shares, width, theme.tint(each.colour, 0.35))
            bars[0].sticky_edges.y.append(0)
            return bars
        colour = theme.INK if self.count == 1 else each.colour
        marker = marks.marker(each.index)
        self.keys[_(label)] = marks.open_points(self.ax, [], [], theme.INK)
        return marks.open_points(self.ax, self.positions(places, each), shares, colour, marker)

    def _middles(self, x: Array, bins: Array, weights: Array) -> Array:
        """Return the mean of x in each bin, as the axis spaces it."""
        sizes = np.bincount(bins, weights)
        if self.choices.log_x:
            return np.exp(np.bincount(bins, weights * np.log(x)) / sizes)
        return np.bincount(bins, weights * x) / sizes

    def _draw_rows(self, each: Series) -> Handles:
        problem = self.problem
        shown = subsample(problem.rows, marks.MOST_POINTS)
        rows = shown[each.has_row[shown]]
        self._record_rows(each, rows)

        rng = self.canvas.rng
        x = self.positions(self.x.values[rows], each)
        y = self.y[rows]
        if self.x.is_factor:
            x = x + JITTER * rng.uniform(-1, 1, len(rows)) / self.count
        elif self._is_tied and not self.choices.log_x:
            x = x + JITTER * _least_step(self.x.values) * rng.uniform(-1, 1, len(rows))
        if problem.binary:
            y = jittered_outwards(y, rng)
        elif self._is_tied and not self.choices.log_y:
            y = y + JITTER * _least_step(self.y) * rng.uniform(-1, 1, len(rows))

        colour = self._colour(each)
        sides = problem.censored_sides[rows]
        for side, (marker, label) in CENSORED_MARKS.items():
            if side in sides:
                beyond = sides == side
                marks.open_points(self.ax, x[beyond], y[beyond], colour, marker, self._weight_shares(rows[beyond]))
                self.keys[_(label)] = marks.open_points(self.ax, [], [], theme.INK, marker)
        exact = sides == 0
        dots = self._draw_dots(x[exact], y[exact], self._weight_shares(rows[exact]), colour, each)
        if len(shown) < problem.rows:
            self.keys[_("{shown} of {total} rows", shown=grouped(len(shown)), total=grouped(problem.rows))] = (
                dots if self.count == 1 else []
            )
        return dots

    @cached_property
    def _is_tied(self) -> bool:
        """Whether most points would hide under others, unless they were jittered."""
        shown = subsample(self.problem.rows, marks.MOST_POINTS)
        points = pd.DataFrame({"x": self.x.values[shown], "y": self.y[shown]})
        return bool(points.duplicated().mean() > 0.5)

    def _draw_dots(self, x: Array, y: Array, shares: Array | None, colour: str, each: Series) -> Handles:
        marker = marks.marker(each.index)
        if shares is None:
            return marks.points(self.ax, x, y, colour, marker)
        dots = marks.weighted_points(self.ax, x, y, shares, colour, marker)
        self.keys[self._weights[1]] = dots if self.count == 1 else []
        return dots

    def _record_rows(self, each: Series, rows: Array) -> None:
        columns = {self.x_column: self.x.values[rows], "y": self.y[rows]}
        if self.problem.censored is not None:
            columns["censored"] = self.problem.censored[rows]
        if self._weight_shares(rows) is not None:
            columns["weight"] = self._weights[0][rows]
        if len(rows):
            self.canvas.record("data", **columns, **each.tag)

    @cached_property
    def _weights(self) -> tuple[Array, str]:
        """How much each row tells, as (row,), and that in words."""
        problem = self.problem
        weights = problem.frequencies.astype(float)
        if problem.trials is not None:
            return weights * problem.trials, _("area shows the trials")
        if problem.errors is not None:
            return weights / problem.errors**2, _("area shows the precision")
        if problem.exposures is not None:
            return weights * problem.exposures, _("area shows the exposure")
        return weights, _("area shows the count")

    def _weight_shares(self, rows: Array) -> Array | None:
        """Return these rows' weights as shares of the greatest, or None if all rows weigh the same."""
        weights, _ = self._weights
        if np.ptp(weights) == 0:
            return None
        return weights[rows] / weights.max()

    def _colour(self, each: Series) -> str:
        """Data are paler where intervals or shares are drawn over them."""
        is_behind = self.x.is_factor or self._has_binary_shares or (self._is_tied and not self.problem.binary)
        if self.count > 1 and is_behind:
            return theme.tint(each.colour, 0.5)
        if self.count > 1:
            return each.colour
        if is_behind:
            return theme.tint(theme.GREY, 0.55)
        return theme.INK


def shown_outcome(problem: PredictingProblem, back_transform: bool) -> Array:
    """Return the outcomes per trial or unit of exposure, as (row,), and with any transformation undone if asked."""
    outcome = problem.comparable
    if back_transform and problem.transform:
        return problem.transform.inverse(outcome)
    return outcome


def _least_step(values: Array) -> float:
    """Return the least distance between two of these values, or zero if they are all the same."""
    steps = np.diff(np.unique(values))
    if not steps.size:
        return 0.0
    return float(steps.min())
