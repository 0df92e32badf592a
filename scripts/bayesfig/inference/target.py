"""What a sampler needs from a model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesfig.core.arrays import Array

# A function of many points at once, which takes an array of shape (point, coordinate).
Batched = Callable[[Array], Array]

# The number of ensembles of walkers, which are the chains. Four is what Vehtari et al. (2021) ask for R-hat.
ENSEMBLES = 4
# A typical draw is the root of the number of coordinates from its mode, in sds. A far point is this much further.
FAR_SDS = 2

# What to tell a user whose density has no smooth peak.
FUNNEL = (
    "It may have a funnel, as where effects are drawn from an sd that can be near 0: if so, write each effect as the "
    "sd times a standard normal parameter"
)


@dataclass(frozen=True, eq=False)
class Mode:
    """A local maximum, with the normal approximation there: `centre + root @ z`, for a standard normal z."""

    centre: Array  # (coordinate,)
    root: Array  # (coordinate, coordinate), a square root of the covariance
    log_density: float
    converged: bool = True  # False where the climb gave up, as against a wall or in the neck of a funnel.

    @cached_property
    def log_mass(self) -> float:
        """The log of the mass under the mode by Laplace's method, up to a constant that all modes share."""
        return self.log_density + np.linalg.slogdet(self.root).logabsdet

    def distances(self, points: Array) -> Array:
        """Return how many standard deviations points (point, coordinate) are from the centre, as (point,)."""
        with np.errstate(all="ignore"):
            return np.linalg.norm(np.linalg.solve(self.root, (points - self.centre).T), axis=0)

    def distance(self, point: Array) -> float:
        """Return the same for one point, of shape (coordinate,)."""
        return float(self.distances(point[None])[0])

    def is_far_from(self, point: Array) -> bool:
        """Return whether a point of shape (coordinate,) lies well beyond this mode's typical draws."""
        return self.distance(point) > np.sqrt(len(point)) + FAR_SDS


@dataclass(frozen=True)
class Target:
    """A log density in unbounded coordinates."""

    log_density: Batched  # gives (point,)
    to_parameters: Batched  # gives (point, parameter), on the model's own scales
    modes: list[Mode]  # the heaviest first
    cost: int  # roughly the operations in one evaluation, which decides the number of walkers
    skewed: int  # how many of the first coordinates may be far from normal
    gradient: Batched | None = None  # gives (point, coordinate)
    lopsided: int = 0  # how many after the skewed ones may each lean to one side, as the score of a rate does
    separate: int = 0  # how many of the last coordinates are nearly independent, given the others
    has_costly_calls: bool = False  # whether a call's overhead outweighs the arithmetic for all the walkers
    is_smooth: bool = False  # whether it has a gradient, and no walls or corners, so that a polynomial may stand in

    @property
    def size(self) -> int:
        """The number of coordinates."""
        return len(self.modes[0].centre)

    def turned(self, rotation: Array) -> "Target":
        """Return the same distribution, with its first coordinates along the columns of an orthogonal matrix."""

        def turn(points: Array, matrix: Array) -> Array:
            first, others = np.split(points, [len(matrix)], axis=-1)
            return np.concatenate([first @ matrix, others], axis=-1)

        def gradient(points: Array) -> Array:
            assert self.gradient
            return turn(self.gradient(turn(points, rotation.T)), rotation)

        def turned_mode(mode: Mode) -> Mode:
            root = turn(turn(mode.root, rotation).T, rotation).T
            return replace(mode, centre=turn(mode.centre, rotation), root=root)

        return replace(
            self,
            log_density=lambda points: self.log_density(turn(points, rotation.T)),
            to_parameters=lambda points: self.to_parameters(turn(points, rotation.T)),
            modes=[turned_mode(mode) for mode in self.modes],
            gradient=gradient if self.gradient else None,
        )


def guarded(log_density: Batched) -> Batched:
    """Return a log density that is -inf wherever this one is not finite.

    Far from the posterior, overflow and NaN mean no more than that the point is impossible.
    """

    def evaluate(points: Array) -> Array:
        with np.errstate(all="ignore"):
            values = log_density(points)
        return np.where(np.isfinite(values), values, -np.inf)

    return evaluate


def evaluate_stack(log_density: Batched, points: Array) -> Array:
    """Return the log density at points of shape (row, column, coordinate), as (row, column), from one call."""
    rows, columns, size = points.shape
    if not rows:
        return np.empty((0, columns))
    return log_density(points.reshape(rows * columns, size)).reshape(rows, columns)
