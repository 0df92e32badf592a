"""The groups' raw and pooled estimates in a fitted model, on the scale on which they are shown."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesfig.core.arrays import Array, spread
from bayesfig.figures.groups.coefficients import Coefficients
from bayesfig.figures.groups.unpooled import Unpooled
from bayesfig.models.regression.families.links import Link
from bayesfig.models.regression.terms.base import Values
from bayesfig.models.regression.terms.fixed import INTERCEPT
from bayesfig.quantities.fit import FittedModel
from bayesfig.text.labels import as_label, series
from bayesfig.text.language import _
from bayesfig.text.numbers import as_written, number, separated
from bayesfig.text.terms import capitalised

MOST_DRAWS = 10_000
MOST_CELLS = 20_000_000  # of draws times parameters, so that a model with very many groups is thinned further
FEWEST_DRAWS = 500
MOST_NAMED = 2  # predictors, in a legend
# A link keeps an infinite coefficient's mean finite and above zero. One past this, or its reciprocal, is that limit.
VAST = 1e100
PROBED_LEVELS = 50  # enough to tell the size of a posterior sd


def thinned(fit: FittedModel, most: int = MOST_DRAWS) -> Array:
    """Return as many draws as a figure needs, as a (draw, parameter) view that takes no memory."""
    flat = fit.draws.flat
    wanted = np.clip(MOST_CELLS // flat.shape[1], FEWEST_DRAWS, most)
    return flat[:: max(1, len(flat) // wanted)]


@dataclass(frozen=True, eq=False)
class Pooling:
    """The coefficients of one grouping, with the draws of their model."""

    fit: FittedModel
    coefficients: Coefficients

    @cached_property
    def values(self) -> Values:
        """The draws by name."""
        return self.coefficients.varying.problem.structure.unpack(thinned(self.fit))

    @cached_property
    def means(self) -> Values:
        """The posterior means by name, as one draw."""
        return {name: draws.mean(axis=0, keepdims=True, dtype=float) for name, draws in self.values.items()}

    @cached_property
    def levels(self) -> Array:
        """The index of every group."""
        return np.arange(len(self.coefficients.varying.first_rows))

    @cached_property
    def raw(self) -> Unpooled:
        """What each group's own rows say."""
        probed = self.coefficients.pooled(self.values, spread(len(self.levels), PROBED_LEVELS))
        deviations = (probed - probed.mean(axis=0)).reshape(-1, probed.shape[2])
        matrix = self.coefficients.matrix
        variance = np.sum((deviations.T @ deviations) * (matrix.T @ matrix)) / len(deviations) / len(matrix)
        return self.coefficients.unpooled(self.means, float(np.sqrt(variance)))

    @property
    def expected_label(self) -> str:
        """Words for what a group is pooled towards, where that differs between the groups."""
        varying = self.coefficients.varying
        columns = [name for name in varying.problem.predictors if name not in varying.within]
        for term in self.coefficients.outer_terms:
            columns += term.grouping.columns
        labels = [self.fit.column_label(name) for name in dict.fromkeys(columns)]
        if not 0 < len(labels) <= MOST_NAMED:
            return _("expected from the predictors")
        return _("expected from {predictors}", predictors=series(labels))

    def scale(self, column: int, *, linear: bool = False) -> "Scale":
        """Return how to show one coefficient. An intercept is on the outcome's scale, unless it must be `linear`."""
        family = self.coefficients.varying.problem.family
        has_mean = family.ordered or not family.has_levels
        is_level = bool(self.coefficients.constant[column])
        return Scale(self, column, is_outcome=is_level and has_mean and not linear)


