"""Numbers as they are printed."""

import re
from collections.abc import Mapping
from math import exp, floor, isfinite, isinf, isnan, log10

from bayesfig.text.language import current

SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
# Beyond these sizes, a reader would have to count the zeros, so a power of ten is written.
SMALLEST_PLAIN = 1e-5
LARGEST_PLAIN = 1e10
SMALLEST_GROUPED = 10_000  # A year, or any number of four digits, reads better without a comma.
MOST_DIGITS = 12  # Further digits of a float are rounding error.
MOST_DECIMALS_OF_ZERO = 5  # Beside numbers with a power of ten, zero is a plain 0.
LOG_OF_TEN = 1 / log10(exp(1))
HALF_A_TENTH_OF_A_PERCENT = 0.0005
WHOLE_PERCENT_DECIMALS = 2  # of the share


class Rounded(float):
    """A number in full, which is printed to its own `decimals` unless others are asked for."""

    decimals: int | None = None

    @classmethod
    def to(cls, decimals: int | None, value: float) -> "Rounded":
        """Return a value that is to be printed to this many places."""
        rounded = cls(value)
        rounded.decimals = decimals
        return rounded


def decimals_of(facts: Mapping[str, object]) -> dict[str, int]:
    """Return the places of those facts that have their own."""
    found = {name: value.decimals for name, value in facts.items() if isinstance(value, Rounded)}
    return {name: decimals for name, decimals in found.items() if decimals is not None}


def decimals_for(scale: float, digits: int = 3) -> int:
    """Return the decimal places that show `digits` significant digits of `scale`. They may be negative."""
    if not isfinite(scale) or scale <= 0:
        return digits - 1
    return digits - 1 - floor(log10(scale))


def number(value: float, decimals: int | None = None) -> str:
    """Return a number with a true minus sign, or nothing for NaN.

    Without `decimals`, a `Rounded` has its own, a whole number is written in full, and any other has three digits.
    """
    if decimals is None and isinstance(value, Rounded):
        decimals = value.decimals
    value = float(value)
    if isnan(value):
        return ""
    if isinf(value):
        return localised(str(value).replace("inf", "∞"))
    is_rounded = decimals is not None
    if decimals is None:
        decimals = _natural_decimals(value)
    if is_rounded or decimals > 0:
        value = round(value, decimals)
    is_tiny = 0 < abs(value) < SMALLEST_PLAIN
    is_huge = abs(value) >= LARGEST_PLAIN and decimals < 0
    if is_tiny or is_huge:
        return localised(_scientific(value, decimals))
    return localised(_positional(value, decimals))


def exponential(log: float, digits: int = 3) -> str:
    """Return exp(log) to this many significant digits, even where a float could not hold it."""
    exponent = floor(log / LOG_OF_TEN)
    mantissa = round(exp(log - exponent * LOG_OF_TEN), digits - 1)
    if mantissa >= 10:
        mantissa, exponent = 1.0, exponent + 1
    if abs(exponent) < -log10(SMALLEST_PLAIN):
        return number(mantissa * 10.0**exponent, digits - 1 - exponent)
    return f"{number(mantissa, digits - 1)}×10{str(exponent).translate(SUPERSCRIPTS)}"


def as_written(value: float) -> str:
    """Return a number from the config, which is not to be rounded."""
    return localised(f"{value:.{MOST_DIGITS}g}")


def percent(share: float) -> str:
    """Return a share as a percentage, which is never 0% or 100% for a share that only rounds to it."""
    if isinstance(share, Rounded) and share.decimals is not None and share.decimals <= WHOLE_PERCENT_DECIMALS:
        return _whole_percent(share)
    if 0 < share < HALF_A_TENTH_OF_A_PERCENT:
        return "<" + with_percent_sign(localised("0.1"))
    if 1 - HALF_A_TENTH_OF_A_PERCENT <= share < 1 - 10**-MOST_DIGITS:
        return ">" + with_percent_sign(localised("99.9"))
    return with_percent_sign(localised(f"{100 * share:z.1f}".removesuffix(".0")))


def _whole_percent(share: float) -> str:
    whole = round(100 * share)
    if whole == 0 and share > 0:
        return "<" + with_percent_sign("1")
    if whole == 100 and share < 1:
        return ">" + with_percent_sign("99")
    return with_percent_sign(str(whole))


def with_percent_sign(printed: str) -> str:
    """Return a printed number with the percent sign, spaced as the language has it."""
    return current().percent_pattern.format(printed)


def localised(numeral: str) -> str:
    """Return a number that Python formatted, such as f"{x:,.2f}", with the language's marks and a true minus sign."""
    language = current()
    return numeral.translate({ord("."): language.decimal_mark, ord(","): language.group_mark, ord("-"): "−"})


def for_maths(printed: str) -> str:
    """Return a printed number for use between dollar signs, where a bare comma would be followed by a space."""
    return printed.replace(",", "{,}").replace("−", "-")


def separated(*printed: str) -> str:
    """Return printed numbers in a list. Where the decimal mark is a comma, semicolons part them."""
    if current().decimal_mark == ",":
        return "; ".join(printed)
    return ", ".join(printed)


def bracketed(lower: str, upper: str) -> str:
    """Return an interval from its printed ends: [2.61, 5.63], or [2,61; 5,63]."""
    return f"[{separated(lower, upper)}]"


def _natural_decimals(value: float) -> int:
    if value.is_integer():
        return 0
    # Rounding comes first, since 0.9996 becomes 1.00 and then has a digit before the point.
    rounded = float(f"{abs(value):.3g}")
    return decimals_for(rounded)


def _scientific(value: float, decimals: int) -> str:
    places = floor(log10(abs(value))) + decimals
    places = min(max(places, 0), MOST_DIGITS)
    mantissa, exponent = f"{value:.{places}e}".split("e")
    return f"{mantissa}×10{str(int(exponent)).translate(SUPERSCRIPTS)}"


def _positional(value: float, decimals: int) -> str:
    if value == 0 and decimals > MOST_DECIMALS_OF_ZERO:
        return "0"
    places = max(decimals, 0)
    if abs(value) >= SMALLEST_GROUPED:
        return f"{value:,.{places}f}"
    return f"{value:z.{places}f}"


def upper_bound(value: float, decimals: int) -> str:
    """Return a number rounded up, so that what is at most the value is also at most what is printed."""
    nearest = round(value, decimals)
    if nearest < value:
        nearest += 10.0**-decimals
    return number(nearest, decimals)


def grouped(count: float) -> str:
    """Return a count with its thousands marked."""
    return localised(f"{count:,.0f}")


def localised_text(text: str) -> str:
    """Return text in the config's notation, such as normal(0, 2.5), with the language's marks."""
    if current().decimal_mark == ",":
        text = text.replace(", ", "; ")
    return re.sub(r"(?<=\d)\.(?=\d)", current().decimal_mark, text)
