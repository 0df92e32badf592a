"""A weighted mean over rows at each of many draws, from few rows where those are enough.

Each row's value is a smooth function of the same few parameters, so some rows, with new weights, give the mean of all.
They are chosen at some draws by a pivoted QR decomposition, and checked against the whole mean at others. This is the
empirical cubature of Hernández, Caicedo and Ferrer (2017), though its weights may here be negative.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from bayesfig.core.arrays import Array, some_draws, spread, subsample

# A function of some draws and of the positions of some rows, which returns (draw, row) or (draw, category, row).
ByRow = Callable[[Array, Array], Array]

CELLS_AT_ONCE = 1_000_000  # which keeps each (draw, row) array to 8 MB
# With fewer draws or rows than these, choosing rows would save no time.
FEWEST_DRAWS = 2_000
FEWEST_ROWS = 200
# Rows are chosen from this many, at this many draws. A decomposition of that size takes a tenth of a second.
CANDIDATE_ROWS = 1_000
PILOT_DRAWS = 600
# The check takes this many draws from each end of the results, where an error would be greatest, and from between.
CHECKED_DRAWS = 30
# No checked draw may be off by this share of the narrowest gap between percentiles. For a normal posterior that is
# 0.00025 sds, a fortieth of the Monte Carlo error of its mean.
TOLERANCE = 0.01
# The fit at the pilot draws must be closer, since other draws lie further out. These are shares of the allowed error.
AIMED_MISFIT = 0.005
WORST_MISFIT = 0.1


@dataclass(frozen=True)
class RowAverage:
    """The mean of `by_row` at `values`, which are (draw, parameter), with `shares` as (row,).

    A row has a number for each of the `categories`, or just one. A mean is (draw,) or (draw, category).
    """

    by_row: ByRow
    values: Array
    shares: Array
    categories: int

    def exact(self) -> Array:
        """Return the mean of all the rows."""
        return self._of_all_rows(self.values)

    def quick(self) -> Array:
        """Return the mean from few rows if that passes the check, and otherwise from all."""
        if len(self.values) < FEWEST_DRAWS or len(self.shares) < FEWEST_ROWS:
            return self.exact()
        chosen = self._few_rows()
        if chosen is None:
            return self.exact()
        estimate = self._sum(self.values, *chosen)
        checked = self.values[_draws_to_check(estimate)]
        # Both are computed afresh, since a row's own quadrature may take more nodes among more draws.
        errors = self._sum(checked, *chosen) - self._of_all_rows(checked)
        if np.all(np.abs(errors) < _allowed_error(estimate)):
            return estimate
        return self.exact()

    def _of_all_rows(self, values: Array) -> Array:
        return self._sum(values, np.arange(len(self.shares)), self.shares)

    def _sum(self, values: Array, rows: Array, weights: Array) -> Array:
        step = max(1, CELLS_AT_ONCE // (len(values) * self.categories))
        total = np.zeros(())
        for start in range(0, len(rows), step):
            block = slice(start, start + step)
            total = total + self.by_row(values, rows[block]) @ weights[block]
        return total

    def _few_rows(self) -> tuple[Array, Array] | None:
        """Return some rows and their weights, which give the mean at the pilot draws, or None if few do not."""
        pilot = some_draws(self.values, PILOT_DRAWS)
        candidates = subsample(len(self.shares), CANDIDATE_ROWS)
        means = self._of_all_rows(pilot)
        with np.errstate(all="ignore"):
            unit = _allowed_error(means)
            wanted = (means / unit).ravel()
            values = (self.by_row(pilot, candidates) / unit[..., None]).reshape(len(wanted), -1)
        if not (np.isfinite(wanted).all() and np.isfinite(values).all()):
            return None

        equations = subsample(len(wanted), PILOT_DRAWS)  # With many categories, some of them will do.
        basis, triangle, order = linalg.qr(values[equations], mode="economic", pivoting=True)
        coordinates = wanted[equations] @ basis
        misfits = np.abs(wanted[equations, None] - np.cumsum(basis * coordinates, axis=1)).max(axis=0)
        # A fit proves little once it has nearly a row for each equation, and saves little past half of the rows.
        misfits = misfits[: min(2 * len(equations) // 3, len(candidates) // 2)]
        if misfits.min() > WORST_MISFIT:
            return None
        count = 1 + np.argmax(misfits <= max(AIMED_MISFIT, misfits.min()))
        return candidates[order[:count]], linalg.solve_triangular(triangle[:count, :count], coordinates[:count])


def _allowed_error(means: Array) -> Array:
    """Return the error that is allowed in each category. Draws that pile up, as at a bound, allow next to none."""
    percentiles = np.percentile(means, np.arange(101), axis=0)
    return TOLERANCE * np.diff(percentiles, axis=0).min(axis=0)


def _draws_to_check(means: Array) -> Array:
    """Return the positions of the draws with the least and the greatest means, and of some between them."""
    ranked = np.argsort(means, axis=0)
    between = ranked[spread(len(ranked), CHECKED_DRAWS)]
    return np.unique([ranked[:CHECKED_DRAWS], between, ranked[-CHECKED_DRAWS:]])
