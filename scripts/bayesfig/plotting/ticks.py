"""Keeping the labels of an axis apart. Numbers may be thinned out, but names never are."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator

from bayesfig.plotting import fonts, theme
from bayesfig.plotting.numerals import Chosen, NameTicks, Numbers, names_of
from bayesfig.text.language import _
from bayesfig.text.numbers import number

SIDE_GAP = 0.2  # in ems, on each side of a label of the x axis
LONGEST_ON_END = 10  # in ems; a longer name that stands on end is wrapped, if its neighbours leave room
ROW_NAMES_SHARE = 0.42  # of the width, which the names of rows may take
MOST_LINES = 3  # of a name that is wrapped
ROUNDING = 1e-9  # as a share of the axis, by which a tick at its very end may seem to lie outside it


def labels(axis: Axis) -> list[Text]:
    """Return the tick labels that are drawn."""
    shown = {place for place, text in _shown(axis) if text}
    if not shown:
        return []
    labelled = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
    return [label for place, label in labelled if place in shown]


def space(axis: Axis) -> bool:
    """Thin out crowded numbers, and wrap or stand on end crowded names. Return whether anything changed."""
    if not _is_crowded(axis):
        return False
    locator = axis.get_major_locator()
    if names := names_of(axis):
        return isinstance(axis, XAxis) and _part_names(axis, names)
    if isinstance(locator, Chosen):
        return isinstance(axis, XAxis) and _stand_on_end(axis)
    if isinstance(locator, MaxNLocator):
        _thin_numbers(axis, locator)
    elif isinstance(locator, FixedLocator):
        _thin_fixed_numbers(axis)
    return True


def prepare(ax: Axes, canvas_width: float) -> None:
    """Before any layout, wrap the names of rows so that they leave room for the plot, and own up to unnamed ones."""
    if names := names_of(ax.yaxis):
        _wrap_names(ax.yaxis, names, ROW_NAMES_SHARE * canvas_width)
    for axis in (ax.xaxis, ax.yaxis):
        names = names_of(axis)
        if names and names.total > len(names.whole) and labels(axis):
            remark = _("{shown} of {total} are named", shown=number(len(names.whole)), total=number(names.total))
            axis.set_label_text(f"{axis.get_label_text()} ({remark})".strip())


def start_at(axis: Axis, lowest: float) -> None:
    """Remove an axis's own ticks below a value."""
    if isinstance(axis.get_major_locator(), MaxNLocator):
        axis.set_major_locator(FixedLocator([place for place in axis.get_majorticklocs() if place >= lowest]))


def freeze(axis: Axis) -> None:
    """Fix the ticks and the label's place, which matplotlib would work out afresh, many times, for each format."""
    if isinstance(axis.get_major_formatter(), Numbers):
        shown = _shown(axis)
        axis.set_major_locator(FixedLocator([place for place, _text in shown]))
        axis.set_major_formatter(FixedFormatter([text for _place, text in shown]))
    if axis.get_label_text():
        axis.get_tightbbox()  # This moves the label clear of the ticks.
    anchor = axis.label.get_transform().transform(axis.label.get_position())
    axis.set_label_coords(*axis.axes.transAxes.inverted().transform(anchor))


def _shown(axis: Axis) -> list[tuple[float, str]]:
    """Return the place and the text of each tick within the axis's view."""
    if not (axis.get_visible() and axis.axes.axison):
        return []
    low, high = sorted(axis.get_view_interval())
    slack = ROUNDING * (high - low)
    places = axis.get_majorticklocs()
    texts = axis.get_major_formatter().format_ticks(list(places))
    return [(place, text) for place, text in zip(places, texts, strict=True) if low - slack <= place <= high + slack]


def _is_crowded(axis: Axis) -> bool:
    boxes = []
    for label in labels(axis):
        gap = 0.0  # Lines of type, whether one above another or stood on end, have their own space between them.
        if isinstance(axis, XAxis) and not label.get_rotation():
            gap = theme.em(SIDE_GAP)
        boxes.append(label.get_window_extent().padded(gap, 0))
    return any(first.overlaps(second) for first, second in pairwise(boxes))


def _thin_numbers(axis: Axis, locator: MaxNLocator) -> None:
    # The locator also gives a tick beyond each end, and there is one interval fewer than there are ticks.
    intervals = len(axis.get_majorticklocs()) - 3
    for bins in range(intervals, 0, -1):
        locator.set_params(nbins=bins, min_n_ticks=min(bins, 2))
        if not _is_crowded(axis):
            return


def _thin_fixed_numbers(axis: Axis) -> None:
    places = axis.get_majorticklocs()
    texts = axis.get_major_formatter().format_ticks(list(places))
    stride = 1
    while _is_crowded(axis):
        stride += 1
        axis.set_ticks(places[::stride], texts[::stride])


def _wrap_names(axis: Axis, names: NameTicks, room: float) -> int:
    """Break names into lines of `room` points, and return the most lines that any has."""
    shown = axis.get_majorticklabels()
    if not shown:
        return 0
    size = float(shown[0].get_fontsize())
    names.seq = [fonts.wrap(name, room, size) for name in names.whole]
    return 1 + max(name.count("\n") for name in names.seq)


def _part_names(axis: XAxis, names: NameTicks) -> bool:
    """Wrap the names along an x axis, or else stand them on end. Return whether they changed."""
    before = list(names.seq)
    if not labels(axis)[0].get_rotation():
        step = np.abs(np.diff(axis.get_majorticklocs())).min() / np.ptp(axis.get_view_interval())
        room = step * axis.axes.bbox.width - 2 * theme.em(SIDE_GAP)
        if _wrap_names(axis, names, room) <= MOST_LINES and not _is_crowded(axis):
            return True
    if max(map(len, names.whole)) == 1:  # A letter is no narrower when it stands on end.
        return False
    has_turned = _stand_on_end(axis)
    _wrap_names(axis, names, theme.em(LONGEST_ON_END))
    if _is_crowded(axis):
        names.seq = names.whole
    return has_turned or names.seq != before


def _stand_on_end(axis: XAxis) -> bool:
    """Turn the labels of an x axis, and return whether they were level."""
    was_level = not labels(axis)[0].get_rotation()
    axis.set_tick_params(labelrotation=90)
    return was_level
