"""A table whose cells get a type only when their use is known."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError, require
from bayesfig.data import categories, dates, numerals, typed_cells
from bayesfig.data.categories import Binary
from bayesfig.data.column import Column
from bayesfig.data.numerals import DecimalMarks
from bayesfig.data.spelling import WORDLIKE_GAP_MARKS, find_gaps, is_among, matches
from bayesfig.data.typed_cells import Cells
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped

Kind = Literal["number", "text", "date"]


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Columns of cells, each of which can be read as numbers, as text, as levels or as dates.

    A cell that cannot be read in the way that is asked for raises a `UserError` with its row and column.
    Every array and series that a method returns has the shape (row,).
    """

    columns: dict[str, Column]
    row_numbers: Array  # as a spreadsheet shows them
    origin: str  # what messages call the table
    drops_gaps: bool = False  # whether the data set says `missing: drop`
    date_order: str | None = None
    rows_undecided: int = 0  # that a filter left out because of a gap
    # What `complete` left out to make this table: how many rows, and each column's gaps by their text.
    rows_dropped: int = 0
    dropped_cells: dict[str, pd.Series] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: pd.DataFrame, origin: str = "the data", decimal: str | None = None) -> "Table":
        """Return a table of a data frame's columns, which keep the types that they have. Rows count from 1."""
        names = typed_cells.distinct_names(str(label) for label in frame.columns)
        cells = [typed_cells.from_series(series) for _, series in frame.items()]
        row_numbers = np.arange(1, len(frame) + 1)
        return cls.of_cells(dict(zip(names, cells, strict=True)), row_numbers, origin, decimal, ".")

    @classmethod
    def of_cells(
        cls, cells: dict[str, Cells], row_numbers: Array, origin: str, decimal: str | None, usual_decimal: str | None
    ) -> "Table":
        """Return a table of these columns, given the declared decimal mark and the one that is usual in the source."""
        marks = DecimalMarks({}, decimal, usual_decimal)
        columns = {}
        for name, (written, stored, order) in cells.items():
            if written is None:
                assert stored is not None
                gaps = np.isnan(stored)
            elif order is None:
                gaps = find_gaps(written)
            else:
                gaps = is_among(written, [""])
            if written is not None and stored is not None:
                marks.columns[name] = written[np.isnan(stored)]
            elif written is not None:
                marks.columns[name] = written
            columns[name] = Column(name, origin, row_numbers, gaps, marks, written, stored, order)
        return cls(columns, row_numbers, origin)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __repr__(self) -> str:
        return f"<Table of {self.origin}: {len(self):,} rows of {', '.join(self.columns)}>"

    @property
    def names(self) -> list[str]:
        """The names of the columns."""
        return list(self.columns)

    @property
    def dropped(self) -> dict[str, int]:
        """How many of the rows that `complete` left out had a gap in each column."""
        return {name: int(counts.sum()) for name, counts in self.dropped_cells.items()}

    def column(self, name: str) -> Column:
        """Return the one column of this name."""
        require("column", name, self.columns)
        if f"{name} (2)" in self.columns:
            raise UserError(f"{self.origin} has two columns named '{name}'; rename one of them")
        return self.columns[name]

    def with_column(self, column: Column) -> "Table":
        """Return the table with this column in place of its namesake."""
        return replace(self, columns=self.columns | {column.name: column})

    def where(self, position: int, name: str) -> str:
        """Say where the cell of this column is, in the row at this position."""
        return f"{self.origin}, row {self.row_numbers[position]}, column '{name}'"

    def take(self, rows: Array | slice) -> "Table":
        """Return the rows that a mask, a slice or an array of positions selects."""
        positions = np.arange(len(self))[rows]
        row_numbers = self.row_numbers[positions]
        columns = {name: column.take(positions, row_numbers) for name, column in self.columns.items()}
        return replace(self, columns=columns, row_numbers=row_numbers)

    def gaps(self, name: str) -> Array:
        """Return whether each cell of a column is a gap."""
        return self.column(name).gaps.copy()

    def complete(self, names: Collection[str], *, drop: bool) -> "Table":
        """Return the rows that have no gap in these columns.

        A gap is an error, unless `drop` is true or the data set says `missing: drop`.
        """
        used = [self.column(name) for name in names]
        incomplete = np.zeros(len(self), bool)
        for column in used:
            incomplete |= column.gaps
        if incomplete.any() and not (drop or self.drops_gaps):
            raise UserError(_describe_gap(used, incomplete))
        if incomplete.all():
            raise UserError(f"{self.origin} has no row with all of {', '.join(names)}")
        kept = self
        if incomplete.any():
            kept = self.take(~incomplete)
        dropped_cells = {column.name: _count_gaps(column) for column in used if column.gaps.any()}
        return replace(kept, rows_dropped=int(incomplete.sum()), dropped_cells=dropped_cells)

    def notes(self, names: Collection[str]) -> list[str]:
        """Return sentences on the rows that `complete` left out, and on levels of these columns that may be gaps."""
        notes = [_describe_dropped(name, counts) for name, counts in self.dropped_cells.items()]
        if self.rows_undecided:
            notes.append(describe_undecided(self.rows_undecided))
        for name in names:
            column = self.column(name)
            if column.order is not None or column.is_numeric:
                continue
            for word in sorted(WORDLIKE_GAP_MARKS.intersection(column.counts.index)):
                note = _("In '{column}', '{word}' is taken as a level.", column=name, word=word)
                advice = _("If it marks a gap, give the data set `missing_values: [{word}]`.", word=word)
                notes.append(f"{note} {advice}")
        return notes

    def kind(self, name: str) -> Kind:
        """Return what a column holds, for a use that could take any kind. A column with `levels` is text.

        Numbers with a few words among them are refused, and are not taken for text.
        """
        column = self.column(name)
        if column.order is not None:
            return "text"
        if column.content == "dates":
            return "date"
        if column.content == "words":
            categories.refuse_slips(column)
            return "text"
        if column.content == "faulty numbers":
            column.numbers()
        return "number"

    def numbers(self, name: str) -> Array:
        """Return a column as floats, with NaN for a gap. TRUE is 1 and FALSE is 0."""
        return self.column(name).numbers()

    def text(self, name: str) -> pd.Series:
        """Return a column's cells as they were written, with NA for a gap, indexed by row number."""
        column = self.column(name)
        return self._by_row(name, column.cells.mask(column.gaps))

    def levels(self, name: str) -> pd.Categorical:
        """Return a column as categories that all occur: in their declared order, or else sorted.

        They are `ordered` only if the order was declared.
        """
        return categories.levels(self.column(name))

    def dates(self, name: str) -> pd.Series:
        """Return a column as dates and times, with NaT for a gap, indexed by row number."""
        return self._by_row(name, dates.dates(self.column(name), self.date_order))

    def binary(self, name: str, success: str | None = None) -> Binary:
        """Return a column without gaps as zeros and ones, with the names of its failure and its success."""
        return categories.binary(self.complete([name], drop=False).column(name), success)

    def values(self, name: str) -> pd.Series:
        """Return a column as whatever `kind` says that it is, indexed by row number. Whole numbers are integers."""
        kind = self.kind(name)
        if kind == "date":
            return self.dates(name)
        if kind == "number":
            self.numbers(name)  # This refuses an infinity.
        return self._by_row(name, _likeliest(self.column(name)))

    def frame(self) -> pd.DataFrame:
        """Return every column in its likeliest type, indexed by row number, for code that wants a data frame.

        No cell is refused: a column that is not all numbers is text.
        """
        columns = {name: self._by_row(name, _likeliest(column)) for name, column in self.columns.items()}
        return pd.DataFrame(columns, copy=False)

    def _by_row(self, name: str, values: pd.Series) -> pd.Series:
        return values.set_axis(pd.Index(self.row_numbers, copy=False)).rename(name)


