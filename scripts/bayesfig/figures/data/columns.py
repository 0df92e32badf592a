"""The rows that a figure of raw data can use, and how it divides them into series and panels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import subsample
from bayesfig.core.errors import require, within
from bayesfig.core.spec import Name, Text
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures import sizes
from bayesfig.figures.base import Figure
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped

RARE = 100  # A category with no more rows than this is drawn whole, however many the others have.
FACET_HEIGHT = 1.9  # inches


@dataclass(frozen=True)
class Series:
    """The rows of one level of `by` in one panel, or else all of the panel's rows."""

    rows: pd.DataFrame
    index: int  # which decides its dashes and its marker
    colour: str
    tag: dict[str, str]  # its levels, as columns of the CSV


class DataFigure(Figure):
    """A figure of the columns of a data set."""

    data: Name = Field(description="The data set.")
    by: Text | None = Field(None, description="A column of up to six categories, each in its own colour.")
    facet: Text | None = Field(None, description="A column of categories, each in its own panel, on the same axes.")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of one plot, or of a panel for each facet."""
        count = len(self._facets(self.rows(inputs)))
        width, height = sizes.tiled(count, FACET_HEIGHT)
        return width, max(height, sizes.SINGLE[1])

    def number_columns(self) -> dict[str, str]:
        """Return the columns of numbers that it plots, each under the key that names it."""
        return {}

    def category_columns(self) -> dict[str, str | None]:
        """Return the columns that divide the rows, likewise."""
        return {"by": self.by, "facet": self.facet}

    def rows(self, inputs: Inputs) -> pd.DataFrame:
        """Return the rows that have no gap in its columns. Each column goes by the key that names it."""
        table = inputs.data(self.data)
        numbers = self.number_columns()
        categories = {key: name for key, name in self.category_columns().items() if name}
        for key, name in (numbers | categories).items():
            require("column", name, table.names, key)
        table = table.complete(list(dict.fromkeys((numbers | categories).values())), drop=True)
        rows = pd.DataFrame()
        for key, name in numbers.items():
            with within(key):
                rows[key] = table.numbers(name)
        for key, name in categories.items():
            with within(key):
                rows[key] = table.levels(name)
        return rows

    def check(self, inputs: Inputs) -> None:
        """Refuse columns that are not numbers, more series than there are markers, and too many panels."""
        rows = self.rows(inputs)
        if self.by:
            limits.enforce(len(self._series_levels(inputs)), len(theme.MARKERS), "categories", "by")
        limits.enforce(len(self._facets(rows)), limits.PANELS, "panels", "facet")

    def plots(
        self, canvas: Canvas, inputs: Inputs, rows: pd.DataFrame, x_label: str, y_label: str
    ) -> Iterator[tuple[Axes, list[Series]]]:
        """Yield the axes of each facet, labelled, with the series that have rows in it."""
        facets = self._facets(rows)
        axes = canvas.trellis(len(facets), sizes.columns_for(len(facets)), x_label, y_label)
        for ax, facet in zip(axes, facets, strict=True):
            if not self.facet:
                yield ax, self._series(inputs, rows, {})
                continue
            ax.set_title(self._setting(inputs, self.facet, facet), fontweight="normal")
            yield ax, self._series(inputs, rows[rows["facet"] == facet], {"facet": facet})

    def key_series(self, canvas: Canvas, inputs: Inputs, handles: dict[int, marks.Handles]) -> None:
        """Put the series in the legend in the order of their levels, whichever panel each was first drawn in."""
        if self.by:
            levels = self._series_levels(inputs)
            for index in sorted(handles):
                canvas.key(None, self._setting(inputs, self.by, levels[index]), *handles[index])

    def describe_division(self, canvas: Canvas, inputs: Inputs) -> None:
        """Add to the alt text what the colours and the panels stand for."""
        if self.by:
            column = plain(inputs.column_label(self.data, self.by))
            canvas.describe(_("There is a series for each value of {column}.", column=column))
        if self.facet:
            column = plain(inputs.column_label(self.data, self.facet))
            canvas.describe(_("There is a panel for each value of {column}.", column=column))

    def _facets(self, rows: pd.DataFrame) -> list[str]:
        if self.facet:
            return list(rows["facet"].cat.categories)
        return [""]

    def _series_levels(self, inputs: Inputs) -> list[str]:
        """Return the levels of `by` in the whole data set, so that gaps in other columns change no level's colour."""
        assert self.by
        return list(inputs.data(self.data).levels(self.by).categories)

    def _series(self, inputs: Inputs, rows: pd.DataFrame, tag: dict[str, str]) -> list[Series]:
        if not self.by:
            return [Series(rows, 0, theme.MAIN, tag)]
        levels = self._series_levels(inputs)
        found = []
        for index, (level, colour) in enumerate(zip(levels, theme.level_colours(levels), strict=True)):
            is_own = rows["by"] == level
            if np.any(is_own):
                found.append(Series(rows[is_own], index, colour, tag | {"by": level}))
        return found

    def _setting(self, inputs: Inputs, column: str, level: str) -> str:
        return f"{inputs.column_label(self.data, column)}: {inputs.level_label(self.data, column, level)}"


def sample(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows, or a random sample of them if they are very many. A rare category is not left out."""
    chosen = np.zeros(len(rows), bool)
    chosen[subsample(len(rows), marks.MOST_POINTS)] = True
    categories = list(rows.select_dtypes("category"))
    if categories and not chosen.all():
        counts = rows.groupby(categories, observed=True)[categories[0]].transform("size")
        chosen |= counts.to_numpy() <= RARE
    return rows[chosen]


def key_sample(canvas: Canvas, shown: int, total: int) -> None:
    """Say in the legend how many rows are drawn, unless all are."""
    if shown < total:
        canvas.key(None, _("{shown} of {total} rows", shown=grouped(shown), total=grouped(total)))
