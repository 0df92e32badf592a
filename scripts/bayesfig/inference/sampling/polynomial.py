"""A polynomial in a few coordinates, fitted to a function's gradients.

    gradient(z) = Σ slopes_m · m(z)
    value(z) = ∫₀¹ gradient(t·z) · z dt = Σ (slopes_m · z) · m(z) / (degree of m + 1)

The sums are over the monomials m of a lower degree than the polynomial's own. One gradient tells as much as a value for
each coordinate would, and all the coordinates share one small problem of least squares.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from typing import NamedTuple, Self

import numpy as np

from bayesfig.core.arrays import CELLS_IN_CACHE, Array, row_products

# Fewer points than this at a time would spend more on calls than on arithmetic.
FEWEST_POINTS = 256


def monomial_count(size: int, degree: int) -> int:
    """Return the number of monomials in the gradient of a polynomial of this degree in `size` coordinates."""
    return comb(size + degree - 1, size)


def _monomials(points: Array, degree: int) -> Iterator[Array]:
    """Yield the monomials of each degree below this one, as (monomial, point), at points (point, coordinate)."""
    coordinates = np.ascontiguousarray(points.T)
    block = np.ones((1, len(points)))
    yield block
    for power in range(1, degree):
        lower = block
        block = np.empty((comb(len(coordinates) + power - 1, power), len(points)))
        start = 0
        for index, coordinate in enumerate(coordinates):
            # The first so many monomials of the last degree hold no later coordinate than this one.
            count = comb(index + power - 1, index)
            np.multiply(lower[:count], coordinate, out=block[start : start + count])
            start += count
        yield block


class Evaluation(NamedTuple):
    """A polynomial's values as (point,), and its gradient's part of each degree, as (degree, point, coordinate)."""

    values: Array
    gradient_parts: Array


@dataclass(frozen=True)
class Polynomial:
    """It is zero at the origin. `slopes` has a (monomial, coordinate) array for each degree of its gradient."""

    slopes: list[Array]

    @classmethod
    def fit(cls, points: Array, gradients: Array, weights: Array, degree: int) -> Self:
        """Fit gradients at points, both (point, coordinate), by least squares. Each residual is times its weight."""
        blocks = list(_monomials(points, degree))
        design = np.vstack(blocks) * weights
        slopes = np.linalg.solve(design @ design.T, design @ (gradients * weights[:, None]))
        ends = np.cumsum([len(block) for block in blocks])
        return cls(np.split(slopes, ends[:-1]))

    @property
    def degree(self) -> int:
        """The highest power in its value."""
        return len(self.slopes)

    def evaluate(self, points: Array) -> Evaluation:
        """Return what it comes to at points (point, coordinate)."""
        parts = np.empty((self.degree, *points.shape))
        at_once = max(2 * CELLS_IN_CACHE // len(self.slopes[-1]), FEWEST_POINTS)
        for start in range(0, len(points), at_once):
            some = slice(start, start + at_once)
            for part, slopes, block in zip(parts, self.slopes, _monomials(points[some], self.degree), strict=True):
                np.matmul(block.T, slopes, out=part[some])
        by_power = parts.reshape(self.degree, -1)
        mean_gradients = (1 / np.arange(1, self.degree + 1) @ by_power).reshape(points.shape)
        return Evaluation(row_products(mean_gradients, points), parts)
