"""Distributions of the number of successes in a known number of trials."""

from dataclasses import dataclass
from math import inf
from typing import ClassVar

import numpy as np
from scipy import special

from bayesfig.stats.distributions.counts import Count
from bayesfig.stats.distributions.functions import log_choose, log_rising_factorial, times_log, times_log_complement
from bayesfig.stats.distributions.incomplete import log_lower_beta
from bayesfig.stats.distributions.standard import FINITE, POSITIVE, PROBABILITY, TRIALS, Numbers, Random, Shape


class Successes(Count):
    """A count from zero to `n`."""

    n: Numbers

    def support(self) -> tuple[Numbers, Numbers]:
        return 0.0, self.n


@dataclass(frozen=True)
class Binomial(Successes):
    """The number of successes in `n` trials, each with the chance `p`."""

    n: Numbers
    p: Numbers

    name = "binomial"
    title = "Binomial"
    constraints: ClassVar = {"n": TRIALS, "p": PROBABILITY}

    def log_density(self, x: Numbers) -> Numbers:
        return log_choose(self.n, x) + times_log(x, self.p) + times_log_complement(self.n - x, self.p)

    def cdf(self, x: Numbers) -> Numbers:
        successes = np.floor(x)
        return np.where(successes < self.n, special.betaincc(successes + 1, self.n - successes, self.p), 1.0)

    @property
    def _by_logs(self) -> "BinomialOfLogs":
        with np.errstate(divide="ignore"):
            return BinomialOfLogs(self.n, np.log(self.p), np.log1p(-self.p))

    def log_cdf(self, x: Numbers) -> Numbers:
        return self._by_logs.log_cdf(x)

    def log_survival(self, x: Numbers) -> Numbers:
        return self._by_logs.log_survival(x)

    def expectation(self) -> Numbers:
        return self.n * self.p

    def variance(self) -> Numbers:
        return self.n * self.p * (1 - self.p)

    def draw(self, rng: Random, shape: Shape) -> Numbers:
        if np.all(self.n == 1) and np.all(self.p > 0):  # These are NumPy's own values, several times as fast.
            uniform = rng.random(shape)
            return np.where(self.p > 0.5, uniform <= self.p, uniform > 1 - self.p).astype(int)
        return rng.binomial(np.asarray(self.n).astype(int), self.p, shape)


@dataclass(frozen=True)
class BinomialOfLogs(Successes):
    """A binomial given by the logs of its two chances. Its density stays exact where a chance would round to 1."""

    n: Numbers
    log_success: Numbers
    log_failure: Numbers

    name = "binomial_of_logs"
    title = "Binomial"
    constraints: ClassVar = {"n": TRIALS, "log_success": FINITE, "log_failure": FINITE}

    @property
    def _by_chance(self) -> Binomial:
        return Binomial(self.n, np.exp(self.log_success))

    def log_density(self, x: Numbers) -> Numbers:
        return log_choose(self.n, x) + x * self.log_success + (self.n - x) * self.log_failure

    def cdf(self, x: Numbers) -> Numbers:
        return self._by_chance.cdf(x)

    def log_cdf(self, x: Numbers) -> Numbers:
        successes = np.floor(x)
        logs = log_lower_beta(self.n - successes, successes + 1, np.exp(self.log_failure), np.exp(self.log_success))
        return np.where(successes < self.n, logs, 0.0)

    def log_survival(self, x: Numbers) -> Numbers:
        successes = np.floor(x)
        logs = log_lower_beta(successes + 1, self.n - successes, np.exp(self.log_success), np.exp(self.log_failure))
        return np.where(successes < self.n, logs, -inf)

    def expectation(self) -> Numbers:
        return self._by_chance.expectation()

    def variance(self) -> Numbers:
        return self._by_chance.variance()

    def draw(self, rng: Random, shape: Shape) -> Numbers:
        return self._by_chance.draw(rng, shape)


@dataclass(frozen=True)
class BetaBinomial(Successes):
    """The number of successes in `n` trials that share one chance, which is drawn from beta(a, b)."""

    n: Numbers
    a: Numbers
    b: Numbers

    name = "beta_binomial"
    title = "BetaBinomial"
    constraints: ClassVar = {"n": TRIALS, "a": POSITIVE, "b": POSITIVE}

    def log_density(self, x: Numbers) -> Numbers:
        log_ways = log_choose(self.n, x) - log_rising_factorial(self.a + self.b, self.n)
        return log_ways + log_rising_factorial(self.a, x) + log_rising_factorial(self.b, self.n - x)

    def cdf(self, x: Numbers) -> Numbers:
        return np.exp(self.log_cdf(x))

    def log_cdf(self, x: Numbers) -> Numbers:
        """Add up the probabilities, as there is no closed form. The time is in proportion to the greatest `x`."""
        last = np.minimum(x, self.n)
        total = np.full(np.broadcast(x, *self.arguments).shape, -inf)
        for count in range(int(np.max(np.nan_to_num(last))) + 1):
            with_next = np.logaddexp(total, self.log_density(np.minimum(count, self.n)))
            total = np.where(count <= last, with_next, total)
        return np.minimum(total, 0)

    def log_survival(self, x: Numbers) -> Numbers:
        failures = BetaBinomial(self.n, self.b, self.a)
        return failures.log_cdf(self.n - np.floor(x) - 1)

    def expectation(self) -> Numbers:
        return self.n * self.a / (self.a + self.b)

    def variance(self) -> Numbers:
        total = self.a + self.b
        return self.expectation() * (self.b / total) * (total + self.n) / (total + 1)

    def draw(self, rng: Random, shape: Shape) -> Numbers:
        return Binomial(self.n, rng.beta(self.a, self.b, shape)).draw(rng, shape)
