"""How the normal approximation of the likelihood responds to the family's own scalars, such as sigma, phi or zi.

    precision = data weight · precision₀,    log(data weight) = Σ power · f(x)
    the peak of the likelihood moves in proportion to each feature f(x)

Here x is a scalar's distance from the anchor on its link's scale, and f(x) = x + (√(1 + b²x²) - 1) / b. That levels off
on one side, as the effect of phi does when it grows or of zi when it shrinks, and is never more than twice as steep on
the other. Each power and each bend b is measured, so a family declares nothing. For sigma they come to -2 and 0.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.inference.bounds import Bounds
from bayesfig.models.regression.accelerated.layout import Given
from bayesfig.models.regression.accelerated.likelihood import Quadratic
from bayesfig.models.regression.accelerated.working import WorkingDensity

# The spacing of the differences, in link units: about a posterior sd in a small data set, where the response matters.
SPACING = 0.25
# A mean, a variance or a chance changes no faster than exp(±x), whose bend is ±1.
MOST_BEND = 1.0


@dataclass(frozen=True)
class Response:
    """The response to the scalars in `rows`. `auxiliary` is (parameter, point), and features are (point, feature)."""

    rows: list[int]
    bounds: Bounds
    anchor: Array  # (scalar,), on the links' scales
    powers: Array  # (scalar,)
    bends: Array  # (2, 1, scalar): for the data weight, and for the peak
    pulls: Array  # (scalar, coefficient): each feature's part in the likelihood's linear term

    @classmethod
    def none(cls, size: int) -> Self:
        """Return no response at all, for this many coefficients."""
        return cls([], Bounds([]), np.empty(0), np.empty(0), np.empty((2, 1, 0)), np.empty((0, size)))

    @classmethod
    def measure(
        cls, working: WorkingDensity, coefficients: Array, given: Given, curvatures: tuple[Array, Array]
    ) -> Self:
        """Return the response at one point, given the likelihood's information and the posterior's precision there.

        It is measured along the ridge of the coefficients' modes, which a scalar may move far, as a small phi does.
        """
        information, precision = curvatures
        layout = working.layout
        rows = layout.fitted_auxiliary
        count = len(rows)
        if not count:
            return cls.none(layout.size)
        bounds = Bounds([layout.auxiliary_ranges[row] for row in rows])
        [anchor] = bounds.unconstrain(given.auxiliary[rows].T)
        if isinstance(working.likelihood, Quadratic):
            return cls(rows, bounds, anchor, np.array([-2.0]), np.zeros((2, 1, 1)), np.zeros((1, layout.size)))

        steps = SPACING * np.vstack([np.zeros(count), np.eye(count), -np.eye(count)])
        auxiliary = np.repeat(given.auxiliary, len(steps), axis=1)
        auxiliary[rows] = bounds.constrain(anchor + steps).T
        points = np.repeat(coefficients, len(steps), axis=0)
        inner = slice(layout.bounded_count, None)
        slopes, _ = working.evidence_gradient(points, auxiliary)
        points[:, inner] += _finite(np.linalg.solve(precision, (slopes - slopes[0])[:, inner].T).T)
        # One weight serves all the predictors, so each counts by its number of coefficients.
        strengths = np.sum([each.sum(axis=1) for each, _ in working.likelihood.row_weights(points, auxiliary)], axis=0)
        log_weights = layout.predictor_shares @ _finite(np.log(strengths / strengths[:, :1]))
        powers, weight_curvatures = _derivatives(log_weights)
        slopes, _ = working.evidence_gradient(points, auxiliary)
        at_anchor = slopes / np.exp(log_weights)[:, None] + (points - coefficients) @ information
        pulls, pull_curvatures = _derivatives(at_anchor)

        variances = _finite(1 / np.diag(information)).clip(0)
        bends = _finite([weight_curvatures / powers, (pulls * pull_curvatures) @ variances / (pulls**2 @ variances)])
        return cls(rows, bounds, anchor, powers, bends.clip(-MOST_BEND, MOST_BEND)[:, None], pulls)

    def stilled(self) -> Self:
        """Return it with the same features, but with a data weight of 1 at any scales."""
        return replace(self, powers=np.zeros_like(self.powers))

    def forward(self, auxiliary: Array) -> tuple[Array, Array]:
        """Return the data weight as (point,), and the features, of which the last is the constant 1."""
        features = np.ones((auxiliary.shape[1], len(self.rows) + 1))
        if not self.rows:
            return features[:, 0], features
        distance = self.bounds.unconstrain(auxiliary[self.rows].T) - self.anchor
        bent = self.bends * distance
        for_weight, features[:, :-1] = distance + distance * bent / (1 + np.sqrt(1 + bent * bent))
        return np.exp(for_weight @ self.powers), features

    def backward(self, auxiliary: Array, in_log_weight: Array, in_features: Array, total: Array) -> None:
        """Add what gradients in the log data weight and in the features come to in the scalars to `total`."""
        if not self.rows:
            return
        free = self.bounds.unconstrain(auxiliary[self.rows].T)
        bent = self.bends * (free - self.anchor)
        for_weight, for_peak = 1 + bent / np.sqrt(1 + bent * bent)
        in_free = in_log_weight[:, None] * self.powers * for_weight + in_features[:, :-1] * for_peak
        total[self.rows] += (in_free * np.exp(-self.bounds.log_slopes(free))).T


def _derivatives(values: Array) -> tuple[Array, Array]:
    """Return the first and second derivatives in each scalar, from values at the anchor, above it and below it."""
    above, below = np.split(values[1:] - values[0], 2)
    return _finite((above - below) / (2 * SPACING)), _finite((above + below) / SPACING**2)


def _finite(values: Array | list[Array]) -> Array:
    """What cannot be measured is taken to be no response."""
    return np.where(np.isfinite(values), values, 0.0)
