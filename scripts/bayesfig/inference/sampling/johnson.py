"""Johnson's (1949) SU distribution: a normal one with a lean, and with tails that outlast those of a log sd near zero.

x = centre + scale · (sinh(tail · n + skew) - sinh(skew)) / (tail · cosh(skew)),    for a standard normal n
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array

# A skewed coordinate needs a tail weight of over a third of its skewness. The log of a half-normal has -1.5.
TAIL_PER_SKEWNESS = 0.38
LARGEST_SKEWNESS = 2.0


@dataclass(frozen=True, eq=False)
class Johnson:
    """Independent coordinates. `centre` is the median, and `scale` is dx / dn there. All the arrays broadcast."""

    centre: Array
    scale: Array
    tail: Array
    skew: Array

    @classmethod
    def with_skewness(cls, centre: Array, scale: Array, skewness: Array, least_tail: Array | float) -> Self:
        """Return the one that has about this skewness, which must be within `LARGEST_SKEWNESS`."""
        tail = np.maximum(least_tail, TAIL_PER_SKEWNESS * np.abs(skewness))
        return cls(centre, scale, tail, np.arctanh(skewness / (3 * tail)))

    @cached_property
    def _unit(self) -> Array:
        return self.scale / (self.tail * np.cosh(self.skew))

    @cached_property
    def _origin(self) -> Array:
        return self.centre - self._unit * np.sinh(self.skew)

    def from_normal(self, normal: Array) -> Array:
        """Return x at these n."""
        return self._origin + self._unit * np.sinh(self.tail * normal + self.skew)

    def to_normal(self, points: Array) -> Array:
        """Return n at these x."""
        sines = (points - self._origin) / self._unit
        return (np.arcsinh(sines) - self.skew) / self.tail

    def log_slopes(self, points: Array) -> Array:
        """Return log |dx / dn| at these x, up to a constant."""
        sines = (points - self._origin) / self._unit
        return np.log(1 + sines * sines) / 2
