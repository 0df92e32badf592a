"""The diagnostics of power-scaling."""

from typing import ClassVar, Literal

from pydantic import Field

from bayesfig.core.arrays import Generator
from bayesfig.core.spec import Name, Texts
from bayesfig.exhibits.inputs import Inputs
from bayesfig.quantities import sensitivity
from bayesfig.quantities.sensitivity import Sensitivity
from bayesfig.stats.power_scaling import SENSITIVE
from bayesfig.tables.base import TableExhibit
from bayesfig.tables.sheet import Column, Number, Sheet
from bayesfig.text.language import _
from bayesfig.text.numbers import as_written

MOST_PARAMETERS = 40  # unless they are named: a page of rows
DECIMALS = 3


class SensitivityTable(TableExhibit):
    """How far each posterior moves when the prior, or the likelihood, is raised to a power, and what that suggests."""

    kind: Literal["sensitivity"]
    model: Name = Field(description="The model.")
    parameters: Texts | None = Field(None, description="Parameters or derived quantities; by default the scalars.")

    reads: ClassVar[str | None] = "densities"

    def check(self, inputs: Inputs) -> None:
        """Refuse an unknown parameter, and a model that has no data."""
        self._names(inputs)

    def _names(self, inputs: Inputs) -> list[str]:
        return sensitivity.check(inputs.model(self.model), self.parameters, MOST_PARAMETERS)

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        """Return a row for each quantity."""
        fit = inputs.fit(self.model)
        analysis = Sensitivity(fit, inputs.results.log_densities(self.model))
        names = self._names(inputs)
        found = analysis.diagnostics(names)
        sheet = Sheet(
            [
                Column.of(_("Parameter"), map(fit.parameter_label, names)),
                Column.of(_("Prior"), [Number(value, DECIMALS) for value in found["prior"]]),
                Column.of(_("Likelihood"), [Number(value, DECIMALS) for value in found["likelihood"]]),
                Column.of(_("Diagnosis"), found["diagnosis"]),
            ]
        )
        meaning = _(
            "Each number is how far the posterior moves as the power doubles; {threshold} or more is sensitive.",
            threshold=as_written(SENSITIVE),
        )
        sheet.notes = [meaning, *analysis.notes]
        sheet.csv = found.reset_index(names="parameter")
        for name in names:
            sheet.state(name, dict(found.loc[name].dropna()))
        return sheet
