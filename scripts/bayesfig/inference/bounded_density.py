"""A posterior given as nothing more than a log density and bounds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from bayesfig.core import limits
from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError
from bayesfig.inference.bounds import Bounds
from bayesfig.inference.newton import LARGEST_DIFFERENCE, MOST_STEPS, TOLERANCE, climb
from bayesfig.inference.search import SHALLOWEST_VALLEY, distinct, pool_searches, rises_along_rays, valley_depths
from bayesfig.inference.target import ENSEMBLES, FUNNEL, Batched, Mode, Target, evaluate_stack, guarded

# The points that each ensemble scatters, to choose its starts from.
SCATTERED = 512
# They have every sd in this range, since nothing is known of the parameters' units.
NARROWEST_SCATTER = 0.3
WIDEST_SCATTER = 1e4
# A bounded parameter is on a log or logit scale, where this sd already covers many orders of magnitude.
WIDEST_LOG_SCATTER = 6.0
# The rays that each ensemble follows from a mode, and the rises on them that it climbs.
RANDOM_RAYS = 4
RISES_CLIMBED = 2
# After each stretch of this many steps, a climb that has reached the hill of a known mode is given up.
STEPS_IN_STRETCH = 4
# So is one this far below a known mode, if the stretch did not halve its depth. Rounding error hides the way up.
LOST_DEPTH = 1e9
# A climb whose sd grows past this has found no curvature at any scale.
IMPROPER_SD = 1e30
# Moving a coordinate by this share of itself cannot truly change a log density by more than this.
NUDGE = 1e-10
LARGEST_TRUE_CHANGE = 1.0
# One step of a climb takes the square of the number of parameters in evaluations, which past this is too slow.
MOST_PARAMETERS = 100
# The model's own function may build an array of rows by points, so it gets no more points than this at once.
MOST_POINTS = 1024


@dataclass(frozen=True)
class BoundedDensity:
    """A log density of points (point, parameter), on the parameters' own scales."""

    log_density: Batched
    bounds: Bounds
    starts: int = 16  # of one search for modes, shared out among the ensembles
    # Gives (point, parameter) for a count and a generator, with NaN for any parameter that has no proper prior.
    draw_prior: Callable[[int, Generator], Array] | None = None
    gradient: Batched | None = None  # of `free_log_density`
    scattered: int = SCATTERED  # by each ensemble
    scores: Sequence[int] = ()  # coordinates that are standard scores given the others, and so start at zero

    @property
    def size(self) -> int:
        """The number of parameters."""
        return len(self.bounds.lower)

    def log_density_inside(self, values: Array) -> Array:
        """Return the log density at any points (point, parameter), as (point,).

        The model is only ever asked about finite values that are strictly inside their bounds.
        """
        inside = np.flatnonzero(self.bounds.contain(values))
        result = np.full(len(values), -np.inf)
        for start in range(0, len(inside), MOST_POINTS):
            batch = inside[start : start + MOST_POINTS]
            result[batch] = self.log_density(values[batch])
        return result

    def free_log_density(self, free: Array) -> Array:
        """Return the log density of unbounded points (point, coordinate), as (point,)."""
        return self.log_density_inside(self.bounds.constrain(free)) + self.bounds.log_slopes(free).sum(axis=1)

    def target(self, rng: Generator, known: Mode | None = None) -> Target:
        """Search for the modes, beside one that may be known, and return the density in unbounded coordinates."""
        if self.gradient is None:
            limits.enforce(self.size, MOST_PARAMETERS, "parameters in a density without gradients")
        log_density = guarded(self.free_log_density)
        climbed = []
        if known:
            climbed = climb(log_density, known.centre[None], known.root, self.gradient)
        climbed += self._climb_from_scatter(log_density, rng.spawn(ENSEMBLES), known)
        first = _real_modes(log_density, climbed)
        _require_proper(first)

        def search(origin: Mode, streams: list[Generator]) -> list[Mode]:
            found = _climb_from_rays(log_density, self.gradient, origin, streams)
            if origin is not first[0]:  # Where there are two modes, there may well be more.
                found += self._climb_from_scatter(log_density, streams, known)
            return _real_modes(log_density, found)

        modes = pool_searches(first, search, rng)
        _require_proper(modes)
        return Target(log_density, self.bounds.constrain, modes, self.size, self.size, self.gradient)

    def scatter(self, rng: Generator) -> Array:
        """Return unbounded points at many scales. Half of them come from the priors, where there are any."""
        widest = np.where(self.bounds.is_bounded, WIDEST_LOG_SCATTER, WIDEST_SCATTER)
        # The product favours small scales, where most parameters are.
        exponents = rng.random((self.scattered, 1)) * rng.random((self.scattered, 1))
        sds = NARROWEST_SCATTER * (widest / NARROWEST_SCATTER) ** exponents
        points = sds * rng.standard_normal((self.scattered, self.size))
        if self.draw_prior is not None:
            with np.errstate(all="ignore"):
                drawn = self.bounds.unconstrain(self.draw_prior(self.scattered // 2, rng))
            np.copyto(points[: len(drawn)], drawn, where=np.isfinite(drawn))
        points[:, list(self.scores)] = 0
        return points

    def _choose_starts(self, log_density: Batched, rng: Generator) -> Array:
        """Return one ensemble's starts: its best points, and others at random that may lie under other modes."""
        points = self.scatter(rng)
        values = log_density(points)
        possible = np.flatnonzero(np.isfinite(values))
        count = max(self.starts // ENSEMBLES, 1)
        best_first = possible[np.argsort(-values[possible])]
        best, others = np.split(best_first, [(count + 1) // 2])
        others = others[values[others] > -LARGEST_DIFFERENCE]  # From lower still, a climb cannot take a step.
        return points[np.concatenate([best, rng.permutation(others)[: count // 2]])]

    def _climb_from_scatter(self, log_density: Batched, streams: list[Generator], known: Mode | None) -> list[Mode]:
        """Climb from each ensemble's starts, but for those that lie on the hill of a known mode."""
        starts = np.concatenate([self._choose_starts(log_density, stream) for stream in streams])
        if not len(starts):
            tried = ENSEMBLES * self.scattered
            raise UserError(
                f"the log density was not finite at any of {tried:,} points. Check it, or narrow the bounds"
            )
        if known is None:
            return _climb_new_hills(log_density, self.gradient, starts, np.eye(self.size), [])
        is_apart = valley_depths(log_density, starts, known.centre) > SHALLOWEST_VALLEY
        return _climb_new_hills(log_density, self.gradient, starts[is_apart], known.root, [known])


def _climb_new_hills(
    log_density: Batched, gradient: Batched | None, starts: Array, root: Array, known: list[Mode]
) -> list[Mode]:
    """Return the modes that the starts lead to, but for climbs that are seen to lead to one that is known or found.

    A climb that has stopped rising goes on, since it may be on a plateau that makes the posterior improper.
    """
    if not len(starts):
        return []
    found: list[Mode] = []
    heights = log_density(starts)
    for _ in range(MOST_STEPS // STEPS_IN_STRETCH):
        climbers = climb(log_density, starts, root, gradient, STEPS_IN_STRETCH)
        found += [each for each in climbers if each.converged]
        starts = np.array([each.centre for each in climbers])
        reached = np.array([each.log_density for each in climbers])
        gains = reached - heights
        goes_on = np.array([not each.converged for each in climbers])
        for mode in distinct(known + found):
            depths = mode.log_density - reached
            goes_on &= (depths < LOST_DEPTH) | (depths < gains)
            tested = np.flatnonzero(goes_on & (gains > TOLERANCE) & (depths > 0))
            goes_on[tested] = valley_depths(log_density, starts[tested], mode.centre) > SHALLOWEST_VALLEY
        unfinished = list(compress(climbers, goes_on))
        if not unfinished:
            break
        starts = starts[goes_on]
        heights = reached[goes_on]
        root = np.array([each.root for each in unfinished])
    return found + unfinished


def _climb_from_rays(
    log_density: Batched, gradient: Batched | None, origin: Mode, streams: list[Generator]
) -> list[Mode]:
    """Look along each parameter, each principal axis and each ensemble's own directions, and climb what rises."""
    size = len(origin.centre)
    along_parameters = np.diag(np.linalg.norm(origin.root, axis=1))
    all_directions = [along_parameters, origin.root.T]
    for stream in streams:
        white = stream.standard_normal((RANDOM_RAYS, size))
        all_directions.append(white / np.linalg.norm(white, axis=1, keepdims=True) @ origin.root.T)
    starts = [rises_along_rays(log_density, origin.centre, each)[:RISES_CLIMBED] for each in all_directions]
    return _climb_new_hills(log_density, gradient, np.concatenate(starts), origin.root, [origin])


def _real_modes(log_density: Batched, climbed: list[Mode]) -> list[Mode]:
    """Return the distinct modes, without the false peaks of rounding error, as where a matrix is all but singular."""
    return distinct([mode for mode in climbed if mode.converged or not _is_rounding_error(log_density, mode)])


def _is_rounding_error(log_density: Batched, mode: Mode) -> bool:
    nudges = np.diag(NUDGE * mode.centre)
    values = evaluate_stack(log_density, mode.centre + np.array([nudges, -nudges]))
    # Against a bound that is not declared, the density drops on one side only.
    least_changes = np.abs(values - mode.log_density).min(axis=0)
    return bool((least_changes > LARGEST_TRUE_CHANGE).any())


def _require_proper(modes: list[Mode]) -> None:
    if not modes:
        raise UserError(f"the density has no peak. The posterior may be improper, and need a prior or bounds. {FUNNEL}")
    if np.abs(modes[0].root).max() > IMPROPER_SD:
        raise UserError("the density has no peak, so the posterior is improper. Add a prior or bounds")
