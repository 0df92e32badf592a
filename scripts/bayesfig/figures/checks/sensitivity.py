"""How a posterior moves when its prior, or its likelihood, is raised to a power."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.core.spec import Number, Texts
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.sizes import FULL_WIDTH
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.overlays import Series, overlay
from bayesfig.plotting.pages import Size
from bayesfig.quantities import sensitivity
from bayesfig.quantities.sensitivity import PARTS, Sensitivity
from bayesfig.stats import power_scaling, summaries
from bayesfig.stats.power_scaling import Scaled
from bayesfig.text.language import N_, _
from bayesfig.text.numbers import as_written, grouped, number

MOST_BY_DEFAULT = 4
MOST_PARAMETERS = 6  # as many rows as a page holds; the table takes any number
ROW_HEIGHT = 1.7  # inches
HEADING_HEIGHT = 1.3
TALLEST = 9
TITLES = {"prior": N_("Prior raised to a power"), "likelihood": N_("Likelihood raised to a power")}
SIDES = ("weaker", "stronger")


class SensitivityFigure(ModelFigure):
    """Each posterior beside what it would be if the prior, or the likelihood, were weaker or stronger.

    The draws are reweighted, so nothing is refitted. Where the weights for a power are unreliable, the figure says so,
    and draws a power nearer to 1.
    """

    kind: Literal["sensitivity"]
    parameters: Texts | None = Field(None, description="Parameters or derived quantities; by default up to four.")
    weaker: Annotated[Number, Field(ge=0.1, lt=1)] = Field(0.8, description="The power below 1.")
    stronger: Annotated[Number, Field(gt=1, le=10)] = Field(1.25, description="The power above 1.")

    reads: ClassVar[str | None] = "densities"

    def check(self, inputs: Inputs) -> None:
        """Refuse an unknown parameter, too many of them, and a model that has no data."""
        limits.enforce(len(self._names(inputs)), MOST_PARAMETERS, "parameters in one figure", "parameters")

    def _names(self, inputs: Inputs) -> list[str]:
        return sensitivity.check(inputs.model(self.model), self.parameters, MOST_BY_DEFAULT)

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of two plots for each parameter."""
        return FULL_WIDTH, min(HEADING_HEIGHT + ROW_HEIGHT * len(self._names(inputs)), TALLEST)

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw a row for each parameter, with the prior's powers on the left and the likelihood's on the right."""
        fit = inputs.fit(self.model)
        analysis = Sensitivity(fit, inputs.results.log_densities(self.model))
        names = self._names(inputs)
        found = analysis.diagnostics(names)
        grid = canvas.grid(len(names), len(PARTS))
        remarks = analysis.notes
        available = len(sensitivity.check(fit, None, len(fit.parameters)))
        if self.parameters is None and available > len(names):
            remarks.append(_("{shown} of {count} parameters are shown.", shown=len(names), count=grouped(available)))
        for part, column in zip(PARTS, grid.T, strict=True):
            column[0].set_title(_(TITLES[part]))
            weightings, substitutions = self._weightings(canvas, analysis, part)
            remarks += substitutions
            for name, ax in zip(names, column, strict=True):
                self._draw_one(canvas, ax, analysis, name, part, weightings)
                if np.isfinite(found[part][name]):
                    words = _("sensitivity {value}", value=number(found[part][name], 2))
                    ax.set_xlabel(f"{fit.parameter_label(name)}\n({words})")
        for name, row in zip(names, grid, strict=True):
            _align(row)
            canvas.state(dict(found.loc[name]), name)
            label = fit.parameter_label(name)
            canvas.describe(_("For {parameter}: {diagnosis}.", parameter=label, diagnosis=found["diagnosis"][name]))
        if remarks:
            canvas.key(None, " ".join(remarks))
            canvas.describe(" ".join(remarks))

    def _weightings(self, canvas: Canvas, analysis: Sensitivity, part: str) -> tuple[dict[str, Scaled], list[str]]:
        """Return the weights for the weaker and the stronger side, and a sentence on any that are not as asked."""
        weightings = {}
        substitutions = []
        for side in SIDES:
            wanted = getattr(self, side)
            reliable = power_scaling.nearest_reliable(analysis.log_density(part), wanted)
            if reliable:
                weightings[side] = reliable
                canvas.state({"power": reliable.power, "pareto_k": reliable.pareto_k}, f"{part}.{side}")
            if reliable is None or reliable.power != wanted:
                substitutions.append(_substitution(part, wanted, reliable))
        return weightings, substitutions

    def _draw_one(
        self, canvas: Canvas, ax: Axes, analysis: Sensitivity, name: str, part: str, weightings: dict[str, Scaled]
    ) -> None:
        """All three curves come from the same draws, so that they differ only by the weights."""
        values = analysis.values(name)
        fitted = analysis.fit.draws.marginal(name)
        base = summaries.of_draws(name, values, fitted.bounds)
        series = [Series("posterior", _("1 (as fitted)"), base, theme.GREY, filled=True)]
        canvas.state({"mean": fitted.mean, "sd": fitted.sd}, name)
        looks = {"weaker": (theme.MAIN, marks.dashes(1)), "stronger": (theme.ACCENT, marks.dashes(3))}
        for side, (power, weights, _k) in weightings.items():
            moved = summaries.of_draws(name, power_scaling.resampled(values, weights), fitted.bounds)
            series.append(Series(side, as_written(power), moved, *looks[side]))
            canvas.state({"mean": moved.mean, "sd": moved.sd}, f"{name}.{part}.{side}")
        if ax.get_subplotspec().rowspan.start:  # type: ignore[union-attr]
            series = [replace(each, label="") for each in series]
        views = np.array([outlines.view(each.marginal) for each in series])
        overlay(canvas, ax, series, (views.min(), views.max()), parameter=name, scaled=part)
        ax.set_xlabel(analysis.fit.parameter_label(name))


def _substitution(part: str, wanted: float, drawn: Scaled | None) -> str:
    """Return a sentence which says that a power could not be drawn."""
    fields = {"heading": _(TITLES[part]), "wanted": as_written(wanted)}
    if drawn is None:
        return _("{heading}: the weights for {wanted} are unreliable, so it is left out.", **fields)
    return _(
        "{heading}: the weights for {wanted} are unreliable, so {drawn} is drawn.",
        drawn=as_written(drawn.power),
        **fields,
    )


def _align(row: Array) -> None:
    """Give a parameter's two plots the same axes, so that the two movements can be compared."""
    ranges = np.array([ax.get_xlim() for ax in row])
    top = max(ax.get_ylim()[1] for ax in row)
    for ax in row:
        ax.set(xlim=(ranges.min(), ranges.max()), ylim=(0, top))
    row[-1].set_ylabel("")
