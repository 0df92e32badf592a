"""Running emcee until every parameter meets its targets, or the budget of steps is spent.

    stop when  bulk ESS ≥ ess,  tail ESS ≥ 0.4 · ess  and  R-hat < r_hat

(Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021). Each ensemble is one chain. Its walkers' draws are laid end to
end, so that any estimator of the ESS sees their autocorrelation, and sees a walker that is stuck.
"""

import logging
from contextlib import suppress
from dataclasses import replace
from math import ceil

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import NotConverged, UserError
from bayesfig.inference.sampling.surrogate import BoundBroken, fit_surrogate
from bayesfig.inference.sampling.walkers import Walkers
from bayesfig.inference.sampling.warm_up import (
    POOR_TIME,
    SHORTEST_ROUND,
    correlation_times,
    is_worth_splitting,
    split,
    warm_up,
)
from bayesfig.inference.search import MOST_MODES, major
from bayesfig.inference.settings import TAIL_SHARE, Sampler
from bayesfig.inference.target import ENSEMBLES, FUNNEL, Target
from bayesfig.stats import diagnostics

progress = logging.getLogger("bayesfig.progress")

# By parameter, its `ess_bulk`, `ess_tail` and `r_hat`.
Diagnostics = dict[str, dict[str, float]]

# One warm-up may take this share of `max_steps`, which leaves most of them to sample with even after two restarts.
WARM_UP_SHARE = 0.15
MOST_RESTARTS = 2
# A run that reaches less than this share of the ESS that its warm-up promised has met something new.
BROKEN_PROMISE = 0.4
# The first stretch of a run, and each later one, aims this far past the target, since a near miss costs a diagnosis.
FIRST_MARGIN = 1.1
LATER_MARGIN = 1.06
# The operations that it takes to keep and diagnose one parameter of one draw.
KEEPING_COST = 40
# A run keeps at least this many draws of each walker, so that their autocorrelation can be seen.
FEWEST_KEPT = 10
# A stretch at most triples the run, since a low ESS is a rough guide. Where only R-hat fails, it adds half.
MOST_GROWTH = 3
GROWTH_FOR_R_HAT = 1.5
# Past this many draws for each effective one, the run is thinned to save memory. A small run never is.
DRAWS_PER_ESS = 8
SMALL_ESS = 2000
# A run that falls short is diagnosed on its slowest few parameters, as judged from its last steps.
SLOWEST_DIAGNOSED = 3
STEPS_TO_JUDGE_SLOWEST = 20


def sample(target: Target, names: list[str], settings: Sampler, rng: Generator) -> tuple[Array, Diagnostics, dict]:
    """Return draws as (parameter, chain, draw), their diagnostics, and how they were made.

    Raises `NotConverged` if the targets are not met within `max_steps`.
    """
    if len(major(target.modes)) > MOST_MODES:
        raise UserError(
            f"the posterior has more than {MOST_MODES} separate modes, or is a narrow and curved ridge, so its parts "
            "cannot be weighed against each other. Rule some out with tighter priors or bounds, or simplify the model"
        )
    target = replace(target, modes=target.modes[:MOST_MODES])
    surrogate = fit_surrogate(target, settings.ess, rng)
    if surrogate and surrogate.is_useful:
        with suppress(BoundBroken, NotConverged):
            draws, found, effort = _sample(surrogate.target, names, settings, rng)
            return draws, found, effort | {"surrogate_degree": surrogate.polynomial.degree}
    return _sample(target, names, settings, rng)


def _sample(target: Target, names: list[str], settings: Sampler, rng: Generator) -> tuple[Array, Diagnostics, dict]:
    walkers = Walkers(target, settings.ess, rng)
    run = _Run(walkers, settings, len(names))
    restarts = 0
    while True:
        latest = run.extend()
        found = _diagnose(run, names)
        ess = min(_ess_reached(entry) for entry in found.values())
        r_hat_is_met = all(entry["r_hat"] < settings.r_hat for entry in found.values())
        if ess >= settings.ess and r_hat_is_met:
            effort = {"walkers": walkers.count, "warm_up": run.warm_up_steps, "steps": walkers.steps, "thin": run.thin}
            effort["divergences"] = run.divergences
            return run.draws.reshape(len(names), ENSEMBLES, -1), found, effort
        if run.is_spent:
            raise _failure(found, settings, walkers)
        progress.info(f"ESS {ess:,.0f} of {settings.ess:,} after {walkers.steps:,} steps")
        time = run.kept * walkers.count / max(ess, 1)
        is_poor = ess < BROKEN_PROMISE * settings.ess and time * run.thin > POOR_TIME
        is_first_stretch = run.kept == len(latest)
        if is_poor and is_first_stretch and restarts < MOST_RESTARTS and walkers.steps < settings.max_steps / 2:
            # The warm-up missed something that these draws have found. They become more warm-up.
            walkers.refit(latest, time / 2)
            if is_worth_splitting(walkers, time * run.thin):
                split(walkers, latest, time / 2)
            walkers.favour_local_moves()
            run = _Run(walkers, settings, len(names))
            restarts += 1
        else:
            run.plan_next_stretch(ess)


