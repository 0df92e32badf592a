"""The garden of forking paths, after chapter 2 of McElreath's Statistical Rethinking."""

import math
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.lines import Line2D
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.errors import UserError
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import AXIS_KEYS, ModelFigure
from bayesfig.figures.sizes import FULL_HEIGHT, FULL_WIDTH, LEGEND_HEIGHT
from bayesfig.figures.teaching.forks import Fork, Paths, lay_out
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.plotting import theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.marbles import faces as marble_faces
from bayesfig.plotting.marbles import need_a_key
from bayesfig.plotting.pages import Size
from bayesfig.text.labels import as_label, series
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped

MOST_DRAWS = 30
# The most leaves that can be told apart when three trees, or two, share the width of the page.
MOST_LEAVES_IN_THREES = 64
MOST_LEAVES_IN_TWOS = 250
SMALL_TREE_WIDTH = 3.6
HEADING_HEIGHT = 0.35


@dataclass(frozen=True)
class _Look:
    ink: str
    width: float  # of the lines
    strength: float  # of the marbles' tint
    zorder: int


SUCCEEDING = _Look(theme.INK, width=0.8, strength=1.0, zorder=2)
FAILING = _Look(theme.FAINT, width=0.4, strength=0.3, zorder=1)


class Garden(ModelFigure):
    """For a `hypotheses` model with a bag: every path of draws, with those that fit the data standing out."""

    kind: Literal["garden"]
    bags: list[int] | None = Field(
        None, min_length=1, description="By marbles of the first colour; by default all that fit."
    )
    steps: int | None = Field(None, ge=1, description="Use only this many steps of the evidence.")
    reads: ClassVar[str | None] = None
    refuses: ClassVar[tuple[str, ...]] = AXIS_KEYS

    def check(self, inputs: Inputs) -> None:
        """Refuse a model that draws no marbles, and a tree that is too large to draw."""
        _, bags = self._bags(inputs)
        limits.enforce(len(bags[0].data), MOST_DRAWS, "draws", "model")
        limits.enforce(_most_leaves(bags), limits.GARDEN_PATHS, "garden paths", "model")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of a square for each bag."""
        _, bags = self._bags(inputs)
        columns = _columns(bags)
        width = FULL_WIDTH
        if columns == 1 and _most_leaves(bags) <= MOST_LEAVES_IN_TWOS:
            width = SMALL_TREE_WIDTH
        return width, _height(len(bags), columns, width)

    def layers(self, inputs: Inputs) -> list[str]:
        """Return a layer for each draw, which is one ring of the trees."""
        _unused, bags = self._bags(inputs)
        return [_ring(depth) for depth in range(1, len(bags[0].data) + 1)]

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw a radial tree for each bag."""
        names, bags = self._bags(inputs)
        axes = canvas.flow(len(bags), _columns(bags))
        natural_tree = canvas.room.natural[0] / _columns(bags)
        if canvas.columns != _columns(bags):
            canvas.room.ask_for(_height(len(bags), canvas.columns, min(canvas.width, natural_tree * canvas.columns)))
        for ax, paths in zip(axes, bags, strict=True):
            _draw_bag(canvas, ax, paths, names)

        sequence = series(as_label(names[colour]) for colour in bags[0].data)
        others = _("does not")
        if bags[0].is_pruned:
            others = _("does not (not followed further)")
        dark = Line2D([], [], color=SUCCEEDING.ink, linewidth=theme.line(0.9))
        faint = Line2D([], [], color=FAILING.ink, linewidth=theme.line(0.5))
        canvas.key(None, _("gives {sequence}", sequence=sequence), dark)
        canvas.key(None, others, faint)
        canvas.describe(
            _(
                "A radial tree of all draws from each of {count} bags; the paths that give {sequence} are dark.",
                count=len(bags),
                sequence=sequence,
            )
        )

    def _bags(self, inputs: Inputs) -> tuple[list[str], list[Paths]]:
        """Return the names of the two colours, and the paths of each bag that is shown."""
        problem = inputs.model(self.model).problem_as(HypothesesProblem, "hypotheses")
        drawn = []
        for step in problem.evidence[: self.steps]:
            drawn += step.draw or []
        if not (problem.bag and drawn):
            raise UserError(f"'{self.model}' draws no marbles from a bag", "model")
        names = problem.bag.colours
        size = problem.bag.size
        data = [names.index(colour) for colour in drawn]
        is_possible = problem.marbles_matching(drawn).all(axis=0)
        bags = []
        for count in dict.fromkeys(self.bags or np.flatnonzero(is_possible).tolist()):
            if not 0 <= count <= size:
                raise UserError(f"a bag holds from 0 to {size} marbles of a colour", "bags")
            bags.append(Paths([0] * count + [1] * (size - count), data))
        return names, bags


