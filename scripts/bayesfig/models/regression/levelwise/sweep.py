"""The emcee move that takes each block's steps in turn, and what it learns during warm-up."""

from functools import cached_property

import emcee
import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.sampling.crank_nicolson import QUARTER_TURN, Proposal, Reference
from bayesfig.models.regression.levelwise import likelihood, spreads, start, updates
from bayesfig.models.regression.levelwise.collapsed import Collapsed
from bayesfig.models.regression.levelwise.flow import MOST_COLUMNS, Flow
from bayesfig.models.regression.levelwise.layout import Block, Layout
from bayesfig.models.regression.levelwise.leaning import Leaning
from bayesfig.models.regression.levelwise.point import Point
from bayesfig.models.regression.levelwise.probe import Probe
from bayesfig.models.regression.levelwise.quadratic import Quadratic
from bayesfig.models.regression.levelwise.transport import Conditional, Transport

# The walkers start this many sds apart, since R-hat needs starts that are wider than the posterior.
DISPERSION = 2.0
# The further steps double the cost of a block. It gets them once if its correlation time is past the first of these,
# and keeps them unless that then falls below the second. Past the third they do most of the work, and are repeated.
ROUGH_TIME = 7.0
SMOOTH_TIME = 4.0
ROUGHEST_TIME = 12.0
REPEATS = 3
# Each level's curvature, leaning and flow are fitted to this many draws.
DRAWS_TO_RESHAPE = 48
# There are fewer if their rows and coordinates would come to more numbers than this, but at least a third as many.
MOST_CELLS_TO_RESHAPE = 20_000_000


class _Steps:
    """The proposals for one block. `repeats` is how often it takes the further steps, which need no stand-in."""

    def __init__(self, layout: Layout, block: Block, shared: Proposal, walkers: Array) -> None:
        self.layout = layout
        self.block = block
        self.shared = shared
        self.leaning = Leaning()
        self.flow: Flow | None = None
        self.repeats = 0
        self.fewest_repeats = 0
        # One stretch moves the covariance, and the dense coordinates as they tend to follow it. The other moves those.
        moved = layout.stretched(block)
        is_outer = np.arange(len(moved)) < len(block.outer)
        spread = walkers[:, moved].std(axis=0) + np.finfo(float).eps
        reference = Reference.around(walkers[:, moved].mean(axis=0), spread, np.zeros(len(moved), bool))
        self.stretches = [Proposal(reference, turning) for turning in (is_outer, ~is_outer) if turning.any()]

    @cached_property
    def exchanges(self) -> list[spreads.Exchange]:
        """The exchanges of coefficients with the block's effects."""
        return spreads.exchanges(self.layout, self.block)

    def refit(self) -> None:
        """Fit the proposals to the steps since the last call, and decide how many further steps to take."""
        time = self.shared.refit()
        for proposal in self.stretches:
            proposal.refit()
        if time < SMOOTH_TIME:
            self.repeats = self.fewest_repeats
        elif time > ROUGHEST_TIME and self.repeats and self.shared.angle < QUARTER_TURN / 2:
            self.repeats = REPEATS
        elif time > ROUGH_TIME:
            self.repeats = max(self.repeats, 1)


