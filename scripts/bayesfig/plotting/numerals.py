"""What the ticks of an axis say: numbers, percentages or the names of categories."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedFormatter, FixedLocator, Formatter

from bayesfig.text.labels import runs
from bayesfig.text.numbers import decimals_for, number, with_percent_sign

# Ticks fall on these multiples of a power of ten. matplotlib's 2.5 would cost every label another digit.
TICK_STEPS = [1, 2, 5, 10]


class Numbers(Formatter):
    """Ticks written as all our numbers are. matplotlib's shared power of ten would sit where the legend is."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        """Return the labels of these ticks, which all have the same number of decimals."""
        decimals = _tick_decimals(tuple(values))
        return [number(value, decimals) for value in values]


class Percentages(Numbers):
    """Shares written as percentages."""

    def format_ticks(self, values: list[float]) -> list[str]:
        """Return the labels of these ticks, where 1 is 100%."""
        hundredths = [100 * value for value in values]
        return [with_percent_sign(label) for label in super().format_ticks(hundredths)]


class NameTicks(FixedFormatter):
    """The names of categories. Typesetting may wrap or turn them, but drops none."""

    def __init__(self, names: Sequence[str], total: int | None = None) -> None:
        super().__init__(list(names))
        self.whole = list(names)  # before any wrapping
        self.total = total or len(names)  # of the categories, if there are far too many to name


class Chosen(FixedLocator):
    """Ticks that the user chose, of which none is dropped."""


def number_ticks(ax: Axes) -> None:
    """Give both axes round ticks, written as our numbers are."""
    ax.locator_params(steps=TICK_STEPS)
    ax.xaxis.set_major_formatter(Numbers())
    ax.yaxis.set_major_formatter(Numbers())


def names_of(axis: Axis) -> NameTicks | None:
    """Return the names along an axis, or None if it shows numbers. Any fixed labels with words become `NameTicks`."""
    formatter = axis.get_major_formatter()
    if isinstance(formatter, NameTicks):
        return formatter
    if not isinstance(axis.get_major_locator(), FixedLocator):
        return None
    labels = formatter.format_ticks(list(axis.get_majorticklocs()))
    if not any(map(_has_words, labels)):
        return None
    names = NameTicks(labels)
    axis.set_major_formatter(names)
    return names


def is_number_line(labels: Sequence[str]) -> bool:
    """Return whether labels are evenly spaced numbers, so that a reader can supply any that are left out."""
    try:
        values = [float(label.replace("−", "-").replace(",", ".")) for label in labels]
    except ValueError:
        return False
    steps = np.diff(values)
    return bool(np.allclose(steps, steps[:1], rtol=0.1, atol=0))  # The labels may have been rounded.


def _has_words(label: str) -> bool:
    words = "".join(part for part, is_maths in runs(label) if not is_maths)
    return any(character.isalpha() for character in words)


@lru_cache(maxsize=256)  # matplotlib asks for the same ticks a dozen times as it lays a page out.
def _tick_decimals(values: tuple[float, ...]) -> int:
    """Return the fewest decimals that write every tick to within a thousandth of the step between ticks."""
    if len(values) > 1:
        step = float(np.abs(np.diff(values)).min())
    else:
        step = max(np.abs(values), default=1)
    tolerance = step / 1000
    fewest = decimals_for(step + tolerance, 1)
    for decimals in range(fewest, fewest + 3):
        if np.allclose(np.round(values, decimals), values, rtol=0, atol=tolerance):
            return decimals
    return fewest + 3
