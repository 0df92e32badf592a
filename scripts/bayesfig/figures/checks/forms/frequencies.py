"""How often each outcome occurs: as shares of the rows, or as a rootogram."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from bayesfig.figures.checks.forms import bins
from bayesfig.figures.checks.forms.base import Form, Plot
from bayesfig.figures.checks.replicates import Replicates
from bayesfig.models.predicting import PredictingProblem
from bayesfig.plotting import fonts, marks, scales, theme
from bayesfig.plotting.marks import Handles
from bayesfig.text.language import N_, _

BAR_WIDTH = 0.82  # as a share of the distance between bins
INTERVAL_STYLE = marks.IntervalStyle(strength=0.75, width=1.3, marker="o", marker_size=0.8, marker_width=0)
THIN_STYLE = replace(INTERVAL_STYLE, strength=1, width=0.7, marker_size=0.6)
MOST_LETTERS_ACROSS = 40  # in the names along the x axis of half a page
WIDEST_NAME = 7  # ems, of a name on the y axis
MOST_THICK_INTERVALS = 16  # More would hide their bars.


class Shares(Form):
    """The observed share of each outcome as a bar, under an interval for the replicates' share."""

    title = N_("Shares")
    shares_y_axis = True

    def draw(self, plot: Plot) -> None:
        """Draw the bars and their intervals."""
        style = INTERVAL_STYLE
        if len(self._bins.values) > MOST_THICK_INTERVALS:
            style = THIN_STYLE
        bars, intervals = self._draw_bars(plot, 0, BAR_WIDTH, theme.FAINT, style)
        self.key(plot, self.data_label(), *bars)
        self.key(plot, self.interval_label, *intervals)
        self._finish_axes(plot)

    def draw_in_colours(self, plot: Plot, colours: list[str]) -> None:
        """Draw the same with a colour for each bar."""
        style = replace(THIN_STYLE, colour=theme.INK, marker_size=0.75)
        [bars], intervals = self._draw_bars(plot, 0, BAR_WIDTH, theme.FAINT, style)
        bars.set(facecolor=colours)
        sample = marks.bars(plot.ax, np.zeros(0), np.zeros(0), 0, colours[len(colours) // 2])
        self.key(plot, self.data_label(), *sample)
        self.key(plot, self.interval_label, *intervals)
        self._finish_axes(plot)

    def overlay(self, plots: dict[str, Plot], colours: list[str]) -> None:
        """Draw several strata side by side on one axes. Each has its label in the legend."""
        width = BAR_WIDTH / len(plots)
        for index, (label, plot) in enumerate(plots.items()):
            shift = (index + 0.5) * width - BAR_WIDTH / 2
            style = replace(THIN_STYLE, colour=colours[index], marker=marks.marker(index))
            bars, intervals = self._draw_bars(plot, shift, 0.92 * width, theme.tint(colours[index], 0.35), style)
            self.key(plot, label, *bars, intervals[-1])
        self._finish_axes(plot)
        if self._is_sideways:  # The plot to its left names the same rows.
            plot.ax.set_ylabel("")
            plot.ax.tick_params(labelleft=False)

    @cached_property
    def _bins(self) -> bins.Bins:
        whole = self.whole
        problem = whole.problem
        if isinstance(problem, PredictingProblem) and problem.categories:
            names = [self.model.level_label(problem.outcome, category) for category in problem.categories]
            return bins.of_categories(np.array(problem.scores, float), names)
        scale = bins.scale_of(whole.observed)
        if scale is not None and not whole.are_counts:
            return bins.of_values(scale, whole.bounds)
        low, high = whole.bounds
        if isinstance(problem, PredictingProblem) and problem.trials is not None:
            high = problem.trials.max()
        return bins.of_counts(whole.observed, (low, high))

    @property
    def _is_sideways(self) -> bool:
        """Whether the categories go down the page, since their words would not fit side by side."""
        words = self.whole.problem.categories
        return len(words) * max(map(len, words), default=0) > MOST_LETTERS_ACROSS

    def _unit(self, replicates: Replicates) -> int:
        """Return the number of rows that has a height of 1."""
        return len(replicates.rows)

    def _draw_bars(
        self, plot: Plot, shift: float, width: float, colour: str, style: marks.IntervalStyle
    ) -> tuple[Handles, Handles]:
        replicates = plot.replicates
        unit = self._unit(replicates)
        [counts] = self._bins.counts(replicates.observed[None])
        band = self.band(self._bins.counts(replicates.simulated)).divided(unit)
        places = np.arange(len(counts)) + shift
        sideways = self._is_sideways
        bars = marks.bars(plot.ax, places, counts / unit, width, colour, horizontal=sideways)
        bars[0].sticky_edges.x.append(0)
        bars[0].sticky_edges.y.append(0)
        intervals = marks.intervals(plot.ax, places, band.centres, band.lower, band.upper, style, horizontal=sideways)

        which = {"x": self._bins.values, "bin": self._bins.names}
        self.canvas.record("observed frequency", **which, y=counts / unit, count=counts, **plot.tag)
        self.record_band(plot, "replicated frequency", band, **which)
        return bars, intervals

    def _finish_axes(self, plot: Plot) -> None:
        ax = plot.ax
        places = np.array(list(self._bins.ticks))
        names = list(self._bins.ticks.values())
        ends = (-0.65, len(self._bins.values) - 0.35)
        label = self.outcome_label
        if self._is_sideways:
            wrapped = [fonts.wrap(name, theme.em(WIDEST_NAME), theme.em(0.9)) for name in names]
            marks.name_ticks(ax.yaxis, places, wrapped)
            ax.set(ylabel=label, ylim=ends[::-1], xlabel=_("Share of rows"))
            return
        marks.name_ticks(ax.xaxis, places, names)
        if self._bins.are_uneven:
            label = _("{label}, in widening ranges", label=label)
        if not self.whole.problem.categories and not self.whole.are_counts:
            label = _("{label} (replicates rounded)", label=label)
        ax.set(xlabel=label, xlim=ends, ylabel=_("Share of rows"))


class Rootogram(Shares):
    """The rows with each count, on a square-root scale, where chance moves a short bar as far as a tall one.

    Kleiber and Zeileis (2016), "Visualizing count data regressions using rootograms".
    """

    title = N_("A rootogram")
    shares_y_axis = False
    _is_sideways = False

    def _unit(self, replicates: Replicates) -> int:
        return 1

    def _finish_axes(self, plot: Plot) -> None:
        super()._finish_axes(plot)
        scales.root_axis(plot.ax)
        plot.ax.set(ylabel=_("Rows (square-root scale)"), ylim=(0, 1.06 * plot.ax.dataLim.y1))
