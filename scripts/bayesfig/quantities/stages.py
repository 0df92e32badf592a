"""The prior, the likelihood and the posterior of a small model, worked out from its declaration without sampling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesfig.core.arrays import Array, generator
from bayesfig.inference import grid
from bayesfig.inference.bounded_density import BoundedDensity
from bayesfig.inference.quadratic import find_mode
from bayesfig.inference.target import Mode, guarded
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.models.proportion import ProportionProblem
from bayesfig.quantities.fit import BoundModel
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.summaries import Discrete, Exact, Marginal

# The posterior is taken to reach as far as this many draws from the normal at each mode, but for their tails.
SCOUTS = 4_000
SCOUTED_TAIL = 0.001


def dimensions(model: BoundModel) -> int:
    """Return the number of things that a model leaves unknown. Hypotheses are the values of one."""
    if isinstance(model.problem, HypothesesProblem):
        return 1
    return len(model.problem.free_parameters)


@dataclass(frozen=True)
class Stages:
    """Bayes' rule for a model of one or two parameters. Points are (point, parameter), and logs are (point,)."""

    model: BoundModel

    @cached_property
    def density(self) -> BoundedDensity:
        """The log posterior, up to a constant."""
        return self.model.problem.bounded_density()

    @cached_property
    def conjugate(self) -> list[Distribution] | None:
        """Each parameter's posterior, if the priors are conjugate and no even grid stands in for them."""
        if self.model.model.grid_points:
            return None
        return self.model.problem.conjugate_posteriors()

    def log_posterior(self, points: Array) -> Array:
        """Return the log posterior, up to a constant."""
        return guarded(self.density.log_density_inside)(points)

    def log_prior(self, points: Array) -> Array:
        """Return the log prior, which is constant where it is flat."""
        with np.errstate(all="ignore"):
            logs = self.model.problem.log_prior(points)
        assert logs is not None
        return logs

    def log_likelihood(self, points: Array) -> Array:
        """Return the log likelihood, up to a constant, or minus infinity where the prior rules a point out."""
        return guarded(lambda at: self.log_posterior(at) - self.log_prior(at))(points)

    @cached_property
    def posterior(self) -> Marginal:
        """The posterior of a model of one parameter: exact or on a grid. That of hypotheses is over their positions."""
        problem = self.model.problem
        if isinstance(problem, HypothesesProblem):
            return Discrete(np.arange(len(problem.possibilities)), problem.beliefs[-1])
        if isinstance(problem, ProportionProblem):
            return problem.posterior()
        if self.conjugate:
            return Exact(self.conjugate[0])
        if self.model.model.grid_points:
            [marginal], _draws = grid.even_grid(self.density, self.model.model.grid_points, 1, generator(0))
        else:
            [marginal], _draws = grid.fine_grid(self.density, 1, generator(0))
        return marginal

    def likelihood_peak(self) -> Mode | None:
        """Return the peak of one parameter's likelihood, which may lie far from its posterior, if it has one."""
        likelihood = BoundedDensity(self.log_likelihood, self.density.bounds)
        return find_mode(likelihood, np.array([self.posterior.median]), np.array([[self.posterior.spread]]))

    @cached_property
    def reach(self) -> Array:
        """Roughly the least and the greatest plausible value of each parameter, as (parameter, end)."""
        tails = [SCOUTED_TAIL, 1 - SCOUTED_TAIL]
        if self.conjugate:
            return np.array([posterior.quantile(np.array(tails)) for posterior in self.conjugate])
        rng = generator(0)
        target = self.model.problem.target(rng)
        scores = rng.standard_normal((SCOUTS, target.size))
        heavy = [mode for mode in target.modes if mode.log_mass - target.modes[0].log_mass > np.log(SCOUTED_TAIL)]
        free = np.concatenate([mode.centre + scores @ mode.root.T for mode in heavy])
        return np.quantile(target.to_parameters(free), tails, axis=0).T
