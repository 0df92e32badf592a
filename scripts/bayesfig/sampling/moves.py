"""emcee moves that update all walkers in one array."""

from typing import Any

import emcee
import numpy as np

from bayesfig.arrays import Array, Generator
from bayesfig.density.target import Batched
from bayesfig.sampling.approximation import Approximation, Component

ENSEMBLES = 4


def independence(approximation: Approximation, rng: Generator) -> emcee.moves.Move:
    """Propose a fresh point, wherever the walker is. Where the approximation is close, one step forgets the last."""

    def propose(current: Array, _: Any) -> tuple[Array, Array]:
        proposed = approximation.draw(len(current), rng)
        before, after = np.split(approximation.log_density(np.concatenate([current, proposed])), 2)
        return proposed, before - after

    return emcee.moves.MHMove(propose)


def hamiltonian(gradient: Batched, frame: Component, kicks: int, rng: Generator) -> emcee.moves.Move:
    """Hamiltonian Monte Carlo for about a quarter turn of the whitened posterior.

    The standard normal part of the motion is a rotation, and is taken exactly. Kicks account for the rest, so a
    nearly normal posterior needs only one or two gradients a proposal.
    """

    def propose(current: Array, _: Any) -> tuple[Array, Array]:
        position, momentum = frame.whiten(current), rng.standard_normal(current.shape)
        energy = (momentum**2).sum(axis=1)
        # Some turns are short, so that a walker can leave a place that is too steep for the usual step.
        short, length = rng.random((2, len(current), 1))
        angle = np.pi / 2 / kicks * np.where(short < 0.06, 0.5 * length, 1.0 + 0.35 * length)
        with np.errstate(all="ignore"):
            for kick in range(kicks + 1):
                turn = angle / 2 if kick in (0, kicks) else angle
                cos, sin = np.cos(turn), np.sin(turn)
                position, momentum = cos * position + sin * momentum, cos * momentum - sin * position
                if kick < kicks:
                    momentum += angle * (gradient(frame.colour(position)) @ frame.root + position)
            proposed, factors = frame.colour(position), (energy - (momentum**2).sum(axis=1)) / 2
        lost = ~(np.isfinite(factors) & np.isfinite(proposed).all(axis=1))
        proposed[lost], factors[lost] = current[lost], -np.inf
        return proposed, factors

    return emcee.moves.MHMove(propose)


class Differential(emcee.moves.DEMove):
    """Differential evolution with partners from the walker's own ensemble alone, so that ensembles stay independent.

    The step length varies widely, to suit both the neck and the mouth of a funnel.
    """

    def __init__(self) -> None:
        super().__init__(randomize_split=False, live_dangerously=True)

    def get_proposal(self, s: Array, c: list[Array], random: np.random.RandomState) -> tuple[Array, Array]:
        others = c[0].reshape(ENSEMBLES, -1, s.shape[1])
        size = others.shape[1]
        own = np.arange(len(s)) // size
        first = random.randint(size, size=len(s))
        second = (first + random.randint(1, size, size=len(s))) % size
        length = self.g0 * 1.5 * np.exp(-random.exponential(0.9, (len(s), 1)))
        return s + length * (others[own, first] - others[own, second]), np.zeros(len(s))
