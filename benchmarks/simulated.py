"""The benchmark's models, and simulated data for each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Case:
    family: str
    rows: int
    predictors: int
    groups: tuple[int, ...] = ()
    smooth: bool = False
    correlation: float = 0.3

    @property
    def name(self) -> str:
        parts = [self.family, f"{self.rows:,} rows"]
        if self.predictors:
            parts.append(f"{self.predictors} predictors" if self.predictors > 1 else "1 predictor")
        parts += [f"{levels} groups" for levels in self.groups]
        return ", ".join([*parts, "smooth"] if self.smooth else parts)

    @property
    def terms(self) -> list[str]:
        return [*(f"x{i}" for i in range(self.predictors)), *(f"(1|g{i})" for i in range(len(self.groups)))]

    def data(self) -> pd.DataFrame:
        """Predictors are centred, which suits the peers."""
        rng = np.random.default_rng(self.rows + self.predictors)
        shared, own = rng.standard_normal((self.rows, 1)), rng.standard_normal((self.rows, self.predictors))
        x = np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * own
        frame = pd.DataFrame(x - x.mean(axis=0), columns=self.terms[: self.predictors]).round(5)
        eta = 0.5 + frame.to_numpy() @ rng.normal(0, 0.7 / np.sqrt(max(self.predictors, 1)), self.predictors)
        if self.smooth:
            frame["t"] = rng.uniform(-2, 2, self.rows).round(5)
            eta += np.sin(2 * frame["t"].to_numpy())
        for index, levels in enumerate(self.groups):
            frame[f"g{index}"] = rng.permutation(np.arange(self.rows) % levels)
            eta += rng.normal(0, 0.8, levels)[frame[f"g{index}"]]
        chance = 1 / (1 + np.exp(-eta))
        outcomes = {
            "gaussian": lambda: (eta + rng.standard_normal(self.rows)).round(5),
            "student_t": lambda: (eta + rng.standard_t(4, self.rows)).round(5),
            "bernoulli": lambda: rng.binomial(1, chance),
            "binomial": lambda: rng.binomial(20, chance),
            "poisson": lambda: rng.poisson(np.exp(eta)),
            "negative_binomial": lambda: rng.poisson(rng.gamma(3, np.exp(eta) / 3)),
        }
        return frame.assign(y=outcomes[self.family](), **({"n": 20} if self.family == "binomial" else {}))

    def model(self) -> dict:
        """The peers' scripts state the same priors."""
        priors = dict.fromkeys(
            ["Intercept", *self.terms[: self.predictors], *["s(t).linear"] * self.smooth], "normal(0, 2)"
        )
        sds = [*["sd(s(t))"] * self.smooth, *(f"sd(g{i})" for i in range(len(self.groups)))]
        own = {
            "gaussian": {"sigma": "exponential(1)"},
            "student_t": {"sigma": "exponential(1)", "nu": "gamma(2, 0.1)"},
            "negative_binomial": {"phi": "gamma(2, 0.1)"},
        }
        return {
            "kind": "regression",
            "data": "d",
            "formula": "y ~ " + " + ".join(["1", *self.terms, *["s(t)"] * self.smooth]),
            "family": self.family,
            "priors": priors | own.get(self.family, {}) | dict.fromkeys(sds, "exponential(1)"),
        } | ({"trials": "n"} if self.family == "binomial" else {})


CASES = [
    Case("gaussian", 50, 1),
    Case("gaussian", 5_000, 24, correlation=0.9),
    Case("gaussian", 100_000, 5),
    Case("gaussian", 300, 0, smooth=True),
    Case("gaussian", 1_000, 2, groups=(80,)),
    Case("student_t", 1_000, 3),
    Case("bernoulli", 3_000, 5),
    Case("bernoulli", 10_000, 5),
    Case("bernoulli", 2_000, 2, groups=(30, 12)),
    Case("binomial", 48, 0, groups=(48,)),
    Case("poisson", 500, 4),
    Case("negative_binomial", 2_000, 3),
]
