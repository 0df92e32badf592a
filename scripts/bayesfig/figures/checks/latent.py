"""An ordinal model as a hidden continuous quantity, which thresholds cut into ratings.

    rating = k  if  threshold[k - 1] < eta + noise <= threshold[k]

The noise has the distribution function that is the inverse of the link. Liddell and Kruschke (2018), "Analyzing ordinal
data with metric models: what could possibly go wrong?".
"""

import math
from itertools import pairwise
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array, some_draws
from bayesfig.core.errors import UserError, within
from bayesfig.core.spec import Text
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.checks.forms.base import Plot
from bayesfig.figures.checks.forms.frequencies import Shares
from bayesfig.figures.checks.replicates import Replicates, sample_rows
from bayesfig.figures.posterior.fit_defaults import MOST_LEVELS
from bayesfig.figures.sizes import FULL_WIDTH, LEGEND_HEIGHT, SINGLE
from bayesfig.figures.strata import Strata
from bayesfig.models.regression.problem import RegressionProblem
from bayesfig.plotting import fonts, marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.quantities.fit import BoundModel, FittedModel
from bayesfig.text.labels import plain
from bayesfig.text.language import _

MOST_STRATA = 12
MOST_COLUMNS = 3
PAIR_HEIGHT = 3.7  # inches, of a curve and its shares
NARROWEST_PAIR = 1.45  # inches
MARGINS = 0.4  # inches, beside each plot
MOST_ROWS = 300  # A stratum's curve is the mean of so many rows' curves.
MOST_DRAWS = 2_000
POINTS = 60  # between two thresholds
OUTER_SHARE = 0.004  # of the noise, which the axis leaves out at each end
STEP = 1e-4  # over which the distribution function's slope is taken
HEADROOM = 1.3
TINTS = (0.12, 0.75)  # of the lowest rating's colour and the highest's


