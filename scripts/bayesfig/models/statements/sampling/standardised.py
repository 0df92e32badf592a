"""The posterior in standard scores, in which a hierarchy has no funnel.

On the real line, a parameter whose prior has parents is about normal(centre, sd) before the data. The data multiply
that by about exp(shift · free - precision · free² / 2), which is its *site*. So

    share = 1 / (1 + precision · sd²)
    free = centre + sd · (sd · share · (shift - precision · centre) + sqrt(share) · score)

gives a score that is nearly standard normal at any values of the parents. Where the data are weak this is the
non-centred form, and where they are strong it is the centred one (Papaspiliopoulos, Roberts and Sköld 2007). The
Jacobian is included, so the posterior is the same whatever the sites are. `points` is always (point, coordinate).
"""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.statements import density, slopes
from bayesfig.models.statements.derivatives import declare, rows_of, untraced, value_and_gradient, weighted_sum, where
from bayesfig.models.statements.formulas import Values
from bayesfig.models.statements.graph import Definition, Graph, Observation, Unknown
from bayesfig.models.statements.sampling.scales import (
    LIMIT_SD,
    STANDARD_NORMAL,
    Scale,
    has_normal_limit,
    prior_moments,
    standard_shape,
)
from bayesfig.stats.distributions.standard import Numbers

LogDensity = Callable[[], Array]


@dataclass(frozen=True)
class Site:
    """A normal likelihood for each level of a parameter, on the real line. Each array is (level, 1)."""

    precision: Numbers = 0.0
    shift: Numbers = 0.0


NO_SITE = Site()
# In the prior's sds, its product with a site is this wide.
_narrowing = declare(
    lambda sd, precision: 1 / np.sqrt(1 + precision * sd**2),
    lambda narrowing, sd, precision: -precision * sd * narrowing * narrowing**2,
)


def _pull(centre: Numbers, site: Site) -> Numbers:
    """Return the slope of a site's log at the prior's centre."""
    return site.shift - site.precision * centre


# In those sds, a score lies this far from the prior's centre.
_departure = declare(
    lambda score, centre, sd, narrowing, site: narrowing * (sd * narrowing * _pull(centre, site) + score),
    lambda _, score, centre, sd, narrowing, site: narrowing,
    lambda _, score, centre, sd, narrowing, site: -site.precision * sd * narrowing**2,
    lambda _, score, centre, sd, narrowing, site: narrowing**2 * _pull(centre, site),
    lambda departure, score, centre, sd, narrowing, site: 2 * departure / narrowing - score,
)


@dataclass
class Pass:
    """What one pass down the graph finds for each statement. Each array broadcasts to (element, point)."""

    values: Values = field(default_factory=dict)  # of the parameters and the definitions
    free: Values = field(default_factory=dict)  # of the parameters
    sds: Values = field(default_factory=dict)  # of those that are pooled: the change in `free` for one unit of score
    logs: Values = field(default_factory=dict)  # of the density of a parameter's score, or of an outcome

    @property
    def names(self) -> list[str]:
        """The names of the statements."""
        return list(self.values | self.logs)

    def take(self, other: "Pass", name: str, where: Array) -> None:
        """Take one statement's values and logs from another pass, wherever the mask holds."""
        for own, others in ((self.values, other.values), (self.free, other.free), (self.logs, other.logs)):
            if name in own:
                own[name] = np.where(where, others[name], own[name])


