"""Averaging a prediction over the groups that a row might be in, by quadrature.

In each linear predictor the unknown effects are normal, so their sum is one normal variable to integrate over.
"""

from collections.abc import Callable, Sequence
from math import ceil
from operator import mul

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.predicting import Group
from bayesfig.models.regression.structure import Structure
from bayesfig.models.regression.terms.base import Values
from bayesfig.stats.quadrature import normal_rule

# A function of a family's eta and its other parameters, whose last two axes are (row, draw).
Statistic = Callable[[Array, Sequence[Array]], Array]

# Gauss-Hermite quadrature on this many nodes gets a mean chance to within 0.001 for a group sd of up to 4.
MOST_NODES = 32
# A smaller sd needs only a few nodes, and this many more for each unit of the sd, to be right to about 0.00001.
FEWEST_NODES = 4
NODES_PER_SD = 8
# An outcome's mean can grow so fast with its scale that far nodes would swamp the sum. These reach 4.5 sds.
MOST_NODES_OF_A_SCALE = 9
# A block of this many cells stays in the processor's cache from one node to the next.
CELLS_AT_ONCE = 16_000
# A second difference of a linear function is within a few roundings of zero, as a share of its terms.
ROUNDING_ERROR = 8 * np.finfo(float).eps


def over_groups(statistic: Statistic, rows: Structure, values: Values, group: Group) -> Array:
    """Return a statistic of each row, in the typical group or averaged over groups where its own is unknown."""
    etas = rows.etas(values)
    result = statistic(*rows.arguments(etas, values))
    if group == "typical":
        return result
    sds = {}
    for index, predictor in enumerate(rows.predictors):
        sd = np.sqrt(predictor.unknown_variance(values))
        if np.any(sd):
            sds[index] = sd

    def moved(scores: dict[int, float], draws: slice) -> Array:
        shifted = [eta[:, draws] for eta in etas]
        for index, score in scores.items():
            shifted[index] = shifted[index] + score * sds[index][:, draws]
        return statistic(*rows.arguments(shifted, {name: each[draws] for name, each in values.items()}))

    def is_linear(index: int, draws: slice) -> bool:
        return _is_linear(result[..., draws], moved({index: 1}, draws), moved({index: -1}, draws))

    row_count, draw_count = etas[0].shape
    step = ceil(CELLS_AT_ONCE / max(row_count, 1))
    blocks = [slice(start, start + step) for start in range(0, draw_count, step)]
    if all(is_linear(index, draws) for index in sds for draws in blocks):
        return result

    points, weights = normal_rule(tuple(_node_count(rows, index, sd) for index, sd in sds.items()))
    total = np.empty_like(result)
    for draws in blocks:
        at_points = (moved(dict(zip(sds, point, strict=True)), draws) for point in points)
        total[..., draws] = sum(map(mul, weights, at_points))
    return total


def _is_linear(middle: Array, above: Array, below: Array) -> bool:
    """Whether a statistic has no curvature, beyond rounding error, in any row or draw."""
    size = np.abs(above) + np.abs(below)
    bend = np.abs(above + below - 2 * middle)
    return bool(np.all(bend <= ROUNDING_ERROR * size))


def _node_count(rows: Structure, index: int, sd: Array) -> int:
    most = MOST_NODES
    if rows.predictors[index].parameter == rows.family.residual_scale:
        most = MOST_NODES_OF_A_SCALE
    return min(most, FEWEST_NODES + ceil(NODES_PER_SD * min(sd.max(), MOST_NODES)))
