"""Finding out, before sampling, what the data cannot determine."""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.models.regression import least_squares, noise
from bayesfig.models.regression.families.ordinal import THRESHOLD
from bayesfig.models.regression.frequencies import at_most_twice
from bayesfig.models.regression.linear_predictor import LinearPredictor
from bayesfig.models.regression.separation import levels_at_limits, separating
from bayesfig.models.regression.structure import Structure
from bayesfig.models.regression.terms.fixed import INTERCEPT
from bayesfig.models.regression.terms.groups import GroupEffects
from bayesfig.models.regression.terms.pooled import PooledTerm
from bayesfig.text.labels import series
from bayesfig.text.language import _

ADVICE = "so with flat priors the posterior is improper. Replace `flat` with a proper prior, such as normal(0, 2.5)"
# The likelihood of an sd falls as sd^-n with n degrees of freedom, so a flat prior needs this many.
FEWEST_DEGREES_OF_FREEDOM = 2
# Coefficients run off together if their speeds differ by less than this share, which is above the solver's error.
SAME_SPEED = 1e-4


def refuse_improper(structure: Structure, outcome: str) -> None:
    """Raise a `UserError` if the posterior is improper. `outcome` is the outcome's name."""
    flat = [name for name in _free_coefficients(structure) if _is_flat(structure, name)]
    if flat:
        _refuse_flat_shapes(structure, flat)
        _refuse_unbounded_coefficients(structure, flat)
    for name, degrees_of_freedom in _degrees_of_freedom(structure, flat).items():
        if _is_flat(structure, name) and degrees_of_freedom < FEWEST_DEGREES_OF_FREEDOM:
            raise UserError(f"the data cannot rule out an infinite {name}, {ADVICE}", "priors", name)
    repeated = at_most_twice(structure)
    noise.refuse_exact_fit(repeated, outcome)
    noise.refuse_undetermined_split(repeated)


def notes(structure: Structure) -> list[str]:
    """Return a sentence on each thing that only the priors determine."""
    free = _free_coefficients(structure)
    found = []
    tied = _tied(structure, free)
    if len(tied) == 1:
        found.append(_("The data say nothing of {parameters}; only its prior does.", parameters=_listed(tied)))
    elif tied:
        found.append(_("The data cannot tell {parameters} apart; only their priors do.", parameters=_listed(tied)))
    # A threshold that runs off by itself is beside a level that nobody chose, which has a note of its own.
    separated = [
        name for name in _by_level(structure, separating(structure, free)) if name not in _thresholds(structure)
    ]
    if separated:
        intercepts = [predictor.prefix + INTERCEPT for predictor in structure.predictors]
        slopes = [name for name in separated if name not in intercepts]
        found.append(
            _(
                "There is separation: {parameters} can predict some outcomes perfectly. "
                "The data bound such an effect on one side only, so its size depends on its prior.",
                parameters=_listed(slopes or separated),
            )
        )
    found += noise.notes(at_most_twice(structure))
    for predictor in structure.predictors:
        for term in predictor.terms:
            found += term.notes
    return list(dict.fromkeys(found))


def _by_level(structure: Structure, speeds: dict[str, float]) -> list[str]:
    """Return the names of what runs off at these `speeds`.

    Where most of a factor's contrasts run off together, it is really the baseline that does, with any others.
    """
    names = list(speeds)
    for predictor in structure.predictors:
        for contrasts in predictor.fixed.contrasts:
            members = [predictor.prefix + name for name in contrasts.names]
            own = np.array([speeds.get(name, 0.0) for name in members])
            usual = np.quantile(own, 0.5, method="nearest")
            with_most = np.isclose(own, usual, rtol=SAME_SPEED, atol=0)
            if usual and 2 * with_most.sum() > len(members):
                names = [name for name in names if name not in members]
                names.append(predictor.prefix + contrasts.baseline)
                names += [name for name, stays in zip(members, with_most, strict=True) if not stays]
    return names