@dataclass(frozen=True, eq=False)
class Scale:
    """One coefficient as it stands, or as the expected outcome that it gives."""

    pooling: Pooling
    column: int
    is_outcome: bool

    def __call__(self, coefficients: Array) -> Array:
        """Return where these values of the coefficient lie, in the same shape, with NaN for any that is infinite."""
        shown = np.asarray(coefficients, float)
        if self.is_outcome:
            with np.errstate(all="ignore"):
                shown = self._outcome(shown.reshape(-1, 1)).reshape(shown.shape)
            shown = np.select([np.abs(shown) < 1 / VAST, shown > VAST], [0, np.inf], shown)
        return np.where(np.isfinite(shown), shown, np.nan)

    @property
    def link(self) -> Link:
        """The link of the linear predictor that the coefficient is in."""
        varying = self.pooling.coefficients.varying
        family = varying.problem.family
        links = {parameter.name: parameter.link for parameter in family.auxiliary}
        return links.get(varying.predictor.parameter, family.link)

    def _outcome(self, eta: Array) -> Array:
        """Return the expected outcome, or the parameter that is predicted, with all else at its mean."""
        varying = self.pooling.coefficients.varying
        problem = varying.problem
        if varying.predictor.parameter:
            return self.link.inverse(eta)
        if not problem.has_exposure:
            eta = eta + problem.structure.observations.offset.mean()
        return problem.family.mean(eta, self._auxiliary)

    @cached_property
    def _auxiliary(self) -> list[Array]:
        structure = self.pooling.coefficients.varying.problem.structure
        means = self.pooling.means
        etas = [eta.mean(axis=0) for eta in structure.etas(means)]
        return structure.arguments(etas, means)[1]

    @property
    def label(self) -> str:
        """The label of its axis."""
        coefficients = self.pooling.coefficients
        name = coefficients.names[self.column]
        if not coefficients.constant[self.column]:
            return self._slope_label(name)
        settings = self._settings()
        if name != INTERCEPT:
            settings = [self.pooling.fit.display_names.coefficient(name)]
        if not settings:
            return self._subject
        return _("{subject} at {settings}", subject=self._subject, settings=separated(*settings))

    @property
    def ratio_label(self) -> str:
        """The label of the axis of its exponential."""
        coefficients = self.pooling.coefficients
        ratio = coefficients.varying.problem.family.ratio
        if not ratio or coefficients.constant[self.column] or coefficients.varying.predictor.parameter:
            return f"exp({self.label})"
        name = coefficients.names[self.column]
        return f"{capitalised(_(ratio))} ({self._contrast(name) or self.pooling.fit.column_label(name)})"

    @property
    def _subject(self) -> str:
        """What the linear predictor stands for, in words."""
        fit = self.pooling.fit
        varying = self.pooling.coefficients.varying
        problem = varying.problem
        family = problem.family
        if family.has_levels and not family.ordered:
            level = varying.predictor.prefix.removesuffix("_")
            return _(
                "log odds of {level} vs {reference}",
                level=fit.level_label(problem.outcome, level),
                reference=fit.level_label(problem.outcome, family.levels[0]),
            )
        if family.ordered:
            if self.is_outcome:
                return _("Mean {outcome}", outcome=fit.outcome_label)
            return _("Latent {outcome}", outcome=fit.outcome_label)

        subject = problem.per_unit(fit.mean_label)
        if varying.predictor.parameter:
            subject = _(
                "{quantity} of {subject}",
                quantity=fit.member_label(varying.predictor.parameter),
                subject=fit.outcome_label,
            )
        if self.is_outcome or not self.link.name:
            return subject
        return _("{quantity} of {subject}", quantity=self.link.name, subject=subject)

    def _settings(self) -> list[str]:
        """Return where each varying column is when only the intercept counts."""
        fit = self.pooling.fit
        coefficients = self.pooling.coefficients
        origins = dict(zip(coefficients.names, coefficients.origins, strict=True))
        settings = []
        for term in coefficients.varying.terms:
            for name, reads in term.source.reads.items():
                if name in term.source.baselines:
                    settings.append(fit.display_names.setting(name, term.source.baselines[name]))
                elif len(reads) == 1 and origins.get(name) == 0:
                    settings.append(fit.display_names.setting(name, "0"))
                elif len(reads) == 1 and name in origins:
                    settings.append(f"{fit.column_label(name)} = {_origin_text(origins[name])}")
        return settings

    def _slope_label(self, name: str) -> str:
        fit = self.pooling.fit
        varying = self.pooling.coefficients.varying
        vector = list(varying.vectors)[self.column]
        if vector in fit.model.labels:
            return as_label(fit.model.labels[vector])
        if self._contrast(name):
            return _("Difference in {subject} ({contrast})", subject=self._subject, contrast=self._contrast(name))
        return _(
            "Slope of {subject} on {predictor}", subject=self._subject, predictor=fit.display_names.coefficient(name)
        )

    def _contrast(self, name: str) -> str:
        """Return the levels that a column compares, as "arm: high vs placebo", or nothing if it is no contrast."""
        baselines: dict[str, str] = {}
        for term in self.pooling.coefficients.varying.terms:
            baselines |= term.source.baselines
        names = replace(self.pooling.fit.display_names, baselines=baselines)
        if not names.compared_factors(name):
            return ""
        return names.coefficient(name)


def _origin_text(origin: float) -> str:
    """Write a mean to three digits, or with all its whole digits, as a year needs."""
    if abs(origin) >= 100:
        return number(origin, 0)
    return as_written(float(f"{origin:.3g}"))
