"""Many estimates on one axis."""

from dataclasses import dataclass
from math import ceil
from typing import ClassVar, Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.errors import UserError
from bayesfig.core.spec import Number, Texts
from bayesfig.exhibits.inputs import Inputs
from bayesfig.exhibits.listing import Listing, ScaleKey, require_positive
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.coding import LINE_HEIGHT, LINE_LENGTH, coding, sentences
from bayesfig.figures.estimates import Centre, available_centre
from bayesfig.figures.rows import Rows, width_of_names
from bayesfig.figures.sizes import TITLE_HEIGHT
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.stats.summaries import Region
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import Rounded, bracketed, number

MOST_ROWS = 400
MOST_DESCRIBED = 12  # in the alt text
MOST_REPEATED = 4  # rows that each name the same factor and baseline
ROW_HEIGHT = 0.2
HEADING_LENGTH = 30  # characters, for each of which the axis label may need another line
STYLE = marks.IntervalStyle(strength=0.7, width=1.5, marker="o", marker_size=1.2)


@dataclass(frozen=True)
class Estimate:
    """One row of a forest plot."""

    name: str
    label: str
    centre: float
    region: Region
    decimals: int | None

    @property
    def text(self) -> str:
        """The centre and the interval's ends, all to the places that the ends support."""
        decimals = self.decimals
        centre = number(self.centre, decimals)
        lower = number(self.region.lower, decimals)
        upper = number(self.region.upper, decimals)
        return f"{centre} {bracketed(lower, upper)}"


class Forest(ModelFigure):
    """A centre and an interval for each parameter, with the numbers beside them.

    By default a regression's rows are its slopes, which share one scale, and a note says what is left out. A model
    of statements shows its slopes, or else one indexed quantity, or else the parameters with the commonest range.
    Five or more levels of one factor go by their names, and the note gives their baseline.
    """

    kind: Literal["forest"]
    parameters: Texts | None = Field(None, description="Names, a vector such as `1|site`, or a derived set, in order.")
    scale: ScaleKey = "linear"
    centre: Literal["median", "mean", "mode"] = Field(
        "median", description="The dot. If any row's tails are too heavy for a mean, all rows show their medians."
    )
    compare: Number | None = Field(
        None, description="A value to mark with a line. On the ratio scale, it is 1 by default."
    )
    sort: bool = Field(False, description="Order the rows by their centre.")
    refuses: ClassVar[tuple[str, ...]] = ("ylim", "yscale", "yticks")  # Its rows have names.

    def check(self, inputs: Inputs) -> None:
        """Refuse unknown parameters, too many of them, and what does not suit the scale."""
        listing = self._listing(inputs)
        limits.enforce(len(listing.names), MOST_ROWS, "rows", "parameters")
        if listing.as_ratios:
            require_positive(compare=self.compare, xlim=self.xlim)
            if self.centre != "median":
                raise UserError("a ratio is shown by its median, which agrees with that of its log", "centre")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return a size with room for every row, for the longest label and for the note."""
        listing = self._listing(inputs)
        width = 4.4 + width_of_names(list(_row_labels(listing).values()))
        lines = ceil(len(self._note(listing)) / LINE_LENGTH) + len(listing.heading) // HEADING_LENGTH
        height = 1.0 + ROW_HEIGHT * len(listing.names) + LINE_HEIGHT * lines
        if self.title:
            height += TITLE_HEIGHT
        return width, height

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw a row for each parameter."""
        fit = inputs.fit(self.model)
        listing = self._listing(inputs)
        marginals = {name: listing.marginal(fit, name) for name in listing.names}
        centre = available_centre(self.centre, list(marginals.values()))
        labels = _row_labels(listing)
        estimates = []
        for name, marginal in marginals.items():
            region = marginal.interval(canvas.interval)
            estimates.append(
                Estimate(
                    name,
                    labels[name],
                    getattr(marginal, centre),
                    region,
                    marginal.decimals(canvas.interval),
                )
            )
        if self.sort:
            estimates.sort(key=lambda estimate: estimate.centre, reverse=True)

        ax = canvas.axes()
        reference = self.compare
        if listing.as_ratios:
            marks.log_axis(ax.xaxis)
            reference = self.compare or 1
        _draw_intervals(ax, estimates)
        if reference is not None:
            ax.axvline(reference, color=theme.GREY, linestyle=theme.DASHES[1], linewidth=theme.line(0.6), zorder=0)
        _label_rows(canvas, ax, estimates)
        label = _("{centre} and {interval}", centre=_(centre), interval=canvas.interval_label)
        if centre != self.centre and self.centre == "mode":
            label = _("{label} (not all have one mode)", label=label)
        elif centre != self.centre:
            label = _("{label} (tails too heavy for a mean)", label=label)
        if listing.heading:
            ax.set_xlabel(f"{listing.heading}: {label}")
        else:
            ax.set_xlabel(label[0].upper() + label[1:])
        canvas.keep(ax.xaxis, label)
        if note := self._note(listing):
            canvas.key(None, note)
        _report(canvas, centre, estimates)

    def _listing(self, inputs: Inputs) -> Listing:
        listing = Listing.of(inputs.model(self.model), "parameters", self.parameters, self.scale)
        if self.parameters is None:
            return listing.on_one_scale()
        return listing

    def _note(self, listing: Listing) -> str:
        """Say how the model codes the data, and what the default rows leave out."""
        if listing.is_of_sets:  # Their labels say it all.
            return ""
        phrases = [coding(listing.model, listing.names)]
        if contrasts := _many_contrasts(listing):
            phrases.append(_("Each row is compared with {baseline}", baseline=contrasts[0]))
        if self.parameters is None:
            phrases.append(listing.left_out)
        return sentences(*phrases)


