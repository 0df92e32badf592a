"""One parameter's distribution, with the marks that Kruschke puts on it in Doing Bayesian Data Analysis."""

from math import inf

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import offset_copy

from bayesfig.figures.estimates import Centre, available_centre
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.shape import HEADROOM, Bars, Density, Shape
from bayesfig.stats.questions import Question
from bayesfig.stats.summaries import Discrete, Marginal, Region
from bayesfig.stats.summaries.ratios import Ratio
from bayesfig.text.labels import plain
from bayesfig.text.language import _, ngettext
from bayesfig.text.numbers import as_written, decimals_for, number, percent

NOTABLE_MASS = 0.002  # A lower bar gets no percentage.
MOST_LABELLED_BARS = 8
MOST_LABELLED_PIECES = 3  # An interval in more pieces has only its outer ends labelled.
NOTABLE_EXCESS = 0.005  # An interval that holds this much more than was asked for says so.

# The colour and dashes of each centre that is marked, and the colours of shaded ranges. The accent is for comparisons.
CENTRE_LINES = [(theme.INK, theme.DASHES[0]), (theme.THIRD, theme.DASHES[2]), ("C3", theme.DASHES[3])]
SHADES = ["C4", "C2", "C3", "C1"]
GREY_SHADES = [0.85, 0.5]


