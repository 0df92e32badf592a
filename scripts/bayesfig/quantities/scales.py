"""The scale that each of a regression's quantities is on, and whether its exponential is a ratio."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from bayesfig.models.regression.linear_predictor import LinearPredictor
from bayesfig.models.regression.problem import RegressionProblem
from bayesfig.models.regression.terms.fixed import INTERCEPT
from bayesfig.models.regression.terms.groups import GroupEffects
from bayesfig.quantities.derived import Derivation
from bayesfig.quantities.derived.definition import QuantitySet
from bayesfig.quantities.derived.expressions import WrittenQuantity
from bayesfig.text.language import N_, _

# No predictor can change one column of a basis and leave the others, so its coefficient compares nothing.
BASIS = re.compile(r"(^|:)(bs|cc|cr|cs|poly|s)\(")
OF_LOGGED_OUTCOME = N_("ratio of geometric means")
ROUNDING_ERROR = 1e-9


@dataclass(frozen=True)
class Scale:
    """Quantities with the same `name`, such as "correlations", can share an axis.

    `ratio` says what the quantity's exponential is, if that is a ratio, or what it is itself if it `is_ratio`.
    `is_level` marks a coefficient that is the linear predictor's value somewhere, and not a change in it.
    """

    name: str
    of_coefficients: bool = False
    ratio: str = ""
    is_ratio: bool = False
    is_level: bool = False


def scales_of(problem: RegressionProblem, derivation: Derivation) -> dict[str, Scale]:
    """Return the scale of each parameter and derived quantity, by name."""
    scales = {parameter.name: Scale(parameter.variable) for parameter in problem.parameters}
    if problem.structure.thresholds:
        scales |= dict.fromkeys(problem.structure.thresholds.names, Scale(_("thresholds")))
    for predictor in problem.structure.predictors:
        found = _of_predictor(predictor, problem)
        scales |= {name: scale for name, scale in found.items() if name in scales}

    for name, weights in _linear_combinations(derivation).items():
        if weights.keys() <= scales.keys():
            scales[name] = _of_combination(name, weights, scales)
    for name, definition in derivation.definitions.items():
        if isinstance(definition, QuantitySet):
            scales |= dict.fromkeys(definition.parts, _of_set(name, definition, problem))
        else:
            scales.setdefault(name, Scale(name))
    return scales


def _of_predictor(predictor: LinearPredictor, problem: RegressionProblem) -> dict[str, Scale]:
    change = _of_changes(predictor, problem)
    level = replace(change, is_level=True)
    fixed = predictor.fixed
    scales: dict[str, Scale] = {}
    for term, columns in fixed.terms.items():
        scale = change
        if term == INTERCEPT:
            name = _("Intercept")
            if problem.categories:
                name = _("intercepts")
            elif predictor.parameter:
                name = _("{parameter}'s intercept", parameter=problem.spelt_out(predictor.parameter))
            scale = Scale(name, ratio=change.ratio, is_level=True)
        elif (fixed.matrix[:, columns].sum(axis=1) == 1).all():  # as in y ~ 0 + group
            scale = level
        elif BASIS.search(term):
            scale = replace(change, ratio="")
        scales |= {fixed.names[column]: scale for column in columns}

    for pooled in predictor.pooled:
        if not isinstance(pooled, GroupEffects):
            scales |= dict.fromkeys(pooled.priors, Scale(_("sds of smooths")))
            continue
        scales |= dict.fromkeys(pooled.sds, Scale(_("group sds")))
        scales |= dict.fromkeys(pooled.correlations, Scale(_("correlations")))
        own = Scale(_("group effects"), ratio=change.ratio)
        for variable, levels in pooled.vectors.items():
            scales |= {f"{variable}[{each}]": own for each in levels}
    return predictor.named(scales)


def _of_changes(predictor: LinearPredictor, problem: RegressionProblem) -> Scale:
    """Return the scale of a predictor's slopes. The log odds of all of an outcome's categories share one."""
    family = problem.family
    if predictor.parameter and not problem.categories:
        link = family.auxiliary[family.auxiliary_names.index(predictor.parameter)].link
        label = problem.spelt_out(predictor.parameter)
        ratio = _("ratio of {parameter}", parameter=label)
        if not link.multiplicative:
            ratio = link.ratio
        return Scale(_("{parameter}'s slopes", parameter=label), of_coefficients=True, ratio=ratio)
    ratio = family.ratio
    if _is_logged(problem) and family.link.is_identity:
        ratio = OF_LOGGED_OUTCOME
    return Scale(_("coefficients"), of_coefficients=True, ratio=ratio)


def _linear_combinations(derivation: Derivation) -> dict[str, dict[str, float]]:
    """Return the weight of each term in those derived quantities that are weighted sums. Each follows its terms."""
    combinations = {}
    for name in derivation.order:
        definition = derivation.definitions[name]
        if isinstance(definition, WrittenQuantity) and (weights := definition.linear_weights()):
            combinations[name] = weights
    return combinations


def _of_combination(name: str, weights: Mapping[str, float], scales: Mapping[str, Scale]) -> Scale:
    """A weighted sum of slopes is a slope, and so is a difference between levels."""
    terms = [scales[term] for term in weights]
    net_level = sum(weight for term, weight in weights.items() if scales[term].is_level)
    ratios = {term.ratio for term in terms}
    if abs(net_level) > ROUNDING_ERROR or any(term.is_ratio for term in terms):
        return Scale(name)
    if len({(term.name, term.ratio) for term in terms}) == 1 and terms[0].of_coefficients:
        return replace(terms[0], is_level=False)
    if len(ratios) == 1:
        return Scale(name, ratio=terms[0].ratio)
    return Scale(name)


def _of_set(name: str, quantities: QuantitySet, problem: RegressionProblem) -> Scale:
    if quantities.measure == "ratio":
        return Scale(name, ratio=N_("ratio"), is_ratio=True)
    if quantities.measure == "odds_ratio":
        return Scale(name, ratio=N_("odds ratio"), is_ratio=True)
    if quantities.measure and _is_logged(problem) and not quantities.original_scale:
        return Scale(name, ratio=OF_LOGGED_OUTCOME)
    return Scale(name)


def _is_logged(problem: RegressionProblem) -> bool:
    return problem.transform is not None and problem.transform.log_per_unit is not None
