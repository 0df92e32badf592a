"""Starts for a heavy-tailed family, from small random subsets of the rows.

    start = least squares on a subset, then a few fits with  weight = 1 / (1 + (residual / s)²)

Least squares on all the rows is dragged by outliers of high leverage, and a climb from there ends at the mode that
believes them. A subset that is just large enough to fit is often free of them (Rousseeuw and Van Driessen 2006), and
reweighting then draws it to the rows that agree with it (Salibian-Barrera and Yohai 2006). s is a low quantile of the
absolute residuals, so a line that holds under half of the rows is found too.
"""

import numpy as np

from bayesfig.core.arrays import Array, Generator, subsample
from bayesfig.models.regression.accelerated.anchoring import AnchoredMode
from bayesfig.models.regression.accelerated.layout import Layout
from bayesfig.models.regression.accelerated.starts import residual_scale, residuals_at

Line = tuple[Array, float]

# Subsets come from a sample of this many rows, or so many for each column, which is enough to show a line.
SAMPLED_ROWS = 200
SAMPLED_ROWS_PER_COLUMN = 10
# Each ensemble's subsets for each column: the more columns, the rarer a clean subset.
SUBSETS_PER_COLUMN = 6
FEWEST_SUBSETS = 16
# The most multiplications for one round of an ensemble's fits, which takes a few hundredths of a second.
MOST_OPERATIONS = 1e8
# Half of the subsets come from this share of the rows that are nearest to the middle of the predictors.
CENTRAL_SHARE = 0.6
# A few rounds bring a fit near its line, and the climb does the rest. Each pooled term needs as many again.
REWEIGHTINGS = 4
# s is this quantile of the absolute residuals, which is the least share of the rows that a line can hold.
SCALE_QUANTILE = 0.35
# A coefficient that a subset leaves undetermined stays where it is, by a ridge of this share of its curvature.
RIDGE = 1e-9
# Groups and smooths are refitted too, up to this many coefficients in all, or they would blur the lines.
MOST_REFITTED = 150
# They are shrunk this share as much as at the origin, since a tighter line has less noise.
POOLED_RIDGE = 0.1
# Two fits are the same line if their predictions differ by less than this many s, in root mean square.
SAME_LINE = 2.0
# Each ensemble keeps this many different lines.
LINES_KEPT = 3
# The family's other parameters start at this share of their typical values, for tails that can ignore many rows.
HEAVY_TAILS = 0.15
# A predicted sigma is refitted before they are, and would swell again unless the tails were heavier still.
HEAVIER_TAILS = 0.05


def from_subsets(origin: AnchoredMode, streams: list[Generator]) -> Array:
    """Return working points (start, coordinate) at the lines, other than the origin's, that many rows agree with."""
    working = origin.density.working
    layout = working.layout
    _, [coefficients], scales = working.split(origin.centre[None])
    bases = [coefficients]
    if layout.pooling.vectors:  # Groups and smooths may be noise, or may have soaked up what a slope should explain.
        without_pooled = coefficients.copy()
        for vector in layout.pooling.vectors:
            without_pooled[vector.span] = 0
        bases.append(without_pooled)
    finder = _LineFinder(layout, scales, float(np.median(residual_scale(layout, coefficients, scales))))
    starts = [np.empty((0, len(origin.centre)))]
    for base in bases:
        residuals = residuals_at(layout, base)
        for shift, noise in finder.through_central_rows(residuals) + finder.through_subsets(residuals, streams):
            starts.append(_start(origin, base + shift, noise))
    return np.concatenate(starts)


def _start(origin: AnchoredMode, coefficients: Array, noise: float) -> Array:
    """Return a working point (1, coordinate) on this line, with small noise, heavy tails, and the origin's sds."""
    working = origin.density.working
    layout = working.layout
    _, _, scales = working.split(origin.centre[None])
    share = HEAVY_TAILS if layout.residual_predictor is None else HEAVIER_TAILS
    for parameter in layout.structure.family.auxiliary:
        value = share * parameter.start(noise)
        if parameter.name == layout.structure.family.residual_scale:
            value = noise
        layout.set_everywhere(parameter, value, coefficients, scales)
    return working.join(coefficients[None], scales)


