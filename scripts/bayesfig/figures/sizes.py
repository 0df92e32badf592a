"""The natural sizes of figures, in inches, for a book. Other themes scale them."""

import math

from bayesfig.plotting.pages import Size

SINGLE: Size = (4.2, 3.0)  # one plot
FULL_WIDTH = 6.5  # the width of the text
FULL_HEIGHT = 9.0
TWO_PLOTS: Size = (FULL_WIDTH, 3.0)
LOWEST_TILE = 1.2  # Plots share one page, unless that would make them lower than this.
TITLE_HEIGHT = 0.25
LEGEND_HEIGHT = 0.3


def columns_for(count: int) -> int:
    """Return how many of `count` small plots go in a row."""
    if count == 4:
        return 2
    if count <= 12:
        return min(count, 3)
    if count <= 20:
        return 4
    if count <= 40:
        return 5
    return 6


def rows_for(count: int) -> int:
    """Return how many rows `count` small plots fill."""
    return math.ceil(count / columns_for(count))


def tiled(count: int, tile_height: float = 2.1) -> Size:
    """Return the size of a figure of `count` small plots."""
    if count == 1:
        return SINGLE
    rows = rows_for(count)
    on_one_page = (FULL_HEIGHT - LEGEND_HEIGHT) / rows
    tile_height = min(tile_height, max(on_one_page, LOWEST_TILE))
    return FULL_WIDTH, tile_height * rows + LEGEND_HEIGHT
