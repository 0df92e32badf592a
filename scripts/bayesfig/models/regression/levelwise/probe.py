"""The slopes of each level's true log density at some draws, from which the stand-in's errors are learnt."""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.regression.levelwise import likelihood
from bayesfig.models.regression.levelwise.point import Point
from bayesfig.models.regression.levelwise.transport import Conditional, Transport

# The step of the differences, in scores and in coordinates.
STEP = 1e-5


class Probe:
    """The `scores` of a block's levels at the draws and the `slopes` in them, both as (column, draw, level)."""

    def __init__(self, conditional: Conditional, draws: Array) -> None:
        """Take draws as (draw, coordinate), and the conditional that is given their other blocks."""
        self.conditional = conditional
        self.layout = conditional.quadratic.layout
        self._draws = draws
        self.scores = Transport(conditional, Point(self.layout, draws)).level_scores()
        self._here = self._log_densities(draws.copy(), self.scores)
        self.slopes = np.empty(self.scores.shape)
        for slope, step in zip(self.slopes, STEP * np.eye(len(self.scores)), strict=True):
            slope[:] = (self._log_densities(draws.copy(), self.scores + step[:, None, None]) - self._here) / STEP

    def slopes_in(self, coordinate: int) -> Array:
        """Return the slopes in one outer or dense coordinate, with the scores held, as (draw, level)."""
        moved = self._draws.copy()
        moved[:, coordinate] += STEP
        return (self._log_densities(moved, self.scores) - self._here) / STEP

    def _log_densities(self, coordinates: Array, scores: Array) -> Array:
        """Return each level's log density at these scores. The effects among the coordinates are overwritten."""
        transport = Transport(self.conditional, Point(self.layout, coordinates))
        transport.place_levels(scores)
        return likelihood.level_log_densities(transport.point, transport.block)
