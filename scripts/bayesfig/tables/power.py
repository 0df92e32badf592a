"""The table of a power study."""

from typing import Literal

import pandas as pd
from pydantic import Field

from bayesfig.core.arrays import Generator
from bayesfig.core.spec import Name
from bayesfig.exhibits.inputs import Inputs
from bayesfig.studies.power import Power
from bayesfig.studies.power_curve import PowerCurves
from bayesfig.tables.base import TableExhibit
from bayesfig.tables.sheet import Column, Number, Sheet
from bayesfig.text.labels import literal
from bayesfig.text.language import _

# With more simulations than this, the Monte Carlo error is below 0.01, and a third decimal means something.
SIMULATIONS_FOR_THREE_DECIMALS = 2_500


class PowerTable(TableExhibit):
    """The chance of reaching each goal at each sample size, with its Monte Carlo error and any fits that failed."""

    kind: Literal["power"]
    study: Name = Field(description="The power study.")

    def check(self, inputs: Inputs) -> None:
        """Refuse any other kind of study."""
        inputs.study(self.study, Power)

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        """Return a row for each size of each goal."""
        found = PowerCurves(inputs.study(self.study, Power), inputs.study_rows(self.study), inputs)
        rows = pd.concat(found.curves, keys=range(1, len(found.curves) + 1), names=["goal"]).reset_index()
        decimals = 2
        if found.study.simulations >= SIMULATIONS_FOR_THREE_DECIMALS:
            decimals = 3

        sheet = Sheet([], facts=found.facts, csv=rows)
        if len(found.labels) > 1:
            sheet.columns.append(Column.of(_("Goal"), [found.labels[number - 1] for number in rows["goal"]]))
        else:
            sheet.notes.append(_("The goal: {goal}.", goal=found.labels[0]))
        sheet.columns.append(Column.of(found.size_label, map(Number, rows["size"])))
        sheet.columns.append(Column.of(_("Power"), [Number(power, decimals) for power in rows["power"]]))
        sheet.columns.append(Column.of(_("Monte Carlo error"), [Number(error, 3) for error in rows["mcse"]]))
        sheet.notes.append(found.assumptions)
        if found.failures:
            sheet.columns.append(Column.of(_("Fits that failed"), map(Number, rows["failures"])))
            sheet.notes.append(found.failure_note)
            sheet.notes.append(_("The commonest reason: {reason}", reason=literal(found.commonest_failure)))
        return sheet
