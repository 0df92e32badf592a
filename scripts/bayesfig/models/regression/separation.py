"""Finding the coefficients whose likelihood rises for ever, by linear programming.

There is separation if some direction in the coefficients moves no row's linear predictor away from its outcome, and
moves at least one towards it (Albert and Anderson 1984, "On the existence of maximum likelihood estimates in logistic
regression models").
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bayesfig.core.arrays import Array, spread
from bayesfig.models.regression.linear_predictor import LinearPredictor
from bayesfig.models.regression.observations import LEFT, RIGHT
from bayesfig.models.regression.structure import Structure
from bayesfig.models.regression.terms.groups import GroupEffects

# Most data show within this many rows that there is no separation. Further rows are added only as they are needed.
ROWS_AT_ONCE = 500
# The losses are made in blocks of about this many cells, so that they take little memory.
CELLS_AT_ONCE = 1_000_000
# Of a linear predictor whose columns and coefficients are scaled to at most 1. It is above the solver's own.
TOLERANCE = 1e-6


def separating(structure: Structure, names: list[str]) -> dict[str, float]:
    """Return those of the named parameters that can run off while the likelihood only rises, with their speeds."""
    if not (names and _has_limits(structure)):
        return {}
    losses = _Losses(replace(structure, baseline=None).centred(), names)
    ends = np.array([structure.distributions[name].bounds for name in names])
    direction = _direction_without_loss(losses, np.where(np.isinf(ends), np.sign(ends), 0))

    as_written = direction / losses.scales
    for predictor in structure.predictors:
        columns, positions = _find(predictor, names)
        centring = predictor.fixed.to_independent[np.ix_(columns, columns)]
        as_written[positions] = np.linalg.solve(centring, as_written[positions])
    moved = np.abs(as_written * losses.scales) > TOLERANCE
    return {name: speed for name, speed, moves in zip(names, as_written, moved, strict=True) if moves}


def _has_limits(structure: Structure) -> bool:
    if structure.family.has_levels:
        return True
    return any(np.any(_at_limits(structure, predictor)) for predictor in structure.predictors)


def _at_limits(structure: Structure, predictor: LinearPredictor) -> tuple[Array, Array]:
    """Return masks of the rows that lose nothing as a linear predictor falls without end, and as it rises."""
    family = structure.family
    rows = structure.observations
    y = rows.y[:, 0]
    if predictor.parameter == family.zero_parameter:
        may_be_zero = rows.censored_on(LEFT) | (rows.censored_on(0) & (y == 0))
        return ~may_be_zero, may_be_zero
    if predictor.parameter:
        return np.zeros(len(y), bool), np.zeros(len(y), bool)
    lowest, highest = family.at_limits(y, rows.size[:, 0])
    is_seen = rows.censored_on(0)
    return (lowest & is_seen) | rows.censored_on(LEFT), (highest & is_seen) | rows.censored_on(RIGHT)


def levels_at_limits(
    structure: Structure, predictor: LinearPredictor, term: GroupEffects, column: int
) -> tuple[Array, Array]:
    """Return masks of the levels that lose nothing as their effect in a column falls without end, and as it rises."""
    is_lowest, is_highest = _at_limits(structure, predictor)
    is_positive = term.matrix[:, column] > 0
    is_negative = term.matrix[:, column] < 0
    loses_by_fall = (is_positive & ~is_lowest) | (is_negative & ~is_highest)
    loses_by_rise = (is_positive & ~is_highest) | (is_negative & ~is_lowest)
    return np.bincount(term.members, loses_by_fall) == 0, np.bincount(term.members, loses_by_rise) == 0


def _find(predictor: LinearPredictor, names: list[str]) -> tuple[list[int], list[int]]:
    """Return the columns of those of a linear predictor's coefficients that are named, and their places in `names`."""
    own = [predictor.prefix + name for name in predictor.fixed.names]
    columns = [column for column, name in enumerate(own) if name in names]
    return columns, [names.index(own[column]) for column in columns]


