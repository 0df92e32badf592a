"""A scatter plot of two columns."""

from typing import Literal

import pandas as pd
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import subsample
from bayesfig.core.errors import within
from bayesfig.core.spec import Name, Text
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import Figure
from bayesfig.figures.data.columns import complete_rows
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.text.labels import literal, plain
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped


class Scatter(Figure):
    """One column against another."""

    kind: Literal["scatter"]
    data: Name = Field(description="The data set.")
    x: Text = Field(description="A column. Rows with an empty cell are left out.")
    y: Text = Field(description="A column.")
    by: Text | None = Field(None, description="A column of up to six categories, to colour the points by.")

    def check(self, inputs: Inputs) -> None:
        """Refuse columns that are not numbers, and more categories than there are markers."""
        points = self._points(inputs)
        if self.by:
            limits.enforce(points["by"].nunique(), len(theme.MARKERS), "categories", "by")

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the points, or a random sample of them if they are very many."""
        points = self._points(inputs)
        shown = points.iloc[subsample(len(points), marks.MOST_POINTS)]
        x_label = inputs.column_label(self.data, self.x)
        y_label = inputs.column_label(self.data, self.y)

        ax = canvas.axes()
        dots = []
        if self.by:
            _draw_categories(canvas, ax, shown, inputs.column_label(self.data, self.by))
        else:
            dots = marks.points(ax, shown["x"], shown["y"], theme.MAIN)
            canvas.record("data", **shown)
        if len(shown) < len(points):
            canvas.key(ax, _("{shown} of {total} rows", shown=grouped(len(shown)), total=grouped(len(points))), *dots)
        ax.set(xlabel=x_label, ylabel=y_label)
        canvas.state({"rows": len(points), "correlation": points["x"].corr(points["y"])})
        canvas.describe(
            _(
                "A scatter plot of {y} against {x}, for {count} rows.",
                y=plain(y_label),
                x=plain(x_label),
                count=grouped(len(points)),
            )
        )

    def _points(self, inputs: Inputs) -> pd.DataFrame:
        """Return a row for each point, with the columns x, y and perhaps by."""
        table = complete_rows(inputs.data(self.data), x=self.x, y=self.y, by=self.by)
        points = pd.DataFrame()
        with within("x"):
            points["x"] = table.numbers(self.x)
        with within("y"):
            points["y"] = table.numbers(self.y)
        if self.by:
            points["by"] = table.levels(self.by)
        return points


def _draw_categories(canvas: Canvas, ax: Axes, points: pd.DataFrame, label: str) -> None:
    for index, (level, rows) in enumerate(points.groupby("by", observed=True)):
        dots = marks.points(ax, rows["x"], rows["y"], f"C{index}", theme.MARKERS[index])
        canvas.record("data", **rows)
        canvas.key(ax, f"{label}: {literal(level)}", *dots)
