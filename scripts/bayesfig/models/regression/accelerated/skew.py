"""A change of coordinates that gives each group's intercept the skew that its counts give it.

Where a group's linear predictor is δ from its mode, its log posterior is about -h·δ²/2 + t·δ³/6. A normal δ takes that
shape if it is moved by t·δ²/6h, the first term of the expansion of Cornish and Fisher (1938). The move used here is

    shift = δ · b·δ / (2 + 2·√(1 + (b·δ)²)),    b = 2t / 3h

which agrees with that near the mode and straightens out far from it, so that the map's slope stays between ½ and 1½.
Each group's skew is slight, but over many groups they add up to more than a normal proposal can bear. h includes the
prior's precision at each point's own sd: a fixed bend would close the neck of the funnel.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayesfig.core.arrays import Array, row_sums


class SkewRecord(NamedTuple):
    """What the move worked out, which its gradient needs. Each array is (point, group)."""

    distance: Array  # δ
    precision: Array  # h
    bend: Array  # b
    root: Array  # the square root in the shift
    shift: Array
    slope: Array  # of the shift in δ


@dataclass(frozen=True)
class Skew:
    """The move of one grouping's intercepts. Coefficients are (point, coefficient)."""

    stage: int
    span: slice  # of the intercepts
    mode: Array  # all the coefficients, as (1, coefficient)
    others: Array  # the positions of the other coefficients that the groups' rows depend on
    averaging: Array  # (other coefficient, group): what a change in each adds to each group's δ
    information: Array  # the data's part of h
    third_derivative: Array  # t

    def forward(self, coefficients: Array, prior_weights: list[Array]) -> SkewRecord:
        """Move the intercepts in place. They are the first column of their stage."""
        distance = (coefficients[:, self.others] - self.mode[:, self.others]) @ self.averaging
        distance += coefficients[:, self.span]
        distance -= self.mode[:, self.span]
        precision = self.information + prior_weights[self.stage][0, 0, :, None]
        bend = 2 / 3 * self.third_derivative / precision
        bent = distance * bend
        root = np.sqrt(1 + bent * bent)
        shift = distance * bent / (2 + 2 * root)
        coefficients[:, self.span] += shift
        return SkewRecord(distance, precision, bend, root, shift, slope=bent / (2 * root))

    def log_jacobian(self, record: SkewRecord) -> Array:
        """Return the log of the move's Jacobian, as (point,)."""
        return row_sums(np.log(1 + record.slope))

    def backward(self, gradient: Array, record: SkewRecord) -> Array:
        """Overwrite a gradient after the move with that before it, the log Jacobian's included.

        Returns the gradient in the stage's prior weight, as (point,).
        """
        distance, precision, bend, root, shift, slope = record
        in_shift = gradient[:, self.span]
        curvature = bend / (2 * root * root * root)
        in_distance = in_shift * slope + curvature / (1 + slope)
        in_weight = row_sums((in_shift * shift - in_distance * distance) / precision)
        gradient[:, self.span] += in_distance
        gradient[:, self.others] += in_distance @ self.averaging.T
        return in_weight
