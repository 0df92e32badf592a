"""How parameters vary together."""

from dataclasses import dataclass
from itertools import product
from string import ascii_uppercase
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.core.spec import Texts
from bayesfig.exhibits.inputs import Inputs
from bayesfig.exhibits.listing import Listing
from bayesfig.figures.base import AXIS_KEYS, ModelFigure
from bayesfig.figures.coding import LINE_HEIGHT, coding_height, key_coding
from bayesfig.figures.sizes import SINGLE
from bayesfig.plotting import fonts, marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.outlines import View
from bayesfig.plotting.pages import Size
from bayesfig.plotting.shape import shape_of
from bayesfig.stats.summaries import Discrete, Marginal
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped, number

MOST_BY_DEFAULT = 5
PLOT_WIDTH = 1.2  # inches
NARROW_PLOT = 0.85  # In less, a correlation takes two lines.
AXIS_WIDTH = 0.6
MOST_LINES = 2  # of a label on a narrow page
MOST_OVERHANG = 1.2  # A word may be this many plots wide, since its neighbours are seldom as long.
BINS = 40  # along each axis, which leaves several draws to a cell


@dataclass(frozen=True)
class _Quantity:
    """One row and one column of the figure."""

    name: str
    label: str
    draws: Array  # (draw,)
    marginal: Marginal
    view: View

    @property
    def edges(self) -> Array:
        """The edges of its bins. On a grid, each bin holds the same number of points, or stripes would appear."""
        low, high = self.view
        if isinstance(self.marginal, Discrete):
            spacing = self.marginal.spacing
            width = spacing * np.ceil((high - low) / spacing / BINS)
            if width < high - low:
                first = self.marginal.values[self.marginal.values >= low][0] - spacing / 2
                return np.arange(first, high + width, width)
        return np.linspace(low, high, BINS + 1)


class Pairs(ModelFigure):
    """Each pair of parameters' joint draws below the diagonal, and their correlation above it.

    Where a parameter's tails are too heavy for a standard deviation, the correlation is that of the ranks.
    """

    kind: Literal["pairs"]
    parameters: Texts | None = Field(None, description="From two to eight; by default, up to five.")
    refuses: ClassVar[tuple[str, ...]] = AXIS_KEYS  # Each row and column has a parameter of its own.

    def check(self, inputs: Inputs) -> None:
        """Refuse unknown parameters, and too few or too many of them."""
        count = len(self._listing(inputs).names)
        if count < 2:
            raise UserError("a pairs plot needs two parameters or more", "parameters")
        limits.enforce(count**2, limits.PANELS, "panels", "parameters")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of a square of small plots."""
        listing = self._listing(inputs)
        side = _side(len(listing.names)) + _label_depth(listing)
        notes = coding_height(listing.model, listing.names) + LINE_HEIGHT * bool(listing.heading)
        return side, side + notes

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the square, with each parameter's own distribution on the diagonal."""
        fit = inputs.fit(self.model)
        listing = self._listing(inputs)
        names = listing.names
        count = len(names)
        quantities = []
        for name in names:
            label = listing.whole_label(name)
            marginal = fit.draws.marginal(name)
            quantities.append(_Quantity(name, label, fit.draws[name].ravel(), marginal, outlines.view(marginal)))

        grid = canvas.grid(count, count)
        labels = _axis_labels(canvas, quantities)
        for row, column in product(range(count), repeat=2):
            ax = grid[row, column]
            x = quantities[column]
            y = quantities[row]
            if row < column:
                _write_correlation(canvas, ax, x, y, is_narrow=canvas.width < NARROW_PLOT * count)
                continue
            if row == column:
                _draw_marginal(canvas, ax, x)
            else:
                _draw_joint(canvas, ax, x, y)
            ax.tick_params(labelbottom=row == count - 1, labelleft=column == 0)
        for ax, label in zip(grid[-1], labels, strict=True):
            ax.set_xlabel(label)
        for ax, label in zip(grid[1:, 0], labels[1:], strict=True):
            ax.set_ylabel(label)
        if listing.heading:
            canvas.key(None, listing.heading)
        if self.parameters is None and count < len(fit.parameters):
            canvas.key(None, _("{shown} of {total} parameters", shown=count, total=grouped(len(fit.parameters))))
        key_coding(canvas, fit, names)
        canvas.describe(
            _(
                "The joint draws and correlation of each pair of {parameters}.",
                parameters=plain(", ".join(map(fit.parameter_label, names))),
            )
        )

    def _listing(self, inputs: Inputs) -> Listing:
        return Listing.of(inputs.model(self.model), "parameters", self.parameters, "linear", MOST_BY_DEFAULT)


