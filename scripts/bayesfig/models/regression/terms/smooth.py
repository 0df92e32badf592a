"""A smooth function of one predictor: `s(x)`."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.expressions import Expression
from bayesfig.data.table import Table
from bayesfig.models.notation import Node
from bayesfig.models.regression.defaults.outcome import OutcomeScale
from bayesfig.models.regression.formula import SmoothSpec
from bayesfig.models.regression.terms.base import Values
from bayesfig.models.regression.terms.pooled import PooledTerm
from bayesfig.models.regression.terms.spline import Spline
from bayesfig.text.names import Names


@dataclass(frozen=True, eq=False, kw_only=True)
class Smooth(PooledTerm):
    """A curve's departure from a straight line. The line itself is one of the fixed effects.

    `predictor` is x, and `matrix` is the spline's basis at the term's rows, as (row, level).
    """

    predictor: Expression
    spline: Spline
    matrix: Array

    @classmethod
    def of(cls, spec: SmoothSpec, table: Table, outcome: OutcomeScale) -> Self:
        """Return the term with its knots among the fitted rows."""
        predictor = spec.predictor.freeze(table)
        x = predictor.numbers(table)
        spline = Spline(x, spec.knots)
        return cls(
            priors={f"sd({spec.name})": outcome.sd_prior},
            variable=spec.name,
            levels=[str(number) for number in range(1, len(spline) + 1)],
            predictor=predictor,
            spline=spline,
            matrix=spline.basis(x),
        )

    @staticmethod
    def coefficient_count(spec: SmoothSpec, table: Table) -> int:
        """Return how many coefficients the term would have, with its line's: one fewer than its knots."""
        distinct = np.unique(spec.predictor.numbers(table))
        return min(spec.knots, len(distinct)) - 1

    @property
    def line_name(self) -> str:
        """The name of the straight line's slope."""
        return f"{self.variable}.linear"

    def line(self, table: Table) -> Array:
        """Return the straight line's column, as (row, 1). It is zero at the mean of the fitted rows."""
        return self.predictor.numbers(table)[:, None] - self.spline.centre

    def take(self, rows: Array) -> Self:
        """Return the term at some of its rows, with the same knots."""
        return replace(self, matrix=self.matrix[rows])

    def at(self, table: Table) -> Self:
        """Return the term at new rows, with the same knots."""
        return replace(self, matrix=self.spline.basis(self.predictor.numbers(table)))

    def effect(self, values: Values) -> Array:
        """Return the weighted sum of the basis functions, as (row, draw)."""
        return self.matrix @ values[self.variable].T

    def nodes(self, mark: str, names: Names) -> list[Node]:
        """Return the weights, with their sd above them."""
        weight = f"w_{{{mark}k}}"
        return [self._node(weight, names.coefficient(self.variable), rf"\Sigma_k {weight} b_{{{mark}k,i}}", mark)]