def _many_contrasts(listing: Listing) -> tuple[str, dict[str, str]] | None:
    if len(listing.names) <= MOST_REPEATED:
        return None
    return listing.contrasts


def _row_labels(listing: Listing) -> dict[str, str]:
    """Return each row's label. Many levels of one factor go by their names alone, and the note gives the baseline."""
    if contrasts := _many_contrasts(listing):
        return contrasts[1]
    return {name: listing.label(name) for name in listing.names}


def _draw_intervals(ax: Axes, estimates: list[Estimate]) -> None:
    """Draw each piece of each interval. The first piece of a row carries its dot."""
    pieces = []
    for row, estimate in enumerate(estimates):
        centre = estimate.centre
        for lower, upper in estimate.region.pieces:
            pieces.append((row, centre, lower, upper))
            centre = np.nan
    rows, centres, lowers, uppers = np.transpose(pieces)
    marks.intervals(ax, rows, centres, lowers, uppers, STYLE, horizontal=True)


def _label_rows(canvas: Canvas, ax: Axes, estimates: list[Estimate]) -> None:
    """Give each row its label and its numbers, with the first row on top."""
    names = {float(row): estimate.label for row, estimate in enumerate(estimates)}
    numbers = {float(row): estimate.text for row, estimate in enumerate(estimates)}
    words = Rows(names, {"": numbers})
    words.write(canvas, ax, above=words.are_squeezed(canvas), row_height=ROW_HEIGHT)


def _report(canvas: Canvas, centre: Centre, estimates: list[Estimate]) -> None:
    for estimate in estimates:
        region = estimate.region
        lowers, uppers = np.transpose(region.pieces)
        canvas.record(canvas.interval.label, parameter=estimate.name, x=estimate.centre, lower=lowers, upper=uppers)
        facts = {centre: estimate.centre, "lower": region.lower, "upper": region.upper}
        canvas.state({key: Rounded.to(estimate.decimals, value) for key, value in facts.items()}, estimate.name)
    rows = [f"{plain(estimate.label)} {estimate.text}" for estimate in estimates[:MOST_DESCRIBED]]
    canvas.describe(_("Estimates: {estimates}.", estimates="; ".join(rows)))
