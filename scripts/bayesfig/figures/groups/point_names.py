"""Naming the points of a scatter, each on the side that has the most room."""

import numpy as np
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array
from bayesfig.plotting import fonts, theme
from bayesfig.plotting.canvas import Canvas

SIZE = 0.8  # as a multiple of the theme's type
GAP = 0.35  # ems, between a point and its name
ENOUGH_ROOM = 0.5  # ems. Among the sides that have this much, the first is taken.
SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (0.8, 0.8), (-0.8, 0.8), (0.8, -0.8), (-0.8, -0.8)])


def name_points(canvas: Canvas, ax: Axes, names: list[str], points: Array, obstacles: Array) -> None:
    """Put a name by each of the `points`, away from the `obstacles` and the other names. Both are (point, 2).

    The axes do not have their final size yet, so typesetting still parts any names that come to touch.
    """
    ax.autoscale_view()
    points_per_pixel = 72 / ax.figure.dpi
    taken = ax.transData.transform(obstacles) * points_per_pixel  # the middles of the boxes to avoid
    taken_halves = np.zeros_like(taken)
    for name, point in zip(names, ax.transData.transform(points) * points_per_pixel, strict=True):
        half = np.array([fonts.width(name, theme.em(SIZE)), theme.em(SIZE) * len(name.splitlines())]) / 2
        middles = point + SIDES * (half + theme.em(GAP))
        gaps = np.abs(middles[:, None] - taken) - half - taken_halves
        is_own = np.all(np.isclose(taken, point), axis=1)
        rooms = gaps.max(axis=2)[:, ~is_own].min(axis=1, initial=theme.em(ENOUGH_ROOM))
        middle = middles[rooms.argmax()]
        taken = np.vstack([taken, middle])
        taken_halves = np.vstack([taken_halves, half])

        x, y = ax.transData.inverted().transform(middle / points_per_pixel)
        style = {"va": "center", "color": theme.GREY, "fontsize": theme.em(SIZE)}
        canvas.note(ax, name, x, y, 0, "up" if middle[1] >= point[1] else "down", **style)
