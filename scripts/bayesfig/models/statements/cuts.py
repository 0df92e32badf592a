"""Truncating a prior to the range that its parameter's use requires, as books do with `sigma ~ cauchy(0, 1)`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bayesfig.core.errors import UserError
from bayesfig.models.statements import checks, forms
from bayesfig.models.statements.formulas import Constant, Member, Quantity
from bayesfig.models.statements.graph import Graph, Unknown
from bayesfig.models.statements.laws import RANGES, Single
from bayesfig.models.statements.names import located
from bayesfig.text.language import _

ENDS = ("lower", "upper")


def cut_to_uses(graph: Graph) -> Graph:
    """Return the model with each prior cut to the range of every argument that its parameter is by itself."""
    steps = {step.name: step for step in graph.steps}
    for name, use, needed in _uses(graph):
        unknown = steps[name]
        assert isinstance(unknown, Unknown)
        with located(unknown.statement):
            steps[name] = _cut(unknown, use, needed)
    return replace(graph, steps=tuple(steps.values()))


def _uses(graph: Graph) -> Iterator[tuple[str, str, tuple[float, float]]]:
    """Yield a parameter's name, a use of all its levels as an argument, and the range of that argument."""
    sizes = {unknown.name: unknown.size for unknown in graph.unknowns}
    for random in graph.randoms():
        for formula, argument, constraint in random.law.arguments:
            if not isinstance(formula, Quantity | Member) or formula.name not in sizes:
                continue
            levels_used = 1
            if isinstance(formula, Member):
                levels_used = len(np.unique(random.inputs[formula]))
            if levels_used == sizes[formula.name]:
                yield (
                    formula.name,
                    _(
                        "the {argument} of {distribution}",
                        argument=argument.removeprefix("a "),
                        distribution=random.law.span,
                    ),
                    RANGES[constraint],
                )


def _cut(unknown: Unknown, use: str, needed: tuple[float, float]) -> Unknown:
    """An end that follows another parameter is the writer's own, and is left alone."""
    low, high = unknown.bounds
    is_past = (low < needed[0], high > needed[1])
    follows = checks.ends_follow_parameters(unknown.law, unknown.inputs)
    ends = {key: needed[side] for side, key in enumerate(ENDS) if is_past[side] and not follows[side]}
    if not ends:
        return unknown

    law = unknown.law
    if high <= needed[0] or low >= needed[1]:
        raise law.span.error(f"'{unknown.name}' is {use}, so it cannot lie between {low:g} and {high:g}")
    # With parents, a cut would change what the data say about those, so it is for the writer to choose.
    if unknown.parents or not isinstance(law, Single):
        raise _needs_ends(unknown, use, ends)
    if not all(isinstance(getattr(law, key), Constant | None) for key in ends):
        raise _needs_ends(unknown, use, ends)
    law = replace(law, **{key: Constant(law.span, end) for key, end in ends.items()})  # type: ignore[arg-type]
    if not law.proper and law.lower and law.upper:
        law = Single(law.span, forms.FORMS["uniform"], (law.lower, law.upper))
    return replace(unknown, law=law, bounds=checks.outer_bounds(law, unknown.inputs), cut_for=use)


def _needs_ends(unknown: Unknown, use: str, ends: dict[str, float]) -> UserError:
    keywords = " and ".join(f"{key}={end:g}" for key, end in ends.items())
    return unknown.law.span.error(
        f"'{unknown.name}' is {use}, but this prior has values that it cannot take there. "
        f"Truncate it with {keywords}, or use a link, as in `log(sigma) = ...` or `logit(p) = ...`"
    )
