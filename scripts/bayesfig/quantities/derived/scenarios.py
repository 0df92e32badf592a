"""A model's expected outcome for its fitted rows with some columns set, and the average of that over the rows.

This is standardisation, or the g-formula: Hernán and Robins (2020), "Causal Inference: What If", chapter 13.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite
from typing import Self

import numpy as np
import pandas as pd

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError, require, unknown
from bayesfig.data.table import Table
from bayesfig.models import transformed
from bayesfig.models.base import Problem
from bayesfig.models.predicting import PREDICTING, PredictingProblem
from bayesfig.models.predictors import Predictor
from bayesfig.models.regression.columns.levels import positions_among
from bayesfig.quantities.derived.definition import level_text
from bayesfig.stats.row_averages import RowAverage

# One value for all rows, a value for each as (row,), or None to leave the column out.
Setting = str | float | Array | None
# A function of each scenario's predictions for some rows, and of those rows' positions in the fitted ones.
Combine = Callable[[list[Array], Array], Array]

TRUTHS = {"False": "0", "True": "1"}


@dataclass(frozen=True)
class Scenario:
    """The columns to set, and what to predict: the mean as (draw, row), or probabilities as (draw, row, category)."""

    settings: Mapping[str, Setting] = field(default_factory=dict)
    of_categories: bool = False
    original_scale: bool = False

    def with_settings(self, settings: Mapping[str, Setting]) -> Self:
        """Return the scenario with these columns set as well."""
        return replace(self, settings={**self.settings, **settings})

    def predict(self, problem: PredictingProblem, values: Array, table: Table) -> Array:
        """Return the prediction for the rows of a table that has the settings already."""
        forecast = problem.at(table, original_scale=self.original_scale)
        if self.of_categories:
            return forecast.probabilities(values)
        return forecast.expected(values)


class FittedRows:
    """The columns that a model predicts from, at the rows to which it was fitted."""

    def __init__(self, problem: Problem, outcome: str | None = None) -> None:
        if not isinstance(problem, PredictingProblem):
            raise UserError(f"only a {PREDICTING} model can predict an outcome")
        self.problem = problem.about(outcome)
        self.weights = problem.frequencies  # how often each row occurs, as (row,)
        self.group_columns = self.problem.group_columns
        self.size_columns = self.problem.size_columns

    @cached_property
    def columns(self) -> dict[str, Predictor]:
        """The predictors, and the columns that name groups or give trials and offsets."""
        table = self.problem.table
        columns = dict(self.problem.predictors)
        for name in self.group_columns:
            columns[name] = Predictor(name, table, is_factor=True)
        for name in self.problem.known_columns:
            if name not in columns:
                columns[name] = Predictor(name, table, is_factor=table.kind(name) != "number")
        return columns

    def column(self, name: str) -> Predictor:
        """Return a column that can be set."""
        if name not in self.columns and name in self.problem.table.names:
            raise UserError(f"the model does not predict from '{name}'. Choices: {', '.join(self.columns)}")
        require("column", name, self.columns)
        return self.columns[name]

    def setting(self, name: str, value: object) -> str | float | None:
        """Return the level or the number that a user's value stands for in a column."""
        column = self.column(name)
        if value is None:
            if name not in (*self.group_columns, *self.size_columns):
                raise UserError(f"'{name}' needs a value. Only a group, trials or an exposure can be None")
            return None
        if not column.is_factor:
            return _number(name, value)
        try:
            return column.levels[find_level(name, value, column.levels)]
        except UserError:
            if name not in self.problem.predictors or self.problem.table.kind(name) == "text":
                raise
            return level_text(value)  # A formula may compute with any date or number, so it is left to judge.

    def is_outcome(self, name: str) -> bool:
        """Return whether this is the name of an outcome that has categories."""
        return bool(self.problem.categories) and name == self.problem.outcome

    def table(self, scenario: Scenario, positions: Array) -> Table:
        """Return some of the fitted rows, as a scenario has them."""
        cells: dict[str, Setting] = {}
        for name, setting in self._settings(scenario).items():
            if isinstance(setting, np.ndarray):
                cells[name] = setting[positions]
            else:
                cells[name] = setting
        frame = pd.DataFrame(cells, index=range(len(positions)))
        return Table.of(frame, origin="the rows to predict")

    def varying(self, scenario: Scenario) -> dict[str, Array]:
        """Return the columns that still have a value for each row in a scenario, each as (row,)."""
        settings = self._settings(scenario)
        return {name: setting for name, setting in settings.items() if isinstance(setting, np.ndarray)}

    def check(self, scenario: Scenario) -> None:
        """Refuse a scenario that the model cannot predict, as when a value lies outside a logarithm's domain."""
        positions, _ = self._merged([scenario], self.weights)
        try_predicting(self.problem, scenario, self.table(scenario, positions))

    def average(self, scenarios: Sequence[Scenario], values: Array, weights: Array, combine: Combine) -> RowAverage:
        """Return the weighted mean over rows of a function of the scenarios' predictions, yet to be computed.

        `weights` is (row,). `combine` returns (draw, row) or (draw, row, category).
        """
        positions, shares = self._merged(scenarios, weights)

        def by_row(draws: Array, rows: Array) -> Array:
            block = positions[rows]
            predicted = [each.predict(self.problem, draws, self.table(each, block)) for each in scenarios]
            return np.moveaxis(combine(predicted, block), 1, -1)

        return RowAverage(by_row, values, shares, max(1, len(self.problem.categories)))

    def _settings(self, scenario: Scenario) -> dict[str, Setting]:
        """Return every column that a scenario's rows have."""
        settings: dict[str, Setting] = {name: column.values for name, column in self.columns.items()}
        settings.update(scenario.settings)
        return {name: setting for name, setting in settings.items() if setting is not None}

    def _merged(self, scenarios: Sequence[Scenario], weights: Array) -> tuple[Array, Array]:
        """Return the position of one of each set of rows that no scenario tells apart, and that set's share."""
        counted = np.flatnonzero(weights)
        kinds = np.zeros(len(counted), np.int64)
        for scenario in scenarios:
            for cells in self.varying(scenario).values():
                codes, distinct = pd.factorize(cells[counted])
                kinds, _ = pd.factorize(kinds * len(distinct) + codes)
        _, firsts = np.unique(kinds, return_index=True)
        totals = np.bincount(kinds, weights[counted])
        return counted[firsts], totals / totals.sum()


