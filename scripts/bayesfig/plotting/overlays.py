"""Several distributions on one axis."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.marks import Handles
from bayesfig.plotting.outlines import View
from bayesfig.stats.summaries import Discrete, Marginal
from bayesfig.text.language import _

HEADROOM = 1.06
FILL_OPACITY = 0.16  # Fills are translucent, so that each shows through the others.
BARS_WIDTH = 0.76  # of the bars at one value together, as a share of the distance to the next value
MARK_MARGIN = 0.06  # of the axis, beyond a value that has to be in view
MOST_SIDE_BY_SIDE = 18  # bars in all; more would be too thin to tell apart
MOST_DOTS = 60  # On a finer grid they would run together.
WIDEST_VIEW = 2.5  # The whole of a bounded range is shown, unless it is this many times as wide as is needed.


@dataclass(frozen=True)
class Series:
    """One distribution of an overlay, and how it looks."""

    layer: str  # its name in the figure's CSV
    label: str  # its name in the legend, or nothing to leave it out
    marginal: Marginal
    colour: str
    dashes: Any = "-"
    filled: bool = False
    framed: bool = True  # whether the x axis must hold it; a vague prior would squash all the others
    marker: str = "o"  # of a grid's points
    slide: str = ""  # the layer of the figure in which slides reveal it; by default it is always there


def common_view(marginals: Sequence[Marginal], include: Sequence[float] = ()) -> View:
    """Return a range that shows the shape of each of these distributions, and the values to `include`."""
    views = np.array([outlines.view(marginal) for marginal in marginals])
    low, high = views.min(), views.max()
    bounds = np.array([marginal.bounds for marginal in marginals])
    if not all(map(outlines.is_bars, marginals)):  # Only bars need room beyond their bounds.
        low, high = np.clip([low, high], bounds.min(), bounds.max())
        if np.ptp(bounds) < WIDEST_VIEW * (high - low):
            low, high = bounds.min(), bounds.max()
    margin = MARK_MARGIN * np.ptp([low, high, *include])
    for value in include:
        if value < low:
            low = value - margin
        if value > high:
            high = value + margin
    return float(low), float(high)


def overlay(
    canvas: Canvas,
    ax: Axes,
    series: Sequence[Series],
    view: View | None = None,
    include: Sequence[float] = (),
    *,
    shared_legend: bool = False,
    **columns: Any,
) -> View:
    """Draw, record and name each series, fit the axes to them, and return the range of the x axis.

    Discrete distributions are bars side by side. Beside a density, one is its points, at their mass per unit length.
    With `shared_legend`, the names go in the legend of the whole canvas. `columns` are added to the figure's CSV.
    """
    as_bars = all(outlines.is_bars(each.marginal) for each in series)
    if view is None:
        view = common_view([each.marginal for each in series if each.framed], include)
    owner = None if shared_legend else ax
    top = 0.0
    for position, each in enumerate(series):
        with canvas.layer(each.slide) if each.slide else nullcontext():
            if as_bars:
                x, y, handles = _draw_bars(ax, series, position)
            else:
                x, y, handles = _draw_curve(ax, each, view)
            if each.label:
                canvas.key(owner, each.label, *handles)
        top = max(top, y.max())
        canvas.record(each.layer, **columns, x=x, y=y)
    ax.set(xlim=view, ylim=(0, HEADROOM * top or 1), ylabel=_("Density"))
    if as_bars:
        ax.set_ylabel(_("Probability"))
    return view


def _draw_bars(ax: Axes, series: Sequence[Series], position: int) -> tuple[Array, Array, Handles]:
    """Draw one series' bars in their place among the others'. A series that is not filled has hollow bars.

    Where there are too many to set side by side, the bars lie over one another, and hollow ones become dots.
    """
    marginals = [each.marginal for each in series if isinstance(each.marginal, Discrete)]
    own = marginals[position]
    colour = series[position].colour
    filled = series[position].filled
    width = BARS_WIDTH * min(marginal.spacing for marginal in marginals)
    if outlines.are_whole(own.values):
        marks.whole_ticks(ax.xaxis)
    if sum(len(marginal.values) for marginal in marginals) <= MOST_SIDE_BY_SIDE:
        width /= len(series)
        shift = width * (position - (len(series) - 1) / 2)
        [mark] = marks.bars(ax, own.values + shift, own.masses, width, theme.tint(colour, 0.75))
        if not filled:
            mark.set(facecolor=theme.PAPER, edgecolor=colour, linewidth=theme.line(0.55))
    elif filled:
        [mark] = marks.bars(ax, own.values, own.masses, width, colour)
        mark.set_alpha(0.55)
    else:
        [mark] = ax.plot(own.values, own.masses, "o-", color=colour)
        mark.set(markersize=theme.dot(0.7), linewidth=theme.line(0.4))
    return own.values, own.masses, [mark]


def _draw_curve(ax: Axes, series: Series, view: View) -> tuple[Array, Array, Handles]:
    marginal = series.marginal
    style: dict[str, Any] = {"color": series.colour, "linestyle": series.dashes}
    if outlines.is_bars(marginal):
        x = marginal.values
        y = marginal.density(x)
        if len(x) <= MOST_DOTS:
            style |= {"marker": series.marker, "markersize": theme.dot(), "linewidth": theme.line(0.7)}
            style["clip_on"] = bool(x[0] < view[0] or x[-1] > view[1])
    else:
        x, y = outlines.closed_outline(marginal, *view)
    handles: Handles = []
    if series.filled:
        handles.append(ax.fill_between(x, y, color=series.colour, alpha=FILL_OPACITY, linewidth=0))
    return x, y, [*handles, *ax.plot(x, y, **style)]
