"""The far parts of a ridge that narrows or widens, as where a slope multiplies a predictor that is itself unknown.

    marginal density of one coordinate ≈ the peak of the slice that holds it there × that peak's volume

(Tierney and Kadane 1986). Such a ridge can hold a few per cent of the mass in a shape that nothing fitted at the mode
proposes, and a run can meet every target without it. So it is followed outwards, slice by slice, and each stretch is
given to the sampler as if it were a mode. That only changes the proposals and the starts.
"""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.inference.newton import MOST_STEPS, SPACING, climb
from bayesfig.inference.target import Batched, Mode, Target, evaluate_stack

# The slices, in the mode's sds. Each is twice as far out as the last.
DISTANCES = 2.5 * 2.0 ** np.arange(12)
# A ridge is followed only if some coordinate's curvature changes by this factor on the way to the third slice.
LEAST_CHANGE = 3.0
# A slice starts near its peak, so this many steps reach it.
STEPS_IN_SLICE = 8
# A slice has another shape than the mode's if it is this many times as wide, or as narrow, in some direction.
OTHER_SHAPE = 4.0
# Less mass than this in other shapes is within the Monte Carlo error of a 95% interval's end.
LEAST_MASS = 0.002
# A ridge ends at the first stretch that holds less than this share of the mass.
LEAST_SHARE = 2e-4
# A stretch's sd along the ridge is this share of its distance, so that it overlaps its neighbours.
LENGTH = 0.3
# Two coordinates can lead along one ridge. A stretch within this many sds of another is left out.
SAME_STRETCH = 1.0
# More stretches than this would leave too few walkers for each.
MOST_STRETCHES = 16


def peak_of_slice(
    log_density: Batched, gradient: Batched | None, start: Array, root: Array, held: int, most_steps: int = MOST_STEPS
) -> Mode:
    """Climb from a point of shape (coordinate,) with one coordinate held. The root and the result lack that one."""

    def whole(others: Array) -> Array:
        return np.insert(others, held, start[held], axis=1)

    def slopes(others: Array) -> Array:
        assert gradient
        return np.delete(gradient(whole(others)), held, axis=1)

    others = np.delete(start, held)[None]
    [peak] = climb(lambda others: log_density(whole(others)), others, root, gradient and slopes, most_steps)
    return peak


def far_stretches(target: Target, coordinates: list[int]) -> list[Mode]:
    """Return normal approximations along each ridge by which one of the coordinates leads to mass of another shape."""
    mode = target.modes[0]
    if not coordinates or not mode.converged:
        return []
    rows = mode.root[coordinates]
    directions = (rows / np.linalg.norm(rows, axis=1, keepdims=True)) @ mode.root.T
    directions = np.vstack([directions, -directions])
    held = np.tile(coordinates, 2)
    stretches: list[Mode] = []
    for ray in np.flatnonzero(_changes_shape(target, directions, held)):
        others = stretches.copy()
        for stretch in _follow(target, directions[ray], held[ray]):
            if all(other.distance(stretch.centre) > SAME_STRETCH for other in others):
                stretches.append(stretch)
    stretches.sort(key=lambda stretch: -stretch.log_mass)
    return stretches[:MOST_STRETCHES]


def _changes_shape(target: Target, directions: Array, held: Array) -> Array:
    """Return whether any curvature but the held coordinate's changes much along each direction, as (direction,)."""
    mode = target.modes[0]
    steps = np.diag(SPACING / np.linalg.norm(np.linalg.inv(mode.root), axis=0))
    centres = np.vstack([mode.centre, mode.centre + DISTANCES[2] * directions])
    stencil = np.vstack([np.zeros(target.size), steps, -steps])
    values = evaluate_stack(target.log_density, centres[:, None] + stencil)
    with np.errstate(all="ignore"):
        ahead, behind = np.split(values[:, :1] - values[:, 1:], 2, axis=1)
        curvatures = np.abs(ahead + behind)
        changes = np.abs(np.log(curvatures[1:] / curvatures[0]))
    changes[np.arange(len(held)), held] = 0
    return np.asarray((changes > np.log(LEAST_CHANGE)).any(axis=1))


def _follow(target: Target, direction: Array, held: int) -> list[Mode]:
    """Return the stretches of one ridge, or none if too little of its mass has another shape than the mode's."""
    mode = target.modes[0]
    whitening = np.delete(np.linalg.inv(mode.root), held, axis=1)
    root = np.linalg.inv(np.linalg.qr(whitening, mode="r"))
    centre = mode.centre
    step = DISTANCES[0] * direction
    stretches = []
    misshapen = 0.0
    for distance in DISTANCES:
        start = centre + step
        peak = peak_of_slice(target.log_density, target.gradient, start, root, held, STEPS_IN_SLICE)
        reached = np.insert(peak.centre, held, start[held])
        along = (reached - centre) / step[held] * distance * direction[held]
        whole_root = np.column_stack([LENGTH * along, np.insert(peak.root, held, 0, axis=0)])
        stretch = Mode(reached, whole_root, peak.log_density, converged=False)
        share = np.exp(stretch.log_mass - mode.log_mass)
        if not peak.converged or not share > LEAST_SHARE:
            break
        stretches.append(stretch)
        widths = np.linalg.svdvals(whitening @ peak.root)
        if np.abs(np.log(widths)).max() > np.log(OTHER_SHAPE):
            misshapen += share
        centre, root, step = reached, peak.root, along
    if misshapen < LEAST_MASS:
        return []
    return stretches