class _LineFinder:
    """Robust fits to residuals of shape (row,). Each line is a shift of all the coefficients, with its s."""

    def __init__(self, layout: Layout, scales: Array, noise: float) -> None:
        self.layout = layout
        self.design = layout.designs[0]
        self.fixed_positions = layout.fixed_positions[0]
        self.fixed_columns = self.design.dense[:, : len(self.fixed_positions)]
        self.is_central = _is_central(layout.structure.fixed.matrix)
        self.gram = self.fixed_columns.T @ self.fixed_columns / len(self.fixed_columns)
        self.ridges = np.zeros(layout.size)
        self.ridges[self.fixed_positions] = RIDGE * np.diag(self.gram) + np.finfo(float).tiny
        self.pooled_count = 0
        for vector, [sd] in zip(layout.pooling.vectors, scales[layout.sds], strict=True):
            if vector.predictor == 0:
                self.ridges[vector.span] = (noise / sd) ** 2 * POOLED_RIDGE
                self.pooled_count += 1

    def through_central_rows(self, residuals: Array) -> list[Line]:
        """Fit all the central rows, since a sample of a long table may be too rough to show a slight slope."""
        columns = self.fixed_columns[self.is_central]
        weights = np.ones((1, len(columns)))
        return self._different(*self._fit(self.fixed_positions, columns, residuals[self.is_central], weights))

    def through_subsets(self, residuals: Array, streams: list[Generator]) -> list[Line]:
        """Fit from each ensemble's own subsets of a sample of the rows."""
        positions = np.flatnonzero(self.ridges)
        if len(positions) > MOST_REFITTED:
            positions = self.fixed_positions
        rows = _sample_rows(self.layout, max(SAMPLED_ROWS, SAMPLED_ROWS_PER_COLUMN * len(positions)))
        size = len(self.fixed_positions)
        affordable = int(MOST_OPERATIONS / (len(rows) * len(positions) ** 2))
        count = max(min(max(SUBSETS_PER_COLUMN * size, FEWEST_SUBSETS), affordable), 2)
        weights = np.concatenate([_draw_subsets(self.is_central[rows], count, size, stream) for stream in streams])
        shifts, noises = self._fit(positions, self.design[rows].matrix()[:, positions], residuals[rows], weights)
        lines = []
        for own in np.split(np.arange(len(shifts)), len(streams)):
            lines += self._different(shifts[own], noises[own])
        return lines

    def _fit(self, positions: Array, columns: Array, response: Array, weights: Array) -> tuple[Array, Array]:
        """Fit the coefficients at these positions, from first weights (fit, row). Return the shifts and each s."""
        rows = len(columns)
        size = len(self.fixed_positions)
        # As many rows as there are free columns can always be fitted exactly, so they do not count towards s.
        rank = min(size + int(SCALE_QUANTILE * max(rows - size, 0)), rows - 1)
        ridge = np.diag(self.ridges[positions])
        for _ in range(1 + REWEIGHTINGS * (1 + self.pooled_count)):
            weighted = weights[:, None] * columns.T
            fits = np.linalg.solve(weighted @ columns + ridge, weighted @ response[:, None])[:, :, 0]
            squares = (response - fits @ columns.T) ** 2
            variances = np.partition(squares, rank, axis=1)[:, rank, None] + np.finfo(float).tiny
            weights = variances / (variances + squares)
        shifts = np.zeros((len(fits), self.layout.size))
        shifts[:, positions] = fits
        return shifts, np.sqrt(variances[:, 0])

    def _different(self, shifts: Array, noises: Array) -> list[Line]:
        """Return the tightest few fits whose fixed parts differ from each other and from no shift at all."""
        fixed_shifts = shifts[:, self.fixed_positions]
        lines: list[Line] = []
        remaining = np.argsort(noises)
        latest = np.zeros(len(self.gram))
        while len(lines) < LINES_KEPT:
            gaps = fixed_shifts[remaining] - latest
            remaining = remaining[np.vecdot(gaps @ self.gram, gaps) > (SAME_LINE * noises[remaining]) ** 2]
            if not remaining.size:
                break
            tightest = remaining[0]
            latest = fixed_shifts[tightest]
            lines.append((shifts[tightest], noises[tightest]))
        return lines


def _sample_rows(layout: Layout, most: int) -> Array:
    """Return the rows of up to this many observations. A row with a weight may come up several times."""
    rows = layout.structure.observations
    chosen = subsample(rows.count, most)
    if rows.weights is None:
        return chosen
    return np.searchsorted(np.cumsum(rows.weights), chosen, side="right")


def _is_central(matrix: Array) -> Array:
    """Return whether each row is among those nearest to the columns' medians, as (row,)."""
    deviations = np.abs(matrix - np.median(matrix, axis=0))
    deviations /= deviations.mean(axis=0) + np.finfo(float).tiny
    distances = np.vecdot(deviations, deviations)
    rank = int(CENTRAL_SHARE * len(distances))
    return distances <= np.partition(distances, rank)[rank]


def _draw_subsets(is_central: Array, count: int, size: int, rng: Generator) -> Array:
    """Return weights of 0 and 1 as (subset, row), with `size` rows in each subset."""
    priorities = rng.random((count, len(is_central)))
    priorities[::2, ~is_central] += 1
    last = min(size, len(is_central)) - 1
    return (priorities <= np.partition(priorities, last, axis=1)[:, last, None]).astype(float)
