"""Marks that several figure kinds draw. Most return the artists that stand for them in a legend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import Formatter, Locator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from bayesfig.core.arrays import Array
from bayesfig.plotting import theme
from bayesfig.plotting.numerals import TICK_STEPS, NameTicks, Numbers, is_number_line
from bayesfig.text.numbers import decimals_for, number

Handles = list[Artist]

MOST_POINTS = 5_000  # Past this many rows, a random sample of them shows as much.
MOST_VECTOR_POINTS = 1_500  # More are rasterised, to keep a PDF small and quick to open.
MOST_OUTLINED_POINTS = 200  # In a larger crowd, white edges would bleach the points beneath.
MOST_RULED_BINS = 89  # Narrower bins would be all rule.
MOST_NAMED = 60  # More names than this cannot be read along one axis of a page.
HANDFUL = 5
HEAVIEST_POINT = 3.0  # The width of the point with the greatest weight, as a multiple of the theme's.
NEARLY_LINEAR = 0.8  # A log axis that spans fewer powers of ten than this has evenly spaced numbers.
LOG_INTERVALS = 7
LONGEST_PLAIN = 1e5  # On a log axis with a greater ratio and such an end, plain numbers would be rows of zeros.


def dashes(index: int) -> Any:
    """Return the line style of the series with this index."""
    return theme.DASHES[index % len(theme.DASHES)]


def marker(index: int) -> str:
    """Return the marker of the series with this index."""
    return theme.MARKERS[index % len(theme.MARKERS)]


def filled(ax: Axes, x: Array, y: Array, colour: str = theme.MAIN, strength: float = 0.25) -> Handles:
    """Draw a curve over a pale fill."""
    fill = ax.fill_between(x, y, color=theme.tint(colour, strength), linewidth=0)
    return [fill, *ax.plot(x, y, color=colour)]


def lines(ax: Axes, x: Array, heights: Array, alpha: float, **style: Any) -> Handles:
    """Draw many translucent lines, given as (line, point), over one x or each its own. The legend's is opaque."""
    paths = np.stack(np.broadcast_arrays(x, heights), axis=2)
    ax.add_collection(LineCollection(list(paths), alpha=alpha, **style))
    return [*ax.plot([], [], **style)]


def segments(ax: Axes, paths: Array, **style: Any) -> None:
    """Draw lines, given as (line, point, coordinate). They do not widen the axes."""
    ax.add_collection(LineCollection(list(paths), **style), autolim=False)


def ribbon(ax: Axes, x: Array, lower: Array, upper: Array, colour: str) -> Handles:
    """Draw a translucent band, through which others that it crosses show."""
    return [ax.fill_between(x, lower, upper, color=colour, alpha=0.2, linewidth=0)]


def histogram(ax: Axes, edges: Array, heights: Array, colour: str) -> Handles:
    """Draw adjoining bins as one shape, with blank rules between them."""
    shape = ax.stairs(heights, edges, fill=True, color=colour, linewidth=0)
    if len(edges) <= MOST_RULED_BINS:
        shared_heights = np.minimum(heights[1:], heights[:-1])
        ax.vlines(edges[1:-1], 0, shared_heights, color=theme.PAPER, linewidth=theme.line(0.3), zorder=1.5)
    return [shape]


def bars(
    ax: Axes, x: Array, heights: Array, width: float, colour: str, base: float = 0, *, horizontal: bool = False
) -> Handles:
    """Draw a bar at each x. One collection draws much faster than a patch for each bar."""
    corners_x = x[:, None] + width * np.array([-0.5, -0.5, 0.5, 0.5])
    corners_y = base + np.outer(heights, [0, 1, 1, 0])
    corners = np.stack([corners_x, corners_y], axis=2)
    if horizontal:
        corners = corners[:, :, ::-1]
    collection = PolyCollection(list(corners), facecolor=colour, linewidth=0)
    ax.add_collection(collection)
    return [collection]


