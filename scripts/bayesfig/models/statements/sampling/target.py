"""The target of a small model of statements: its posterior in standard scores, with its modes."""

from dataclasses import replace

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.bounded_density import SCATTERED, BoundedDensity
from bayesfig.inference.ridges import far_stretches
from bayesfig.inference.target import ENSEMBLES, Batched, Target
from bayesfig.models.statements.formulas import Operation, walk
from bayesfig.models.statements.graph import Definition, Graph
from bayesfig.models.statements.sampling import identification, propriety, sites, starts
from bayesfig.models.statements.sampling.standardised import Standardised

# The starts of the search for modes. A climb in many coordinates is slow, so it then has one for each ensemble.
STARTS = 16
MOST_COORDINATES_FOR_ALL_STARTS = 30
# A gradient costs as much as ten values of the density. In fewer coordinates than this, those go further.
FEWEST_COORDINATES_FOR_GRADIENT = 7
# A density with jumps misleads a gradient. Up to this many coordinates, it can do without one.
MOST_COORDINATES_WITHOUT_GRADIENT = 30
# An element of a statement takes about as long as this many of the operations that `Target.cost` counts.
COST_PER_ELEMENT = 4
# Up to this many elements, Python's overhead is much of a call for one step of the walkers.
MOST_ELEMENTS_FOR_COSTLY_CALLS = 200


def build_target(graph: Graph, rng: Generator) -> Target:
    """Fit the sites, search for the modes, and return the target."""
    density = Standardised.of(graph)
    start = starts.best(density, rng, SCATTERED)
    propriety.refuse_redundant(density, start, rng)
    if density.pooled:
        density, anchor = sites.anchored(density, start, rng)
        target = _bounded(density).target(rng, anchor)
        if anchor.is_far_from(target.modes[0].centre):  # The sites were fitted at a minor mode.
            density, anchor = sites.anchored(density, target.modes[0].centre, rng)
            target = _bounded(density).target(rng, anchor)
    else:
        target = _bounded(density).target(rng)
    propriety.refuse_unbounded(graph, density.log_density, target.modes[0], np.arange(graph.size))
    propriety.refuse_unbounded_scales(density, target.modes[0])
    identification.refuse_mirror_images(density, target.modes)

    elements = sum(random.size for random in density.graph.randoms())
    target = Target(
        density.log_density,
        density.to_parameters,
        [replace(mode, root=_triangular(mode.root)) for mode in target.modes],
        cost=COST_PER_ELEMENT * elements,
        skewed=sum(unknown.levels is None for unknown in graph.unknowns),
        gradient=target.gradient,
        lopsided=sum(unknown.size for unknown in graph.unknowns if unknown.levels is not None),
        has_costly_calls=elements <= MOST_ELEMENTS_FOR_COSTLY_CALLS,
    )
    return replace(target, modes=target.modes + far_stretches(target, _beside_levels(density.graph)))


def _bounded(density: Standardised) -> BoundedDensity:
    graph = density.graph
    count = STARTS
    if graph.size > MOST_COORDINATES_FOR_ALL_STARTS:
        count = ENSEMBLES
    gradient: Batched | None = density.gradient
    is_misleading = _has_jumps(graph) and graph.size <= MOST_COORDINATES_WITHOUT_GRADIENT
    if is_misleading or graph.size < FEWEST_COORDINATES_FOR_GRADIENT:
        gradient = None
    return replace(starts.searchable(density), starts=count, gradient=gradient)


def _beside_levels(graph: Graph) -> list[int]:
    """Return the positions of the scalars that an outcome reads beside some levels. Scores leave their funnels."""
    read = {name for observation in graph.observations for name in observation.parents}
    for step in reversed(graph.steps):
        if isinstance(step, Definition) and step.name in read:
            read.update(step.parents)
    unknowns = [unknown for unknown in graph.unknowns if unknown.name in read]
    if all(unknown.levels is None for unknown in unknowns):
        return []
    return [graph.slices[unknown.name].start for unknown in unknowns if unknown.levels is None]


def _has_jumps(graph: Graph) -> bool:
    formulas = [formula for vertex in (*graph.steps, *graph.observations) for formula in vertex.formulas]
    return any(isinstance(formula, Operation) and formula.jumps for formula in walk(formulas))


def _triangular(root: Array) -> Array:
    """Return the lower triangular root of the same covariance, whose first rows are then those of a marginal."""
    return np.transpose(np.linalg.qr(root.T, mode="r"))
