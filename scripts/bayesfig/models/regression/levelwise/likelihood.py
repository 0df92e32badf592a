"""The true log likelihood of each row, and its derivatives in the channels. Arrays of rows are (walker, row)."""

from itertools import combinations

import numpy as np

from bayesfig.core.arrays import CELLS_IN_CACHE, Array
from bayesfig.models.regression.levelwise.layout import Block, Layout
from bayesfig.models.regression.levelwise.point import Point, auxiliary_values
from bayesfig.models.regression.terms.base import Values
from bayesfig.models.regression.triangles import quadratic_form

# Rows are taken this many at a time at the least, since a call to a family costs as much as a few thousand cells.
FEWEST_ROWS = 1024
# A difference is taken over this share of a channel's unit. The curvatures are then good to about four digits.
STEP = 2e-4

# By pair of channels, with the lesser first, minus the second derivative of each row's log likelihood, as (row,).
Curvatures = dict[tuple[int, int], Array]


def log_likelihoods(point: Point) -> Array:
    """Return the log likelihood of each row, with its weight and censoring."""
    count = len(point.layout.structure.observations.y)
    at_once = max(CELLS_IN_CACHE // len(point), FEWEST_ROWS)
    columns = point.columns
    values = point.auxiliary
    logs = np.empty((len(point), count))
    for start in range(0, count, at_once):
        rows = slice(start, start + at_once)
        logs[:, rows] = _at_etas(point.layout, _etas(point, columns, rows), values, rows)
    return logs


def level_log_densities(point: Point, block: Block) -> Array:
    """Return the part of the log posterior that each level's effects decide, as (walker, level)."""
    squares = quadratic_form(point.precision(block), block.effects(point.coordinates))
    return block.level_sums(log_likelihoods(point)) - squares / 2


def _etas(point: Point, columns: Array, rows: slice) -> list[Array]:
    """Return each linear predictor at some rows. `columns` are the point's own."""
    layout = point.layout
    etas = []
    for channel in layout.channels[: len(layout.structure.predictors)]:
        eta = np.dot(columns[:, channel.positions], channel.matrix[:, rows])
        eta += channel.constant[rows]
        etas.append(eta)
    for block in layout.blocks:
        members = block.members[rows]
        effects = point.coordinates.take  # Taking from the whole array saves a copy of the block.
        for column, is_intercept in enumerate(block.is_intercept):
            effect = effects(members + (block.span.start + column * block.levels), axis=1, mode="clip")
            if not is_intercept:
                effect *= block.matrix[column, rows]
            etas[block.predictor] += effect
    return etas


def _at_etas(layout: Layout, etas: list[Array], values: Values, rows: slice) -> Array:
    structure = layout.structure
    arguments = structure.arguments([eta.T for eta in etas], values)
    return structure.observations[rows].log_likelihood(structure.family, *arguments).T


def derivatives(point: Point, units: Array) -> tuple[list[Array], list[Array], Curvatures]:
    """Return each channel's value and each row's slope in it, as (row,), and the curvatures, at one walker.

    They are finite differences, so any family will do. `units` gives the size of a modest change in each channel.
    A row whose differences leave the family's range gets zeros.
    """
    layout = point.layout
    everything = slice(None)
    etas = _etas(point, point.columns, everything)
    steps = STEP * units * np.eye(len(units))

    def moved(step: Array) -> Array:
        coordinates = point.coordinates[:, : layout.dense.stop].copy()
        coordinates[:, layout.family_coordinates] += step[len(etas) :]
        shifted = [eta + change for eta, change in zip(etas, step, strict=False)]
        return _at_etas(layout, shifted, auxiliary_values(layout, coordinates), everything)[0]

    here = moved(np.zeros(len(units)))
    slopes = []
    bends = []
    curvatures = {}
    for channel, step in enumerate(steps):
        above = moved(step)
        below = moved(-step)
        slopes.append((above - below) / (2 * step[channel]))
        bends.append(2 * here - above - below)
        curvatures[channel, channel] = bends[channel] / step[channel] ** 2
    for first, second in combinations(range(len(units)), 2):
        step = steps[first] + steps[second]
        bend = 2 * here - moved(step) - moved(-step)
        curvatures[first, second] = (bend - bends[first] - bends[second]) / (2 * step[first] * step[second])
    for derivative in (*slopes, *curvatures.values()):
        derivative[~np.isfinite(derivative)] = 0
    values = [eta[0] for eta in etas] + list(point.coordinates[0, layout.family_coordinates, None])
    return values, slopes, curvatures
