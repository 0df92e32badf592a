"""A histogram of one column."""

from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pydantic import BeforeValidator, Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.core.spec import Positive, Text, listed
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.data.columns import DataFigure, Series
from bayesfig.models.notation import prior_node
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.stats import distributions, summaries
from bayesfig.stats.distributions import Distribution, DistributionText
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped, number

MOST_BINS = 10_000
MOST_FILLED = 3  # series in one plot. More fills would mix to shades that the legend does not have.
OVERLAID_ALPHA = 0.2  # Each series shows through the others.
WIDEST_WHOLE_RANGE = 40  # Whole numbers that span no more than this get a bin each.

Candidates = Annotated[list[DistributionText], BeforeValidator(listed, json_schema_input_type=str | list[str])]


class Histogram(DataFigure):
    """One column's values, optionally under candidate distributions. With `xscale: log`, the bins are equal ratios."""

    kind: Literal["histogram"]
    column: Text = Field("x", description="The column. Empty cells are left out.")
    bin_width: Positive | None = Field(None, description="By default, suited to the number of rows.")
    candidate: Candidates = Field([], description="A distribution, or a list, to draw over the data.")

    def number_columns(self) -> dict[str, str]:
        """Return the one column."""
        return {"column": self.column}

    def check(self, inputs: Inputs) -> None:
        """Refuse bins that are too many, as well."""
        super().check(inputs)
        self._edges(self.rows(inputs))

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the data, and then any candidates."""
        if self.candidate:
            return ["data", "candidates"]
        return []

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw counts, or under candidate distributions, densities. All series and panels have the same bins."""
        rows = self.rows(inputs)
        edges = self._edges(rows)
        label = inputs.column_label(self.data, self.column)
        unit = _("Density") if self.candidate else _("Count")

        count = rows["by"].nunique() if self.by else 1
        handles = {}
        axes = []
        for ax, all_series in self.plots(canvas, inputs, rows, label, unit):
            axes.append(ax)
            for series in all_series:
                handles[series.index] = self._draw_bins(canvas, ax, series, edges, count)
        self.key_series(canvas, inputs, handles)
        with canvas.layer("candidates"):
            self._draw_candidates(canvas, axes, edges[0], edges[-1])
        if not self.candidate:
            marks.whole_ticks(axes[0].yaxis)
        axes[0].set_ylim(0, None)

        values = rows["column"]
        canvas.state({"rows": len(values), "mean": values.mean(), "sd": values.std()})
        canvas.describe(
            _(
                "A histogram of {count} values of {column}, with mean {mean}.",
                count=grouped(len(values)),
                column=plain(label),
                mean=number(values.mean()),
            )
        )
        self.describe_division(canvas, inputs)

    def _draw_bins(self, canvas: Canvas, ax: Axes, series: Series, edges: Array, count: int) -> marks.Handles:
        heights, _unused = np.histogram(series.rows["column"], edges, density=bool(self.candidate))
        canvas.record("histogram", lower=edges[:-1], upper=edges[1:], y=heights, **series.tag)
        if not self.by:
            return marks.histogram(ax, edges, heights, theme.tint(series.colour, 0.4 if self.candidate else 0.65))
        if count > MOST_FILLED:
            outline = {"linestyle": marks.dashes(series.index), "linewidth": theme.line()}
            x = np.repeat(edges, 2)
            y = np.pad(np.repeat(heights, 2), 1)
            return [*ax.plot(x, y, color=series.colour, **outline)]
        import seaborn  # It is slow to import.

        look: dict[str, Any] = {"linestyle": marks.dashes(series.index), "linewidth": theme.line(0.8)}
        look |= {"color": series.colour, "edgecolor": series.colour, "alpha": OVERLAID_ALPHA}
        stat = "density" if self.candidate else "count"
        labels = {"xlabel": ax.get_xlabel(), "ylabel": ax.get_ylabel()}
        seaborn.histplot(x=series.rows["column"], bins=edges.tolist(), stat=stat, element="step", ax=ax, **look)
        ax.set(**labels)  # seaborn writes its own.
        return [ax.collections[-1]]

    def _edges(self, rows: pd.DataFrame) -> Array:
        values = rows["column"].to_numpy()
        span = np.ptp(values)
        if self.bin_width:
            limits.enforce(int(span / self.bin_width), MOST_BINS, "bins", "bin_width")
            return _multiples(self.bin_width, values.min(), values.max())
        histograms = len(rows.drop(columns="column").drop_duplicates()) if self.by or self.facet else 1
        count = outlines.bin_count(len(values) // histograms)
        if self.xscale == "log" and values.min() > 0 and span > 0:
            return np.geomspace(values.min(), values.max(), count + 1)
        if span == 0 or (span <= WIDEST_WHOLE_RANGE and outlines.are_whole(values)):
            return _multiples(1, values.min() + 0.5, values.max() + 0.5) - 0.5
        if histograms > 1:  # Each covers only a part of the range.
            count = min(outlines.bin_count(len(values)), 2 * count)
        return outlines.bin_edges(values.min(), values.max(), count)

    def _draw_candidates(self, canvas: Canvas, axes: list[Axes], low: float, high: float) -> None:
        for index, text in enumerate(self.candidate):
            candidate = distributions.parse(text)
            marginal = summaries.of_distribution(candidate)
            first, last = outlines.view(marginal)  # A curve must come down to the axis, even where there are no data.
            x, y = outlines.outline(marginal, min(low, first), max(high, last))
            colour = theme.INK if self.by else f"C{index + 1}"
            for ax in axes:
                curve = ax.plot(x, y, color=colour, linestyle=marks.dashes(index), linewidth=theme.line(1.3))
            canvas.key(None, _candidate_label(candidate), *curve)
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
