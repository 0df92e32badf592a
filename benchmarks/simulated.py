"""Regressions on simulated data, for the benchmarks that must choose their size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from bayesfig.models.regression.model import Regression

CORRELATION = 0.3  # between any two predictors


@dataclass(frozen=True)
class Case:
    family: str
    rows: int
    predictors: int
    groups: tuple[int, ...] = ()

    @property
    def terms(self) -> list[str]:
        return [*(f"x{i}" for i in range(self.predictors)), *(f"(1|g{i})" for i in range(len(self.groups)))]

    def data(self) -> pd.DataFrame:
        rng = np.random.default_rng(self.rows + self.predictors)
        shared, own = rng.standard_normal((self.rows, 1)), rng.standard_normal((self.rows, self.predictors))
        x = np.sqrt(CORRELATION) * shared + np.sqrt(1 - CORRELATION) * own
        frame = pd.DataFrame(x, columns=self.terms[: self.predictors]).round(5)
        eta = 0.5 + frame.to_numpy() @ rng.normal(0, 0.7 / np.sqrt(self.predictors), self.predictors)
        for index, levels in enumerate(self.groups):
            frame[f"g{index}"] = rng.permutation(np.arange(self.rows) % levels)
            eta += rng.normal(0, 0.8, levels)[frame[f"g{index}"]]
        outcomes = {
            "gaussian": lambda: (eta + rng.standard_normal(self.rows)).round(5),
            "bernoulli": lambda: rng.binomial(1, 1 / (1 + np.exp(-eta))),
            "poisson": lambda: rng.poisson(np.exp(eta)),
        }
        return frame.assign(y=outcomes[self.family]())

    def model(self) -> dict:
        return {"kind": "regression", "data": "d", "formula": "y ~ " + " + ".join(self.terms), "family": self.family}


@dataclass(frozen=True)
class CorrelatedSlopes:
    """Groups of a few rows, each with an intercept and a slope of its own."""

    levels: int
    rows_per_level: int = 5

    def data(self) -> pd.DataFrame:
        rng = np.random.default_rng(self.levels)
        group = np.repeat(np.arange(self.levels), self.rows_per_level)
        x = rng.standard_normal(len(group))
        intercepts, slopes = rng.multivariate_normal([0.5, 0.3], [[0.64, 0.16], [0.16, 0.25]], self.levels).T
        y = intercepts[group] + slopes[group] * x + rng.standard_normal(len(group))
        return pd.DataFrame({"y": y, "x": x, "g": group})

    def model(self) -> Regression:
        return Regression(kind="regression", data="d", formula="y ~ x + (x|g)")
