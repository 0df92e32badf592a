"""What follows from the size of a regression's terms: its sampler, whose effects are thinned, and what is too much."""

from bayesfig.core import limits
from bayesfig.models.regression.merging import has_known_terms
from bayesfig.models.regression.structure import Structure
from bayesfig.models.regression.terms.groups import GroupEffects

# With normal noise, the dense sampler is the slower past this many levels in all.
FEWEST_LEVELS = 300
# It takes the cube of the parameters to find a mode, so it stops at this many.
MOST_DENSE_PARAMETERS = 1_100


def has_many_groups(structure: Structure) -> bool:
    """Return whether a regression has enough groups to be sampled level by level."""
    levels = sum(len(term.levels) for term in _group_terms(structure))
    if not levels or not has_known_terms(structure):
        return False
    if len(structure.parameters) > MOST_DENSE_PARAMETERS:
        return True
    return levels > FEWEST_LEVELS and structure.has_normal_noise


def thinned_variables(structure: Structure) -> set[str]:
    """Return the names of the vectors of effects that are too long to be kept at every draw."""
    names: set[str] = set()
    for predictor in structure.predictors:
        for term in predictor.pooled:
            levels = len(term.levels)
            if levels > limits.UNTHINNED_LEVELS or levels * len(term.vectors) > limits.UNTHINNED_EFFECTS:
                names.update(predictor.named(term.vectors))
    return names


def enforce_limits(structure: Structure) -> None:
    """Refuse more effects than memory can hold the draws of, or than can be integrated out of so many coefficients."""
    effects = sum(len(term.levels) * len(term.vectors) for term in _group_terms(structure))
    limits.enforce(effects, limits.GROUP_EFFECTS, "effects of groups in all", "formula")
    coefficients = sum(len(predictor.fixed.names) for predictor in structure.predictors)
    most = int((limits.EFFECTS_BY_SQUARED_COEFFICIENTS / max(effects, 1)) ** 0.5)
    limits.enforce(coefficients, most, f"coefficients beside {effects:,} effects of groups", "formula")


def _group_terms(structure: Structure) -> list[GroupEffects]:
    terms = [term for predictor in structure.predictors for term in predictor.pooled]
    return [term for term in terms if isinstance(term, GroupEffects)]
