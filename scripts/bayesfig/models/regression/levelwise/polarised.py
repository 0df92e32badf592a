"""Groupings whose levels mostly lie at either end of the outcome's range, as when each is all 0 or all 1.

Where their sd is large, each such level's posterior is half of its wide prior, cut off by a steep wall. A Hamiltonian
path needs many short steps between those walls, so sampling level by level is the quicker.
"""

from collections.abc import Iterator

import numpy as np

from bayesfig.inference.target import Target
from bayesfig.models.regression.levelwise.layout import large_groupings
from bayesfig.models.regression.linear_predictor import LinearPredictor
from bayesfig.models.regression.merging import has_known_terms
from bayesfig.models.regression.separation import levels_at_limits
from bayesfig.models.regression.structure import Structure
from bayesfig.models.regression.terms.fixed import INTERCEPT
from bayesfig.models.regression.terms.groups import GroupEffects

# Hamiltonian paths do as well with fewer levels at the ends than this, or with a smaller sd at the mode.
FEWEST_AT_ENDS = 20
LEAST_SD = 2.0


def is_polarised(structure: Structure, target: Target) -> bool:
    """Return whether some grouping is polarised, with a large sd at the target's first mode."""
    if not has_known_terms(structure):
        return False
    sds = list(_polarised_sds(structure))
    if not sds:
        return False
    at_mode = structure.unpack(target.to_parameters(target.modes[0].centre[None]))
    return any(at_mode[name].item() > LEAST_SD for name in sds)


def _polarised_sds(structure: Structure) -> Iterator[str]:
    """Yield the name of the intercepts' sd in each polarised grouping whose levels would be updated one by one."""
    pooled = [(index, term) for index, predictor in enumerate(structure.predictors) for term in predictor.pooled]
    for index, terms in large_groupings(pooled, len(structure.observations.y)):
        predictor = structure.predictors[index]
        for term in terms:
            if term.source.names[0] == INTERCEPT and _lie_at_both_ends(structure, predictor, term):
                yield predictor.prefix + term.sds[0]


def _lie_at_both_ends(structure: Structure, predictor: LinearPredictor, term: GroupEffects) -> bool:
    """Return whether more levels lie wholly at each end than at neither. The term's first column is its intercept.

    One end is not enough, as rare events leave most levels all 0 whatever the sd. Nor does a level of one trial count.
    """
    rows = structure.observations
    trials = rows.size if rows.weights is None else rows.size * rows.weights
    could_be_mixed = np.bincount(term.members, trials[:, 0]) > 1
    is_all_lowest, is_all_highest = levels_at_limits(structure, predictor, term, 0)
    low = np.count_nonzero(could_be_mixed & is_all_lowest & ~is_all_highest)
    high = np.count_nonzero(could_be_mixed & is_all_highest & ~is_all_lowest)
    mixed = np.count_nonzero(could_be_mixed & ~is_all_lowest & ~is_all_highest)
    return bool(mixed < min(low, high) and low + high >= FEWEST_AT_ENDS)
