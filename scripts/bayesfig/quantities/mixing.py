"""The posterior predictive distribution, as a mixture of the sampling distributions at each value of the parameters.

    p(new | data) = ∫ p(new | θ) · p(θ | data) dθ

A proportion's is summed exactly. Any other model's is simulated from its saved draws.
"""

import math
from dataclasses import dataclass

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.models.custom import CustomProblem
from bayesfig.models.proportion import ProportionProblem
from bayesfig.quantities.fit import FittedModel
from bayesfig.stats import summaries
from bayesfig.stats.distributions import Binomial
from bayesfig.stats.losses import weighted_values
from bayesfig.stats.summaries import Discrete, Marginal

REPLICATES = 40_000  # A probability is then right to about 0.002, and a density is smooth.
SIMULATOR_CALLS = 4_000  # of a user's function, which is far slower
MOST_SUMMED_TRIALS = 2_000  # With more, a table of every count at every quantile would take seconds.
SUMMED_QUANTILES = 4_000


@dataclass(frozen=True)
class Mixing:
    """The new outcomes of one row of a fitted model. A proportion's are the successes in as many trials again."""

    fit: FittedModel
    row: int  # its position among the fitted rows
    rng: Generator

    @property
    def observed(self) -> float:
        """The outcome that was seen."""
        problem = self.fit.problem
        if isinstance(problem, ProportionProblem):
            return problem.successes
        assert problem.observed is not None
        return float(problem.observed[self.row])

    @property
    def values(self) -> Array:
        """The posterior draws, as (draw, parameter)."""
        return self.fit.draws.flat[:, : len(self.fit.problem.parameters)].astype(float)

    def point_with(self, name: str, value: float) -> Array:
        """Return the parameters with one at this value, and the others at their means in the draws nearest to it."""
        position = self.fit.problem.names.index(name)
        values = self.values
        nearest = np.argsort(np.abs(values[:, position] - value))[: max(len(values) // 20, 1)]
        point = values[nearest].mean(axis=0)
        point[position] = value
        return point

    def at(self, point: Array) -> Marginal:
        """Return the sampling distribution at one point, which is (parameter,)."""
        if self._is_summed:
            return self._summed(point[:1], np.ones(1))
        return self._simulated(point[None])

    def mixture(self) -> Marginal:
        """Return the sampling distributions averaged over the posterior."""
        if self._is_summed and self.fit.model.solved_by != "quadratic":  # A normal reaches past 0 and 1.
            return self._summed(*weighted_values(self.fit.draws.marginal("p"), SUMMED_QUANTILES))
        return self._simulated(self.values)

    @property
    def _is_summed(self) -> bool:
        problem = self.fit.problem
        return isinstance(problem, ProportionProblem) and problem.trials <= MOST_SUMMED_TRIALS

    def _summed(self, chances: Array, weights: Array) -> Discrete:
        trials = self.fit.problem_as(ProportionProblem, "proportion").trials
        counts = np.arange(trials + 1)
        return Discrete(counts, weights @ np.exp(Binomial(trials, chances[:, None]).log_density(counts)))

    def _simulated(self, values: Array) -> Marginal:
        """Return the distribution of new outcomes from these parameter vectors, each used equally often."""
        problem = self.fit.problem
        repeats = math.ceil(REPLICATES / len(values))
        bounds = problem.outcome_bounds
        if isinstance(problem, ProportionProblem):
            outcomes = self.rng.binomial(problem.trials, values[:, :1], (len(values), repeats))
            bounds = (0, problem.trials)
        elif isinstance(problem, CustomProblem):  # A call of its simulator gives each row only once.
            chosen = np.linspace(0, len(values) - 1, SIMULATOR_CALLS).astype(int)
            outcomes = problem.replicate(values[chosen], np.array([self.row]), self.rng)
        else:
            outcomes = problem.replicate(values, np.full(repeats, self.row), self.rng)
        return summaries.of_draws(problem.outcome, outcomes.astype(float), bounds)
