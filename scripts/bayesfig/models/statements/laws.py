"""The right side of a "~": a distribution whose arguments are formulas."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from math import inf

import numpy as np

from bayesfig.core.expressions.tokens import Span
from bayesfig.inference.bounds import is_an_end
from bayesfig.models.statements import forms, slopes
from bayesfig.models.statements.derivatives import by_differences, log_add_exp, untraced, where
from bayesfig.models.statements.formulas import Constant, Evaluate, Formula, quantities_in
from bayesfig.stats.distributions import Distribution, Flat, Hurdle, Standard, Truncated, Uniform
from bayesfig.stats.distributions import forms as prior_forms
from bayesfig.stats.distributions.forms import Form
from bayesfig.stats.distributions.mixture import Mixture
from bayesfig.stats.distributions.standard import (
    FINITE,
    MEAN_COUNT,
    POSITIVE,
    PROBABILITY,
    TRIALS,
    Constraint,
    Numbers,
)

# The values that an argument may take. A probability or a mean count may lie at an end, to which it can round.
RANGES = {
    FINITE: (-inf, inf),
    POSITIVE: (0.0, inf),
    MEAN_COUNT: (0.0, inf),
    TRIALS: (0.0, inf),
    PROBABILITY: (0.0, 1.0),
}
# Any of those ranges holds this value.
ANY_ARGUMENT = 0.5


@dataclass(frozen=True, eq=False)
class Law(ABC):
    """A distribution as a statement writes it. All that it gives broadcasts to (element, point)."""

    span: Span

    @property
    @abstractmethod
    def arguments(self) -> list[tuple[Formula, str, Constraint]]:
        """Every formula in it, with the name of the argument and what the argument must be."""

    @property
    def formulas(self) -> list[Formula]:
        """Every formula in it."""
        return [formula for formula, _, _ in self.arguments]

    @property
    def trials(self) -> list[Formula]:
        """The arguments that count trials, which are always data."""
        return [formula for formula, _, constraint in self.arguments if constraint is TRIALS]

    @property
    @abstractmethod
    def discrete(self) -> bool:
        """Whether its values are whole numbers."""

    @property
    def proper(self) -> bool:
        """Whether its density integrates to 1."""
        return True

    @property
    def has_spike(self) -> bool:
        """Whether it is continuous, but for a probability of exactly zero."""
        return any(isinstance(law.example, Hurdle) and not law.discrete for law in self.singles)

    @property
    @abstractmethod
    def singles(self) -> list["Single"]:
        """The named distributions in it."""

    @property
    @abstractmethod
    def weight_sets(self) -> list[tuple[Formula, ...]]:
        """Each set of its arguments that are divided by their sum."""

    @property
    def fixed(self) -> Distribution | None:
        """The same as an ordinary prior, if it is one and its arguments are all constants."""
        return None

    @abstractmethod
    def ends(self, evaluate: Evaluate) -> tuple[Numbers, Numbers]:
        """Return its least and its greatest value."""

    @abstractmethod
    def distribution(self, evaluate: Evaluate) -> Standard:
        """Return the distribution at these values of its arguments."""

    @abstractmethod
    def log_density(self, x: Numbers, evaluate: Evaluate) -> Numbers:
        """Return the log density, given that its arguments are possible and that `x` lies within `ends`."""

    @abstractmethod
    def allows(self, evaluate: Evaluate) -> Numbers:
        """Return whether all its arguments are possible, as a negative sd is not."""

    def covers(self, x: Numbers, evaluate: Evaluate) -> Numbers:
        """Return whether `x` lies within its ends."""
        low, high = self.ends(evaluate)
        return _is_between(untraced(x), untraced(low), untraced(high))


@dataclass(frozen=True, eq=False)
class Single(Law):
    """One named distribution, which `lower` and `upper` may truncate."""

    form: Form
    values: tuple[Formula, ...]
    lower: Formula | None = None
    upper: Formula | None = None

    @cached_property
    def arguments(self) -> list[tuple[Formula, str, Constraint]]:
        """The form's own arguments, and then the ends that are written."""
        arguments = list(zip(self.values, self.form.constraints, self.form.constraints.values(), strict=True))
        for name, end in (("lower", self.lower), ("upper", self.upper)):
            if end is not None:
                arguments.append((end, name, FINITE))
        return arguments

    @cached_property
    def example(self) -> Standard:
        """The untruncated distribution at arbitrary arguments, which shows what kind it is."""
        with np.errstate(all="ignore"):
            return self.form.build(*[ANY_ARGUMENT] * len(self.values))

    @property
    def discrete(self) -> bool:
        """Whether its values are whole numbers."""
        return self.example.discrete

    @property
    def proper(self) -> bool:
        """Whether its density integrates to 1."""
        return not isinstance(self.example, Flat)

    @property
    def singles(self) -> list["Single"]:
        """Just itself."""
        return [self]

    @property
    def weight_sets(self) -> list[tuple[Formula, ...]]:
        """The arguments of a categorical distribution, and none of any other."""
        if self.form.name == "categorical":
            return [self.values]
        return []

    @cached_property
    def _has_moving_range(self) -> bool:
        """Whether it has two ends that parameters could move past each other."""
        ends = [end for end in (self.lower, self.upper) if end is not None]
        if isinstance(self.example, Uniform):
            ends += self.values
        return bool(quantities_in(ends))

    def allows(self, evaluate: Evaluate) -> Numbers:
        """Return whether each argument is in its range, and its ends and any thresholds are in order."""
        if self.fixed:
            return True

        def plain(formula: Formula) -> Numbers:
            return untraced(evaluate(formula))

        allowed = True
        for formula, _, constraint in self.arguments:
            if constraint is FINITE or isinstance(formula, Constant):
                continue
            if constraint is POSITIVE and not self.weight_sets:
                allowed = allowed & (plain(formula) > 0)
            else:
                allowed = allowed & _is_between(plain(formula), *RANGES[constraint])
        if self.form.name == "ordinal":
            for lower, upper in pairwise(self.values[1:]):
                allowed = allowed & (plain(lower) <= plain(upper))
        if self._has_moving_range:
            low, high = self.ends(plain)
            allowed = allowed & (low <= high)
        return allowed

    @property
    def traceable(self) -> bool:
        """Whether autograd can follow the formulas of its distribution."""
        return self.form.name in forms.TRACEABLE

    @cached_property
    def truncated(self) -> bool:
        """Whether part of a proper distribution is cut off, as it is for `half_normal` too."""
        is_cut = self.lower is not None or self.upper is not None or self.form.lower > -inf
        return is_cut and self.proper

    @cached_property
    def fixed(self) -> Distribution | None:
        """The same as an ordinary prior, if it is one and its arguments are all constants."""
        numbers = {name: formula.value for formula, name, _ in self.arguments if isinstance(formula, Constant)}
        if self.form.name not in prior_forms.FORMS or len(numbers) < len(self.arguments):
            return None
        lower = numbers.pop("lower", -inf)
        upper = numbers.pop("upper", inf)
        return Distribution(self.form.name, tuple(numbers.values()), lower, upper)

    def whole(self, evaluate: Evaluate) -> Standard:
        """Return the distribution before any truncation."""
        return self.form.build(*map(evaluate, self.values))

    def ends(self, evaluate: Evaluate) -> tuple[Numbers, Numbers]:
        """Return its least and its greatest value."""
        if self.fixed:
            return self.fixed.bounds
        if self.discrete or isinstance(self.example, Uniform):  # Only these have ends that follow their arguments.
            low, high = self._plain_support(evaluate)
        else:
            low, high = self.example.support()
        if self.form.lower > -inf:
            low = self.form.lower
        if self.lower is not None:
            low = np.maximum(low, evaluate(self.lower))
        if self.upper is not None:
            high = np.minimum(high, evaluate(self.upper))
        return low, high

    def _plain_support(self, evaluate: Evaluate) -> tuple[Numbers, Numbers]:
        if self.form.name in forms.OF_CATEGORIES:
            return self.example.support()
        return self.whole(evaluate).support()

    def distribution(self, evaluate: Evaluate) -> Standard:
        """Return the distribution at these values of its arguments."""
        if self.truncated:
            return Truncated(self.whole(evaluate), *self.ends(evaluate))
        return self.whole(evaluate)

    def log_density(self, x: Numbers, evaluate: Evaluate) -> Numbers:
        """Return the log density, which truncation divides by the mass that is left."""
        values = [evaluate(formula) for formula in self.values]
        if self.traceable:
            logs = self._whole_log_density(x, *values)
        else:
            logs = by_differences(self._whole_log_density, x, *values)
        if not self.truncated:
            return logs
        if self.fixed:
            return logs - self._fixed_log_mass
        return logs - by_differences(self._log_mass, *self.ends(evaluate), *values)

    @cached_property
    def _fixed_log_mass(self) -> float:
        assert self.fixed
        return float(np.log(self.fixed.mass))

    def _whole_log_density(self, x: Numbers, *values: Numbers) -> Numbers:
        return slopes.log_density(self.form.build(*values), x)

    def _log_mass(self, lower: Numbers, upper: Numbers, *values: Numbers) -> Numbers:
        return Truncated(self.form.build(*values), lower, upper).log_mass


