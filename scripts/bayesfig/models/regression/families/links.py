"""Links, which take a parameter from its own range to the whole real line."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import exp, inf

import numpy as np
from scipy import special

from bayesfig.core.arrays import Array
from bayesfig.stats.distributions.functions import finite_log, log_exponential_cdf, logistic
from bayesfig.text.language import N_

# A wide prior can ask for any linear predictor. Capped here, a mean, its square and their reciprocals are still finite.
LARGEST_LOG = 300
LEAST_MEAN = exp(-LARGEST_LOG)


@dataclass(frozen=True)
class Link:
    """A function and its inverse. Both work on each element of an array."""

    name: str  # as notation prints it; empty if it prints nothing
    apply: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    bounds: tuple[float, float]  # of the parameter
    modest_change: float  # a change in the linear predictor that is unremarkable, whatever the data
    multiplicative: bool = False  # whether adding to the linear predictor multiplies the parameter
    ratio: str = ""  # what the exponential of a coefficient is, if it means anything
    exact_log_chances: Callable[[Array], tuple[Array, Array]] | None = None
    has_walls: bool = False  # whether a linear predictor can leave the parameter's range

    @property
    def key(self) -> str:
        """Its name as a config writes it."""
        return self.name or "identity"

    @property
    def is_identity(self) -> bool:
        """Whether the linear predictor is in the parameter's own units."""
        return self.apply is np.asarray

    def log_chances(self, eta: Array) -> tuple[Array, Array]:
        """Return the logs of the chance that eta stands for, and of one minus that chance. Both are finite."""
        if self.exact_log_chances:
            return self.exact_log_chances(eta)
        chance = self.inverse(eta)
        return finite_log(chance), finite_log(1 - chance)


def _capped_exp(eta: Array) -> Array:
    return np.exp(np.clip(eta, -LARGEST_LOG, LARGEST_LOG))


def _logit_log_chances(eta: Array) -> tuple[Array, Array]:
    log_likelier = -np.log1p(np.exp(-np.abs(eta)))
    return log_likelier + np.minimum(eta, 0), log_likelier - np.maximum(eta, 0)


def _probit_log_chances(eta: Array) -> tuple[Array, Array]:
    log_rarer = special.log_ndtr(-np.abs(eta))
    log_likelier = np.log1p(-np.exp(log_rarer))
    return np.where(eta < 0, log_rarer, log_likelier), np.where(eta < 0, log_likelier, log_rarer)


def _cloglog(chance: Array) -> Array:
    return np.log(-np.log1p(-chance))


def _cloglog_inverse(eta: Array) -> Array:
    return -np.expm1(-_capped_exp(eta))


def _cloglog_log_chances(eta: Array) -> tuple[Array, Array]:
    return log_exponential_cdf(eta), -_capped_exp(eta)


def _held_positive(eta: Array) -> Array:
    return np.maximum(eta, LEAST_MEAN)


def _held_to_a_chance(eta: Array) -> Array:
    return np.clip(eta, 0, 1)


def _exp_held_to_a_chance(eta: Array) -> Array:
    return np.exp(np.minimum(eta, 0))


CHANCE = (0.0, 1.0)

IDENTITY = Link("", np.asarray, np.asarray, (-inf, inf), modest_change=0.0)
LOG = Link("log", np.log, _capped_exp, (0.0, inf), modest_change=0.5, multiplicative=True, ratio=N_("ratio of means"))
LOG_RATE = replace(LOG, ratio=N_("rate ratio"))
LOGIT = Link(
    "logit", special.logit, logistic, CHANCE, 1.0, ratio=N_("odds ratio"), exact_log_chances=_logit_log_chances
)
# These two keep the logit's modest change, so that a default prior is no tighter on the chance than it is there.
PROBIT = Link("probit", special.ndtri, special.ndtr, CHANCE, 1.0, exact_log_chances=_probit_log_chances)
CLOGLOG = Link(
    "cloglog", _cloglog, _cloglog_inverse, CHANCE, 1.0, ratio=N_("hazard ratio"), exact_log_chances=_cloglog_log_chances
)

# A linear predictor can leave the range of these parameters. It then stands for the nearer end of that range.
POSITIVE_IDENTITY = Link("", np.asarray, _held_positive, (0.0, inf), modest_change=0.0, has_walls=True)
CHANCE_IDENTITY = Link("", np.asarray, _held_to_a_chance, CHANCE, modest_change=0.25, has_walls=True)
CHANCE_LOG = Link("log", np.log, _exp_held_to_a_chance, CHANCE, 1.0, ratio=N_("risk ratio"), has_walls=True)

KEYS = ("identity", "log", "logit", "probit", "cloglog")
