"""Drawing a graph's nodes and arrows. The nodes keep the size of their type, and the arrows stretch with the page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from bayesfig.core.arrays import Array
from bayesfig.figures.causal import layout
from bayesfig.figures.causal.graph import Edge, Graph
from bayesfig.plotting import fonts, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.room import Size
from bayesfig.text.labels import plain
from bayesfig.text.language import N_, _

Direction = Literal["right", "down"]
Role = Literal["observed", "unobserved", "adjusted"]

# In ems.
WIDEST_LABEL = 6.5
LEAST_NODE = 1.9  # the diameter of a node of one letter
PADDING = (0.55, 0.3)  # round a label, sideways and upwards
LINE = 1.15
GAPS: dict[Direction, Size] = {"right": (2.6, 2.1), "down": (1.9, 2.2)}  # between nodes, sideways and upwards
CLEARANCE = 0.25  # between a node and an arrow that passes it
MARGIN = 0.5
SQUEEZE = 0.95  # The share of its natural size that a graph can do with, before its type must shrink.
MOST_STRETCH = 1.5  # Spare room lengthens the arrows by no more than this, and then enlarges the type.
MOST_GROWTH = 2
MOST_DISTORTION = 1.25  # The arrows stretch no more than this much further one way than the other.

KEYS: dict[Role, str] = {"unobserved": N_("unobserved"), "adjusted": N_("adjusted for")}


@dataclass(frozen=True)
class Picture:
    """A graph with its labels and roles. `focus` has the exposure and the outcome, which stand out."""

    graph: Graph
    labels: dict[str, str]
    roles: dict[str, Role]
    focus: list[str]
    direction: Direction
    positions: dict[str, list[float]]  # the user's own, if any

    @cached_property
    def places(self) -> Array:
        """Each node's place on the page, in cells, as (node, x or y)."""
        if self.positions:
            places = np.array([self.positions[node] for node in self.graph.nodes])
            apart = np.abs(places[:, None] - places).max(axis=2)
            return places / apart[apart > 0].min(initial=np.ptp(places) or 1)
        sideways, upwards = np.round(self._reach / self._cell, 2)
        if self.direction == "right":
            ranks, across = layout.lay_out(self.graph, (sideways, upwards)).T
            return np.column_stack([ranks, -across])
        ranks, across = layout.lay_out(self.graph, (upwards, sideways)).T
        return np.column_stack([across, -ranks])

    @cached_property
    def size(self) -> Size:
        """The width and height that suit it, in book inches."""
        width, height = (np.ptp(self._extent, axis=0) * self._cell + self._node + 2 * MARGIN) * _inches_per_em()
        return width, height

    def shrinkage(self, width: float, height: float = np.inf) -> float:
        """Return the factor by which its type must shrink, in a room of so many book inches."""
        return min(1, width / (SQUEEZE * self.size[0]), height / (SQUEEZE * self.size[1]))

    @cached_property
    def _bends(self) -> dict[Edge, float]:
        places = self.places * self._cell
        index = self.graph.nodes.index
        reach = self._node / 2
        return {edge: layout.least_bend(places, reach, *map(index, edge)) for edge in self.graph.edges}

    @cached_property
    def _extent(self) -> Array:
        """The lower and the upper corner of the nodes' centres and the arrows, in cells."""
        places = dict(zip(self.graph.nodes, self.places * self._cell, strict=True))
        arcs = [layout.arc(places[cause], places[effect], bend) for (cause, effect), bend in self._bends.items()]
        points = np.vstack([*places.values(), *arcs]) / self._cell
        return np.array([points.min(axis=0), points.max(axis=0)])

    @property
    def _reach(self) -> Array:
        return self._node / 2 + CLEARANCE

    @cached_property
    def _wrapped(self) -> dict[str, str]:
        return {node: fonts.wrap(label, theme.em(WIDEST_LABEL), theme.em()) for node, label in self.labels.items()}

    @cached_property
    def _node(self) -> Array:
        """The width and height of the largest node, in ems."""
        width = max(fonts.width(label, theme.em()) for label in self._wrapped.values()) / theme.em()
        height = LINE * max(label.count("\n") + 1 for label in self._wrapped.values())
        return np.maximum(np.add([width, height], 2 * np.array(PADDING)), LEAST_NODE)

    @property
    def _cell(self) -> Array:
        return self._node + GAPS[self.direction]

    def draw(self, canvas: Canvas, ax: Axes, room: Size) -> None:
        """Draw on axes that have about this room, in book inches."""
        spare = min(np.divide(room, self.size)) / MOST_STRETCH
        magnification = self.shrinkage(*room) * float(np.clip(spare, 1, MOST_GROWTH))
        self._frame(ax, np.array(room) / _inches_per_em() / magnification)
        em = theme.em(magnification)
        outlines = {}
        for node, (x, y) in zip(self.graph.nodes, self.places, strict=True):
            text = ax.text(x, y, self._wrapped[node], ha="center", va="center", fontsize=em, in_layout=False)
            text.set_bbox(self._style(self.roles[node], node in self.focus))
            outlines[node] = text.get_bbox_patch()
            canvas.record("node", name=node, x=x, y=y, role=self.roles[node])
        for cause, effect in self.graph.edges:
            ax.add_artist(self._arrow(cause, effect, outlines, em))
            canvas.record("arrow", cause=cause, effect=effect)
        self._describe(canvas)

    def key(self, canvas: Canvas, ax: Axes) -> None:
        """Explain the marked nodes in the legend."""
        for role, marker in zip(KEYS, "os", strict=True):
            if role in self.roles.values():
                style = self._style(role, is_focus=False)
                del style["boxstyle"]
                canvas.key(None, _(KEYS[role]), ax.scatter([], [], theme.em(0.95) ** 2, marker=marker, **style))

    def _frame(self, ax: Axes, room: Array) -> None:
        """Centre the graph in a room of so many ems, which it fills unless its arrows would be too long."""
        spans = np.ptp(self._extent, axis=0)
        filling = np.maximum(room - self._node - 2 * MARGIN, 1) / np.maximum(spans, layout.STEP)
        stretch = np.clip(filling / self._cell, 0, MOST_STRETCH)
        cell = self._cell * np.minimum(stretch, MOST_DISTORTION * max(stretch.min(), 1))
        middle = self._extent.mean(axis=0)
        reach = room / cell / 2
        xlim, ylim = np.column_stack([middle - reach, middle + reach])
        ax.set(xlim=xlim, ylim=ylim)
        ax.set_axis_off()

    def _style(self, role: Role, is_focus: bool) -> dict[str, Any]:
        colour = theme.MAIN if is_focus else theme.GREY
        style: dict[str, Any] = {"boxstyle": _rounded, "linewidth": theme.line(0.7), "edgecolor": colour}
        style["facecolor"] = theme.tint(colour, 0.2 if is_focus else 0.12)
        if role == "unobserved":
            style |= {"facecolor": theme.PAPER, "linestyle": (0, (2.5, 1.8))}
        if role == "adjusted":
            style |= {"boxstyle": _square, "edgecolor": theme.ACCENT, "facecolor": theme.tint(theme.ACCENT, 0.15)}
        return style

    def _arrow(self, cause: str, effect: str, outlines: dict[str, Any], em: float) -> Patch:
        start, end = map(self.graph.nodes.index, (cause, effect))
        arrow = FancyArrowPatch(
            tuple(self.places[start]),
            tuple(self.places[end]),
            patchA=outlines[cause],
            patchB=outlines[effect],
            shrinkA=0.15 * em,
            shrinkB=0.15 * em,
            arrowstyle="-|>,head_length=0.42,head_width=0.17",
            connectionstyle=f"arc3,rad={self._bends[cause, effect]}",
            mutation_scale=em,
        )
        # A node's outline has its place only once it is drawn, so the arrows that end on it are drawn later.
        arrow.set(color=theme.INK, linewidth=theme.line(0.65), zorder=4, clip_on=False, in_layout=False)
        if self.roles[cause] == "unobserved":
            arrow.set(color=theme.GREY)
        return arrow

    def _describe(self, canvas: Canvas) -> None:
        words = {node: plain(label) for node, label in self.labels.items()}
        arrows = "; ".join(f"{words[cause]} → {words[effect]}" for cause, effect in self.graph.edges)
        canvas.describe(_("A causal graph: {arrows}.", arrows=arrows or "; ".join(words.values())))
        for role, key in KEYS.items():
            if marked := [words[node] for node in self.graph.nodes if self.roles[node] == role]:
                canvas.describe(f"{', '.join(marked)}: {_(key)}.")


