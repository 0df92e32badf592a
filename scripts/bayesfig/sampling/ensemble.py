"""Running emcee until its targets are met."""

import logging
from math import ceil

import numpy as np

from bayesfig.arrays import Array, Generator
from bayesfig.density.target import Target
from bayesfig.errors import NotConverged
from bayesfig.models.base import Sampler
from bayesfig.sampling import diagnostics
from bayesfig.sampling.moves import ENSEMBLES
from bayesfig.sampling.walkers import Walkers, correlation_times

progress = logging.getLogger("bayesfig.progress")
Diagnostics = dict[str, dict[str, float]]

WATCHED = 2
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
    return min(map(diagnostics.ess_bulk, _chains(trace[:, :, watched])))


def _failure(found: Diagnostics, settings: Sampler, steps: int) -> NotConverged:
    slowest = min(found, key=lambda name: found[name]["ess_bulk"])
    worst = max(found, key=lambda name: found[name]["r_hat"])
    return NotConverged(
        f"the fit did not converge in {steps:,} steps. '{slowest}' has a bulk ESS of {found[slowest]['ess_bulk']:,.0f} "
        f"(target {settings.ess:,}), and '{worst}' an R-hat of {found[worst]['r_hat']:.3f} (limit {settings.r_hat}). "
        "The posterior may be improper or have several modes: tighten the priors, or raise `sampler: {max_steps: ...}`",
        found,
    )


def sample(target: Target, names: list[str], settings: Sampler, rng: Generator) -> tuple[Array, Diagnostics, dict]:
    """Draws as (parameter, chain, draw), their diagnostics, and how they were made."""
    walkers = Walkers(target, settings.ess, rng)
    time = walkers.warm_up(settings.max_steps // 4)
    warm_up, thin = walkers.steps, max(1, int(time / 2))
    trace = np.empty((0, walkers.count, len(names)))
    wanted = max(0.9 * settings.ess * time / walkers.count / thin, 10)
    while True:
        affordable = (settings.max_steps - walkers.steps) // thin
        more = max(min(ceil(wanted) - len(trace), affordable), 2 if len(trace) else 4)
        free = walkers.advance(more, thin)
        with np.errstate(over="ignore"):
            values = target.to_parameters(free.reshape(-1, free.shape[2]))
        trace = np.concatenate([trace, values.reshape(more, walkers.count, -1)])
        spent = more >= affordable
        ess = _ess_of_slowest(trace) if len(names) > 2 * WATCHED else np.inf
        if ess >= settings.ess or spent:
            draws = _chains(trace)
            found = dict(zip(names, map(diagnostics.convergence, draws), strict=True))
            ess = np.min([entry["ess_bulk"] for entry in found.values()])
            if ess >= settings.ess and all(entry["r_hat"] < settings.r_hat for entry in found.values()):
                return (
                    draws,
                    found,
                    {"walkers": walkers.count, "warm_up": warm_up, "steps": walkers.steps, "thin": thin},
                )
            if spent or not np.isfinite(ess):
                raise _failure(found, settings, walkers.steps)
        progress.info(f"bulk ESS {ess:,.0f} of {settings.ess:,} after {walkers.steps:,} steps")
        wanted = len(trace) * min(1.06 * settings.ess / max(ess, 1), 3) if ess < settings.ess else 1.5 * len(trace)
        if wanted * walkers.count > DRAWS_PER_ESS * max(settings.ess, 2000) and len(trace) >= 8:
            trace, thin, wanted = trace[::-2][::-1], 2 * thin, wanted / 2
