"""The ensembles' search for a regression's modes.

A climb costs far more than a look along a path. So a start is climbed only if a valley parts it from every mode that is
known, and a posterior with one mode pays for little more than the first climb.
"""

from contextlib import suppress

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.search import NEGLIGIBLE, SHALLOWEST_VALLEY, is_known, pool_searches, valley_depths
from bayesfig.inference.target import guarded
from bayesfig.models.regression.accelerated import rivals, starts, subsets
from bayesfig.models.regression.accelerated.anchoring import AnchoredMode, NoMode, find_mode
from bayesfig.models.regression.accelerated.working import WorkingDensity

# The most climbs from one batch of starts. What they find is searched from in turn.
MOST_CLIMBS = 16
# Local moves cross a valley of this depth by themselves. Where modes multiply, as each of many outliers or priors has
# two sides, only deeper valleys are taken to part them.
CROSSABLE_VALLEY = 2.0
# Up to this many heavy-tailed priors, every combination of their sides can be a mode of its own.
FEW_PRIORS = 4


def find_modes(working: WorkingDensity, rng: Generator) -> list[AnchoredMode]:
    """Return the modes of any weight, heaviest first. Raises what `find_mode` does if the first climb fails."""
    first = find_mode(working, _first_start(working), [])
    return pool_searches([first], _Search(working, first).around, rng)


def _first_start(working: WorkingDensity) -> Array:
    """Return the working point of least squares, or one with no slopes if that line leaves the link's range."""
    layout = working.layout
    coefficients = np.repeat(layout.rough_coefficients, 2, axis=0)
    coefficients[1, layout.fixed_positions[0]] = layout.parts[0].level
    starts = working.join(coefficients, np.repeat(layout.rough_scales(layout.noise), 2, axis=1))
    _, coefficients, scales = working.split(starts)
    fits = np.nan_to_num(working.likelihood.log_density(coefficients, scales[: layout.auxiliary_count]), nan=-np.inf)
    return starts[int(fits[1] > fits[0] + NEGLIGIBLE)]


class _Search:
    """Climbs from the ensembles' starts. It remembers even the modes of no weight, so as not to climb them twice."""

    def __init__(self, working: WorkingDensity, first: AnchoredMode) -> None:
        self.working = working
        self.log_density = guarded(working.log_density)
        self.known = [first]

    def around(self, origin: AnchoredMode, streams: list[Generator]) -> list[AnchoredMode]:
        """Return the new modes that the ensembles find from this one."""
        layout = self.working.layout
        count_before = len(self.known)
        if layout.structure.family.heavy_tailed:
            if layout.fixed_positions[0].size:
                self._climb_those_apart(subsets.from_subsets(origin, streams), SHALLOWEST_VALLEY)
            self._climb_those_apart(self._likely(starts.through_outliers(origin), origin), CROSSABLE_VALLEY)
        if rivals.can_be_traded(layout):
            self._climb_those_apart(self._likely(rivals.between_predictors(origin, streams), origin), SHALLOWEST_VALLEY)
        heavy_priors = len(starts.heavy_tailed_priors(layout))
        if heavy_priors > FEW_PRIORS:
            self._climb_those_apart(starts.between_priors_and_data(origin, streams), CROSSABLE_VALLEY)
        elif heavy_priors:
            self._climb_those_apart(starts.between_priors_and_data(origin, streams), SHALLOWEST_VALLEY)
        if layout.outer_count:
            for start in starts.across_scales(origin, streams):
                if not is_known(start, self.known):
                    self._climb(start)
        return self.known[count_before:]

    def _likely(self, points: Array, origin: AnchoredMode) -> Array:
        """Return those points that are not far less likely than the origin, best first."""
        if not len(points):
            return points
        values = self.log_density(points)
        best_first = np.argsort(-values)
        return points[best_first[values[best_first] > origin.log_density - 2 * NEGLIGIBLE]]

    def _climb_those_apart(self, points: Array, depth: float) -> None:
        """Climb from each working point that a valley of this depth parts from all the known modes."""
        compared = 0
        for _ in range(MOST_CLIMBS):
            for mode in self.known[compared:]:
                points = points[self._valley_depths(points, mode) > depth]
            compared = len(self.known)
            if not len(points):
                return
            self._climb(points[0])
            points = points[1:]

    def _valley_depths(self, points: Array, mode: AnchoredMode) -> Array:
        """Only the coefficients move. A start's scales are rough, and mending them would hide a valley."""
        layout = self.working.layout
        scales = slice(layout.bounded_count, layout.outer_count)
        ends = np.tile(mode.centre, (len(points), 1))
        ends[:, scales] = points[:, scales]
        return valley_depths(self.log_density, points, ends)

    def _climb(self, start: Array) -> None:
        # A climb that never ends is on its way to fitting tied rows exactly, which is an artefact of rounding them.
        with suppress(NoMode, np.linalg.LinAlgError):
            mode = find_mode(self.working, start, self.known)
            if mode.converged and np.isfinite(mode.log_mass):
                self.known.append(mode)
