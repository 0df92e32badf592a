"""The refusal of flat priors that leave the posterior improper. With proper priors it never is."""

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError
from bayesfig.inference.ridges import peak_of_slice
from bayesfig.inference.target import Batched, Mode, evaluate_stack
from bayesfig.models.statements.graph import Graph
from bayesfig.models.statements.sampling.standardised import Standardised
from bayesfig.stats.distributions.standard import DIFFERENCE_STEP

# The test of rank takes a point for each flat parameter, so it is for this many at most.
MOST_FLAT = 100
# It is made at this many points, since the slopes at any one may vanish by chance.
TRIALS = 3
# Slopes that are this near to collinear are so but for the error of their differences.
LEAST_SINGULAR_VALUE = 1e-8
# A parameter takes part in a direction if it has this share of the largest part.
LEAST_PART = 0.1
# A proper posterior has fallen by this much, in log density, at the farther of these many sds from its mode.
DISTANCES = np.array([30.0, 100.0])
LEAST_FALL = 3.0
# Between these distances on the log scale, a proper marginal density of a scale falls by 5, and an improper one by 0.
LOG_DISTANCES = (4.0, 9.0)
LEAST_MARGINAL_FALL = 1.0


def _flat_positions(graph: Graph) -> Array:
    is_flat = [not unknown.law.proper for unknown in graph.unknowns]
    return np.flatnonzero(np.repeat(is_flat, [unknown.size for unknown in graph.unknowns]))


def refuse_redundant(density: Standardised, start: Array, rng: Generator) -> None:
    """Refuse flat parameters that can offset each other exactly, as in a + b or a · b.

    The slopes of the elements' log densities in those parameters are then collinear at every point (Rothenberg 1971,
    "Identification in parametric models"). `start` is a possible point, of shape (coordinate,).
    """
    flat = _flat_positions(density.graph)
    if not 1 < len(flat) <= MOST_FLAT:
        return
    for trial in range(TRIALS):
        point = start.copy()
        if trial:
            point[flat] = rng.standard_normal(len(flat))
        slopes = _slopes(density, point, flat)
        lengths = np.linalg.norm(slopes, axis=0)
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            if trial == 0:
                return
            continue
        padded = np.vstack([slopes / lengths, np.zeros((len(flat), len(flat)))])
        _, singular_values, directions = np.linalg.svd(padded, full_matrices=False)
        if singular_values[-1] > LEAST_SINGULAR_VALUE:
            return
    names = _names(density.graph, flat, directions[-1])
    raise UserError(
        f"the model is not identified: the data cannot tell {names} apart, and with flat priors the posterior is "
        "improper. Remove one of them, or give them proper priors",
        "statements",
    )


def _slopes(density: Standardised, point: Array, flat: Array) -> Array:
    """Return the change in each element's log density for a step in each flat parameter, as (element, parameter)."""
    steps = np.zeros((len(flat), len(point)))
    steps[np.arange(len(flat)), flat] = DIFFERENCE_STEP * np.maximum(np.abs(point[flat]), 1)
    with np.errstate(all="ignore"):
        ahead = density.evaluate(density.split(point + steps))
        behind = density.evaluate(density.split(point - steps))
        informed = [random.name for random in density.graph.randoms() if random.law.proper]
        return np.vstack([ahead.logs[name] - behind.logs[name] for name in informed])


def refuse_unbounded(graph: Graph, log_density: Batched, mode: Mode, positions: Array) -> None:
    """Refuse a density that does not fall far from its mode, as under separation.

    The mode's coordinates are those at these `positions` of a point.
    """
    flat = np.flatnonzero(np.isin(positions, _flat_positions(graph)))
    if not flat.size:
        return
    sds = np.linalg.norm(mode.root, axis=1)
    alone = np.diag(sds)[flat]
    followed = (mode.root @ mode.root.T)[flat] / sds[flat, None]
    directions = np.vstack([alone, -alone, followed, -followed])
    logs = evaluate_stack(log_density, mode.centre + directions[:, None] * DISTANCES[:, None])
    is_level = (logs > mode.log_density - LEAST_FALL).all(axis=1)
    if is_level.any():
        raise _unlimited(_names(graph, positions[flat], (directions[is_level.argmax()] / sds)[flat]))


def refuse_unbounded_scales(density: Standardised, mode: Mode) -> None:
    """Refuse a flat prior on a scale whose marginal density does not fall, as an sd's does not with too few groups.

    The joint density may fall while the other parameters spread out, so they are integrated out by Laplace's method.
    """
    for unknown in density.graph.unknowns:
        is_scale = np.isfinite(unknown.bounds).any() and unknown.size == 1
        if is_scale and not unknown.law.proper and density.graph.size > 1:
            position = density.graph.slices[unknown.name].start
            near, far = (_log_marginal(density, mode, position, distance) for distance in LOG_DISTANCES)
            if np.isfinite(far) and far > near - LEAST_MARGINAL_FALL:
                raise _unlimited(f"'{unknown.name}'")


def _log_marginal(density: Standardised, mode: Mode, position: int, distance: float) -> float:
    """Return the log marginal density of one coordinate, at some distance above the mode."""
    start = mode.centre.copy()
    start[position] += distance
    sds = np.delete(np.linalg.norm(mode.root, axis=1), position)
    top = peak_of_slice(density.log_density, density.gradient, start, np.diag(sds), position)
    if not top.converged:
        return np.nan
    return top.log_mass


def _unlimited(names: str) -> UserError:
    message = f"nothing in the data limits {names}, so with a flat prior the posterior is improper. Give a proper prior"
    return UserError(message, "statements")


def _names(graph: Graph, positions: Array, parts: Array) -> str:
    members = [member for unknown in graph.unknowns for member in unknown.members()]
    involved = positions[np.abs(parts) > LEAST_PART * np.abs(parts).max()]
    return " and ".join(dict.fromkeys(f"'{members[position].variable}'" for position in involved))
