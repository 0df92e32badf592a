"""The config's `sampler` and `metropolis` keys."""

from collections.abc import Mapping

import numpy as np
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError, require, within
from bayesfig.core.spec import Number, Positive, Spec, Text

# The tail ESS must reach this share of the bulk target. The ends of an interval rest on it, not on the bulk ESS.
TAIL_SHARE = 0.4


class Sampler(Spec):
    """When emcee may stop, and when it must give up."""

    ess: int = Field(
        10_000,
        ge=100,
        le=limits.DRAWS // 5,
        description=f"The bulk ESS that each parameter must reach, and {TAIL_SHARE} of it the tail ESS. "
        "The effects of a very large term stop at 1,000.",
    )
    r_hat: float = Field(1.01, gt=1, description="The R-hat that every parameter must stay under.")
    max_steps: int = Field(20_000, ge=10, description="The most steps that a walker may take, warm-up included.")

    @property
    def tail_ess(self) -> float:
        """The tail ESS that every parameter must reach."""
        return TAIL_SHARE * self.ess


class Metropolis(Spec):
    """How a demonstration chain walks. Its length is the model's `draws`."""

    proposal_sd: Positive | dict[Text, Positive] | None = Field(
        None, description="The sd of a proposed step: one for all parameters, or one by name. By default, a good one."
    )
    start: Text | dict[Text, Number] | None = Field(
        None, description="A number, one by name for each parameter, or a possibility. By default, near the mode."
    )

    def check(self, bounds: Mapping[str, tuple[float, float]]) -> None:
        """Refuse these settings unless they give a possible number to each parameter, whose bounds are by name."""
        names = list(bounds)
        with within("proposal_sd"):
            for_each(self.proposal_sd, names)
        with within("start"):
            start = for_each(self.start, names)
            if start is None:
                return
            for name, value in zip(names, start, strict=True):
                low, high = bounds[name]
                if not low < value < high:
                    raise UserError(f"'{name}' must start between {low:g} and {high:g}")


def for_each(given: float | str | Mapping[str, float] | None, names: list[str]) -> Array | None:
    """Return a number for each of these parameters, from one for them all or one under each name, if any is given."""
    if given is None:
        return None
    if not isinstance(given, Mapping):
        try:
            return np.full(len(names), float(given))
        except ValueError:
            raise UserError("give a number, or one under each parameter's name") from None
    for name in given:
        require("parameter", name, names, name)
    for name in names:
        if name not in given:
            raise UserError(f"give a number for '{name}' too")
    return np.array([given[name] for name in names], float)