def points(ax: Axes, x: Array, y: Array, colour: str = theme.INK, marker: str = "o") -> Handles:
    """Draw data. The more points there are, the smaller and paler each is."""
    size = crowding(len(x))
    edge_width = 0.0
    if len(x) <= MOST_OUTLINED_POINTS:
        edge_width = theme.line(0.3)
    [dots] = ax.plot(x, y, marker, color=colour, zorder=4)
    dots.set(markersize=theme.dot(size), alpha=size**1.2)
    dots.set(markeredgewidth=edge_width, markeredgecolor=theme.PAPER)
    dots.set_rasterized(len(x) > MOST_VECTOR_POINTS)
    return [dots]


def weighted_points(ax: Axes, x: Array, y: Array, shares: Array, colour: str = theme.INK, marker: str = "o") -> Handles:
    """Draw data whose areas show their weights, which are given as shares of the greatest."""
    style: dict[str, Any] = {"color": colour, "marker": marker, "alpha": 0.6}
    areas = shares * theme.dot(HEAVIEST_POINT * crowding(len(x))) ** 2
    dots = ax.scatter(x, y, areas, edgecolors="none", zorder=4, **style)
    dots.set_rasterized(len(x) > MOST_VECTOR_POINTS)
    return [*ax.plot([], [], linestyle="none", markeredgewidth=0, markersize=theme.dot(1.3), **style)]


def open_points(
    ax: Axes, x: ArrayLike, y: ArrayLike, colour: str, marker: str = "o", shares: Array | None = None
) -> Handles:
    """Draw hollow markers. Their areas may show weights, as in `weighted_points`, and else fall as they are more."""
    size = crowding(np.size(x))
    areas = np.full(np.size(x), theme.dot(1.1 * size) ** 2)
    if shares is not None:
        areas = shares * theme.dot(HEAVIEST_POINT * size) ** 2
    width = theme.line(0.55)
    dots = ax.scatter(x, y, areas, marker=marker, facecolors="none", edgecolors=colour, zorder=8)
    dots.set(linewidth=width * size, alpha=size, rasterized=np.size(x) > MOST_VECTOR_POINTS)
    [sample] = ax.plot([], [], marker, color=colour, markerfacecolor="none")
    sample.set(markersize=theme.dot(1.1), markeredgewidth=width)
    return [sample]


def crowding(count: int) -> float:
    """Return the relative size of each of this many points: full up to 80, falling to two fifths by about 5,000."""
    return float(np.clip((max(count, 1) / 80) ** -0.22, 0.4, 1))


def rings(ax: Axes, x: ArrayLike, y: ArrayLike) -> Handles:
    """Draw open circles, for values that are compared with the marks that show through them."""
    [circles] = ax.plot(x, y, "o", color=theme.ACCENT, markerfacecolor="none")
    circles.set(markersize=theme.dot(1.4), markeredgewidth=theme.line(0.6))
    return [circles]


@dataclass(frozen=True)
class IntervalStyle:
    """How intervals and their centres look. Widths and sizes are multiples of the theme's."""

    colour: str = theme.MAIN
    strength: float = 0.6  # of the bar's tint
    width: float = 1.6
    marker: str = "_"
    marker_size: float = 1.3
    marker_width: float | None = None  # of a marker that is a stroke
    marker_alpha: float | None = None
    zorder: float = 2


