"""A regression's parameters in words, for the rows of a table and the labels of a figure."""

from itertools import combinations

from bayesfig.models.regression.families import Auxiliary
from bayesfig.models.regression.linear_predictor import LinearPredictor
from bayesfig.models.regression.structure import Structure
from bayesfig.models.regression.terms.groups import GroupEffects
from bayesfig.text.labels import literal
from bayesfig.text.language import _
from bayesfig.text.names import Names
from bayesfig.text.numbers import separated


def spelt_out(structure: Structure, name: str, outcome: str, names: Names, as_ratio: bool = False) -> str:
    """Return a parameter's label, given the outcome's name. `as_ratio`, it is no longer on its link's scale.

    So `sigma_arm[T.high]` becomes "log(sigma), arm: high vs placebo", and `threshold[1]` "threshold: low | medium".
    """
    family = structure.family
    if structure.thresholds and name in structure.thresholds.names:
        below = structure.thresholds.names.index(name)
        lower, upper = (names.level(outcome, level) for level in family.levels[below : below + 2])
        return _("threshold: {lower} | {upper}", lower=lower, upper=upper)
    # The first linear predictor comes last, as its prefix may be empty.
    for predictor in reversed(structure.predictors):
        own = name.removeprefix(predictor.prefix)
        if not name.startswith(predictor.prefix) or not (label := _in_words(own, predictor, names)):
            continue
        if own in predictor.fixed.conditions:
            settings = [names.setting(*condition) for condition in predictor.fixed.conditions[own]]
            label = _("{term}, at {settings}", term=label, settings=separated(*settings))
        if not predictor.prefix:
            return label
        if family.has_levels:
            level = family.levels[structure.predictors.index(predictor) + 1]
            return f"{names.setting(outcome, level)}, {label}"
        parameter = family.auxiliary[family.auxiliary_names.index(predictor.parameter)]
        if as_ratio:
            return f"{label} ({auxiliary_label(parameter)})"
        return f"{parameter.link.name}({auxiliary_label(parameter)}), {label}"
    if name in family.auxiliary_names:
        return auxiliary_label(family.auxiliary[family.auxiliary_names.index(name)])
    return names.coefficient(name)


def auxiliary_label(parameter: Auxiliary) -> str:
    """Return the label of a family's own parameter. Only sigma is well enough known by its name."""
    if parameter.name == "sigma":
        return parameter.name
    return _(parameter.meaning)


def _in_words(own: str, predictor: LinearPredictor, names: Names) -> str:
    """Return the words for a parameter that is named without the prefix, or nothing if it is not this predictor's."""
    if own in predictor.fixed.priors:
        return names.coefficient(own)
    for term in predictor.pooled:
        if isinstance(term, GroupEffects):
            if label := _of_groups(own, term, names):
                return label
        elif own in term.priors:
            return _("sd of {term}", term=names.coefficient(own.removeprefix("sd(").removesuffix(")")))
    if own in predictor.own_names:
        return literal(own)
    return ""


def _of_groups(own: str, term: GroupEffects, names: Names) -> str:
    """Return the words for a group's effect, an sd or a correlation, or nothing if the name is none of this term's."""
    grouping = names.grouping(term.grouping.name)
    for variable, column in zip(term.variables, term.source.names, strict=True):
        if own.startswith(f"{variable}[") and own.endswith("]"):
            group = f"{grouping} {names.group(term.grouping.name, own[len(variable) + 1 : -1])}"
            if term.only_intercepts:
                return _("{group}, deviation", group=group)
            return _("{group}, deviation in {term}", group=group, term=names.coefficient(column, alone=False))
    if own not in term.priors:
        return ""
    columns = [names.coefficient(name, alone=False) for name in term.source.names]
    meanings = [_("sd of {term} by {group}", term=column, group=grouping) for column in columns]
    for first, second in combinations(columns, 2):
        meanings.append(_("correlation of {first} and {second} by {group}", first=first, second=second, group=grouping))
    return meanings[list(term.priors).index(own)]
