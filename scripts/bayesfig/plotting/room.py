"""The room that a figure has, and how its plots share it.

Lengths are in book inches: inches on the page, divided by how much larger the type is than a book's.
"""

import math
from dataclasses import dataclass

Size = tuple[float, float]  # width and height

# A plot that is given less than its natural width keeps its shape down to this share. Its type has not shrunk, so it
# needs the rest of its height, and a narrower plot is better moved to a row of its own.
LEAST_HEIGHT = 0.78
LEAST_WIDTH = 0.72
WORTH_REFLOWING = 1.1  # Other columns than were asked for must make the plots this much larger.
SHORT_ROW = 3  # A row of no more plots is kept whole or stacked. Breaking it would leave a hole.


@dataclass
class Room:
    """The size of a canvas, beside the size that would suit its figure."""

    natural: Size
    width: float
    height: float
    is_fixed: bool  # whether the height was given. If not, it follows the plots.
    dropped: int = 0  # how many columns fewer to use than seem to fit, since those did not
    is_firm: bool = False

    @classmethod
    def of(cls, natural: Size, width: float, height: float | None, dropped: int = 0) -> "Room":
        """Return a room of this width. Without a height, the figure keeps its shape as far as its type allows."""
        if height is not None:
            return cls(natural, width, height, True, dropped)
        shrinkage = max(width / natural[0], LEAST_HEIGHT)
        return cls(natural, width, natural[1] * shrinkage, False, dropped)

    def ask_for(self, height: float, *, firmly: bool = False) -> None:
        """Take this height, unless one was given. A height that is not firm may be squeezed onto a page."""
        self.is_firm = firmly
        if not self.is_fixed:
            self.height = height

    def arrange(self, count: int, wish: int) -> int:
        """Return how many of `count` plots go in a row, where the natural size has `wish`, and make room for them."""
        wish = min(wish, count)
        tile = (self.natural[0] / wish, self.natural[1] / math.ceil(count / wish))
        if self.is_fixed:
            columns = self._best_columns(count, wish, tile)
        else:
            columns = min(wish, int(self.width / (LEAST_WIDTH * tile[0])))
        columns = max(columns - self.dropped, 1)
        if columns < count <= SHORT_ROW and columns != wish:
            columns = 1
        rows = math.ceil(count / columns)
        if columns != wish:
            columns = math.ceil(count / rows)  # the fewest for that many rows, so that they are evenly filled
            self.ask_for(rows * tile[1] * LEAST_HEIGHT)
        return columns

    def _best_columns(self, count: int, wish: int, tile: Size) -> int:
        """Return the columns in which plots of the tile's shape can be largest."""

        def magnification(columns: int) -> float:
            rows = math.ceil(count / columns)
            return min(self.width / columns / tile[0], self.height / rows / tile[1])

        best = max(range(1, count + 1), key=magnification)
        if magnification(best) > WORTH_REFLOWING * magnification(wish):
            return best
        return wish
