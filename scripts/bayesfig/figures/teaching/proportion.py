"""What the figures of a `proportion` model share."""

from typing import ClassVar

from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.coding import chance_label
from bayesfig.models.proportion import ProportionProblem
from bayesfig.text.names import Names


class ProportionFigure(ModelFigure):
    """A figure that works out what it shows from the model's declaration, so it reads no draws."""

    reads: ClassVar[str | None] = None

    def problem(self, inputs: Inputs) -> ProportionProblem:
        """Return the model with its data."""
        return inputs.model(self.model).problem_as(ProportionProblem, "proportion")

    def chance_label(self, inputs: Inputs) -> str:
        """Return the label that the config gives p, or else one that names the outcome that counts."""
        return chance_label(inputs.model(self.model), "p")

    def display_names(self, inputs: Inputs) -> Names:
        """Return what a reader calls the model's column and its outcomes."""
        return inputs.model(self.model).display_names

    def check(self, inputs: Inputs) -> None:
        """Refuse any other kind of model."""
        self.problem(inputs)
