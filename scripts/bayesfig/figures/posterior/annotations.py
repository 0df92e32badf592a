"""One parameter's distribution, with the marks that Kruschke puts on it in Doing Bayesian Data Analysis."""

from math import inf

import numpy as np
from matplotlib.axes import Axes

from bayesfig.figures.estimates import Centre, available_centre
from bayesfig.figures.posterior import interval_marks
from bayesfig.plotting import colours, marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.shape import HEADROOM, Bars, Density, Shape
from bayesfig.stats.questions import Question
from bayesfig.stats.summaries import Discrete, Marginal, Region
from bayesfig.stats.summaries.ratios import Ratio
from bayesfig.text.labels import plain, series
from bayesfig.text.language import _
from bayesfig.text.numbers import as_written, number, percent

NOTABLE_MASS = 0.002  # A lower bar gets no percentage.
MOST_LABELLED_BARS = 8

# The colour and dashes of each centre that is marked, and the colours of shaded ranges. The accent is for comparisons.
CENTRE_LINES = [(theme.INK, theme.DASHES[0]), (theme.THIRD, theme.DASHES[2]), ("C3", theme.DASHES[3])]
SHADES = ["C4", "C2", "C3", "C1"]
GREY_SHADES = [0.85, 0.5]
SHADE_CONTRAST = 1.6  # between a shade and the one before, so that they differ in a grey copy too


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
        self.summary = marginal.summary(canvas.interval)
        self.facts: dict[str, float | str] = {**self.summary, "mass": marginal.share(region.mass)}
        self.facts["ends"] = interval_marks.written(marginal, canvas.interval)
        if len(marginal.modes) != 1 and not isinstance(marginal, Ratio):
            self.facts["mode"] = _written(marginal, "mode")

        self.handles = shape.draw(ax)
        ax.set_xlabel(label)
        self._record(shape.layer, x=shape.x, y=shape.y)
        canvas.describe(
            _(
                "The distribution of {parameter}: median {median}, {interval} from {lower} to {upper}.",
                parameter=plain(label),
                median=number(self.summary["median"]),
                interval=canvas.interval_label,
                lower=number(self.summary["lower"]),
                upper=number(self.summary["upper"]),
            )
        )

    def overlay_exact(self, exact: Marginal, own_label: str) -> None:
        """Draw the exact distribution over the shape, which has this label. Later marks quote its numbers too."""
        self.exact = exact
        for key, value in exact.summary(self.canvas.interval).items():
            self.facts[f"exact.{key}"] = value
        label = _("exact")
        if isinstance(self.shape, Bars) and isinstance(exact, Discrete):
            x, y = exact.values, exact.masses
            handles = marks.rings(self.ax, x, y)
            self._record("exact mass", x=x, y=y)
        else:
            x, y = outlines.outline(exact, *self.shape.view)
            self._record("exact density", x=x, y=y)
            if isinstance(self.shape, Bars):
                y = y * self.shape.spacing
                label = _("exact density × grid step")
            handles = [*self.ax.plot(x, y, color=theme.ACCENT, linestyle=theme.DASHES[1])]
        self.canvas.key(self.ax, own_label, *self.handles)
        self.canvas.key(self.ax, label, *handles)
        self.top = max(self.top, y.max())
        self.ax.set_ylim(0, HEADROOM * self.top)

    def label_bars(self, *, grid_lines: bool) -> None:
        """Give bars their axis, and if they are few, their percentages."""
        ax = self.ax
        x, masses = self.shape.x, self.shape.y
        top = HEADROOM * self.top
        self.facts["highest"] = self.marginal.share(self.shape.top)
        ax.set_ylabel(_(self.shape.unit))
        # Labels may stretch the axis later, and must not bring ticks above 1 with them.
        ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= top])
        if grid_lines:
            in_view = (x >= self.shape.view[0]) & (x <= self.shape.view[1])
            x, masses = x[in_view], masses[in_view]
            ax.vlines(x, 0, top, color=theme.FAINT, linewidth=theme.line(0.35), zorder=0)
            ax.plot(x, masses, "o", color=theme.MAIN, markersize=theme.dot(0.7), clip_on=False)
        notable = masses >= NOTABLE_MASS
        if notable.sum() <= MOST_LABELLED_BARS:
            for value, mass in zip(x[notable], masses[notable], strict=True):
                self.canvas.note(ax, self._percent(mass), value, mass, lift=0.5, bbox=theme.BACKING)

    def mark_interval(self) -> None:
        """Shade the interval, and draw it as a thick bar on the axis. An exact one lies above it."""
        interval = self.canvas.interval
        reach = 0.0
        colour = theme.tint(theme.MAIN, 0.5)
        if isinstance(self.shape, Bars):
            reach = self.shape.width / 2
            colour = theme.tint(theme.MAIN, 0.75)
        for lower, upper in self.region.pieces:
            self.shape.shade(self.ax, lower, upper, colour)
            self._record(interval.label, lower=lower, upper=upper)
        bar = interval_marks.draw_bar(self.ax, self.region, theme.INK, reach=reach)

        name = self.canvas.interval_label
        if self.exact is None and interval_marks.has_room_for_ends(self.shape, self.region):
            interval_marks.label_ends(self.canvas, self.ax, self.shape, self.region, self.marginal.decimals(interval))
            self.canvas.key(None, name, bar)
            return
        label = f"{name} {interval_marks.written(self.marginal, interval)}"
        if self.region.exceeds(interval):
            label = _("{label} (holds {share})", label=label, share=self._percent(self.region.mass))
        self.canvas.key(self.ax, label, bar)
        if self.exact:
            region = self.exact.interval(interval)
            bar = interval_marks.draw_bar(self.ax, region, theme.ACCENT, row=1)
            self.canvas.key(self.ax, _("exact {ends}", ends=interval_marks.written(self.exact, interval)), bar)
            for lower, upper in region.pieces:
                self._record(f"exact {interval.label}", lower=lower, upper=upper)

    def mark_centres(self, wanted: list[Centre]) -> None:
        """Mark one centre with a label, or several with a legend. The median stands in for a mean that is lacking."""
        known = [self.marginal]
        if self.exact:
            known.append(self.exact)
        lacks_mean = "mean" in wanted and available_centre("mean", known) != "mean"
        if lacks_mean:
            wanted = [centre for centre in wanted if centre not in ("mean", "median")] + ["median"]
        for centre, (colour, dashes) in zip(dict.fromkeys(wanted), CENTRE_LINES, strict=False):
            places = _places(self.marginal, centre)
            label = self._centre_label(centre, len(places))
            if lacks_mean and centre == "median":
                label += "\n" + _("(tails too heavy for a mean)")
            lines = []
            for x in places:
                self._record(centre, x=x)
                if not isinstance(self.shape, Bars) or centre == "mean":  # A bar needs no line.
                    lines += self.ax.plot([x, x], [0, self._line_height(x)], color=colour, linestyle=dashes)
            if len(wanted) > 1 and (lines or not places):
                self.canvas.key(self.ax, label, *lines[:1])
                continue
            for line in lines:
                line.set_linewidth(theme.line(0.6))
            self.canvas.note(self.ax, label, float(np.mean(places or [self.marginal.median])), self.top)

    def _centre_label(self, centre: Centre, count: int) -> str:
        """Return the words for a centre that is at this many places."""
        if count == 0:
            return _("flat: no mode")
        label = f"{_(centre)} = {_written(self.marginal, centre)}"
        if count > 1:
            label = _("modes at {values}", values=_written(self.marginal, centre))
        if self.exact:
            return _("{label} (exact {value})", label=label, value=_written(self.exact, centre))
        return label

    def mark_comparison(self, value: float) -> None:
        """Mark a value, with the probability on each side of it."""
        below = self.marginal.share(self.marginal.below(value))
        above = self.marginal.share(self.marginal.probability(above=value))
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
        share = self.marginal.share(float(self.marginal.cdf(upper)) - self.marginal.below(lower))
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
        share = self.marginal.share(self.marginal.probability(lower, upper))
        self.facts[fact] = share
        label = f"{question.label(self.label)} = {percent(share)}"
        if self.exact:
            exact_share = self.exact.share(self.exact.probability(lower, upper))
            self.facts[f"exact.{fact}"] = exact_share
            label = _("{label} (exact {value})", label=label, value=percent(exact_share))
        just_above = np.nextafter(lower, inf)  # A question leaves its lower end out.
        handles = self.shape.shade(self.ax, just_above, upper, _shade_colour(index))
        self.canvas.key(self.ax, label, *handles)
        if isinstance(self.shape, Bars):  # The colour of whole bars does not show where the range ends.
            ends = [end for end in (lower, upper) if np.isfinite(end)]
            self.ax.vlines(ends, 0, self.top, color=theme.INK, linestyles=":", linewidth=theme.line(0.8))
            for end in ends:
                self.canvas.note(self.ax, as_written(end), end, self.top)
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

    def _percent(self, probability: float) -> str:
        return percent(self.marginal.share(probability))

    def _record(self, layer: str, **columns: object) -> None:
        self.canvas.record(layer, parameter=self.name, **columns)


def _places(marginal: Marginal, centre: Centre) -> list[float]:
    """Return where a centre is. There may be several modes, or none."""
    if centre == "mode":
        return marginal.modes
    return [getattr(marginal, centre)]


def _written(marginal: Marginal, centre: Centre) -> str:
    """Return a centre's value or values, with the digits that they support."""
    places = _places(marginal, centre)
    if not places:
        return _("none")
    return series(number(place, marginal.decimals(centre)) for place in places)


def _shade_colour(index: int) -> str:
    if theme.is_grey():
        return theme.tint(theme.INK, GREY_SHADES[index % len(GREY_SHADES)])
    before = theme.tint(theme.MAIN, 0.25)  # the fill of the whole curve
    if index > 0:
        before = _shade_colour(index - 1)
    return colours.set_off(theme.tint(SHADES[index % len(SHADES)], 0.8), before, SHADE_CONTRAST)
