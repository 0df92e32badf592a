"""A scatter plot of two columns."""

from typing import Literal

from pydantic import Field

from bayesfig.core.spec import Text
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.data.columns import DataFigure, key_sample, sample
from bayesfig.plotting import marks
from bayesfig.plotting.canvas import Canvas
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped


class Scatter(DataFigure):
    """One column against another."""

    kind: Literal["scatter"]
    x: Text = Field(description="A column. Rows with an empty cell are left out.")
    y: Text = Field(description="A column.")

    def number_columns(self) -> dict[str, str]:
        """Return the two columns."""
        return {"x": self.x, "y": self.y}

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the points, or a random sample of them if they are very many."""
        rows = self.rows(inputs)
        shown = sample(rows)
        x_label = inputs.column_label(self.data, self.x)
        y_label = inputs.column_label(self.data, self.y)

        handles = {}
        for ax, all_series in self.plots(canvas, inputs, shown, x_label, y_label):
            for series in all_series:
                x, y = series.rows["x"], series.rows["y"]
                handles[series.index] = marks.points(ax, x, y, series.colour, marks.marker(series.index))
                canvas.record("data", x=x, y=y, **series.tag)
        self.key_series(canvas, inputs, handles)
        key_sample(canvas, len(shown), len(rows))
        canvas.state({"rows": len(rows), "correlation": rows["x"].corr(rows["y"])})
        canvas.describe(
            _(
                "A scatter plot of {y} against {x}, for {count} rows.",
                y=plain(y_label),
                x=plain(x_label),
                count=grouped(len(rows)),
            )
        )
        self.describe_division(canvas, inputs)
