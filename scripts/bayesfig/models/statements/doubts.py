"""Models that can be fitted, but may not be what was meant. The likely slips are refused, and the rest get a note."""

from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np

from bayesfig.core.arrays import Array, generator
from bayesfig.core.errors import nearest
from bayesfig.inference.bounds import Bounds
from bayesfig.models.statements.formulas import SEPARATOR, Formula, Member, quantities_in, walk
from bayesfig.models.statements.graph import Graph, Observation, Random, Unknown
from bayesfig.models.statements.names import Names, located
from bayesfig.text.language import _
from bayesfig.text.numbers import localised

# A name that is this like a column, by difflib's measure, is taken for a misspelling of it: one slip in four letters.
SAME_NAME = 0.75
# Weights are tried at this many values of the parameters, each between ±TRIAL_RANGE on the real line.
TRIAL_POINTS = 8
TRIAL_RANGE = 4.0
# Weights such as 0.33, 0.33 and 0.33 sum to 1, but for rounding.
ROUNDING = 0.011
# BUGS writes a vague normal with a precision of this or less.
VAGUE_PRECISION = 0.001


def notes(graph: Graph, names: Names) -> list[str]:
    """Return what a reader should know of how the statements were understood, or refuse what must be a slip."""
    found: list[str] = []
    for observation in graph.observations:
        with located(observation.statement):
            found += _of_outcome(observation)
    informed = graph.ancestors([name for observation in graph.observations for name in observation.parents])
    for unknown in graph.unknowns:
        if unknown.name not in informed:
            with located(unknown.statement):
                found += _of_uninformed(unknown, informed, graph, names)
        found += _of_precision(unknown)
        if unknown.cut_for:
            low, high = unknown.bounds
            found.append(
                _(
                    "'{name}' is {use}, so its prior is cut to between {lower} and {upper}.",
                    name=unknown.name,
                    use=unknown.cut_for,
                    lower=localised(f"{low:g}"),
                    upper=localised(f"{high:g}"),
                )
            )
    for random in graph.randoms():
        for weights in random.law.weight_sets:
            with located(random.statement):
                found += _of_weights(weights, random, graph)
    return [*found, *_of_indices(graph)]


def _of_outcome(observation: Observation) -> Iterator[str]:
    name = observation.name
    if not observation.parents:
        raise observation.statement.left.span.error(
            f"'{name}' is in the data, so this observes it, but {observation.law.span} has no parameter to fit. "
            "If this is a parameter's prior, give the parameter a name that no column has"
        )
    if observation.categories:
        yield _(
            "The categories of '{name}' are taken in this order: {categories}.",
            name=name,
            categories=", ".join(observation.categories),
        )


def _of_uninformed(unknown: Unknown, informed: set[str], graph: Graph, names: Names) -> Iterator[str]:
    """No outcome depends on this parameter. That may be meant, as for a prediction."""
    name = unknown.name
    span = unknown.statement.left.span
    if not unknown.law.proper:
        raise span.error(f"no outcome depends on '{name}' and its prior is flat, so the posterior is improper")
    if not names.columns:
        return
    formulas = [formula for step in graph.steps for formula in step.formulas]
    is_used = name in quantities_in([*formulas, *graph.by_row.values()])
    if not graph.observations:
        if is_used and any(each.name not in quantities_in(formulas) for each in graph.unknowns):
            return  # One that no statement uses is more likely the outcome that was meant.
        message = f"no statement has a column on its left, so the data would be ignored. '{name}' is not one"
        raise span.error(message + _suggestion(nearest(name, names.columns)))

    parameters = {each.name for each in graph.unknowns}
    sources = graph.ancestors(unknown.parents) & parameters
    if not is_used and not sources:
        raise span.error(f"no statement uses '{name}'. Remove it, or check its spelling where it should be used")
    if not is_used:
        unread = {column.casefold(): column for column in names.columns if column not in names.columns_read()}
        alike = get_close_matches(name.casefold(), unread, n=1, cutoff=SAME_NAME)
        if alike or not sources <= informed:
            message = f"'{name}' is not a column, so it would be a parameter, and no statement uses it"
            raise span.error(message + _suggestion(nearest(name, unread.values())))
    if sources & informed:
        yield _(
            "'{name}' is not a column and no outcome depends on it, so it is a prediction from {distribution}.",
            name=name,
            distribution=unknown.law.span,
        )
    else:
        yield _("No outcome depends on '{name}', so it keeps its prior.", name=name)


def _of_precision(unknown: Unknown) -> Iterator[str]:
    """A precision that is copied as an sd turns a vague prior into one that no data can move."""
    prior = unknown.law.fixed
    if prior is None or prior.name != "normal":
        return
    mean, sd = prior.values
    if mean == 0 and sd <= VAGUE_PRECISION:
        yield (
            _(
                "The prior of '{name}' has an sd of {sd}, which holds it near 0. "
                "If that is a precision, as in JAGS and BUGS, write normal(0, {implied}).",
                name=unknown.name,
                sd=localised(f"{sd:g}"),
                implied=localised(f"{sd ** (-0.5):.4g}"),
            )
        )


def _suggestion(column: str | None) -> str:
    if column is None:
        return ""
    return f"; did you mean the column '{column}'?"


def _of_weights(weights: tuple[Formula, ...], random: Random, graph: Graph) -> Iterator[str]:
    """Weights are divided by their sum. If each looks like a probability, a reader would take it for its share."""
    evaluate = random.evaluation(graph.unpack(_trial_vectors(graph)))
    with np.errstate(all="ignore"):
        values = np.array(np.broadcast_arrays(*map(evaluate, weights)), float)
        is_off = np.abs(values.sum(axis=0) - 1) > ROUNDING
    if not is_off.any():
        return
    written = ", ".join(str(weight.span) for weight in weights)
    if np.all((values >= 0) & (values < 1)):
        raise random.law.span.error(
            f"its probabilities ({written}) do not sum to 1. For two, write w and 1 - w; "
            "for three, w, (1 - w) * v and (1 - w) * (1 - v)"
        )
    yield _(
        "For '{name}', the weights ({weights}) are divided by their sum, so none is itself a probability.",
        name=random.name,
        weights=written,
    )


def _trial_vectors(graph: Graph) -> Array:
    """Return (point, parameter) vectors within the bounds, in which each parameter is both low and high."""
    free = np.linspace(-TRIAL_RANGE, TRIAL_RANGE, TRIAL_POINTS)[:, None] * np.ones(graph.size)
    bounds = Bounds([unknown.bounds for unknown in graph.unknowns for _ in range(unknown.size)])
    return bounds.constrain(generator(0).permuted(free, axis=0))


def _of_indices(graph: Graph) -> Iterator[str]:
    """Say where a quantity is read only by other columns than its own, whose levels may match by chance."""
    formulas = [formula for vertex in (*graph.steps, *graph.observations) for formula in vertex.formulas]
    members = [formula for formula in walk(formulas) if isinstance(formula, Member)]
    for step in graph.steps:
        own = step.statement.columns
        uses = [member for member in members if member.name == step.name]
        if uses and all(set(member.columns) - set(own) for member in uses):
            yield _(
                "'{name}' has the levels of {columns}, but is read as {use}.",
                name=step.name,
                columns=SEPARATOR.join(own),
                use=uses[0].span,
            )
