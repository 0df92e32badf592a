"""The data that a planned study might get, at any sample size."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bayesfig.core import limits
from bayesfig.core.arrays import Array, Generator, generator
from bayesfig.core.errors import UserError, require, rooted, within
from bayesfig.data.dataset import DataSet, TrueValue
from bayesfig.data.design import make_design
from bayesfig.data.table import Table
from bayesfig.models.base import Model, Problem
from bayesfig.models.proportion import MOST_TRIALS, Proportion
from bayesfig.models.regression.problem import RegressionProblem
from bayesfig.models.stand_ins import with_cells
from bayesfig.quantities.simulation import given_by_parameter, simulate
from bayesfig.quantities.workspace import Workspace


@dataclass(frozen=True)
class PlannedData:
    """Simulates for the model with this name. A size counts trials, or rows, or else the levels of the column `unit`.

    A model of simulated data keeps that data set's design, source model and true values. Any other reuses the rows of
    its own data, with new outcomes.
    """

    workspace: Workspace
    name: str
    unit: str | None
    _sources: dict[int, Problem] = field(default_factory=dict, init=False)  # by size

    @property
    def model(self) -> Model:
        """The model that is fitted."""
        return self.workspace.models[self.name]

    @cached_property
    def data_set(self) -> DataSet:
        """The model's data set if that is simulated, and else one that the model itself simulates."""
        if self.model.data and self.workspace.data_sets[self.model.data].simulated_by:
            return self.workspace.data_sets[self.model.data]
        problem = self.workspace.model(self.name).problem
        words = list(problem.categories)
        if problem.failure and problem.success and (problem.failure, problem.success) != ("0", "1"):
            words = [problem.failure, problem.success]
        if not words or isinstance(self.model, Proportion):
            return DataSet(simulate=self.name)
        return DataSet(simulate=self.name, levels={problem.outcome_column: words})

    @property
    def counts_trials(self) -> bool:
        """Whether the data are just a count of successes."""
        return isinstance(self.model, Proportion) and self.data_set.simulated_by == self.name

    def check(self, size: int) -> None:
        """Refuse a model that cannot be simulated at this size."""
        if self.counts_trials:
            if self.unit:
                raise UserError("a proportion's sample size counts its trials", "unit")
            limits.enforce(size, MOST_TRIALS, "trials", "sizes")
        elif self.model.data is None or not self.workspace.models[self._source].predicts:
            raise UserError(f"'{self.name}' has no data set whose outcomes it can simulate", "model")
        else:
            limits.enforce(size, limits.ROWS, "rows", "sizes")

    @property
    def _source(self) -> str:
        assert self.data_set.simulated_by
        return self.data_set.simulated_by

    def source(self, size: int) -> Problem:
        """Return the model that simulates, bound to one design of this size."""
        if size in self._sources:
            return self._sources[size]
        if self.counts_trials:
            self._sources[size] = self.workspace.model(self.name).problem
        else:
            self._sources[size] = self._bound_source(self._design(size, generator(0)))
        return self._sources[size]

    def simulated(self, size: int, truth: Mapping[str, TrueValue], rng: Generator) -> tuple[Problem, dict[str, float]]:
        """Return the model bound to new data, and the true values. Those that are not given come from their priors."""
        truth = {**self.data_set.truth, **truth}
        if self.counts_trials:
            source = self.source(size)
            with within("truth"):
                [[p]] = source.draw_truth(given_by_parameter(truth, source), rng)
            counts = {"successes": int(rng.binomial(size, p)), "trials": size}
            return self.model.model_copy(update=counts).bind(None), {"p": float(p)}
        design = self._design(size, rng)
        data = simulate(self.data_set.model_copy(update={"truth": truth}), self._bound_source(design), design, rng)
        return self.model.bind(data.table), data.truth

    def _bound_source(self, design: Table) -> Problem:
        with rooted("models", self._source):
            return self.workspace.models[self._source].bind_to_design(
                design, self.data_set.outcomes, self.data_set.levels
            )

    def _design(self, size: int, rng: Generator) -> Table:
        """Return the predictors of one data set."""
        declared = self.data_set
        if isinstance(declared.predictors, str) or not (declared.predictors or declared.size):
            return self._reused(size, rng)
        columns = dict(declared.predictors or {})
        rows = size
        if self.unit:
            grouping = [name for name, column in columns.items() if column.levels]
            require("predictor with a number of `levels`", self.unit, grouping, "unit")
            levels = columns[self.unit].levels
            assert levels
            columns[self.unit] = columns[self.unit].model_copy(update={"levels": size})
            rows = round(len(make_design(declared.predictors or {}, declared.size, lambda _: rng)) * size / levels)
            limits.enforce(rows, limits.ROWS, "rows", "sizes")
        design = Table.of(make_design(columns, rows, lambda _: rng), "the simulated data")
        return declared.with_levels_of_predictors(design)

    def _reused(self, size: int, rng: Generator) -> Table:
        """Return the rows that the model is fitted to, or whole groups of them, each about equally often."""
        assert self.model.data
        table = self.workspace.data(self.model.data)
        problem = self.workspace.model(self.name).problem
        assert problem.row_numbers is not None
        table = table.take(np.isin(table.row_numbers, problem.row_numbers))
        if isinstance(problem, RegressionProblem):  # A few of the old outcomes might lack a level, or fit exactly.
            columns = {name: column for name, column in table.columns.items() if name != problem.outcome_column}
            table = replace(table, columns=columns)
        if not self.unit:
            return table.take(_evenly(len(table), size, rng))

        require("column", self.unit, table.names, "unit")
        groups = list(pd.Series(range(len(table))).groupby(table.levels(self.unit).codes).indices.values())
        limits.enforce(size * len(table) // len(groups), limits.ROWS, "rows", "sizes")
        chosen = [groups[position] for position in _evenly(len(groups), size, rng)]
        # A group that is used twice is two groups, each with its own effects.
        names = np.repeat([f"{self.unit}{number + 1}" for number in range(size)], list(map(len, chosen)))
        return with_cells(table.take(np.concatenate(chosen)), self.unit, names)


def _evenly(available: int, wanted: int, rng: Generator) -> Array:
    """Return `wanted` positions below `available`, none of which occurs more than once more often than another."""
    repeats, left_over = divmod(wanted, available)
    return np.concatenate([np.tile(np.arange(available), repeats), rng.permutation(available)[:left_over]])
