"""Distributions on the whole real line."""

from dataclasses import dataclass
from math import inf, nan, pi, sqrt
from typing import ClassVar

import numpy as np
from scipy import special

from bayesfig.stats.distributions.incomplete import log_lower_beta
from bayesfig.stats.distributions.standard import FINITE, POSITIVE, Numbers, Random, Shape, Standard


@dataclass(frozen=True)
class Normal(Standard):
    """The density is proportional to exp(-z² / 2), where z = (x - mean) / sd."""

    mean: Numbers
    sd: Numbers

    name = "normal"
    title = "Normal"
    constraints: ClassVar = {"mean": FINITE, "sd": POSITIVE}

    def log_density(self, x: Numbers) -> Numbers:
        log_normaliser = np.log(self.sd * sqrt(2 * pi))
        return -0.5 * ((x - self.mean) / self.sd) ** 2 - log_normaliser

    def score(self, x: Numbers) -> Numbers:
        return (self.mean - x) / np.square(self.sd)

    def cdf(self, x: Numbers) -> Numbers:
        return special.ndtr((x - self.mean) / self.sd)

    def log_cdf(self, x: Numbers) -> Numbers:
        return special.log_ndtr((x - self.mean) / self.sd)

    def log_survival(self, x: Numbers) -> Numbers:
        return special.log_ndtr((self.mean - x) / self.sd)

    def quantile(self, level: Numbers) -> Numbers:
        return self.mean + self.sd * special.ndtri(level)

    def expectation(self) -> Numbers:
        return self.mean

    def variance(self) -> Numbers:
        return np.square(self.sd)

    def draw(self, rng: Random, shape: Shape) -> Numbers:
        return self.mean + self.sd * rng.standard_normal(shape)


@dataclass(frozen=True)
class StudentT(Standard):
    """The density is proportional to (1 + z² / df) ^ -((df + 1) / 2), where z = (x - loc) / scale."""

    df: Numbers
    loc: Numbers
    scale: Numbers

    name = "student_t"
    title = "StudentT"
    constraints: ClassVar = {"df": POSITIVE, "loc": FINITE, "scale": POSITIVE}
    heavy_tailed = True

    def log_density(self, x: Numbers) -> Numbers:
        width = self.scale * np.sqrt(self.df)
        # A beta function stays exact for a huge df, where two log gammas would cancel.
        log_normaliser = special.betaln(self.df / 2, 0.5) + np.log(width)
        return -(self.df + 1) / 2 * np.log1p(((x - self.loc) / width) ** 2) - log_normaliser

    def score(self, x: Numbers) -> Numbers:
        distance = x - self.loc
        return -(self.df + 1) * distance / (self.df * self.scale**2 + distance**2)

    def cdf(self, x: Numbers) -> Numbers:
        return special.stdtr(self.df, (x - self.loc) / self.scale)

    def log_cdf(self, x: Numbers) -> Numbers:
        return self._log_chance_below((x - self.loc) / self.scale)

    def log_survival(self, x: Numbers) -> Numbers:
        return self._log_chance_below((self.loc - x) / self.scale)

    def _log_chance_below(self, z: Numbers) -> Numbers:
        total = self.df + z**2
        log_tail = log_lower_beta(self.df / 2, 0.5, self.df / total, z**2 / total) - np.log(2)
        return np.where(z < 0, log_tail, np.log1p(-np.exp(log_tail)))

    def quantile(self, level: Numbers) -> Numbers:
        # SciPy gives level 0 an infinity of the wrong sign.
        z = np.copysign(special.stdtrit(self.df, level), level - 0.5)
        return self.loc + self.scale * z

    def expectation(self) -> Numbers:
        return np.where(self.df > 1, self.loc, nan)

    def variance(self) -> Numbers:
        with np.errstate(divide="ignore"):
            return np.square(self.scale) * self.df / np.maximum(self.df - 2, 0)

    def draw(self, rng: Random, shape: Shape) -> Numbers:
        return self.loc + self.scale * rng.standard_t(self.df, shape)

    def centre_and_scale(self) -> tuple[Numbers, Numbers]:
        return self.loc, self.scale


@dataclass(frozen=True)
class Laplace(Standard):
    """The density is proportional to exp(-|z|), where z = (x - loc) / scale."""

    loc: Numbers
    scale: Numbers

    name = "laplace"
    has_corner = True
    title = "Laplace"
    constraints: ClassVar = {"loc": FINITE, "scale": POSITIVE}

    def log_density(self, x: Numbers) -> Numbers:
        return -np.abs(x - self.loc) / self.scale - np.log(2 * self.scale)

    def score(self, x: Numbers) -> Numbers:
        return np.sign(self.loc - x) / self.scale

    def cdf(self, x: Numbers) -> Numbers:
        tail = np.exp(-np.abs(x - self.loc) / self.scale) / 2
        return np.where(x < self.loc, tail, 1 - tail)

    def log_cdf(self, x: Numbers) -> Numbers:
        return self._log_chance_below((x - self.loc) / self.scale)

    def log_survival(self, x: Numbers) -> Numbers:
        return self._log_chance_below((self.loc - x) / self.scale)

    @staticmethod
    def _log_chance_below(z: Numbers) -> Numbers:
        log_tail = -np.abs(z) - np.log(2)
        return np.where(z < 0, log_tail, np.log1p(-np.exp(log_tail)))

    def quantile(self, level: Numbers) -> Numbers:
        tail = np.minimum(level, 1 - level)
        return self.loc - self.scale * np.sign(level - 0.5) * np.log(2 * tail)

    def expectation(self) -> Numbers:
        return self.loc

    def variance(self) -> Numbers:
        return 2 * np.square(self.scale)

    def draw(self, rng: Random, shape: Shape) -> Numbers:
        return rng.laplace(self.loc, self.scale, shape)


@dataclass(frozen=True)
class Flat(Standard):
    """The same density everywhere. It is improper, so it has no probabilities, quantiles or moments."""

    name = "flat"
    title = "Flat"
    constraints: ClassVar = {}

    def log_density(self, x: Numbers) -> Numbers:
        return np.zeros(np.shape(x))

    def score(self, x: Numbers) -> Numbers:
        return np.zeros(np.shape(x))

    def cdf(self, x: Numbers) -> Numbers:
        return np.full(np.shape(x), nan)

    def quantile(self, level: Numbers) -> Numbers:
        return np.full(np.shape(level), nan)

    def expectation(self) -> Numbers:
        return nan

    def variance(self) -> Numbers:
        return nan

    def centre_and_scale(self) -> tuple[Numbers, Numbers]:
        return 0.0, inf
