"""Simulation-based calibration: a truth drawn from the prior should rank uniformly among its posterior's draws.

Talts, Betancourt, Simpson, Vehtari and Gelman (2018), "Validating Bayesian inference algorithms with simulation-based
calibration".
"""

import logging
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array, Generator, generator, spread, subsample
from bayesfig.core.errors import UserError, within
from bayesfig.models.base import Problem
from bayesfig.quantities import fitting
from bayesfig.quantities.fit import BoundModel
from bayesfig.quantities.workspace import Workspace
from bayesfig.stats.draws import Draws
from bayesfig.studies.base import Row, Study
from bayesfig.studies.verdict import DRAWS, LIKELIHOOD

progress = logging.getLogger("bayesfig.progress")

# The log likelihood is summed over at most this many rows. Any fixed subset is as valid as the whole.
MOST_ROWS = 5_000
# Unless they are named, this many scalars are ranked, which leaves a page room for the vectors and the likelihood.
MOST_SCALARS = 9


class Calibration(Study):
    """Simulates data from the priors, fits each data set, and ranks the truth among the draws."""

    kind: Literal["calibration"]
    simulations: int = Field(500, ge=20, le=limits.FITS, description="Data sets to simulate and fit.")
    ess: int = Field(2000, ge=400, description="The bulk ESS of each fit.")
    default: bool = Field(False, description="If true, it is part of the default build.")

    figure_kind: ClassVar[str] = "calibration"
    table_kind: ClassVar[str] = "calibration"

    @property
    def tasks(self) -> int:
        """The number of simulations."""
        return self.simulations

    def names(self, workspace: Workspace) -> list[str]:
        """Return the quantities to rank: by default the scalars, each vector's first member, and the likelihood."""
        bound = workspace.model(self.model)
        with within("parameters"):
            names = bound.select(self.parameters, MOST_SCALARS)
        if not self.parameters:
            names = [name for name in names if name in bound.problem.names]
            names += _first_members(bound.problem)
        if bound.problem.has_likelihood_by_row:
            names.append(LIKELIHOOD)
        return list(dict.fromkeys(names))

    def check(self, workspace: Workspace) -> None:
        """Refuse a model that cannot simulate data from its priors."""
        problem = workspace.model(self.model).problem
        if problem.draw_prior(1, generator(0)) is None:
            raise UserError(f"calibration draws from the priors, and '{self.model}' has one that is flat", "model")
        if problem.observed is None:
            raise UserError(f"'{self.model}' has no way to simulate data", "model")
        limits.enforce(problem.count, limits.ROWS, "observations to simulate", "model")
        self.names(workspace)

    def run(self, name: str, task: int, workspace: Workspace) -> list[Row]:
        """Simulate and fit one data set, and return the truth's rank for each quantity. A failed fit has no ranks."""
        bound = workspace.model(self.model)
        names = self.names(workspace)
        rng = generator(workspace.seed, "calibration", name, task)

        truth = bound.problem.draw_prior(1, rng)
        assert truth is not None
        simulated = bound.problem.simulated(truth, rng)
        try:
            posterior = fitting.fit(fitting.with_effort(bound.model, self.ess), simulated, rng).flat
        except UserError as error:
            progress.info(f"simulation {task + 1} failed: {error}")
            return [{"simulation": task + 1, "parameter": quantity, "rank": None} for quantity in names]

        values = np.concatenate([truth, posterior[spread(len(posterior), DRAWS)]])
        quantities = _quantities(bound, simulated, values, names, rng)
        return [
            {"simulation": task + 1, "parameter": quantity, "rank": _rank_of_first(quantities[quantity], rng)}
            for quantity in names
        ]


def _first_members(problem: Problem) -> list[str]:
    """Return the name of each vector's first member, such as one group's intercept."""
    firsts: dict[str, str] = {}
    for parameter in problem.parameters:
        if parameter.level is not None:
            firsts.setdefault(parameter.variable, parameter.name)
    return sorted(firsts.values())


def _quantities(
    bound: BoundModel, problem: Problem, values: Array, names: list[str], rng: Generator
) -> dict[str, Array]:
    """Return the named quantities, each as (draw,), at parameter values that are (draw, parameter)."""
    draws = Draws(problem.parameters, values.T[:, None])
    if any(parameter.name in names for parameter in bound.derivation.parameters):
        draws = bound.derivation.extend(draws, rng)
    quantities = {}
    for name in names:
        if name == LIKELIHOOD:
            rows = subsample(problem.rows, MOST_ROWS)
            by_row = problem.log_likelihood(values, rows)
            assert by_row is not None
            quantities[name] = (by_row * problem.frequencies[rows]).sum(axis=1)
        else:
            quantities[name] = draws[name].ravel()
    return quantities


def _rank_of_first(values: Array, rng: Generator) -> int:
    """Return how many of the other values are below the first. Its place among those that tie is drawn at random."""
    below = np.count_nonzero(values[1:] < values[0])
    ties = np.count_nonzero(values[1:] == values[0])
    return int(below + rng.integers(ties + 1))