class _Run:
    """A warm-up, and then draws that are taken in stretches with no more adaptation."""

    def __init__(self, walkers: Walkers, settings: Sampler, parameter_count: int) -> None:
        self.walkers = walkers
        self.settings = settings
        time = warm_up(walkers, max(int(WARM_UP_SHARE * settings.max_steps), SHORTEST_ROUND))
        self.warm_up_steps = walkers.steps
        self.divergences = 0
        self.thin = max(1, min(_cheapest_thinning(walkers, time), self.steps_left // FEWEST_KEPT))
        draws_needed = settings.ess * _thinned_time(time, self.thin)
        self.wanted = max(FIRST_MARGIN * draws_needed / walkers.count, FEWEST_KEPT)
        self.draws = np.empty((parameter_count, walkers.count, 0))  # (parameter, walker, step)

    @property
    def kept(self) -> int:
        """The number of draws of each walker so far."""
        return self.draws.shape[2]

    @property
    def steps_left(self) -> int:
        """The steps that remain of the budget."""
        return self.settings.max_steps - self.walkers.steps

    @property
    def is_spent(self) -> bool:
        """Whether the budget cannot pay for another draw."""
        return self.steps_left < self.thin

    def extend(self) -> Array:
        """Take the next stretch of draws, and return its trace as (step, walker, coordinate)."""
        more = max(ceil(self.wanted) - self.kept, 2)
        more = min(more, self.steps_left // self.thin)
        trace = self.walkers.advance(more, self.thin)
        self.divergences += self.walkers.divergences
        size, count, kept = self.draws.shape
        target = self.walkers.target
        draws = np.empty((size, count, kept + more))
        draws[:, :, :kept] = self.draws
        at_once = max(self.walkers.batch_points // more, 1)
        for first in range(0, count, at_once):
            some = slice(first, first + at_once)
            points = trace[:, some].swapaxes(0, 1).reshape(-1, target.size)
            with np.errstate(over="ignore"):
                draws[:, some, kept:] = target.to_parameters(points).T.reshape(size, -1, more)
        self.draws = draws
        return trace

    def plan_next_stretch(self, ess: float) -> None:
        """Decide how long the run must be, given the ESS that it has reached, and thin it if that is very long."""
        goal = self.settings.ess
        growth = GROWTH_FOR_R_HAT
        if ess < goal:
            growth = min(LATER_MARGIN * goal / max(ess, 1), MOST_GROWTH)
        self.wanted = growth * self.kept
        is_large = self.wanted * self.walkers.count > DRAWS_PER_ESS * max(goal, SMALL_ESS)
        if is_large and self.kept >= FEWEST_KEPT and self.steps_left >= 2 * self.thin:
            first = (self.kept - 1) % 2  # The latest draw stays, so the spacing is even.
            self.draws = self.draws[:, :, first::2]
            self.thin *= 2
            self.wanted /= 2


def _thinned_time(time: float, thin: int) -> float:
    """Return the correlation time of every `thin`th step, if the correlation decays geometrically."""
    correlation = ((time - 1) / (time + 1)) ** thin
    return (1 + correlation) / (1 - correlation)


def _cheapest_thinning(walkers: Walkers, time: float) -> int:
    """Return the thinning that takes least work, of those that keep no more than a few draws for each effective one."""
    keeping = KEEPING_COST * walkers.target.size
    choices = range(max(int(time / 2), 1), ceil(time) + 1)
    return min(choices, key=lambda thin: _thinned_time(time, thin) * (thin * walkers.step_cost + keeping))


def _ess_reached(entry: dict[str, float]) -> float:
    """Return the highest target for the bulk ESS that one parameter's bulk and tails both meet."""
    return min(entry["ess_bulk"], entry["ess_tail"] / TAIL_SHARE)


def _diagnose(run: _Run, names: list[str]) -> Diagnostics:
    """Return the diagnostics of every parameter, or only of enough of them to show that the run must go on."""
    times = correlation_times(run.draws[:, :, -STEPS_TO_JUDGE_SLOWEST:].T)
    found: Diagnostics = {}
    falls_short = False
    for index in np.argsort(-times):
        entry = diagnostics.convergence(run.draws[index].reshape(ENSEMBLES, -1))
        found[names[index]] = entry
        falls_short = falls_short or _ess_reached(entry) < run.settings.ess
        if falls_short and len(found) >= SLOWEST_DIAGNOSED and not run.is_spent:
            break
    return {name: found[name] for name in names if name in found}


def _failure(found: Diagnostics, settings: Sampler, walkers: Walkers) -> NotConverged:
    slowest = min(found, key=lambda name: _ess_reached(found[name]))
    least_mixed = max(found, key=lambda name: found[name]["r_hat"])
    modes = walkers.target.modes
    if not modes[0].converged:
        cause = f"The density has no smooth peak. {FUNNEL}. Declare any bounds that it has"
    elif len(modes) > 1:
        cause = f"The posterior has {len(modes)} modes, whose weights are not yet known: tighten the priors"
    else:
        cause = "The posterior may be improper, or have a funnel or a curved ridge: tighten the priors"
    return NotConverged(
        f"the fit did not converge in {walkers.steps:,} steps. "
        f"'{slowest}' has a bulk ESS of {found[slowest]['ess_bulk']:,.0f} (target {settings.ess:,}) "
        f"and a tail ESS of {found[slowest]['ess_tail']:,.0f} (target {settings.tail_ess:,.0f}), "
        f"and '{least_mixed}' an R-hat of {found[least_mixed]['r_hat']:.3f} (limit {settings.r_hat}). "
        f"{cause}, or raise `sampler: {{max_steps: ...}}`",
        found,
    )