def _refuse_flat_shapes(structure: Structure, flat: list[str]) -> None:
    """Refuse a flat prior in the formula of a parameter such as nu or zi, whose likelihood levels off at one end."""
    family = structure.family
    for predictor in structure.predictors[1:]:
        is_hurdle = predictor.parameter == family.zero_parameter and not family.informs_eta(np.zeros(1)).item()
        if family.has_levels or is_hurdle or predictor.parameter == family.residual_scale:
            continue
        for name in _coefficients(predictor):
            if name in flat:
                raise UserError(f"the data need not bound {predictor.parameter} on both sides, {ADVICE}", "priors")


def _refuse_unbounded_coefficients(structure: Structure, flat: list[str]) -> None:
    # A default prior at the centre involves the flat coefficients too, and must not be all that holds them.
    loose = [name for name in _free_coefficients(structure) if name in flat or name in structure.at_centre]
    tied = _tied(structure, loose)
    if set(tied) & set(flat):
        raise UserError(f"the data cannot tell {_listed(tied)} apart from each other or from zero, {ADVICE}", "priors")
    separated = [name for name in separating(structure, loose) if name in flat]
    if separated:
        cause = f"there is separation: {_listed(separated)} can predict some outcomes perfectly"
        raise UserError(f"{cause}, {ADVICE}", "priors")


def _listed(names: list[str]) -> str:
    return series([f"'{name}'" for name in names])


def _coefficients(predictor: LinearPredictor) -> list[str]:
    return list(predictor.named(predictor.fixed.priors))


def _thresholds(structure: Structure) -> tuple[str, ...]:
    if structure.thresholds is None:
        return ()
    return structure.thresholds.names


def _free_coefficients(structure: Structure) -> list[str]:
    """Return the fitted coefficients of every linear predictor, and any thresholds."""
    names = []
    for predictor in structure.predictors:
        names += _coefficients(predictor)
    return [name for name in (*names, *_thresholds(structure)) if name in structure.distributions]


def _is_flat(structure: Structure, name: str) -> bool:
    return name in structure.distributions and not structure.distributions[name].proper


def _tied(structure: Structure, names: list[str]) -> list[str]:
    """Return those of the named columns that take part in an exact linear dependence within their linear predictor."""
    tied = []
    for predictor in structure.predictors:
        own = np.array(_coefficients(predictor), object)
        is_named = np.isin(own, names)
        if not is_named.any():
            continue
        own = own[is_named]
        columns = [_informative_columns(structure, predictor)[:, is_named]]
        if not set(names).isdisjoint(_thresholds(structure)):
            # All the thresholds can move together, as an intercept would.
            own = np.append(own, THRESHOLD)
            columns.append(np.ones((len(columns[0]), 1)))
        tied += own[least_squares.dependent_columns(least_squares.triangle(*columns))].tolist()
    return tied


def _informative_columns(structure: Structure, predictor: LinearPredictor) -> Array:
    """Return a linear predictor's fixed columns, with zeros in the rows that say nothing of it, as (row, column)."""
    informs = structure.family.informs_eta(structure.observations.y)
    if informs.all() or predictor.parameter == structure.family.zero_parameter:
        return predictor.fixed.matrix
    return predictor.fixed.matrix * informs


def _degrees_of_freedom(structure: Structure, flat: list[str]) -> dict[str, int]:
    """Return what the data have left to bound each scale from above. One such as nu has no such bound."""
    left = dict.fromkeys(structure.auxiliary_priors, 0)
    of_noise = structure.family.noise_parameter
    if of_noise and of_noise.name in left:
        measured = structure.observations[noise.measured_rows(structure)]
        left[of_noise.name] = measured.count - len(flat)
    for predictor in structure.predictors:
        for term in predictor.pooled:
            for column, sd in enumerate(term.sds):
                name = predictor.prefix + sd
                if _is_flat(structure, name):
                    left[name] = _bounded_levels(structure, predictor, term, column) - min(len(flat), 1)
    return left


def _bounded_levels(structure: Structure, predictor: LinearPredictor, term: PooledTerm, column: int) -> int:
    """Return how many of a column's effects the data bound on both sides. A group that is all 0 fits any large sd."""
    if not isinstance(term, GroupEffects):
        return len(term.levels)
    can_fall, can_rise = levels_at_limits(structure, predictor, term, column)
    return int(np.count_nonzero(~can_fall & ~can_rise))
