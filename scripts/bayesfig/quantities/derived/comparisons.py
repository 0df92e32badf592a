"""Cell means, and contrasts between them. Each cell is averaged over the rows first, and only then compared."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations, starmap

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError, within
from bayesfig.models.base import Problem
from bayesfig.models.derived_sets import Contrast, Means
from bayesfig.quantities.derived.averages import AveragesSet, Cell, parts_of
from bayesfig.quantities.derived.definition import Part, level_text
from bayesfig.text.language import N_, _
from bayesfig.text.names import Names


def _odds_ratio(chance: Array, reference: Array) -> Array:
    return chance * (1 - reference) / (reference * (1 - chance))


# Each measure's function of two means, and its heading.
MEASURES: dict[str, tuple[Callable[[Array, Array], Array], str]] = {
    "difference": (np.subtract, N_("Difference in {outcome}")),
    "ratio": (np.divide, N_("Ratio of {outcome}")),
    "odds_ratio": (_odds_ratio, N_("Odds ratio of {outcome}")),
}


class CellMeans(AveragesSet):
    """The expected outcome in each cell."""

    heading = N_("Average {outcome}")
    heading_of_medians = N_("Adjusted {outcome}")

    def __init__(self, name: str, declared: Means, problem: Problem) -> None:
        super().__init__(declared, problem, "means", declared.means)
        self._cells = self.cells(declared.means)
        self.refuse_too_many(len(self._cells) * len(self.strata))
        members = [[*parts_of(cell), *stratum.parts] for stratum in self.strata for cell in self._cells]
        self.name_with_categories(name, members)

    def check(self) -> None:
        """Refuse a cell that the model cannot predict."""
        for cell in self._cells:
            self.check_cell(cell)

    def compute(self, values: Array, known: Mapping[str, Array], rng: Generator) -> Array:
        """Return the means as (quantity, draw)."""
        means = [self.mean(cell, stratum, values) for stratum in self.strata for cell in self._cells]
        return self.in_order(np.array(means))


class Contrasts(AveragesSet):
    """Comparisons between cell means."""

    def __init__(self, name: str, declared: Contrast, problem: Problem) -> None:
        super().__init__(declared, problem, "contrast", declared.contrast)
        self.measure = declared.measure
        self._compare, self.heading = MEASURES[declared.measure]
        self._check_measure()
        self._cells = self.cells(declared.contrast)
        self._pairs = self._choose_pairs(declared)
        if not self._pairs:
            raise UserError("there is only one level, so there is nothing to compare", "contrast")
        self.refuse_too_many(len(self._pairs) * len(self.strata))

        members = []
        for stratum in self.strata:
            for position, reference in self._pairs:
                members.append([versus(self._cells[position], self._cells[reference]), *stratum.parts])
        self.name_with_categories(name, members)

    def check(self) -> None:
        """Refuse a cell that the model cannot predict."""
        for cell in self._cells:
            self.check_cell(cell)

    def compute(self, values: Array, known: Mapping[str, Array], rng: Generator) -> Array:
        """Return the contrasts as (quantity, draw)."""
        contrasts = []
        for stratum in self.strata:
            means = [self.mean(cell, stratum, values) for cell in self._cells]
            with np.errstate(all="ignore"):
                contrasts += [self._compare(means[position], means[reference]) for position, reference in self._pairs]
        return self.in_order(np.array(contrasts))

    def _choose_pairs(self, declared: Contrast) -> list[tuple[int, int]]:
        """Return the positions of each pair's cell and of its reference."""
        if declared.against is None:
            return [(later, earlier) for earlier, later in combinations(range(len(self._cells)), 2)]
        with within("against"):
            levels = map(self.rows.setting, declared.contrast, declared.against)
            cell: Cell = dict(zip(declared.contrast, levels, strict=True))
        if cell not in self._cells:
            self._cells.append(cell)
        reference = self._cells.index(cell)
        return [(position, reference) for position in range(len(self._cells)) if position != reference]

    def _check_measure(self) -> None:
        problem = self.problem
        if self.measure != "difference" and problem.transform and not self.original_scale:
            message = f"a ratio of two means of {problem.outcome} depends on the units; add `original_scale: true`"
            raise UserError(message, "measure")
        is_chance = self.categories or problem.outcome_bounds == (0, 1) or (self.per and problem.trials is not None)
        if self.measure == "odds_ratio" and not is_chance:
            raise UserError(f"the mean of '{problem.outcome}' is not a probability, so it has no odds", "measure")


def versus(cell: Cell, reference: Cell) -> Part:
    """Return the part of a member's name that says which two cells it compares."""
    sides = [" & ".join(map(level_text, side.values())) for side in (cell, reference)]
    return Part(" vs ".join(sides), partial(_versus_label, cell, reference))


def _versus_label(cell: Cell, reference: Cell, names: Names) -> str:
    sides = [" & ".join(starmap(names.level, side.items())) for side in (cell, reference)]
    comparison = _("{level} vs {reference}", level=sides[0], reference=sides[1])
    if len(cell) > 1:
        return comparison
    [column] = cell
    return f"{names.column(column)}: {comparison}"
