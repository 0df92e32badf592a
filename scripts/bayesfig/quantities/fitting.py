"""From a model and its data to draws, by whichever method it declares."""

from collections.abc import Mapping
from dataclasses import replace
from math import nan

import numpy as np

from bayesfig.core.arrays import Array, Generator, generator, keep_freed_memory
from bayesfig.core.errors import UserError
from bayesfig.data.table import Table
from bayesfig.inference import grid
from bayesfig.models.base import TEACHING_METHODS, Model, Problem
from bayesfig.quantities import teaching_methods
from bayesfig.quantities.derived import Derivation
from bayesfig.stats import diagnostics
from bayesfig.stats.draws import Draws
from bayesfig.stats.summaries import Marginal
from bayesfig.stats.summaries.sources import require_finite

# Enough for a smooth curve of a prior, at next to no cost.
PRIOR_DRAWS = 2_000
# With very many groups there are fewer, so as to fill about this many cells, but enough for a predictive check.
PRIOR_CELLS = 2_000_000
FEWEST_PRIOR_DRAWS = 100
# Independent draws are dealt into this many chains, since ArviZ's diagnostics want several.
CHAINS = 4


def fit(model: Model, problem: Problem, rng: Generator, tables: Mapping[str, Table] | None = None) -> Draws:
    """Return the posterior draws of the parameters and the derived quantities, which may predict `tables`."""
    if model.solved_by == "emcee":
        keep_freed_memory()
        draws = problem.sample(model.stopping_rule, rng)
    elif model.solved_by == "metropolis":
        draws = teaching_methods.demonstrate(model, problem, rng)
    elif model.solved_by == "quadratic":
        normal = teaching_methods.approximate(model, problem, rng)
        draws = _independent(problem, normal.marginals, normal.draws)
        draws.about["notes"] = normal.notes
        draws.about["impossible"] = normal.impossible
    else:
        draws = _independent(problem, *_solve(model, problem, rng))
    draws.about["method"] = model.solved_by
    draws.about["priors"] = problem.priors
    return Derivation(model, problem, tables).extend(draws, rng)


def complete_fit(model: Model, problem: Problem, rng: Generator, tables: Mapping[str, Table] | None = None) -> Draws:
    """Fit a model, and add all that a saved fit has: prior draws, every diagnostic, and what was fitted."""
    draws = fit(model, problem, rng, tables)
    for name in _checked_singly(draws):
        require_finite(name, draws.every_draw(name))
    if draws.diagnostics:
        draws.diagnostics |= _diagnose(draws, _checked_singly(draws))

    count = np.clip(PRIOR_CELLS // len(problem.parameters), FEWEST_PRIOR_DRAWS, PRIOR_DRAWS)
    prior = problem.draw_prior(int(count), rng)
    if prior is not None:
        draws.prior = prior.T[:, None].astype(float, copy=False)

    draws.about["notes"] = [*problem.notes, *draws.about.get("notes", ())]
    draws.about["rows_used"] = None
    if problem.row_numbers is not None:
        draws.about["rows_used"] = len(problem.row_numbers)
    draws.about["rows_dropped"] = problem.rows_dropped
    return draws


def notes_in_language(problem: Problem, recorded: list[str]) -> list[str]:
    """Return a fit's notes, which it recorded in English. Those on the model come first, and are given afresh."""
    return [*problem.notes, *recorded[len(problem.notes) :]]


def derive_more(draws: Draws, derivation: Derivation, rng: Generator) -> Draws:
    """Return a complete fit's draws with the derived quantities that they lack, and with those ones' diagnostics."""
    extended = derivation.extend(draws, rng)
    added = [name for name in extended if name not in draws]
    for name in added:
        require_finite(name, extended.every_draw(name))
    if not draws.diagnostics:
        return extended
    return replace(extended, diagnostics=draws.diagnostics | _diagnose(extended, added))


def generator_for(model: Model, name: str, root_seed: int) -> Generator:
    """Return the random numbers for a model's fit: from its own seed, or else from the root seed and its name."""
    if model.seed is not None:
        return generator(model.seed)
    return generator(root_seed, "fit", name)


def with_effort(model: Model, ess: int) -> Model:
    """Return a model that is fitted to this effective sample size, whatever its method, and derives nothing."""
    sampler = model.sampler.model_copy(update={"ess": ess})
    return model.model_copy(update={"sampler": sampler, "draws": ess, "derived": {}})


def require_posterior(name: str, model: Model) -> None:
    """Refuse a model whose method gives only an approximation or a demonstration, on which nothing can be built."""
    if model.solved_by in TEACHING_METHODS:
        raise UserError(
            f"this needs the posterior itself, which `method: {model.solved_by}` does not give for '{name}'"
        )


def _independent(problem: Problem, marginals: list[Marginal], independent: Array) -> Draws:
    """Return independent draws, which are (draw, parameter), with the marginals that they are known to have."""
    chains = 1
    if len(independent) % CHAINS == 0:
        chains = CHAINS
    values = independent.T.reshape(len(marginals), chains, -1).astype(float)
    known = dict(zip(problem.names, marginals, strict=False))
    return Draws(problem.free_parameters, values, known=known)


def _solve(model: Model, problem: Problem, rng: Generator) -> tuple[list[Marginal], Array]:
    """Return each parameter's exact or grid posterior, and independent draws as (draw, parameter)."""
    if model.solved_by == "exact":
        return problem.exact(model.draws, rng)
    if model.grid_points:
        return grid.even_grid(problem.bounded_density(), model.grid_points, model.draws, rng)
    return grid.fine_grid(problem.bounded_density(), model.draws, rng)


def _checked_singly(draws: Draws) -> list[str]:
    """Return the names of all but the thinned effects, which the sampler has checked and diagnosed in full."""
    thinned = draws.about.get("thinned", ())
    return [parameter.name for parameter in draws.parameters if parameter.variable not in thinned]


def _diagnose(draws: Draws, names: list[str]) -> dict[str, dict[str, float]]:
    """Return the diagnostics of those of these quantities that vary. The sampler has found those of the parameters."""
    found = {}
    for name in names:
        values = draws.every_draw(name)
        if np.ptp(values) == 0:
            continue
        found[name] = draws.diagnostics.get(name) or diagnostics.convergence(values)
        if draws.sampled(name).heavy_tails:  # The mean's error is reckoned from the sd.
            found[name] = found[name] | {"mcse_mean": nan}
    return found
