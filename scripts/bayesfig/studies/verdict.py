"""Whether ranks are uniform: a simultaneous test of their ECDFs, with its threshold found by simulation.

Säilynoja, Bürkner and Vehtari (2022), "Graphical test for discrete uniformity and its applications in goodness-of-fit
evaluation and multiple sample comparison".
"""

import numpy as np
import pandas as pd
from scipy.special import bdtr

from bayesfig.core.arrays import Array, generator
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.labels import series
from bayesfig.text.language import N_, _
from bayesfig.text.numbers import grouped

# A truth is ranked among this many draws. That gives 200 ranks, which fall evenly into the bins.
DRAWS = 199
BINS = 50
# The fractional ranks at which each ECDF is tested: the edges of the bins.
LEVELS = np.linspace(0, 1, BINS + 1)
# The chance that a right sampler fails, over all the quantities together.
FALSE_ALARMS = 0.01
# The fits that fail are not a random few, so past this share of them the rest prove nothing.
MOST_FAILURES = 0.01
# Simulated sets of uniform ranks. With a dozen quantities, about 40 of these lie beyond the threshold.
NULL_RUNS = 50_000
# The log likelihood is ranked beside the parameters, since it exposes errors that leave every marginal calibrated.
# Modrák et al. (2023), "Simulation-based calibration checking for Bayesian computation".
LIKELIHOOD = N_("log-likelihood")


def quantity_label(model: BoundModel, name: str) -> str:
    """Return the label of a quantity that a calibration ranks."""
    if name == LIKELIHOOD:
        return _(LIKELIHOOD)
    return model.parameter_label(name)


class Verdict:
    """The test of a calibration's rows, which have the columns `simulation`, `parameter` and `rank`.

    `shares` holds each quantity's ECDF at LEVELS, and `band` the (lower, upper) ECDFs that a quantity must keep within.
    """

    def __init__(self, rows: pd.DataFrame) -> None:
        fitted = rows.dropna(subset="rank")
        names = rows["parameter"].unique()
        self.simulations = rows["simulation"].nunique()
        self.fits = fitted["simulation"].nunique()
        self._significance = FALSE_ALARMS / len(names)
        self._tail_chances = _tail_chances(self.fits)

        uniform_counts = generator(0, "null").multinomial(self.fits, np.full(BINS, 1 / BINS), NULL_RUNS)
        null = np.sort(self._least_tail_chance(uniform_counts))
        self.band = self._band(threshold=null[int(self._significance * NULL_RUNS)])

        self.shares: dict[str, Array] = {}
        self.p_values: dict[str, float] = {}
        for name in names:
            ranks = fitted.loc[fitted["parameter"] == name, "rank"].to_numpy(int)
            counts = np.bincount(ranks * BINS // (DRAWS + 1), minlength=BINS)
            self.shares[name] = np.cumulative_sum(counts, include_initial=True) / max(self.fits, 1)
            as_extreme = np.searchsorted(null, self._least_tail_chance(counts), side="right")
            self.p_values[name] = float(as_extreme / NULL_RUNS)

    def _least_tail_chance(self, counts: Array) -> Array:
        """Return the test statistic of counts that are (..., bin): the least likely point of each ECDF."""
        at_each_level = self._tail_chances[np.arange(1, BINS + 1), counts.cumsum(axis=-1)]
        return at_each_level.min(axis=-1)

    def _band(self, threshold: float) -> Array:
        """Return the lowest and the highest share that is no less likely than the threshold, as (2, level)."""
        allowed = self._tail_chances >= threshold
        lowest = allowed.argmax(axis=1)
        highest = self.fits - allowed[:, ::-1].argmax(axis=1)
        return np.array([lowest, highest]) / max(self.fits, 1)

    def holds(self, name: str) -> bool:
        """Whether this quantity's ranks pass for uniform."""
        return self.p_values[name] > self._significance

    @property
    def failures(self) -> int:
        """The number of simulations whose fit failed."""
        return self.simulations - self.fits

    @property
    def passed(self) -> bool:
        """Whether every quantity holds, and nearly every fit succeeded."""
        all_hold = all(self.holds(name) for name in self.shares)
        return all_hold and self.failures <= MOST_FAILURES * self.simulations

    def sentence(self, model: BoundModel) -> str:
        """Return the verdict in words, with the model's labels."""
        outside = [quantity_label(model, name) for name in self.shares if not self.holds(name)]
        if outside:
            verdict = _("Not calibrated: {quantities}", quantities=series(outside))
        elif self.passed:
            verdict = _("Calibrated")
        else:
            verdict = _("Inconclusive")
        if self.failures:
            return _(
                "{verdict} ({count} simulations, of which {failures} could not be fitted).",
                verdict=verdict,
                count=grouped(self.simulations),
                failures=grouped(self.failures),
            )
        return _("{verdict} ({count} simulations).", verdict=verdict, count=grouped(self.simulations))

    @property
    def facts(self) -> dict[str, float]:
        """The numbers that a caption or an expectation can quote."""
        return {"passed": self.passed, "failures": self.failures, "smallest_p": min(self.p_values.values())}


def _tail_chances(fits: int) -> Array:
    """Return how far into either tail each possible count of ranks below each level lies, as (level, count)."""
    at_most = bdtr(np.arange(fits + 1), fits, LEVELS[:, None])
    fewer = np.pad(at_most[:, :-1], [(0, 0), (1, 0)])
    return np.minimum(at_most, 1 - fewer)
