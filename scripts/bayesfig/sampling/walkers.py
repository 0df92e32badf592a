"""Four ensembles of walkers, and the warm-up that fits the moves to the posterior."""

import emcee
import numpy as np

from bayesfig.arrays import Array, Generator
from bayesfig.density.target import Target
from bayesfig.errors import UserError
from bayesfig.sampling import moves
from bayesfig.sampling.approximation import Approximation
from bayesfig.sampling.moves import ENSEMBLES

MOST_KICKS = 24
LOCAL_SHARE = 0.06


def correlation_times(trace: Array) -> Array:
    """Steps per independent draw of each coordinate of a (step, walker, coordinate) trace, judged from lag one."""
    jumps = (np.diff(trace, axis=0) ** 2).mean(axis=(0, 1))
    return np.maximum(4 * trace.var(axis=(0, 1)) / np.maximum(jumps, 1e-300) - 1, 1)


class Walkers:
    """One emcee sampler moves all the ensembles, for speed. No move lets one ensemble see another."""

    def __init__(self, target: Target, ess: int, rng: Generator) -> None:
        self.target, self.rng = target, rng
        self.approximation = Approximation.at(target.peaks)
        self.kicks = 0  # none: the independence move does the work
        self.local_share = LOCAL_SHARE
        self.steps = 0
        # Many walkers share emcee's cost per step, but each one has to be warmed up.
        self.count = ENSEMBLES * (64 if target.cost < 1000 and ess >= 5000 else 16 if target.cost > 20_000 else 32)
        self.state = self._dispersed()

    def _dispersed(self) -> emcee.State:
        peak = self.target.peaks[0]
        points = self.approximation.draw(self.count, self.rng)
        if len(self.target.peaks) == 1:
            points += (points - peak.centre) / np.sqrt(len(peak.centre))
        for _ in range(60):
            heights = self.target.log_density(points)
            if not (lost := heights < self._floor(peak.height)).any():
                seeded = np.random.RandomState(self.rng.integers(2**32))
                return emcee.State(points, log_prob=heights, random_state=seeded.get_state())
            points[lost] = (points[lost] + peak.centre) / 2
        raise UserError("the density is not finite around its peak; declare the bounds of each parameter")

    def _floor(self, height: float) -> float:
        """A log density so low that a walker there is stranded, not exploring."""
        return height - 40 - 3 * len(self.target.peaks[0].centre)

    def _moves(self) -> list[tuple[emcee.moves.Move, float]]:
        independence = moves.independence(self.approximation, self.rng)
        if not (self.kicks and self.target.gradient):
            return [(independence, 1 - self.local_share), (moves.Differential(), self.local_share)]
        hamiltonian = moves.hamiltonian(self.target.gradient, self.approximation.components[0], self.kicks, self.rng)
        share = 0.5 if len(self.target.peaks) > 1 else LOCAL_SHARE
        return [(hamiltonian, 1 - share), (independence, share)]

    def advance(self, kept: int, thin: int = 1) -> Array:
        """The next `kept` positions, `thin` steps apart, as (step, walker, coordinate)."""
        size = self.state.coords.shape[1]
        sampler = emcee.EnsembleSampler(self.count, size, self.target.log_density, moves=self._moves(), vectorize=True)
        trace = np.empty((kept, self.count, size))
        states = sampler.sample(self.state, iterations=kept, thin_by=thin, store=False, skip_initial_state_check=True)
        for step, self.state in enumerate(states):
            trace[step] = self.state.coords
        self.steps += kept * thin
        return trace

    def _tune_moves(self, acceptance: float) -> bool:
        """Whether anything had to change."""
        before = self.kicks, self.local_share
        if not self.target.gradient:
            self.local_share = LOCAL_SHARE if acceptance > 0.6 else 0.5
        elif acceptance < (0.66 if self.kicks else 0.52):
            self.kicks = min(self.kicks + 1 + self.kicks // 2, MOST_KICKS)
        return before != (self.kicks, self.local_share)

    def warm_up(self, most_steps: int) -> float:
        """Adapt in rounds until one round is long enough to forget its start and shows no drift.

        Returns the correlation time. Nothing adapts afterwards.
        """
        length, time = 4, 1.0
        for round_number in range(14):
            thin = 1 + length // 100
            trace = self.advance(length // thin, thin)
            early, late = np.array_split(trace, 2)
            time = thin * float(correlation_times(trace).max())
            self.approximation = self.approximation.refitted(
                trace[1:].reshape(-1, trace.shape[2]), min(max(thin / time, 1 / len(trace)), 1)
            )
            acceptance = float((np.diff(trace[:, :, 0], axis=0) != 0).mean())
            retuned = (round_number > 0 or acceptance < 0.3) and thin == 1 and self._tune_moves(acceptance)
            shifts = late.mean(axis=0) - early.mean(axis=0)
            drifting = (np.abs(shifts.mean(axis=0)) > 4.5 * shifts.std(axis=0) / np.sqrt(self.count)).any()
            if (round_number > 0 and length >= 3 * time and not (retuned or drifting)) or self.steps > most_steps:
                break
            length = 6 if retuned and round_number < 8 else int(np.clip(3.5 * time, length + 4, 2 * length))
        return time
