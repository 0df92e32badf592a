"""Applying the user's keys for limits, labels, scales and ticks to the axes that a kind aims them at."""

from dataclasses import dataclass
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.axis import Axis

from bayesfig.core.errors import UserError
from bayesfig.plotting import marks
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.numerals import Chosen, Numbers, Percentages, names_of

Scale = Literal["linear", "log", "percent"]

X_KEYS = ("xlabel", "xlim", "xscale", "xticks")
Y_KEYS = ("ylabel", "ylim", "yscale", "yticks")
AXIS_KEYS = (*X_KEYS, *Y_KEYS)


@dataclass(frozen=True)
class AxisKeys:
    """What the user asks of the x axis, or of the y axis."""

    side: Literal["x", "y"]
    label: str | None
    limits: list[float] | None
    scale: Scale | None
    ticks: list[float] | None

    def check(self) -> None:
        """Refuse limits and ticks that the scale cannot show."""
        for key, values in (("lim", self.limits), ("ticks", self.ticks)):
            if self.scale == "log" and values and min(values) <= 0:
                raise UserError("a log scale shows only positive numbers", self.side + key)
        if self.limits and self.ticks:
            low, high = self.limits
            if min(self.ticks) < low or max(self.ticks) > high:
                raise UserError(f"a tick lies outside `{self.side}lim`", f"{self.side}ticks")

    def apply(self, canvas: Canvas) -> None:
        """Change the axes that the canvas aims at."""
        if self.scale:
            for axis in self._numbered(canvas, "scale"):
                self._rescale(axis)
        if self.ticks:
            for axis in self._numbered(canvas, "ticks"):
                self._place_ticks(axis, self.ticks)
        if self.limits:
            for axis in self._numbered(canvas, "lim"):
                axis.axes.set(**{f"{self.side}lim": self.limits})
                canvas.page.limited.add(axis)
        if self.label is not None:
            self._relabel(canvas, self.label)

    def _axis(self, ax: Axes) -> Axis:
        return getattr(ax, f"{self.side}axis")

    def _numbered(self, canvas: Canvas, key: str) -> list[Axis]:
        """Return the axes that can honour a key. Those of names cannot, and hidden ones have only limits."""
        axes = [self._axis(ax) for ax in canvas.aimed(self.side) if ax.axison and ax in canvas.page.widths]
        numbered = [axis for axis in axes if not names_of(axis)]
        if axes and not numbered:
            raise UserError(f"the {self.side} axis names categories, so it has no numbers to set", self.side + key)
        if key != "lim":
            numbered = [axis for axis in numbered if len(axis.get_majorticklocs())]
        if not numbered:
            raise UserError(f"this figure shows no {self.side} axis", self.side + key)
        return numbered

    def _rescale(self, axis: Axis) -> None:
        key = f"{self.side}scale"
        own = axis.get_scale()
        if self.scale == "percent":
            axis.set_major_formatter(Percentages())
        elif own not in ("linear", self.scale):
            raise UserError(f"this {self.side} axis has a scale of its own, which its marks depend on", key)
        elif own != self.scale:
            self._make_logarithmic(axis)

    def _make_logarithmic(self, axis: Axis) -> None:
        lowest = min(axis.get_data_interval())
        if lowest <= 0 and not self.limits:
            raise UserError(
                f"what is drawn reaches down to {lowest:.3g}, which a log scale cannot show. "
                f"Give `{self.side}lim` too, to say where the axis starts",
                f"{self.side}scale",
            )
        axis.axes.set(**{f"{self.side}lim": self.limits or axis.get_data_interval()})
        marks.log_axis(axis)
        if not self.limits:
            axis.axes.autoscale(axis=self.side)

    def _place_ticks(self, axis: Axis, ticks: list[float]) -> None:
        axis.set_ticks(ticks)  # This widens the axis to show them.
        axis.set_major_locator(Chosen(sorted(set(ticks))))
        if self.scale != "percent" and axis.get_scale() == "linear":
            axis.set_major_formatter(Numbers())
        for spine in axis.axes.spines.values():  # A kind may have ended it at its own last tick.
            if spine.axis is axis and spine.get_bounds():
                spine.set_bounds(min(ticks), max(ticks))

    def _relabel(self, canvas: Canvas, label: str) -> None:
        """Replace the labels, but for what they must keep. In a grid, axes that a kind left unlabelled stay so."""
        axes = [self._axis(ax) for ax in canvas.aimed(self.side) if ax.axison]
        if not axes:
            raise UserError(f"this figure shows no {self.side} axis", f"{self.side}label")
        labelled = [axis for axis in axes if axis.get_label_text()]
        if label and len({axis.get_label_text() for axis in labelled}) > 1:
            raise UserError(
                f"the plots have different things on their {self.side} axes, which one label cannot name. "
                "Name each under `labels`, or draw them as `panels`",
                f"{self.side}label",
            )
        for axis in labelled or axes:
            lines = [label]
            if remark := canvas.kept.get(axis):
                lines.append(f"({remark})")
            lines += [line for line in axis.get_label_text().splitlines()[1:] if line.startswith("(")]
            axis.set_label_text("\n".join(dict.fromkeys(filter(None, lines))))
