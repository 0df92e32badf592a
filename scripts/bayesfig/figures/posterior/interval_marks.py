"""A credible interval as a bar on the axis of its distribution, with its ends."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from bayesfig.core.spec import Interval
from bayesfig.plotting import fonts, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.shape import Bars, Shape
from bayesfig.stats.summaries import Marginal, Region
from bayesfig.text.labels import series
from bayesfig.text.numbers import bracketed, number

BAR_WIDTH = 2.6  # as a multiple of the theme's line width
MOST_LABELLED_PIECES = 2  # The ends of more are listed in the legend.
# A label is taken to need this many times its share of a plot's room, which the margins take some of.
LABEL_SLACK = 1.4


def draw_bar(ax: Axes, region: Region, colour: str, row: int = 0, reach: float = 0) -> Line2D:
    """Draw each piece, widened by `reach`, and return one. Row 0 rests on the axis, and each other on the last."""
    width = theme.line(BAR_WIDTH)
    figure = ax.get_figure(root=True)
    raised = offset_copy(ax.transData, figure, y=(0.5 + 1.5 * row) * width, units="points")
    for lower, upper in region.pieces:
        [bar] = ax.plot([lower - reach, upper + reach], [0, 0], color=colour, linewidth=width, transform=raised)
        bar.set(solid_capstyle="butt", zorder=4)
        if row:  # Its colour alone would not tell it apart in grey.
            bar.set(linestyle=(0, (1.2, 0.4)), dash_capstyle="butt")
    return bar


def written(marginal: Marginal, interval: Interval) -> str:
    """Return the ends of each piece of an interval, all to the same places."""
    decimals = marginal.decimals(interval)
    pieces = marginal.interval(interval).pieces
    return series(bracketed(number(lower, decimals), number(upper, decimals)) for lower, upper in pieces)


def has_room_for_ends(shape: Shape, region: Region) -> bool:
    """Return whether the ends can be labelled in the plot. Bars have labels of their own there."""
    low, high = shape.view
    is_in_view = low <= region.lower and region.upper <= high
    return is_in_view and not isinstance(shape, Bars) and len(region.pieces) <= MOST_LABELLED_PIECES


def label_ends(canvas: Canvas, ax: Axes, shape: Shape, region: Region, decimals: int | None) -> None:
    """Write each end just outside the interval, on a line that rises clear of the shape."""
    scale = ax.xaxis.get_transform()
    low, high = scale.transform(np.array(shape.view))
    places = (scale.transform(shape.x) - low) / (high - low)  # as shares of the axis
    room = 72 * theme.scale() * canvas.width / canvas.columns  # in points
    for piece in region.pieces:
        for end, side, alignment in zip(piece, (-1, 1), ("right", "left"), strict=True):
            place = (scale.transform(np.array([end]))[0] - low) / (high - low)
            label = number(end, decimals)
            reach = min(LABEL_SLACK * fonts.width(label, theme.em()) / room, 1)
            # A label that would leave the axes is moved in, where the shape may be higher.
            middle = np.clip(place + side * reach / 2, reach / 2, 1 - reach / 2)
            beneath = shape.y[np.abs(places - middle) <= reach / 2]
            height = beneath.max(initial=np.interp(place, places, shape.y))
            ax.plot([end, end], [0, height], color=theme.INK, linewidth=theme.line(0.4))
            canvas.note(ax, label, end, height, ha=alignment)
