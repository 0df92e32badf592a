"""Convergence diagnostics, of one quantity's draws or of very many at once.

    ESS = draws / (1 + 2 · Σ autocorrelations)

The bulk ESS is that of the draws' normal scores, and the tail ESS the lesser of those of lying below the 5% and the 95%
quantile. R-hat is the greater of those of the scores and of the scores of the distances from the median. All follow
Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), and give the same numbers as ArviZ.

Left to itself, arviz-stats ranks the draws anew for each diagnostic, and finds the autocorrelation at every lag. That
took longer than the sampling. So the ranks are shared here, and only the first lags are summed if they suffice.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import inf, log10

import numpy as np
from scipy.special import ndtri

from bayesfig.core.arrays import CELLS_IN_CACHE, Array
from bayesfig.stats.draws import DIAGNOSTICS

# This many lags are summed one at a time. If more are needed, a Fourier transform finds them all.
SUMMED_LAGS = 64
# The sum stops this many lags short of a half chain's length, as in ArviZ.
UNUSED_LAGS = 4
TAIL_PROBABILITIES = (0.05, 0.95)
# What draws get that are all equal, or not all finite.
FAILED = (0.0, 0.0, np.inf, np.nan)


def convergence(values: Array) -> dict[str, float]:
    """Return the `DIAGNOSTICS` by name, of draws that are (chain, draw)."""
    [found] = of_many(values[None], np.zeros(1, int))
    return dict(zip(DIAGNOSTICS, found.tolist(), strict=True))


def of_many(values: Array, chosen: Array) -> Array:
    """Return the `DIAGNOSTICS` of some quantities, as (chosen, diagnostic). `values` is (quantity, chain, draw)."""
    found = np.tile(FAILED, (len(chosen), 1))
    at_once = max(CELLS_IN_CACHE // max(values.shape[1] * values.shape[2], 1), 1)
    for start in range(0, len(chosen), at_once):
        batch = values[chosen[start : start + at_once]]
        with np.errstate(all="ignore"):
            ranges = np.ptp(batch, axis=(1, 2))
            varying = np.flatnonzero(np.isfinite(ranges) & (ranges > 0))
            if varying.size:
                found[start + varying] = _diagnose(batch[varying])
    return found


def _diagnose(values: Array) -> Array:
    quantities, chains, length = values.shape
    values = np.ascontiguousarray(values, float)
    everything = values.reshape(quantities, -1)
    if length % 2:  # The middle draw is in neither half of a split chain.
        values = np.delete(values, length // 2, axis=2)
    rows = values.reshape(quantities, -1)
    order, ascending = _sort(rows)
    scores = _Halves(_normal_scores(order, ascending), chains)
    deviations = rows - _quantile(ascending, 0.5)
    folded_scores = _Halves(_normal_scores(*_sort(np.abs(deviations))), chains)
    r_hats = np.fmax(scores.r_hats(), folded_scores.r_hats())

    if length % 2:  # It does count towards the quantiles.
        ascending = np.sort(everything)
    lower, upper = [_Halves(rows <= _quantile(ascending, each), chains) for each in TAIL_PROBABILITIES]
    tail_sizes = np.minimum(lower.effective_sizes(), upper.effective_sizes())
    sds = everything.std(axis=1, ddof=1)
    standard = _Halves(deviations / sds[:, None], chains)
    return np.column_stack([scores.effective_sizes(), tail_sizes, r_hats, sds / np.sqrt(standard.effective_sizes())])


def _sort(rows: Array) -> tuple[Array, Array]:
    """Return the indices into the flattened array that sort each row, and the sorted rows.

    NumPy sorts several times as fast as it argsorts, so each value carries its index in place of its last bits.
    """
    index_bits = (1 << rows.size.bit_length()) - 1
    keys = rows.view(np.int64) & ~index_bits
    keys |= np.arange(rows.size).reshape(rows.shape)
    keys.view(float).sort(axis=1)
    order = np.bitwise_and(keys, index_bits, out=keys)
    ascending = rows.take(order)
    if (ascending[:, 1:] < ascending[:, :-1]).any():  # Some values differ in those bits alone.
        order = np.take_along_axis(order, ascending.argsort(axis=1, kind="stable"), axis=1)
        ascending = rows.take(order)
    return order, ascending


def _quantile(ascending: Array, probability: float) -> Array:
    """Interpolate within each row as NumPy does, without sorting again. The result is (row, 1)."""
    index, fraction = divmod(probability * (ascending.shape[1] - 1), 1)
    below = ascending[:, int(index), None]
    above = ascending[:, int(index) + 1, None]
    if fraction == 0.5:  # So that the two middle draws tie as they do in ArviZ.
        return (below + above) / 2
    return below + fraction * (above - below)


@lru_cache(maxsize=2)
def _scores_of_half_ranks(count: int, rows: int) -> Array:
    """Return Blom's normal scores of the ranks 1, 1.5, 2 and so on, over again for each row."""
    ranks = 1 + np.arange(2 * count) / 2
    return np.tile(ndtri((ranks - 3 / 8) / (count + 1 / 4)), rows)