def only_prediction(predicted: list[Array], positions: Array) -> Array:
    """Combine one scenario's predictions into themselves."""
    return predicted[0]


def try_predicting(problem: PredictingProblem, scenario: Scenario, table: Table) -> None:
    """Predict from made-up parameters, so that whatever is wrong with the rows is found before there are draws."""
    with np.errstate(all="ignore"):
        scenario.predict(problem, problem.made_up_values, table)


def require_original_scale(problem: PredictingProblem) -> None:
    """Refuse the original scale of an outcome that is computed in a way that cannot be undone."""
    if problem.is_computed:
        raise UserError(f"{problem.outcome} cannot be undone: only {transformed.WHAT_CAN_BE_UNDONE}")


def find_level(column: str, value: object, levels: Sequence[str]) -> int:
    """Return the position of the level that a value names. A number or a truth value may be spelt in any way."""
    text = level_text(value)
    [position] = positions_among([text], list(levels))
    if position < 0 and text in TRUTHS:
        truths = [level.capitalize() for level in levels]
        [position] = positions_among([text], truths)
    if position < 0:
        raise UserError(unknown(f"level of '{column}'", text, levels))
    return position


def _number(column: str, value: object) -> float:
    text = str(value)
    try:
        number = float(TRUTHS.get(text.capitalize(), text))
    except ValueError:
        raise UserError(f"'{column}' is a number in this model, so it cannot be '{value}'") from None
    if not isfinite(number):
        raise UserError(f"'{column}' cannot be {value}")
    return number
