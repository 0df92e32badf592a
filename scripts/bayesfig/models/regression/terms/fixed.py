"""The columns that each have a coefficient with a prior of its own."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.data.table import Table
from bayesfig.models.notation import Node, prior_node
from bayesfig.models.regression.columns.contrasts import Contrasts, decorrelation
from bayesfig.models.regression.terms import scalars
from bayesfig.models.regression.terms.base import Prior, Term, Values
from bayesfig.text.language import N_, _
from bayesfig.text.names import Names

INTERCEPT = "Intercept"
AT_CENTRE = N_("at the predictors' centre")
ABOUT_MEAN = N_("about the levels' mean")


@dataclass(frozen=True, eq=False, kw_only=True)
class FixedEffects(Term):
    """The product of `matrix`, which is (row, column), and a coefficient for each column.

    `terms` gives the columns of each term of the formula, and each of `sources` makes some of the columns for a table.

    The priors are those of `centring @ coefficients`. A row of `centring` is a row of the identity, unless that
    coefficient has a default prior which is stated at the predictors' centre: Intercept + mean(x) · slope, say.
    The default priors of the `symmetric` contrasts are also taken about their levels' mean.

    `contrasts` has all of the factors' contrasts. `conditions` says where a coefficient holds, if it has interactions.
    """

    matrix: Array
    terms: dict[str, list[int]]
    sources: tuple[Callable[[Table], Array], ...]
    centring: Array
    contrasts: tuple[Contrasts, ...] = ()
    symmetric: tuple[Contrasts, ...] = ()
    conditions: Mapping[str, list[tuple[str, str]]] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        """The names of the columns, which are also those of their coefficients."""
        return list(self.priors)

    @cached_property
    def at_centre(self) -> list[str]:
        """The coefficients whose priors are stated at the predictors' centre."""
        counts = np.count_nonzero(self.centring, axis=1)
        return [name for name, count in zip(self.names, counts, strict=True) if count > 1]

    @cached_property
    def about_mean(self) -> set[str]:
        """The coefficients whose priors are stated about the mean of a factor's levels."""
        return {name for contrasts in self.symmetric for name in contrasts.names}

    @cached_property
    def restated(self) -> list[str]:
        """The coefficients that `centred()` changes."""
        changed = self.about_mean.union(self.at_centre)
        return [name for name in self.names if name in changed]

    @cached_property
    def to_independent(self) -> Array:
        """The (column, column) matrix that turns the coefficients into those that `priors` are of."""
        if not self.symmetric:
            return self.centring
        return decorrelation(self.symmetric, self.names) @ self.centring

    @property
    def prior_keys(self) -> dict[str, list[str]]:
        """A key is a column, a whole term, or the function of a term, as `bs` is of the only `bs(x, df=5)`."""
        keys = {}
        functions = Counter(term.partition("(")[0] for term in self.terms)
        for term, columns in self.terms.items():
            keys[term] = [self.names[column] for column in columns]
            function = term.partition("(")[0]
            is_basis = len(columns) > 1 or keys[term] == [f"{term}[1]"]
            if functions[function] == 1 and is_basis:
                keys[function] = keys[term]
        return keys | super().prior_keys

    def with_priors(self, written: Mapping[str, Prior]) -> Self:
        """Return the term with these priors, each of which applies to its coefficient just as that is written."""
        is_written = np.array([name in written for name in self.names], bool)
        centring = np.where(is_written[:, None], np.eye(len(self.names)), self.centring)
        symmetric = tuple(contrasts for contrasts in self.symmetric if written.keys().isdisjoint(contrasts.names))
        return replace(self, priors=self.priors | dict(written), centring=centring, symmetric=symmetric)

    def without_intercept(self) -> tuple[Self, dict[str, float]]:
        """Return the term without its first column, the intercept, and the mean that centring takes off each other."""
        sources = self.sources

        def other_columns(table: Table) -> Array:
            return np.hstack([source(table) for source in sources])[:, 1:]

        terms = {}
        for term, columns in self.terms.items():
            if term != INTERCEPT:
                terms[term] = [column - 1 for column in columns]
        priors = {name: self.priors[name] for name in self.names[1:]}
        others = replace(
            self,
            priors=priors,
            matrix=self.matrix[:, 1:],
            terms=terms,
            sources=(other_columns,),
            centring=self.centring[1:, 1:],
        )
        return others, dict(zip(priors, self.centring[0, 1:].tolist(), strict=True))

    def take(self, rows: Array) -> Self:
        """Return the term at some of its rows."""
        return replace(self, matrix=self.matrix[rows])

    def at(self, table: Table) -> Self:
        """Return the term at new rows, with the levels, centres and knots of the fitted ones."""
        return replace(self, matrix=np.hstack([source(table) for source in self.sources]))

    def coefficients(self, values: Values) -> Array:
        """Return the coefficients as (column, draw)."""
        shape = (len(self.names), scalars.draw_count(values))
        return np.reshape([values[name] for name in self.names], shape)

    def effect(self, values: Values) -> Array:
        """Return the sum of each column times its coefficient, as (row, draw)."""
        return self.matrix @ self.coefficients(values)

    def log_prior(self, values: Values) -> Array:
        """Return the coefficients' log prior density, as (draw,)."""
        centred = self._named(self.to_independent @ self.coefficients(values))
        # The centring keeps volumes, and each set of n contrasts shrinks them by √(n + 1).
        log_volume = -sum(np.log(len(contrasts.names) + 1) for contrasts in self.symmetric) / 2
        return scalars.log_prior(self.priors, values | centred) + log_volume

    def draw_prior(self, count: int, rng: Generator) -> Values:
        """Draw the coefficients from their priors."""
        return self.uncentre(scalars.draw_prior(self.priors, count, rng))

    def centred(self) -> Self:
        """Return the same term, at the same rows only, with columns whose coefficients have independent priors."""
        if not self.restated:
            return self
        identity = np.eye(len(self.names))
        rows = self._restated_rows
        shifts = (np.linalg.inv(self.to_independent) - identity)[rows]
        return replace(
            self, matrix=self.matrix + self.matrix[:, rows] @ shifts, centring=identity, symmetric=(), sources=()
        )

    def uncentre(self, values: Values) -> Values:
        """Return the values with the coefficients of `centred()` turned into those of the columns as written."""
        if not self.restated:
            return values
        written = np.linalg.inv(self.to_independent)[self._restated_rows] @ self.coefficients(values)
        return values | dict(zip(self.restated, written, strict=True))

    @property
    def _restated_rows(self) -> list[int]:
        return [self.names.index(name) for name in self.restated]

    def _named(self, coefficients: Array) -> Values:
        return dict(zip(self.names, coefficients, strict=True))

    def nodes(self, mark: str, names: Names, all_centred: bool = False) -> list[Node]:
        """Return a node for each run of a term's columns that share a prior.

        They state the model as `centred()` has it. A tilde marks each coefficient and column that centring changes.
        `mark` is a superscript that tells the coefficients from those of another linear predictor.
        `all_centred` says that every column is centred on thresholds, which stand for the intercept.
        """
        is_centred = (np.count_nonzero(self.to_independent, axis=0) > 1) | all_centred
        statements = []
        for name, centred in zip(self.names, is_centred, strict=True):
            statements.append((self.priors[name], name in self.restated, centred))
        nodes = []
        for term, columns in self.terms.items():
            for (_unused, _unused, centred), run in groupby(columns, key=statements.__getitem__):
                nodes.append(self._node(term, list(run), centred, mark, names))
        return nodes

    def _node(self, term: str, columns: list[int], is_centred: bool, mark: str, names: Names) -> Node:
        name = self.names[columns[0]]
        first_number = 0 if INTERCEPT in self.terms else 1
        subscript = str(first_number + columns[0])
        meaning = names.meaning(name, names.coefficient(name))
        if len(columns) > 1:
            subscript += rf"\!:\!{first_number + columns[-1]}"
            meaning = names.coefficient(term)

        coefficient = r"\beta"
        column = "x"
        if is_centred:
            column = r"\tilde{x}"
        if name in self.at_centre:
            coefficient = r"\tilde{\beta}"
            meaning = _("{term} at the predictors' centre", term=meaning)
        elif name in self.about_mean:
            coefficient = r"\tilde{\beta}"
            meaning = _("{term}, about the levels' mean", term=meaning)
        elif is_centred:
            meaning = _("{term}, centred", term=meaning)

        symbol = f"{coefficient}_{{{subscript}}}"
        if mark:
            symbol += f"^{{({mark})}}"
            column += f"^{{({mark})}}"
        summand = symbol
        if len(columns) > 1:
            sum_sign = rf"\Sigma_{{k={first_number + columns[0]}}}^{{{first_number + columns[-1]}}}"
            summand = rf"{sum_sign}\,{symbol.replace(subscript, 'k', 1)} {column}_{{k,i}}"
        elif term != INTERCEPT:
            summand += f" {column}_{{{subscript},i}}"
        return prior_node(symbol, meaning, self.priors[name], summand)
