"""Saying on a figure how its model codes the data: which outcome counts, and which levels are the baselines.

A coefficient changes its sign or its meaning with these choices, so a figure of one cannot be read without them.
"""

import math
from collections.abc import Collection

from bayesfig.models.proportion import ProportionProblem
from bayesfig.models.regression.problem import RegressionProblem
from bayesfig.plotting.canvas import Canvas
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.language import _
from bayesfig.text.names import UNLABELLED, Names
from bayesfig.text.numbers import grouped

LINE_HEIGHT = 0.2  # inches
LINE_LENGTH = 60  # characters that fit across a single plot


def chance_of_success(model: BoundModel) -> str:
    """Return a label such as P(status = case), for a model that names the outcome that counts."""
    if model.problem.binary:
        return model.mean_label
    problem = model.problem
    return f"P({model.level_label(problem.outcome_column, problem.success)})"  # The data are a count of that outcome.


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


def outcome_phrase(model: BoundModel) -> str:
    """Say which of two outcomes counts, or which category is the reference, or nothing if there is no such choice."""
    problem = model.problem
    if isinstance(problem, RegressionProblem) and problem.categories and not problem.family.ordered:
        return _(
            "Odds are against {outcome} = {level}",
            outcome=model.outcome_label,
            level=model.level_label(problem.outcome, problem.categories[0]),
        )
    if model.problem.success is None:
        return ""
    if isinstance(model.problem, ProportionProblem):
        return f"{model.parameter_label('p')} = {chance_of_success(model)}"
    return _("Model of {probability}", probability=chance_of_success(model))


def baseline_phrase(model: BoundModel, said: Collection[str] = ()) -> str:
    """Say which level is the baseline of each factor but those in `said`, or nothing if that leaves none."""
    if not isinstance(model.problem, RegressionProblem):
        return ""
    levels = []
    for factor, level in model.problem.baselines.items():
        if factor not in said:
            levels.append(model.display_names.setting(factor, level))
    if not levels:
        return ""
    return _("Baseline: {levels}", levels=", ".join(levels))


def sentences(*phrases: str) -> str:
    """Join those of these phrases that are not empty."""
    return ". ".join(phrase for phrase in phrases if phrase)


def coding(model: BoundModel, names: list[str]) -> str:
    """Say what a reader must know of the coding, beyond their labels, to make sense of these parameters."""
    problem = model.problem
    if not isinstance(problem, RegressionProblem) or set(names).isdisjoint(problem.structure.fixed.names):
        return outcome_phrase(model)
    # A contrast's own label, such as "arm: high vs low", names its baseline, unless the config replaces it.
    unlabelled = [name for name in names if name not in model.model.labels]
    said = []
    for name in unlabelled:
        said += model.display_names.compared_factors(name)
    return sentences(outcome_phrase(model), baseline_phrase(model, said))


def key_coding(canvas: Canvas, model: BoundModel, names: list[str]) -> None:
    """Put the coding of these parameters in the canvas's legend, where no `xlabel` or `title` can replace it."""
    text = coding(model, names)
    if text:
        canvas.key(None, text)


def coding_height(model: BoundModel, names: list[str]) -> float:
    """Return the inches to add to a figure's height for `key_coding`."""
    lines = math.ceil(len(coding(model, names)) / LINE_LENGTH)
    return LINE_HEIGHT * lines
