"""A regression's prior times its likelihood, in coordinates in which the posterior is nearly normal.

Where their sd nears zero, pooled effects form a funnel. Given the sd, an effect is about normal, with

    variance = 1 / (precision + 1 / sd²),    mean = variance · shift

in which `precision` and `shift` are what the data say of it. Its coordinate is its standard score under that normal
distribution (Papaspiliopoulos, Roberts and Sköld 2007). The Jacobian is included, so any such numbers are valid.
"""

import numpy as np

from bayesfig.core.arrays import Array, some_draws
from bayesfig.inference.target import guarded
from bayesfig.models.joint import Joint
from bayesfig.models.regression import density
from bayesfig.models.regression.structure import Structure

# An effect's precision is chosen among these multiples of its precision in the whole posterior.
MULTIPLES = (0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1.0)
# This many draws are enough to choose by.
DRAWS = 2_000


def joint(structure: Structure, draws: Array) -> Joint:
    """Return the density in coordinates that suit these posterior draws, which are (draw, parameter)."""
    plain = density.bounded_density(structure)
    bounds = plain.bounds
    scalars = len(structure.distributions)
    draws = some_draws(draws, DRAWS)
    precision, shift = _sites(draws[:, scalars:], _sds(structure, draws))

    def conditional(vectors: Array) -> tuple[Array, Array]:
        variance = 1 / (precision + _sds(structure, vectors) ** -2)
        return variance * shift, np.sqrt(variance)

    def coordinates(vectors: Array) -> Array:
        mean, sd = conditional(vectors)
        points = bounds.unconstrain(vectors)
        points[:, scalars:] = (vectors[:, scalars:] - mean) / sd
        return points

    def log_density(points: Array) -> Array:
        mean, sd = conditional(bounds.constrain(points))
        free = np.hstack([points[:, :scalars], mean + sd * points[:, scalars:]])
        return plain.free_log_density(free) + np.log(sd).sum(axis=1)

    return Joint(guarded(log_density), coordinates)


def _sds(structure: Structure, vectors: Array) -> Array:
    """Return the prior sd of each pooled effect, as (point, effect)."""
    values = structure.unpack(vectors)
    blocks = [np.empty((len(vectors), 0))]
    for predictor in structure.predictors:
        own = predictor.own(values)
        for term in predictor.pooled:
            blocks += [np.repeat(own[name][:, None], len(term.levels), axis=1) for name in term.sds]
    return np.hstack(blocks)


def _sites(effects: Array, sds: Array) -> tuple[Array, Array]:
    """Return the precision and the shift, each as (effect,), under which draws, as (draw, effect), are likeliest."""
    precisions = np.outer(MULTIPLES, 1 / effects.var(axis=0))
    shifts = np.empty_like(precisions)
    misfits = np.empty_like(precisions)
    for index, precision in enumerate(precisions):
        variance = 1 / (precision + sds**-2)
        shifts[index] = effects.sum(axis=0) / variance.sum(axis=0)
        misfits[index] = np.sum(np.log(variance) + (effects - variance * shifts[index]) ** 2 / variance, axis=0)
    best = misfits.argmin(axis=0), np.arange(effects.shape[1])
    return precisions[best], shifts[best]
