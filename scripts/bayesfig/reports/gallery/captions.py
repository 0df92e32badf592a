"""Filling a caption's placeholders, such as {mean:.2f}, with a target's computed numbers."""

import re
from math import isnan
from typing import Any

from bayesfig.core.errors import UserError, unknown
from bayesfig.text.labels import as_label, literal, plain, runs
from bayesfig.text.language import N_, _
from bayesfig.text.numbers import Rounded, localised, number, percent, with_percent_sign
from bayesfig.text.terms import interval_label

# A doubled brace stands for itself.
PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")
INTERVAL_LABEL = re.compile(r"[\d.]+% (HDI|percentile interval)")
UNDEFINED = N_("undefined")


def why_undefined(quantity: str) -> str:
    """Return a sentence that says why a quantity has no value."""
    if quantity.rpartition(".")[2] in ("mean", "sd", "mcse_mean"):
        return "The tails are too heavy for a mean or an sd to be estimated; use the median and the interval."
    if quantity.rpartition(".")[2] == "mode":
        return "The density is flat, or has several modes."
    return "It cannot be computed for this model."


class Caption:
    """A caption as plain text. A placeholder that cannot be filled stays as it is, and is listed in `mistakes`.

    `decimals` are the places that each fact's Monte Carlo error supports. {mean} and {above:%} are rounded to them.
    """

    def __init__(self, template: str, facts: dict[str, Any], decimals: dict[str, int] | None = None) -> None:
        self._facts = facts
        self._decimals = decimals or {}
        self.mistakes: list[str] = []
        self.undefined: list[str] = []  # the quoted quantities that have no value
        parts = []
        self.label = ""  # the same text, with its maths still in TeX
        for part, is_maths in runs(as_label(template)):
            if is_maths:
                parts.append(plain(f"${part}$"))
                self.label += f"${part}$"
            else:
                parts.append(PLACEHOLDER.sub(self._filled, part))
                self.label += literal(parts[-1])
        self.text = "".join(parts).strip()

    def _filled(self, match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        try:
            return self.quoted(match[1])
        except UserError as error:
            self.mistakes.append(str(error))
            return match[0]

    def quoted(self, placeholder: str) -> str:
        """Return a quantity as it is printed, given its name and perhaps a format after a colon."""
        quantity, style = placeholder, ""
        if ":" in placeholder and placeholder not in self._facts:  # An interaction's name has a colon too.
            quantity, _unused, style = placeholder.rpartition(":")
        if quantity not in self._facts:
            raise UserError(unknown("quantity", quantity, self._facts))

        value = self._facts[quantity]
        if isinstance(value, str) and INTERVAL_LABEL.fullmatch(value):
            return interval_label(value)
        if isinstance(value, str):
            return value
        if isnan(value):
            self.undefined.append(quantity)
            return _(UNDEFINED)
        value = Rounded.to(self._decimals.get(quantity), value)
        if not style:
            return number(value)
        if style == "%":
            return percent(value)
        try:
            return localised(format(value, style)).replace("%", with_percent_sign(""))
        except ValueError:
            raise UserError(f"'{style}' is not a number format, such as .2f or .0%") from None
