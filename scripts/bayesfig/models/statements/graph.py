"""A model's statements at the rows of its data, in an order in which they can be computed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Self

import numpy as np
import pandas as pd

from bayesfig.core.arrays import Array
from bayesfig.data.table import Table
from bayesfig.models.statements.formulas import Evaluation, Formula, Inputs, Values, quantities_in
from bayesfig.models.statements.laws import Law, Single
from bayesfig.models.statements.syntax import Statement
from bayesfig.stats.draws import Parameter


@dataclass(frozen=True, eq=False)
class Vertex:
    """A statement at its elements, which are the levels of its index, or rows, or else just one."""

    statement: Statement
    inputs: Inputs
    levels: pd.Index | None

    @property
    def name(self) -> str:
        """The name on its left."""
        return self.statement.name

    @cached_property
    def size(self) -> int:
        """The number of its elements."""
        if self.levels is None:
            return 1
        return len(self.levels)

    @property
    def formulas(self) -> list[Formula]:
        """The formulas on its right."""
        raise NotImplementedError

    @cached_property
    def parents(self) -> list[str]:
        """The names of the parameters and the definitions that it reads."""
        return quantities_in(self.formulas)

    def evaluation(self, values: Values) -> Evaluation:
        """Return the evaluation of its formulas at these values."""
        return Evaluation(values, self.inputs)

    def members(self, bounds: tuple[float, float] = (-inf, inf)) -> list[Parameter]:
        """Return a parameter for each of its elements."""
        if self.levels is None:
            return [Parameter(self.name, bounds)]
        return [Parameter(self.name, bounds, level) for level in self.levels]


@dataclass(frozen=True, eq=False)
class Definition(Vertex):
    """A quantity that is computed from parameters, and has one value or one for each level."""

    formula: Formula

    @property
    def formulas(self) -> list[Formula]:
        """The one formula on its right."""
        return [self.formula]

    def value(self, values: Values, points: int) -> Array:
        """Return it as (level, point)."""
        value = self.evaluation(values)(self.formula)
        if np.shape(value) == (self.size, points):
            return value
        return value + np.zeros((self.size, points))


@dataclass(frozen=True, eq=False)
class Random(Vertex):
    """A statement with a "~"."""

    law: Law

    @property
    def formulas(self) -> list[Formula]:
        """The arguments of its law."""
        return self.law.formulas

    def left(self, values: Values) -> Array:
        """Return the value of its left side, which broadcasts to (element, point)."""
        return values[self.name]


@dataclass(frozen=True, eq=False)
class Unknown(Random):
    """A parameter, or one for each level. Whatever its parents are, it lies within `bounds`."""

    bounds: tuple[float, float]
    cut_for: str = ""  # the use, if any, to whose range its prior was truncated


@dataclass(frozen=True, eq=False)
class Observation(Random):
    """An outcome. Each array is (element,): the `outcomes`, the table's `rows` that hold them, and their `counts`."""

    outcomes: Array
    rows: Array
    counts: Array
    words: tuple[str, ...] = ()  # a binary outcome's failure and success, as the data write them
    categories: tuple[str, ...] = ()  # of an ordinal or a categorical one, which are coded from 1

    @cached_property
    def size(self) -> int:
        """The number of its elements."""
        return len(self.rows)

    @property
    def success(self) -> str | None:
        """The outcome that counts as 1, if there are two."""
        if not self.words:
            return None
        return self.words[1]

    def left(self, values: Values) -> Array:
        """Return the outcomes, as (element, 1)."""
        return self.outcomes[:, None]

    def take(self, elements: Array) -> Self:
        """Return it at some of its elements."""
        inputs = {formula: values[elements] for formula, values in self.inputs.items()}
        outcomes = self.outcomes[elements]
        return replace(self, inputs=inputs, outcomes=outcomes, rows=self.rows[elements], counts=self.counts[elements])

    def merged(self) -> Self:
        """Return the same likelihood, with one element for all those that are alike."""
        kinds, firsts = _kinds([self.outcomes, *self.inputs.values()])
        merged = replace(self.take(firsts), counts=np.bincount(kinds, self.counts))
        if isinstance(self.law, Single) and self.law.form.name == "normal" and not self.law.truncated:
            return merged._in_pairs()
        return merged

    def _in_pairs(self) -> Self:
        """Normal outcomes with the same arguments say just as much as two that have their mean and sd."""
        kinds, firsts = _kinds([np.zeros(self.size), *self.inputs.values()])
        if 2 * len(firsts) >= self.size:
            return self
        counts = np.bincount(kinds, self.counts)
        means = np.bincount(kinds, self.counts * self.outcomes) / counts
        sds = np.sqrt(np.bincount(kinds, self.counts * (self.outcomes - means[kinds]) ** 2) / counts)
        outcomes = np.concatenate([means - sds, means + sds])
        return replace(self.take(np.tile(firsts, 2)), outcomes=outcomes, counts=np.tile(counts / 2, 2))


