"""A model's evidence, or marginal likelihood: the probability of its data, averaged over its prior.

    p(data) = ∫ p(data | θ) · p(θ) dθ

It is found in closed form where there is one, by quadrature for a single parameter or a grid, and else by bridge
sampling. Kass and Raftery (1995), "Bayes factors".
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from bayesfig.core import limits
from bayesfig.core.arrays import Generator, spread
from bayesfig.core.errors import UserError
from bayesfig.inference import grid
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.quantities.fit import BoundModel, FittedModel
from bayesfig.quantities.fitting import require_posterior
from bayesfig.stats import normalising
from bayesfig.stats.bridge import Estimate
from bayesfig.text.labels import series

# The bridge is evaluated at up to this many draws, each of which costs four evaluations of the density.
MOST_DRAWS = 20_000
# With many rows there are fewer, so that there are about this many rows times draws, but never fewer than the least.
MOST_CELLS = 50_000_000
FEWEST_DRAWS = 2_000
# Past this, a few draws decide the estimate, and its standard error is itself too low.
WORST_ERROR = 0.2
# The share of a prior that is possible is found from this many draws, to a few parts in a thousand.
PRIOR_DRAWS = 200_000
# A message names this many parameters at most.
MOST_NAMED = 8


class MarginalLikelihood(NamedTuple):
    """The log of a model's evidence, its Monte Carlo standard error, and how it was found."""

    log_evidence: float
    mcse: float
    method: str  # "exact", "quadrature" or "bridge"


def check(bound: BoundModel) -> None:
    """Refuse a model that has no evidence, or whose evidence would hang on a prior that nobody chose."""
    require_posterior(bound.name, bound.model)
    require_chosen_priors(bound, bound.problem.priors)
    if not bound.problem.has_data:
        raise UserError(f"'{bound.name}' observes no data, so it has no evidence")
    limits.enforce(len(bound.problem.free_parameters), limits.PARAMETERS, "parameters to integrate over")


def require_chosen_priors(bound: BoundModel, names: Collection[str]) -> None:
    """Refuse a default or an improper prior on any of these parameters, as a Bayes factor depends on its width."""
    if isinstance(bound.problem, HypothesesProblem):  # To list the possibilities is to choose the prior's width.
        return
    fitted = set(bound.problem.names).intersection(names)
    defaults = [name for name in bound.problem.default_priors if name in fitted]
    if defaults:
        raise UserError(
            f"a Bayes factor depends on how wide each prior is, and '{bound.name}' leaves {_listed(defaults)} to the "
            "default. Write the priors that you mean in the model"
        )
    flat = [name for name in bound.problem.flat_priors if name in names]
    if flat:
        raise UserError(
            f"a Bayes factor needs priors that integrate to 1, and '{bound.name}' has only a flat one or bounds for "
            f"{_listed(flat)}. Write a distribution for each"
        )


def _listed(names: list[str]) -> str:
    quoted = [f"'{name}'" for name in names[:MOST_NAMED]]
    if len(names) > MOST_NAMED:
        quoted.append(f"{len(names) - MOST_NAMED:,} more")
    return series(quoted)


def evidence_of(fit: FittedModel, rng: Generator) -> MarginalLikelihood:
    """Return the evidence of a model that has passed `check`, for its outcome as the model writes it."""
    problem = fit.problem
    exact = problem.exact_log_evidence()
    if exact is not None:
        return MarginalLikelihood(exact, 0.0, "exact")

    if len(problem.free_parameters) == 1 or fit.model.solved_by == "grid":
        method = "quadrature"
        value, error = grid.log_integral(problem.bounded_density(), rng), 0.0
    else:
        method = "bridge"
        value, error = _by_bridge(fit, rng)

    # Values that make the model impossible, such as thresholds out of order, are no part of its prior.
    share, tried = problem.possible_share(PRIOR_DRAWS, rng)
    if not share:
        raise UserError("next to none of the prior is possible. Truncate it with lower= and upper=, or use a link")
    error = float(np.sqrt(error**2 + (1 - share) / (share * tried)))
    if not error <= WORST_ERROR:
        raise UserError(
            f"the log evidence cannot be found to within {WORST_ERROR} from these draws, as the posterior is too far "
            "from normal for its size. Raise `ess` under `sampler`, or compare the models with a `loo` table"
        )
    return MarginalLikelihood(float(value - np.log(share)), error, method)


def _by_bridge(fit: FittedModel, rng: Generator) -> Estimate:
    """Shape the bridge to the first half of each chain, and estimate from the second."""
    problem = fit.problem
    size = len(problem.free_parameters)
    first, second = np.array_split(fit.draws.values[:size].transpose(1, 2, 0), 2, axis=1)
    first = first.reshape(-1, size)
    chains, length, _ = second.shape
    count = int(np.clip(MOST_CELLS // max(problem.rows, 1), FEWEST_DRAWS, MOST_DRAWS))
    second = second[:, spread(length, count // chains)]

    # A pooled effect has no prior of its own.
    is_shared = np.array([parameter.name in problem.priors for parameter in problem.free_parameters])
    with np.errstate(all="ignore"):
        joint = problem.joint(first, rng)
        points = joint.coordinates(second.reshape(-1, size)).reshape(second.shape)
        return normalising.log_integral(joint.log_density, joint.coordinates(first), points, is_shared, rng)
