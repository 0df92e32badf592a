"""Running emcee until its targets are met."""

import logging
from math import ceil

import numpy as np

from bayesfig.arrays import CELLS_IN_CACHE, Array, Generator
from bayesfig.density.target import Target
from bayesfig.errors import NotConverged
from bayesfig.models.base import Sampler
from bayesfig.sampling import diagnostics
from bayesfig.sampling.moves import ENSEMBLES
from bayesfig.sampling.walkers import Walkers, correlation_times

progress = logging.getLogger("bayesfig.progress")
Diagnostics = dict[str, dict[str, float]]

WATCHED = 2
RESTARTS = 2
DRAWS_PER_ESS = 8  # past this many, the draws are thinned


def _chains(trace: Array) -> Array:
    """(step, walker, parameter) to (parameter, ensemble, draw).

    Each walker's steps stay together, so that any ESS estimator sees their autocorrelation.
    """
    return np.ascontiguousarray(trace.T).reshape(trace.shape[2], ENSEMBLES, -1)


def _ess_of_slowest(trace: Array) -> float:
    """Ranking every parameter takes long, so those that look slowest are tried first."""
    with np.errstate(all="ignore"):
        watched = np.argsort(-correlation_times(trace[-50:]))[:WATCHED]
    return min(diagnostics.convergence(chains)["ess_bulk"] for chains in _chains(trace[:, :, watched]))


def _failure(found: Diagnostics, settings: Sampler, steps: int) -> NotConverged:
    slowest = min(found, key=lambda name: found[name]["ess_bulk"])
    worst = max(found, key=lambda name: found[name]["r_hat"])
    return NotConverged(
        f"the fit did not converge in {steps:,} steps. '{slowest}' has a bulk ESS of {found[slowest]['ess_bulk']:,.0f} "
        f"(target {settings.ess:,}), and '{worst}' an R-hat of {found[worst]['r_hat']:.3f} (limit {settings.r_hat}). "
        "The posterior may be improper or have several modes: tighten the priors, or raise `sampler: {max_steps: ...}`",
        found,
    )


class _Run:
    """Draws taken after a warm-up, during which nothing adapts."""

    def __init__(self, walkers: Walkers, settings: Sampler) -> None:
        self.walkers, self.settings = walkers, settings
        time = walkers.warm_up(walkers.steps + settings.max_steps // 8)
        self.warm_up, self.thin = walkers.steps, max(1, int(time / 2))
        self.wanted = max(1.1 * settings.ess * time / walkers.count / self.thin, 10)
        self.latest: Array = np.empty(0)  # the last stretch, in the target's coordinates
        self.trace: Array = np.empty(0)  # all of it, as parameters

    def extend(self) -> bool:
        """Whether the budget is now spent."""
        walkers, affordable = self.walkers, (self.settings.max_steps - self.walkers.steps) // self.thin
        more = max(min(ceil(self.wanted) - len(self.trace), affordable), 2 if len(self.trace) else 4)
        self.latest = walkers.advance(more, self.thin)
        with np.errstate(over="ignore"):
            blocks = np.array_split(
                self.latest.reshape(-1, self.latest.shape[2]), 1 + self.latest.size // CELLS_IN_CACHE
            )
            values = np.concatenate(list(map(walkers.target.to_parameters, blocks))).reshape(self.latest.shape)
        self.trace = np.concatenate([self.trace, values]) if len(self.trace) else values
        return more >= affordable

    def aim(self, ess: float) -> None:
        """At the target, given the ESS so far. Once that is met, it is R-hat that needs more."""
        goal, kept = self.settings.ess, len(self.trace)
        self.wanted = kept * (min(1.06 * goal / max(ess, 1), 3) if ess < goal else 1.5)
        if self.wanted * self.walkers.count > DRAWS_PER_ESS * max(goal, 2000) and kept >= 8:
            self.trace, self.thin, self.wanted = self.trace[::-2][::-1], 2 * self.thin, self.wanted / 2


def sample(target: Target, names: list[str], settings: Sampler, rng: Generator) -> tuple[Array, Diagnostics, dict]:
    """Draws as (parameter, chain, draw), their diagnostics, and how they were made."""
    walkers = Walkers(target, settings.ess, rng)
    run, restarts = _Run(walkers, settings), 0
    while True:
        spent = run.extend()
        ess = _ess_of_slowest(run.trace) if len(names) > 2 * WATCHED else np.inf
        if ess >= settings.ess or spent:
            draws = _chains(run.trace)
            found = dict(zip(names, map(diagnostics.convergence, draws), strict=True))
            ess = min(entry["ess_bulk"] for entry in found.values())
            if ess >= settings.ess and all(entry["r_hat"] < settings.r_hat for entry in found.values()):
                effort = {"walkers": walkers.count, "warm_up": run.warm_up, "steps": walkers.steps, "thin": run.thin}
                return draws, found, effort
            if spent:
                raise _failure(found, settings, walkers.steps)
        progress.info(f"bulk ESS {ess:,.0f} of {settings.ess:,} after {walkers.steps:,} steps")
        time = len(run.trace) * walkers.count / max(ess, 1)
        if ess < 0.4 * settings.ess and time > 8 and restarts < RESTARTS and len(run.trace) == len(run.latest):
            # The warm-up missed something that these draws have found. They become more warm-up.
            walkers.refit(run.latest, time / 2)
            walkers.go_local()
            run, restarts = _Run(walkers, settings), restarts + 1
        else:
            run.aim(ess)
