"""The Metropolis-Hastings steps that read the likelihood. Each accepts by the true posterior, whatever proposed it."""

from dataclasses import dataclass

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.sampling.crank_nicolson import Proposal
from bayesfig.inference.sampling.metropolis import is_accepted
from bayesfig.models.regression.levelwise import likelihood
from bayesfig.models.regression.levelwise.flow import Flow
from bayesfig.models.regression.levelwise.layout import Block
from bayesfig.models.regression.levelwise.leaning import Leaning
from bayesfig.models.regression.levelwise.point import Point
from bayesfig.models.regression.levelwise.transport import Conditional, Transport
from bayesfig.models.regression.triangles import Cholesky, quadratic_form


@dataclass
class Positions:
    """Coordinates that are (walker, coordinate), and their log likelihoods as `Conditional` gives them.

    The steps change both in place.
    """

    coordinates: Array
    logs: Array

    def accept(self, proposed: Point, logs: Array, log_ratios: Array, rng: Generator) -> None:
        """Move each walker with probability min(1, ratio)."""
        for walker in np.flatnonzero(is_accepted(log_ratios, rng)):
            self.coordinates[walker] = proposed.coordinates[walker]
            self.logs[walker] = logs[walker]


def update_levels(walkers: Positions, transport: Transport, leaning: Leaning, rng: Generator) -> Array:
    """Propose new effects for each level of a block, accept each level's separately, and return their scores.

    For normal noise the proposal is the conditional posterior itself, so this is a Gibbs step.
    """
    point = transport.point
    effects = transport.block.effects(point.coordinates)
    centres = transport.level_centres()
    if point.layout.is_normal:
        normal = rng.standard_normal(effects.shape)
        effects[:] = transport.levels.solve_transposed(centres + normal)
        walkers.logs = transport.conditional.log_likelihoods(point)
        return normal

    scores = transport.levels.multiply_transposed(effects) - centres
    new_scores, log_factors = leaning.propose(scores, rng)
    proposed = transport.levels.solve_transposed(centres + new_scores)
    precision = point.precision(transport.block)
    log_factors += (quadratic_form(precision, effects) - quadratic_form(precision, proposed)) / 2
    accepted = _accept_levels(walkers, point, transport.block, proposed, log_factors, rng)
    return np.where(accepted, new_scores, scores)


def redraw_levels(walkers: Positions, point: Point, block: Block, rng: Generator) -> None:
    """Propose each level's effects from their prior. That suits a level whose likelihood only rules out one side."""
    normal = rng.standard_normal(block.effects(point.coordinates).shape)
    proposed = Cholesky.of(point.precision(block)).solve_transposed(normal)
    _accept_levels(walkers, point, block, proposed, 0.0, rng)


def _accept_levels(
    walkers: Positions, point: Point, block: Block, proposed: Array, log_factors: Array | float, rng: Generator
) -> Array:
    """Accept each level's effects by its own rows' likelihood and `log_factors`. Return which, as (walker, level)."""
    effects = block.effects(point.coordinates)
    before = effects.copy()
    effects[:] = proposed
    logs = likelihood.log_likelihoods(point)
    accepted = is_accepted(block.level_sums(logs - walkers.logs) + log_factors, rng)
    rejected = ~accepted
    np.copyto(effects, before, where=rejected)
    np.copyto(logs, walkers.logs, where=rejected.take(block.members, axis=1))
    walkers.logs = logs
    return accepted


def shared_scores(transport: Transport) -> Array:
    """Return the outer coordinates that move with the block, and then the dense scores, as (walker, any)."""
    moved = transport.layout.moved_with[transport.block]
    return np.hstack([transport.point.coordinates[:, moved], transport.dense_scores()])


def _at_shared(conditional: Conditional, coordinates: Array, shared: Array) -> Transport:
    """Return the transport at new `shared_scores`. The effects of its point have yet to be placed."""
    layout = conditional.quadratic.layout
    moved = layout.moved_with[conditional.block]
    coordinates = coordinates.copy()
    coordinates[:, moved] = shared[:, : len(moved)]
    transport = Transport(conditional, Point(layout, coordinates))
    transport.place_dense(shared[:, len(moved) :])
    return transport


def carry(conditional: Conditional, coordinates: Array, shared: Array, level_scores: Array) -> tuple[Transport, Array]:
    """Return the transport at new `shared_scores`, with its point placed there, and that point's log likelihoods."""
    transport = _at_shared(conditional, coordinates, shared)
    transport.place_levels(level_scores)
    return transport, conditional.log_likelihoods(transport.point)


def carry_with(
    flow: Flow | None, here: Transport, shared: Array, level_scores: Array
) -> tuple[Transport, Array, Array]:
    """Return the same, with the levels' scores changed by any flow, and also the log of that flow's Jacobian."""
    coordinates = here.point.coordinates
    if flow is None:
        return *carry(here.conditional, coordinates, shared, level_scores), np.zeros(len(shared))
    there = _at_shared(here.conditional, coordinates, shared)
    level_scores, log_jacobian = flow.carry(level_scores, coordinates, there.point.coordinates)
    there.place_levels(level_scores)
    return there, here.conditional.log_likelihoods(there.point), log_jacobian


def log_density_of_scores(transport: Transport, logs: Array) -> Array:
    """Return the log posterior density of the outer coordinates and the scores, as (walker,)."""
    return logs.sum(axis=1) + transport.point.log_prior() + transport.log_jacobian()


def update_shared(
    walkers: Positions, transport: Transport, level_scores: Array, proposal: Proposal, flow: Flow | None, rng: Generator
) -> None:
    """Move the outer and the dense coordinates, with the levels' scores held, or else carried by a flow."""
    shared, log_ratios = proposal.propose(shared_scores(transport), rng)
    there, logs, log_jacobian = carry_with(flow, transport, shared, level_scores)
    log_ratios += log_jacobian
    log_ratios += log_density_of_scores(there, logs) - log_density_of_scores(transport, walkers.logs)
    proposal.tune(log_ratios)
    walkers.accept(there.point, logs, log_ratios, rng)


def stretch(walkers: Positions, point: Point, block: Block, proposal: Proposal, rng: Generator) -> None:
    """Move a block's covariance and the dense coordinates in the non-centred parameterisation.

    The block's effects keep their proportion to its sds. The proposal is for the coordinates `stretched(block)`.
    """
    moved = point.layout.stretched(block)
    coordinates = point.coordinates.copy()
    coordinates[:, moved], log_ratios = proposal.propose(coordinates[:, moved], rng)
    there = Point(point.layout, coordinates)
    before = Cholesky.of(point.precision(block))
    after = Cholesky.of(there.precision(block))
    effects = block.effects(coordinates)
    effects[:] = after.solve_transposed(before.multiply_transposed(effects))
    logs = likelihood.log_likelihoods(there)
    log_ratios += logs.sum(axis=1) + there.log_prior() - walkers.logs.sum(axis=1) - point.log_prior()
    log_ratios += block.levels * np.log(after.reciprocals / before.reciprocals).sum(axis=(0, 2))
    proposal.tune(log_ratios)
    walkers.accept(there, logs, log_ratios, rng)
