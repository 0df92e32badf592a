"""A table's content, apart from any format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import pandas as pd

from bayesfig.text.labels import as_label, plain
from bayesfig.text.numbers import number

# In every format, the longest bar of a table is this many ems long, and bars have this strength of the main colour.
BAR_EMS = 5.0
BAR_STRENGTH = 0.7
BAR_DECIMALS = 3


@dataclass(frozen=True)
class Number:
    """A number that is printed to some decimal places, but written to the CSV in full. NaN is a blank."""

    value: float
    decimals: int | None = None

    def __str__(self) -> str:
        return number(self.value, self.decimals)


@dataclass(frozen=True)
class Bar:
    """A probability, as a number beside a bar."""

    value: float

    def __str__(self) -> str:
        """Return the number, which is never 0 or 1 for a probability that only rounds to it."""
        least = 10.0**-BAR_DECIMALS
        if 0 < self.value < least / 2:
            return f"<{number(least, BAR_DECIMALS)}"
        if 1 - least / 2 <= self.value < 1:
            return f">{number(1 - least, BAR_DECIMALS)}"
        return number(self.value, BAR_DECIMALS)


@dataclass(frozen=True)
class Marbles:
    """A row of marbles. `marbles` holds 0 or 1 for each: an index into the names of the two colours."""

    marbles: tuple[int, ...]
    colours: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join(plain(as_label(self.colours[marble])) for marble in self.marbles)


Part = str | Marbles  # A string is a label, so it may hold maths.
Cell = Part | Number | Bar


def as_text(cell: Cell) -> str:
    """Return a cell as plain text, with any maths in Unicode."""
    if isinstance(cell, str):
        return plain(cell)
    return str(cell)


@dataclass(frozen=True)
class Column:
    """A heading, whose parts are set side by side, and the cells under it."""

    heading: tuple[Part, ...]
    cells: list[Cell]

    @classmethod
    def of(cls, heading: str, cells: Iterable[Cell]) -> Self:
        """Return a column whose heading is one label."""
        return cls((heading,), list(cells))

    @property
    def name(self) -> str:
        """The heading as plain text."""
        return "".join(as_text(part) for part in self.heading)

    @cached_property
    def alignment(self) -> str:
        """The side that its cells keep to: "right" for numbers, and otherwise "left"."""
        if any(isinstance(cell, Number) for cell in self.cells):
            return "right"
        return "left"

    @cached_property
    def longest_bar(self) -> float:
        """The greatest probability that it shows as a bar, or 0."""
        return max((cell.value for cell in self.cells if isinstance(cell, Bar)), default=0)

    def values(self) -> list[float | str]:
        """Return the cells as numbers in full, or as plain text."""
        values: list[float | str] = []
        for cell in self.cells:
            if isinstance(cell, Number | Bar):
                values.append(cell.value)
            else:
                values.append(as_text(cell))
        return values


@dataclass
class Sheet:
    """Columns of one length, the notes under them, and the `facts` that captions and expectations can quote."""

    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    facts: dict[str, float | str] = field(default_factory=dict)
    title: str | None = None
    csv: pd.DataFrame | None = None  # for a table whose CSV file has columns of its own

    @classmethod
    def of_rows(cls, headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Self:
        """Return a sheet of rows that each have a cell for every heading."""
        columns = []
        for index, heading in enumerate(headings):
            columns.append(Column.of(heading, [row[index] for row in rows]))
        return cls(columns)

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        """The cells of each row."""
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def state(self, prefix: str, values: dict[str, float]) -> None:
        """Add facts, each under the name `prefix.key`."""
        for key, value in values.items():
            self.facts[f"{prefix}.{key}"] = value

    def length(self, bar: Bar) -> float:
        """Return a bar's length, from 0 to 1. All the bars of a table share one scale."""
        longest = max(column.longest_bar for column in self.columns)
        if longest == 0:
            return 0.0
        return bar.value / longest

    def frame(self) -> pd.DataFrame:
        """Return the table for its CSV file, with numbers in full."""
        if self.csv is not None:
            return self.csv
        frame = pd.DataFrame(dict(enumerate(column.values() for column in self.columns)))
        return frame.set_axis([column.name for column in self.columns], axis="columns")  # Names may repeat.
