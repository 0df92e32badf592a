"""Reading a regression's outcome as the numbers that its family takes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError, within
from bayesfig.core.expressions import Expression
from bayesfig.data.column import listed_numbers
from bayesfig.data.table import Table
from bayesfig.models.regression.columns.levels import categories_of
from bayesfig.models.regression.families import Family
from bayesfig.models.regression.families.levels import LevelFamily
from bayesfig.text.labels import alternatives
from bayesfig.text.language import _
from bayesfig.text.numbers import localised

# Each level has a threshold or a linear predictor. An outcome with more is almost surely a measurement or a name.
MOST_LEVELS = 101
# A message lists no more levels than this.
MOST_LISTED = 7


@dataclass(frozen=True, eq=False)
class Outcome:
    """The outcome's `values`, as (row,), and the family with any levels that they have.

    Of two outcomes, `success` is the one that counts. `notes` tell a reader how they were coded.
    """

    values: Array
    family: Family
    success: str | None = None
    notes: tuple[str, ...] = ()
    failure: str | None = None


def read(expression: Expression, table: Table, family: Family, success: str | None) -> Outcome:
    """Return the outcome of the table's rows. `success` is the model's key of that name."""
    if isinstance(family, LevelFamily):
        with within("formula"):
            return _read_levels(expression, table, family)
    if family.binary and expression.column:
        coded = table.binary(expression.column, success)
        notes = []
        if coded.success != "1":
            notes.append(
                _(
                    "In '{column}', '{success}' counts as 1 and '{failure}' as 0.",
                    column=expression.label,
                    success=coded.success,
                    failure=coded.failure,
                )
            )
        return Outcome(coded.values.astype(float), family, coded.success, tuple(notes), coded.failure)
    if success and success.lower() not in ("1", "true"):
        raise UserError(f"'{expression.label}' counts where it is true, so it takes no `success`", "success")
    with within("formula"):
        return Outcome(expression.numbers(table), family)


def _read_levels(expression: Expression, table: Table, family: LevelFamily) -> Outcome:
    label = expression.label
    seen = _categories(expression, table)
    limits.enforce(len(seen.categories), MOST_LEVELS, f"different values of the {family.name} outcome '{label}'")
    levels = list(seen.categories)
    declared = list(table.column(expression.column).order or ()) if expression.column else []
    if family.ordered and declared:
        # A point of a rating scale that nobody chose could still be chosen, and so keeps its thresholds.
        levels = declared
        limits.enforce(len(levels), MOST_LEVELS, f"levels of '{label}'")
    if len(seen.categories) < 2:
        raise UserError(
            f"'{label}' is '{seen.categories[0]}' in every row, and the {family.name} family needs two levels"
        )

    if not family.ordered and len(levels) == len(table) > MOST_LISTED:
        raise UserError(f"no two rows have the same '{label}', so it is a measurement or a name, and not a category")

    scores = np.array(listed_numbers(levels), float)
    is_numeric = bool(np.all(np.diff(scores) > 0))
    if not is_numeric:
        scores = np.arange(1.0, len(levels) + 1)
    if family.ordered and not declared and not _has_own_order(expression, table):
        raise UserError(_needs_order(expression, levels))

    notes = []
    unused = [level for level in declared if level not in seen.categories]
    if family.ordered:
        notes += _rating_notes(label, levels, unused, scores if is_numeric and not declared else None)
    else:
        notes.append(_("Each level of '{column}' is compared with '{level}'.", column=label, level=levels[0]))
        if unused:
            notes.append(
                _(
                    "No row of '{column}' is {levels}, so the model leaves that out.",
                    column=label,
                    levels=_listed(unused),
                )
            )
    codes = seen.set_categories(levels).codes
    return Outcome(scores[codes], family.with_levels(levels, scores), notes=tuple(notes))


def _categories(expression: Expression, table: Table) -> pd.Categorical:
    if expression.column:
        table.kind(expression.column)  # This refuses numbers with a few words among them.
    return categories_of(expression, table)


def _has_own_order(expression: Expression, table: Table) -> bool:
    if expression.column:
        return table.kind(expression.column) == "number"
    return expression.bind(table).kind != "text"


def _needs_order(expression: Expression, levels: list[str]) -> str:
    cause = f"'{expression.label}' holds words, and an ordinal outcome needs their order"
    if not expression.column:
        return f"{cause}. Give the rating a column of its own, with `levels` in the data set"
    example = ", ".join(levels[:MOST_LISTED])
    if len(levels) > MOST_LISTED:
        example += ", ..."
    return (
        f"{cause}. In the data set, put them in order from the lowest: `levels: {{{expression.column}: [{example}]}}`. "
        "If they have no order, the family is categorical"
    )


def _rating_notes(label: str, levels: list[str], unused: list[str], numbers: Array | None) -> list[str]:
    """Say which levels the thresholds lie between. `numbers` are the levels, if the data alone gave them."""
    shown = levels
    if len(levels) > MOST_LISTED:
        shown = [*levels[:3], "...", levels[-1]]
    notes = [
        _(
            "The levels of '{column}' are {levels}, and a threshold lies between each two.",
            column=label,
            levels=" < ".join(shown),
        )
    ]
    if unused:
        notes.append(
            _(
                "No row of '{column}' is {levels}, so the thresholds there depend on their prior.",
                column=label,
                levels=_listed(unused),
            )
        )
    if numbers is not None and np.diff(numbers).min() == 1 and np.diff(numbers).max() > 1:
        skipped = numbers[np.argmax(np.diff(numbers) > 1)] + 1
        notes.append(
            _(
                "No row of '{column}' is {value}. To keep it on the scale, give the data set's `levels`.",
                column=label,
                value=localised(f"{skipped:g}"),
            )
        )
    return notes


def _listed(levels: list[str]) -> str:
    return alternatives(f"'{level}'" for level in levels)
