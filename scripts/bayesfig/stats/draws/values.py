"""A fitted model's draws, in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import inf, isfinite
from typing import Any

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError, require
from bayesfig.stats import distributions, summaries
from bayesfig.stats.summaries import Marginal
from bayesfig.stats.summaries.effects import Effect

DIAGNOSTICS = ("ess_bulk", "ess_tail", "r_hat", "mcse_mean")
# This many names keep a repr to about a line.
MOST_NAMED = 8


@dataclass(frozen=True)
class Parameter:
    """A scalar. One with a `level` is a member of the vector `variable`."""

    variable: str
    bounds: tuple[float, float] = (-inf, inf)
    level: str | None = None

    @cached_property
    def name(self) -> str:
        """Its name in summaries and in the config: `variable`, or `variable[level]`."""
        if self.level is None:
            return self.variable
        return f"{self.variable}[{self.level}]"


@dataclass(eq=False, repr=False)
class Draws:
    """Posterior draws of the parameters and then of the derived quantities, with what else a fit has found.

    Where the effects of a very large term are thinned, `values` still has every quantity, but at only some of the
    draws. `unthinned` then has the other quantities at all of them, and `numbers` says which of those are in `values`.
    `about["thinned"]` names the vectors of those effects.
    """

    parameters: list[Parameter]
    values: Array  # (parameter, chain, draw)
    known: dict[str, Marginal] = field(default_factory=dict)  # exact and grid posteriors, by parameter
    diagnostics: dict[str, dict[str, float]] = field(default_factory=dict)  # by parameter, if they were sampled
    prior: Array | None = None  # (parameter, 1, draw), without the derived quantities
    about: dict[str, Any] = field(default_factory=dict)  # the method, the priors, the notes and the rows
    unthinned: "Draws | None" = None
    numbers: Array | None = None  # (draw,)
    proposals: Array | None = None  # (coordinate, draw), of a demonstration chain

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {parameter.name: position for position, parameter in enumerate(self.parameters)}

    def __repr__(self) -> str:
        _, chains, length = self.values.shape
        names = list(self)
        if len(names) > MOST_NAMED:
            names[MOST_NAMED:] = [f"and {len(names) - MOST_NAMED:,} more"]
        return f"<Draws: {chains} × {length:,} (chain × draw) of {', '.join(names)}>"

    def __iter__(self) -> Iterator[str]:
        """Iterate over the names of the parameters."""
        return iter(self._positions)

    def __contains__(self, name: object) -> bool:
        return name in self._positions

    def __getitem__(self, name: str) -> Array:
        """Return one parameter's draws, as (chain, draw). They cannot be changed in place."""
        require("parameter", name, self._positions)
        draws = self.values[self._positions[name]]
        draws.flags.writeable = False
        return draws

    @property
    def flat(self) -> Array:
        """All the draws as (draw, parameter), with the chains end to end."""
        return self.values.reshape(len(self.values), -1).T

    @cached_property
    def thinned_effects(self) -> Array:
        """The positions of the effects that are kept at only some of the draws."""
        variables = set(self.about.get("thinned", ()))
        return np.flatnonzero([parameter.variable in variables for parameter in self.parameters])

    def every_draw(self, name: str) -> Array:
        """Return all the draws that there are of one parameter, as (chain, draw). They may not pair with another's."""
        if self.unthinned is not None and name in self.unthinned:
            return self.unthinned[name]
        return self[name]

    def sampled(self, name: str) -> Marginal:
        """Return the marginal of one parameter's draws, even if its posterior is known better."""
        draws = self.every_draw(name)
        parameter = self.parameters[self._positions[name]]
        if parameter.variable in self.about.get("thinned", ()):
            return Effect(draws, ess=self.ess(name))
        prior = self.about.get("priors", {}).get(name)
        return summaries.of_draws(name, draws, parameter.bounds, light_prior=_has_variance(prior), ess=self.ess(name))

    def ess(self, name: str) -> float:
        """Return the effective sample size of one parameter's draws. It is infinite if none was measured."""
        return self.diagnostics.get(name, {}).get("ess_bulk") or inf

    def marginal(self, name: str) -> Marginal:
        """Return one parameter's posterior: exact or on a grid if it is known so, and otherwise from the draws."""
        if name in self.known:
            return self.known[name]
        return self.sampled(name)


def apparent_bounds(values: Array) -> tuple[float, float]:
    """Return the range of a computed quantity. None is declared, so one that never crosses 0 or 1 stops there."""
    lowest = values.min()
    highest = values.max()
    lower = 0 if lowest >= 0 else -inf
    if highest <= 0:
        return lower, 0
    if lowest >= 0 and highest <= 1:
        return lower, 1
    return lower, inf


@lru_cache(maxsize=256)
def _has_variance(prior: str | None) -> bool:
    """Whether a prior, as it is shown to the user, is a named distribution with a finite variance."""
    if prior is None:
        return False
    try:
        distribution = distributions.parse(prior)
    except UserError:  # It is described in words.
        return False
    return distribution.proper and isfinite(distribution.moments[1])
