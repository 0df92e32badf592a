"""Legends that fit their page: above their axes, in an empty corner, or below a group of axes."""

import math
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox, ScaledTranslation, Transform

from bayesfig.plotting import fonts, theme
from bayesfig.plotting.layers import titles
from bayesfig.plotting.record import LegendPlace

# In ems of the legend's type, to match the themes.
HANDLE_WIDTH = 2.5  # with the space before its label
ENTRY_PADDING = 3.4  # a handle, its space, and the gap to the next column
COLUMN_GAP = 1.3
TITLE_GAP = 0.55  # in ems, between a legend and the title above it
# The shares of the width that a legend may take at the side of a plot, and in its corner.
SIDE_SHARE = 0.42
CORNER_SHARE = 0.6
BESIDE_GRID: dict[str, Any] = {
    "above": "outside upper center",
    "below": "outside lower center",
    "right": "outside right center",
}
BESIDE_AXES: dict[str, dict[str, Any]] = {
    "above": {"loc": "lower left", "bbox_to_anchor": (0, 1)},
    "below": {"loc": "upper center", "bbox_to_anchor": (0.5, 0)},
    "right": {"loc": "upper left", "bbox_to_anchor": (1, 1)},
}


def add(
    owner: Axes | SubFigure, entries: dict[str, Any], room: float, place: LegendPlace | None
) -> tuple[Legend, list[str]] | None:
    """Add a legend of these labels and handles, no wider than `room` points. Return it with its entries' labels."""
    if place == "none":  # What is only words says what the figure leaves out or holds fixed, so it stays.
        entries = {label: symbol for label, symbol in entries.items() if not symbol}
        place = None
    if not entries:
        return None
    is_column = place not in (None, "above", "below")
    if is_column:
        room *= SIDE_SHARE if place == "right" else CORNER_SHARE
    size = FontProperties(size=mpl.rcParams["legend.fontsize"]).get_size_in_points()
    style: dict[str, Any] = {"title_fontsize": size}
    remarks = [label for label, symbol in entries.items() if not symbol]
    symbols = {label: symbol for label, symbol in entries.items() if symbol}
    indent = HANDLE_WIDTH * size
    if not symbols:
        indent = 0
        style |= {"handlelength": 0, "handletextpad": 0}
    elif remarks and _columns(list(entries), room, size) < len(entries):
        # Among columns of symbols, an entry that is only words would seem to have lost its own. It heads them instead.
        style["title"] = fonts.wrap("; ".join(remarks), room, size)
        entries = symbols
    labels = [fonts.wrap(label, room - indent, size) for label in entries]
    handles = [symbol or Line2D([], [], linestyle="none") for symbol in entries.values()]
    if not is_column:
        style["ncols"] = _columns(labels, room, size)

    if isinstance(owner, SubFigure):
        return owner.legend(handles, labels, loc=BESIDE_GRID[place or "below"], **style), list(entries)
    style["alignment"] = "left"
    # A legend of more than two rows would squash the plot from above, so it goes in the corner if that is empty.
    if place is None and len(labels) > 2 * style["ncols"]:
        in_corner = owner.legend(handles, labels, loc="upper right", **style | {"ncols": 1})
        if _is_empty(owner, in_corner.get_window_extent()):
            return in_corner, list(entries)
    style |= BESIDE_AXES.get(place or "above", {"loc": place})
    return owner.legend(handles, labels, **style), list(entries)


def keep_clear(ax: Axes, place: LegendPlace) -> None:
    """Move a legend that is below its axes, or to their right, past their labels."""
    legend = ax.get_legend()
    if legend is None or place not in ("below", "right"):
        return
    legend.set_in_layout(False)
    whole = ax.get_tightbbox()
    legend.set_in_layout(True)
    assert whole
    shift = (whole.x1 - ax.bbox.x1, 0.0)
    if place == "below":
        shift = (0, whole.y0 - ax.bbox.y0)
    moved = _shifted(ax, *shift)
    legend.set_bbox_to_anchor(BESIDE_AXES[place]["bbox_to_anchor"], moved)


def lift_titles(figure: Figure) -> None:
    """Move the titles above the legends, and level along each row of axes."""
    rows: dict[object, list[Axes]] = {}
    for ax in figure.axes:
        cell = ax.get_subplotspec()
        if cell:
            rows.setdefault((cell.get_gridspec(), cell.rowspan.start), []).append(ax)
    for row in rows.values():
        heights = []
        for ax in row:
            legend = ax.get_legend()
            if legend:
                heights.append(legend.get_window_extent().y1 - ax.bbox.y1)
        if not heights:
            continue
        pad = max(*heights, 0) + theme.em(TITLE_GAP)
        for ax in row:
            lifted = _shifted(ax, 0, pad)
            for title in titles(ax):
                title.set_transform(lifted)


def _shifted(ax: Axes, x: float, y: float) -> Transform:
    """Return the coordinates of an axes, shifted by points at whatever resolution the page is later saved."""
    return ax.transAxes + ScaledTranslation(x / 72, y / 72, ax.figure.dpi_scale_trans)


def _columns(labels: list[str], room: float, size: float) -> int:
    """Return the columns in which these labels fit with the fewest rows."""
    widths = [fonts.width(label, size) + ENTRY_PADDING * size for label in labels]
    for rows in range(1, len(labels)):
        columns = math.ceil(len(labels) / rows)  # the fewest for that many rows, so that they are evenly filled
        total = sum(column.max() for column in np.array_split(widths, columns))
        if total - COLUMN_GAP * size <= room:
            return columns
    return 1


def _is_empty(ax: Axes, box: Bbox) -> bool:
    """Return whether nothing is drawn in a box, which is in points."""
    if ax.texts or ax.patches:
        return False
    ax.get_xlim()  # This settles any pending autoscaling.
    region = box.transformed(ax.transData.inverted())
    paths = [line.get_path() for line in ax.lines]
    for collection in ax.collections:
        paths += collection.get_paths()
    return not any(path.intersects_bbox(region, filled=False) for path in paths)
