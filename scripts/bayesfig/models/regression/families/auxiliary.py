"""A family's parameters besides the one that the formula predicts, with their default priors and first guesses."""

from dataclasses import dataclass
from math import inf
from typing import ClassVar

from bayesfig.models.regression.families.links import LOG, Link
from bayesfig.stats.distributions import Distribution
from bayesfig.text.language import N_


@dataclass(frozen=True)
class Auxiliary:
    """A parameter of a family, other than the one that the formula predicts."""

    name: str  # in `priors` and in the results
    symbol: str  # in TeX
    meaning: str  # in a few words, for the diagram
    prior: Distribution  # the default
    typical: float  # where a search for the posterior's mode begins
    link: Link = LOG
    noiseless: ClassVar[float | None] = None  # any value at which eta would give the outcome exactly

    @property
    def bounds(self) -> tuple[float, float]:
        """Its range, to which any prior is cut."""
        return self.link.bounds

    def default_prior(self, unit: float) -> Distribution:
        """Return the prior to use if none is written. `unit` is the spread of the outcome on the link's scale."""
        return self.prior

    def start(self, noise: float) -> float:
        """Return a first guess at its value. `noise` is the residual sd of a rough fit on the link's scale."""
        return self.typical


class ResidualScale(Auxiliary):
    """The scale of noise that is added to the linear predictor. Its prior and its guess are in the outcome's units."""

    noiseless = 0.0

    def default_prior(self, unit: float) -> Distribution:
        """Return the prior with its last argument, which is a scale, in the outcome's units."""
        *others, scale = self.prior.values
        return Distribution(self.prior.name, (*others, scale * unit))

    def start(self, noise: float) -> float:
        """Return a guess in proportion to the noise."""
        return self.typical * noise


@dataclass(frozen=True)
class Precision(Auxiliary):
    """A shape that grows as the outcome's spread on the link's scale, to the `power`, shrinks."""

    power: float = 2.0
    noiseless = inf

    def default_prior(self, unit: float) -> Distribution:
        """Return the prior, with its scale raised if the whole outcome varies by less than 1 on the link's scale."""
        *others, scale = self.prior.values
        raised = scale / min(unit, 1.0) ** self.power
        return Distribution(self.prior.name, (*others, float(f"{raised:.2g}")))

    def start(self, noise: float) -> float:
        """Return the shape that gives about this much noise. `typical` is the one for a noise of 1."""
        return self.typical / noise**self.power


SIGMA = ResidualScale("sigma", r"\sigma", N_("residual scale"), Distribution("half_student_t", (3.0, 1.0)), typical=1.0)
