"""Rows whose real outcome lies beyond the recorded one."""

from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError, within
from bayesfig.core.expressions import Expression, parse
from bayesfig.core.spec import Spec, Text
from bayesfig.data.table import Table
from bayesfig.models.regression.families import Family
from bayesfig.models.regression.observations import LEFT, RIGHT, Observations
from bayesfig.text.language import N_, _
from bayesfig.text.numbers import grouped

SIDES = {"left": LEFT, "right": RIGHT}


class Censored(Spec):
    """The rows in which the outcome is only a limit."""

    right: Text | None = Field(None, description="True where the real value is above the recorded one.")
    left: Text | None = Field(None, description="True where the real value is below the recorded one.")

    @model_validator(mode="after")
    def _has_a_side(self) -> Self:
        if self.left is None and self.right is None:
            raise UserError("give `right`, `left` or both, such as `right: status == 0`")
        return self

    def conditions(self, names: list[str]) -> dict[str, Expression]:
        """Return the condition for each side that has one, about a table whose columns have these names."""
        conditions = {}
        for side, text in self.written().items():
            with within("censored", side):
                conditions[side] = parse(text, names)
        return conditions


def read(
    conditions: dict[str, Expression], outcome: Expression, table: Table, family: Family, rows: Observations
) -> Observations:
    """Return the table's `rows` with their censoring. A censored row's outcome is a limit that the real one is past.

    A condition on a count itself, such as `visits >= 5`, also holds where the count is really 5. Its limit is then 4.
    """
    limits = rows.y[:, 0].copy()
    censored = np.zeros(len(table), np.int8)
    least, greatest = family.bounds
    y = rows.y[:, 0]
    at_limit = {"left": y <= least, "right": y >= greatest}
    if "trials" in family.takes:
        at_limit["right"] = y >= rows.size[:, 0]
    for side, condition in conditions.items():
        with within("censored", side):
            holds = condition.condition(table)
            _refuse(np.isnan(holds), table, condition, "the condition is neither true nor false")
            holds = holds == 1
            _refuse(holds & (censored != 0), table, condition, "a row cannot be censored on both sides")
            beyond = f"no {family.name} outcome lies beyond the recorded one, so the row cannot be censored"
            _refuse(holds & at_limit[side], table, condition, beyond)
        censored[holds] = SIDES[side]
        if family.discrete and not set(outcome.columns).isdisjoint(condition.columns):
            limits[holds] = np.clip(y[holds] - SIDES[side], least, None)
    if np.all(censored != 0) and np.all(censored == censored[0]):
        raise UserError("every row is censored on the same side, so the data set no limit on the other", "censored")
    return replace(rows, y=limits[:, None], censored=censored[:, None])


def as_recorded(rows: Observations, outcomes: Array) -> Observations:
    """Return the rows with new `outcomes`, which are (row,), censored wherever they pass a row's own limit.

    Only a censored row has a known limit, so any other row's outcome is always seen.
    """
    y = outcomes[:, None].astype(float)
    if rows.censored is None:
        return replace(rows, y=y)
    is_beyond = rows.censored * np.sign(y - rows.y) > 0
    return replace(rows, y=np.where(is_beyond, rows.y, y), censored=rows.censored * is_beyond)


CENSORED_NOTES = {
    LEFT: N_("Censored: {count} of {total} outcomes lie below their limit."),
    RIGHT: N_("Censored: {count} of {total} outcomes lie above their limit."),
}
COUNT_NOTES = {
    LEFT: N_("The first censored count is taken as fewer than {limit}."),
    RIGHT: N_("The first censored count is taken as more than {limit}."),
}


def notes(rows: Observations, family: Family) -> list[str]:
    """Return a sentence on how many observations are censored on each side."""
    if rows.censored is None:
        return []
    found = []
    for side, phrase in CENSORED_NOTES.items():
        count = rows[rows.censored_on(side)].count
        if count:
            found.append(_(phrase, count=grouped(count), total=grouped(rows.count)))
    if not found:
        return [_("No row meets a condition under `censored`.")]
    if family.discrete:
        first = int(np.flatnonzero(rows.censored)[0])
        found.append(_(COUNT_NOTES[rows.censored[first, 0]], limit=grouped(rows.y[first, 0])))
    return found


def _refuse(faulty: Array, table: Table, condition: Expression, cause: str) -> None:
    if faulty.any():
        column = next(iter(condition.columns), condition.label)
        raise UserError(f"{table.where(int(faulty.argmax()), column)}: {cause}")
