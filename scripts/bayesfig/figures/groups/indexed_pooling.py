"""The raw and the pooled estimates of an indexed quantity, such as `theta[s]`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from math import inf

import numpy as np

from bayesfig.core.arrays import Array, Generator, some_draws
from bayesfig.data.table import Table
from bayesfig.figures.groups.indexed import Indexed
from bayesfig.figures.groups.pooling import MOST_NAMED, thinned
from bayesfig.figures.groups.shrunk import Shrunk
from bayesfig.figures.groups.studies import Studies, exponential_of
from bayesfig.figures.groups.unpooled import Unpooled
from bayesfig.inference.bounds import Bounds
from bayesfig.quantities.fit import FittedModel
from bayesfig.text.labels import series
from bayesfig.text.language import _

FEW_DRAWS = 400  # enough for a centre, and few enough to take for every group at once
MOST_CELLS = 4_000_000
STEADY_CELLS = 200_000  # Few groups can afford more draws, and their centres are then good enough to quote.
NEAREST_TO_A_BOUND = 1e-12


class IndexedStudies(Studies):
    """Each level is a study. Its draws are on the real line, and `shown` brings them back within their bounds.

    A raw estimate maximises the likelihood of the level's own rows, with all other parameters at their medians. If
    those rows have one other quantity to themselves, such as a study's baseline, that is estimated from them too.
    """

    vary = True

    def __init__(self, fit: FittedModel, groups: Indexed) -> None:
        self._fit = fit
        self._groups = groups
        self._problem = groups.problem.about(groups.vector)
        self._values = thinned(fit)
        self._few = some_draws(self._values, int(np.clip(MOST_CELLS // len(groups.sizes), 20, FEW_DRAWS)))
        self._vector = _Vector(groups, groups.vector, self._few)
        self.label = fit.member_label(groups.vector)
        self.ratio_label = exponential_of(self.label)
        self.shown = self._vector.constrained
        self.errors = self._raw.errors[:, 0]

    def observed(self, mass: float) -> Array:
        """Return the maximum-likelihood estimates. A study without a finite one has no interval either."""
        observed = self.shown(np.array([self._raw.estimates, *self._raw.interval(mass)])[:, :, 0])
        return np.where(np.isnan(observed[0]), np.nan, observed)

    def pooled(self, studies: Array) -> Array:
        """Return the levels' own values."""
        return self._vector.free(self._values[:, self._vector.positions[studies]])

    def population(self, studies: Array) -> Array:
        """Return the mean of new levels that are described as these are."""
        return self._vector.free(self._problem.at(self._as_new(studies)).expected(self._values))

    def draw_new(self, rng: Generator) -> Array:
        """Draw how a new level like the first would differ from the mean."""
        first = np.arange(1)
        drawn = self._problem.at(self._as_new(first)).simulated(self._values, rng)
        return (self._vector.free(drawn) - self.population(first))[:, 0]

    def shrunk(self) -> Shrunk:
        """Return what the figure of shrinkage draws."""
        everyone = np.arange(len(self._vector.positions))
        values = some_draws(self._values, max(STEADY_CELLS // len(everyone), len(self._few)))
        expected = np.median(self._problem.at(self._as_new(everyone)).expected(values), axis=0)
        return Shrunk(
            fit=self._fit,
            groups=self._groups,
            raw=self.shown(self._raw.estimates[:, 0]),
            means=values[:, self._vector.positions].mean(axis=0),
            expected=expected,
            grand_mean=float(expected.mean()),
            draws=lambda levels: self._values[:, self._vector.positions[levels]].astype(float),
            label=self.label,
            expected_label=self._expected_label,
            is_rate=self._vector.range == (0, inf),
        )

    @property
    def _expected_label(self) -> str:
        columns = [*self._problem.predictors, *self._problem.group_columns]
        labels = [self._fit.column_label(name) for name in columns if name not in self._groups.columns]
        if not 0 < len(labels) <= MOST_NAMED:
            return _("expected from the predictors")
        return _("expected from {predictors}", predictors=series(labels))

    def _as_new(self, studies: Array) -> Table:
        """Return a row for each of these levels, with all that describes it but its name."""
        table = self._problem.table.take(self._groups.first_rows[studies])
        unnamed = set(self._groups.columns) & set(self._problem.group_columns)
        return replace(table, columns={name: column for name, column in table.columns.items() if name not in unnamed})

    @cached_property
    def _raw(self) -> Unpooled:
        groups = self._groups
        medians = np.median(self._few, axis=0, keepdims=True)
        companions = groups.companions
        if len(companions) != 1:
            return self._vector.maximise(partial(groups.problem.log_likelihood_with, [groups.vector]), medians)

        companion = _Vector(groups, companions[0], self._few)
        log_likelihood = partial(groups.problem.log_likelihood_with, [groups.vector, *companions])

        def profile(parameters: Array) -> Array:
            best = companion.maximise(log_likelihood, parameters).reached[:, 0]
            return log_likelihood(companion.placed(best, parameters))

        return self._vector.maximise(profile, medians)


class _Vector:
    """An indexed quantity, with its `positions` among the parameters, its `range`, and a map to the real line."""

    def __init__(self, groups: Indexed, name: str, draws: Array) -> None:
        problem = groups.problem.about(name)
        self.positions = problem.positions_of_subject(groups.first_rows)
        self.range = problem.subject.range
        self._groups = groups
        self._bounds = Bounds([self.range])
        own = self.free(draws[:, self.positions])
        self._start = np.median(own, axis=0)
        self._unit = float(np.median(own.std(axis=0)))

    def maximise(self, log_likelihood: Callable[[Array], Array], parameters: Array) -> Unpooled:
        """Return each level's best value on the real line, with the rest of these (1, parameter) held fixed."""
        members = self._groups.members

        def after(changes: Array) -> Array:
            return log_likelihood(self.placed(self._start + changes[self._groups.first_rows, 0], parameters))

        return Unpooled(after, members, np.ones((len(members), 1)), self._start[:, None], self._unit)

    def placed(self, free: Array, parameters: Array) -> Array:
        """Return a copy of these (1, parameter) that has the levels' values, which are given on the real line."""
        moved = parameters.astype(float)
        moved[0, self.positions] = self.constrained(free)
        return moved

    def free(self, values: Array) -> Array:
        """Return these values on the real line."""
        low, high = self.range
        inside = np.clip(np.asarray(values, float), low + NEAREST_TO_A_BOUND, high - NEAREST_TO_A_BOUND)
        return self._bounds.unconstrain(inside.reshape(-1, 1)).reshape(inside.shape)

    def constrained(self, free: Array) -> Array:
        """Undo `free`. An estimate at infinity is at a bound, if there is one, and else is NaN."""
        with np.errstate(all="ignore"):
            values = self._bounds.constrain(np.reshape(free, (-1, 1))).reshape(np.shape(free))
        return np.where(np.isfinite(values), values, np.nan)