def _most_leaves(bags: list[Paths]) -> int:
    return max(paths.leaves for paths in bags)


def _columns(bags: list[Paths]) -> int:
    """Return the most trees in a row whose leaves can be told apart, or more if they would not fit on a page."""
    leaves = _most_leaves(bags)
    columns = 1
    if leaves <= MOST_LEAVES_IN_THREES:
        columns = 3
    elif leaves <= MOST_LEAVES_IN_TWOS:
        columns = 2
    while _height(len(bags), columns, FULL_WIDTH) > FULL_HEIGHT:
        columns += 1
    return min(columns, len(bags))


def _height(count: int, columns: int, width: float) -> float:
    return (width / columns + HEADING_HEIGHT) * math.ceil(count / columns) + LEGEND_HEIGHT


def _ring(depth: int) -> str:
    return f"draw {depth}"


def _draw_bag(canvas: Canvas, ax: Axes, paths: Paths, names: list[str]) -> None:
    root = lay_out(paths)
    colours = marble_faces(names)
    for depth in range(1, len(paths.data) + 1):
        forks = [fork for fork in root.walk() if fork.depth == depth - 1]
        with canvas.layer(_ring(depth)):
            _draw_branches(ax, forks, colours, succeeding=False)
            _draw_branches(ax, forks, colours, succeeding=True)
    ax.set(xlim=(-1.07, 1.07), ylim=(-1.07, 1.07), aspect="equal")
    if not canvas.room.is_fixed:  # On a page that has height to spare, the trees stay in the middle.
        ax.set_anchor("N")
    ax.set_axis_off()
    if need_a_key(names):
        for name, colour in zip(names, colours, strict=True):
            canvas.key(None, as_label(name), *ax.plot([], [], "o", color=colour, markeredgecolor=theme.INK))

    count = paths.bag.count(0)
    contents = f"{count} {as_label(names[0])}, {paths.bag.count(1)} {as_label(names[1])}"
    ways = _("{ways} of {total} paths", ways=grouped(paths.ways()), total=grouped(paths.count))
    ax.set_title(f"{contents}\n{ways}", loc="center")
    marbles = root.walk()[1:]
    canvas.record(
        "marble",
        bag=count,
        draw=[marble.depth for marble in marbles],
        colour=[names[marble.colour] for marble in marbles],
        fits=[int(marble.fits) for marble in marbles],
    )
    canvas.state({f"ways.{count}": paths.ways(), "paths": paths.count})


def _draw_branches(ax: Axes, forks: list[Fork], colours: list[str], succeeding: bool) -> None:
    """Draw the branches that lead to the data, dark and on top, or else all the others, faint."""
    lines = []
    marbles = []
    for fork in forks:
        for branch in fork.branches:
            if branch.succeeds == succeeding:
                lines.append([fork.position, branch.position])
                marbles.append(branch)
    if not marbles:
        return
    look = SUCCEEDING if succeeding else FAILING
    ax.add_collection(LineCollection(lines, color=look.ink, linewidth=theme.line(look.width), zorder=look.zorder))

    diameters = [marble.diameter for marble in marbles]
    positions = [marble.position for marble in marbles]
    faces = [theme.tint(colours[marble.colour], look.strength) for marble in marbles]
    circles = EllipseCollection(diameters, diameters, 0, units="xy", offsets=positions, offset_transform=ax.transData)
    circles.set(facecolor=faces, edgecolor=look.ink, linewidth=theme.line(0.4), zorder=look.zorder + 2)
    ax.add_collection(circles)
