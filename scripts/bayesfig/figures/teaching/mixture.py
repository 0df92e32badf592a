"""The posterior predictive distribution, built up as a mixture."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.core.spec import Number
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import ParameterFigure
from bayesfig.figures.coding import chance_label
from bayesfig.figures.sizes import FULL_WIDTH
from bayesfig.models.proportion import ProportionProblem
from bayesfig.plotting import marks, outlines, overlays, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.outlines import View
from bayesfig.plotting.overlays import Series
from bayesfig.plotting.pages import Size
from bayesfig.plotting.shape import Bars, shape_of
from bayesfig.quantities.fit import BoundModel
from bayesfig.quantities.mixing import Mixing
from bayesfig.stats.summaries import Discrete, Marginal
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import as_written, decimals_for, grouped, number

# Each of these quantiles stands for a fifth of the posterior.
LEVELS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
MOST_COMPONENTS = 9
RIDGE_HEIGHT = 0.88  # of the tallest component, as a share of the distance between them


class MixtureFigure(ParameterFigure):
    """The posterior, the sampling distributions at several of its values, and their average over the posterior.

    That average is the posterior predictive. Beside it is the narrower prediction from the parameter's mode alone. Any
    other parameters are at their typical values for each. The numbers are `mixture.sd`, `at_mode.sd` and the like; for
    counts, `mixture.observed` is the probability of the `observed` count.
    """

    kind: Literal["mixture"]
    at: list[Number] | None = Field(
        None, min_length=1, max_length=MOST_COMPONENTS, description="The parameter's values; by default five quantiles."
    )
    row: int | None = Field(None, ge=1, description="Which of the fitted rows to predict; by default the first.")

    def check(self, inputs: Inputs) -> None:
        """Refuse a model that cannot make new data, and values that its parameter cannot take."""
        model = inputs.model(self.model)
        problem = model.problem
        if not model.model.predicts or not problem.rows:
            raise UserError(f"'{self.model}' has no data to predict", "model")
        name = self.chosen(inputs)
        bounds = {parameter.name: parameter.bounds for parameter in problem.free_parameters}
        if name not in bounds or name.startswith("is["):
            raise UserError(f"'{name}' is computed from the parameters; choose one that is fitted", "parameter")
        low, high = bounds[name]
        if not all(low <= value <= high for value in self.at or []):
            raise UserError(f"'{name}' lies between {low:g} and {high:g}", "at")
        if self.row and isinstance(problem, ProportionProblem):
            raise UserError("a proportion's trials are predicted all together", "row")
        if (self.row or 1) > problem.rows:
            raise UserError(f"the model has only {problem.rows:,} rows", "row")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of three plots in a row."""
        return FULL_WIDTH, 2.8

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the weights, the components and their sum."""
        fit = inputs.fit(self.model)
        name = self.chosen(inputs)
        label = chance_label(fit, name)
        posterior = fit.draws.marginal(name)
        mixing = Mixing(fit, (self.row or 1) - 1, canvas.rng)
        values = np.unique(self.at or _round_quantiles(posterior, fit.draws.sampled(name)))
        components = [mixing.at(mixing.point_with(name, value)) for value in values]
        mixture = mixing.mixture()
        mode = posterior.mode
        if np.isnan(mode):  # A flat posterior is as high at its middle as anywhere.
            mode = posterior.median
        at_mode = mixing.at(mixing.point_with(name, mode))
        colours = theme.series_colours(len(values), ordered=True)
        view = self.x_view or overlays.common_view([mixture, *components])

        left, middle, right = canvas.flow(3, 3)
        _draw_weights(canvas, left, posterior, values, colours)
        left.set(title=_("Posterior"), xlabel=label)

        _draw_ridges(canvas, middle, components, values, colours, view)
        middle.set(title=_("Prediction at each value"), xlabel=self._outcome_label(fit), ylabel=label)

        series = [
            Series("mixture", _("Averaged over the posterior"), mixture, theme.MAIN, filled=True),
            Series("at mode", _("At the mode alone"), at_mode, theme.ACCENT, marks.dashes(1)),
        ]
        overlays.overlay(canvas, right, series, view, shared_legend=True)
        right.set(title=_("Weighted sum"), xlabel=self._outcome_label(fit))
        for ax in (middle, right):
            ax.locator_params(axis="x", nbins=6)
            if fit.problem.categories:
                marks.name_ticks(ax.xaxis, np.array(fit.problem.scores), fit.problem.categories)
        canvas.aim(x=[middle, right], y=[right])

        canvas.state({"observed": mixing.observed, "mode": mode})
        for prefix, marginal in (("mixture", mixture), ("at_mode", at_mode)):
            facts = marginal.summary(canvas.interval)
            if fit.problem.discrete:
                facts["observed"] = float(marginal.cdf(mixing.observed)) - marginal.below(mixing.observed)
            canvas.state(facts, prefix)
        words = {"name": plain(label), "median": number(mixture.median)}
        canvas.describe(_("Predictions at several values of {name}; their mixture's median is {median}.", **words))

    def _outcome_label(self, model: BoundModel) -> str:
        problem = model.problem
        if isinstance(problem, ProportionProblem):
            return _("Successes in {trials} new trials", trials=grouped(problem.trials))
        if getattr(problem, "predictors", None):
            return _("{outcome} in row {row}", outcome=model.outcome_label, row=self.row or 1)
        return model.outcome_label


def _round_quantiles(posterior: Marginal, sampled: Marginal) -> list[float]:
    """Return values that spread through a posterior, with few digits, and within the range of its draws."""
    quantiles = posterior.quantile(LEVELS)
    if isinstance(posterior, Discrete):
        return quantiles.tolist()
    lowest, highest = sampled.quantile([0, 1])
    values = []
    for quantile in np.clip(quantiles, lowest, highest).tolist():
        decimals = decimals_for(posterior.spread, 2)
        while not lowest <= round(quantile, decimals) <= highest:  # Near a bound, a value needs more digits.
            decimals += 1
        values.append(round(quantile, decimals))
    return values


def _draw_weights(canvas: Canvas, ax: Axes, posterior: Marginal, values: Array, colours: list[str]) -> None:
    """Draw the posterior, with a stem at each of these values."""
    series = Series("posterior", "", posterior, theme.GREY, filled=True)
    overlays.overlay(canvas, ax, [series], include=values.tolist())
    heights = posterior.density(values)
    if outlines.is_bars(posterior):
        heights = heights * posterior.spacing
    ax.vlines(values, 0, heights, colors=colours)
    ax.scatter(values, heights, theme.dot(1.3) ** 2, colours, linewidths=0, zorder=3, clip_on=False)


def _draw_ridges(
    canvas: Canvas, ax: Axes, components: list[Marginal], values: Array, colours: list[str], view: View
) -> None:
    """Draw each component on a line of its own, all to one scale."""
    shapes = [shape_of(component, view) for component in components]
    scale = RIDGE_HEIGHT / max(shape.top for shape in shapes)
    for level, (shape, value, colour) in enumerate(zip(shapes, values, colours, strict=True)):
        heights = scale * shape.y
        ax.axhline(level, color=theme.FAINT, linewidth=theme.line(0.4), zorder=0)
        if isinstance(shape, Bars):
            marks.bars(ax, shape.x, heights, 1.25 * shape.width, colour, base=level)
            marks.whole_ticks(ax.xaxis)
        else:
            ax.fill_between(shape.x, level, level + heights, color=colour, linewidth=0)
        canvas.record("component", value=value, x=shape.x, y=shape.y)
    ax.set_yticks(range(len(values)), [as_written(float(f"{value:.8g}")) for value in values])
    ax.set(xlim=view, ylim=(0, len(values)))
