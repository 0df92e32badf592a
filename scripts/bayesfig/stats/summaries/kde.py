"""A kernel density estimate that respects bounds, skew and separate modes.

The draws are first stretched by the asinh transform that makes them most nearly normal, which amounts to a wider
kernel in a long tail: Wand, Marron and Ruppert (1991), "Transformations in density estimation". On that scale, a
Gaussian kernel is renormalised at the bounds, and a second, multiplicative pass removes most of the first one's bias:
Jones, Linton and Nielsen (1995), "A simple bias reduction method for density estimation".
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from bayesfig.core.arrays import Array
from bayesfig.stats.summaries.density_curve import TINY, DensityCurve, find_valleys
from bayesfig.stats.summaries.marginal import NORMAL_QUARTILE_RANGE

# The draws are counted in this many bins, which is finer than a figure can show.
BINS = 1024
# The bandwidth is this times the spread times n^(-1/9), the best rate for an estimate whose bias has been reduced.
BANDWIDTH_FACTOR = 0.85
# However narrow one mode is, it is smoothed as if it had this share of the whole spread.
NARROWEST_MODE = 0.01
# In bandwidths: how far the curve goes past the last draw, and where the kernel is cut off.
MARGIN = 3
KERNEL_REACH = 5
# A dip counts as a valley between two modes when it is this many standard errors deep.
VALLEY_DEPTH = 5
# The ends of a U are the outermost of this many bins, and stand this many standard errors above its bottom.
U_BINS = 50
U_DEPTH = 4
U_CUT = 0.2  # in radians from each end, within which the density is not taken to rise any further

# A stretch is judged by how well these quantiles of the stretched draws correlate with those of a normal.
PROBABILITIES = np.linspace(0.02, 0.98, 25)
NORMAL_SCORES = ndtri(PROBABILITIES)
# The widths that are tried, in interquartile ranges: from one that leaves the draws as they are to nearly a log.
WIDTHS = np.geomspace(100, 1e-4, 25)
# A milder stretch is preferred unless its misfit is this many times the best, plus what noise alone would give.
MISFIT_RATIO = 1.5
MISFIT_NOISE = 0.002


@dataclass(frozen=True)
class Stretch:
    """The map asinh((x - centre) / width), which is linear near its centre and logarithmic far from it."""

    centre: float
    width: float

    def apply(self, x: Array) -> Array:
        """Return stretched values."""
        return np.arcsinh((x - self.centre) / self.width)

    def undo(self, stretched: Array) -> Array:
        """Return the values that these were stretched from."""
        return self.centre + self.width * np.sinh(stretched)


def estimate(ordered: Array, bounds: tuple[float, float], stretch: Stretch, ess: float) -> DensityCurve:
    """Return the density of sorted draws, which are worth `ess` independent ones. It is zero outside the bounds."""
    if _is_u_shaped(ordered, bounds, ess):
        return _smooth_u(ordered, bounds, ess)
    stretched_bounds = stretch.apply(np.array(bounds))
    curve = _smooth_each_mode(stretch.apply(ordered), stretched_bounds, ess)

    x = np.clip(stretch.undo(curve.x), *bounds)
    for end in (0, -1):
        if curve.x[end] == stretched_bounds[end]:  # Rounding must not move an end off its bound.
            x[end] = bounds[end]
    y = curve.y / np.cosh(curve.x)
    return DensityCurve(x, y / np.trapezoid(y, x), curve.valleys)


def is_plainly_unimodal(ordered: Array, bounds: tuple[float, float], stretch: Stretch, ess: float) -> bool:
    """Return True only if `estimate` would find no valley. It takes a third of the time."""
    if _is_u_shaped(ordered, bounds, ess):
        return False
    stretched = stretch.apply(ordered)
    bandwidth = _bandwidth_factor(ess) * _spread(stretched)
    return not _Kernel(stretched, stretch.apply(np.array(bounds)), bandwidth, ess).valleys()


def _is_u_shaped(ordered: Array, bounds: tuple[float, float], ess: float) -> bool:
    """Return whether each half of a bounded range is densest at its bound, and clearly denser there than between."""
    if not np.isfinite(bounds).all():
        return False
    counts = _binned(ordered, np.linspace(*bounds, U_BINS + 1)) * ess / len(ordered)
    sparsest = counts.reshape(10, -1).mean(axis=1).min()
    scores = 2 * np.sqrt(counts)  # Each has a standard error of one.
    ends = scores[[0, -1]]
    highest = scores.reshape(2, -1).max(axis=1)
    return bool((highest - ends < U_DEPTH).all() and ends.min() - 2 * np.sqrt(sparsest) > U_DEPTH)


def _smooth_u(ordered: Array, bounds: tuple[float, float], ess: float) -> DensityCurve:
    """Smooth a U on the scale of the arcsine, where the kernel narrows towards both ends."""
    low, high = bounds
    angles = np.arccos(np.clip(1 - 2 * (ordered - low) / (high - low), -1, 1))
    curve = _Kernel(angles, np.array([0, np.pi]), _bandwidth_factor(ess) * angles.std(), ess).curve()
    x = low + (high - low) * (1 - np.cos(curve.x)) / 2
    x[[0, -1]] = bounds
    slopes = (high - low) / 2 * np.sin(np.clip(curve.x, U_CUT, np.pi - U_CUT))
    y = curve.y / np.trapezoid(curve.y, curve.x) / slopes
    y[0] = y[: len(y) // 2].max()
    y[-1] = y[len(y) // 2 :].max()
    return DensityCurve(x, y, [int(y.argmin())])


def mildest_stretch(ordered: Array) -> Stretch:
    """Return the mildest stretch that makes the draws nearly as normal as the best one does."""
    quantiles = ordered[(PROBABILITIES * len(ordered)).astype(int)]
    scale = quantiles[3 * len(quantiles) // 4] - quantiles[len(quantiles) // 4]
    if scale == 0:
        scale = ordered[-1] - ordered[0]
    widths = scale * WIDTHS
    if quantiles[0] == quantiles[-1]:
        return Stretch(quantiles[0], widths[0])

    centres = np.concatenate([ordered[:1], quantiles[::3], ordered[-1:]])
    stretched = np.arcsinh((quantiles - centres[:, None]) / widths[:, None, None])  # (width, centre, quantile)
    stretched -= stretched.mean(axis=2, keepdims=True)
    with np.errstate(invalid="ignore"):  # About a centre that is far enough out, all the quantiles round to one value.
        correlation = stretched @ NORMAL_SCORES / np.linalg.norm(stretched, axis=2) / np.linalg.norm(NORMAL_SCORES)
    misfit = 1 - np.nan_to_num(correlation) ** 2

    good_enough = misfit.min(axis=1) <= MISFIT_RATIO * misfit.min() + MISFIT_NOISE
    mildest = np.flatnonzero(good_enough)[0]
    return Stretch(centres[misfit[mildest].argmin()], widths[mildest])


def _spread(ordered: Array) -> float:
    """Return the sd of sorted draws, or that of a normal with the same quartiles if that is smaller."""
    sd = float(ordered.std())
    quartile_range = ordered[3 * len(ordered) // 4] - ordered[len(ordered) // 4]
    if quartile_range == 0:
        return sd
    return min(sd, quartile_range / NORMAL_QUARTILE_RANGE)


def _bandwidth_factor(ess: float) -> float:
    return BANDWIDTH_FACTOR * ess ** (-1 / 9)


def _smooth_each_mode(ordered: Array, bounds: Array, ess: float) -> DensityCurve:
    """Smooth sorted draws with a bandwidth that suits their narrowest mode."""
    factor = _bandwidth_factor(ess)
    spread = _spread(ordered)
    curve = _Kernel(ordered, bounds, factor * spread, ess).curve()
    if not curve.valleys:
        return curve
    modes = np.split(ordered, np.searchsorted(ordered, curve.x[curve.valleys]))
    narrowest = min(_spread(mode) for mode in modes if len(mode))
    return _Kernel(ordered, bounds, factor * max(narrowest, NARROWEST_MODE * spread), ess).curve()


class _Kernel:
    """A Gaussian kernel over the bins of some sorted draws."""

    def __init__(self, ordered: Array, bounds: Array, bandwidth: float, ess: float) -> None:
        self._ordered = ordered
        self._ess = ess
        low = max(ordered[0] - MARGIN * bandwidth, bounds[0])
        high = min(ordered[-1] + MARGIN * bandwidth, bounds[1])
        self._edges = np.linspace(low, high, BINS + 1)
        bandwidth_in_bins = max(bandwidth / (self._edges[1] - self._edges[0]), 0.5)
        self._reach = int(KERNEL_REACH * bandwidth_in_bins) + 1
        offsets = np.arange(-self._reach, self._reach + 1) / bandwidth_in_bins
        self._weights = np.exp(-(offsets**2) / 2)

    def valleys(self) -> list[int]:
        """Return the bins at the bottom of the valleys between modes."""
        # A walker that sticks in a thin tail repeats one value, which is no evidence of a mode there.
        distinct = self._ordered[np.diff(self._ordered, prepend=-np.inf) > 0]
        evidence = self._blur(_binned(distinct, self._edges)) * min(self._ess / len(distinct), 1)
        # Twice the square root of a count has a standard error of one, whatever the count.
        return find_valleys(2 * np.sqrt(evidence), VALLEY_DEPTH)

    def curve(self) -> DensityCurve:
        """Return the smoothed count in each bin, at the bins' middles and at the two ends."""
        edges = self._edges
        counts = _binned(self._ordered, edges)
        kernel_inside = self._blur(np.ones(BINS))
        pilot = self._blur(counts) / kernel_inside
        correction = self._blur(counts / np.maximum(pilot, TINY)) / kernel_inside
        x = np.concatenate([edges[:1], (edges[1:] + edges[:-1]) / 2, edges[-1:]])
        y = np.pad(pilot * correction, 1, mode="edge")
        return DensityCurve(x, y, [valley + 1 for valley in self.valleys()])

    def _blur(self, values: Array) -> Array:
        return np.convolve(values, self._weights)[self._reach : -self._reach]


def _binned(ordered: Array, edges: Array) -> Array:
    return np.diff(np.searchsorted(ordered, edges[1:-1]), prepend=0, append=len(ordered))
