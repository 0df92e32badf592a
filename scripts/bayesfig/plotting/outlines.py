"""Where to draw a distribution: the range to show, the points of its curve and the edges of its bins."""

from typing import TypeGuard

import numpy as np
from matplotlib.ticker import MaxNLocator

from bayesfig.core.arrays import Array
from bayesfig.stats.summaries import Discrete, Marginal

View = tuple[float, float]

CURVE_POINTS = 301  # smooth in print, at the width of a page
MOST_BARS = 120  # More would be too thin to print, and look like a curve anyway.
MOST_BARS_IN_FULL = 25  # With more, those that are too low to see are left off the ends.
VISIBLE_MASS = 1e-5

# The "body" of a distribution is its central 90%. These are multiples of its width.
TAIL_REACH = 1.5  # A long tail is cut here, or it would squash the body.
HEAVY_TAIL_REACH = 0.5  # Without an sd, the body is itself mostly tail.
MARGIN = 0.04
NEAR_BOUND = 0.25


def is_bars(marginal: Marginal) -> TypeGuard[Discrete]:
    """Return whether a distribution takes few enough values to have a bar for each."""
    return isinstance(marginal, Discrete) and len(marginal.values) <= MOST_BARS


def view(marginal: Marginal, tail: float = 0.0005) -> View:
    """Return a range that shows the shape: all but the far tails, and out to a bound if that is near."""
    if is_bars(marginal):
        return _view_of_bars(marginal)
    low, body_low, body_high, high = marginal.quantile([tail, 0.05, 0.95, 1 - tail])
    body = (body_high - body_low) or abs(body_low) or 1
    reach = HEAVY_TAIL_REACH if marginal.heavy_tails else TAIL_REACH
    low = max(low, body_low - reach * body) - MARGIN * body
    high = min(high, body_high + reach * body) + MARGIN * body
    lower_bound, upper_bound = marginal.bounds
    if low - lower_bound < NEAR_BOUND * body:
        low = lower_bound
    if upper_bound - high < NEAR_BOUND * body:
        high = upper_bound
    return low, high


def _view_of_bars(marginal: Discrete) -> View:
    shown = marginal.values
    visible = np.flatnonzero(marginal.masses > VISIBLE_MASS)
    if len(shown) > MOST_BARS_IN_FULL:
        shown = shown[visible]
    elif len(shown) > 2 * len(visible) + 2 and not are_whole(shown):  # A grid that is mostly empty.
        shown = shown[max(visible[0] - 1, 0) : visible[-1] + 2]
    margin = 0.7 * marginal.spacing
    return shown[0] - margin, shown[-1] + margin


def outline(marginal: Marginal, low: float, high: float) -> tuple[Array, Array]:
    """Return x and the density across a range, with extra points where the mass is."""
    low = max(low, marginal.bounds[0])
    high = min(high, marginal.bounds[1])
    quantiles = marginal.quantile(np.linspace(0.002, 0.998, 101))
    in_range = (quantiles > low) & (quantiles < high)
    x = np.union1d(np.linspace(low, high, CURVE_POINTS), quantiles[in_range])
    density = marginal.density(x)
    if _is_infinite_at_a_bound(marginal):
        # The spike is cut off at the height that it has reached 1% of the way in.
        inner = low + (high - low) * np.linspace(0.01, 0.99, 50)
        density = np.minimum(density, marginal.density(inner).max())
    return x, density


def closed_outline(marginal: Marginal, low: float, high: float) -> tuple[Array, Array]:
    """Return the outline across all of a range. Where a bound cuts it off, it drops to zero and runs along the axis."""
    lower, upper = marginal.bounds
    if lower >= high or upper <= low:
        return np.array([low, high]), np.zeros(2)
    x, density = outline(marginal, low, high)
    if lower > low:
        x = np.concatenate([[low, lower], x])
        density = np.concatenate([[0, 0], density])
    if upper < high:
        x = np.concatenate([x, [upper, high]])
        density = np.concatenate([density, [0, 0]])
    return x, density


def _is_infinite_at_a_bound(marginal: Marginal) -> bool:
    bounds = np.array(marginal.bounds)
    finite_bounds = bounds[np.isfinite(bounds)]
    return bool(np.isinf(marginal.density(finite_bounds)).any())


def bin_count(size: int) -> int:
    """Return how many bins suit this many values. The best number grows as the cube root (Scott 1979)."""
    return int(np.clip(2.5 * size ** (1 / 3), 5, 50))


def bin_edges(low: float, high: float, bins: int) -> Array:
    """Return the edges of at most about `bins` equal bins, which cover a range and fall on round numbers."""
    locator = MaxNLocator(bins, steps=[1, 2, 2.5, 4, 5, 10])
    return np.asarray(locator.tick_values(low, high))


def midpoints(edges: Array) -> Array:
    """Return the middle of each bin."""
    return (edges[1:] + edges[:-1]) / 2


def are_whole(values: Array) -> bool:
    """Return whether all of these are whole numbers."""
    return bool((values == np.round(values)).all())
