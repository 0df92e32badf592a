"""How far each of a fitted model's quantities depends on its prior, and how far on its data."""

from dataclasses import dataclass
from math import isnan

import numpy as np
import pandas as pd

from bayesfig.core.arrays import Array, spread
from bayesfig.core.errors import UserError, within
from bayesfig.inference.bounded_density import MOST_POINTS
from bayesfig.quantities.fit import BoundModel, FittedModel
from bayesfig.quantities.fitting import require_posterior
from bayesfig.stats import power_scaling
from bayesfig.stats.power_scaling import SENSITIVE
from bayesfig.text.language import _

# What can be raised to a power.
PARTS = ("prior", "likelihood")
# Up to this many draws are weighted. With many rows there are fewer, for about this many rows times draws.
MOST_DRAWS = 40_000
MOST_CELLS = 200_000_000
FEWEST_DRAWS = 4_000


def check(bound: BoundModel, wanted: list[str] | None, most: int) -> list[str]:
    """Return the names of the `wanted` quantities, or else of up to `most`, and refuse a model that has no data."""
    with within("model"):
        require_posterior(bound.name, bound.model)
        if not bound.problem.has_data:
            raise UserError(f"'{bound.name}' observes no data, so its posterior is its prior")
    scalars = [parameter.name for parameter in bound.parameters if parameter.level is None]
    if wanted is None and scalars and bound.model.kind == "hypotheses":  # Its indicators only repeat the value.
        return scalars[:most]
    with within("parameters"):
        return list(dict.fromkeys(bound.select(wanted, most)))


def log_densities(fit: FittedModel) -> pd.DataFrame:
    """Return the `log_prior` and `log_likelihood` at each `draw`, which counts through the chains end to end."""
    values = fit.draws.flat[:, : len(fit.problem.free_parameters)]
    count = int(np.clip(MOST_CELLS // max(fit.problem.rows, 1), FEWEST_DRAWS, MOST_DRAWS))
    chosen = spread(len(values), count)
    blocks = []
    for start in range(0, len(chosen), MOST_POINTS):
        block = values[chosen[start : start + MOST_POINTS]].astype(float)
        with np.errstate(all="ignore"):
            blocks.append(np.column_stack(fit.problem.log_prior_and_likelihood(block)))
    densities = pd.DataFrame(np.concatenate(blocks), columns=[f"log_{part}" for part in PARTS])
    if not np.isfinite(densities).all(axis=None):
        raise UserError("the prior or the likelihood is infinite at some draws, so it cannot be raised to a power")
    densities.insert(0, "draw", chosen)
    return densities


@dataclass(frozen=True)
class Sensitivity:
    """A fit, with what `log_densities` gives for it."""

    fit: FittedModel
    densities: pd.DataFrame

    def values(self, name: str) -> Array:
        """Return a quantity at the draws that are weighted, as (draw,)."""
        return self.fit.draws[name].ravel()[self.densities["draw"]].astype(float)

    def log_density(self, part: str) -> Array:
        """Return the log of the "prior" or of the "likelihood" at those draws, as (draw,)."""
        return self.densities[f"log_{part}"].to_numpy(float)

    def diagnostics(self, names: list[str]) -> pd.DataFrame:
        """Return each quantity's sensitivity to the `prior` and to the `likelihood`, and the `diagnosis` in words."""
        values = np.array([self.values(name) for name in names])
        found = {part: power_scaling.sensitivities(values, self.log_density(part)) for part in PARTS}
        diagnoses = list(map(_diagnosis, found["prior"], found["likelihood"]))
        return pd.DataFrame(found | {"diagnosis": diagnoses}, index=names)

    @property
    def notes(self) -> list[str]:
        """Sentences on any priors that are not raised to the power."""
        problem = self.fit.problem
        notes = []
        if self.fit.model.kind == "custom":
            notes.append(_("All that the model's function returns counts as likelihood."))
        elif any(parameter.name not in problem.priors for parameter in problem.free_parameters):
            notes.append(_("In a hierarchy, only the priors at the top are raised to the power."))
        return notes


def _diagnosis(prior: float, likelihood: float) -> str:
    """Return the paper's reading of the two diagnostics."""
    if isnan(prior) or isnan(likelihood):
        return _("unknown, as the weights are unreliable")
    if prior < SENSITIVE:
        return _("little sensitivity to the prior")
    if likelihood < SENSITIVE:
        return _("a strong prior or weak data")
    return _("a possible conflict of prior and data")