def _inches_per_em() -> float:
    return theme.em() / 72 / theme.scale()


def _padded(x: float, y: float, width: float, height: float, em: float) -> tuple[Array, float, float]:
    """Return the centre of a label's box, and the width and height of its node. A short label's are equal."""
    outer_height = max(height + 2 * PADDING[1] * em, LEAST_NODE * em)
    outer_width = width + 2 * PADDING[0] * em
    if outer_width < 1.2 * outer_height:
        outer_width = outer_height
    return np.array([x + width / 2, y + height / 2]), outer_width, outer_height


def _square(x: float, y: float, width: float, height: float, em: float) -> Path:
    """Return a rectangle round a label's box."""
    centre, width, height = _padded(x, y, width, height, em)
    placing = Affine2D().translate(-0.5, -0.5).scale(width, height).translate(*centre)
    return Path.unit_rectangle().transformed(placing)


def _rounded(x: float, y: float, width: float, height: float, em: float) -> Path:
    """Return a circle round a label's box, or for a longer label, a rectangle with corners as round."""
    centre, width, height = _padded(x, y, width, height, em)
    radius = LEAST_NODE * em / 2
    inner = np.array([width, height]) / 2 - radius
    vertices = []
    codes = []
    for quarter, signs in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
        corner = Path.arc(90 * quarter, 90 * (quarter + 1))
        vertices += list(centre + inner * signs + radius * np.asarray(corner.vertices))
        codes += [Path.LINETO, *np.asarray(corner.codes)[1:]]
    return Path([*vertices, vertices[0]], [Path.MOVETO, *codes[1:], Path.CLOSEPOLY])