@dataclass(frozen=True, eq=False)
class Standardised:
    """A posterior in which the `pooled` parameters are scores. One of those that has no site is non-centred.

    Any other parameter's coordinate is just its free value.
    """

    graph: Graph
    pooled: frozenset[str]
    sites: Mapping[str, Site] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """Return the posterior with a score for each parameter whose prior has parents."""
        pooled = {unknown.name for unknown in graph.unknowns if unknown.parents and unknown.law.proper}
        return cls(graph.compact, frozenset(pooled))

    def split(self, points: Array) -> Values:
        """Return the coordinates by parameter, each as (level, point)."""
        return self.by_parameter(np.ascontiguousarray(points.T))

    def by_parameter(self, columns: Array) -> Values:
        """Return the same, of an array that is (coordinate, point)."""
        return {name: rows_of(columns, place) for name, place in self.graph.slices.items()}

    def _site(self, unknown: Unknown) -> Site:
        return self.sites.get(unknown.name, NO_SITE)

    def _place(self, unknown: Unknown, coordinate: Array, found: Pass, *, is_free: bool = False) -> LogDensity:
        """Compute a parameter from its coordinate, and return the function that gives that coordinate's log prior."""
        name = unknown.name
        law = unknown.law
        evaluate = unknown.evaluation(found.values)
        scale = Scale(*law.ends(evaluate))
        is_score = name in self.pooled and not is_free
        free = coordinate
        if is_score:
            site = self._site(unknown)
            centre, sd = prior_moments(law, scale, evaluate)
            narrowing = _narrowing(sd, site.precision)
            departure = _departure(coordinate, centre, sd, narrowing, site)
            free = centre + sd * departure
            found.sds[name] = untraced(sd) * untraced(narrowing)
        found.free[name] = free
        values = found.values[name] = scale.values(free)

        def log_prior() -> Array:
            if is_score and (shape := standard_shape(law, evaluate)):
                # Where the sd is tiny, the value rounds to its centre and no longer shows the departure.
                logs = slopes.log_density(shape, departure) + np.log(narrowing)
                return density.where_possible(law.allows(evaluate), logs)
            logs = density.log_densities(law, values, evaluate, is_inside=True)
            logs = scale.with_jacobian(logs, free, values)
            if not is_score:
                return logs
            logs = logs + np.log(sd * narrowing)
            is_normal = has_normal_limit(law) and untraced(sd) < LIMIT_SD
            if np.any(is_normal):
                limit = STANDARD_NORMAL.log_density(departure) + np.log(narrowing)
                return density.where_possible(law.allows(evaluate), where(is_normal, limit, logs))
            return logs

        return log_prior

    def descend(self, scores: Values) -> Pass:
        """Compute the parameters and the definitions, but no density."""
        found = Pass()
        for step in self.graph.steps:
            if isinstance(step, Definition):
                found.values[step.name] = step.value(found.values, _count(scores))
            else:
                self._place(step, scores[step.name], found)
        return found

    def evaluate(
        self, scores: Values, known: Pass | None = None, changed: Container[str] | None = None, free: str = ""
    ) -> Pass:
        """Compute every statement's log density, or only those that have `changed` since a `known` pass.

        The parameter that is named by `free` is given by its free value, and its own prior is left out.
        """
        found = Pass()
        if known:
            found.values = dict(known.values)
        for vertex in (*self.graph.steps, *self.graph.observations):
            name = vertex.name
            if changed is not None and name not in changed:
                continue
            if isinstance(vertex, Definition):
                found.values[name] = vertex.value(found.values, _count(scores))
            elif isinstance(vertex, Observation):
                evaluate = vertex.evaluation(found.values)
                found.logs[name] = density.log_densities(vertex.law, vertex.left(found.values), evaluate)
            elif name == free:
                self._place(vertex, scores[name], found, is_free=True)
            else:
                log_prior = self._place(vertex, scores[name], found)
                found.logs[name] = log_prior()
        return found

    @cached_property
    def _counts(self) -> dict[str, Array]:
        counts = {unknown.name: np.ones(unknown.size) for unknown in self.graph.unknowns}
        return counts | {observation.name: observation.counts for observation in self.graph.observations}

    def total(self, found: Pass) -> Array:
        """Return the sum of a pass's log densities, as (point,)."""
        return weighted_sum([self._counts[name] for name in found.logs], *found.logs.values())

    def _of_columns(self, columns: Array) -> Array:
        return self.total(self.evaluate(self.by_parameter(columns)))

    def blocks(self, points: Array) -> list[Array]:
        """Return the points in blocks that are small enough to evaluate together."""
        step = density.points_at_once(self.graph)
        return [points[start : start + step] for start in range(0, len(points), step)]

    def _columns(self, points: Array) -> list[Array]:
        return [np.ascontiguousarray(block.T) for block in self.blocks(points)]

    def log_density(self, points: Array) -> Array:
        """Return the log density, as (point,). It is minus infinity wherever it is not finite."""
        with np.errstate(all="ignore"):
            logs = np.concatenate([np.empty(0), *map(self._of_columns, self._columns(points))])
        return np.where(np.isfinite(logs), logs, -inf)

    def gradient(self, points: Array) -> Array:
        """Return the gradient of the log density, as (point, coordinate). It is NaN where the point is impossible."""
        gradients = []
        for columns in self._columns(points):
            logs, gradient = value_and_gradient(self._of_columns, columns)
            gradient[:, ~np.isfinite(logs)] = np.nan
            gradients.append(gradient.T)
        return np.concatenate(gradients)

    def to_parameters(self, points: Array) -> Array:
        """Return the parameter vectors, as (point, parameter)."""
        with np.errstate(all="ignore"):
            passes = (self.descend(self.split(block)) for block in self.blocks(points))
            return np.concatenate([self.graph.pack(found.values) for found in passes])

    def from_parameters(self, vectors: Array) -> Array:
        """Return the points that give these parameter vectors."""
        values = self.graph.unpack(vectors)
        scores = {}
        with np.errstate(all="ignore"):
            for unknown in self.graph.unknowns:
                evaluate = unknown.evaluation(values)
                scale = Scale(*unknown.law.ends(evaluate))
                scores[unknown.name] = scale.free(values[unknown.name])
                if unknown.name in self.pooled:
                    site = self._site(unknown)
                    centre, sd = prior_moments(unknown.law, scale, evaluate)
                    narrowing = _narrowing(sd, site.precision)
                    departure = (scores[unknown.name] - centre) / sd
                    scores[unknown.name] = (departure - _departure(0.0, centre, sd, narrowing, site)) / narrowing
        return self.graph.pack(scores)


def _count(scores: Values) -> int:
    """Return the number of points."""
    return next(iter(scores.values())).shape[1]
