"""Effects that vary by group: `(1|g)`, `(x|g)`, `(0 + x|g)` and `(x||g)`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError
from bayesfig.data.table import Table
from bayesfig.models.notation import Node
from bayesfig.models.regression.columns import FixedColumns
from bayesfig.models.regression.defaults.outcome import OutcomeScale
from bayesfig.models.regression.formula import GroupSpec
from bayesfig.models.regression.terms import group_checks, group_defaults
from bayesfig.models.regression.terms.base import Prior, Values
from bayesfig.models.regression.terms.covariance import Covariance
from bayesfig.models.regression.terms.fixed import INTERCEPT
from bayesfig.models.regression.terms.group_notation import GroupNotation
from bayesfig.models.regression.terms.grouping import Grouping, is_constant_within
from bayesfig.models.regression.terms.pooled import STANDARD_NORMAL, PooledTerm
from bayesfig.stats.distributions import Distribution
from bayesfig.text.language import _
from bayesfig.text.names import Names

# The variance among more groups than this is within a few percent of their population's, which is cheaper to find.
MANY_LEVELS = 1_000


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupEffects(PooledTerm):
    """Each group has a coefficient for each column of `matrix`, and they are multivariate normal about zero.

    `matrix` is (row, column), with ones for an intercept, and `source` makes it for a table. `members` is (row,): the
    index of each row's group in `levels`, or a higher one for a group that was not fitted. `variables` names each
    column's effects, and `priors` has each column's sd and then any correlations.

    The priors are those of the covariance of `centring @ effects`. Where that is not the identity, they are defaults,
    and `uncentred_priors` has those that take their place if a model writes a prior for the effects as they stand.
    """

    grouping: Grouping
    members: Array
    source: FixedColumns
    matrix: Array
    variables: list[str]
    centring: Array
    uncentred_priors: Mapping[str, Prior]

    @classmethod
    def of(cls, spec: GroupSpec, table: Table, outcome: OutcomeScale) -> Self:
        """Return the term for the groups of the fitted rows, with default priors."""
        grouping, members = Grouping.of(spec.columns, table)
        source = FixedColumns(spec.effects, table)
        group_checks.enforce_limits(source, grouping)
        variables, sds, correlations = _names(spec, source.names)

        column_spreads, centring = group_defaults.measure(source, outcome.ordinary)
        if correlations:
            group_checks.refuse_slopes_like_the_intercept(source, members, grouping.name)
        else:
            centring = np.eye(len(sds))
        uncentred_factors = np.linalg.norm(np.linalg.inv(centring) / column_spreads, axis=1)
        priors: dict[str, Prior] = {}
        priors |= group_defaults.sd_priors(sds, outcome.sd_prior, 1 / column_spreads)
        priors |= dict.fromkeys(correlations, group_defaults.CORRELATION_PRIOR)

        return cls(
            priors=priors,
            variable=variables[0],
            levels=grouping.levels,
            grouping=grouping,
            members=members,
            source=source,
            matrix=source.matrix,
            variables=variables,
            centring=centring,
            uncentred_priors=group_defaults.sd_priors(sds, outcome.sd_prior, uncentred_factors),
        )

    # Names

    @property
    def sds(self) -> list[str]:
        """The name of each column's sd."""
        return list(self.priors)[: len(self.variables)]

    @property
    def correlations(self) -> list[str]:
        """The name of the correlation of each pair of columns, or none if they are independent."""
        return list(self.priors)[len(self.variables) :]

    @property
    def only_intercepts(self) -> bool:
        """Whether the term is `(1|g)`."""
        return self.source.names == [INTERCEPT]

    @property
    def vectors(self) -> dict[str, list[str]]:
        """Each column's effects are a vector."""
        return dict.fromkeys(self.variables, self.levels)

    @property
    def _correlation_key(self) -> str:
        return f"cor({self.grouping.name})"

    @property
    def prior_keys(self) -> dict[str, list[str]]:
        """A key is a parameter, the sds of a whole term such as a factor's, or `cor(g)` for all the correlations."""
        keys = {}
        for term, columns in self.source.terms.items():
            if term != INTERCEPT:
                keys[f"sd({term}|{self.grouping.name})"] = [self.sds[column] for column in columns]
        if self.correlations:
            keys[self._correlation_key] = self.correlations
        return keys | super().prior_keys

    # Priors

    @cached_property
    def covariance(self) -> Covariance:
        """The covariance of a group's effects. Its prior is the term's own if nothing is `at_centre`."""
        return Covariance(self.priors, self.sds, self.correlations)

    @cached_property
    def at_centre(self) -> list[str]:
        """The parameters whose priors are stated at the columns' centre."""
        counts = np.count_nonzero(self.centring, axis=1)
        sds = [name for name, count in zip(self.sds, counts, strict=True) if count > 1]
        if not sds:
            return []
        return sds + self.correlations

    def with_priors(self, written: Mapping[str, Prior]) -> Self:
        """Return the term with these priors, each of which applies to its parameter just as that is written."""
        term = replace(self, priors=self.priors | dict(written))
        if not written.keys().isdisjoint(self.at_centre):
            priors = self.priors | dict(self.uncentred_priors) | dict(written)
            term = replace(self, priors=priors, centring=np.eye(len(self.variables)))
        distinct = {term.priors[name] for name in self.correlations}
        if len(distinct) > 1 or not all(map(_is_lkj, distinct)):
            raise UserError(
                f"the correlations share one prior, as `{self._correlation_key}: lkj(2)`. "
                f"For none, write a double bar, as (x||{self.grouping.name})",
                "priors",
            )
        return term

    def centred(self) -> Self:
        """Return the same term, at the same rows only, with columns whose covariance has the priors as they stand."""
        if not self.at_centre:
            return self
        return replace(self, matrix=self.matrix @ np.linalg.inv(self.centring), centring=np.eye(len(self.variables)))

    def uncentre(self, values: Values) -> Values:
        """Return the values with the parameters of `centred()` turned into those of the columns as written."""
        return self._transformed(values, np.linalg.inv(self.centring))

    def _transformed(self, values: Values, matrix: Array) -> Values:
        """Return the values with the effects, and their covariance, turned into those of `matrix @ effects`."""
        if not self.at_centre:
            return values
        changed = self.covariance.named(matrix @ self.covariance.factor(values))
        return values | {name: changed[name] for name in self.at_centre} | self.named(self.effects(values) @ matrix.T)

    def log_prior(self, values: Values) -> Array:
        """Return the log density of the sds and correlations, and of the effects given them, as (draw,)."""
        centred = self._transformed(values, self.centring)
        total = self.covariance.log_prior(centred) + self.log_density_of_effects(centred)
        if self.at_centre:
            # The centring keeps a covariance matrix's volume, which is ∏ sd^columns times that of its parameters.
            for name in self.sds:
                total += len(self.sds) * np.log(values[name] / centred[name])
        return np.where(np.isnan(total), -np.inf, total)

    def log_density_of_effects(self, values: Values) -> Array:
        """Take the columns in turn. Each is normal, given the standard scores of those before it."""
        factor = self.covariance.factor(values)
        total = np.zeros(len(factor))
        scores: list[Array] = []
        for column, variable in enumerate(self.variables):
            remainder = values[variable]
            for earlier, score in enumerate(scores):
                remainder = remainder - factor[:, column, earlier, None] * score
            sd = factor[:, column, column]
            scores.append(remainder / sd[:, None])
            total += STANDARD_NORMAL.log_density(scores[-1]).sum(axis=1) - len(self.levels) * np.log(sd)
        return total

    def draw_prior(self, count: int, rng: Generator) -> Values:
        """Draw the sds and correlations, and then the effects."""
        values = self.covariance.draw_prior(count, rng)
        effects = self.draw_new(values, len(self.levels), rng)
        return self.uncentre(values | self.named(effects))

    def from_scores(self, values: Values) -> tuple[Values, Array]:
        """Take the vectors for standard scores, and return the effects, with the log Jacobian as (draw,)."""
        factor = self.covariance.factor(values)
        log_volume = np.log(np.diagonal(factor, axis1=1, axis2=2)).sum(axis=1)
        return self.named(self.effects(values) @ factor.transpose(0, 2, 1)), len(self.levels) * log_volume

    def draw_effects(self, values: Values, rng: Generator) -> Values:
        """Draw the effects, given the sds and the correlations."""
        return self.named(self.draw_new(values, len(self.levels), rng))

    # Effects

    def effects(self, values: Values, levels: Array | slice = slice(None)) -> Array:
        """Return the effects of these levels, or of all, as (draw, level, column)."""
        return np.stack([values[variable][:, levels] for variable in self.variables], axis=2)

    def draw_new(self, values: Values, count: int, rng: Generator) -> Array:
        """Draw the effects of `count` new groups, as (draw, group, column)."""
        factor = self.covariance.factor(values)
        standard = rng.standard_normal((len(factor), count, len(self.variables)))
        return standard @ factor.transpose(0, 2, 1)

    def named(self, effects: Array) -> Values:
        """Return effects, which are (draw, level, column), by name."""
        return {variable: effects[:, :, column] for column, variable in enumerate(self.variables)}

    def take(self, rows: Array) -> Self:
        """Return the term at some of its rows. A group that loses all its rows keeps its parameters."""
        return replace(self, members=self.members[rows], matrix=self.matrix[rows])

    def at(self, table: Table) -> Self:
        """Return the term at new rows. One that names no group is in a new group of its own."""
        return replace(self, members=self.grouping.members(table), matrix=self.source.at(table))

    @property
    def _unknown(self) -> Array:
        return self.members >= len(self.levels)

    def effect(self, values: Values) -> Array:
        """Return each row's columns times its group's effects, or zero if that is unknown, as (row, draw)."""
        known = np.where(self._unknown[:, None], 0.0, self.matrix)
        members = np.minimum(self.members, len(self.levels) - 1)
        total = values[self.variables[0]].T[members] * known[:, :1]
        for column, variable in enumerate(self.variables[1:], start=1):
            total += values[variable].T[members] * known[:, column, None]
        return total

    def unknown_variance(self, values: Values) -> Array | float:
        """Return the variance of `effect` among the fitted groups where a row's group is unknown, as (row, draw).

        With many groups it follows from the sds. With a few, an sd has so long a tail that a mean count such as
        exp(sd² / 2) would have no posterior mean, whereas the data pin down this finite-population variance (Gelman
        2005, "Analysis of variance: why it is more important than ever").
        """
        if not self._unknown.any():
            return 0.0
        if len(self.levels) > MANY_LEVELS:
            root = self.covariance.factor(values)
        else:
            effects = self.effects(values).transpose(0, 2, 1)
            root = (effects - effects.mean(axis=2, keepdims=True)) / np.sqrt(len(self.levels))
        covariances = root @ root.transpose(0, 2, 1)
        unknown = np.where(self._unknown[:, None], self.matrix, 0.0)
        variance = np.einsum("ri,rj,dij->rd", unknown, unknown, covariances, optimize=True)
        return np.maximum(variance, 0)

    def draw_unknown(self, values: Values, rng: Generator) -> Array:
        """Draw effects for each group that was not fitted, and return what they add to each row, as (row, draw)."""
        factor = self.covariance.factor(values)
        new_groups, members = np.unique(self.members[self._unknown], return_inverse=True)
        effect = np.zeros((len(self.members), len(factor)))
        for column in range(len(self.variables)):
            standard = rng.standard_normal((len(new_groups), len(factor)))
            effect[self._unknown] += standard[members] * (self.matrix[self._unknown] @ factor[:, :, column].T)
        return effect

    # What the data leave open

    @property
    def mimics_residuals(self) -> bool:
        """Whether the groups have only one row for each of their effects."""
        return group_checks.can_mimic_residuals(self.members, self.matrix, bool(self.correlations))

    def gives_exactly(self, outcome: Array) -> bool:
        """Return whether some group has several rows, and its intercept could give `outcome`, which is (row,)."""
        if INTERCEPT not in self.source.names or self.mimics_residuals:
            return False
        return is_constant_within(self.members, outcome)

    @property
    def notes(self) -> list[str]:
        """A sentence on each slope that the data cannot determine for any group."""
        return [
            _(
                "'{term}' does not vary within any group of '{group}'. "
                "Its effects are no slopes: they only let the spread of the groups depend on it.",
                term=term,
                group=self.grouping.name,
            )
            for term in group_checks.constant_slopes(self.source.terms, self.members, self.matrix)
        ]

    # Notation

    def nodes(self, mark: str, names: Names) -> list[Node]:
        """Return the effects, with their sds and correlations above them."""
        notation = GroupNotation(self.grouping.name, mark, self.source.terms, self.covariance, self.at_centre, names)
        if self.correlations:
            return [notation.correlated()]
        return notation.independent()


def _names(spec: GroupSpec, columns: list[str]) -> tuple[list[str], list[str], list[str]]:
    """Return the names of the effects, of their sds, and of their correlations."""
    variables = []
    sds = []
    for column in columns:
        if column == INTERCEPT:
            variables.append(f"1|{spec.name}")
            sds.append(f"sd({spec.name})")
        else:
            variables.append(f"{column}|{spec.name}")
            sds.append(f"sd({column}|{spec.name})")
    correlations = []
    if spec.correlated:
        correlations = [f"cor({first},{second}|{spec.name})" for first, second in combinations(columns, 2)]
    return variables, sds, correlations


def _is_lkj(prior: Prior) -> bool:
    return isinstance(prior, Distribution) and prior.name == "lkj" and not prior.truncated