class AnnotatedMarginal:
    """Draws a shape, and then whichever marks are asked for. `facts` gathers the numbers that they show.

    The numbers are those of `marginal`, whose interval is `region`, even where the shape is a histogram of its draws.
    """

    def __init__(
        self, canvas: Canvas, ax: Axes, name: str, label: str, marginal: Marginal, region: Region, shape: Shape
    ) -> None:
        self.canvas = canvas
        self.ax = ax
        self.name = name
        self.label = label
        self.marginal = marginal
        self.region = region
        self.shape = shape
        self.exact: Marginal | None = None
        self.top = shape.top
        self.decimals = _decimals(marginal)
        self.facts = marginal.summary(canvas.interval) | {"mass": region.mass}

        self.handles = shape.draw(ax)
        ax.set_xlabel(label)
        self._record(shape.layer, x=shape.x, y=shape.y)
        canvas.describe(
            _(
                "The distribution of {parameter}: median {median}, {interval} from {lower} to {upper}.",
                parameter=plain(label),
                median=self._number(marginal.median),
                interval=canvas.interval_label,
                lower=self._number(region.lower),
                upper=self._number(region.upper),
            )
        )

    def overlay_exact(self, exact: Marginal, draws: int, *, with_interval: bool) -> None:
        """Draw the exact distribution over this many draws from it. Later marks quote its numbers too."""
        self.exact = exact
        summary = exact.summary(self.canvas.interval)
        for key, value in summary.items():
            self.facts[f"exact.{key}"] = value
        if isinstance(self.shape, Bars) and isinstance(exact, Discrete):
            x, y = exact.values, exact.masses
            handles = marks.rings(self.ax, x, y)
            self._record("exact mass", x=x, y=y)
        else:
            x, y = outlines.outline(exact, *self.shape.view)
            handles = [*self.ax.plot(x, y, color=theme.ACCENT, linestyle=theme.DASHES[1])]
            self._record("exact density", x=x, y=y)
        label = _("exact")
        if with_interval:
            label = _(
                "exact, {lower} to {upper}", lower=self._number(summary["lower"]), upper=self._number(summary["upper"])
            )
        self.canvas.key(self.ax, ngettext("{count} draw", "{count} draws", draws), *self.handles)
        self.canvas.key(self.ax, label, *handles)
        self.top = max(self.top, y.max())
        self.ax.set_ylim(0, HEADROOM * self.top)

    def label_bars(self, *, grid_lines: bool) -> None:
        """Give bars their axis, and if they are few, their percentages."""
        ax = self.ax
        x, masses = self.shape.x, self.shape.y
        top = HEADROOM * self.top
        self.facts["highest"] = self.shape.top
        ax.set_ylabel(_(self.shape.unit))
        # Labels may stretch the axis later, and must not bring ticks above 1 with them.
        ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= top])
        alignment = "center"
        if grid_lines:
            ax.vlines(x, 0, top, color=theme.FAINT, linewidth=theme.line(0.35), zorder=0)
            ax.plot(x, masses, "o", color=theme.MAIN, markersize=theme.dot(0.7), clip_on=False)
            alignment = "left"
        notable = masses >= NOTABLE_MASS
        if notable.sum() <= MOST_LABELLED_BARS:
            for value, mass in zip(x[notable], masses[notable], strict=True):
                self.canvas.note(ax, percent(mass), value, mass, lift=0.5, ha=alignment, bbox=theme.BACKING)

    def mark_interval(self) -> None:
        """Shade the interval, and draw it as a thick bar beneath the axis, with its ends and its name."""
        ax = self.ax
        region = self.region
        interval = self.canvas.interval
        beneath = offset_copy(ax.transData, self.canvas.page.figure, y=-theme.em(0.45), units="points")
        reach = 0.0
        colour = theme.tint(theme.MAIN, 0.5)
        if isinstance(self.shape, Bars):
            reach = self.shape.width / 2
            colour = theme.tint(theme.MAIN, 0.75)
        for lower, upper in region.pieces:
            self.shape.shade(ax, lower, upper, colour)
            ends = [lower - reach, upper + reach]
            ax.plot(ends, [0, 0], color=theme.INK, linewidth=theme.line(2.4), transform=beneath)
            self._record(interval.label, lower=lower, upper=upper)

        labelled = np.unique(region.pieces)
        if len(region.pieces) > MOST_LABELLED_PIECES:
            labelled = labelled[[0, -1]]
        for end in labelled:
            self.canvas.note(ax, self._number(end), end, 0, lift=-0.85, escape="right")
        name = self.canvas.interval_label
        if abs(region.mass - interval.mass) > NOTABLE_EXCESS:
            name = _("{label} (holds {share})", label=name, share=percent(region.mass))
        self.canvas.note(ax, name, self._middle(region.lower, region.upper), 0, lift=-0.85, escape="down")

    def mark_centres(self, wanted: list[Centre]) -> None:
        """Mark one centre with a label, or several with a legend. The median stands in for a mean that is lacking."""
        known = [self.marginal]
        if self.exact:
            known.append(self.exact)
        centres = list(dict.fromkeys(available_centre(centre, known) for centre in wanted))
        lacks_mean = "mean" in wanted and "mean" not in centres
        for centre, (colour, dashes) in zip(centres, CENTRE_LINES, strict=False):
            x = self.facts[centre]
            label = f"{_(centre)} = {self._number(x)}"
            if self.exact:
                label = _("{label} (exact {value})", label=label, value=self._number(self.facts[f"exact.{centre}"]))
            if lacks_mean and centre == "median":
                label += "\n" + _("(tails too heavy for a mean)")
            self._record(centre, x=x)
            if isinstance(self.shape, Bars) and centre != "mean":  # It is at a bar, which needs no line.
                self.canvas.note(self.ax, label, x, self.top)
                continue
            [line] = self.ax.plot([x, x], [0, self._line_height(x)], color=colour, linestyle=dashes)
            if len(centres) > 1:
                self.canvas.key(self.ax, label, line)
            else:
                line.set_linewidth(theme.line(0.6))
                self.canvas.note(self.ax, label, x, self.top)

    def mark_comparison(self, value: float) -> None:
        """Mark a value, with the probability on each side of it."""
        below = self.marginal.below(value)
        above = self.marginal.probability(above=value)
        [line] = self.ax.plot([value, value], [0, self.top], color=theme.ACCENT)
        line.set(linestyle=theme.DASHES[1], linewidth=theme.line(0.8))
        label = _(
            "{below} below {value}\n{above} above", below=percent(below), value=as_written(value), above=percent(above)
        )
        self.canvas.note(self.ax, label, value, self.top, color=theme.ACCENT)
        self._record("comparison", x=value, below=below, above=above)
        self.facts |= {"below": below, "above": above}

    def mark_rope(self, lower: float, upper: float) -> None:
        """Mark a region of practical equivalence, with the probability inside it."""
        share = float(self.marginal.cdf(upper)) - self.marginal.below(lower)
        self.ax.fill_between([lower, upper], self.top, color=theme.tint(theme.THIRD, 0.12), linewidth=0, zorder=0)
        self.ax.vlines([lower, upper], 0, self.top, color=theme.THIRD, linestyles=":")
        self.canvas.note(
            self.ax, _("{share} in ROPE", share=percent(share)), self._middle(lower, upper), self.top, color=theme.THIRD
        )
        self._record("ROPE", lower=lower, upper=upper, probability=share)
        self.facts["in_rope"] = share

    def answer(self, index: int, question: Question) -> None:
        """Shade the range that a question asks about, and give its probability in the legend."""
        lower, upper = question.ends
        fact = f"shade_{index + 1}"
        share = self.marginal.probability(lower, upper)
        self.facts[fact] = share
        label = f"{question.label(self.label)} = {percent(share)}"
        if self.exact:
            exact_share = self.exact.probability(lower, upper)
            self.facts[f"exact.{fact}"] = exact_share
            label = _("{label} (exact {value})", label=label, value=percent(exact_share))
        just_above = np.nextafter(lower, inf)  # A question leaves its lower end out.
        handles = self.shape.shade(self.ax, just_above, upper, _shade_colour(index))
        self.canvas.key(self.ax, label, *handles)
        self._record("shaded", lower=lower, upper=upper, probability=share)

    def _middle(self, lower: float, upper: float) -> float:
        """Return the point that is halfway between two others along the axis."""
        if isinstance(self.marginal, Ratio):
            return float(np.sqrt(lower) * np.sqrt(upper))
        return (lower + upper) / 2

    def _line_height(self, x: float) -> float:
        if isinstance(self.shape, Density):
            return float(self.shape.height(x))
        return self.top

    def _number(self, value: float) -> str:
        """Write a value to suit the spread, with one more place if it would otherwise show a single digit."""
        if self.decimals is None:
            return number(value)
        if 0 < abs(value) < 10.0 ** (1 - self.decimals):
            return number(value, self.decimals + 1)
        return number(value, self.decimals)

    def _record(self, layer: str, **columns: object) -> None:
        self.canvas.record(layer, parameter=self.name, **columns)


def _decimals(marginal: Marginal) -> int | None:
    """Return the decimals that show two digits of the spread, or None for whole numbers and constants."""
    if outlines.is_bars(marginal) and outlines.are_whole(marginal.values):
        return None
    if isinstance(marginal, Ratio):
        return decimals_for(marginal.spread, 2)
    low, high = marginal.quantile([0.16, 0.84])  # one sd to each side, if it is normal
    if low == high:
        return None
    return decimals_for((high - low) / 2, 2)


def _shade_colour(index: int) -> str:
    if theme.is_grey():
        return theme.tint(theme.INK, GREY_SHADES[index % len(GREY_SHADES)])
    return theme.tint(SHADES[index % len(SHADES)], 0.8)
