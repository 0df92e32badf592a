"""Each posterior beside the true value from which the data were simulated."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array, generator, spread
from bayesfig.core.errors import UserError, within
from bayesfig.core.spec import Texts
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.sizes import columns_for, tiled
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.plotting.shape import shape_of
from bayesfig.quantities.fit import BoundModel, FittedModel
from bayesfig.stats.draws import Draws
from bayesfig.stats.summaries import Region
from bayesfig.text.labels import literal
from bayesfig.text.language import _
from bayesfig.text.numbers import decimals_for, grouped, number

MOST_BY_DEFAULT = 12
MOST_MEMBERS = 200  # More intervals would run together.
MOST_THICK = 40
FEWEST_MEMBERS = 4  # A shorter vector has a panel for each member.
MARGIN = 0.06  # of the axis, beyond a true value that lies outside the distribution


class TruthFigure(ModelFigure):
    """For a model of simulated data: each posterior, with its interval and the true value.

    A vector such as `theta` has one panel, with each member's interval against its true value.
    """

    kind: Literal["truth"]
    parameters: Texts | None = Field(None, description="Names or vectors; by default up to twelve that have a truth.")

    def check(self, inputs: Inputs) -> None:
        """Refuse data that no model simulated, and a parameter that has no true value."""
        limits.enforce(len(self._panels(inputs.model(self.model))), limits.PANELS, "panels", "parameters")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of a plot for each parameter or vector."""
        return tiled(len(self._panels(inputs.model(self.model))), 2.0)

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the panels, and say how many of the intervals hold their true value."""
        fit = inputs.fit(self.model)
        truth = true_values(fit)
        panels = self._panels(fit)
        held: list[bool] = []
        for ax, (key, names) in zip(canvas.flow(len(panels), columns_for(len(panels))), panels.items(), strict=True):
            if len(names) == 1:
                held.append(_draw_scalar(canvas, ax, fit, names[0], truth[names[0]]))
            else:
                held += _draw_vector(canvas, ax, fit, key, {name: truth[name] for name in names})
        summary = _("{held} of {total} intervals hold the truth", held=grouped(sum(held)), total=grouped(len(held)))
        canvas.key(None, summary)
        canvas.state({"held": sum(held), "intervals": len(held), "interval": canvas.interval.label})
        canvas.describe(
            _("The posteriors of {model} beside the true values: {summary}.", model=literal(fit.name), summary=summary)
        )

    def _panels(self, model: BoundModel) -> dict[str, list[str]]:
        """Return the parameters of each panel, by the name of the parameter or of their vector."""
        if not model.truth:
            raise UserError(f"'{model.name}' is not fitted to a data set that `simulate` makes from a model", "model")
        truth = true_values(model)
        known = [parameter for parameter in model.parameters if parameter.name in truth]
        if not known:
            raise UserError(f"'{model.name}' shares no parameter with the model that made its data", "model")
        known.sort(key=lambda parameter: parameter.level is not None)
        panels = {}
        for key in self.parameters or list(dict.fromkeys(each.variable for each in known))[:MOST_BY_DEFAULT]:
            with within("parameters"):
                names = [each.name for each in known if key in (each.name, each.variable)] or model.select([key])
            if not truth.keys() >= set(names):
                raise UserError(f"the model that made the data has no '{key}'", "parameters")
            if len(names) >= FEWEST_MEMBERS:
                panels[key] = names
            else:
                panels |= {name: [name] for name in names}
        if self.parameters:
            return panels
        return dict(list(panels.items())[:MOST_BY_DEFAULT])


def true_values(model: BoundModel) -> dict[str, float]:
    """Return the truth by name, with the model's derived quantities if all of its parameters have one."""
    truth = dict(model.truth)
    problem = model.problem
    if not truth.keys() >= set(problem.names):
        return truth
    point = Draws(problem.parameters, np.array([truth[name] for name in problem.names])[:, None, None])
    extended = model.derivation.extend(point, generator(0))
    observations = {name for name, each in model.derivation.set_of.items() if each.of_data}
    return {name: extended[name].item() for name in extended if name not in observations}


def _holds(region: Region, value: float) -> bool:
    return any(lower <= value <= upper for lower, upper in region.pieces)


def _draw_scalar(canvas: Canvas, ax: Axes, fit: FittedModel, name: str, truth: float) -> bool:
    marginal = fit.draws.marginal(name)
    region = marginal.interval(canvas.interval)
    low, high = outlines.view(marginal)
    margin = MARGIN * (max(high, truth) - min(low, truth))
    shape = shape_of(marginal, (min(low, truth - margin), max(high, truth + margin)))
    shape.draw(ax)
    for lower, upper in region.pieces:
        shaded = shape.shade(ax, lower, upper, theme.tint(theme.MAIN, 0.5))
    canvas.key(None, _("posterior, {interval}", interval=canvas.interval_label), *shaded)
    canvas.key(None, _("truth"), ax.axvline(truth, color=theme.ACCENT, zorder=4))
    marks.without_y_axis(ax)
    written = number(truth, decimals_for(marginal.spread, 2))
    ax.set_xlabel(_("{parameter}\n(truly {value})", parameter=fit.parameter_label(name), value=written))

    canvas.record(shape.layer, parameter=name, x=shape.x, y=shape.y)
    canvas.record("truth", parameter=name, x=truth, y=marginal.median, lower=region.lower, upper=region.upper)
    canvas.state({"truth": truth, "median": marginal.median, "lower": region.lower, "upper": region.upper}, name)
    return _holds(region, truth)


def _draw_vector(canvas: Canvas, ax: Axes, fit: FittedModel, key: str, truth: dict[str, float]) -> list[bool]:
    ordered = sorted(truth, key=truth.__getitem__)
    names = [ordered[position] for position in spread(len(ordered), MOST_MEMBERS)]
    marginals = [fit.draws.marginal(name) for name in names]
    regions = [marginal.interval(canvas.interval) for marginal in marginals]
    x = np.array([truth[name] for name in names])
    medians = np.array([marginal.median for marginal in marginals])
    lower, upper = np.transpose([(region.lower, region.upper) for region in regions])

    size = min(1.0, np.sqrt(MOST_THICK / len(names)))
    style = marks.IntervalStyle(strength=0.4, width=1.1 * size, marker="o", marker_size=0.7 * size, marker_width=0)
    canvas.key(
        None,
        _("median and {interval}", interval=canvas.interval_label),
        *marks.intervals(ax, x, medians, lower, upper, style),
    )
    ends = _ends(x, medians)
    canvas.key(None, _("truth"), *ax.plot(ends, ends, color=theme.ACCENT, zorder=1))
    x_label = _("True {parameter}", parameter=fit.member_label(key))
    if len(names) < len(truth):
        x_label = _("{label} ({shown} of {total})", label=x_label, shown=len(names), total=grouped(len(truth)))
    ax.set(xlabel=x_label, ylabel=_("Estimate"))
    canvas.record("truth", parameter=names, x=x, y=medians, lower=lower, upper=upper)
    return [_holds(region, value) for region, value in zip(regions, x, strict=True)]


def _ends(truths: Array, medians: Array) -> list[float]:
    """Return the ends of the line of equality, which needs some length even if all the true values are the same."""
    if np.ptp(truths) > 0:
        return [truths.min(), truths.max()]
    return [min(truths[0], medians.min()), max(truths[0], medians.max())]