@dataclass(frozen=True, eq=False)
class Mixed(Law):
    """A mixture of other laws, in proportion to their weights."""

    weights: tuple[Formula, ...]
    components: tuple[Law, ...]

    @cached_property
    def arguments(self) -> list[tuple[Formula, str, Constraint]]:
        """Each weight, followed by its component's arguments."""
        arguments = []
        for weight, component in zip(self.weights, self.components, strict=True):
            arguments += [(weight, "a weight", POSITIVE), *component.arguments]
        return arguments

    @property
    def discrete(self) -> bool:
        """Whether its values are whole numbers."""
        return self.components[0].discrete

    @property
    def singles(self) -> list[Single]:
        """Its components, and those of any mixture among them."""
        return [single for component in self.components for single in component.singles]

    @property
    def weight_sets(self) -> list[tuple[Formula, ...]]:
        """Its own weights, and any in its components."""
        return [self.weights, *(weights for component in self.components for weights in component.weight_sets)]

    def allows(self, evaluate: Evaluate) -> Numbers:
        """Return whether no weight is negative, and every component is possible."""
        allowed = True
        for weight, component in zip(self.weights, self.components, strict=True):
            allowed = allowed & (untraced(evaluate(weight)) >= 0) & component.allows(evaluate)
        return allowed

    def ends(self, evaluate: Evaluate) -> tuple[Numbers, Numbers]:
        """Return the least and the greatest value of any component."""
        lows, highs = zip(*(component.ends(evaluate) for component in self.components), strict=True)
        return _outermost(lows, np.minimum, -inf), _outermost(highs, np.maximum, inf)

    def distribution(self, evaluate: Evaluate) -> Standard:
        """Return the mixture at these values of its arguments."""
        components = tuple(component.distribution(evaluate) for component in self.components)
        return Mixture(tuple(map(evaluate, self.weights)), components)

    def log_density(self, x: Numbers, evaluate: Evaluate) -> Numbers:
        """Return the log of the weighted mean of the components' densities."""
        weights = [evaluate(weight) for weight in self.weights]
        total = sum(weights)
        terms = []
        for weight, component in zip(weights, self.components, strict=True):
            terms.append(_component_log_density(component, x, evaluate) + np.log(weight / total))
        return reduce(log_add_exp, terms)


def _outermost(ends: tuple[Numbers, ...], further: np.ufunc, no_end: float) -> Numbers:
    """An end that is infinite stays one number, which is how a caller knows that there is none."""
    if not all(map(is_an_end, ends)):
        return no_end
    return reduce(further, ends)


def _component_log_density(component: Law, x: Numbers, evaluate: Evaluate) -> Numbers:
    covered = component.covers(x, evaluate)
    if covered is True or np.all(covered):
        return component.log_density(x, evaluate)
    # A formula may be NaN outside its ends, which would spoil the gradient even with no weight.
    inside = component.distribution(lambda formula: untraced(evaluate(formula))).quantile(0.5)
    return where(covered, component.log_density(where(covered, x, inside), evaluate), -inf)


def _is_between(x: Numbers, low: Numbers, high: Numbers) -> Numbers:
    """An infinite end costs nothing, and most ends are."""
    inside = True
    if is_an_end(low):
        inside = x >= low
    if is_an_end(high):
        inside = inside & (x <= high)
    return inside
