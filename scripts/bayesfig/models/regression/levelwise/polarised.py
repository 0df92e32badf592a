"""Groupings whose levels mostly lie at either end of the outcome's range, as when each is all 0 or all 1.

Their sd is large, and each such level's posterior is half of its wide prior, cut off by a steep wall. A Hamiltonian
path needs many short steps between those walls. Sampling level by level does not, and is several times as quick.
"""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.regression.levelwise.layout import MOST_DENSE_EFFECTS
from bayesfig.models.regression.merging import has_known_terms
from bayesfig.models.regression.separation import at_limits
from bayesfig.models.regression.structure import Structure
from bayesfig.models.regression.terms.groups import GroupEffects

# With fewer levels, the sd stays small enough for Hamiltonian paths.
FEWEST_LEVELS = 20


def has_polarised_groups(structure: Structure) -> bool:
    """Return whether a grouping is polarised, and large enough for its levels to be updated one by one."""
    if not has_known_terms(structure):
        return False
    terms = [(predictor, term) for predictor in structure.predictors for term in predictor.pooled]
    groups = [(predictor, term) for predictor, term in terms if isinstance(term, GroupEffects)]
    most_levels = max((len(term.levels) for _, term in groups), default=0)
    for predictor, term in groups:
        levels = len(term.levels)
        is_large = levels > MOST_DENSE_EFFECTS or FEWEST_LEVELS <= levels == most_levels
        if is_large and _is_polarised(term.members, *at_limits(structure, predictor)):
            return True
    return False


def _is_polarised(members: Array, is_lowest: Array, is_highest: Array) -> bool:
    """Return whether more levels lie wholly at each end than at neither. The arguments are (row,).

    One end is not enough: rare events leave most levels all 0 whatever the sd.
    """
    is_all_lowest = np.bincount(members, ~is_lowest) == 0
    is_all_highest = np.bincount(members, ~is_highest) == 0
    low = np.count_nonzero(is_all_lowest & ~is_all_highest)
    high = np.count_nonzero(is_all_highest & ~is_all_lowest)
    mixed = np.count_nonzero(~is_all_lowest & ~is_all_highest)
    return bool(mixed < min(low, high))
