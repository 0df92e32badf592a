"""What every term of a linear predictor can do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from bayesfig.core.arrays import Array, Generator
from bayesfig.data.table import Table
from bayesfig.models.notation import Node
from bayesfig.stats.distributions import Distribution
from bayesfig.text.names import Names

# A number in place of a distribution fixes the parameter.
Prior = Distribution | float

# Parameters by name: a scalar as (draw,), and a vector such as `1|school` as (draw, level).
Values = dict[str, Array]


@dataclass(frozen=True, eq=False, kw_only=True)
class Term(ABC):
    """A part of a linear predictor, at some rows.

    `priors` holds the prior of each of its scalar parameters, by name.
    """

    priors: dict[str, Prior]

    @property
    def vectors(self) -> dict[str, list[str]]:
        """The levels of each of its vector parameters, whose priors follow from the scalar ones."""
        return {}

    @property
    def prior_keys(self) -> dict[str, list[str]]:
        """The keys that `priors:` may have for this term, each with the parameters that it stands for."""
        return {name: [name] for name in self.priors}

    def with_priors(self, written: Mapping[str, Prior]) -> Self:
        """Return the term with these priors of its own parameters in place of the defaults."""
        return replace(self, priors=self.priors | dict(written))

    @property
    def at_centre(self) -> list[str]:
        """The parameters whose priors are stated at the predictors' centre."""
        return []

    def centred(self) -> Self:
        """Return the same term, at the same rows only, with the columns at which its priors are stated."""
        return self

    def uncentre(self, values: Values) -> Values:
        """Return the values with the parameters of `centred()` turned into its own."""
        return values

    @property
    def notes(self) -> list[str]:
        """Sentences on what the data leave open about it."""
        return []

    @abstractmethod
    def take(self, rows: Array) -> Self:
        """Return the term at some of its rows, with the same parameters."""

    @abstractmethod
    def at(self, table: Table) -> Self:
        """Return the term at new rows, with the same parameters and all that it learnt from the fitted rows."""

    @abstractmethod
    def effect(self, values: Values) -> Array:
        """Return what the term adds to the linear predictor, as (row, draw). An unknown group adds zero."""

    def unknown_variance(self, values: Values) -> Array | float:
        """Return the variance of what `effect` leaves out where a row's group is unknown, as (row, draw)."""
        return 0.0

    def draw_unknown(self, values: Values, rng: Generator) -> Array | float:
        """Return what `effect` leaves out, drawn for a new group, as (row, draw)."""
        return 0.0

    @abstractmethod
    def log_prior(self, values: Values) -> Array:
        """Return the log prior density of all the term's parameters, as (draw,)."""

    @abstractmethod
    def draw_prior(self, count: int, rng: Generator) -> Values:
        """Draw all the term's parameters from their priors, which must be proper."""

    @abstractmethod
    def nodes(self, mark: str, names: Names) -> list[Node]:
        """Return the term in "~" notation. `mark` is a subscript that tells its symbols from other terms'."""
