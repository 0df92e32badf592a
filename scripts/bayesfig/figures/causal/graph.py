"""A directed acyclic graph, read from text or from a model's statements."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Self

from bayesfig.core import limits
from bayesfig.core.errors import UserError
from bayesfig.core.expressions import tree
from bayesfig.core.expressions.tree import Name, Node
from bayesfig.models.statements.formulas import ROW
from bayesfig.models.statements.names import Names
from bayesfig.models.statements.syntax import Statement

Edge = tuple[str, str]  # a cause and its effect

ARROW = re.compile(r"(<-+>|↔|-+>|<-+|→|←)")
END_OF_PATH = re.compile(r"[;\n]")
BROKEN_ARROW = re.compile(r"[<>{}]|--")


@dataclass(frozen=True)
class Graph:
    """Nodes in the order in which they were first named, and the arrows between them."""

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]

    @classmethod
    def of(cls, nodes: Iterable[str], edges: Iterable[Edge]) -> Self:
        """Return the graph without repeats. A cycle, or more than can be drawn, is refused."""
        graph = cls(tuple(dict.fromkeys(nodes)), tuple(dict.fromkeys(edges)))
        if not graph.nodes:
            raise UserError("the graph has no nodes; write arrows, as in `x -> y`")
        limits.enforce(len(graph.nodes), limits.GRAPH_NODES, "nodes")
        limits.enforce(len(graph.edges), limits.GRAPH_EDGES, "arrows")
        graph.in_order()
        return graph

    def parents(self, node: str) -> list[str]:
        """Return the nodes with an arrow into this one."""
        return [cause for cause, effect in self.edges if effect == node]

    def in_order(self) -> list[str]:
        """Return the nodes with each cause before its effects."""
        try:
            return list(TopologicalSorter({node: self.parents(node) for node in self.nodes}).static_order())
        except CycleError as error:
            cycle = " -> ".join(error.args[1])
        raise UserError(f"the arrows make a cycle, {cycle}. For feedback, give a variable one node for each time")


def parse(text: str) -> Graph:
    """Read paths such as `x <- z -> y`, one to a line or between semicolons. Commas join nodes, as in `a, b -> c`."""
    nodes = []
    edges = []
    for path in filter(str.strip, END_OF_PATH.split(text)):
        parts = ARROW.split(path)
        stops = [_names(part, path.strip()) for part in parts[::2]]
        for stop in stops:
            nodes += stop
        for arrow, (causes, effects) in zip(parts[1::2], pairwise(stops), strict=True):
            points_left = arrow.startswith(("<", "←"))
            if arrow == "↔" or (points_left and arrow.endswith(">")):
                raise UserError(f"in `{path.strip()}`, write a common cause as `a <- u -> b`, with u `unobserved`")
            if points_left:
                causes, effects = effects, causes
            edges += [(cause, effect) for cause in causes for effect in effects]
    return Graph.of(nodes, edges)


def _names(text: str, path: str) -> list[str]:
    names = [" ".join(name.split()) for name in text.split(",")]
    if not all(names):
        raise UserError(f"in `{path}`, an arrow or a comma lacks a name on one side")
    if BROKEN_ARROW.search(text):
        raise UserError(f"in `{path}`, '{text.strip()}' is not a name. Arrows are `->` and `<-`, and commas join names")
    return names


def of_statements(names: Names, *, with_parameters: bool) -> Graph:
    """Return the arrows into the left of each "~" from what its right side uses, looking through definitions.

    Without parameters, the nodes are the columns and the quantities that are drawn for each row.
    """

    def is_shown(statement: Statement) -> bool:
        return statement.random and (with_parameters or ROW in statement.columns)

    # What a name stands for in a right side: itself if it is a node, and else the nodes that it uses.
    sources = {column: [column] for column in names.columns}

    def used_by(node: Node) -> list[str]:
        found = []
        for name in _all_names(node):
            found += sources.get(name, [])
        return list(dict.fromkeys(found))

    causes: dict[str, list[str]] = {}
    for name, statement in names.declared.items():
        sources[name] = used_by(statement.right)
        if is_shown(statement):
            causes[name] = sources[name]
            sources[name] = [name]
    for statement in names.observations:
        column, *others = used_by(statement.left)
        if others:  # An outcome such as post - pre is a node of its own.
            column = statement.name
        causes[column] = [name for name in used_by(statement.right) if name != column]  # as in mean(y)

    nodes = [node for effect, parents in causes.items() for node in (*parents, effect)]
    edges = [(cause, effect) for effect, parents in causes.items() for cause in parents]
    if not edges:
        raise UserError("no column depends on another; `parameters: true` draws the parameters too")
    return Graph.of(nodes, edges)


def _all_names(node: Node) -> Iterator[str]:
    """Yield each name in an expression, with those of its indices."""
    for part in tree.walk(node):
        if isinstance(part, Name):
            yield part.name
