"""A costly density p, estimated without bias from a polynomial q that is close to it.

    estimate = q + (p - q) / chance,  with that chance;    otherwise, estimate = q

Its mean is p, and a sampler that is given such an estimate has the same posterior (Andrieu and Roberts 2009, "The
pseudo-marginal approach for efficient Monte Carlo computations"). So most proposals never read the rows. With many rows
the log posterior is nearly a polynomial of low degree, and the chance can be a few per cent.

The estimate must not be negative, so the chance must be more than the share by which q can overstate p. It is several
times the worst error at points that the fit did not see, and it is 1 away from the mode. Each value of p that is worked
out checks that again. A place that broke the bound unseen would take about 50 visits to be noticed, so it could hold
no more than a few dozen of a run's draws. After one failure, the draws are thrown away and p itself is sampled.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesfig.core.arrays import Array, Generator, row_products
from bayesfig.inference.sampling.polynomial import Evaluation, Polynomial, monomial_count
from bayesfig.inference.target import Target

DEGREES = (3, 4, 5, 6)
# A density that takes fewer operations than this is as quick as a polynomial.
LEAST_COST = 300
# The polynomial holds up to this many sds beyond a typical draw's distance from the mode.
REACH = 2.5
# It is fitted to normal points that are this much wider than the mode, so many for each monomial and a few more.
FIT_WIDTH = 1.15
POINTS_PER_MONOMIAL = 2
SPARE_POINTS = 20
# It is tested at this many points, which are spread from the typical draws out to its reach.
TEST_POINTS = 120
# The chance is this many times the worst error among those.
SAFETY = 3.0
# It is never less than this, so that the bound is checked everywhere.
LEAST_CHANCE = 0.02
# A higher degree is tried until the chance for a typical draw is below this.
GOOD_CHANCE = 0.05
# Past this chance, too little is saved.
WORST_CHANCE = 0.5
GRADIENT_COST = 2.5  # in values of the density
MONOMIAL_COST = 0.5  # in operations, at one point
SOLVING_COST = 0.06  # in operations, for each cube of the number of monomials
# A fit may cost this share of the plain sampling.
FITTING_SHARE = 0.3


class BoundBroken(ArithmeticError):
    """The polynomial has missed the density by more than was allowed for, so an estimate was negative."""


class Surrogate:
    """A polynomial in the standard scores of a target's one mode. The log of q is that plus `height`.

    `bound` limits how far q can miss, as a multiple of `_roughness`.
    """

    def __init__(self, exact: Target, polynomial: Polynomial, tests: "_Tests", rng: Generator) -> None:
        self.exact = exact
        self.polynomial = polynomial
        self.rng = rng
        self._whitening = np.linalg.inv(exact.modes[0].root)
        evaluation = polynomial.evaluate(tests.white)
        self._usual_top = np.median(_top_size(evaluation)[tests.is_usual])
        roughness = self._roughness(tests.white, evaluation)
        misses = tests.truths - evaluation.values
        self.height = np.average(misses, weights=roughness**-2)
        self.bound = SAFETY * np.abs((misses - self.height) / roughness).max()
        self._usual_roughness = roughness[tests.is_usual]

    @property
    def usual_chance(self) -> float:
        """The share of the posterior's own draws at which p is worked out."""
        return float(np.clip(self.bound * self._usual_roughness, LEAST_CHANCE, 1).mean())

    @property
    def is_useful(self) -> bool:
        """Whether it saves enough to be worth its own cost."""
        return self.usual_chance < WORST_CHANCE

    @property
    def target(self) -> Target:
        """The same posterior, with the estimate for its density."""
        cost = MONOMIAL_COST * monomial_count(self.exact.size, self.polynomial.degree)
        cost += self.usual_chance * self.exact.cost
        return replace(self.exact, log_density=self.log_density, gradient=self.gradient, cost=round(cost))

    def _roughness(self, white: Array, evaluation: Evaluation) -> Array:
        """Return how the next power's term should grow: with the distance, and as the polynomial's last power does."""
        degree = self.polynomial.degree
        top_growth = (1 + _top_size(evaluation) / self._usual_top) / 2
        return _growth(white, degree + 1) + top_growth ** ((degree + 1) / (degree - 1))

    def _whiten(self, points: Array) -> tuple[Array, Array]:
        """Return the points' standard scores, and whether each is within reach."""
        white = (points - self.exact.modes[0].centre) @ self._whitening.T
        return white, row_products(white, white) < _reach(self.exact.size) ** 2

    @np.errstate(all="ignore")
    def log_density(self, points: Array) -> Array:
        """Return the log of a fresh estimate at each point, as (point,). A negative one raises `BoundBroken`."""
        white, is_near = self._whiten(points)
        evaluation = self.polynomial.evaluate(white)
        logs = self.height + evaluation.values
        chances = np.clip(self.bound * self._roughness(white, evaluation), LEAST_CHANCE, 1)
        chances[~is_near] = 1
        chosen = np.flatnonzero(self.rng.random(len(points)) < chances)
        if not chosen.size:
            return logs
        truths = self.exact.log_density(points[chosen])
        corrected = logs[chosen] + np.log1p(np.expm1(truths - logs[chosen]) / chances[chosen])
        logs[chosen] = np.where(chances[chosen] == 1, truths, corrected)
        if np.isnan(logs).any():
            raise BoundBroken
        return logs

    def gradient(self, points: Array) -> Array:
        """Return the polynomial's gradient within its reach, and the true one beyond. It only guides proposals."""
        assert self.exact.gradient
        white, is_near = self._whiten(points)
        gradients = self.polynomial.evaluate(white).gradient_parts.sum(axis=0) @ self._whitening
        if not is_near.all():
            gradients[~is_near] = self.exact.gradient(points[~is_near])
        return gradients


