"""emcee moves that update all walkers in one array. Each accepts a proposal x' for a walker at x with probability

    min(1, p(x') · q(x | x') / (p(x) · q(x' | x)))

(Hastings 1970), so a poor proposal costs time and never changes the answer. The walkers of an ensemble are consecutive,
and no move reads the position of a walker in another ensemble.
"""

from typing import NamedTuple

import emcee
import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.sampling.component import Component
from bayesfig.inference.sampling.metropolis import is_accepted
from bayesfig.inference.sampling.mixture import Mixture
from bayesfig.inference.target import ENSEMBLES, Batched

# This share of Hamiltonian paths is short, so that a walker can leave a place that is too steep for the usual step.
SHORT_PATH_SHARE = 0.06
SHORT_PATH = 0.5
# The others are a quarter turn, which forgets the start, and up to this much more, so that no period resonates.
PATH_JITTER = 0.35
# A step of differential evolution is up to this multiple of the one that is best for a normal posterior.
LONGEST_DIFFERENCE = 1.5
# It is shorter by an exponential amount in logs, with this mean, to suit both the neck and the mouth of a funnel.
MEAN_LOG_SHORTENING = 0.9


class _Proposals(NamedTuple):
    """One step's proposals, each array with a row for each walker."""

    points: Array
    log_densities: Array
    log_weights: Array  # log p - log q
    log_uniforms: Array


class Independence(emcee.moves.Move):
    """Propose a fresh point, wherever the walker is (Tierney 1994).

    Where the mixture is close to the posterior, one step forgets the last. This is also the move that crosses between
    modes. No proposal depends on the steps before it, so those of many steps are drawn and evaluated together.
    """

    def __init__(self, mixture: Mixture, rng: Generator, expected_steps: int, batch_points: int) -> None:
        self.mixture = mixture
        self.rng = rng
        self._expected_steps = expected_steps
        self._batch_points = batch_points
        self._waiting: list[_Proposals] = []
        # Where this move left the walkers, and their weights there.
        self._positions = np.empty(0)
        self._log_weights = np.empty(0)

    def _draw_batch(self, model: emcee.model.Model, walkers: int) -> None:
        most_steps = self._batch_points // walkers
        steps = max(1, min(self._expected_steps, most_steps))
        self._expected_steps -= steps
        points, log_proposal = self.mixture.draw(steps * walkers, self.rng)
        log_densities, _ = model.compute_log_prob_fn(points)
        log_weights = log_densities - log_proposal
        log_uniforms = -self.rng.standard_exponential(len(points))
        for start in range(0, len(points), walkers):
            step = slice(start, start + walkers)
            self._waiting.append(_Proposals(points[step], log_densities[step], log_weights[step], log_uniforms[step]))

    def propose(self, model: emcee.model.Model, state: emcee.State) -> tuple[emcee.State, Array]:
        """Take one step, and return the new state and which walkers moved."""
        if not self._waiting:
            self._draw_batch(model, len(state.coords))
        if not np.array_equal(state.coords, self._positions):  # Another move has been made.
            self._log_weights = state.log_prob - self.mixture.log_density(state.coords)
        proposals = self._waiting.pop()
        accepted = proposals.log_weights - proposals.log_uniforms > self._log_weights
        state.coords[accepted] = proposals.points[accepted]
        np.copyto(state.log_prob, proposals.log_densities, where=accepted)
        np.copyto(self._log_weights, proposals.log_weights, where=accepted)
        self._positions = state.coords.copy()
        return state, accepted


