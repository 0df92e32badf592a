"""Average marginal effects.

Williams (2012), "Using the margins command to estimate and interpret adjusted predictions and marginal effects".
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError, within
from bayesfig.models.base import Problem
from bayesfig.models.derived_sets import Effects
from bayesfig.quantities.derived.averages import AveragesSet, Cell
from bayesfig.quantities.derived.comparisons import versus
from bayesfig.quantities.derived.definition import Part
from bayesfig.quantities.derived.smoothness import require_slope
from bayesfig.text.labels import CATEGORICAL_CALL, abbreviated
from bayesfig.text.language import N_, _
from bayesfig.text.names import Names

# A slope is the change over this share of the predictor's sd. Both curvature and rounding then cost about 1e-6 of it.
STEP = 1e-6


@dataclass(frozen=True)
class Change:
    """A move of one column from `start` to `end`. A slope divides by each row's `steps`, which are (row,)."""

    part: Part
    start: Cell
    end: Cell
    steps: Array | None = None

    def effect(self, predicted: list[Array], positions: Array) -> Array:
        """Return the effect in each of these rows, from their predictions at the start and at the end."""
        before, after = predicted
        if self.steps is None:
            return after - before
        rows_last = np.moveaxis(after - before, 1, -1)
        return np.moveaxis(rows_last / self.steps[positions], -1, 1)


class MarginalEffects(AveragesSet):
    """The mean over rows of each number's slope, and of the change from each factor's baseline to its other levels."""

    heading = N_("Average effect on {outcome}")
    measure = "difference"

    def __init__(self, name: str, declared: Effects, problem: Problem) -> None:
        super().__init__(declared, problem, "effects", [])
        self._changes: list[Change] = []
        with within("effects"):
            for column in declared.effects:
                if column in (*declared.by, *declared.at) and column not in declared.among:
                    raise UserError(f"'{column}' cannot be set as well. To compare chosen values of it, use `contrast`")
                self._changes += self._changes_of(column)
        members = [[change.part, *stratum.parts] for change in self._changes for stratum in self.strata]
        self.name_with_categories(name, members)

    def check(self) -> None:
        """Refuse a change that the model cannot predict, and a slope where the model has none."""
        with within("effects"):
            for change in self._changes:
                self.check_cell(change.end)
                if change.steps is not None:
                    require_slope(self.rows, change.part.name, change.steps)

    def compute(self, values: Array, known: Mapping[str, Array], rng: Generator) -> Array:
        """Return the effects as (quantity, draw)."""
        effects = []
        for change in self._changes:
            cells = [change.start, change.end]
            effects += [self.average(cells, stratum, values, change.effect) for stratum in self.strata]
        return self.in_order(np.array(effects))

    def _changes_of(self, name: str) -> list[Change]:
        """A number with only two values, such as 0 and 1, is taken as a factor."""
        column = self.rows.column(name)
        if len(column.levels) == 1:
            raise UserError(f"'{name}' has only one value, so the data say nothing of its effect")
        if not column.is_factor and len(column.levels) > 2:
            steps = _steps(column.values)
            return [Change(Part(name, partial(_per_unit_label, name)), {}, {name: column.values + steps}, steps)]

        start: Cell = {name: self._baseline(name)}
        changes = []
        for level in column.levels:
            if level != start[name]:
                part = versus({name: level}, start)
                named = replace(part, name=f"{name}: {part.name}")
                changes.append(Change(named, start, {name: level}))
        return changes

    def _baseline(self, name: str) -> str | float:
        """Return the level that the coefficients are compared with, or else the first."""
        levels = self.rows.column(name).levels
        for factor, level in self.problem.baselines.items():
            if CATEGORICAL_CALL.sub(r"\1", abbreviated(factor)) == name and level in levels:
                return level
        return levels[0]


def _steps(x: Array) -> Array:
    """Return a small step for each row, as (row,). It goes inwards and never crosses zero, to stay in any domain."""
    sizes = np.minimum(np.abs(x), x.std())
    sizes[x == 0] = x.std()
    directions = np.where(x < x.mean(), 1, -1)
    moved = x + STEP * sizes * directions
    return moved - x


def _per_unit_label(column: str, names: Names) -> str:
    return _("{predictor}, per unit", predictor=names.column(column))
