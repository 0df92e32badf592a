"""Each data set's distribution as a curve: its density, or its cumulative shares."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array, some_draws
from bayesfig.figures.checks.forms.base import Form, Plot, a_few
from bayesfig.figures.checks.forms.frequencies import INTERVAL_STYLE
from bayesfig.plotting import marks, scales, theme
from bayesfig.plotting.outlines import are_whole
from bayesfig.stats import summaries
from bayesfig.text.language import N_, _

CURVE_POINTS = 201
OUTER_SHARE = 0.01  # The axis may leave out this share of each replicate, at each end.
WILDEST_SHARE = 0.2  # It may leave out more of this share of the replicates, or one from a prior could crush the rest.
MARGIN = 0.08  # as a share of the axis
FURTHEST_LINEAR = 10  # Replicates that reach this multiple of the largest observation need a log axis.
FURTHEST_DECADES = 4  # A log axis shows no more powers of ten than this beyond the data.
TALLEST_PEAK = 2.5  # A replicate's density is cut off at this multiple of the data's, which it would otherwise dwarf.
LEAST_SEEN = 0.02  # A density with less of its area in view cannot be seen.
NARROWEST = 1e-9  # as a share of the axis; a kernel estimate of anything narrower is lost in rounding
MOST_AVERAGED_ROWS = 500  # The mean of so many densities is that of all rows, to the eye.
MOST_BINS = 40
ZERO_AXES = (-0.3, 0, 0.14, 1)  # left, bottom, width and height, in units of the density's axes


class Curves(Form):
    """A form whose x axis is the outcome, on a log scale if the data or their replicates need one."""

    def to_axis(self, values: Array) -> Array:
        """Return values as the x axis spaces them."""
        if not self.is_log:
            return values
        return np.log10(np.maximum(values, np.finfo(float).tiny))

    def from_axis(self, places: Array) -> Array:
        """Return the values at these places, which are as `to_axis` gives them."""
        if self.is_log:
            return 10**places
        return places

    def shown(self, values: Array) -> Array:
        """Return those of these values that the curves are of."""
        return values.ravel()

    @cached_property
    def is_log(self) -> bool:
        """Whether the x axis has a log scale."""
        observed = self.shown(self.whole.observed)
        if self.whole.bounds != (0, np.inf) or not observed.size or observed.min() <= 0:
            return False
        return scales.spans_magnitudes(observed) or self._simulated_range[1] > FURTHEST_LINEAR * observed.max()

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The outcome's range, as the x axis spaces it."""
        if self.is_log:
            return -np.inf, np.inf
        return self.whole.bounds

    @cached_property
    def view(self) -> tuple[float, float]:
        """The ends of the x axis, as it spaces them: all of the data and most simulated values, with a margin."""
        observed = self.to_axis(self.shown(self.whole.observed))
        simulated = self.to_axis(self._simulated_range)
        if self.is_log:
            simulated = np.clip(simulated, observed.min() - FURTHEST_DECADES, observed.max() + FURTHEST_DECADES)
        ends = np.concatenate([observed, simulated])
        # The fewer the rows, the further their smoothed curve reaches past them.
        margin = max(MARGIN, len(observed) ** -0.5) * (np.ptp(ends) or 1)
        return max(ends.min() - margin, self.bounds[0]), min(ends.max() + margin, self.bounds[1])

    def finish_x_axis(self, ax: Axes) -> None:
        """Give the x axis its scale, its ends and its label."""
        label = self.outcome_label
        if self.is_log:
            marks.log_axis(ax.xaxis)
            label = _("{label} (log scale)", label=label)
        ax.set(xlabel=label, xlim=self.from_axis(np.array(self.view)))

    @cached_property
    def _simulated_range(self) -> Array:
        data_sets = [self.shown(each) for each in (self.whole.observed, *a_few(self.whole.simulated))]
        ends = np.array([np.quantile(each, [OUTER_SHARE, 1 - OUTER_SHARE]) for each in data_sets if each.size])
        return np.array([np.quantile(ends[:, 0], WILDEST_SHARE), np.quantile(ends[:, 1], 1 - WILDEST_SHARE)])


class Cumulative(Curves):
    """The share of rows up to each value."""

    title = N_("Cumulative shares")
    shares_y_axis = True

    def draw(self, plot: Plot) -> None:
        """Draw the data's steps over a line for each of a few replicates."""
        x = self.from_axis(np.linspace(*self.view, 2 * CURVE_POINTS))
        observed = summaries.Sample(plot.replicates.observed).cdf(x)
        simulated = np.array([summaries.Sample(each).cdf(x) for each in a_few(plot.replicates.simulated)])
        self.key(plot, self.data_label(), *plot.ax.plot(x, observed, color=theme.INK, zorder=3))
        self.canvas.record("observed", x=x, y=observed, **plot.tag)
        self.draw_lines(plot, x, simulated)
        self.finish_x_axis(plot.ax)
        plot.ax.set(ylabel=_("Share of rows up to this value"), ylim=(0, 1.02))


