"""Grid approximation (Gelman et al. 2013, Bayesian Data Analysis, section 10.3).

    mass of a cell ∝ density at its centre × its volume

The densities are worked out in logs and scaled by the largest, so thousands of observations do not underflow. The even
grid is the textbooks'. The fine grid is laid over the posterior itself, so it suits any location and width.
"""

from functools import reduce
from itertools import permutations

import numpy as np

from bayesfig.core import limits
from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError
from bayesfig.inference.bounded_density import MOST_POINTS, BoundedDensity
from bayesfig.inference.target import Batched, Target, guarded
from bayesfig.stats.summaries import Discrete, Gridded, Marginal

# The points along each axis of a fine grid, by the number of axes: as many as about a second allows.
POINTS = {1: 8001, 2: 601, 3: 121}
# The tails are found on a grid of this many.
COARSE_POINTS = {1: 2001, 2: 76, 3: 31}
# A fine grid is wide enough once its outermost points hold less than this mass.
TAIL_MASS = 1e-9
# Each widening reaches e times as far. A proper posterior, even a Cauchy, has fallen off after this many.
MOST_WIDENINGS = 25
# Leaving out every second point may change a cumulative probability by this much, the Monte Carlo error of emcee.
RESOLUTION = 0.005
# A log density is smooth if interpolation misplaces less than this share of the mass. At half the spacing, which is
# what is then used, it misplaces a sixteenth of that.
MISPLACED_MASS = 2e-5
# An outermost point this near a bound, as a share of the middle point's distance, is taken to be on it.
ON_BOUND = 1e-4


def even_grid(density: BoundedDensity, points: int, count: int, rng: Generator) -> tuple[list[Marginal], Array]:
    """Return the discrete marginals on an equally spaced grid with both ends, and draws as (draw, parameter)."""
    bounds = density.bounds
    limits.enforce(points**density.size, limits.GRID_POINTS, "grid points", "points")
    with np.errstate(all="ignore"):
        at_ends = density.log_density(np.array([bounds.lower, bounds.upper]))
    if np.isposinf(at_ends).any():
        raise UserError("the density is infinite at an end of the grid; without `points`, the grid adapts", "points")
    axes = np.linspace(bounds.lower, bounds.upper, points)
    masses = _masses(_logs(guarded(density.log_density), axes), np.ones_like(axes))
    marginals: list[Marginal] = [Discrete(axis, margin) for axis, margin in zip(axes.T, _margins(masses), strict=True)]
    return marginals, _draw_points(axes, masses, count, rng)


def fine_grid(density: BoundedDensity, count: int, rng: Generator) -> tuple[list[Marginal], Array]:
    """Return the marginals on a grid laid over the posterior, however narrow, and draws as (draw, parameter)."""
    target = density.target(rng)
    mesh, t, masses = _laid_over(target)
    spacing = t[1] - t[0]
    drawn = _draw_points(t, masses, count, rng)
    drawn += spacing * (rng.random(drawn.shape) - 0.5)
    with np.errstate(over="ignore"):
        draws = target.to_parameters(mesh.free(drawn))
        values = target.to_parameters(mesh.free(t))
    log_widths = density.bounds.log_slopes(mesh.free(t)) + np.log(mesh.scale * np.cosh(t) * spacing)
    marginals: list[Marginal] = []
    for index, margin in enumerate(_margins(masses)):
        bounds = (density.bounds.lower[index], density.bounds.upper[index])
        marginals.append(_marginal(values[:, index], margin, log_widths[:, index], bounds))
    return marginals, draws


def log_integral(density: BoundedDensity, rng: Generator) -> float:
    """Return the log of a density's integral, on the fine grid. Any one cell's mass and its share give the whole."""
    target = density.target(rng)
    mesh, t, masses = _laid_over(target)
    heaviest = _points_at(t, np.array([masses.argmax()]))
    log_volume = np.log(mesh.scale * np.cosh(heaviest) * (t[1] - t[0])).sum()
    [log_density] = target.log_density(mesh.free(heaviest))
    return float(log_density + log_volume - np.log(masses.max()))


def _laid_over(target: Target) -> tuple["_Mesh", Array, Array]:
    """Return a mesh that reaches a posterior's tails, its t as (point, parameter), and the mass of each cell."""
    mesh = _Mesh(target)
    coarse: Array | None = mesh.widen_to_the_tails(COARSE_POINTS[target.size])
    if len(target.modes) > 1:  # One of them may be narrow enough to lie between the coarse points.
        coarse = None
    t = mesh.spaced(POINTS[target.size])
    masses = _masses(_fine_logs(target.log_density, mesh.free(t), coarse), np.cosh(t))
    _require_resolved(masses)
    return mesh, t, masses


def _points_at(axes: Array, cells: Array) -> Array:
    """Return the points (cell, parameter) of cells that are numbered through the grid. `axes` is (point, parameter)."""
    points, size = axes.shape
    indices = np.column_stack(np.unravel_index(cells, (points,) * size))
    return np.take_along_axis(axes, indices, axis=0)


def _fine_logs(log_density: Batched, axes: Array, coarse: Array | None = None) -> Array:
    """Return what `_logs` does, but by interpolation from as few points as the log density is smooth at.

    `coarse` is the log density at every fourth or eighth point, if that is known and may be enough.
    """
    if axes.shape[1] == 1:
        return _logs(log_density, axes)
    stride = 2
    if coarse is not None:
        stride = (len(axes) - 1) // (len(coarse) - 1)
    while stride > 1:
        if coarse is None:
            coarse = _logs(log_density, axes[::stride])
        if _is_smooth(coarse, axes[::stride]):
            return _interpolated(coarse, axes[::stride], axes)
        coarse = None
        stride //= 2
    return _logs(log_density, axes)


