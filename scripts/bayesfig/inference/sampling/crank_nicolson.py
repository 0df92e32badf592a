"""Proposals that leave a fitted distribution unchanged, so that only its misfit can reject them.

    x = Johnson's transformation of n,    n = mean + root · w
    w' = cos(angle) · w + sin(angle) · noise

The fitted distribution is that of a standard normal w. The step is the preconditioned Crank-Nicolson one (Cotter,
Roberts, Stuart and White 2013). A quarter turn is an independent proposal, and a small angle is a random walk.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.sampling.johnson import LARGEST_SKEWNESS, Johnson
from bayesfig.inference.sampling.warm_up import correlation_times

# The least weight in the tails. Each coordinate's costs some acceptance, so scores that are nearly normal get little.
TAIL = 0.3
SCORE_TAIL = 0.08
# An estimate replaces a value that was expected only if it is this many standard errors from it.
SIGNIFICANT = 2.5
# The last fit's scale counts for this many draws, so that a round in which the walkers hardly moved cannot collapse it.
DRAWS_IN_LAST_FIT = 2
# Correlations that are kept one by one may not fit together. They are shrunk until no eigenvalue is below this.
LEAST_EIGENVALUE = 0.01
# This share of the steps is shorter, so that a walker can leave a place where the fit is too thin.
SHORT_SHARE = 0.1
QUARTER_TURN = np.pi / 2
# The angle shrinks until this share of the proposals is accepted, by steps in its log that begin at this size.
ACCEPTANCE = 0.3
FIRST_GAIN = 2.0
# This share of a round's points is left out of a fit, as the walkers may still have been arriving.
UNSETTLED_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Reference:
    """A distribution of points that are (walker, coordinate). `is_score` marks those that should be standard normal."""

    marginals: Johnson
    mean: Array
    root: Array
    is_score: Array

    @classmethod
    def around(cls, centre: Array, scale: Array, is_score: Array) -> Self:
        """Return independent and symmetric coordinates."""
        zeros = np.zeros(len(centre))
        marginals = Johnson.with_skewness(centre, scale, zeros, np.where(is_score, SCORE_TAIL, TAIL))
        return cls(marginals, zeros, np.eye(len(centre)), is_score)

    def refit(self, points: Array, effective: float) -> "Reference":
        """Return the distribution that fits draws (draw, coordinate), which are worth `effective` independent ones."""
        error = SIGNIFICANT / np.sqrt(effective)
        centre = points.mean(axis=0)
        share = effective / (effective + DRAWS_IN_LAST_FIT)
        scale = np.sqrt(share * points.var(axis=0) + (1 - share) * self.marginals.scale**2)
        skewness = (((points - centre) / scale) ** 3).mean(axis=0)
        skewness[np.abs(skewness) < np.sqrt(6) * error] = 0
        skewness = skewness.clip(-LARGEST_SKEWNESS, LARGEST_SKEWNESS)
        is_standard = self.is_score & (skewness == 0) & (np.abs(centre) < error) & (np.abs(np.log(scale)) < error)

        centre = np.where(is_standard, 0, np.median(points, axis=0))
        scale = np.where(is_standard, 1, scale)
        marginals = Johnson.with_skewness(centre, scale, skewness, np.where(is_standard, SCORE_TAIL, TAIL))
        normal = marginals.to_normal(points)
        mean = np.where(is_standard, 0, normal.mean(axis=0))
        sds = np.where(is_standard, 1, np.sqrt(share * normal.var(axis=0) + 1 - share))
        root = sds[:, None] * _correlation_root(normal, error)
        return Reference(marginals, mean, root, self.is_score)

    def _whiten(self, points: Array) -> tuple[Array, Array]:
        """Return w, and the log density up to a constant."""
        normal = self.marginals.to_normal(points)
        white = np.linalg.solve(self.root, (normal - self.mean).T).T
        return white, -np.vecdot(white, white) / 2 - self.marginals.log_slopes(points).sum(axis=1)

    def unwhiten(self, white: Array) -> Array:
        """Return the points at standard normal values w."""
        return self.marginals.from_normal(self.mean + white @ self.root.T)

    def propose(self, points: Array, angle: Array | float, rng: Generator) -> tuple[Array, Array]:
        """Return a proposal for each walker, and the log of its Hastings factor, as (walker,).

        `angle` may be (coordinate,). A coordinate whose angle is 0 only follows the earlier ones, by its regression.
        """
        shares = np.minimum(rng.random((len(points), 1)) / SHORT_SHARE, 1)
        white, log_density = self._whiten(points)
        turned = np.cos(angle * shares) * white + np.sin(angle * shares) * rng.standard_normal(white.shape)
        proposed = self.unwhiten(turned)
        return proposed, log_density - self._whiten(proposed)[1]


def _correlation_root(normal: Array, error: float) -> Array:
    """Return the Cholesky factor of the draws' correlations, without those that are smaller than `error`."""
    centred = normal - normal.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=0) + np.finfo(float).tiny
    correlations = centred.T @ centred
    correlations[np.abs(correlations) < error] = 0
    np.fill_diagonal(correlations, 1)
    shortfall = max(LEAST_EIGENVALUE - np.linalg.eigvalsh(correlations).min(initial=1), 0)
    return np.linalg.cholesky((correlations + shortfall * np.eye(len(correlations))) / (1 + shortfall))


