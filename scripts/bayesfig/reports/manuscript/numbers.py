"""The names by which a manuscript cites numbers."""

import re
from collections.abc import Mapping

from bayesfig.core.errors import UserError
from bayesfig.reports.gallery.captions import Caption
from bayesfig.reports.manuscript.recorded import Recorded
from bayesfig.text.labels import literal, series
from bayesfig.text.language import _
from bayesfig.text.numbers import bracketed, grouped, number

PIECE = re.compile(r"\[([^,]+), ([^\]]+)\]")  # of an interval, as a summary's CSV writes it
COUNTS = ("rows_used", "rows_dropped", "draws")


def of_model(model: Recorded, pieces: Mapping[str, str]) -> dict[str, str]:
    """Return a model's numbers as plain text, by quantity. `pieces` has each parameter's interval from the summary."""
    found = model.printed()
    for key in COUNTS:
        if model.record["about"][key] is not None:
            found[key] = grouped(model.record["about"][key])
    for name, written in pieces.items():
        if f"{name}.median" not in found:
            continue  # It is one of too many effects to record.
        places = model.decimals.get(f"{name}.lower")
        ends = [[number(float(end), places) for end in piece] for piece in PIECE.findall(written)]
        interval = series(bracketed(lower, upper) for lower, upper in ends)
        found[f"{name}.interval"] = interval
        found[f"{name}.estimate"] = _(
            "{median} ({kind} {interval})", median=found[f"{name}.median"], kind=found["interval"], interval=interval
        )
    return found


def citable(targets: list[Recorded], pieces: Mapping[str, Mapping[str, str]], own: Mapping[str, str]) -> dict[str, str]:
    """Return every number as a label, by its full name. `pieces` is by model, and `own` has the author's templates."""
    numbers: dict[str, str] = {}
    facts = {}
    decimals = {}
    for target in targets:
        if target.section == "models":
            prefix = target.name
            printed = of_model(target, pieces[target.name])
        else:
            prefix = f"{target.section}.{target.name}"
            printed = target.printed()
        if target.section == "data":
            printed["rows"] = grouped(target.facts["rows"])
        for quantity, text in printed.items():
            name = f"{prefix}.{quantity}"
            _add(numbers, name, literal(text))
            facts[name] = target.facts.get(quantity, text)
            if quantity in target.decimals:
                decimals[name] = target.decimals[quantity]

    for name, template in own.items():
        filled = Caption(template, facts, decimals)
        if filled.mistakes:
            raise UserError(f"numbers.{name}: {filled.mistakes[0]}")
        if not filled.label:
            raise UserError(f"numbers.{name}: it is empty")
        _add(numbers, name, filled.label)
    return numbers


def _add(numbers: dict[str, str], name: str, label: str) -> None:
    if name in numbers:
        raise UserError(f"'{name}' would name two numbers. Rename one of the things that it could stand for")
    numbers[name] = label
