"""The config's `sampler` and `metropolis` keys."""

from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.spec import Number, Positive, Spec, Text

# The tail ESS must reach this share of the bulk target. The ends of an interval rest on it, not on the bulk ESS.
TAIL_SHARE = 0.4


class Sampler(Spec):
    """When emcee may stop, and when it must give up."""

    ess: int = Field(
        10_000,
        ge=100,
        le=limits.DRAWS // 5,
        description=f"The bulk ESS that every parameter must reach. Its tail ESS must reach {TAIL_SHARE} of this.",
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
