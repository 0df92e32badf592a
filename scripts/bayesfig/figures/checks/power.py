"""The chance of reaching a goal, against sample size."""

from typing import ClassVar, Literal

import pandas as pd
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core.spec import Name
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import Figure
from bayesfig.figures.sizes import LEGEND_HEIGHT, SINGLE
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.studies.power import Power
from bayesfig.studies.power_curve import BAND_MASS, PowerCurves
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped, percent

MARGIN = 0.02  # beyond powers of 0 and 1, so that no point is cut in half
# If the largest size is more than this many times the smallest, the axis is logarithmic.
WIDEST_LINEAR = 30


class PowerFigure(Figure):
    """The share of simulated studies that reach each goal, against sample size, in a band of Monte Carlo error."""

    kind: Literal["power"]
    study: Name = Field(description="The power study.")
    target: float | None = Field(None, gt=0, lt=1, description="A power to mark with a line, such as 0.8.")

    refuses: ClassVar[tuple[str, ...]] = ("interval",)

    def check(self, inputs: Inputs) -> None:
        """Refuse any other kind of study."""
        inputs.study(self.study, Power)

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of one plot, with room for a line of the legend for each goal."""
        width, height = SINGLE
        return width, height + LEGEND_HEIGHT * (1 + len(inputs.study(self.study, Power).goal) / 2)

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw a curve for each goal, and say what was assumed and how many fits failed."""
        found = PowerCurves(inputs.study(self.study, Power), inputs.study_rows(self.study), inputs)
        ax = canvas.axes()
        if self.target:
            ax.axhline(self.target, color=theme.GREY, linewidth=theme.line(0.5), zorder=0)
        for position, curve in enumerate(found.curves):
            _draw_curve(canvas, ax, found, position)
            canvas.describe(
                _(
                    "The chance of the goal, {goal}, goes from {first} at a size of {smallest} to {last} at {largest}.",
                    goal=found.labels[position],
                    first=percent(curve["power"].iloc[0]),
                    last=percent(curve["power"].iloc[-1]),
                    smallest=grouped(curve.index[0]),
                    largest=grouped(curve.index[-1]),
                )
            )
        band = _("Shaded: {mass} Monte Carlo interval.", mass=percent(BAND_MASS))
        canvas.key(ax, f"{found.assumptions} {band} {found.failure_note}".strip())
        if found.failures:
            canvas.key(ax, _("if every failed fit had reached the goal"), *marks.open_points(ax, [], [], theme.INK))
            canvas.describe(found.failure_note)

        sizes = found.study.sizes
        ax.set(xlabel=found.size_label, ylabel=_("Chance of reaching the goal"), ylim=(-MARGIN, 1 + MARGIN))
        if max(sizes) > WIDEST_LINEAR * min(sizes):
            marks.log_axis(ax.xaxis)
        else:
            marks.whole_ticks(ax.xaxis)
        canvas.state(found.facts)


def _draw_curve(canvas: Canvas, ax: Axes, found: PowerCurves, position: int) -> None:
    curve: pd.DataFrame = found.curves[position]
    colour = theme.series_colours(len(found.curves))[position]
    marker = marks.marker(position)
    sizes = curve.index.to_numpy()
    band = marks.ribbon(ax, sizes, curve["lower"].to_numpy(), curve["upper"].to_numpy(), colour)
    if len(sizes) == 1:  # A band needs two sizes to have any area.
        ax.vlines(sizes, curve["lower"], curve["upper"], color=theme.tint(colour, 0.3), linewidth=theme.line(4))
    line = ax.plot(sizes, curve["power"], color=colour, linestyle=marks.dashes(position), marker=marker)
    canvas.key(ax, found.labels[position], *band, *line)
    canvas.record("power", goal=position + 1, x=sizes, y=curve["power"], **curve.drop(columns="power"))

    doubtful = curve[curve["failures"] > 0]
    if len(doubtful):
        ax.vlines(doubtful.index, doubtful["power"], doubtful["at_most"], color=colour, linewidth=theme.line(0.5))
        marks.open_points(ax, doubtful.index, doubtful["at_most"], colour, marker)
