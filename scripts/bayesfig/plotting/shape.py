"""One distribution's shape, as bars, a histogram or a density, which can be drawn and partly shaded."""

from abc import ABC, abstractmethod

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from bayesfig.core.arrays import Array
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.marks import Handles
from bayesfig.plotting.outlines import View
from bayesfig.stats.summaries import Discrete, Marginal, Sample
from bayesfig.text.language import N_

HEADROOM = 1.04  # so that the line along the top is not clipped
FINEST_STEPS = 20  # With more values than this in a bin, one more or fewer cannot be seen.
ROUNDING = 1e-6


class Shape(ABC):
    """Heights `y` at ascending points `x`, to be shown across `view`."""

    layer: str  # its name in a figure's CSV
    unit = N_("Density")

    def __init__(self, x: Array, y: Array, view: View) -> None:
        self.x = x
        self.y = y
        self.view = view

    @property
    def top(self) -> float:
        """The greatest height, or 1 if nothing is in view."""
        return float(self.y.max()) or 1.0

    def draw(self, ax: Axes) -> Handles:
        """Draw the whole shape in a pale tint, and fit the axes to it."""
        handles = self._draw(ax)
        ax.set(xlim=self.view, ylim=(0, HEADROOM * self.top))
        return handles

    def exponentiate(self) -> None:
        """Move the shape of a log to the places that it has on a log axis. Its heights stay as they are."""
        self.x = np.exp(self.x)
        self.view = (float(np.exp(self.view[0])), float(np.exp(self.view[1])))

    @abstractmethod
    def _draw(self, ax: Axes) -> Handles: ...

    @abstractmethod
    def shade(self, ax: Axes, lower: float, upper: float, colour: str) -> Handles:
        """Colour the part from `lower` to `upper`, with both ends included."""


class Bars(Shape):
    """The probability of each value of a discrete distribution."""

    layer = "mass"
    unit = N_("Probability")

    def __init__(self, marginal: Discrete, view: View) -> None:
        super().__init__(marginal.values, marginal.masses, view)
        self.spacing = marginal.spacing
        self.width = 0.6 * marginal.spacing
        if len(self.x) == 1:
            self.width = 0.03  # A constant is a spike.

    def _draw(self, ax: Axes) -> Handles:
        if outlines.are_whole(self.x):
            marks.whole_ticks(ax.xaxis)
        return marks.bars(ax, self.x, self.y, self.width, theme.tint(theme.MAIN, 0.35))

    def shade(self, ax: Axes, lower: float, upper: float, colour: str) -> Handles:
        """Colour the bars from `lower` to `upper`."""
        inside = (self.x >= lower) & (self.x <= upper)
        return marks.bars(ax, self.x[inside], self.y[inside], self.width, colour)


class Bins(Shape):
    """A histogram of draws, scaled as a density. Its bins end at round numbers, or at a bound."""

    layer = "histogram"

    def __init__(self, sample: Sample, view: View, bins: int | None) -> None:
        size = len(sample.ordered)
        edges = outlines.bin_edges(*view, bins or outlines.bin_count(size))
        step = _coarse_step(sample.ordered, edges[1] - edges[0])
        if step:
            # Bins that held two of the values and then three would rise and fall like a comb.
            width = step * np.ceil((edges[1] - edges[0]) / step - ROUNDING)
            first = sample.ordered[np.searchsorted(sample.ordered[:-1], edges[0])]
            self.edges = np.arange(first - step / 2, edges[-1] + width, width)
        else:
            self.edges = np.unique(np.clip(edges, *sample.bounds))
        counts, _ = np.histogram(sample.ordered, self.edges)
        density = counts / size / np.diff(self.edges)
        super().__init__(outlines.midpoints(self.edges), density, view)

    def exponentiate(self) -> None:
        """Move the edges too."""
        super().exponentiate()
        self.edges = np.exp(self.edges)

    def _draw(self, ax: Axes) -> Handles:
        return marks.histogram(ax, self.edges, self.y, theme.tint(theme.MAIN, 0.3))

    def shade(self, ax: Axes, lower: float, upper: float, colour: str) -> Handles:
        """Colour the histogram from `lower` to `upper`, which may cut through a bin."""
        x = _knots_between(self.edges, lower, upper)
        bins = np.searchsorted(self.edges, x, side="right") - 1
        heights = self.y.take(bins, mode="clip")
        return [ax.fill_between(x, heights, step="post", facecolor=colour, linewidth=0)]


class Density(Shape):
    """A density curve."""

    layer = "density"

    def __init__(self, marginal: Marginal, view: View) -> None:
        x, y = outlines.outline(marginal, *view)
        super().__init__(x, y, view)

    def height(self, x: ArrayLike) -> Array:
        """Return the height of the curve, as it is drawn, at these points."""
        return np.interp(np.asarray(x), self.x, self.y)

    def _draw(self, ax: Axes) -> Handles:
        return marks.filled(ax, self.x, self.y, strength=0.22)

    def shade(self, ax: Axes, lower: float, upper: float, colour: str) -> Handles:
        """Colour the area under the curve from `lower` to `upper`."""
        x = _knots_between(self.x, lower, upper)
        return [ax.fill_between(x, self.height(x), facecolor=colour, linewidth=0)]


def _coarse_step(ordered: Array, width: float) -> float:
    """Return the step between sorted values that move in steps, as counts do, if a bin spans few. Otherwise zero."""
    gaps = np.diff(np.unique(ordered))
    if not gaps.size or gaps.min() < width / FINEST_STEPS:
        return 0.0
    multiples = gaps / gaps.min()
    if np.allclose(multiples, multiples.round(), rtol=ROUNDING):
        return float(gaps.min())
    return 0.0


def _knots_between(knots: Array, lower: float, upper: float) -> Array:
    """Return the two ends, moved within the range of the knots, and the knots between them."""
    lower, upper = np.clip([lower, upper], knots[0], knots[-1])
    between = knots[(knots > lower) & (knots < upper)]
    return np.concatenate([[lower], between, [upper]])


def shape_of(marginal: Marginal, view: View, *, binned: bool = False, bins: int | None = None) -> Shape:
    """Return bars for a few discrete values, a histogram for draws that are to be `binned`, and else a density."""
    if outlines.is_bars(marginal):
        return Bars(marginal, view)
    if binned and isinstance(marginal, Sample):
        return Bins(marginal, view, bins)
    return Density(marginal, view)
