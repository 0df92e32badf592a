"""A regression in "~" notation."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from bayesfig.core.arrays import spread
from bayesfig.models.notation import Node, prior_node
from bayesfig.models.regression.families import Auxiliary
from bayesfig.models.regression.linear_predictor import LinearPredictor
from bayesfig.models.regression.observations import KnownColumns
from bayesfig.models.regression.structure import Structure
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.summaries import Marginal
from bayesfig.text.language import _
from bayesfig.text.names import Names

# A glyph of weighted rows goes by this many of their observations.
GLYPH_ROWS = 10_000


def describe(structure: Structure, known: KnownColumns, outcome: str, meaning: str, names: Names) -> Node:
    """Return the regression as a tree. Its root is the outcome, which has this label for its meaning."""
    structure = structure.with_free_baseline
    family = structure.family
    has_errors = "se" in known.expressions
    arguments = family.arguments(has_errors)
    sums = _sums(structure, names)
    if "offset" in known.expressions:
        sums[""].append(Node("o_i", names.coefficient(known.expressions["offset"].label), term="o_i"))

    if family.has_levels:
        return _with_levels(structure, sums, meaning, [names.level(outcome, level) for level in family.levels])

    parents = [Node(family.symbol, link=family.link.name, parents=tuple(sums[""]), repeated=True)]
    for parameter in family.auxiliary:
        if parameter.name in sums:
            by_row = f"{parameter.symbol}_i"
            arguments = re.sub(re.escape(parameter.symbol) + r"(?![a-zA-Z_])", r"\g<0>_i", arguments)
            terms = tuple(sums[parameter.name])
            parents.append(
                Node(
                    by_row,
                    names.meaning(parameter.name, _(parameter.meaning)),
                    link=parameter.link.name,
                    parents=terms,
                    repeated=True,
                )
            )
        elif not (has_errors and parameter.name == family.residual_scale):
            parents.append(
                prior_node(
                    parameter.symbol,
                    names.meaning(parameter.name, _(parameter.meaning)),
                    structure.priors[parameter.name],
                )
            )
    if structure.observations.censored is not None:
        meaning = _("{outcome}, before censoring", outcome=meaning)
    return Node("y_i", meaning, family.title, arguments, _glyph(structure), tuple(parents), repeated=True)


def _with_levels(structure: Structure, sums: dict[str, list[Node]], meaning: str, levels: list[str]) -> Node:
    """Return the tree of a rating, with its thresholds, or of unordered levels, with the log odds of each."""
    family = structure.family
    title = family.title
    arguments = family.arguments(known_scale=False)
    parents = [Node(family.symbol, parents=tuple(sums[""]), repeated=True)]
    if structure.thresholds:
        title += family.link.name.capitalize()
        about = _("thresholds, in order")
        symbol = r"\theta"
        if structure.thresholds.centre:
            about = _("thresholds, in order, at the predictors' centre")
            symbol = r"\tilde{\theta}"
        arguments = arguments.replace(r"\theta", symbol)
        parents.append(prior_node(f"{symbol}_k", about, structure.thresholds.prior))
    else:
        for parameter in family.auxiliary:
            parents.append(Node(parameter.symbol, parents=tuple(sums[parameter.name]), repeated=True))
        meanings = [_("log odds of {level} vs {reference}", level=level, reference=levels[0]) for level in levels[1:]]
        if len(parents) == len(family.levels):
            parents.insert(0, parents.pop())
            meanings = [_("log weight of {level}", level=level) for level in levels]
        parents = [replace(node, meaning=about) for node, about in zip(parents, meanings, strict=True)]
    return Node("y_i", meaning, title, arguments, _glyph(structure), tuple(parents), repeated=True)


def _sums(structure: Structure, names: Names) -> dict[str, list[Node]]:
    """Return the summands of each linear predictor, by the parameter that it predicts."""
    marks: Iterator[str] = map(str, count(1))
    if sum(len(predictor.pooled) for predictor in structure.predictors) == 1:
        marks = iter([""])
    sums = {}
    for predictor in structure.predictors:
        own = _without_prefix(names, predictor.prefix)
        summands = predictor.fixed.nodes(
            _superscript(structure, predictor), own, all_centred=_has_centred_thresholds(structure)
        )
        for term in predictor.pooled:
            summands += term.nodes(next(marks), own)
        sums[predictor.parameter] = summands
    return sums


def _without_prefix(names: Names, prefix: str) -> Names:
    """Return the labels of one linear predictor's parameters, by the names that its terms know."""
    own = {name.removeprefix(prefix): label for name, label in names.parameters.items() if name.startswith(prefix)}
    return replace(names, parameters=own)


def _has_centred_thresholds(structure: Structure) -> bool:
    return bool(structure.thresholds and structure.thresholds.centre)


def _superscript(structure: Structure, predictor: LinearPredictor) -> str:
    """Return what marks a linear predictor's coefficients: its level's number, its parameter's symbol or nothing."""
    if not predictor.prefix:
        return ""
    if structure.family.has_levels:
        # A baseline's linear predictor comes after the last level's.
        return str((structure.predictors.index(predictor) + 1) % len(structure.family.levels) + 1)
    return structure.family.auxiliary[structure.family.auxiliary_names.index(predictor.parameter)].symbol


def _glyph(structure: Structure) -> Marginal:
    """Return the family at the data's own level, with its other parameters at typical values."""
    typical = [_typical(structure, parameter) for parameter in structure.family.auxiliary]
    rows = structure.observations
    if rows.weights is not None:
        rows = rows[np.searchsorted(np.cumsum(rows.weights), spread(rows.count, GLYPH_ROWS), side="right")]
    return structure.family.glyph(rows.y, rows.size, typical)


def _typical(structure: Structure, parameter: Auxiliary) -> float:
    """Return the parameter's prior median, if it has a proper prior of its own."""
    prior = structure.auxiliary_priors.get(parameter.name)
    if isinstance(prior, Distribution) and prior.proper:
        return float(prior.quantile(0.5))
    if isinstance(prior, float | int):
        return prior
    return parameter.typical
