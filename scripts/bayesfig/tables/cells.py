"""Cells and notes that several kinds of table have in common."""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.spec import Interval
from bayesfig.quantities.fit import BoundModel
from bayesfig.stats.summaries.marginal import Marginal, Pieces
from bayesfig.tables.sheet import Cell, Number
from bayesfig.text import numbers
from bayesfig.text.labels import series
from bayesfig.text.language import _
from bayesfig.text.numbers import decimals_for, number, percent
from bayesfig.text.terms import interval_label

# Numbers that need more places than this were computed, not written, and are shown to three significant digits.
MOST_DECIMALS = 6
ROUNDING = 1e-9


def bracketed(pieces: Pieces, decimals: int | None) -> str:
    """Return an interval as text, such as "[0.00, 0.46] and [0.54, 1.00]"."""
    return series(numbers.bracketed(number(lower, decimals), number(upper, decimals)) for lower, upper in pieces)


def excess_notes(label: str, marginal: Marginal, intervals: list[Interval]) -> list[str]:
    """Return a note for each interval of a row that holds notably more than its name says."""
    notes = []
    for interval in intervals:
        region = marginal.interval(interval)
        if region.exceeds(interval):
            note = _(
                "{row}: its values are discrete, so the {interval} holds {share}.",
                row=label,
                interval=interval_label(interval.label),
                share=percent(marginal.share(region.mass)),
            )
            notes.append(note)
    return notes


def decimals_to_show(spread: float, digits: int) -> int | None:
    """Return the places that show this many digits of a quantity's spread. A constant is shown to its own digits."""
    if spread > 0:
        return decimals_for(spread, digits)
    return None


def number_cells(values: Array) -> list[Cell]:
    """Return numbers, which are (row,), all with as many decimal places as the longest of them needs."""
    for decimals in range(MOST_DECIMALS + 1):
        if np.allclose(values.round(decimals), values, rtol=ROUNDING, atol=0, equal_nan=True):
            return [Number(value, decimals) for value in values.tolist()]
    return [Number(value) for value in values.tolist()]


def outcome_notes(bound: BoundModel) -> list[str]:
    """Return a note that says which of two outcomes the model counts, if the data have words for them."""
    if bound.problem.success in (None, "1"):
        return []
    return [_("The outcome that counts: {outcome}.", outcome=bound.outcome_label)]
