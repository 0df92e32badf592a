"""The slope of an outcome on an exposure, before and after adjusting for other variables."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array, some_draws, subsample
from bayesfig.core.errors import UserError, require
from bayesfig.figures.estimates import Band
from bayesfig.figures.strata import Strata
from bayesfig.models.predicting import PredictingProblem
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.marks import Handles
from bayesfig.quantities.curve import Curve
from bayesfig.quantities.fit import FittedModel
from bayesfig.stats import summaries
from bayesfig.text.labels import plain, series
from bayesfig.text.language import _
from bayesfig.text.numbers import Rounded, decimals_for, number

POINTS = 15  # along each line
MOST_DRAWS = 4_000  # A slope's mean is then right to a sixtieth of its sd.


@dataclass(frozen=True)
class Adjustment:
    """Two models of one outcome, of which the second has further predictors."""

    exposure: str
    outcome: str
    adjusted: list[str]

    @classmethod
    def between(cls, before: PredictingProblem, after: PredictingProblem, exposure: str | None) -> "Adjustment":
        """Return how the models differ, and refuse a pair whose slopes could not be compared."""
        is_same = before.outcome == after.outcome and np.array_equal(before.comparable, after.comparable)
        if not is_same:
            raise UserError("the two models must have the same outcome, in the same rows", "models")
        if before.categories or before.censored is not None:
            raise UserError("an outcome that has categories or is censored has no slope to draw", "models")
        adjusted = [name for name in after.predictors if name not in before.predictors]
        if not before.predictors or not adjusted or not set(before.predictors) <= set(after.predictors):
            raise UserError("the second model must add predictors to the first, as y ~ x + z does to y ~ x", "models")
        exposure = exposure or next(iter(before.predictors))
        require("predictor", exposure, before.predictors, "exposure")
        if before.predictors[exposure].is_factor:
            raise UserError(f"'{exposure}' is a factor, so it has no slope; code it as 0 and 1", "models")
        return cls(exposure, before.outcome, adjusted)

    def draw(self, canvas: Canvas, ax: Axes, before: FittedModel, after: FittedModel) -> None:
        """Draw the data under the first model's line, and the second's within each stratum of what it adjusts for."""
        problem = after.predicting
        x = problem.predictors[self.exposure].values
        ends = np.array([x.min(), x.max()])
        line = self._draw_line(canvas, ax, before, ends, {}, theme.INK, "before")
        slope = self._state_slope(canvas, before, ends, "before")
        canvas.key(None, _("slope: {slope}", slope=slope), *line)

        adjusted_slope = self._state_slope(canvas, after, ends, "after")
        names = series(map(after.column_label, self.adjusted))
        label = _("given {names}: {slope}", names=names, slope=adjusted_slope)
        canvas.key(None, label, *ax.plot([], [], color=theme.GREY, linestyle=marks.dashes(1)))
        self._draw_strata(canvas, ax, after)
        x_label = after.column_label(self.exposure)
        y_label = problem.per_unit(after.mean_label)
        ax.set(xlabel=x_label, ylabel=y_label)
        words = {"x": plain(x_label), "y": plain(y_label), "names": plain(names)}
        sentence = _(
            "The slope of {y} on {x} is {before}, and {after} given {names}.",
            before=slope,
            after=adjusted_slope,
            **words,
        )
        canvas.describe(sentence)

    def _draw_strata(self, canvas: Canvas, ax: Axes, after: FittedModel) -> None:
        """Draw the rows and a line for each stratum of the first variable that is adjusted for."""
        problem = after.predicting
        x = problem.predictors[self.exposure].values
        strata = Strata.of(problem, self.adjusted[0])
        shown = subsample(problem.rows, marks.MOST_POINTS)
        size = theme.dot(0.6 * marks.crowding(len(shown)) + 0.15)
        for code, (name, colour) in enumerate(zip(strata.labels(after), strata.colours(), strict=True)):
            rows = shown[strata.codes[shown] == code]
            y = problem.comparable[rows]
            [dots] = ax.plot(x[rows], y, marks.marker(code), color=theme.tint(colour, 0.55), markersize=size)
            dots.set(markeredgewidth=0, zorder=1, rasterized=len(shown) > marks.MOST_VECTOR_POINTS)
            canvas.record("data", x=x[rows], y=y, by=strata.values[code])
            [sample] = ax.plot([], [], marks.marker(code), color=colour, markersize=theme.dot(0.8))
            canvas.key(None, f"{after.column_label(strata.column)}: {name}", sample)
            own = x[strata.codes == code]
            held = {strata.column: strata.values[code]}
            [line] = self._draw_line(canvas, ax, after, np.array([own.min(), own.max()]), held, colour, "after")
            line.set(linestyle=marks.dashes(1))

    def _draw_line(
        self, canvas: Canvas, ax: Axes, fit: FittedModel, ends: Array, held: dict, colour: str, layer: str
    ) -> Handles:
        points = np.linspace(ends[0], ends[1], POINTS)
        draws = Curve(fit.predicting, {self.exposure: points} | held).expected(_values(fit))
        band = Band.of(draws, canvas.interval, bounded=True).steadied(draws)
        marks.ribbon(ax, points, band.lower, band.upper, colour)
        stratum = next(iter(held.values()), None)
        canvas.record(layer, x=points, y=band.centres, lower=band.lower, upper=band.upper, by=stratum)
        return [*ax.plot(points, band.centres, color=colour, zorder=5)]

    def _state_slope(self, canvas: Canvas, fit: FittedModel, ends: Array, name: str) -> str:
        """State the expected outcome's rise between the exposure's ends, for each unit, and return it as printed."""
        low, high = Curve(fit.predicting, {self.exposure: ends}).expected(_values(fit)).T
        facts = summaries.of_draws("the slope", (high - low) / np.ptp(ends)).summary(canvas.interval)
        decimals = decimals_for(facts["upper"] - facts["lower"] or 1, 2)
        canvas.state({key: Rounded.to(decimals, facts[key]) for key in ("median", "lower", "upper")}, name)
        return number(facts["median"], decimals)


def _values(fit: FittedModel) -> Array:
    return some_draws(fit.draws.flat, MOST_DRAWS).astype(float)
