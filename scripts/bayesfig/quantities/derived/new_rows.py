"""Predictions for the rows of another data set."""

from collections.abc import Mapping
from functools import partial
from operator import methodcaller

import numpy as np
import pandas as pd

from bayesfig.core.arrays import Array, Generator, generator
from bayesfig.core.errors import UserError, within
from bayesfig.data.table import Table
from bayesfig.models.base import Problem
from bayesfig.models.derived_sets import Predictions
from bayesfig.quantities.derived.definition import Part
from bayesfig.quantities.derived.scenarios import try_predicting
from bayesfig.quantities.derived.sets import PredictedSet
from bayesfig.stats.row_averages import CELLS_AT_ONCE
from bayesfig.text.language import N_, _
from bayesfig.text.names import Names

# A row is labelled by its values if the model reads at most this many of its columns, and otherwise by its number.
MOST_COLUMNS_IN_LABEL = 3


class NewRows(PredictedSet):
    """The expected outcome, or a new observation, for each row of a table."""

    def __init__(self, name: str, declared: Predictions, problem: Problem, table: Table) -> None:
        super().__init__(declared, problem, [])
        self.of_data = declared.of == "data"
        self.heading = N_("Predicted {outcome}")
        if self.of_data:
            self.heading = N_("New observation of {outcome}")
        if self.of_data and self.categories:
            raise UserError("the categories' probabilities are those of a new observation; leave `of` out", "of")

        with within("predictions"):
            self.refuse_too_many(len(table))
            self._table = self._with_settings(table)
        if self.rows.size_columns and set(self.rows.size_columns).isdisjoint(self._table.names):
            self.per = self.problem.per
        with within("names"):
            self.name_with_categories(name, self._members(declared.names))

    def check(self) -> None:
        """Refuse rows that lack a column, or that have a level that the model does not know."""
        with within("predictions"):
            self.problem.refuse_misspelt_groups(self._table)
            try_predicting(self.problem, self.scenario, self._table)
            if self.of_data:
                self._predict(self.problem.made_up_values, generator(0))

    def compute(self, values: Array, known: Mapping[str, Array], rng: Generator) -> Array:
        """Return the predictions as (quantity, draw). The rows stay together, as some may share a new group."""
        step = max(1, CELLS_AT_ONCE // len(self.parameters))
        blocks = [self._predict(values[start : start + step], rng) for start in range(0, len(values), step)]
        return self.in_order(np.concatenate(blocks).swapaxes(0, 1))

    def _predict(self, values: Array, rng: Generator) -> Array:
        if self.of_data:
            return self.problem.at(self._table, original_scale=self.original_scale).simulated(values, rng)
        return self.scenario.predict(self.problem, values, self._table)

    def _with_settings(self, table: Table) -> Table:
        """Return the table with the columns that `at` sets, and without gaps in the predictors."""
        settings = Table.of(pd.DataFrame(dict(self.scenario.settings), index=range(len(table))))
        for name in settings.names:
            table = table.with_column(settings.column(name))
        needed = [name for name in self.problem.predictors if name in table.names]
        return table.complete(needed, drop=False)

    def _members(self, names: str | None) -> list[list[Part]]:
        table = self._table
        if names is not None:
            cells = table.complete([names], drop=False).text(names)
            if len(cells) < len(table) or cells.duplicated().any():
                raise UserError(f"'{names}' cannot name the rows, as some have the same name or none")
            return [[Part(cell, methodcaller("level", names, cell))] for cell in cells]

        shown = [name for name in self.rows.columns if name in table.names and name not in self.scenario.settings]
        if not 0 < len(shown) <= MOST_COLUMNS_IN_LABEL:
            return [[Part(str(number), partial(_row_label, number))] for number in table.row_numbers]
        members = [[Part(str(number), _no_label)] for number in table.row_numbers]
        for name in shown:
            for parts, cell in zip(members, table.text(name), strict=True):
                if not pd.isna(cell):
                    parts.append(Part("", methodcaller("setting", name, cell)))
        return members


def _row_label(number: int, names: Names) -> str:
    return _("Row {number}", number=number)


def _no_label(names: Names) -> str:
    return ""
