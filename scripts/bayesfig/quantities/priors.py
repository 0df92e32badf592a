"""The prior of one quantity, in the form in which its posterior is summarised."""

import numpy as np

from bayesfig.core.arrays import generator
from bayesfig.core.errors import UserError
from bayesfig.models.base import Problem
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.models.regression.problem import RegressionProblem
from bayesfig.quantities.fit import FittedModel
from bayesfig.stats import distributions, summaries
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.draws import Draws
from bayesfig.stats.summaries import Marginal


def declared_prior(problem: Problem, name: str) -> Distribution | None:
    """Return a parameter's prior if it is a proper, named distribution that holds whatever the other parameters are."""
    if isinstance(problem, RegressionProblem):
        thresholds = problem.structure.thresholds
        if thresholds and name in thresholds.names:  # Being in order changes the prior of each.
            return None
    try:
        prior = distributions.parse(problem.priors.get(name, ""))
    except UserError:  # It is described in words, or by other parameters.
        return None
    # An LKJ prior is that of a whole matrix.
    if not prior.proper or prior.name == "lkj":
        return None
    return prior


def prior_marginal(fit: FittedModel, name: str) -> Marginal | None:
    """Return a quantity's prior: exact if it is declared, else from the saved prior draws, or else None."""
    problem = fit.problem
    if isinstance(problem, HypothesesProblem) and name in problem.names:
        return problem.marginals(problem.beliefs[0])[problem.names.index(name)]
    declared = declared_prior(problem, name)
    if declared:
        return summaries.of_distribution(declared)
    if fit.draws.prior is None:
        return None
    draws = Draws(fit.draws.parameters[: len(fit.draws.prior)], fit.draws.prior)
    if name not in draws:
        with np.errstate(all="ignore"):
            draws = fit.derivation.extend(draws, generator(0))
    return draws.sampled(name)
