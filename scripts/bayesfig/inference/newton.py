"""Newton's method for the modes of a log density, whatever its scale, from many starts at once.

Each start carries a matrix R, and takes finite differences in z, where x = centre + R·z. With g and H as the gradient
and the negative Hessian in z, one step is

    R ← R·|H|^(-1/2),    centre ← centre + length · R·|H|^(-1/2)·g

So R tends to a root of the covariance, and the differences are always a fixed share of a standard deviation apart, in
any units. Absolute eigenvalues keep the step uphill where the density is not concave (Nocedal and Wright 2006,
Numerical Optimization, section 3.4).
"""

from functools import cache

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.inference.target import Batched, Mode, evaluate_stack

# The spacing of the differences, in standard deviations: far above rounding error, yet local.
SPACING = 0.2
# Differences of gradients are taken on one side only, so they must be closer.
GRADIENT_SPACING = 0.05
# Up to this many coordinates, differences of the density itself cost less than those of its gradient.
MOST_COORDINATES_BY_VALUES = 14
# The step lengths that are tried together. The long ones cross a tail that is far from quadratic.
LENGTHS = np.array([64, 16, 4, 2, 1, 0.5, 0.2, 0.05, 0.01, 1e-3])
# A step is cut to this many standard deviations, so that the shortest of those lengths is still local.
LONGEST_STEP = 1e3
# One step widens R by at most 10 and narrows it by at most 100, since a curvature holds only nearby.
CURVATURE_RANGE = (1e-2, 1e4)
# Enough steps for R to cross dozens of orders of magnitude and then converge.
MOST_STEPS = 80
# A climb has converged once a step gains less than this in log density, and R is right within this factor of variance.
TOLERANCE = 0.01
VARIANCE_TOLERANCE = 2.0
# Differences beyond this would overflow when squared, so they count as reaching an impossible point.
LARGEST_DIFFERENCE = 1e100
# Where the differences reach an impossible point, they are taken again at this share of the spacing.
RETREAT = 0.25


@cache
def _pairs(size: int) -> tuple[Array, ...]:
    return np.triu_indices(size, 1)


@cache
def _stencil(size: int) -> Array:
    """Return steps along each axis and each sum of two axes, and then their opposites, as (step, coordinate)."""
    axes = np.eye(size)
    first, second = _pairs(size)
    ahead = SPACING * np.concatenate([axes, axes[first] + axes[second]])
    return np.concatenate([ahead, -ahead])


def _derivatives(changes: Array, size: int) -> tuple[Array, Array]:
    """Return the gradients and the negative Hessians, from changes in log density of shape (start, stencil step)."""
    half = changes.shape[1] // 2
    ahead = changes[:, :half]
    behind = changes[:, half:]
    gradients = (ahead - behind)[:, :size] / (2 * SPACING)
    curvatures = -(ahead + behind) / SPACING**2
    first, second = _pairs(size)
    mixed = (curvatures[:, size:] - curvatures[:, first] - curvatures[:, second]) / 2
    hessians = curvatures[:, :size, None] * np.eye(size)
    hessians[:, first, second] = mixed
    hessians[:, second, first] = mixed
    return gradients, hessians


def _from_values(log_density: Batched, centres: Array, roots: Array, values: Array) -> tuple[Array, Array, Array]:
    """Return each start's gradient and negative Hessian in z, and whether its differences met an impossible point."""
    size = centres.shape[1]
    around = centres[:, None] + _stencil(size) @ roots.mT
    changes = evaluate_stack(log_density, around) - values[:, None]
    blocked = ~(np.abs(changes) < LARGEST_DIFFERENCE).all(axis=1)
    changes[blocked] = 0
    return *_derivatives(changes, size), blocked


def _from_gradients(gradient: Batched, centres: Array, roots: Array) -> tuple[Array, Array, Array]:
    """Return the same as `_from_values`, from one point for each coordinate in place of one for each pair."""
    size = centres.shape[1]
    around = np.concatenate([centres[:, None], centres[:, None] + GRADIENT_SPACING * roots.mT], axis=1)
    with np.errstate(all="ignore"):
        slopes = gradient(around.reshape(-1, size)).reshape(around.shape) @ roots
    blocked = ~(np.abs(slopes) < LARGEST_DIFFERENCE).all(axis=(1, 2))
    slopes[blocked] = 0
    changes = (slopes[:, :1] - slopes[:, 1:]) / GRADIENT_SPACING
    return slopes[:, 0], (changes + changes.mT) / 2, blocked


def _rescale(roots: Array, gradients: Array, hessians: Array, blocked: Array) -> tuple[Array, Array, Array]:
    """Return each start's new root, its Newton step, and whether its old root was about right."""
    size = roots.shape[1]
    curvatures, axes = np.linalg.eigh(hessians)
    curvatures = np.abs(curvatures)
    well_scaled = (curvatures < VARIANCE_TOLERANCE) & (curvatures > 1 / VARIANCE_TOLERANCE)
    whitening = axes / np.sqrt(curvatures.clip(*CURVATURE_RANGE))[:, None]
    whitening[blocked] = RETREAT * np.eye(size)
    roots = roots @ whitening
    white_steps = np.vecmat(gradients, whitening)
    excess = np.linalg.norm(white_steps, axis=1, keepdims=True) / LONGEST_STEP
    steps = np.matvec(roots, white_steps / np.maximum(excess, 1))
    return roots, steps, well_scaled.all(axis=1)


def _line_search(log_density: Batched, centres: Array, steps: Array) -> tuple[Array, Array]:
    """Return the best point along each step, and the log density there."""
    candidates = centres[:, None] + LENGTHS[:, None] * steps[:, None]
    values = evaluate_stack(log_density, candidates)
    best = values.argmax(axis=1)
    return candidates[np.arange(len(centres)), best], values.max(axis=1)


def climb(
    log_density: Batched, starts: Array, root: Array, gradient: Batched | None = None, most_steps: int = MOST_STEPS
) -> list[Mode]:
    """Return the mode that each start leads to. The starts do not affect each other.

    `starts` is (start, coordinate), and `root` is a first guess at a root of the covariance, for all the starts or for
    each. The log density must be `guarded`.
    """
    if not len(starts):
        return []
    centres = starts.copy()
    size = starts.shape[1]
    roots = np.broadcast_to(root, (len(starts), size, size)).copy()
    values = log_density(centres)
    converged = np.full(len(starts), root.size == 0)
    for _ in range(most_steps):
        active = np.flatnonzero(np.isfinite(values) & ~converged)
        if not active.size:
            break
        if gradient is None or size <= MOST_COORDINATES_BY_VALUES:
            derivatives = _from_values(log_density, centres[active], roots[active], values[active])
        else:
            derivatives = _from_gradients(gradient, centres[active], roots[active])
        roots[active], steps, well_scaled = _rescale(roots[active], *derivatives)
        best_points, best_values = _line_search(log_density, centres[active], steps)
        gains = best_values - values[active]
        improved = gains > 0
        centres[active[improved]] = best_points[improved]
        values[active[improved]] = best_values[improved]
        converged[active] = well_scaled & (gains < TOLERANCE)
    return [Mode(*parts) for parts in zip(centres, roots, values.tolist(), converged.tolist(), strict=True)]
