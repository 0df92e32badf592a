"""A causal graph, alone or over the slopes that it explains."""

from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from bayesfig.core.errors import UserError, require, within
from bayesfig.core.spec import Name, Number, Text, Texts, listed
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import AXIS_KEYS, Figure
from bayesfig.figures.causal import graph
from bayesfig.figures.causal.graph import Graph
from bayesfig.figures.causal.picture import Direction, Picture, Role
from bayesfig.figures.causal.slopes import Adjustment
from bayesfig.figures.sizes import FULL_WIDTH, LEGEND_HEIGHT, TITLE_HEIGHT
from bayesfig.models.statements.names import Names
from bayesfig.models.statements.notation.symbols import symbols_of
from bayesfig.models.statements.problem import StatementsProblem
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.room import Size
from bayesfig.text.labels import Label, as_label

Paths = Annotated[list[str], BeforeValidator(listed, json_schema_input_type=str | list[str])]
Point = Annotated[list[Number], Field(min_length=2, max_length=2)]

# In inches.
LEAST_WIDTH = 2.2
SLOPES: Size = (3.2, 2.6)  # the plot beneath the graph, with its words
SLOPES_WORDS: Size = (0.45, 0.9)  # the part of that which its axes' labels and its legend take
LEAST_ABOVE_SLOPES = 1.0  # so that small graphs side by side have their plots in line
LEAST_ROOM = 0.5

WIDE = 1.4  # In a room that is this much wider than it is high, the graph stands beside the slopes.
GRAPH_SHARE = 0.45  # of that width