def slowest_time(trace: Array) -> float:
    """Return the longest correlation time in a trace (step, walker, coordinate), which is at most its steps.

    A walker's jumps show only its quick motion. The spread of the walkers' means shows the slow, but with more error,
    so it is taken at the low end of that.
    """
    steps, walkers, _ = trace.shape
    with np.errstate(all="ignore"):
        of_means = steps * trace.mean(axis=0).var(axis=0, ddof=1) / trace.var(axis=(0, 1))
    of_means /= 1 + SIGNIFICANT * np.sqrt(2 / walkers)
    return float(min(np.fmax(correlation_times(trace), of_means).max(initial=1), steps))


class Proposal:
    """A reference and an angle. During warm-up it keeps the points that it sees, and tunes the angle.

    `turning` is a mask of the coordinates that the angle applies to, if not to all.
    """

    def __init__(self, reference: Reference, turning: Array | bool = True) -> None:
        self.reference = reference
        self.turning = turning
        self.angle = QUARTER_TURN
        self.is_adapting = True
        self._seen: list[Array] = []

    def propose(self, points: Array, rng: Generator) -> tuple[Array, Array]:
        """Return a proposal for each walker, and the log of its Hastings factor, as (walker,)."""
        if self.is_adapting:
            self._seen.append(points.copy())
        return self.reference.propose(points, self.angle * self.turning, rng)

    def tune(self, log_ratios: Array) -> None:
        """Take a Robbins-Monro step in the angle, given the last proposals' log acceptance ratios."""
        if self.is_adapting:
            chances = np.exp(np.minimum(np.nan_to_num(log_ratios, nan=-np.inf), 0))
            gain = FIRST_GAIN / np.sqrt(len(self._seen))
            self.angle = min(self.angle * np.exp(gain * (chances.mean() - ACCEPTANCE)), QUARTER_TURN)

    def refit(self) -> float:
        """Fit the reference to the points since the last fit, and return their correlation time."""
        trace = np.array(self._seen[int(UNSETTLED_SHARE * len(self._seen)) :])
        self._seen = []
        if not trace.size:
            return 1.0
        steps, walkers, _ = trace.shape
        time = slowest_time(trace)
        self.reference = self.reference.refit(trace.reshape(steps * walkers, -1), walkers * steps / time)
        return time

    def shift(self, distances: Array) -> None:
        """Move the reference, as when the coordinates have been given another origin."""
        marginals = self.reference.marginals
        self.reference = replace(self.reference, marginals=replace(marginals, centre=marginals.centre + distances))
