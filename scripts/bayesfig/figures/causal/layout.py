"""Where a graph's nodes go, so that all arrows run one way, and few cross or pass a node.

Each node has a rank, which is later than those of its causes, and a place across the ranks, as in Sugiyama, Tagawa and
Toda (1981), "Methods for visual understanding of hierarchical system structures". Arrows are straight, so both are
found by lowering a cost, as in Davidson and Harel (1996), "Drawing graphs nicely using simulated annealing".
Lengths are in cells, each of which holds one node.
"""

from functools import lru_cache

import numpy as np

from bayesfig.core.arrays import Array, Generator, generator
from bayesfig.figures.causal.graph import Graph

STEP = 0.5  # across the ranks, so that a node can lie midway between two others
NARROW_ANGLE = np.cos(np.radians(16))  # Two arrows at one node that are nearer than this run together.

# What each fault costs, where an arrow one cell long costs 1.
OVERLAP_COST = 1000
TOUCH_COST = 40
CROSSING_COST = 6
ANGLE_COST = 4
BREADTH_COST = 0.7
ORDER_COST = 0.001  # It only breaks ties, in favour of the order in which the nodes were named.

MOST_SWEEPS = 8
MOST_STARTS = 30
EFFORT = 80_000  # starts, times nodes, times arrows squared; about half a second
ARC_POINTS = 61
BENDS = (0.0, 0.2, -0.2, 0.35, -0.35, 0.5, -0.5)  # as shares of an arrow's length, from the most wanted


@lru_cache(maxsize=64)
def lay_out(graph: Graph, reach: tuple[float, float]) -> Array:
    """Return each node's rank and its place across the ranks, as (node, 2). Both begin at zero.

    Arrows keep out of a box round each node, which reaches this far from its centre along the ranks and across them.
    """
    search = _Search(graph, reach)
    work = len(graph.nodes) * max(len(graph.edges), 1) ** 2
    starts = int(np.clip(EFFORT // work, 1, min(MOST_STARTS, len(graph.nodes) ** 2 // 2 + 1)))
    rng = generator(0)  # A graph has one layout, whatever the project's seed.
    found = np.array([search.descend(rng) for _ in range(starts)])
    found = np.concatenate([found, found * [1, -1]])
    found -= found.min(axis=1, keepdims=True)
    return found[np.argmin(search.cost(found))]


def arc(start: Array, end: Array, bend: float) -> Array:
    """Return points along an arrow: a parabola whose control point is this share of its length right of its middle."""
    along = np.linspace(0, 1, ARC_POINTS)[:, None]
    sideways = (end - start)[::-1] * [1, -1]
    return start + along * (end - start) + 2 * along * (1 - along) * bend * sideways


def least_bend(places: Array, reach: Array, cause: int, effect: int) -> float:
    """Return the least bend that takes an arrow clear of the other nodes, or else the one that comes nearest to that.

    The `places` are (node, 2), and each node reaches this far from its centre, in the same units.
    """
    others = np.delete(places, [cause, effect], axis=0)

    def clearance(bend: float) -> float:
        offsets = arc(places[cause], places[effect], bend)[:, None] - others
        return float((np.abs(offsets) / reach).max(axis=2).min(initial=1))

    return max(BENDS, key=clearance)


class _Search:
    """Moves one node at a time to its best place. Many layouts are judged at once, as (layout, node, 2)."""

    def __init__(self, graph: Graph, reach: tuple[float, float]) -> None:
        self.reach = reach
        nodes = graph.nodes
        ends = np.array([[nodes.index(node) for node in edge] for edge in graph.edges], int).reshape(-1, 2)
        self.causes, self.effects = ends.T
        self.count = len(nodes)
        self.earliest = np.zeros(self.count)
        for node in map(nodes.index, graph.in_order()):
            self.earliest[node] = self.earliest[self.causes[self.effects == node]].max(initial=-1) + 1
        self.breadth = np.bincount(self.earliest.astype(int)).max() + 1
        self.is_bystander = (ends[:, :, None] != np.arange(self.count)).all(axis=1)  # (edge, node)
        first, second = np.triu_indices(len(ends), 1)
        meet = (ends[first, :, None] == ends[second, None, :]).any(axis=(1, 2))
        follow = (self.causes[first] == self.effects[second]) | (self.effects[first] == self.causes[second])
        self.apart = first[~meet], second[~meet]
        self.fanning = first[meet & ~follow], second[meet & ~follow]

    def descend(self, rng: Generator) -> Array:
        """Return a layout that no move of one node, and no swap of two, improves. It starts at random."""
        across = np.arange(0, self.breadth + STEP, STEP)
        places = np.column_stack([self.earliest, rng.choice(across, self.count)])
        for _ in range(MOST_SWEEPS):
            before = places
            for node in rng.permutation(self.count):
                trials = self._moves(places, node, across)
                places = trials[np.argmin(self.cost(trials))]
            if np.array_equal(before, places):
                break
        return places

    def _moves(self, places: Array, node: int, across: Array) -> Array:
        """Return the layout as it is, with the node at each place that it may take, and swapped within its rank."""
        ranks = places[:, 0]
        first = ranks[self.causes[self.effects == node]].max(initial=-1) + 1
        stop = ranks[self.effects[self.causes == node]].min(initial=self.earliest.max() + 1)
        spots = np.stack(np.meshgrid(np.arange(first, stop), across), axis=2).reshape(-1, 2)
        moved = np.repeat(places[None], len(spots), axis=0)
        moved[:, node] = spots
        peers = np.flatnonzero(ranks == ranks[node])
        swapped = np.repeat(places[None], len(peers), axis=0)
        swapped[:, node] = places[peers]
        swapped[np.arange(len(peers)), peers] = places[node]
        return np.concatenate([places[None], moved, swapped])

    def cost(self, layouts: Array) -> Array:
        """Return how bad each layout is."""
        points = layouts[:, :, 0] + 1j * layouts[:, :, 1]
        starts = points[:, self.causes]
        arrows = points[:, self.effects] - starts
        lengths = np.abs(arrows)
        overlaps = (np.abs(points[:, :, None] - points[:, None]) < 1).sum(axis=(1, 2)) - self.count

        # Each node as seen from each arrow, which then runs from 0 to 1 on the real axis: (layout, edge, node).
        seen = (points[:, None] - starts[:, :, None]) / arrows[:, :, None]
        directions = arrows / lengths
        corners = self.reach[0] * np.abs(directions.imag) + self.reach[1] * np.abs(directions.real)
        is_near = np.abs(seen.imag) < (corners / lengths)[:, :, None]
        is_alongside = np.abs(seen.real - 0.5) < 0.5
        touches = (is_near & is_alongside & self.is_bystander).sum(axis=(1, 2))

        def straddles(one: Array, other: Array) -> Array:
            return seen.imag[:, one, self.causes[other]] * seen.imag[:, one, self.effects[other]] < 0

        crossings = (straddles(*self.apart) & straddles(*self.apart[::-1])).sum(axis=1)
        cosines = (directions[:, self.fanning[0]] / directions[:, self.fanning[1]]).real
        narrow = (cosines > NARROW_ANGLE).sum(axis=1)

        total = OVERLAP_COST * overlaps + TOUCH_COST * touches + CROSSING_COST * crossings + ANGLE_COST * narrow
        total = total + (lengths**1.5).sum(axis=1) + BREADTH_COST * np.ptp(points.imag, axis=1)
        centred = points.imag - points.imag.mean(axis=1, keepdims=True)
        return total - ORDER_COST * centred @ np.arange(self.count)