class Dag(Figure):
    """A causal graph, laid out automatically. See [causal graphs](causal.md).

    With `models`, the data are drawn beneath it, with the slope before and after adjusting. Their numbers are named as
    `before.median` and `after.upper` are.
    """

    kind: Literal["dag"]
    edges: Paths | None = Field(None, description="Paths such as `x <- z -> y`, as a list or with `;` between them.")
    model: Name | None = Field(None, description="A model whose statements give the edges, or else only its labels.")
    parameters: bool = Field(False, description="Draw that model's parameters too.")
    unobserved: Texts = Field([], description="Nodes to draw with a dashed outline.")
    adjusted: Texts = Field([], description="Nodes that are adjusted for, to draw in a box.")
    exposure: Text | None = Field(None, description="The cause in question, which stands out.")
    outcome: Text | None = Field(None, description="The effect in question, which stands out.")
    labels: dict[str, Label] = Field({}, description="What to print for a node; by default its name.")
    direction: Direction | None = Field(None, description="How the arrows run; by default to the right, if that fits.")
    positions: dict[str, Point] = Field({}, description="Your own [x, y] for every node, in any unit.")
    models: list[Name] | None = Field(
        None, min_length=2, max_length=2, description="A regression, and the same with what it adjusts for."
    )

    @model_validator(mode="after")
    def _has_one_graph(self) -> Self:
        if self.edges is None and self.model is None:
            raise UserError("a graph needs `edges`, or a `model` of statements")
        if self.parameters and self.edges is not None:
            raise UserError("`edges` are drawn as they are written; leave them out for the model's", "parameters")
        if self.positions and self.direction:
            raise UserError("`positions` already say how the arrows run", "direction")
        for key in AXIS_KEYS:
            if not self.models and getattr(self, key) is not None:
                raise UserError(f"`{key}` means nothing for a graph without `models`", key)
        return self

    @property
    def reads(self) -> str | None:  # type: ignore[override]
        """The graph needs no draws, and the slopes do."""
        if self.models:
            return "fit"
        return None

    def check(self, inputs: Inputs) -> None:
        """Refuse a cycle, a name that is no node, and roles or places that contradict each other."""
        nodes = self._graph(inputs).nodes
        for key in ("unobserved", "adjusted", "exposure", "outcome", "labels", "positions"):
            named = getattr(self, key) or []
            for name in [named] if isinstance(named, str) else named:
                require("node", name, nodes, key)
        adjusted = self.adjusted
        if adjustment := self._adjustment(inputs):
            adjusted = [*adjusted, *adjustment.adjusted]
            for name in (adjustment.exposure, *adjustment.adjusted):
                require("node", name, nodes, "models")
        for name in adjusted:
            if name in self._unobserved(inputs):
                raise UserError(f"'{name}' is unobserved, so it cannot be adjusted for", "adjusted")
        if self.positions:
            if lacking := [node for node in nodes if node not in self.positions]:
                raise UserError(f"'{lacking[0]}' has no position; give every node one, or none", "positions")
            if len(set(map(tuple, self.positions.values()))) < len(nodes):
                raise UserError("two nodes have the same position", "positions")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size at which its arrows are a few letters long."""
        picture = self._picture(inputs, FULL_WIDTH)
        width = max(picture.size[0], SLOPES[0] if self.models else LEAST_WIDTH)
        return width, self._graph_height(picture) + self._other_height(picture)

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the graph, and then any slopes."""
        if self.models:
            return ["graph", "slopes"]
        return []

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the graph, and any slopes beneath it."""
        picture = self._picture(inputs, canvas.width)
        height = self._graph_height(picture) * picture.shrinkage(canvas.width)
        canvas.room.ask_for(height + self._other_height(picture), firmly=True)
        canvas.state({"nodes": len(picture.graph.nodes), "arrows": len(picture.graph.edges)})
        adjustment = self._adjustment(inputs)
        if not adjustment or not self.models:
            [[ax]] = canvas.grid(1, 1)
            picture.draw(canvas, ax, (canvas.width, max(canvas.room.height - self._other_height(picture), LEAST_ROOM)))
            picture.key(canvas, ax)
            return
        room = canvas.room
        if room.is_fixed and room.width > WIDE * room.height:
            [[graph_ax, slopes_ax]] = canvas.grid(1, 2, width_ratios=[GRAPH_SHARE, 1 - GRAPH_SHARE])
            margins = np.add(SLOPES_WORDS, [0, TITLE_HEIGHT * bool(self.title)])
            width, height = np.maximum([room.width, room.height] - margins, LEAST_ROOM) * [GRAPH_SHARE, 1]
        else:
            graph_ax, slopes_ax = canvas.grid(2, 1, height_ratios=[height, SLOPES[1] - SLOPES_WORDS[1]]).flat
            width = max(room.width - SLOPES_WORDS[0], LEAST_ROOM)
            height *= room.height / (height + self._other_height(picture))
        canvas.aim(x=[slopes_ax], y=[slopes_ax])
        with canvas.layer("graph"):
            picture.draw(canvas, graph_ax, (width, height))
            if self._unobserved(inputs) or self.adjusted:  # The slope's own entry names what the models adjust for.
                picture.key(canvas, graph_ax)
        with canvas.layer("slopes"):
            adjustment.draw(canvas, slopes_ax, *map(inputs.fit, self.models))

    def _graph_height(self, picture: Picture) -> float:
        if self.models:
            return max(picture.size[1], LEAST_ABOVE_SLOPES)
        return picture.size[1]

    def _other_height(self, picture: Picture) -> float:
        """Return the height of all that is not the graph."""
        height = TITLE_HEIGHT * bool(self.title)
        if self.models:
            return height + SLOPES[1]
        return height + LEGEND_HEIGHT * (set(picture.roles.values()) != {"observed"})

    def _graph(self, inputs: Inputs) -> Graph:
        if self.edges is not None:
            with within("edges"):
                return graph.parse("\n".join(self.edges))
        names = self._statements(inputs)
        with within("model"):
            return graph.of_statements(names, with_parameters=self.parameters)

    def _statements(self, inputs: Inputs) -> Names:
        assert self.model
        problem = inputs.model(self.model).problem
        if not isinstance(problem, StatementsProblem):
            raise UserError(f"only statements give a graph, and '{self.model}' has none; write its `edges`", "model")
        return problem.statement_names

    def _unobserved(self, inputs: Inputs) -> list[str]:
        """Return the nodes that are marked so, and those that a model draws without observing them."""
        if self.edges is not None:
            return self.unobserved
        declared = self._statements(inputs).declared
        return [*self.unobserved, *(node for node in self._graph(inputs).nodes if node in declared)]

    def _adjustment(self, inputs: Inputs) -> Adjustment | None:
        if not self.models:
            return None
        before, after = (inputs.model(name).predicting for name in self.models)
        return Adjustment.between(before, after, self.exposure)

    def _picture(self, inputs: Inputs, width: float) -> Picture:
        """Return the picture for a room of this width, turned downwards if it would not fit and that is narrower."""
        shown = self._graph(inputs)
        adjusted = self.adjusted
        focus = [self.exposure, self.outcome]
        if adjustment := self._adjustment(inputs):
            adjusted = [*adjusted, *adjustment.adjusted]
            focus = [adjustment.exposure, self.outcome or adjustment.outcome]
        roles: dict[str, Role] = dict.fromkeys(shown.nodes, "observed")
        roles |= dict.fromkeys(self._unobserved(inputs), "unobserved")
        roles |= dict.fromkeys(adjusted, "adjusted")
        labels = {node: self._label(inputs, node) for node in shown.nodes}
        picture = Picture(shown, labels, roles, list(filter(None, focus)), self.direction or "right", self.positions)
        if self.direction or picture.shrinkage(width) == 1:
            return picture
        return min(picture, replace(picture, direction="down"), key=lambda each: each.size[0])

    def _label(self, inputs: Inputs, node: str) -> str:
        """Return a node's own label, or else the one that a model has for it."""
        if node in self.labels:
            return self.labels[node]
        name = self.model or next(reversed(self.models or []), None)
        if name is None:
            return as_label(node)
        model = inputs.model(name)
        if self.edges is None and node in self._statements(inputs).declared:
            symbol = symbols_of(self._statements(inputs))[node]
            return model.model.labels.get(node, f"${symbol.tex()}$")
        if self.edges is None or node in model.column_labels:
            return model.column_label(node)
        return as_label(node)
