"""The Bayes factor for a model against the same model with one quantity fixed.

    p(data | free) / p(data | quantity = value) = prior(value) / posterior(value)

It holds if fixing the quantity leaves the others with the priors that they have at that value in the whole model.
Dickey and Lientz (1970), "The weighted likelihood ratio, sharp hypotheses about chances, the order of a Markov chain".
"""

from dataclasses import dataclass
from math import hypot, isfinite

import numpy as np

from bayesfig.core.arrays import Array, Generator, generator
from bayesfig.core.errors import UserError, within
from bayesfig.inference.bounds import Bounds
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.models.regression.problem import RegressionProblem
from bayesfig.quantities.evidence import require_chosen_priors
from bayesfig.quantities.fit import BoundModel, FittedModel
from bayesfig.quantities.fitting import require_posterior
from bayesfig.quantities.priors import declared_prior
from bayesfig.stats import local_density
from bayesfig.stats.bridge import Estimate
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.draws import Draws
from bayesfig.stats.summaries import Discrete, Exact, Gridded, Marginal

# A prior that has no formula is drawn this many times, or fewer if the draws would fill more than so many cells.
MOST_PRIOR_DRAWS = 400_000
FEWEST_PRIOR_DRAWS = 4_000
MOST_CELLS = 20_000_000
# This many draws show what a quantity depends on, and whether any of the prior is impossible.
TRIAL_DRAWS = 16
DRAWS_FOR_SHARE = 4_000
# The widest window reaches this many sds from the value. Over that, most log densities are close to a parabola.
REACH = 0.75
# With this many of a prior's draws in the window, they give its shape there.
FEWEST_FOR_SHAPE = 2_000
# A local quadratic has this many times the variance of a plain count.
VARIANCE_OF_QUADRATIC = 9 / 4


@dataclass(frozen=True)
class DensityRatio:
    """A quantity's prior and posterior, the logs of their heights at one value, and the error of the log factor.

    If `is_bound`, the value lies beyond the posterior's draws: its height is then at most this, the factor at least.
    """

    prior: Marginal
    posterior: Marginal
    log_prior: float
    log_posterior: float
    error: float = 0.0
    is_bound: bool = False

    @property
    def log_factor(self) -> float:
        """The log of the Bayes factor for the free quantity against the fixed one."""
        return self.log_prior - self.log_posterior


def check(bound: BoundModel, name: str, value: float) -> None:
    """Refuse a quantity whose prior is flat or a default, and a value at which its prior has no usable height."""
    with within("model"):
        require_posterior(bound.name, bound.model)
        if not bound.problem.has_data:
            raise UserError(f"'{bound.name}' observes no data, so its posterior is its prior")
        if bound.model.grid_points:
            raise UserError("an even grid has no density between its points. Leave out the model's `points`")
    with within("parameter"):
        if name in bound.problem.priors:
            require_chosen_priors(bound, [name])
        if not _follows_from(bound, name, _independent_priors(bound)):
            require_chosen_priors(bound, bound.problem.priors)
    prior = _exact_prior(bound, name)
    if prior is not None and not isfinite(_log_height(prior, value)):
        raise UserError(f"the prior of '{name}' is zero or infinite at {value:g}, so it gives no ratio there", "value")


def ratio(fit: FittedModel, name: str, value: float, rng: Generator) -> DensityRatio:
    """Return the heights at a value that has passed `check`: exact where they can be, and else from the draws."""
    posterior = fit.draws.marginal(name)
    if isinstance(posterior, Discrete) and name not in fit.draws.known:
        raise UserError(f"'{name}' takes only a few values, so it has no density", "parameter")
    draws = fit.draws.every_draw(name).astype(float)
    reach = REACH * posterior.spread
    prior, height, base = _prior_near(fit, name, value, reach, rng)

    is_off_grid = isinstance(posterior, Gridded) and not isfinite(_log_height(posterior, value))
    if name in fit.draws.known and not is_off_grid:
        return DensityRatio(prior, posterior, height.value, _log_height(posterior, value), height.error)
    cusp = not isinstance(fit.problem, RegressionProblem)  # Every family is smooth, but a user's density need not be.
    relative = local_density.log_relative_density(draws, value, base.marginal, reach, cusp=cusp)
    if isfinite(relative.error):
        return DensityRatio(
            prior, posterior, height.value, base.log_height + relative.value, hypot(relative.error, base.error)
        )
    highest = local_density.highest_density(draws, value)
    return DensityRatio(prior, posterior, height.value, float(np.log(highest)), is_bound=True)


@dataclass(frozen=True)
class _Base:
    """What the posterior is measured against, its log height at the value, and the error that it adds to the factor."""

    marginal: Marginal
    log_height: float
    error: float


