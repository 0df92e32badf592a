"""One step for a whole regression that has normal noise and a single block.

The levels' scores are then standard normal whatever the rest is. So fresh ones are proposed with the shared scores, and
the ratio is that of the marginal density. Nothing else moves between steps, so the current one need not be worked out.
"""

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.sampling.crank_nicolson import Proposal
from bayesfig.inference.sampling.metropolis import is_accepted
from bayesfig.models.regression.levelwise import updates
from bayesfig.models.regression.levelwise.transport import Transport


class Collapsed:
    """The walkers' shared scores, as (walker, any), and the log marginal density there, as (walker,)."""

    def __init__(self, transport: Transport) -> None:
        self.conditional = transport.conditional
        self.shared = updates.shared_scores(transport)
        logs = self.conditional.log_likelihoods(transport.point)
        self.log_marginals = _log_marginals(transport, logs, transport.level_scores())

    def update(self, coordinates: Array, proposal: Proposal, rng: Generator) -> None:
        """Take one step, and change the coordinates, which are (walker, coordinate), in place."""
        shared, log_ratios = proposal.propose(self.shared, rng)
        level_scores = rng.standard_normal(self.conditional.block.effects(coordinates).shape)
        there, logs = updates.carry(self.conditional, coordinates, shared, level_scores)
        log_marginals = _log_marginals(there, logs, level_scores)
        log_ratios += log_marginals - self.log_marginals
        proposal.tune(log_ratios)
        accepted = is_accepted(log_ratios, rng)
        np.copyto(coordinates, there.point.coordinates, where=accepted[:, None])
        self.shared[accepted] = shared[accepted]
        self.log_marginals[accepted] = log_marginals[accepted]


def _log_marginals(transport: Transport, logs: Array, level_scores: Array) -> Array:
    return updates.log_density_of_scores(transport, logs) + np.vecdot(level_scores, level_scores).sum(axis=0) / 2
