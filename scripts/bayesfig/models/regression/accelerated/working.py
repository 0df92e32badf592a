"""A regression's posterior in working coordinates, which all of its modes have in common.

    point = [outer parameters on the real line, inner coefficients]
    log p = evidence + log prior of the inner coefficients given the scales + log prior of the outer parameters

The evidence is the log likelihood. The priors of thresholds count as part of it, since they join a coefficient to gaps.
Coefficients are (point, coefficient) and scales are (scale, point), as in `layout`.
"""

import numpy as np

from bayesfig.core.arrays import Array, row_sums
from bayesfig.models.regression.accelerated.layout import Given, Layout
from bayesfig.models.regression.accelerated.likelihood import fastest_likelihood

# A prior's curvature is read off no nearer to its centre than this share of its width, where it may have a kink.
NEAREST_TO_CENTRE = 1e-4
# A coefficient that must be moved inside its bounds is put this share of its own size inside them.
BOUND_MARGIN = 1e-3
# The likelihood may curve upwards by no more than this share of the prior's precision, so that the sum is well above 0.
PRIOR_ALLOWANCE = 0.5


class WorkingDensity:
    """The log posterior, up to a constant."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.likelihood = fastest_likelihood(layout)
        if layout.ordering:
            self._to_middle = layout.multipliers(layout.ordering.middle_name)

    def split(self, points: Array) -> tuple[Array, Array, Array]:
        """Return the outer parameters' values, the coefficients and the scales at points (point, coordinate)."""
        layout = self.layout
        outer = layout.outer_bounds.constrain(points[:, : layout.outer_count])
        coefficients = np.concatenate([outer[:, : layout.bounded_count], points[:, layout.outer_count :]], axis=1)
        return outer, coefficients, layout.scales(outer)

    def join(self, coefficients: Array, scales: Array) -> Array:
        """Return the points (point, coordinate) that are nearest to these values and inside the bounds."""
        layout = self.layout
        bounded = coefficients[:, : layout.bounded_count]
        fitted_scales = scales[layout.fitted_rows].T
        margins = np.hstack([BOUND_MARGIN * np.abs(bounded), fitted_scales / 2])
        outer = np.hstack([bounded, fitted_scales])
        inside = (outer > layout.outer_bounds.lower) & (outer < layout.outer_bounds.upper)
        outer = np.where(inside, outer, layout.outer_bounds.nearest_inside(outer, margins))
        return np.hstack([layout.outer_bounds.unconstrain(outer), coefficients[:, layout.bounded_count :]])

    def log_density(self, points: Array) -> Array:
        """Return the log density at points (point, coordinate), as (point,)."""
        outer, coefficients, scales = self.split(points)
        return self.conditional(coefficients, self.layout.given(scales)) + self.outer_log_prior(points, outer, scales)

    def outer_log_prior(self, points: Array, outer: Array, scales: Array) -> Array:
        """Return the log prior of the outer parameters on the real line, with the normaliser of the effects' prior."""
        layout = self.layout
        log_slopes = layout.outer_bounds.log_slopes(points[:, : layout.outer_count])
        log_normaliser = layout.pooling.log_normaliser(scales[layout.auxiliary_count :])
        return layout.outer_prior.log_density(outer) + row_sums(log_slopes) + log_normaliser

    def conditional(self, coefficients: Array, given: Given) -> Array:
        """Return the evidence plus the log prior of the inner coefficients less its normaliser, as (point,)."""
        layout = self.layout
        total = self.likelihood.log_density(coefficients, given.auxiliary)
        if layout.ordering:
            total += layout.ordering.log_prior(coefficients @ self._to_middle, given.auxiliary[layout.gaps])
        total += layout.unbounded_prior.log_density(layout.unbounded(coefficients))
        total += layout.pooling.log_density(coefficients, given.weights)
        return total

    def conditional_gradient(self, coefficients: Array, given: Given) -> tuple[Array, Given]:
        """Return the derivatives of `conditional` in the coefficients and in what is given, each in their shape."""
        layout = self.layout
        in_coefficients, in_auxiliary = self.evidence_gradient(coefficients, given.auxiliary)
        prior_scores = layout.unbounded_prior.score(layout.unbounded(coefficients))
        in_coefficients[:, layout.pooling.unbounded] += prior_scores @ layout.rotation
        in_weights = layout.pooling.add_gradient(coefficients, given.weights, in_coefficients)
        return in_coefficients, Given(in_auxiliary, in_weights)

    def evidence_gradient(self, coefficients: Array, auxiliary: Array) -> tuple[Array, Array]:
        """Return the evidence's derivatives in the coefficients and in the auxiliary scales, each in their shape."""
        layout = self.layout
        in_coefficients, in_auxiliary = self.likelihood.gradient(coefficients, auxiliary)
        if layout.ordering:
            in_middle, in_gaps = layout.ordering.scores(coefficients @ self._to_middle, auxiliary[layout.gaps])
            in_coefficients += np.outer(in_middle, self._to_middle)
            in_auxiliary[layout.gaps] += in_gaps
        return in_coefficients, in_auxiliary

    def curvatures(self, coefficients: Array, given: Given) -> tuple[Array, Array]:
        """Return the evidence's information at one point, and the inner coefficients' precision, which is positive.

        With several predictors, most rows curve upwards in some direction although their sum does not. Leaving those
        directions out would overstate the information, so that is done only if the precision would not be positive.
        """
        layout = self.layout
        inner = slice(layout.bounded_count, None)
        prior = layout.pooling.precision(layout.size, given.weights)
        prior[layout.pooling.unbounded, layout.pooling.unbounded], _ = self.normal_prior(coefficients)
        information = self.likelihood.information(coefficients, given.auxiliary, concave=len(layout.designs) == 1)
        if len(layout.designs) > 1 and not _is_positive((information + PRIOR_ALLOWANCE * prior)[inner, inner]):
            information = self.likelihood.information(coefficients, given.auxiliary)
        if layout.ordering:
            information += layout.ordering.information * np.outer(self._to_middle, self._to_middle)
        return information, (information + prior)[inner, inner]

    def normal_prior(self, coefficients: Array) -> tuple[Array, Array]:
        """Return a normal stand-in for the priors of the unbounded coefficients, rotated, at one point.

        It has each prior's own centre and its slope at that point. The result is its precision, as (coefficient,
        coefficient), and that times its mean, as (1, coefficient).
        """
        layout = self.layout
        least = NEAREST_TO_CENTRE * np.nan_to_num(layout.prior_widths, posinf=1)
        distances = np.maximum(np.abs(layout.unbounded(coefficients) - layout.prior_centres), least)
        [precisions] = -layout.unbounded_prior.score(layout.prior_centres + distances) / distances
        weighted = layout.rotation.T * precisions
        return weighted @ layout.rotation, (weighted @ layout.prior_centres)[None]


def _is_positive(matrix: Array) -> bool:
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return False
    return True