def _prior_near(
    fit: FittedModel, name: str, value: float, reach: float, rng: Generator
) -> tuple[Marginal, Estimate, _Base]:
    """Return the prior, its log height at the value, and the best base for a posterior window of this reach."""
    exact = _exact_prior(fit, name)
    if exact is not None:
        log_height = _log_height(exact, value)
        return exact, Estimate(log_height, 0.0), _Base(exact, log_height, 0.0)

    draws = _prior_draws(fit, name, rng)
    prior = draws.sampled(name)
    lower, upper = np.quantile(draws[name], [0.25, 0.75])
    own_reach = REACH * min(prior.spread, upper - lower)
    flat, log_level = _flat_around(value, own_reach, prior.bounds)
    # The difference of two uniform priors, for one, has a cusp at 0.
    relative = local_density.log_relative_density(draws[name], value, flat, own_reach, cusp=True)
    if not isfinite(relative.error):
        raise UserError(f"too few draws of the prior of '{name}' lie near {value:g} to give its height there", "value")
    height = Estimate(log_level + relative.value, relative.error)

    near = np.count_nonzero(abs(draws[name] - value) < reach)
    if near >= FEWEST_FOR_SHAPE:
        return prior, height, _Base(prior, height.value, np.sqrt(VARIANCE_OF_QUADRATIC / near))
    return prior, height, _Base(*_flat_around(value, reach, prior.bounds), height.error)


def _flat_around(value: float, reach: float, bounds: tuple[float, float]) -> tuple[Marginal, float]:
    """Return the uniform distribution on the part of a window that lies within the bounds, and its log density."""
    low, high = bounds
    if not low <= value <= high:
        raise UserError(f"{value:g} lies outside the quantity's range, {low:g} to {high:g}", "value")
    ends = max(low, value - reach), min(high, value + reach)
    return Exact(Distribution("uniform", ends)), -float(np.log(ends[1] - ends[0]))


def _log_height(marginal: Marginal, value: float) -> float:
    """Return the log of a known density at a value, or of the probability if it is discrete."""
    with np.errstate(divide="ignore"):
        if isinstance(marginal, Discrete):
            return float(np.log(marginal.masses[marginal.values == value].sum()))
        if isinstance(marginal, Gridded):
            return float(np.interp(value, marginal.values, np.log(marginal.densities), left=-np.inf, right=-np.inf))
    assert isinstance(marginal, Exact)
    return float(marginal.distribution.log_density(value))


def _exact_prior(bound: BoundModel, name: str) -> Marginal | None:
    problem = bound.problem
    if isinstance(problem, HypothesesProblem) and name in problem.names:
        return problem.marginals(problem.beliefs[0])[problem.names.index(name)]
    independent = _independent_priors(bound)
    if name in independent:
        return Exact(independent[name])
    return None


def _independent_priors(bound: BoundModel) -> dict[str, Distribution]:
    """Return the priors that the config writes, and that hold whatever the other parameters are."""
    problem = bound.problem
    share, _ = problem.possible_share(DRAWS_FOR_SHARE, generator(0))
    if share < 1:  # What is cut off changes the priors, and ties them together.
        return {}
    unchosen = {*problem.default_priors, *problem.flat_priors}
    declared = {name: declared_prior(problem, name) for name in problem.priors if name not in unchosen}
    return {name: prior for name, prior in declared.items() if prior}


def _follows_from(bound: BoundModel, name: str, priors: dict[str, Distribution]) -> bool:
    """Return whether a quantity is decided by these parameters alone, by seeing if it changes with all the others."""
    free = bound.problem.free_parameters
    if name in {parameter.name for parameter in free}:
        return name in priors
    bounds = Bounds([parameter.bounds for parameter in free])
    points = bounds.constrain(generator(0).standard_normal((TRIAL_DRAWS, len(free))))
    is_held = [parameter.name in priors for parameter in free]
    moved = np.where(is_held, points, points[::-1])
    return np.array_equal(_extended(bound, points)[name], _extended(bound, moved)[name])


def _prior_draws(fit: FittedModel, name: str, rng: Generator) -> Draws:
    """Draw a quantity's prior. If it follows from a few parameters, the priors of the others do not matter."""
    problem = fit.problem
    free = problem.free_parameters
    count = int(np.clip(MOST_CELLS // max(len(fit.parameters), problem.rows), FEWEST_PRIOR_DRAWS, MOST_PRIOR_DRAWS))
    priors = _independent_priors(fit)
    if _follows_from(fit, name, priors):
        values = np.tile(fit.draws.flat[0, : len(free)], (count, 1))
        for position, parameter in enumerate(free):
            if parameter.name in priors:
                values[:, position] = priors[parameter.name].draw(rng, count)
        return _extended(fit, values)
    drawn = problem.draw_prior(count, rng)
    if drawn is None:
        raise UserError("next to none of the prior is possible, so it cannot be drawn from", "model")
    return _extended(fit, drawn[:, : len(free)])


def _extended(bound: BoundModel, values: Array) -> Draws:
    """Return the free parameters, which are (draw, parameter), with all that is defined or derived from them."""
    with np.errstate(all="ignore"):
        return bound.derivation.extend(Draws(bound.problem.free_parameters, values.T[:, None]), generator(0))