class _Losses:
    """The ways in which a row can lose by a move of the named parameters, once those are divided by `scales`.

    Each is a vector whose product with the move is positive if the row loses.
    """

    def __init__(self, structure: Structure, names: list[str]) -> None:
        self._structure = structure
        self._names = names
        self.rows = len(structure.observations.y)
        self.scales = np.ones(len(names))
        for predictor in structure.predictors:
            columns, positions = _find(predictor, names)
            self.scales[positions] = np.abs(predictor.fixed.matrix[:, columns]).max(axis=0)
        self.scales[self.scales == 0] = 1

    def blocks(self) -> Iterator[Array]:
        """Yield the losses of all the rows, a few at a time, as (loss, parameter)."""
        step = max(1, CELLS_AT_ONCE // (len(self._names) * len(self._structure.predictors)))
        for start in range(0, self.rows, step):
            yield self.of(np.arange(start, min(start + step, self.rows)))

    def of(self, rows: Array) -> Array:
        """Return the losses of some rows, as (loss, parameter)."""
        part = self._structure.take(rows)
        moves = [self._moves(predictor) for predictor in part.predictors]
        if part.family.has_levels:
            codes = part.family.codes(part.observations.y[:, 0])
            if part.thresholds:
                return self._of_ratings(moves[0], codes, part.thresholds.names)
            return _of_choices(moves, codes)
        losses = []
        for predictor, move in zip(part.predictors, moves, strict=True):
            lowest, highest = _at_limits(part, predictor)
            losses += [-move[~lowest], move[~highest]]
        return np.concatenate(losses)

    def _moves(self, predictor: LinearPredictor) -> Array:
        """Return how far each parameter moves a linear predictor, as (row, parameter)."""
        columns, positions = _find(predictor, self._names)
        moves = np.zeros((len(predictor.fixed.matrix), len(self._names)))
        moves[:, positions] = predictor.fixed.matrix[:, columns]
        return moves / self.scales

    def _of_ratings(self, move: Array, codes: Array, thresholds: tuple[str, ...]) -> Array:
        """A row loses as it nears the threshold on either side of it, and no threshold may pass the next."""
        cuts = np.equal.outer(thresholds, self._names).astype(float)
        has_above = codes < len(thresholds)
        has_below = codes > 0
        rises = move[has_above] - cuts[codes[has_above]]
        falls = cuts[codes[has_below] - 1] - move[has_below]
        return np.concatenate([rises, falls, -np.diff(cuts, axis=0)])


def _of_choices(moves: list[Array], codes: Array) -> Array:
    """A row loses as any other level's log odds gain on its own."""
    by_level = np.array([np.zeros_like(moves[0]), *moves])
    gains = by_level - by_level[codes, np.arange(len(codes))]
    is_other = np.arange(len(by_level))[:, None] != codes
    return gains[is_other]


def _direction_without_loss(losses: _Losses, bounds: Array) -> Array:
    """Return the direction within `bounds` that gains most while no row loses. It is zero if nothing can be gained."""
    # This takes a fifth of a second to import, and most jobs have no use for it.
    from scipy.optimize import linprog

    total_loss = np.sum([block.sum(axis=0) for block in losses.blocks()], axis=0)
    considered = losses.of(spread(losses.rows, ROWS_AT_ONCE))
    while True:
        best = linprog(total_loss, A_ub=considered, b_ub=np.zeros(len(considered)), bounds=bounds)
        if not best.success or best.fun > -TOLERANCE:
            return np.zeros(len(total_loss))
        # The solver has had its say on the losses that it was given, so only greater ones count.
        allowed = max(TOLERANCE, (considered @ best.x).max(initial=0) * 2)
        losing = np.concatenate([_some(block[block @ best.x > allowed]) for block in losses.blocks()])
        if not len(losing):
            return best.x
        considered = np.concatenate([considered, _some(losing)])


def _some(losses: Array) -> Array:
    return losses[spread(len(losses), ROWS_AT_ONCE)]
