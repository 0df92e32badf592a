"""The emcee move for a model with many levels, whose time and memory are in proportion to the rows and the levels.

Each level of a term is proposed, and accepted or rejected, by itself, with the scores of whatever lies below it held.
Then the shared parameters move, with all the levels carried along. Each step is a Metropolis-Hastings one.
"""

from dataclasses import replace

import emcee
import numpy as np
from scipy import sparse

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.sampling.crank_nicolson import Proposal, Reference
from bayesfig.inference.sampling.metropolis import is_accepted
from bayesfig.models.statements.sampling import sites
from bayesfig.models.statements.sampling.blocks import Blocks
from bayesfig.models.statements.sampling.directions import Curvature, Directions, straightening
from bayesfig.models.statements.sampling.separation import Owners
from bayesfig.models.statements.sampling.standardised import Pass, Standardised

# A level's score is proposed from a Student-t, whose tails outlast those of the log of a gamma variate.
DEGREES = 6
# This share of the steps is a random walk, by which a level can leave a place that the Student-t seldom reaches.
WALK_SHARE = 0.08
# The shared parameters start this many sds apart, since R-hat needs starts that are wider than the posterior.
DISPERSION = 2.0


class Sweep(emcee.moves.Move):
    """Update every coordinate of every walker. No walker reads another's position.

    emcee holds each parameter's free value, which stays the same when the sites change. The scores are kept here, as
    (coordinate, walker).
    """

    draws_to_reshape = 16

    def __init__(self, peak: Curvature, blocks: Blocks, count: int, rng: Generator) -> None:
        self.blocks = blocks
        self.rng = rng
        self._sums = {name: _level_sums(peak.density, owners) for name, owners in blocks.separate.items()}
        self._adopt(peak)
        directions = self._directions
        self._warp = straightening(self._curvature, directions)
        [centre] = self._warp.inverse(self._curvature.centre[None] @ directions.functionals.T)
        self._proposal = Proposal(Reference.around(centre, directions.sds, np.zeros(len(centre), bool)))
        self._place(self._dispersed(count))
        self.first_coordinates = blocks.coordinates(self._here.free)

    def _adopt(self, curvature: Curvature) -> None:
        self._curvature = curvature
        self.density = curvature.density
        terms = [self.density.graph.slices[name] for name in self.blocks.separate]
        self._directions = Directions.of(curvature, terms)

    def _dispersed(self, count: int) -> Array:
        """Return the walkers' first points, as (walker, coordinate). One that is impossible starts at the peak."""
        centre = self._curvature.centre
        scores = self.rng.standard_normal((count, len(centre)))
        scores[:, self.blocks.dense] = 0
        directions = self._directions
        shared = DISPERSION * directions.sds * self.rng.standard_normal((count, len(directions.sds)))
        points = centre + scores + shared @ (directions.functionals + directions.responses)
        points[~np.isfinite(self.density.log_density(points))] = centre
        return points

    def _place(self, points: Array) -> None:
        self._scores = np.ascontiguousarray(points.T)
        with np.errstate(all="ignore"):
            self._here = self._evaluate(self._scores)

    def _evaluate(self, scores: Array) -> Pass:
        return self.density.evaluate(self.density.by_parameter(scores))

    def propose(self, model: emcee.model.Model, state: emcee.State) -> tuple[emcee.State, Array]:
        """Take one step, and return the new state and which walkers moved, which is all of them."""
        with np.errstate(all="ignore"):
            for name in self.blocks.separate:
                self._update_levels(name)
            self._update_shared()
        state.coords[:] = self.blocks.coordinates(self._here.free)
        return state, np.ones(len(state.coords), bool)

    def _propose_scores(self, scores: Array) -> tuple[Array, Array | float]:
        """Return new scores, and the log of each one's Hastings factor, as (level, walker)."""
        drawn = self.rng.standard_t(DEGREES, scores.shape)
        if self.rng.random() < WALK_SHARE:
            return scores + drawn * (1 + self.rng.exponential()), 0.0
        return drawn, (DEGREES + 1) / 2 * np.log((DEGREES + drawn**2) / (DEGREES + scores**2))

    def _update_levels(self, name: str) -> None:
        owners = self.blocks.separate[name]
        scores = self.density.by_parameter(self._scores)
        proposed, log_ratios = self._propose_scores(scores[name])
        there = self.density.evaluate(scores | {name: proposed}, self._here, set(owners))
        for statement, sums in self._sums[name].items():
            log_ratios = log_ratios + sums @ (there.logs[statement] - self._here.logs[statement])
        accepted = is_accepted(np.broadcast_to(log_ratios, proposed.shape), self.rng)
        np.copyto(scores[name], proposed, where=accepted)
        for statement, levels in owners.items():
            self._here.take(there, statement, accepted[levels])

    def _update_shared(self) -> None:
        directions = self._directions
        shared = (directions.functionals @ self._scores).T
        straight = self._warp.inverse(shared)
        proposed, log_factors = self._proposal.propose(straight, self.rng)
        log_factors = log_factors + self._warp.log_jacobian(proposed) - self._warp.log_jacobian(straight)
        # The rest follows the straightened coordinates, since it stops responding to an sd that is near zero.
        scores = self._scores + directions.functionals.T @ (self._warp.forward(proposed) - shared).T
        scores += directions.responses.T @ (proposed - straight).T
        there = self._evaluate(scores)
        log_ratios = log_factors + self.density.total(there) - self.density.total(self._here)
        self._proposal.tune(log_ratios)
        accepted = is_accepted(log_ratios, self.rng)
        np.copyto(self._scores, scores, where=accepted)
        for statement in there.names:
            self._here.take(there, statement, accepted)

    def reshape(self, draws: Array) -> None:
        """Fit the sites and the directions to a few draws, which are (draw, coordinate)."""
        graph = self.density.graph
        vectors = self.blocks.values(graph, graph.unknowns, draws)
        walkers = graph.pack(self._here.values)
        before = self._directions.functionals @ self._scores
        density = sites.fitted(self.density, vectors, self.rng)
        centre = np.zeros(len(self._scores))
        centre[self.blocks.dense] = np.median(density.from_parameters(vectors)[:, self.blocks.dense], axis=0)
        points = density.from_parameters(walkers)
        if not np.isfinite(density.log_density(points)).all():
            return
        self._adopt(replace(self._curvature, density=density, centre=centre))
        self._place(points)
        self._proposal.shift((self._directions.functionals @ self._scores - before).mean(axis=1))

    def refit(self) -> None:
        """Fit the proposal of the shared parameters to the steps since the last call."""
        self._proposal.refit()

    def freeze(self) -> None:
        """End all adaptation, so that the steps from now on are those of one Markov chain."""
        self._proposal.is_adapting = False

    def thaw(self) -> None:
        """Adapt again, for a second warm-up."""
        self._proposal.is_adapting = True


def _level_sums(density: Standardised, owners: Owners) -> dict[str, sparse.csc_array]:
    """Return for each "~" the (level, element) matrix that adds up the log densities of each level's elements."""
    levels = len(next(iter(owners.values())))
    counts = {observation.name: observation.counts for observation in density.graph.observations}
    sums = {}
    for random in density.graph.randoms():
        if random.name in owners:
            weights = counts.get(random.name, np.ones(random.size))
            columns = np.arange(random.size + 1)
            sums[random.name] = sparse.csc_array((weights, owners[random.name], columns), shape=(levels, random.size))
    return sums
