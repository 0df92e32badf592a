"""What every distribution can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from math import inf, isfinite
from typing import Any, ClassVar

import numpy as np

Numbers = Any  # A float or an array of them. All the numbers in one formula broadcast together.
Shape = int | tuple[int, ...]
Random = np.random.Generator | np.random.RandomState

# About the cube root of the machine epsilon, which balances rounding against truncation in a central difference.
DIFFERENCE_STEP = 6e-6
# A count's distribution is drawn and summarised value by value, which is quick up to here.
LARGEST_COUNT = 1e10
# Bisection halves a quantile's range this often, which leaves only rounding error.
HALVINGS = 60
LAST_BELOW_ONE = np.nextafter(1.0, 0.0)


@dataclass(frozen=True)
class Constraint:
    """A condition on one argument. Its `description` completes the sentence "sd must be ..."."""

    description: str
    holds: Callable[[float], bool]


FINITE = Constraint("finite", isfinite)
POSITIVE = Constraint("positive", lambda value: value > 0)
PROBABILITY = Constraint("between 0 and 1", lambda value: 0 < value < 1)
MEAN_COUNT = Constraint(f"positive, and at most {LARGEST_COUNT:,.0f}", lambda value: 0 < value <= LARGEST_COUNT)
TRIALS = Constraint(
    f"a whole number from 1 to {LARGEST_COUNT:,.0f}", lambda value: value % 1 == 0 and 1 <= value <= LARGEST_COUNT
)


class Standard(ABC):
    """A textbook distribution. A subclass is a dataclass whose fields are the arguments.

    The arguments and the points broadcast together, so one object can stand for every row and every draw. The formulas
    hold for points in the support, and do not check that: callers know their bounds, and most of them are in a hurry.
    """

    name: ClassVar[str]  # as a config writes it
    title: ClassVar[str]  # as "~" notation prints it
    constraints: ClassVar[dict[str, Constraint]]  # by argument, in order
    heavy_tailed: ClassVar[bool] = False  # If so, a conflict with other information can make a second mode.
    has_corner: ClassVar[bool] = False  # whether the slope of its density jumps

    @property
    def discrete(self) -> bool:
        """Whether its values are whole numbers."""
        return False

    @property
    def arguments(self) -> tuple[Numbers, ...]:
        """The values of the arguments, in order."""
        return tuple(getattr(self, name) for name in self.constraints)

    def support(self) -> tuple[Numbers, Numbers]:
        """Return the least and the greatest possible value."""
        return -inf, inf

    @abstractmethod
    def log_density(self, x: Numbers) -> Numbers:
        """Return the log of the density at `x`, or of the probability if the distribution is discrete."""

    @abstractmethod
    def cdf(self, x: Numbers) -> Numbers:
        """Return the probability of a value that is at most `x`."""

    def log_cdf(self, x: Numbers) -> Numbers:
        """Return the log probability of a value that is at most `x`.

        A distribution that outcomes can have replaces this and `log_survival` by formulas that hold far into the tails.
        """
        with np.errstate(divide="ignore"):
            return np.log(self.cdf(x))

    def log_survival(self, x: Numbers) -> Numbers:
        """Return the log probability of a value above `x`."""
        with np.errstate(divide="ignore"):
            return np.log1p(-self.cdf(x))

    @abstractmethod
    def quantile(self, level: Numbers) -> Numbers:
        """Return the least value at which the cdf reaches `level`."""

    def _bisect(self, level: Numbers, below: Numbers, above: Numbers) -> Numbers:
        """Return a quantile that is known to lie between two values."""
        for _ in range(HALVINGS):
            middle = (below + above) / 2
            reached = self.cdf(middle) >= level
            above = np.where(reached, middle, above)
            below = np.where(reached, below, middle)
        if self.discrete:
            return np.round(above)
        return above

    @abstractmethod
    def expectation(self) -> Numbers:
        """Return the mean, which is infinite or NaN if the tails are too heavy."""

    @abstractmethod
    def variance(self) -> Numbers:
        """Return the variance, which is infinite if the tails are too heavy."""

    def draw(self, rng: Random, shape: Shape) -> Numbers:
        """Return random values of this shape.

        By default they come from inverting the cdf. A subclass that calls NumPy's own method is faster, and gives the
        values that the same seed gives in other programs.
        """
        return self.quantile(rng.random(shape))

    def score(self, x: Numbers) -> Numbers:
        """Return the derivative of the log density at `x`. By default it is a central difference."""
        low, high = self.support()
        room = np.minimum(x - low, high - x)
        step = DIFFERENCE_STEP * np.minimum(room, np.abs(x) + self.quantile(0.75) - self.quantile(0.25))
        return (self.log_density(x + step) - self.log_density(x - step)) / (2 * step)

    def centre_and_scale(self) -> tuple[Numbers, Numbers]:
        """Return roughly where the distribution lies and how wide it is. Both exist even if its moments do not."""
        return self.expectation(), np.sqrt(self.variance())
