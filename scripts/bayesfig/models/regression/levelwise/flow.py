"""How each level's scores should follow a change in the shared parameters θ, beyond what the stand-in says.

    velocity(z) = shift + stretch · z,    residual = ∂ log p / ∂θ + velocity · ∂ log p / ∂z + trace(stretch)

Where the residual is the same at every z, the flow carries a level's posterior along with θ, and the level does not
hold θ back (Heng, Doucet and Pokern 2021, "Gibbs flow for approximate transport with applications to Bayesian
computation"). So each level's velocities are fitted to make it so, by least squares over a few draws. That matters for
a group that is all 0 or all 1, whose effect grows in proportion to the sd. The acceptance ratio has the flow's
Jacobian, so a poor fit costs only time.
"""

from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.regression.levelwise.probe import Probe
from bayesfig.models.regression.triangles import Cholesky

# A level has the square of its columns in unknowns, so a block with more than this many gets no flow.
MOST_COLUMNS = 3
# No flow at all counts for this many draws in a level's fit.
RIDGE = 1.0
# Beside the covariances and the family's parameters, the flow follows up to this many coefficients, from the intercept.
MOST_COEFFICIENTS = 8


@dataclass(frozen=True, eq=False)
class Flow:
    """The velocities of a block's scores in each of the coordinates `followed`.

    They are (followed, column, 1 + column, level): the shift, and then the stretch by each column.
    """

    followed: Array
    velocities: Array

    @classmethod
    def fit(cls, probe: Probe) -> Self:
        """Return the flow that suits the levels' slopes."""
        layout = probe.layout
        dense = np.union1d(np.r_[layout.dense][:MOST_COEFFICIENTS], layout.family_coordinates)
        followed = np.r_[probe.conditional.block.outer, dense]
        columns, draws, levels = probe.scores.shape
        terms = np.array([[slope, *(slope * probe.scores)] for slope in probe.slopes]).reshape(-1, draws, levels)
        terms -= terms.mean(axis=1, keepdims=True)
        factors = Cholesky.of(np.einsum("adl,bdl->abl", terms, terms) + RIDGE * np.eye(len(terms))[:, :, None])
        velocities = np.empty((len(followed), len(terms), levels))
        for own, coordinate in zip(velocities, followed, strict=True):
            products = np.einsum("adl,dl->al", terms, probe.slopes_in(coordinate))
            own[:] = -factors.solve_transposed(factors.solve(products))
        velocities[~np.isfinite(velocities)] = 0
        return cls(followed, velocities.reshape(len(followed), columns, 1 + columns, levels))

    def carry(self, scores: Array, before: Array, after: Array) -> tuple[Array, Array]:
        """Return the scores after a move between these coordinates, and the log of its Jacobian, as (walker,).

        Half of each part is taken in one order and half in the reverse, so that the move back undoes it exactly.
        """
        half_move = (after[:, self.followed] - before[:, self.followed]) / 2
        columns = len(scores)
        halves = half_move @ self.velocities.transpose(1, 2, 0, 3)  # (column, 1 + column, walker, level)
        shifts = halves[:, 0]
        log_stretches = np.einsum("aawl->awl", halves[:, 1:])
        stretches = np.exp(log_stretches)
        shears = list(permutations(range(columns), 2))
        scores = scores + shifts
        scores *= stretches
        for column, other in shears + shears[::-1]:
            scores[column] += halves[column, 1 + other] * scores[other]
        scores *= stretches
        scores += shifts
        return scores, 2 * log_stretches.sum(axis=(0, 2))
