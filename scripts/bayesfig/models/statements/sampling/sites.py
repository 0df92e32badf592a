"""Fitting each level's site: a normal approximation to what the data say of it, as in Laplace's method.

    precision = -d² rest / d free²,    shift = precision · free + d rest / d free

`rest` is the log density without the level's own prior, with the scores of everything below it held. The sites and the
mode depend on each other, so they are improved in turn.
"""

from dataclasses import replace

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.newton import climb
from bayesfig.inference.target import Mode
from bayesfig.models.statements.derivatives import value_and_gradient
from bayesfig.models.statements.sampling.standardised import Site, Standardised

# The curvature is a difference of slopes that are this many of a level's sds apart, on either side of it.
SPACING = 0.3
# Levels that meet in a row, as two players do, disturb each other's curvature. Random signs average that out.
PROBES = 4
# Where the likelihood is flat or convex, a site still peaks within this many of its own sds.
FARTHEST_PEAK = 10
# Each round takes this many Newton steps between two fits of the sites, since the first sites are far from right.
STEPS_IN_ROUND = 3
MOST_ROUNDS = 30
# The sites have settled once no level's sd changes by more than this factor, and none moves by more than half an sd.
SETTLED_RATIO = 1.3
SETTLED_SCORE = 0.5


def anchored(density: Standardised, start: Array, rng: Generator) -> tuple[Standardised, Mode]:
    """Climb from a point of shape (coordinate,), and return the density with its sites fitted at the top."""
    mode = Mode(start, np.eye(len(start)), -np.inf, converged=False)
    for _ in range(MOST_ROUNDS):
        refitted = fitted(density, density.to_parameters(mode.centre[None]), rng)
        moved = _carried(mode, density, refitted)
        if not np.isfinite(moved.log_density):
            break
        has_settled = mode.converged and _is_alike(mode, moved)
        density = refitted
        [mode] = climb(density.log_density, moved.centre[None], moved.root, density.gradient, STEPS_IN_ROUND)
        if has_settled:
            break
    return density, mode


def fitted(density: Standardised, vectors: Array, rng: Generator) -> Standardised:
    """Fit the sites to one parameter vector or to their average over several, which are (draw, parameter).

    They are fitted from the data upwards, since each one is needed for its parents'.
    """
    vectors = np.tile(vectors, (max(PROBES // len(vectors), 1), 1))
    for step in reversed(density.graph.steps):
        if step.name in density.pooled:
            site = _site(density, step.name, density.from_parameters(vectors), rng)
            density = replace(density, sites={**density.sites, step.name: site})
    return density


def _site(density: Standardised, name: str, points: Array, rng: Generator) -> Site:
    with np.errstate(all="ignore"):
        probes = [_probe(density, name, block, rng) for block in density.blocks(points)]
        free, slope, curvature = (np.hstack(each).mean(axis=1, keepdims=True) for each in zip(*probes, strict=True))
        precision = np.maximum(curvature, (slope / FARTHEST_PEAK) ** 2)
        shift = precision * free + slope
    is_usable = np.isfinite(shift)
    return Site(np.where(is_usable, precision, 0.0), np.where(is_usable, shift, 0.0))


def _probe(density: Standardised, name: str, points: Array, rng: Generator) -> tuple[Array, Array, Array]:
    """Return a parameter's free values, and the slope and the curvature of the rest there, each as (level, point)."""
    here = density.descend(density.split(points))
    free = here.free[name]
    steps = SPACING * here.sds[name] * rng.choice([-1.0, 1.0], free.shape)
    scores = density.split(np.vstack([points, points]))

    def rest(moved: Array) -> Array:
        found = density.evaluate(scores | {name: moved}, free=name)
        return density.total(found) + 0 * moved.sum(axis=0)  # Nothing else may depend on it.

    _, slopes = value_and_gradient(rest, np.hstack([free + steps, free - steps]))
    ahead, behind = np.split(slopes, 2, axis=1)
    return free, (ahead + behind) / 2, (behind - ahead) / (2 * steps)


def _carried(mode: Mode, old: Standardised, new: Standardised) -> Mode:
    """Return a mode in new coordinates. Its root is only rescaled, since the next climb corrects it."""
    centre = new.from_parameters(old.to_parameters(mode.centre[None]))
    with np.errstate(all="ignore"):
        old_sds = old.descend(old.split(mode.centre[None])).sds
        new_sds = new.descend(new.split(centre)).sds
    stretch = np.ones(len(mode.centre))
    for name, place in new.graph.slices.items():
        if name in new_sds:
            stretch[place] = np.ravel(old_sds[name] / new_sds[name])
    [log_density] = new.log_density(centre)
    return Mode(centre[0], stretch[:, None] * mode.root, log_density, mode.converged)


def _is_alike(before: Mode, after: Mode) -> bool:
    ratios = np.linalg.norm(after.root, axis=1) / np.linalg.norm(before.root, axis=1)
    is_as_wide = np.abs(np.log(ratios)).max() < np.log(SETTLED_RATIO)
    return bool(is_as_wide and np.abs(after.centre - before.centre).max() < SETTLED_SCORE)
