"""What the figures of a `proportion` model share."""

from typing import ClassVar

from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.coding import chance_of_success
from bayesfig.models.proportion import ProportionProblem
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.language import _
from bayesfig.text.names import UNLABELLED, Names
from bayesfig.text.numbers import grouped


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


def chance_label(model: BoundModel, name: str) -> str:
    """Return a parameter's label. That of a proportion's p names the outcome that counts, unless the config has one."""
    is_chance = isinstance(model.problem, ProportionProblem) and name == "p"
    if not is_chance or name in model.model.labels or model.problem.success is None:
        return model.parameter_label(name)
    return chance_of_success(model)


def tally(problem: ProportionProblem, names: Names = UNLABELLED) -> str:
    """Return the data in a few words, such as "6 in 9". The outcome that counts is named, if it has a name."""
    if problem.success is None:
        return _("{successes} in {trials}", successes=grouped(problem.successes), trials=grouped(problem.trials))
    return _(
        "{successes} “{outcome}” in {trials}",
        successes=grouped(problem.successes),
        outcome=names.level(problem.outcome_column, problem.success),
        trials=grouped(problem.trials),
    )
