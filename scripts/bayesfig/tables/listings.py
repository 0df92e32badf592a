"""Tables of the data themselves."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Generator
from bayesfig.core.errors import UserError, within
from bayesfig.core.spec import Name, Texts
from bayesfig.data.table import Table
from bayesfig.exhibits.inputs import Inputs
from bayesfig.models.proportion import ProportionProblem
from bayesfig.tables.base import TableExhibit
from bayesfig.tables.cells import number_cells
from bayesfig.tables.sheet import Cell, Column, Sheet
from bayesfig.text.language import _
from bayesfig.text.names import Names, level_key
from bayesfig.text.numbers import grouped

# Cells that can be read as numbers but would not be recognised as printed: 007, an 18-digit key, TRUE.
NOT_AN_AMOUNT = r"0\d+|\d{16,}|[A-Za-z]+"


class Counts(TableExhibit):
    """For a `proportion` model with a sequence: the running count of each outcome."""

    kind: Literal["counts"]
    model: Name = Field(description="The model.")

    reads: ClassVar[str | None] = None

    def _problem(self, inputs: Inputs) -> ProportionProblem:
        return inputs.model(self.model).problem_as(ProportionProblem, "proportion")

    def check(self, inputs: Inputs) -> None:
        """Refuse a model whose outcomes have no order, or are too many to list."""
        problem = self._problem(inputs)
        if not problem.ordered:
            raise UserError(f"'{self.model}' has totals only; this needs a `sequence` or a `column`", "model")
        limits.enforce(problem.trials, limits.TABLE_ROWS, "rows", "model")

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        """Return a row from before any outcome is seen, and one after each."""
        problem = self._problem(inputs)
        names = problem.outcome_labels(inputs.model(self.model).display_names)
        failure, success = names
        seen = [names[int(outcome)] for outcome in problem.observed]
        steps = np.arange(problem.trials + 1)
        successes = np.cumulative_sum(problem.observed.astype(int), include_initial=True)
        columns = [
            Column.of(_("Step"), number_cells(steps)),
            Column.of(_("Seen"), ["", *seen]),
            Column.of(success, number_cells(successes)),
            Column.of(failure, number_cells(steps - successes)),
        ]
        return Sheet(columns, facts={"successes": problem.successes, "failures": problem.trials - problem.successes})


class DataTable(TableExhibit):
    """The first rows of a data set."""

    kind: Literal["data"]
    data: Name = Field(description="The data set.")
    columns: Texts | None = Field(None, description="By default, all.")
    rows: int = Field(20, ge=1, le=limits.TABLE_ROWS, description="How many.")

    def check(self, inputs: Inputs) -> None:
        """Refuse a column that the data do not have, or too many columns."""
        table = inputs.data(self.data)
        with within("columns"):
            limits.enforce(len(self.columns or table.names), limits.PANELS, "columns")
            for name in self.columns or ():
                table.column(name)

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        """Return the first rows, with a note if there are more."""
        table = inputs.data(self.data)
        shown = table.take(slice(self.rows))
        sheet = Sheet([], facts={"rows": len(table)})
        for name in self.columns or table.names:
            sheet.columns.append(
                Column.of(
                    inputs.column_label(self.data, name), _cells(shown, name, Names(inputs.column_labels(self.data)))
                )
            )
        if len(shown) < len(table):
            sheet.notes.append(_("The first {shown} of {total} rows.", shown=self.rows, total=grouped(len(table))))
        return sheet


def _cells(table: Table, name: str, names: Names) -> list[Cell]:
    """Return a column as numbers if it holds amounts, and otherwise as it was written. No cell is refused."""
    column = table.columns[name]
    written = column.cells.mask(column.gaps)
    is_labelled = any(level_key(name, cell) in names.labels for cell in written)
    if column.is_numeric and not is_labelled and not written.str.fullmatch(NOT_AN_AMOUNT).any():
        numbers = column.parsed
        # Plots 1.1 and 1.10 are two plots.
        if len(np.unique(numbers[~column.gaps])) == written.nunique():
            return number_cells(numbers)
    return [names.level(name, cell) for cell in written.fillna("")]