def _kinds(columns: list[Array]) -> tuple[Array, Array]:
    """Return which combination of values each element has, in order of appearance, and the first element with each."""
    kinds = np.zeros(len(columns[0]), int)
    for column in columns:
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        kinds, _ = pd.factorize(kinds * len(distinct) + codes)
    return kinds, np.unique(kinds, return_index=True)[1]


@dataclass(frozen=True, eq=False)
class Graph:
    """The whole model. Each of `steps` comes after its parents, and each observation after any that it reads.

    A parameter vector holds the `unknowns` in their order, and each one's levels in turn.
    """

    steps: tuple[Unknown | Definition, ...]
    observations: tuple[Observation, ...]
    table: Table
    by_row: dict[str, Formula] = field(default_factory=dict)  # the definitions that have a value for each row

    @cached_property
    def unknowns(self) -> list[Unknown]:
        """The parameters: those without an index and then the others, each in the order in which they are written."""
        return sorted((step for step in self.steps if isinstance(step, Unknown)), key=_place)

    @cached_property
    def definitions(self) -> list[Definition]:
        """The quantities that are summarised beside the parameters, in the same order."""
        return sorted((step for step in self.steps if isinstance(step, Definition)), key=_place)

    @cached_property
    def slices(self) -> dict[str, slice]:
        """Where each unknown lies in a parameter vector."""
        slices = {}
        start = 0
        for unknown in self.unknowns:
            slices[unknown.name] = slice(start, start + unknown.size)
            start += unknown.size
        return slices

    @cached_property
    def size(self) -> int:
        """The length of a parameter vector."""
        return sum(unknown.size for unknown in self.unknowns)

    def randoms(self) -> Iterator[Random]:
        """Yield the parameters, and then the observations."""
        yield from self.unknowns
        yield from self.observations

    def unpack(self, vectors: Array) -> Values:
        """Return the parameters and the definitions by name, for vectors that are (point, parameter).

        Further columns, such as derived quantities, are ignored.
        """
        values: Values = {}
        with np.errstate(all="ignore"):
            for step in self.steps:
                if isinstance(step, Definition):
                    values[step.name] = step.value(values, len(vectors))
                else:
                    values[step.name] = np.ascontiguousarray(vectors[:, self.slices[step.name]].T, float)
        return values

    def pack(self, values: Values) -> Array:
        """Return the parameters among these values as vectors, which are (point, parameter)."""
        return np.concatenate([values[unknown.name] for unknown in self.unknowns]).T

    def ancestors(self, names: list[str]) -> set[str]:
        """Return these parameters and definitions, with all that they depend on."""
        found = set(names)
        for step in reversed(self.steps):
            if step.name in found:
                found.update(step.parents)
        return found

    def at_rows(self, rows: Array) -> Self:
        """Return the same parameters and priors, with only these distinct rows observed."""
        new_positions = np.full(len(self.table), -1)
        new_positions[rows] = np.arange(len(rows))
        observations = []
        for observation in self.observations:
            positions = new_positions[observation.rows]
            kept = np.flatnonzero(positions >= 0)
            kept = kept[np.argsort(positions[kept])]
            observations.append(replace(observation.take(kept), rows=positions[kept]))
        return replace(self, observations=tuple(observations), table=self.table.take(rows))

    @cached_property
    def compact(self) -> Self:
        """The same posterior at less cost: rows that are alike are merged, and unused definitions go."""
        needed = self.ancestors([name for random in self.randoms() for name in random.parents])
        steps = tuple(step for step in self.steps if isinstance(step, Unknown) or step.name in needed)
        return replace(self, steps=steps, observations=tuple(observation.merged() for observation in self.observations))


def _place(vertex: Vertex) -> tuple[bool, int]:
    return vertex.levels is not None, vertex.statement.position
