"""The fixed terms of a formula, tied to the fitted rows."""

from collections import Counter
from typing import Any

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.core.expressions.evaluator import columns_of
from bayesfig.data.table import Table
from bayesfig.models.regression.columns.assembly import assemble
from bayesfig.models.regression.columns.counting import enforce_limits
from bayesfig.models.regression.columns.factors import Factor
from bayesfig.models.regression.columns.numeric import Basis, Numbers
from bayesfig.models.regression.formula.parts import FixedPart, Term, Variable, term_name

# Sums of the squares of larger values would overflow.
LARGEST_VALUE = 1e150

Bound = Numbers | Basis | Factor


class FixedColumns:
    """The design matrix of the fixed terms, for a table that has no gap in the columns that they read.

    Attributes:
        matrix: The columns for the fitted rows, as (row, column).
        names: The name of each column, and so of its coefficient.
        terms: The positions of each term's columns.
        reads: The columns of the data that each term reads.
        factors: The columns of the data that are used as categories.
        numeric: The other columns of the data that are used, which are numbers.
        baselines: For each factor that has one, the level that its coefficients are compared with.
    """

    def __init__(self, fixed: FixedPart, table: Table, full_rank: bool = True) -> None:
        self._fixed = fixed
        self._full_rank = full_rank
        self._bound = {variable: _bind(variable, table) for variable in fixed.variables}
        self._refuse_clashing_names(table)
        enforce_limits(fixed.terms, self._bound, len(table), full_rank)

        values = {variable: _fitted_values(bound, table) for variable, bound in self._bound.items()}
        self.matrix, names_by_term = assemble(fixed.terms, values, len(table), full_rank)
        self.names: list[str] = []
        self.terms: dict[str, list[int]] = {}
        self.reads: dict[str, set[str]] = {}
        for term, names in zip(fixed.terms, names_by_term, strict=True):
            if names:
                self._add_term(term, names)
        _refuse_repeats(self.names)
        self._require_finite(self.matrix, table)

        self.factors = self._categorical_columns(table)
        self.numeric = [name for name in fixed.columns if name not in self.factors]
        self.baselines = self._baselines()

    def at(self, table: Table) -> Array:
        """Return the columns for new rows, as (row, column), with the means, knots and levels of the fitted rows."""
        values = {variable: bound.values(table) for variable, bound in self._bound.items()}
        matrix, _ = assemble(self._fixed.terms, values, len(table), self._full_rank)
        self._require_finite(matrix, table)
        return matrix

    @property
    def conditions(self) -> dict[str, list[tuple[str, str]]]:
        """Where each coefficient that interacts with other variables is its term's effect, such as ("age", "0")."""
        found: dict[str, list[tuple[str, str]]] = {}
        fitted = [term for term in self._fixed.terms if term and term_name(term) in self.terms]
        for term in fitted:
            parts = []
            for larger in fitted:
                if set(term) < set(larger):
                    parts += [self._at_zero(variable, larger) for variable in larger if variable not in term]
            condition = list(dict.fromkeys(filter(None, parts)))
            if condition:
                found |= {self.names[column]: condition for column in self.terms[term_name(term)]}
        return found

    def _at_zero(self, variable: Variable, term: Term) -> tuple[str, str] | None:
        """Say where a variable's columns in a term are all zero, or nothing if no one value does that."""
        bound = self._bound[variable]
        if isinstance(bound, Numbers):
            return variable.name, "0"
        first_name = self.names[self.terms[term_name(term)][0]]
        if variable.name in self.baselines and f"{variable.name}[T." in first_name:
            return bound.subject.label, self.baselines[variable.name]
        return None

    def _add_term(self, term: Term, names: list[str]) -> None:
        first = len(self.names)
        self.names += names
        self.terms[term_name(term)] = list(range(first, len(self.names)))
        self.reads[term_name(term)] = set(FixedPart((term,)).columns)

    def _refuse_clashing_names(self, table: Table) -> None:
        _refuse_repeats([variable.name for variable in self._bound])
        for variable, bound in self._bound.items():
            if variable.name != "Intercept":
                continue
            # A column of ones, in a formula with no other intercept, is just what its name says.
            if () in self._fixed.terms or not isinstance(bound, Numbers) or (bound.values(table) != 1).any():
                raise variable.tree.span.error("'Intercept' is the name of the model's own; write I(Intercept)")
        _refuse_repeats([term_name(term) for term in self._fixed.terms])

    def _require_finite(self, matrix: Array, table: Table) -> None:
        if not matrix.size or -LARGEST_VALUE < matrix.min() <= matrix.max() < LARGEST_VALUE:
            return
        row, column = np.argwhere(~(np.abs(matrix) < LARGEST_VALUE))[0]
        term = next(term for term, positions in self.terms.items() if column in positions)
        value = matrix[row, column]
        problem = f"{self.names[column]} is not finite"
        if np.isfinite(value):
            problem = f"{self.names[column]} is {value:g}, which is too large to compute with; change its units"
        raise UserError(f"{table.where(row, min(self.reads[term]))}: {problem}")

    def _categorical_columns(self, table: Table) -> list[str]:
        """Those that are read as text or dates, or whose values make a factor's levels."""
        found = set()
        for bound in self._bound.values():
            if isinstance(bound, Factor) and bound.subject.column is not None:
                found.add(bound.subject.column)
                continue
            step = bound.subject.bind(table)
            makes_levels = isinstance(bound, Factor) and step.kind != "condition"
            found |= {column.name for column in columns_of(step) if makes_levels or column.kind != "number"}
        return [name for name in self._fixed.columns if name in found]

    def _baselines(self) -> dict[str, str]:
        baselines = {}
        for variable, bound in self._bound.items():
            compared = any(f"{variable.name}[T." in name for name in self.names)
            if isinstance(bound, Factor) and bound.baseline is not None and compared:
                baselines[variable.name] = bound.baseline
        return baselines


def _bind(variable: Variable, table: Table) -> Bound:
    if variable.function == "C":
        return Factor(variable, table)
    if variable.function:
        return Basis(variable, table)
    if variable.subject.bind(table).kind == "text":
        return Factor(variable, table)
    return Numbers(variable, table)


def _fitted_values(bound: Bound, table: Table) -> Any:
    if isinstance(bound, Factor):
        return bound.fitted_values()
    return bound.values(table)


def _refuse_repeats(names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise UserError(f"two different coefficients would be named '{name}'; put I() around one of the terms")
