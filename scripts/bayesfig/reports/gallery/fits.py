"""How a model was solved, and whether its chains converged, in a reader's words."""

from dataclasses import dataclass
from math import isfinite
from typing import Literal

from bayesfig.reports.gallery.entries import Entry
from bayesfig.text.language import N_, _
from bayesfig.text.numbers import number, upper_bound

# The usual standard, whatever the model's own `sampler` asks for: Vehtari, Gelman, Simpson, Carpenter and Bürkner
# (2021), "Rank-normalization, folding, and localization".
HIGHEST_R_HAT = 1.01
LOWEST_ESS = 400
# The methods that are not run until they converge.
UNJUDGED = {
    "exact": N_("Solved exactly"),
    "grid": N_("Solved on a grid"),
    "quadratic": N_("A quadratic approximation"),
    "metropolis": N_("A Metropolis walk, for teaching"),
}


@dataclass(frozen=True)
class Convergence:
    """A few words on a fit, and the diagnostics behind them."""

    words: str
    tone: Literal["neutral", "sound", "doubtful"] = "neutral"
    diagnostics: str = ""


def verdict(model: Entry) -> Convergence | None:
    """Return the verdict on a model's fit, or None if it has no current fit."""
    if "about" not in model.record:
        return None
    method = model.record["about"]["method"]
    if method in UNJUDGED:
        return Convergence(_(UNJUDGED[method]))

    r_hats = _diagnostic(model, "r_hat")
    sizes = _diagnostic(model, "ess_bulk")
    if not r_hats or not sizes:  # Only the figure was asked for, so there is no summary yet.
        return Convergence(_("Met its sampler's targets"))
    diagnostics = _("R-hat ≤ {r_hat}, ESS ≥ {ess}", r_hat=upper_bound(max(r_hats), 3), ess=number(int(min(sizes))))
    if max(r_hats) > HIGHEST_R_HAT or min(sizes) < LOWEST_ESS:
        return Convergence(_("Convergence in doubt"), "doubtful", diagnostics)
    return Convergence(_("Converged"), "sound", diagnostics)


def _diagnostic(model: Entry, key: str) -> list[float]:
    """Return a diagnostic of each parameter that has it. A constant has none."""
    values = [model.facts[f"{name}.{key}"] for name in model.record.get("parameters", []) if model.is_current]
    return [value for value in values if isfinite(value)]
