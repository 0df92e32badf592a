"""What cell means, contrasts and marginal effects share: predictions averaged over the fitted rows, in strata."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError, within
from bayesfig.models.base import Problem
from bayesfig.models.derived_sets import AveragedSet
from bayesfig.models.predictors import Predictor
from bayesfig.quantities.derived.definition import MOST_MEMBERS, Part
from bayesfig.quantities.derived.scenarios import Combine, Scenario, Setting, find_level, only_prediction
from bayesfig.quantities.derived.sets import PredictedSet

Cell = dict[str, Setting]  # a value for each of some columns

# A column of numbers with more values than this is a measurement, and its values are not levels.
MOST_NUMERIC_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Stratum:
    """The columns that `by` sets, and the weight of each row as (row,), which is 0 for those that `among` excludes."""

    parts: list[Part]
    settings: Cell
    weights: Array


class AveragesSet(PredictedSet):
    """A set whose members are made of averages over the fitted rows. `key` lists the `columns` that it is about."""

    def __init__(self, declared: AveragedSet, problem: Problem, key: str, columns: list[str]) -> None:
        super().__init__(declared, problem, [*columns, *declared.by, *declared.among])
        self._declared = declared
        for column, count in Counter([*columns, *declared.by]).items():
            if count > 1:
                raise UserError(f"'{column}' is listed twice", key)
        with within(key):
            for column in columns:
                self.rows.column(column)

        named = {*columns, *declared.by, *declared.at}
        left_out: list[str] = []
        if named.isdisjoint(self.rows.size_columns):
            left_out += self.rows.size_columns
        self._is_per_unit = bool(left_out)
        if self._is_per_unit:
            self.per = self.problem.per
        if declared.groups == "average":
            left_out += [column for column in self.rows.group_columns if column not in declared.among]
        self.scenario = replace(self.scenario, settings={**dict.fromkeys(left_out), **self.scenario.settings})
        self._balanced = self._factors_besides({*named, *declared.among})
        self.strata = self._strata()

    def cells(self, columns: list[str]) -> list[Cell]:
        """Return each combination of these columns' levels. The last column varies fastest."""
        levels = [self.levels(column) for column in columns]
        self.refuse_too_many(prod(map(len, levels)))
        return [dict(zip(columns, cell, strict=True)) for cell in product(*levels)]

    def levels(self, name: str) -> list[Setting]:
        """Return the values of a column that `at` lists, or else all of its levels."""
        column = self.rows.column(name)
        if name not in self._declared.at:
            _require_levels(column)
            return column.levels
        with within("at", name):
            return [self.rows.setting(name, value) for value in self._declared.at[name]]

    def check_cell(self, cell: Cell) -> None:
        """Refuse a cell that the model cannot predict in some stratum."""
        for settings in self.cells(self._declared.by):
            self.rows.check(self.scenario.with_settings({**settings, **cell}))

    def mean(self, cell: Cell, stratum: Stratum, values: Array) -> Array:
        """Return a cell's mean in a stratum, as (draw,) or (draw, category)."""
        return self.average([cell], stratum, values, only_prediction)

    def average(self, cells: list[Cell], stratum: Stratum, values: Array, combine: Combine) -> Array:
        """Return the mean over a stratum's rows of a function of the cells' predictions."""
        total = np.zeros(())
        for balanced in self._balanced_cells:
            scenarios = self.scenarios(cells, {**balanced, **stratum.settings})
            total = total + self.rows.average(scenarios, values, stratum.weights, combine).quick()
        return total / len(self._balanced_cells)

    def scenarios(self, cells: list[Cell], shared: Mapping[str, Setting]) -> list[Scenario]:
        """Return the scenario of each cell, with these other columns set too."""
        return [self.scenario.with_settings({**shared, **cell}) for cell in cells]

    def _factors_besides(self, named: set[str]) -> list[str]:
        if not self._declared.balance:
            return []
        factors = [name for name, column in self.problem.predictors.items() if column.is_factor and name not in named]
        combinations = prod(len(self.rows.column(name).levels) for name in factors)
        limits.enforce(combinations, MOST_MEMBERS, "combinations of the other factors' levels", "balance")
        return factors

    @cached_property
    def _balanced_cells(self) -> list[Cell]:
        levels = [self.rows.column(name).levels for name in self._balanced]
        return [dict(zip(self._balanced, cell, strict=True)) for cell in product(*levels)]

    def _strata(self) -> list[Stratum]:
        with within("by"):
            cells = self.cells(self._declared.by)
        subsets = [Stratum([], {}, self._weights())]
        with within("among"):
            for name in self._declared.among:
                subsets = self._split(subsets, name)
        self.refuse_too_many(len(cells) * len(subsets))

        strata = []
        for subset, cell in product(subsets, cells):
            strata.append(Stratum([*parts_of(cell), *subset.parts], cell, subset.weights))
        return strata

    def _weights(self) -> Array:
        """In a mean chance, each trial counts once, however the trials are gathered into rows."""
        if self._is_per_unit and self.problem.trials is not None:
            return self.rows.weights * self.problem.trials
        return self.rows.weights

    def _split(self, subsets: list[Stratum], name: str) -> list[Stratum]:
        """Return the part of each subset that has each level of a column, unless that part has no rows."""
        table = self.problem.table
        if table.gaps(name).any():
            raise UserError(f"{table.where(int(table.gaps(name).argmax()), name)} is empty")
        column = Predictor(name, table, is_factor=True)
        levels = column.levels
        if name in self._declared.at:
            levels = [levels[find_level(name, value, levels)] for value in self._declared.at[name]]
        elif table.kind(name) == "number":
            _require_levels(self.rows.columns.get(name) or Predictor(name, table, is_factor=False))
        self.refuse_too_many(len(subsets) * len(levels))

        parts = []
        for subset, level in product(subsets, levels):
            weights = subset.weights * (column.values == level)
            if weights.any():
                parts.append(Stratum([*subset.parts, Part.of_level(name, level)], {}, weights))
        if not parts:
            raise UserError("no row has these levels together")
        return parts


def parts_of(cell: Cell) -> list[Part]:
    """Return the parts of a member's name that give a cell."""
    return [Part.of_level(column, level) for column, level in cell.items()]


def _require_levels(column: Predictor) -> None:
    """Refuse to go through all the values of a measurement."""
    if not column.is_factor and len(column.levels) > MOST_NUMERIC_LEVELS:
        raise UserError(
            f"'{column.name}' is a number with {len(column.levels):,} values. "
            f"List those to use, as in `at: {{{column.name}: [{column.levels[0]:g}, {column.levels[-1]:g}]}}`"
        )
