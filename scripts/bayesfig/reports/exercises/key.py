"""An answer key as a table, with a row for each student."""

from dataclasses import dataclass, field
from math import nan

from bayesfig.tables.sheet import Cell, Column, Number, Sheet
from bayesfig.text.labels import as_label, literal
from bayesfig.text.language import _
from bayesfig.text.terms import interval_label

MOST_PARAMETERS = 8  # More columns could not be read. `answers` can name any others.
MOST_FAILURES = 10  # that are explained beneath the table


@dataclass
class Variant:
    """What is known of one student's variant."""

    student: str
    folder: str
    is_complete: bool = True
    failures: list[str] = field(default_factory=list)
    data_checksum: str = ""
    truth: dict[str, float] = field(default_factory=dict)
    parameters: dict[str, list[str]] = field(default_factory=dict)  # by model
    facts: dict[str, float | str] = field(default_factory=dict)  # by TARGET.QUANTITY
    pictures: list[tuple[str, float, str]] = field(default_factory=list)  # each path, width in inches and alt text
    tables: list[str] = field(default_factory=list)  # as HTML


def title(exercise: str) -> str:
    """Return the title of the key to the exercise with this title."""
    return _("Answer key: {title}", title=exercise)


def table(variants: list[Variant], answers: dict[str, str], interval: str) -> Sheet:
    """Return each student's true values and answers. `answers` has quantities by heading, or none for the usual."""
    columns = [
        Column.of(_("Student"), [literal(variant.student) for variant in variants]),
        Column.of(_("Folder"), [variant.folder for variant in variants]),
    ]
    true_names = list({name: None for variant in variants for name in variant.truth})
    for name in true_names[:MOST_PARAMETERS]:
        cells = [Number(variant.truth.get(name, nan)) for variant in variants]
        columns.append(Column.of(_("True {parameter}", parameter=literal(name)), cells))

    notes = []
    quantities = {as_label(heading): quantity for heading, quantity in answers.items()}
    if not answers:
        quantities = _estimates(variants)
        notes.append(_("Lower and upper are the ends of the {interval}.", interval=interval_label(interval)))
    for heading, quantity in quantities.items():
        columns.append(Column.of(heading, [_cell(variant.facts.get(quantity, nan)) for variant in variants]))

    remarks = _remarks(variants)
    if any(remarks):
        columns.append(Column.of(_("Remark"), remarks))
    failed = [variant for variant in variants if variant.failures]
    for variant in failed[:MOST_FAILURES]:
        reason = variant.failures[0].partition("\n")[0]
        notes.append(literal(f"{variant.student}: {reason}"))
    return Sheet(columns, notes)


def _estimates(variants: list[Variant]) -> dict[str, str]:
    """Return the mean and the interval of the first parameters, by heading. Levels may differ between samples."""
    found: dict[tuple[str, str], None] = {}
    for variant in variants:
        for model, names in variant.parameters.items():
            found |= dict.fromkeys((model, name) for name in names)
    models = {model for model, _name in found}
    quantities = {}
    for model, name in list(found)[:MOST_PARAMETERS]:
        label = literal(name)
        if len(models) > 1:
            label = f"{model}: {label}"
        quantities[_("{parameter}, mean", parameter=label)] = f"{model}.{name}.mean"
        quantities[_("{parameter}, lower", parameter=label)] = f"{model}.{name}.lower"
        quantities[_("{parameter}, upper", parameter=label)] = f"{model}.{name}.upper"
    return quantities


def _cell(fact: float | str) -> Cell:
    if isinstance(fact, str):
        return literal(fact)
    return Number(fact)


def _remarks(variants: list[Variant]) -> list[str]:
    """Say whose variant is not whole, and whose data are by chance another's, as a few tosses may well be."""
    remarks = []
    first_with: dict[str, Variant] = {}
    for variant in variants:
        first = first_with.setdefault(variant.data_checksum, variant)
        if variant.failures:
            remarks.append(_("failed"))
        elif not variant.is_complete:
            remarks.append(_("not up to date"))
        elif first is not variant:
            remarks.append(_("by chance, the same data as {student}", student=literal(first.student)))
        else:
            remarks.append("")
    return remarks