def _normal_scores(order: Array, ascending: Array) -> Array:
    """Return the scores of each row's ranks, with ties averaged. `order` says where each value came from."""
    rows, count = ascending.shape
    starts_run = np.ones(ascending.shape, bool)
    np.not_equal(ascending[:, :-1], ascending[:, 1:], out=starts_run[:, 1:])
    edges = np.flatnonzero(np.append(starts_run, True))
    of_runs = _scores_of_half_ranks(count, rows).take(edges[:-1] + edges[1:] - 1)
    starts_run[0, 0] = False  # The runs are counted from zero.
    scores = np.empty(order.size)
    scores[order.ravel()] = of_runs.take(starts_run.cumsum())
    return scores.reshape(rows, count)


class _Halves:
    """Each quantity's chains, split in two and centred."""

    def __init__(self, rows: Array, chains: int) -> None:
        """`rows` is (quantity, draw), with the chains end to end, each of an even length."""
        self.half = half = rows.shape[1] // chains // 2
        self.count = 2 * chains * half
        # With zeros after each, the halves can be multiplied as one series.
        padded = np.empty((len(rows), 2 * chains, half + SUMMED_LAGS))
        padded[:, :, :half] = rows.reshape(len(rows), -1, half)
        padded[:, :, half:] = 0
        means = padded.sum(axis=2) / half
        padded[:, :, :half] -= means[:, :, None]
        self.series = padded.reshape(len(rows), -1)

        variances = np.vecdot(self.series, self.series) / self.count
        means -= means.sum(axis=1, keepdims=True) / (2 * chains)
        self.within = variances * half / (half - 1)
        self.pooled = variances + np.vecdot(means, means) / (2 * chains - 1)

    def r_hats(self) -> Array:
        """Return the split R-hat of each quantity."""
        return np.sqrt(self.pooled / self.within)

    def effective_sizes(self) -> Array:
        """Return the ESS of each quantity's mean."""
        return np.array([self._effective_size(index) for index in range(len(self.series))])

    def _effective_size(self, index: int) -> float:
        """Sum pairs of autocorrelations until one is negative, by Geyer's (1992) initial monotone sequence."""
        within = float(self.within[index])
        pooled = float(self.pooled[index])
        if not pooled > 0:
            return self.count
        products = self._lagged_products(index)
        time = -1.0
        least_pair = inf
        for lag in range(0, self.half, 2):
            even = 1 - (within - next(products) / self.count) / pooled
            odd = 1 - (within - next(products) / self.count) / pooled
            if lag == 0:
                even = 1.0
            if even + odd <= 0:
                time += max(even, 0)
                break
            if lag + UNUSED_LAGS >= self.half:
                time += even
                break
            least_pair = min(least_pair, even + odd)
            time += 2 * least_pair
        return self.count / max(time, 1 / log10(self.count))

    def _lagged_products(self, index: int) -> Iterator[float]:
        """Yield the sum of the products of a quantity's deviations at each lag, from zero up."""
        series = self.series[index]
        for lag in range(SUMMED_LAGS):
            yield float(series[lag:].dot(series[: len(series) - lag]))
        halves = series.reshape(-1, self.half + SUMMED_LAGS)
        length = 2 ** (2 * self.half).bit_length()
        powers = np.abs(np.fft.rfft(halves, length)) ** 2
        yield from np.fft.irfft(powers.sum(axis=0))[SUMMED_LAGS:].tolist()
