"""Where the plots of a story go, if it has several steps and each step has several stages."""

import math
from dataclasses import dataclass
from typing import Self

from matplotlib.gridspec import SubplotSpec

from bayesfig.core.arrays import Array
from bayesfig.figures.sizes import FULL_HEIGHT
from bayesfig.plotting.canvas import Canvas

# In inches: the height of a row of plots where the page has room, and at the least, and of the labels beneath.
ROW_HEIGHT = 1.95
LEAST_ROW_HEIGHT = 1.2
LABELS_HEIGHT = 0.3
MOST_ROWS = 4  # More steps than this go two or more to a row, if they fit.


@dataclass(frozen=True)
class Arrangement:
    """A grid of plots. The stages of a step run down a column of it, or else follow one another along its rows."""

    steps: int
    stages: int
    columns: int
    is_downward: bool = False

    @classmethod
    def of(cls, steps: int, stages: int, across: int) -> Self:
        """Return the arrangement for a page on which `across` plots fit side by side."""
        if stages == 2 and steps <= across:
            return cls(steps, stages, steps, is_downward=True)
        steps_in_row = min(across // stages, math.ceil(steps / MOST_ROWS))
        return cls(steps, stages, max(steps_in_row * stages, 1))

    @property
    def rows(self) -> int:
        """The number of rows of plots."""
        return math.ceil(self.steps * self.stages / self.columns)

    @property
    def height(self) -> float:
        """The height that suits it, in inches. It is within a page if that can be read."""
        ample = LABELS_HEIGHT + ROW_HEIGHT * self.rows
        return max(min(ample, FULL_HEIGHT), LEAST_ROW_HEIGHT * self.rows)

    def axes(self, canvas: Canvas, sharey: bool) -> Array:
        """Return axes as (step, stage)."""
        grid = canvas.grid(self.rows, self.columns, sharey=sharey)
        if self.is_downward:
            return grid.T
        count = self.steps * self.stages
        for spare in grid.flat[count:]:
            canvas.discard(spare)
        return grid.flat[:count].reshape(self.steps, self.stages)

    def is_lowest(self, cell: SubplotSpec) -> bool:
        """Return whether no plot lies beneath this cell of the grid."""
        return cell.num1 + self.columns >= self.steps * self.stages