@np.errstate(all="ignore")
def fit_surrogate(target: Target, ess: int, rng: Generator) -> Surrogate | None:
    """Fit each degree that would pay in turn, until one is good. Return the last, or None if none would pay."""
    degrees = [degree for degree in DEGREES if _is_affordable(target, degree, ess)]
    if not degrees or not target.is_smooth or len(target.modes) > 1:
        return None
    assert target.gradient
    mode = target.modes[0]
    tests = _Tests.of(target, rng)
    white = np.empty((0, target.size))
    gradients = np.empty((0, target.size))
    for degree in degrees:
        more = FIT_WIDTH * rng.standard_normal((_point_count(target.size, degree) - len(white), target.size))
        white = np.vstack([white, more])
        gradients = np.vstack([gradients, target.gradient(mode.centre + more @ mode.root.T) @ mode.root])
        polynomial = Polynomial.fit(white, gradients, 1 / _growth(white, degree), degree)
        surrogate = Surrogate(target, polynomial, tests, rng)
        if surrogate.usual_chance < GOOD_CHANCE:
            break
    return surrogate


class _Tests(NamedTuple):
    """Standard scores (point, coordinate), the true log density at each, and whether each is like a posterior draw."""

    white: Array
    truths: Array
    is_usual: Array

    @classmethod
    def of(cls, target: Target, rng: Generator) -> "_Tests":
        """Return standard normal points, of which half are moved out to anywhere between there and the reach."""
        white = rng.standard_normal((TEST_POINTS, target.size))
        is_usual = np.arange(TEST_POINTS) % 2 == 0
        distances = np.linalg.norm(white[~is_usual], axis=1, keepdims=True)
        reach = _reach(target.size)
        white[~is_usual] *= rng.uniform(np.minimum(distances, reach), reach) / distances
        mode = target.modes[0]
        return cls(white, target.log_density(mode.centre + white @ mode.root.T), is_usual)


def _point_count(size: int, degree: int) -> int:
    return POINTS_PER_MONOMIAL * monomial_count(size, degree) + SPARE_POINTS


def _is_affordable(target: Target, degree: int, ess: int) -> bool:
    monomials = monomial_count(target.size, degree)
    evaluations = TEST_POINTS + GRADIENT_COST * _point_count(target.size, degree)
    cost = evaluations * target.cost + SOLVING_COST * monomials**3 + MONOMIAL_COST * monomials * ess
    return target.cost >= LEAST_COST and cost < FITTING_SHARE * ess * target.cost


def _reach(size: int) -> float:
    return np.sqrt(size) + REACH


def _growth(white: Array, power: int) -> Array:
    """Return how a term of this power grows with the distance from the mode, as (point,). It is 1 at usual draws."""
    mean_squares = row_products(white, white) / white.shape[1]
    return ((1 + mean_squares) / 2) ** (power / 2)


def _top_size(evaluation: Evaluation) -> Array:
    """Return the length of the gradient of the highest power, which is large where the posterior is least normal."""
    top = evaluation.gradient_parts[-1]
    return np.sqrt(row_products(top, top))
