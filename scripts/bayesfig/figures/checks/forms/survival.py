"""Survival curves, which compare censored data with replicates that are not."""

from functools import cached_property

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.figures.checks.forms.base import Plot, a_few
from bayesfig.figures.checks.forms.curves import CURVE_POINTS, FURTHEST_LINEAR, MARGIN, Curves
from bayesfig.models.regression.observations import LEFT, RIGHT
from bayesfig.plotting import marks, scales, theme
from bayesfig.plotting.marks import Handles
from bayesfig.stats.survival import survival_curve
from bayesfig.text.language import N_, _

BAND_POINTS = 61  # Each costs an interval of all the replicates.
MOST_CENSOR_MARKS = 150  # More would only thicken the line.


class Survival(Curves):
    """The share above each value: estimated from the data by Kaplan and Meier's method, and counted in replicates."""

    title = N_("Survival curves")
    shares_y_axis = True

    def draw(self, plot: Plot) -> None:
        """Draw the data's steps over a line for each of a few replicates."""
        steps, ticks = self._draw_observed(plot, theme.INK, 0)
        method = "Kaplan–Meier"
        if {LEFT, RIGHT} <= set(self.whole.censored):
            method = "Turnbull"
        self.key(plot, self.data_label(method), *steps)
        x = self._points(CURVE_POINTS)
        simulated = _rows_above(a_few(plot.replicates.simulated), x)
        self.draw_lines(plot, x, simulated / len(plot.replicates.rows))
        if ticks:
            self.key(plot, _("censored"), *ticks)
        self._finish_axes(plot)

    def overlay(self, plots: dict[str, Plot], colours: list[str]) -> None:
        """Draw several strata on one axes, each with a band for its replicates and its label in the legend."""
        x = self._points(BAND_POINTS)
        for index, (label, plot) in enumerate(plots.items()):
            replicates = plot.replicates
            band = self.band(_rows_above(replicates.simulated, x)).divided(len(replicates.rows))
            ribbon = marks.ribbon(plot.ax, x, band.lower, band.upper, colours[index])
            self.record_band(plot, "replicated band", band, x=x)
            steps, _unused = self._draw_observed(plot, colours[index], index)
            self.key(plot, label, *ribbon, *steps)
        self.key(plot, _("bands: {interval}", interval=self.canvas.interval_label))
        self._finish_axes(plot)

    @cached_property
    def is_log(self) -> bool:
        """Whether the x axis has a log scale. Times are read on a linear one, unless a few of them dwarf the rest."""
        observed = self.whole.observed
        return scales.spans_magnitudes(observed) and observed.max() > 3 * FURTHEST_LINEAR * np.median(observed)

    @cached_property
    def view(self) -> tuple[float, float]:
        """The ends of the x axis, which are those of the data: beyond them there is nothing to compare."""
        observed = self.to_axis(self.whole.observed)
        margin = MARGIN / 2 * (np.ptp(observed) or 1)
        low = max(observed.min() - margin, self.bounds[0])
        if observed.min() - self.bounds[0] < np.ptp(observed):
            low = self.bounds[0]
        return low, min(observed.max() + margin, self.bounds[1])

    def _points(self, count: int) -> Array:
        return self.from_axis(np.linspace(*self.view, count))

    def _draw_observed(self, plot: Plot, colour: str, index: int) -> tuple[Handles, Handles]:
        """Draw the data's curve, and a tick on it at each censored value. Return the handles of both."""
        observed = plot.replicates.observed
        censored = plot.replicates.censored
        x, y = survival_curve(observed, censored == LEFT, censored == RIGHT)
        self.canvas.record("observed", x=x, y=y, **plot.tag)
        is_marked = np.isin(x, observed[censored != 0])
        ticks = []
        if 0 < is_marked.sum() <= MOST_CENSOR_MARKS:
            ticks = plot.ax.plot(x[is_marked], y[is_marked], "|", color=colour, markersize=theme.dot(1.3), zorder=3)
            ticks[0].set_markeredgewidth(theme.line(0.55))
        # If the least value is censored from the left, nothing is known of the curve before it.
        if LEFT not in censored[observed == x[0]]:
            x = np.append(self._points(1), x)
            y = np.append(1, y)
        steps = plot.ax.plot(x, y, color=colour, drawstyle="steps-post", linestyle=marks.dashes(index), zorder=3)
        return [*steps], [*ticks]

    def _finish_axes(self, plot: Plot) -> None:
        self.finish_x_axis(plot.ax)
        plot.ax.set(ylabel=_("Share above this value"), ylim=(0, 1.02))


def _rows_above(data_sets: Array, x: Array) -> Array:
    """Return how many rows of each (data set, row) lie above each x, as (data set, point)."""
    at_or_below = [np.searchsorted(each, x, side="right") for each in np.sort(data_sets, axis=1)]
    return data_sets.shape[1] - np.array(at_or_below)
