"""A square root of a covariance, in which the last coordinates may be independent given the first.

    offsets = (joint · z₁,  slopes' · z₁ + sds · z₂)

That suits the scores of hundreds of groups. It costs time in proportion to their number, and not to its square.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array, row_products


@dataclass(frozen=True)
class Root:
    """Arrays of points are (point, coordinate). The coordinates are the joint ones, and then the separate ones."""

    joint: Array  # (joint, joint)
    slopes: Array  # (joint, separate)
    sds: Array  # (separate,)

    @classmethod
    def of(cls, matrix: Array, separate: int = 0) -> Self:
        """Return the root that keeps all of this one's covariance, but for that among the last so many coordinates."""
        count = len(matrix) - separate
        if not separate:
            return cls(matrix, np.empty((count, 0)), np.empty(0))
        axes, upper = np.linalg.qr(matrix[:count].T)
        slopes = matrix[count:] @ axes
        remainder = matrix[count:] - slopes @ axes.T
        return cls(upper.T, slopes.T, np.sqrt(row_products(remainder, remainder)))

    @cached_property
    def log_volume(self) -> float:
        """The log of its determinant."""
        return np.linalg.slogdet(self.joint).logabsdet + np.log(self.sds).sum()

    @cached_property
    def _inverse(self) -> "Root":
        joint = np.linalg.inv(self.joint)
        return Root(joint, -joint.T @ self.slopes / self.sds, 1 / self.sds)

    @cached_property
    def _by_joint(self) -> Array:
        """What each joint z adds to every coordinate, as (joint, coordinate)."""
        return np.hstack([self.joint.T, self.slopes])

    @cached_property
    def _own_sds(self) -> Array:
        return np.concatenate([np.zeros(len(self.joint)), self.sds])

    def times(self, white: Array) -> Array:
        """Return the offsets at these z."""
        offsets = white[:, : len(self.joint)] @ self._by_joint
        if self.sds.size:
            offsets += white * self._own_sds
        return offsets

    def solve(self, offsets: Array) -> Array:
        """Return z at these offsets."""
        return self._inverse.times(offsets)

    def transposed_times(self, gradients: Array) -> Array:
        """Turn gradients in the offsets into gradients in z."""
        in_joint = gradients @ self._by_joint.T
        if not self.sds.size:
            return in_joint
        in_white = gradients * self._own_sds
        in_white[:, : len(self.joint)] = in_joint
        return in_white

    def after(self, change: "Root") -> "Root":
        """Return the root that first applies `change` to z, and then this one."""
        slopes = change.joint.T @ self.slopes + change.slopes * self.sds
        return Root(self.joint @ change.joint, slopes, self.sds * change.sds)

    def slopes_on_first(self, size: int) -> Array:
        """Return the regression of every coordinate on the first so many, as (first coordinate, coordinate)."""
        return np.linalg.lstsq(self.joint[:size].T, self._by_joint)[0]