def _axis_labels(canvas: Canvas, quantities: list[_Quantity]) -> list[str]:
    """Return the quantities' labels. If the page is too narrow for them, return letters, and key those."""
    labels = [quantity.label for quantity in quantities]
    if canvas.width >= canvas.room.natural[0]:
        return labels
    room = 72 * theme.scale() * (canvas.width - AXIS_WIDTH) / len(labels)
    widest = MOST_OVERHANG * room
    wrapped = [fonts.wrap(label, room, theme.em()) for label in labels]
    if all(label.count("\n") < MOST_LINES and fonts.width(label, theme.em()) <= widest for label in wrapped):
        return labels
    letters = list(ascii_uppercase[: len(labels)])
    for letter, label in zip(letters, labels, strict=True):
        canvas.key(None, f"{letter}: {label}")
    canvas.room.ask_for(canvas.width + LINE_HEIGHT * len(labels))
    return letters


def _label_depth(listing: Listing) -> float:
    """Return about the inches that the longest label will take beyond its first line."""
    count = len(listing.names)
    room = 0.8 * 72 * theme.scale() * (_side(count) - AXIS_WIDTH) / count
    labels = [fonts.wrap(listing.whole_label(name), room, theme.em()) for name in listing.names]
    return LINE_HEIGHT * max(label.count("\n") for label in labels)


def _side(count: int) -> float:
    return max(SINGLE[0], AXIS_WIDTH + PLOT_WIDTH * count)


def _write_correlation(canvas: Canvas, ax: Axes, x: _Quantity, y: _Quantity, *, is_narrow: bool) -> None:
    symbol = "$r$"
    draws = pd.DataFrame({"x": x.draws, "y": y.draws})
    if x.marginal.heavy_tails or y.marginal.heavy_tails:  # A few far draws would decide Pearson's r.
        symbol = _("rank $r$")
        draws = draws.rank()
    correlation = 0.0
    if np.ptp(x.draws) > 0 and np.ptp(y.draws) > 0:
        correlation = draws["x"].corr(draws["y"])
    decimals = 2
    if abs(correlation) > 0.99:
        decimals = 3
    label = f"{symbol} = {number(correlation, decimals)}"
    if is_narrow:
        label = label.replace(" = ", " =\n")
    ax.text(0.5, 0.5, label, ha="center", va="center", transform=ax.transAxes)
    ax.set_axis_off()
    canvas.state({f"r.{y.name}.{x.name}": correlation})


def _draw_marginal(canvas: Canvas, ax: Axes, quantity: _Quantity) -> None:
    shape = shape_of(quantity.marginal, quantity.view)
    shape.draw(ax)
    marks.without_y_axis(ax)
    canvas.record(shape.layer, parameter=quantity.name, x=shape.x, y=shape.y)


def _draw_joint(canvas: Canvas, ax: Axes, x: _Quantity, y: _Quantity) -> None:
    import seaborn  # It takes longer to import than most figures take to draw.

    edges = [x.edges, y.edges]
    shades = seaborn.blend_palette([theme.tint(theme.MAIN, 0.08), theme.MAIN], as_cmap=True)
    seaborn.histplot(x=x.draws, y=y.draws, bins=edges, cmap=shades, ax=ax, rasterized=True)
    ax.set(xlim=x.view, ylim=y.view)

    counts, _, _ = np.histogram2d(x.draws, y.draws, edges)
    across, up = counts.nonzero()
    canvas.record(
        "draws in cell",
        parameter=x.name,
        against=y.name,
        x=outlines.midpoints(x.edges)[across],
        y=outlines.midpoints(y.edges)[up],
        count=counts[across, up],
    )