def intervals(
    ax: Axes,
    positions: ArrayLike,
    centres: ArrayLike,
    lower: ArrayLike,
    upper: ArrayLike,
    style: IntervalStyle,
    *,
    horizontal: bool = False,
) -> Handles:
    """Draw a bar from `lower` to `upper` at each position, with a marker at its centre unless that is NaN."""
    tint = theme.tint(style.colour, style.strength)
    width = theme.line(style.width)
    if horizontal:
        ax.hlines(positions, lower, upper, color=tint, linewidth=width, zorder=style.zorder)
        [sample] = ax.plot([], [], color=tint, linewidth=width)
        [markers] = ax.plot(centres, positions, style.marker)
    else:
        ax.vlines(positions, lower, upper, color=tint, linewidth=width, zorder=style.zorder)
        [sample] = ax.plot([], [], "|", color=tint, markersize=theme.em(), markeredgewidth=width)
        [markers] = ax.plot(positions, centres, style.marker)
    markers.set(color=style.colour, markersize=theme.dot(style.marker_size))
    markers.set(alpha=style.marker_alpha, zorder=style.zorder + 1)
    if style.marker_width is not None:
        markers.set_markeredgewidth(theme.line(style.marker_width))
    return [sample, markers]


def name_ticks(axis: Axis, places: Array, names: Sequence[str]) -> None:
    """Put each name at its place. If there are far too many to read, only a handful are named, and the axis says so."""
    stride = 1
    if len(names) > MOST_NAMED:
        stride = math.ceil(len(names) / HANDFUL)
    axis.set_ticks(places[::stride], names[::stride])
    if not is_number_line(names):
        axis.set_major_formatter(NameTicks(names[::stride], len(names)))


def whole_ticks(axis: Axis) -> None:
    """Put ticks at whole numbers only."""
    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=TICK_STEPS, min_n_ticks=1))


class _RoundLogTicks(MaxNLocator):
    """Ticks at round numbers, such as 0.5, 1, 2 and 5, which are fewer in each power of ten as the axis spans more."""

    def tick_values(self, vmin: float, vmax: float) -> Array:  # type: ignore[override]
        """Return the ticks between two positive numbers. Fewer `nbins` thin them, as on a linear axis."""
        low, high = np.log10(sorted([vmin, vmax]))
        if high - low < NEARLY_LINEAR:
            ticks = np.asarray(super().tick_values(vmin, vmax))
            return ticks[ticks > 0]
        most = self._nbins + 1  # type: ignore[attr-defined]
        powers = np.arange(np.floor(low), np.ceil(high) + 1)
        for multiples in ([1, 2, 5], [1, 3], [1]):
            if len(multiples) * (high - low) <= most:
                return np.outer(10**powers, multiples).ravel()
        stride = math.ceil((high - low) / most)
        return 10 ** powers[powers % stride == 0]


class RoundNumbers(Formatter):
    """Round numbers with just the digits that each needs, or as powers of ten on an axis that spans very many."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        if x <= 0:
            return "0"
        power = math.log10(x)
        if self._spans_very_many() and math.isclose(power, round(power), abs_tol=1e-9):
            return f"$10^{{{round(power)}}}$"
        digits = len(f"{x:.6e}".partition("e")[0].replace(".", "").rstrip("0"))
        return number(x, decimals_for(x * (1 + 1e-9), digits))

    def _spans_very_many(self) -> bool:
        assert self.axis
        low, high = sorted(self.axis.get_view_interval())
        is_long = high > LONGEST_PLAIN * (low or 1)
        return bool(is_long and (high > LONGEST_PLAIN or 0 < low < 1 / LONGEST_PLAIN))


def log_axis(axis: Axis) -> None:
    """Give an axis a log scale, with its ticks written as plain numbers."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    axis.set_major_locator(_RoundLogTicks(LOG_INTERVALS, steps=TICK_STEPS))
    axis.set_major_formatter(RoundNumbers())
    axis.set_minor_locator(NullLocator())


def without_y_axis(ax: Axes) -> None:
    """Remove the y axis, where only a curve's shape matters."""
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)


def colour_bar(ax: Axes, scale: ScalarMappable, label: str, ticks: Locator | None = None) -> None:
    """Add a slim key to a colour scale, to the right of the axes."""
    bar = ax.figure.colorbar(scale, ax=ax, label=label, ticks=ticks, format=Numbers(), aspect=30, pad=0.03)
    bar.outline.set_visible(False)