class Sweep(emcee.moves.Move):
    """Update every coordinate of every walker. No walker reads another's position."""

    @np.errstate(all="ignore")
    def __init__(self, layout: Layout, count: int, rng: Generator) -> None:
        self.layout = layout
        self.rng = rng
        self.draws_to_reshape = _draws_to_reshape(layout)
        self._units = start.channel_units(layout)
        points, sds = start.find(layout, rng)
        self.quadratic = Quadratic.fit(Point(layout, points), self._units)
        last = points[-1]

        self.first_coordinates = np.tile(last, (count, 1))
        shared = {}
        for block in layout.blocks:
            shared[block] = _proposal(self._shared_scores(block, last[None])[0], sds[layout.moved_with[block]])
            self._disperse(block, shared[block].reference.marginals.scale)
        self._logs = likelihood.log_likelihoods(Point(layout, self.first_coordinates))
        self._steps = [_Steps(layout, block, shared[block], self.first_coordinates) for block in layout.blocks]
        self._collapsed: Collapsed | None = None
        self._nestings = {}
        for nesting in spreads.nestings(layout):
            self._nestings[nesting] = _proposal(last[nesting.outer.outer], sds[nesting.outer.outer])

    def _transport(self, block: Block, coordinates: Array) -> Transport:
        return Transport(Conditional(self.quadratic, block, coordinates), Point(self.layout, coordinates))

    def _shared_scores(self, block: Block, coordinates: Array) -> Array:
        return updates.shared_scores(self._transport(block, coordinates))

    def _disperse(self, block: Block, sds: Array) -> None:
        coordinates = self.first_coordinates
        here = self._transport(block, coordinates)
        shared = updates.shared_scores(here)
        shared += DISPERSION * sds * self.rng.standard_normal(shared.shape)
        there, logs = updates.carry(here.conditional, coordinates, shared, here.level_scores())
        is_possible = np.isfinite(updates.log_density_of_scores(there, logs))
        coordinates[is_possible] = there.point.coordinates[is_possible]

    @np.errstate(all="ignore")
    def propose(self, model: emcee.model.Model, state: emcee.State) -> tuple[emcee.State, Array]:
        """Take one step, and return the new state and which walkers moved, which is taken to be all of them."""
        first, *others = self._steps
        if self.layout.is_normal and not others and not first.repeats:
            self._collapsed = self._collapsed or Collapsed(self._transport(first.block, state.coords))
            self._collapsed.update(state.coords, first.shared, self.rng)
        else:
            self._collapsed = None
            self._take_each_in_turn(state.coords)
        return state, np.ones(len(state.coords), bool)

    def _take_each_in_turn(self, coordinates: Array) -> None:
        walkers = updates.Positions(coordinates, self._logs)
        for steps in self._steps:
            transport = self._transport(steps.block, coordinates)
            scores = updates.update_levels(walkers, transport, steps.leaning, self.rng)
            updates.update_shared(walkers, transport, scores, steps.shared, steps.flow, self.rng)
            for _ in range(steps.repeats):
                self._take_further_steps(walkers, steps)
        for nesting, proposal in self._nestings.items():
            nesting.update(Point(self.layout, coordinates), proposal, self.rng)
        self._logs = walkers.logs

    def _take_further_steps(self, walkers: updates.Positions, steps: _Steps) -> None:
        """Interweave centred and non-centred steps. With normal noise, the shared step makes most of them needless."""
        for each in steps.block.terms:
            spreads.update_covariance(walkers.coordinates, each, self.rng)
        if self.layout.is_normal:
            return
        point = Point(self.layout, walkers.coordinates)
        for exchange in steps.exchanges:
            exchange.update(point, self.quadratic.prior_precisions, self.rng)
        updates.redraw_levels(walkers, point, steps.block, self.rng)
        for proposal in steps.stretches:
            updates.stretch(walkers, Point(self.layout, walkers.coordinates), steps.block, proposal, self.rng)

    @np.errstate(all="ignore")
    def reshape(self, draws: Array) -> None:
        """Fit the stand-in and the flows to draws (draw, coordinate). The proposals follow the change of scores."""
        before = [self._shared_scores(steps.block, draws) for steps in self._steps]
        self.quadratic = Quadratic.fit(Point(self.layout, draws), self._units)
        for steps, scores in zip(self._steps, before, strict=True):
            changes = self._shared_scores(steps.block, draws) - scores
            steps.shared.shift(np.nan_to_num(changes).mean(axis=0))
            probe = Probe(Conditional(self.quadratic, steps.block, draws), draws)
            steps.leaning = Leaning.fit(probe)
            if len(steps.block.matrix) <= MOST_COLUMNS:
                steps.flow = Flow.fit(probe)

    def refit(self) -> None:
        """Fit the proposals to the steps since the last call."""
        for steps in self._steps:
            steps.refit()
        for proposal in self._nestings.values():
            proposal.refit()

    @property
    def _proposals(self) -> list[Proposal]:
        proposals = list(self._nestings.values())
        for steps in self._steps:
            proposals += [steps.shared, *steps.stretches]
        return proposals

    def freeze(self) -> None:
        """End all adaptation, so that the steps from now on are those of one Markov chain."""
        for proposal in self._proposals:
            proposal.is_adapting = False

    def thaw(self) -> None:
        """Adapt again, and give every block the further steps for good."""
        for proposal in self._proposals:
            proposal.is_adapting = True
        for steps in self._steps:
            steps.fewest_repeats = 1
            steps.repeats = max(steps.repeats, 1)


def _draws_to_reshape(layout: Layout) -> int:
    """With normal noise the stand-in is exact, so there is nothing to learn."""
    if layout.is_normal:
        return 0
    cells = len(layout.structure.observations.y) + layout.size
    return int(np.clip(MOST_CELLS_TO_RESHAPE / cells, DRAWS_TO_RESHAPE / 3, DRAWS_TO_RESHAPE))


def _proposal(centre: Array, sds: Array) -> Proposal:
    """Return a proposal for outer coordinates that have these sds, and for any scores that follow them."""
    is_score = np.arange(len(centre)) >= len(sds)
    return Proposal(Reference.around(centre, np.append(sds, np.ones(is_score.sum())), is_score))
