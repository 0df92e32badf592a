"""Running emcee with a move that a model supplies, for posteriors of up to hundreds of thousands of parameters.

The stopping rule is that of `ensemble`, with one difference. The effects of a very large term need a bulk ESS of only
1,000, and are kept at only some of the steps, each with all the other parameters at that step.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil
from typing import Protocol

import emcee
import numpy as np

from bayesfig.core.arrays import CELLS_IN_CACHE, Array, spread
from bayesfig.core.errors import NotConverged
from bayesfig.inference.sampling.crank_nicolson import slowest_time
from bayesfig.inference.settings import TAIL_SHARE, Sampler
from bayesfig.inference.target import ENSEMBLES
from bayesfig.stats import diagnostics
from bayesfig.stats.draws import DIAGNOSTICS, Draws, Parameter

progress = logging.getLogger("bayesfig.progress")

THINNED_ESS = 1_000
# Independent draws must number about this many times the target for the least of 200,000 estimates to reach it, and
# this over the allowed excess of R-hat for the greatest to stay under it.
DRAWS_PER_THINNED_ESS = 2.2
DRAWS_PER_R_HAT = 22
MOST_THINNED_DRAWS = 10_000
# They are independent only if they are this many steps apart, since a level now and then refuses a step.
STEPS_BETWEEN_THINNED = 3
# Thinned draws are kept in single precision, unless a parameter is more than this many of its sds from zero.
FARTHEST_IN_SINGLE = 10_000

# The warm-up may take this share of `max_steps`. Its first round has this many steps, and each is half as long again,
# or only a little longer while the walkers are still on their way.
WARM_UP_SHARE = 0.25
FIRST_ROUND = 8
ROUND_GROWTH = 1.5
GROWTH_WHILE_DRIFTING = 1.2
FEWEST_ROUNDS = 4
# The last round must be this many correlation times long, and worth this many draws. No mean may drift by this many
# standard errors in it.
TIMES_TO_FORGET = 6
ESS_TO_FIT = 200
DRIFT_ERRORS = 4.5

# A stretch aims this far past the target, and at most triples the run. Where more than an ESS fails, it adds a third.
MARGIN = 1.05
MOST_GROWTH = 3
GROWTH_FOR_OTHERS = 1.33
FEWEST_KEPT = 10
# Keeping one draw in each correlation time wastes a quarter of the steps. Past this many parameters, the memory and
# the time that it saves are worth more.
MANY_PARAMETERS = 100
# Past this many draws for each effective one, the run is thinned to save memory.
DRAWS_PER_ESS = 4
STEPS_BETWEEN_REPORTS = 500


class AdaptiveMove(Protocol):
    """An emcee move that updates every coordinate, and that can learn from the warm-up."""

    first_coordinates: Array  # (walker, coordinate), with the walkers of an ensemble consecutive
    draws_to_reshape: int  # about how many `reshape` wants after each round of the warm-up but the last, or 0

    def reshape(self, draws: Array) -> None:
        """Fit its own coordinates to a few draws, which are (draw, coordinate)."""

    def refit(self) -> None:
        """Fit its proposals to the steps since the last call."""

    def freeze(self) -> None:
        """End all adaptation."""

    def thaw(self) -> None:
        """Adapt again, and with more care, as the draws since it was frozen have mixed poorly."""


@dataclass(frozen=True)
class Readout:
    """What the coordinates stand for. Both functions take (walker, coordinate), and give (walker, parameter)."""

    parameters: list[Parameter]
    is_thinned: Array  # (parameter,)
    watched: int  # how many of the first coordinates are shared by all the rows, and so mix most slowly
    everything: Callable[[Array], Array]
    unthinned: Callable[[Array], Array]
    defined: int = 0  # how many of the last parameters only follow from the others

    @property
    def is_sampled(self) -> Array:
        """A mask of the parameters that must meet the targets, as (parameter,). A defined one may never vary."""
        return np.arange(len(self.parameters)) < len(self.parameters) - self.defined


def sample(move: AdaptiveMove, readout: Readout, settings: Sampler) -> Draws:
    """Return the draws with their diagnostics, or raise `NotConverged` if `max_steps` are not enough."""
    chains = _Chains(move)
    warm_up_steps = int(WARM_UP_SHARE * settings.max_steps)
    run = _Run(chains, readout, settings, _warm_up(chains, readout.watched, FIRST_ROUND, warm_up_steps))
    has_restarted = False
    while True:
        run.extend()
        growth = run.diagnose()
        if growth is None:
            return run.draws()
        if chains.steps + run.thin > settings.max_steps:
            raise run.failure()
        if growth >= MOST_GROWTH and not has_restarted and chains.steps < warm_up_steps:
            # The warm-up missed something that these draws have found. They become more warm-up.
            has_restarted = True
            first_round = run.warm_up_steps / 2
            del run
            move.thaw()
            run = _Run(chains, readout, settings, _warm_up(chains, readout.watched, first_round, 2 * warm_up_steps, 2))
        else:
            run.plan_next_stretch(growth)


class _Chains:
    """The walkers' state, and the count of their steps."""

    def __init__(self, move: AdaptiveMove) -> None:
        self.move = move
        self.count, size = move.first_coordinates.shape
        self.steps = 0
        # The move works out its own acceptance ratios, level by level, so emcee needs no density from it.
        self._sampler = emcee.EnsembleSampler(self.count, size, None, moves=move)
        self._state = emcee.State(move.first_coordinates, log_prob=np.zeros(self.count))

    def advance(self, kept: int, thin: int = 1) -> Iterator[Array]:
        """Take `kept · thin` steps, and yield the coordinates after every `thin`th. The next step overwrites them."""
        states = self._sampler.sample(
            self._state, iterations=kept, thin_by=thin, store=False, skip_initial_state_check=True
        )
        for state in states:
            self._state = state
            self.steps += thin
            yield state.coords