def _likeliest(column: Column) -> pd.Series:
    if column.order is not None:
        return pd.Series(categories.levels(column).as_unordered())
    if not column.is_numeric or _has_long_identifiers(column):
        return column.cells.mask(column.gaps)
    if numerals.are_whole(column.parsed):
        return pd.Series(column.parsed.astype(np.int64), copy=False)
    return pd.Series(column.parsed)


def _has_long_identifiers(column: Column) -> bool:
    """Whole numbers that floats would round, and so merge, are labels."""
    is_long = np.abs(column.parsed) >= numerals.EXACT_WHOLE
    return bool(column.written is not None and is_long.any() and matches(column.cells[is_long], r"\d+").all())


def _count_gaps(column: Column) -> pd.Series:
    positions = np.flatnonzero(column.gaps)
    return column.take(positions, column.row_numbers[positions]).cells.value_counts().sort_index()


def _describe_gap(used: list[Column], incomplete: Array) -> str:
    position = int(incomplete.argmax())
    column = next(column for column in used if column.gaps[position])
    mark = column.cells.iloc[position]
    count = f"(incomplete rows: {incomplete.sum():,} of {len(incomplete):,})"
    advice = "Fill it in, or leave such rows out with `missing: drop`"
    if not mark:
        return f"{column.where(position)} is empty {count}. {advice}"
    return (
        f"{column.where(position)} is empty: '{mark}' marks a gap {count}. {advice}. "
        f"If '{mark}' is a category, list the column's values under the data set's `levels`"
    )


def describe_undecided(count: int) -> str:
    """Return the note on the rows that a filter left out because of a gap."""
    return _("Rows left out because a gap leaves the filter undecided: {count}.", count=grouped(count))


def _describe_dropped(name: str, counts: pd.Series) -> str:
    sentence = _("Rows left out for a gap in '{column}': {count}", column=name, count=grouped(counts.sum()))
    marks = [_("{count} marked '{mark}'", count=grouped(count), mark=mark) for mark, count in counts.items() if mark]
    if marks:
        sentence += f" ({', '.join(marks)})"
    return f"{sentence}."