class LatentFigure(ModelFigure):
    """For an ordinal regression: the hidden quantity's curve, cut by the thresholds, over the shares of each rating.

    The curve and the thresholds are at their posterior means, and where rows differ, the curve is the mean of theirs.
    The numbers are named as `threshold[1].mean` is, and a stratum's as `warm.latent` and `warm.observed[2]` are.
    """

    kind: Literal["latent"]
    by: Text | None = Field(
        None, description="A column, for a pair of plots for each level. By default, a factor of up to four levels."
    )

    def check(self, inputs: Inputs) -> None:
        """Refuse a model that is not ordinal, and a column that cannot divide the rows."""
        self._strata(inputs.model(self.model))

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of a curve over its shares, for each stratum."""
        count = len(self._strata(inputs.model(self.model)) or [None])
        rows = math.ceil(count / _columns(count))
        return (SINGLE[0] if count == 1 else FULL_WIDTH), rows * PAIR_HEIGHT + LEGEND_HEIGHT

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the shares, and then the curves that explain them."""
        return ["shares", "curves"]

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw a curve and its shares for each stratum."""
        fit = inputs.fit(self.model)
        strata = self._strata(fit)
        count = len(strata or [None])
        columns = int(np.clip(canvas.width // NARROWEST_PAIR, 1, _columns(count)))
        if canvas.room.is_fixed and canvas.width > canvas.room.height:
            columns = min(count, 2 * MOST_COLUMNS)
        rows = math.ceil(count / columns)
        canvas.room.ask_for(rows * PAIR_HEIGHT + LEGEND_HEIGHT)
        grid = canvas.grid(2 * rows, columns)
        uppers, lowers = list(grid[::2].flat), list(grid[1::2].flat)
        for ax in uppers[count:] + lowers[count:]:
            canvas.discard(ax)
        uppers, lowers = uppers[:count], lowers[:count]
        canvas.aim(x=uppers, y=lowers)

        replicates = Replicates.of(fit.problem, "posterior", fit.draws.flat, canvas.rng, strata)
        curves = _Curves(canvas, fit, columns)
        shares = Shares(canvas, fit, replicates)
        for code, (upper, lower) in enumerate(zip(uppers, lowers, strict=True)):
            plot = Plot(lower, replicates, is_panel=True)
            if strata:
                plot = Plot(lower, replicates.within(strata, code), {"by": plain(strata.names[code])}, is_panel=True)
                title = f"{fit.column_label(strata.column)}: {strata.labels(fit)[code]}"
                upper.set_title(title, fontweight="normal")
            with canvas.layer("shares"):
                shares.draw_in_colours(plot, curves.colours)
            with canvas.layer("curves"):
                curves.draw(upper, plot)
            lower.sharey(lowers[0])
            if code % columns:
                lower.set_ylabel("")
                lower.tick_params(labelleft=False)
        top = max(ax.dataLim.y1 for ax in uppers)
        for ax in uppers:
            ax.set_ylim(0, 1.05 * top)
        lowers[0].set_ylim(0, 1.05 * max(ax.dataLim.y1 for ax in lowers))
        sentence = _(
            "The hidden quantity behind {outcome}, cut by its thresholds, over the observed and predicted shares.",
            outcome=plain(fit.outcome_label),
        )
        canvas.describe(sentence)

    def _strata(self, model: BoundModel) -> Strata | None:
        problem = model.problem_as(RegressionProblem, "regression")
        if not problem.ordered:
            raise UserError(f"this needs `family: ordinal`, and '{self.model}' is {problem.family.name}", "model")
        factors = [name for name, each in problem.predictors.items() if each.is_factor]
        few = [name for name in factors if len(problem.predictors[name].levels) <= MOST_LEVELS]
        column = self.by or next(iter(few), None)
        if column is None:
            return None
        with within("by"):
            strata = Strata.of(problem, column)
        if not len(strata):
            raise UserError(f"'{column}' is empty in every row that was fitted", "by")
        limits.enforce(len(strata), MOST_STRATA, "levels", "by")
        return strata


def _columns(count: int) -> int:
    if count == 4:
        return count
    return min(count, MOST_COLUMNS)


class _Curves:
    """Draws the hidden quantity's distribution for some rows, on an axis that suits all of them."""

    def __init__(self, canvas: Canvas, fit: FittedModel, columns: int) -> None:
        self.canvas = canvas
        self.columns = columns
        self.fit = fit
        self.problem = fit.problem_as(RegressionProblem, "regression")
        self.values = some_draws(fit.draws.flat, MOST_DRAWS).astype(float)
        self.link = self.problem.family.link
        self.colours = [theme.tint(theme.MAIN, each) for each in np.linspace(*TINTS, len(self.problem.categories))]
        self.thresholds = []
        for name in self.problem.family.auxiliary_names:
            facts = fit.draws.marginal(name).summary(canvas.interval)
            canvas.state(facts, name)
            canvas.record("threshold", x=facts["mean"], lower=facts["lower"], upper=facts["upper"])
            self.thresholds.append(facts["mean"])
        centres = self._centres(sample_rows(self.problem, np.arange(self.problem.rows), MOST_ROWS))
        low, high = self.link.apply(np.array([OUTER_SHARE, 1 - OUTER_SHARE]))
        self.view = min(centres.min() + low, self.thresholds[0] - 1), max(centres.max() + high, self.thresholds[-1] + 1)

    def draw(self, ax: Axes, plot: Plot) -> None:
        """Draw the curve of the plot's rows, with each rating's part in its colour."""
        rows = plot.replicates.rows
        centres = self._centres(some_draws(rows, MOST_ROWS))
        cuts = [self.view[0], *self.thresholds, self.view[1]]
        top = 0.0
        for category, colour, (low, high) in zip(self.problem.categories, self.colours, pairwise(cuts), strict=True):
            x = np.linspace(low, high, POINTS)
            y = self._density(x, centres)
            ax.fill_between(x, y, color=colour, linewidth=0)
            ax.plot(x, y, color=theme.MAIN)
            self.canvas.record("curve", x=x, y=y, category=category, **plot.tag)
            top = max(top, y.max())
        for threshold in self.thresholds:
            rule = ax.axvline(threshold, color=theme.GREY, linewidth=theme.line(0.5), linestyle=marks.dashes(1))
        self.canvas.key(None, _("threshold"), rule)
        ax.update_datalim([(0, HEADROOM * top)])
        ax.set(xlim=self.view, xlabel=_("Hidden scale"))
        marks.without_y_axis(ax)
        self._name_parts(ax, cuts)

        prefix = plot.tag.get("by", "")
        self.canvas.state({"latent": centres.mean()}, prefix)
        codes = self.problem.codes(plot.replicates.observed)
        predicted = self.problem.codes(plot.replicates.simulated)
        for code, category in enumerate(self.problem.categories):
            self.canvas.state({f"observed[{category}]": np.mean(codes == code)}, prefix)
            self.canvas.state({f"predicted[{category}]": np.mean(predicted == code)}, prefix)

    def _name_parts(self, ax: Axes, cuts: list[float]) -> None:
        """Name each rating between its thresholds, if every name has room there."""
        names = [self.fit.level_label(self.problem.outcome, category) for category in self.problem.categories]
        points = 72 * theme.scale() * (self.canvas.width / self.columns - MARGINS)
        widths = points * np.diff(cuts) / np.ptp(cuts)
        if any(fonts.width(name, theme.em(0.9)) > width for name, width in zip(names, widths, strict=True)):
            return
        for name, (low, high) in zip(names, pairwise(cuts), strict=True):
            text = ax.text((low + high) / 2, 0.98, name, ha="center", va="top", fontsize=theme.em(0.9))
            text.set_transform(ax.get_xaxis_transform())

    def _centres(self, rows: Array) -> Array:
        """Return the posterior mean of each row's linear predictor."""
        structure = self.problem.structure
        return structure.take(rows).predictor(structure.unpack(self.values)).mean(axis=1)

    def _density(self, x: Array, centres: Array) -> Array:
        noise = x[:, None] - centres
        rise = self.link.inverse(noise + STEP / 2) - self.link.inverse(noise - STEP / 2)
        return rise.mean(axis=1) / STEP
