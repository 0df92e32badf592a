"""Which group each row is in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.data.table import Table
from bayesfig.models.regression.columns.levels import level_positions


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups of the fitted rows, which are the `combinations` of some columns' levels that occur there."""

    combinations: pd.MultiIndex

    @classmethod
    def of(cls, columns: tuple[str, ...], table: Table) -> tuple[Self, Array]:
        """Return the groups in these rows, and the index of each row's group as (row,)."""
        members, combinations = _groups(table, columns)
        grouping = cls(combinations)
        limits.enforce(len(combinations), limits.LEVELS, f"levels of '{grouping.name}'")
        if len(set(grouping.levels)) < len(combinations):
            raise UserError(f"two groups of '{grouping.name}' would have the same name, as their levels hold a ':'")
        return grouping, members

    @property
    def columns(self) -> tuple[str, ...]:
        """The data columns that name a row's group."""
        return tuple(map(str, self.combinations.names))

    @property
    def name(self) -> str:
        """What the formula has after the bar."""
        return ":".join(self.columns)

    @cached_property
    def levels(self) -> list[str]:
        """The name of each group."""
        return [":".join(combination) for combination in self.combinations]

    def members(self, table: Table) -> Array:
        """Return the index of each new row's group, as (row,).

        An index past the levels stands for a group that was not fitted, and is the same for the rows of one such
        group. A row that names no group is in a new group of its own.
        """
        members = len(self.levels) + np.arange(len(table))
        if not set(self.columns) <= set(table.names):
            return members
        named, _ = _groups(table, self.columns)
        members = np.where(named >= 0, len(self.levels) + len(table) + named, members)
        fitted = self._fitted_groups(table)
        return np.where(fitted >= 0, fitted, members)

    def _fitted_groups(self, table: Table) -> Array:
        """Return the index of each new row's group among the fitted ones, or -1."""
        positions = []
        for column, levels in zip(self.columns, self.combinations.levels, strict=True):
            positions.append(level_positions(table, column, list(levels)))
        fitted = pd.MultiIndex.from_arrays(self.combinations.codes)
        return fitted.get_indexer(pd.MultiIndex.from_arrays(positions))


def is_constant_within(members: Array, column: Array) -> bool:
    """Return whether a column has one value in each group. Both arrays are (row,)."""
    by_group = np.empty(members.max() + 1, column.dtype)
    by_group[members] = column
    return np.array_equal(by_group[members], column)


def _groups(table: Table, columns: tuple[str, ...]) -> tuple[Array, pd.MultiIndex]:
    """Return each row's group, or -1 for a row with a gap, and the combinations of levels that occur."""
    factors = [table.levels(name) for name in columns]
    complete = np.flatnonzero(np.all([factor.codes >= 0 for factor in factors], axis=0))
    codes = np.zeros(len(complete), int)
    for factor in factors:
        codes, distinct = pd.factorize(codes * len(factor.categories) + factor.codes[complete], sort=True)
    members = np.full(len(table), -1)
    members[complete] = codes
    examples = np.empty(len(distinct), int)
    examples[codes] = complete
    levels = [factor.categories[factor.codes[examples]].astype(str) for factor in factors]
    return members, pd.MultiIndex.from_arrays(levels, names=columns)


def parents_of(inner: Array, inner_levels: int, outer: Array) -> Array | None:
    """Return the outer group of each inner one, or None if any lies in two. The arrays give each row's group."""
    parents = np.zeros(inner_levels, int)
    parents[inner] = outer
    if not np.array_equal(parents[inner], outer):
        return None
    return parents
