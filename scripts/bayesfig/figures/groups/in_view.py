"""Which of many groups to show, and how far an axis follows their raw estimates."""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped

# A tiny group's raw estimate can be anything. One this many interquartile ranges beyond a quartile is left out.
FENCE = 3
FEWEST_TO_FENCE = 12  # Fewer estimates have no steady quartiles.


def evenly(ordered: Array, most: int) -> Array:
    """Return up to `most` of these, from the middles of equal stretches."""
    count = min(len(ordered), most)
    return ordered[(2 * np.arange(count) + 1) * len(ordered) // (2 * count)]


def extent(raw: Array, pooled: Array) -> tuple[float, float]:
    """Return the range of all of `pooled`, and of all of `raw` but its far outliers and its NaNs."""
    kept = raw[np.isfinite(raw)]
    if len(kept) >= FEWEST_TO_FENCE:
        lower, upper = np.quantile(kept, [0.25, 0.75])
        reach = FENCE * max(upper - lower, np.ptp(pooled) / 4)
        kept = kept[(kept >= lower - reach) & (kept <= upper + reach)]
    shown = np.concatenate([kept, pooled])
    return shown.min(), shown.max()


def is_near(raw: Array, pooled: Array) -> Array:
    """Return a mask of the raw estimates that lie within their `extent`."""
    lowest, highest = extent(raw, pooled)
    return (raw >= lowest) & (raw <= highest)


def raw_label(raw: Array, near: Array) -> str:
    """Return the legend's words for raw estimates, which are (group,) and NaN for a group that has none."""
    missing = int(np.isnan(raw).sum())
    beyond = int(np.count_nonzero(~near)) - missing
    remarks = []
    if missing:
        remarks.append(_("none for {count} of {total}", count=grouped(missing), total=grouped(len(raw))))
    if beyond:
        remarks.append(_("{count} out of view", count=grouped(beyond)))
    if remarks:
        return _("raw ({remarks})", remarks="; ".join(remarks))
    return _("raw")
