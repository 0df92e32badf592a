"""What smooths and group terms share: coefficients that are normal about zero, with an sd that is fitted."""

from dataclasses import dataclass

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.models.notation import Node, prior_node
from bayesfig.models.regression.terms import scalars
from bayesfig.models.regression.terms.base import Prior, Term, Values
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.summaries import Exact
from bayesfig.text.language import _

STANDARD_NORMAL = Distribution("normal", (0.0, 1.0))


@dataclass(frozen=True, eq=False, kw_only=True)
class PooledTerm(Term):
    """A term with the parameters `variable[level] ~ normal(0, sd)`, one for each of `levels`."""

    variable: str
    levels: list[str]

    @property
    def sd(self) -> str:
        """The name of the coefficients' sd, or the first of them."""
        return self.sds[0]

    @property
    def sds(self) -> list[str]:
        """The name of each vector's sd."""
        return list(self.priors)

    @property
    def prior(self) -> Prior:
        """The prior of the coefficients' sd."""
        return self.priors[self.sd]

    @property
    def vectors(self) -> dict[str, list[str]]:
        """The coefficients are its only vector."""
        return {self.variable: self.levels}

    @property
    def mimics_residuals(self) -> bool:
        """Whether its coefficients could be the rows' independent noise, so that the data cannot tell the two apart."""
        return False

    def gives_exactly(self, outcome: Array) -> bool:
        """Return whether the term alone can give each row's `outcome`, with rows to spare."""
        return False

    def log_prior(self, values: Values) -> Array:
        """Return the log density of the sd, and of the coefficients given the sd, as (draw,)."""
        return scalars.log_prior(self.priors, values) + self.log_density_of_effects(values)

    def log_density_of_effects(self, values: Values) -> Array:
        """Return the log density of the coefficients given the sd, as (draw,)."""
        sd = values[self.sd][:, None]
        each = STANDARD_NORMAL.log_density(values[self.variable] / sd) - np.log(sd)
        return each.sum(axis=1)

    def draw_prior(self, count: int, rng: Generator) -> Values:
        """Draw the sd, and then the coefficients."""
        values = scalars.draw_prior(self.priors, count, rng)
        return values | self.draw_effects(values, rng)

    def draw_effects(self, values: Values, rng: Generator) -> Values:
        """Draw the coefficients, given the sd."""
        sd = values[self.sd]
        return {self.variable: sd[:, None] * rng.standard_normal((len(sd), len(self.levels)))}

    def from_scores(self, values: Values) -> tuple[Values, Array]:
        """Take the vectors for standard scores, and return the coefficients, with the log Jacobian as (draw,)."""
        sd = values[self.sd]
        return {self.variable: sd[:, None] * values[self.variable]}, len(self.levels) * np.log(sd)

    def _node(self, symbol: str, meaning: str, summand: str, mark: str) -> Node:
        sd_symbol = r"\tau"
        if mark:
            sd_symbol += f"_{{{mark}}}"
        sd = prior_node(sd_symbol, _("sd of {term}", term=meaning), self.prior)
        glyph = Exact(STANDARD_NORMAL)
        return Node(symbol, meaning, "Normal", f"(0, {sd_symbol})", glyph, (sd,), summand, repeated=True)