class Hamiltonian(emcee.moves.Move):
    """Split Hamiltonian Monte Carlo (Shahbaba, Lan, Johnson and Neal 2014), in coordinates that the mixture whitens.

    The standard normal part of the motion is a rotation, and is taken exactly. The gradient accounts only for the rest,
    so a nearly normal posterior needs one or two gradients a proposal.

    With several modes, a walker takes its coordinates from a component that is chosen by its share of the mixture at
    the walker's position. The acceptance ratio includes the chance of the same choice on the way back.
    """

    def __init__(self, gradient: Batched, mixture: Mixture, gradient_steps: int, rng: Generator) -> None:
        self.gradient = gradient
        self.mixture = mixture
        self.gradient_steps = gradient_steps
        self.rng = rng
        self.energy_errors: list[Array] = []  # of each step's paths, as (walker,)

    def _step_sizes(self, walkers: int) -> Array:
        """Return each walker's angle of rotation for one step, as (walker, 1)."""
        is_short = self.rng.random((walkers, 1)) < SHORT_PATH_SHARE
        uniform = self.rng.random((walkers, 1))
        quarter_turns = np.where(is_short, SHORT_PATH * uniform, 1 + PATH_JITTER * uniform)
        return np.pi / 2 * quarter_turns / self.gradient_steps

    def _integrate(self, position: Array, momentum: Array, labels: Array) -> tuple[Array, Array]:
        step_size = self._step_sizes(len(position))
        for step in range(self.gradient_steps):
            position, momentum = _rotate(position, momentum, step_size if step else step_size / 2)
            gradient = self.gradient(self.mixture.apply(Component.unwhiten, position, labels))
            gradient = self.mixture.apply(Component.whiten_gradient, gradient, labels)
            gradient += position
            gradient *= step_size
            momentum += gradient
        return _rotate(position, momentum, step_size / 2)

    @np.errstate(all="ignore")
    def propose(self, model: emcee.model.Model, state: emcee.State) -> tuple[emcee.State, Array]:
        """Take one step, and return the new state and which walkers moved."""
        current = state.coords
        labels = self.mixture.draw_labels(current, self.rng)
        position = self.mixture.apply(Component.whiten, current, labels)
        first_momentum = self.rng.standard_normal(current.shape)
        position, momentum = self._integrate(position, first_momentum, labels)
        proposed = self.mixture.apply(Component.unwhiten, position, labels)
        diverged = ~(np.isfinite(momentum) & np.isfinite(proposed)).all(axis=1)
        proposed[diverged] = current[diverged]

        log_densities, _ = model.compute_log_prob_fn(proposed)
        log_ratios = log_densities - state.log_prob
        log_ratios += (np.vecdot(first_momentum, first_momentum) - np.vecdot(momentum, momentum)) / 2
        log_ratios[diverged] = -np.inf
        self.energy_errors.append(-log_ratios)
        log_ratios += self.mixture.log_share(proposed, labels) - self.mixture.log_share(current, labels)
        accepted = is_accepted(log_ratios, self.rng)
        state.coords[accepted] = proposed[accepted]
        np.copyto(state.log_prob, log_densities, where=accepted)
        return state, accepted


def _rotate(position: Array, momentum: Array, angle: Array) -> tuple[Array, Array]:
    cos = np.cos(angle)
    sin = np.sin(angle)
    turned_position = cos * position
    turned_position += sin * momentum
    turned_momentum = cos * momentum
    turned_momentum -= sin * position
    return turned_position, turned_momentum


class Leading(emcee.moves.MHMove):
    """Propose fresh values for the first few coordinates, and let the others follow by their regression on those.

    The scales of a hierarchy can lie along a bend, which a Hamiltonian path is slow to follow. In so few coordinates a
    mixture fits even that, and a proposal from it forgets the last position, however many other coordinates there are.
    """

    def __init__(self, mixture: Mixture, slopes: Array, rng: Generator) -> None:
        """Take a mixture over the leading coordinates, and `slopes` as (leading coordinate, coordinate)."""
        super().__init__(self._draw)
        self.mixture = mixture
        self.slopes = slopes
        self.rng = rng

    def _draw(self, current: Array, _: np.random.RandomState) -> tuple[Array, Array]:
        leading = current[:, : len(self.slopes)]
        fresh, log_proposal = self.mixture.draw(len(current), self.rng)
        proposed = current + (fresh - leading) @ self.slopes
        return proposed, self.mixture.log_density(leading) - log_proposal


class InTurn(emcee.moves.Move):
    """Several moves, one after another, as one step."""

    def __init__(self, moves: list[emcee.moves.Move]) -> None:
        self.moves = moves

    def propose(self, model: emcee.model.Model, state: emcee.State) -> tuple[emcee.State, Array]:
        """Take one step, and return the new state and which walkers the last move moved."""
        for move in self.moves:
            state, accepted = move.propose(model, state)
        return state, accepted


class Differential(emcee.moves.DEMove):
    """Differential evolution (ter Braak 2006), with partners from the walker's own ensemble alone."""

    def __init__(self) -> None:
        # A split into odd and even walkers keeps each ensemble consecutive in both halves. A random one would not.
        super().__init__(randomize_split=False, live_dangerously=True)

    def get_proposal(self, s: Array, c: list[Array], random: np.random.RandomState) -> tuple[Array, Array]:
        """Return proposals for the half `s` of the walkers, from differences within the other half, `c[0]`."""
        walkers, size = s.shape
        partners = c[0].reshape(ENSEMBLES, -1, size)
        each = partners.shape[1]
        ensemble = np.arange(walkers) // each
        first = random.randint(each, size=walkers)
        second = (first + random.randint(1, each, size=walkers)) % each
        differences = partners[ensemble, first] - partners[ensemble, second]
        shortening = np.exp(-random.exponential(MEAN_LOG_SHORTENING, (walkers, 1)))
        return s + self.g0 * LONGEST_DIFFERENCE * shortening * differences, np.zeros(walkers)