def _is_smooth(logs: Array, axes: Array) -> bool:
    """Return whether every second point along each axis predicts the others."""
    halved = logs[(slice(None, None, 2),) * logs.ndim]
    with np.errstate(all="ignore"):
        densities = np.exp(logs - logs.max())
        predicted = np.exp(_interpolated(halved, axes[::2], axes) - logs.max())
    return bool(np.isfinite(logs).all() and np.abs(predicted - densities).sum() < MISPLACED_MASS * densities.sum())


def _interpolated(values: Array, known_axes: Array, axes: Array) -> Array:
    """Return values on a finer grid, by the cubic through the nearest four. A normal's log density comes out exactly.

    A spline would carry the huge values of a far tail into the body.
    """
    for known, wanted in zip(known_axes.T, axes.T, strict=True):
        first = np.clip(np.searchsorted(known, wanted) - 2, 0, len(known) - 4)
        nodes = first + np.arange(4)[:, None]
        weights = np.ones(nodes.shape)
        for own, other in permutations(range(4), 2):
            weights[own] *= (wanted - known[nodes[other]]) / (known[nodes[own]] - known[nodes[other]])
        values = np.einsum("nw,nw...->...w", weights, values[nodes])
    return values


def _logs(log_density: Batched, axes: Array) -> Array:
    """Return the log density at each cell, with an axis for each parameter. `axes` is (point, parameter)."""
    points, size = axes.shape
    logs = np.empty(points**size)
    for start in range(0, len(logs), MOST_POINTS):
        cells = np.arange(start, min(start + MOST_POINTS, len(logs)))
        logs[cells] = log_density(_points_at(axes, cells))
    return logs.reshape((points,) * size)


def _masses(logs: Array, widths: Array) -> Array:
    """Return each cell's share of the mass, from its log density and the cells' widths as (point, parameter)."""
    if not np.isfinite(logs.max()):
        raise UserError("the posterior is zero at every grid point; use more `points`")
    volumes = reduce(np.multiply.outer, widths.T)
    masses = np.exp(logs - logs.max()) * volumes
    return masses / masses.sum()


def _margins(masses: Array) -> list[Array]:
    every_axis = set(range(masses.ndim))
    return [masses.sum(axis=tuple(every_axis - {axis})) for axis in range(masses.ndim)]


def _draw_points(axes: Array, masses: Array, count: int, rng: Generator) -> Array:
    return _points_at(axes, rng.choice(masses.size, count, p=masses.ravel()))


class _Mesh:
    """Unbounded coordinates centre + scale · sinh(t), for evenly spaced t: close at the modes, and far-reaching."""

    def __init__(self, target: Target) -> None:
        self.log_density = target.log_density
        centres = np.array([mode.centre for mode in target.modes])
        sds = np.linalg.norm(target.modes[0].root, axis=1)
        self.centre = (centres.max(axis=0) + centres.min(axis=0)) / 2
        self.scale = 2 * sds + np.ptp(centres, axis=0) / 2
        # The least and the greatest t, as (end, parameter). At first they are about seven sds from a single mode.
        self.ends = np.outer([-2.0, 2.0], np.ones(target.size))

    def free(self, t: Array) -> Array:
        """Return the unbounded coordinates at t, which is (point, parameter)."""
        return self.centre + self.scale * np.sinh(t)

    def spaced(self, points: int) -> Array:
        """Return t from end to end, as (point, parameter)."""
        return np.linspace(self.ends[0], self.ends[1], points)

    def widen_to_the_tails(self, points: int) -> Array:
        """Move each end outwards until it holds next to no mass, and return the log density on that last grid."""
        for _ in range(MOST_WIDENINGS):
            t = self.spaced(points)
            logs = _logs(self.log_density, self.free(t))
            masses = _masses(logs, np.cosh(t))
            margins = np.column_stack(_margins(masses))
            too_near = margins[[0, -1]] >= TAIL_MASS
            if not too_near.any():
                return logs
            self.ends[too_near] += np.sign(self.ends[too_near])
        raise UserError("the posterior does not fall off in its tails, so it is improper. Add a prior or bounds")


def _require_resolved(masses: Array) -> None:
    """Refuse a grid on which every second point tells another story."""
    for axis, margin in enumerate(_margins(masses)):
        every_second = [slice(None, None, 2)] * masses.ndim
        every_second[axis] = slice(None)
        thinned = masses[tuple(every_second)]
        rough = _margins(thinned)[axis] / max(thinned.sum(), np.finfo(float).tiny)
        error_across = np.abs(np.cumsum(rough - margin)).max()
        error_along = abs(margin[::2].sum() - 0.5)
        if max(error_across, error_along) > RESOLUTION:
            raise UserError("this posterior is too narrow a ridge for a grid; use `method: emcee`", "method")


def _marginal(values: Array, masses: Array, log_widths: Array, bounds: tuple[float, float]) -> Gridded:
    """Return one parameter's marginal, without the points that rounding has merged or put on a bound."""
    with np.errstate(all="ignore"):
        densities = np.exp(np.log(masses) - log_widths)
    usable = np.isfinite(densities) & (values > bounds[0]) & (values < bounds[1])
    _, ascending = np.unique(values, return_index=True)
    kept = ascending[usable[ascending]]
    values = values[kept]
    middle = values[len(values) // 2]
    for end, bound in zip((0, -1), bounds, strict=True):  # The grid only ever nears a bound.
        if abs(values[end] - bound) < ON_BOUND * abs(middle - bound):
            values[end] = bound
    return Gridded(values, densities[kept], masses[kept] / masses[kept].sum(), bounds)
