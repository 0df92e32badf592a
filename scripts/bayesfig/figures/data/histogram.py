"""A histogram of one column."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pydantic import BeforeValidator, Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.core.errors import within
from bayesfig.core.spec import Name, Positive, Text, listed
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import Figure
from bayesfig.figures.data.columns import complete_rows
from bayesfig.models.notation import prior_node
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.stats import distributions, summaries
from bayesfig.stats.distributions import Distribution, DistributionText
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped, number

MOST_BINS = 10_000
WIDEST_WHOLE_RANGE = 40  # Whole numbers that span no more than this get a bin each.

Candidates = Annotated[list[DistributionText], BeforeValidator(listed, json_schema_input_type=str | list[str])]


class Histogram(Figure):
    """One column's values, optionally under candidate distributions."""

    kind: Literal["histogram"]
    data: Name = Field(description="The data set.")
    column: Text = Field("x", description="The column. Empty cells are left out.")
    bin_width: Positive | None = Field(None, description="By default, suited to the number of rows.")
    candidate: Candidates = Field([], description="A distribution, or a list, to draw over the data.")

    def check(self, inputs: Inputs) -> None:
        """Refuse a column that is not numbers, and bins that are too many."""
        self._edges(self._values(inputs))

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw counts, or under candidate distributions, densities."""
        values = self._values(inputs)
        edges = self._edges(values)
        heights, _unused = np.histogram(values, edges, density=bool(self.candidate))
        label = inputs.column_label(self.data, self.column)

        ax = canvas.axes()
        canvas.record("histogram", lower=edges[:-1], upper=edges[1:], y=heights)
        if self.candidate:
            marks.histogram(ax, edges, heights, theme.tint(theme.MAIN, 0.4))
            self._draw_candidates(canvas, ax, edges[0], edges[-1])
            ax.set_ylabel(_("Density"))
        else:
            marks.histogram(ax, edges, heights, theme.tint(theme.MAIN, 0.65))
            marks.whole_ticks(ax.yaxis)
            ax.set_ylabel(_("Count"))
        ax.set(xlabel=label, ylim=(0, None))
        canvas.state({"rows": len(values), "mean": values.mean(), "sd": pd.Series(values).std()})
        canvas.describe(
            _(
                "A histogram of {count} values of {column}, with mean {mean}.",
                count=grouped(len(values)),
                column=plain(label),
                mean=number(values.mean()),
            )
        )

    def _values(self, inputs: Inputs) -> Array:
        table = complete_rows(inputs.data(self.data), column=self.column)
        with within("column"):
            return table.numbers(self.column)

    def _edges(self, values: Array) -> Array:
        span = np.ptp(values)
        if self.bin_width:
            limits.enforce(int(span / self.bin_width), MOST_BINS, "bins", "bin_width")
            return _multiples(self.bin_width, values.min(), values.max())
        if span == 0 or (span <= WIDEST_WHOLE_RANGE and outlines.are_whole(values)):
            return _multiples(1, values.min() + 0.5, values.max() + 0.5) - 0.5
        return outlines.bin_edges(values.min(), values.max(), outlines.bin_count(len(values)))

    def _draw_candidates(self, canvas: Canvas, ax: Axes, low: float, high: float) -> None:
        for index, text in enumerate(self.candidate):
            candidate = distributions.parse(text)
            marginal = summaries.of_distribution(candidate)
            first, last = outlines.view(marginal)  # A curve must come down to the axis, even where there are no data.
            x, y = outlines.outline(marginal, min(low, first), max(high, last))
            curve = ax.plot(x, y, color=f"C{index + 1}", linestyle=marks.dashes(index), linewidth=theme.line(1.3))
            canvas.key(ax, _candidate_label(candidate), *curve)
            canvas.record(text, x=x, y=y)


def _multiples(width: float, low: float, high: float) -> Array:
    """Return the multiples of `width` that are the edges of bins from `low` to `high`."""
    first = np.floor(low / width)
    last = np.floor(high / width) + 1
    return np.arange(first, last + 1) * width


def _candidate_label(candidate: Distribution) -> str:
    """Name a distribution. A normal's parameters are spelt out, since books differ on what the second one is."""
    if candidate.name != "normal" or candidate.truncated:
        return f"${prior_node('', '', candidate).right}$"
    mean, sd = (number(float(f"{moment:.3g}")) for moment in candidate.moments)
    return _(r"Normal, $\mu$ = {mean}, $\sigma$ = {sd}", mean=mean, sd=sd)