class CredibleCurves(Curves):
    """A histogram of the data, under the model's own density at each of a few draws.

    Where rows differ, a curve is the mean of their densities.
    """

    title = N_("Densities")
    shares_y_axis = True

    def draw(self, plot: Plot) -> None:
        """Draw the histogram and the curves."""
        replicates = plot.replicates
        problem = self.model.predicting
        places = np.linspace(*self.view, CURVE_POINTS)
        x = self.from_axis(places)
        rows = some_draws(replicates.rows, MOST_AVERAGED_ROWS)
        with np.errstate(all="ignore"):
            curves = np.nan_to_num(problem.densities(a_few(replicates.values), rows, x).mean(axis=1), posinf=0)
        if self.is_log:
            curves *= x * np.log(10)

        heights, edges = np.histogram(self.to_axis(replicates.observed), self._edges, density=True)
        edges = self.from_axis(edges)
        self.key(plot, self.data_label(), *marks.histogram(plot.ax, edges, heights, theme.FAINT))
        self.canvas.record("observed", lower=edges[:-1], upper=edges[1:], y=heights, **plot.tag)
        self.draw_lines(plot, x, curves)
        self.finish_x_axis(plot.ax)
        top = 1.03 * np.clip(curves.max(), heights.max(), TALLEST_PEAK * heights.max())
        self._top = max(self._top, top)
        plot.ax.set(ylim=(0, self._top), ylabel=_("Density, per power of ten") if self.is_log else _("Density"))

    _top = 0.0  # of the y axis, which the panels share

    @cached_property
    def _edges(self) -> Array:
        """The bins of all the panels, as the x axis spaces them."""
        observed = self.to_axis(self.whole.observed)
        count = len(np.histogram_bin_edges(observed, "auto")) - 1
        if not self.is_log and are_whole(observed) and np.ptp(observed) < MOST_BINS:
            return np.arange(observed.min() - 0.5, observed.max() + 1)
        return np.histogram_bin_edges(observed, min(count, MOST_BINS))


class Densities(Curves):
    """Kernel densities within the outcome's bounds. If it is often exactly zero, its zeros have a bar of their own."""

    title = N_("Densities")

    def draw(self, plot: Plot) -> None:
        """Draw the data's density over that of each of a few replicates."""
        x, observed = self._density(plot.replicates.observed)
        self.key(plot, self.data_label(), *plot.ax.plot(x, observed, color=theme.INK, zorder=3))
        self.canvas.record("observed", x=x, y=observed, **plot.tag)
        places, simulated = np.stack([self._density(each) for each in a_few(plot.replicates.simulated)], axis=1)
        unseen = np.count_nonzero(np.trapezoid(simulated, self.to_axis(places)) < LEAST_SEEN)
        self.draw_lines(plot, places, simulated, int(unseen))

        self.finish_x_axis(plot.ax)
        top = max(observed.max(), simulated.max())
        if observed.any():
            top = min(top, TALLEST_PEAK * observed.max())
        plot.ax.set_ylim(0, 1.03 * top or 1)
        if self._has_zeros:
            self._draw_zeros(plot)
        elif self.is_log:
            plot.ax.set_ylabel(_("Density, per power of ten"))
        else:
            plot.ax.set_ylabel(_("Density"))

    def shown(self, values: Array) -> Array:
        """Return these values, without any zeros that have their own bar."""
        if self._has_zeros:
            return values[values > 0]
        return values.ravel()

    @cached_property
    def _has_zeros(self) -> bool:
        whole = self.whole
        return whole.bounds[0] == 0 and not whole.are_counts and 0 == whole.observed.min() < whole.observed.max()

    def _density(self, data_set: Array) -> Array:
        """Return x and the density, as (2, point). Each curve has its own x, since a prior's lie far apart."""
        values = np.clip(self.to_axis(self.shown(data_set)), -1e150, 1e150)  # Their squares must be finite.
        if not values.size or self._is_spike(values):
            places = np.linspace(*self.view, CURVE_POINTS)
            return np.array([self.from_axis(places), np.zeros(CURVE_POINTS)])
        sample = summaries.Sample(values, self.bounds)
        first, last = np.clip(sample.curve.x[[0, -1]], *self.view)
        places = np.linspace(first, last, CURVE_POINTS)
        return np.array([self.from_axis(places), sample.density(places)])

    def _is_spike(self, values: Array) -> bool:
        """Return whether nearly all of these values lie too close together for a curve, as a prior's at a bound may."""
        low, high = np.quantile(values, [0.03, 0.97])
        return bool(high - low <= NARROWEST * max(np.ptp(self.view), abs(low)))

    def _draw_zeros(self, plot: Plot) -> None:
        """Draw the share of zeros on slim axes, in the place of the density's own y axis."""
        replicates = plot.replicates
        share = (replicates.observed == 0).mean(keepdims=True)
        zeros = (replicates.simulated == 0).sum(axis=1, keepdims=True)
        band = self.band(zeros).divided(len(replicates.rows))
        self.canvas.record("observed zeros", y=share, **plot.tag)
        self.record_band(plot, "replicated zeros", band)

        plot.ax.set(yticks=[], ylabel=_("Density"))
        plot.ax.set_xlabel(_("{label}, where above 0", label=plot.ax.get_xlabel()))
        self.canvas.keep(plot.ax.xaxis, "> 0")
        ax = self.canvas.inset(plot.ax, ZERO_AXES)
        marks.bars(ax, np.zeros(1), share, 0.7, theme.FAINT)
        intervals = marks.intervals(ax, [0], band.centres, band.lower, band.upper, INTERVAL_STYLE)
        self.key(plot, _("zeros, {interval}", interval=self.canvas.interval_label), *intervals)
        top = min(1.3 * max(share[0], band.upper[0]), 1)
        ax.set(xlim=(-0.6, 0.6), xticks=[0], ylim=(0, top or 1), ylabel=_("Share of zeros"))
