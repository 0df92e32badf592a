"""Placing the labels inside a plot so that none touches another, or leaves the axes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from bayesfig.plotting import theme

Direction = tuple[float, float]

DOWN: Direction = (0, -1)
# In ems: the clear space beside and above a label, and how far it moves at a time.
SIDE_MARGIN = 0.25
TOP_MARGIN = 0.05
STEP = 0.1
# In points: the clearance above the x axis, and an overhang too small to see.
AXIS_CLEARANCE = 1
NEGLIGIBLE_OVERHANG = 0.5
# Stretching the axis moves the labels' anchors too, so each stretch goes a little further than it seems to need.
OVERSHOOT = 1.15
MOST_STRETCHES = 12
HOPELESS_SHARE = 0.05  # Labels that leave the marks less of the height will never fit.


def place(ax: Axes, notes: list[tuple[Annotation, Direction]], may_stretch: bool) -> float:
    """Move each label in its direction until it clears those before it. Stretch the y axis until all are inside.

    Return the share of the height that is left to what the axis showed before.
    """
    homes = [note.xyann for note, _ in notes]
    frame = ax.get_window_extent()
    scale = ax.yaxis.get_transform()
    span = np.ptp(scale.transform(np.array(ax.get_ylim())))
    for _ in range(MOST_STRETCHES):
        taken: list[Bbox] = []
        for (note, direction), home in zip(notes, homes, strict=True):
            note.xyann = home
            taken.append(_move_clear(note, direction, frame, taken))
        below = max(frame.y0 + AXIS_CLEARANCE - min(box.y0 for box in taken), 0)
        above = max(max(box.y1 for box in taken) - frame.y1, 0)
        low, high = scale.transform(np.array(ax.get_ylim()))
        share = float(span / abs(high - low))
        if max(below, above) < NEGLIGIBLE_OVERHANG or not may_stretch or share < HOPELESS_SHARE:
            break
        units_per_point = OVERSHOOT * (high - low) / frame.height
        stretched = np.array([low - below * units_per_point, high + above * units_per_point])
        ax.set_ylim(*scale.inverted().transform(stretched))
    return share


def is_in_view(ax: Axes, note: Annotation, limited: set[Axis]) -> bool:
    """Return whether the point that a label is about lies within any limits that the user chose."""
    for axis, value in zip((ax.xaxis, ax.yaxis), note.xy, strict=True):
        low, high = sorted(axis.get_view_interval())
        if axis in limited and not low <= value <= high:
            return False
    return True


def _move_clear(note: Annotation, direction: Direction, frame: Bbox, taken: list[Bbox]) -> Bbox:
    """Move a label between the sides of the frame and clear of the taken boxes, and return its own box."""
    box = note.get_window_extent().padded(theme.em(SIDE_MARGIN), theme.em(TOP_MARGIN))
    past_left = max(frame.x0 - box.x0, 0)
    past_right = max(box.x1 - frame.x1, 0)
    shift = np.array([past_left - past_right, 0.0])
    while any(map(box.translated(*shift).overlaps, reversed(taken))):  # The latest are the nearest.
        shift += np.array(direction) * theme.em(STEP)
        if direction[0] and box.x1 + shift[0] > frame.x1:
            direction = DOWN
    x, y = note.xyann
    note.xyann = (x + shift[0], y + shift[1])
    return box.translated(*shift)
