"""The keys that prepare a table for its models, wherever the table came from."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from bayesfig.core.errors import require, within
from bayesfig.core.spec import Spec, Text, Texts
from bayesfig.data import categories
from bayesfig.data.filtering import filtered
from bayesfig.data.table import Table
from bayesfig.text.labels import Label
from bayesfig.text.names import level_key


class Preparation(Spec):
    """Which cells are gaps, which rows are kept, and which columns are categories."""

    filter: str | None = Field(None, description="Keep the rows where this holds, such as `age >= 18`.")
    levels: dict[str, list[Text]] = Field({}, description="A column's categories in order; the first is the baseline.")
    missing_values: Texts | dict[str, Texts] = Field(
        [], description="Words or numbers that mark a gap: `[-999]` in every column, or `{rating: [9]}` by column."
    )
    missing: Literal["error", "drop"] = Field("error", description="What a model does with a row that has a gap.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(
        None, description="How to read a date such as 03/04/2021, if its column does not show it."
    )

    labels: dict[str, Label] = Field({}, description="What a reader calls each column.")
    level_labels: dict[str, dict[Text, Label]] = Field(
        {}, description="What a reader calls a column's levels, such as `{race: {1: White, 2: Black}}`."
    )

    @property
    def all_labels(self) -> dict[str, str]:
        """The labels of the columns and of their levels, as `Names` takes them."""
        labels = dict(self.labels)
        for column, by_level in self.level_labels.items():
            labels |= {level_key(column, level): label for level, label in by_level.items()}
        return labels

    def check_labels(self, table: Table) -> None:
        """Refuse a label for a column or a level that the table does not have."""
        for key in self.labels:
            # A computed outcome, such as log(weight) or post - pre, may have a label too.
            is_expression = any(sign in key for sign in "(+-*/^")
            if not is_expression:
                require("column", key, table.names, "labels", key)
        for column, by_level in self.level_labels.items():
            require("column", column, table.names, "level_labels", column)
            if self.filter:  # It may have removed every row of a level.
                continue
            levels = [*table.levels(column).categories, *self.levels.get(column, ())]
            for level in by_level:
                require("level", level, levels, "level_labels", column, level)

    def prepare(self, table: Table) -> Table:
        """Return the table with its gaps marked, its rows filtered and its levels declared."""
        table = replace(table, drops_gaps=self.missing == "drop", date_order=self.date_order)
        # Levels come first, as they may show that NA is no gap, but they need cover only the rows that are kept.
        table = self._with_gaps(self._with_levels(table))
        if self.filter:
            with within("filter"):
                table = self._filtered(table, self.filter)
        for name in self.levels:
            with within("levels", name):
                table.levels(name)
        return table

    def with_levels_of_predictors(self, design: Table) -> Table:
        """Return a table with the declared levels of those columns that it has already."""
        levels = {name: words for name, words in self.levels.items() if name in design.names}
        return self.model_copy(update={"levels": levels})._with_levels(design)

    def _with_levels(self, table: Table) -> Table:
        for name, levels in self.levels.items():
            with within("levels", name):
                table = table.with_column(categories.declared(table.column(name), levels))
        return table

    def _with_gaps(self, table: Table) -> Table:
        if isinstance(self.missing_values, dict):
            marks_by_column = self.missing_values
            for name in marks_by_column:
                with within("missing_values", name):
                    table.column(name)
        else:
            marks_by_column = dict.fromkeys(table.names, self.missing_values)
        columns = dict(table.columns)
        for name, marks in marks_by_column.items():
            if marks:
                columns[name] = replace(columns[name], gaps=columns[name].gaps | columns[name].holds(marks))
        return replace(table, columns=columns)

    def _filtered(self, table: Table, condition: str) -> Table:
        """Numbers and dates compare as such in a filter, even if they are the levels of a factor afterwards."""
        for name in self.levels:
            column = table.column(name)
            if column.content == "dates" or (column.is_numeric and not column.has_value_labels):
                table = table.with_column(replace(column, order=None))
        table = filtered(table, condition)
        for name, levels in self.levels.items():
            table = table.with_column(replace(table.column(name), order=tuple(levels)))
        return table