def _warm_up(chains: _Chains, watched: int, steps: float, last_step: int, fewest_rounds: int = FEWEST_ROUNDS) -> float:
    """Adapt the move in rounds that grow from this many steps, and return the correlation time of the last."""
    time = 1.0
    rounds = 0
    while chains.steps + steps <= last_step:
        trace = np.empty((int(steps), chains.count, watched))
        snapshots = len(trace) - 1 - spread(len(trace) // 2, ceil(chains.move.draws_to_reshape / chains.count))
        draws = []
        for step, coordinates in enumerate(chains.advance(len(trace))):
            trace[step] = coordinates[:, :watched]
            if step in snapshots:
                draws.append(coordinates[spread(chains.count, chains.move.draws_to_reshape)])
        rounds += 1
        time = slowest_time(trace)
        chains.move.refit()
        is_drifting = _is_drifting(trace, time)
        steps *= GROWTH_WHILE_DRIFTING if is_drifting else ROUND_GROWTH
        is_long = len(trace) >= TIMES_TO_FORGET * time and len(trace) * chains.count >= ESS_TO_FIT * time
        has_settled = rounds >= fewest_rounds and is_long and not is_drifting
        if has_settled or chains.steps + steps > last_step:
            break
        if draws:
            chains.move.reshape(np.vstack(draws))
    chains.move.freeze()
    return time


def _is_drifting(trace: Array, time: float) -> bool:
    """Return whether some coordinate's mean differs between the halves of a trace (step, walker, coordinate)."""
    earlier, later = np.array_split(trace, 2)
    steps, walkers, _ = trace.shape
    errors = later.std(axis=(0, 1)) * np.sqrt(4 * time / (steps * walkers))
    drifts = np.abs(later.mean(axis=(0, 1)) - earlier.mean(axis=(0, 1)))
    return bool((drifts > DRIFT_ERRORS * errors).any())


class _Run:
    """Draws that are taken in stretches after the warm-up. Arrays of them are (parameter, walker, draw).

    `unthinned` has every kept draw of the parameters that are not thinned. `paired` has a fixed number of draws of all
    the parameters, and `positions` says which of the kept draws those are. As the run grows, they are spread out anew.
    """

    def __init__(self, chains: _Chains, readout: Readout, settings: Sampler, time: float) -> None:
        self.chains = chains
        self.readout = readout
        self.settings = settings
        self.warm_up_steps = chains.steps
        self.thinned_ess = min(settings.ess, THINNED_ESS)
        self.slots = 0
        if readout.is_thinned.any():
            needed = max(DRAWS_PER_THINNED_ESS * self.thinned_ess, DRAWS_PER_R_HAT / (settings.r_hat - 1))
            self.slots = 2 * ceil(min(needed, MOST_THINNED_DRAWS) / chains.count / 2)
        thin = int(time / 2)
        if np.count_nonzero(~readout.is_thinned) > MANY_PARAMETERS:
            thin = round(time)
        self.thin = max(1, min(thin, (settings.max_steps - chains.steps) // FEWEST_KEPT))
        for_slots = self.slots * max(STEPS_BETWEEN_THINNED / self.thin, 1)
        self.wanted = max(MARGIN * settings.ess * max(time / self.thin, 1) / chains.count, for_slots, FEWEST_KEPT)
        self.unthinned = np.empty((np.count_nonzero(~readout.is_thinned), chains.count, 0))
        self.paired = np.empty((len(readout.parameters), chains.count, 0))
        self.positions = np.empty(0, int)
        self.found = np.full((len(readout.parameters), len(DIAGNOSTICS)), np.nan)

    @property
    def kept(self) -> int:
        """The number of draws of each walker so far."""
        return self.unthinned.shape[2]

    def extend(self) -> None:
        """Take the next stretch of draws."""
        more = max(ceil(self.wanted) - self.kept, 2)
        more = min(more, (self.settings.max_steps - self.chains.steps) // self.thin)
        slot = self._free_slots(more)
        latest = np.empty((more, self.chains.count, len(self.unthinned)))
        for index, coordinates in enumerate(self.chains.advance(more, self.thin)):
            latest[index] = self.readout.unthinned(coordinates)
            if slot < len(self.positions) and self.positions[slot] == self.kept + index:
                self._pair(slot, self.readout.everything(coordinates))
                slot += 1
            if self.chains.steps % STEPS_BETWEEN_REPORTS < self.thin:
                progress.info(f"{self.kept + index + 1:,} of {self.kept + more:,} draws of each walker")
        self.unthinned = np.concatenate([self.unthinned, latest.T], axis=2)

    def _free_slots(self, more: int) -> int:
        """Give the next `more` draws their share of the slots, and return the first that is theirs."""
        staying = spread(len(self.positions), max(self.slots * self.kept // (self.kept + more), self.slots - more))
        at_once = max(CELLS_IN_CACHE // max(self.paired[0].size, 1), 1)
        for start in range(0, len(self.paired) if staying.size else 0, at_once):
            rows = self.paired[start : start + at_once]
            rows[:, :, : len(staying)] = rows[:, :, staying]
        coming = self.kept + more - 1 - spread(more, self.slots - len(staying))[::-1]
        self.positions = np.concatenate([self.positions[staying], coming])
        return len(staying)

    def _pair(self, slot: int, values: Array) -> None:
        if not self.paired.size:
            is_near_zero = np.abs(values.mean(axis=0)) < FARTHEST_IN_SINGLE * values.std(axis=0)
            precision = np.float32 if is_near_zero.all() else np.float64
            self.paired = np.empty((*values.T.shape, len(self.positions)), precision)
        self.paired[:, :, slot] = values.T

    def diagnose(self) -> float | None:
        """Return how many times as long the run must be, or None if it has met all its targets.

        The scalars come first, since they are the likeliest to fall short, and the vectors take long to diagnose.
        """
        self.found[:] = np.nan
        is_thinned = self.readout.is_thinned
        is_scalar = np.array([parameter.level is None for parameter in self.readout.parameters])
        among_unthinned = np.cumsum(~is_thinned) - 1
        for chosen in (is_scalar, ~is_scalar & ~is_thinned):
            indices = np.flatnonzero(chosen & self.readout.is_sampled)
            self.found[indices] = diagnostics.of_many(_by_chain(self.unthinned), among_unthinned[indices])
            if not self._meets_targets():
                return max(MARGIN / max(np.nanmin(self._shares_reached()), 1 / MOST_GROWTH), 1)
        indices = np.flatnonzero(is_thinned & self.readout.is_sampled)
        self.found[indices] = diagnostics.of_many(_by_chain(self.paired), indices)
        if not self._meets_targets():
            return 1
        # Thinned quantities are diagnosed nowhere else, so the defined ones are here, for the record.
        defined = np.flatnonzero(is_thinned & ~self.readout.is_sampled)
        indices = np.array([index for index in defined if np.ptp(self.paired[index]) > 0], int)
        self.found[indices] = diagnostics.of_many(_by_chain(self.paired), indices)
        return None

    def _shares_reached(self) -> Array:
        """Return the share of its target that each parameter's bulk and tails have both reached, or NaN."""
        bulk, tail, _, _ = self.found.T
        targets = np.where(self.readout.is_thinned, self.thinned_ess, self.settings.ess)
        return np.minimum(bulk, tail / TAIL_SHARE) / targets

    def _meets_targets(self) -> bool:
        _, _, r_hats, _ = self.found.T
        return not ((self._shares_reached() < 1) | (r_hats >= self.settings.r_hat)).any()

    def plan_next_stretch(self, growth: float) -> None:
        """Lengthen the run, and thin it if it would be very long."""
        if growth <= MARGIN:
            growth = GROWTH_FOR_OTHERS
        self.wanted = growth * self.kept
        is_long = self.wanted * self.chains.count > DRAWS_PER_ESS * max(self.settings.ess, THINNED_ESS)
        if is_long and not self.slots and self.chains.steps + 2 * self.thin <= self.settings.max_steps:
            self.unthinned = self.unthinned[:, :, (self.kept - 1) % 2 :: 2]
            self.thin *= 2
            self.wanted /= 2

    def _diagnostics(self) -> dict[str, dict[str, float]]:
        found = {}
        for index in np.flatnonzero(~np.isnan(self.found[:, 0])):
            found[self.readout.parameters[index].name] = dict(zip(DIAGNOSTICS, self.found[index].tolist(), strict=True))
        return found

    def draws(self) -> Draws:
        """Return the draws, with their diagnostics and how they were made."""
        chains = self.chains
        effort: dict = {
            "walkers": chains.count,
            "warm_up": self.warm_up_steps,
            "steps": chains.steps,
            "thin": self.thin,
        }
        parameters = self.readout.parameters
        found = self._diagnostics()
        if not self.slots:
            return Draws(parameters, _by_chain(self.unthinned), diagnostics=found, about=effort)
        others = [parameters[index] for index in np.flatnonzero(~self.readout.is_thinned)]
        numbers = self.kept * np.arange(chains.count // ENSEMBLES)[:, None] + self.positions
        thinned = dict.fromkeys(parameters[index].variable for index in np.flatnonzero(self.readout.is_thinned))
        effort["thinned"] = list(thinned)
        unthinned = Draws(others, _by_chain(self.unthinned))
        return Draws(
            parameters,
            _by_chain(self.paired),
            diagnostics=found,
            about=effort,
            unthinned=unthinned,
            numbers=numbers.ravel(),
        )

    def failure(self) -> NotConverged:
        """Return the error that names the slowest parameter."""
        shares = self._shares_reached()
        slowest = int(np.nanargmin(shares))
        bulk, tail, r_hats, _ = self.found.T
        least_mixed = int(np.nanargmax(r_hats))
        target = self.thinned_ess if self.readout.is_thinned[slowest] else self.settings.ess
        return NotConverged(
            f"the fit did not converge in {self.chains.steps:,} steps. "
            f"'{self.readout.parameters[slowest].name}' has a bulk ESS of {bulk[slowest]:,.0f} (target {target:,}) "
            f"and a tail ESS of {tail[slowest]:,.0f} (target {TAIL_SHARE * target:,.0f}), and "
            f"'{self.readout.parameters[least_mixed].name}' an R-hat of {r_hats[least_mixed]:.3f} "
            f"(limit {self.settings.r_hat}). The data may say little about how the groups differ: tighten the priors, "
            "drop a term, or raise `sampler: {max_steps: ...}`",
            self._diagnostics(),
        )


def _by_chain(draws: Array) -> Array:
    """Return draws with the walkers of each ensemble laid end to end, as (parameter, chain, draw)."""
    parameters, walkers, length = draws.shape
    return draws.reshape(parameters, ENSEMBLES, walkers * length // ENSEMBLES)
