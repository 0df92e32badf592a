"""Models as textbooks write them, on public data, against the best sampler and against a whole PyMC job.

peers/textbooks.py and peers/textbooks.stan state the same models.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd
from bayesfig.models.statements.model import Statements
from measure import run
from pipeline import alternating, from_nothing
from regressions import public
from sampling import PEERS, Rate, least_ess, ours, peer_options, row, theirs

PEER = PEERS / "textbooks.py"
ESS = 10_000
CHAINS = 4
# Whole jobs are not compared where nutpie's rate shows that it would take longer than this many seconds.
LONGEST_JOB = 300
JOB_COLUMNS = ["Job (s)", "PyMC's job (s)", "Job ratio"]


@dataclass(frozen=True)
class Case:
    """Statements, and a function that gives their data. An index counts from 0, so the peers can use it as it is."""

    columns: Callable[[], dict]
    statements: list[str]

    def data(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns())

    def keys(self) -> dict:
        return {"kind": "statements", "data": "d", "statements": self.statements}


def _index(column: pd.Series) -> np.ndarray:
    return pd.factorize(column)[0]


def coins() -> dict:
    """Leach (2000): whether each of 50 children carried a bacterium, at up to five visits."""
    visits = public("MASS/bacteria")
    return {"s": _index(visits.ID), "y": (visits.y == "y").astype(int)}


def pumps() -> dict:
    """Gaver and O'Muircheartaigh (1987): failures, and thousands of hours."""
    hours = [94.3, 15.7, 62.9, 126, 5.24, 31.4, 1.05, 1.05, 2.1, 10.5]
    return {"pump": range(10), "failures": [5, 1, 5, 14, 3, 19, 1, 1, 4, 22], "hours": hours}


def growth() -> dict:
    """Kung (1986): the heights of loblolly pines in feet, and their ages in years."""
    pines = public("datasets/Loblolly")
    return {"age": pines.age, "height": pines.height}


def batting() -> dict:
    """The 984 players who batted in the major leagues in 2018, at ten positions."""
    players = public("openintro/mlb_players_18").query("AB > 0")
    return {
        "player": range(len(players)),
        "position": _index(players.position),
        "hits": players.H,
        "at_bats": players.AB,
    }


def two_normals() -> dict:
    """Azzalini and Bowman (1990): how far each eruption of Old Faithful lasted beyond three minutes."""
    return {"y": public("datasets/faithful").eruptions - 3}


def measurement_error() -> dict:
    """Colditz and others (1994): the log risk ratios in 13 trials of the BCG vaccine, with their standard errors."""
    trials = public("HSAUR/BCG")
    ratio = (trials.BCGTB / trials.BCGVacc) / (trials.NoVaccTB / trials.NoVacc)
    variance = 1 / trials.BCGTB - 1 / trials.BCGVacc + 1 / trials.NoVaccTB - 1 / trials.NoVacc
    return {"trial": range(len(trials)), "latitude": trials.Latitude, "se": np.sqrt(variance), "y": np.log(ratio)}


def schools() -> dict:
    """Rubin (1981): the effects of coaching, with their standard errors."""
    return {"school": range(8), "y": [28, 8, -3, 7, -1, 1, 18, 12], "se": [15, 10, 16, 11, 9, 11, 10, 18]}


CASES = {
    "coins": Case(
        coins,
        [
            "y ~ bernoulli(theta[s])",
            "theta[s] ~ beta(omega * excess + 1, (1 - omega) * excess + 1)",
            "omega ~ beta(1, 1)",
            "excess ~ gamma(1.1, 0.1)",
        ],
    ),
    "pumps": Case(
        pumps,
        [
            "failures ~ poisson(theta[pump] * hours)",
            "theta[pump] ~ gamma(alpha, beta)",
            "alpha ~ exponential(1)",
            "beta ~ gamma(0.1, 1)",
        ],
    ),
    "growth": Case(
        growth,
        [
            "height ~ normal(alpha - beta * gamma^age, sigma)",
            "alpha ~ normal(0, 100)",
            "beta ~ normal(0, 100)",
            "gamma ~ uniform(0.5, 1)",
            "sigma ~ half_normal(1)",
        ],
    ),
    "batting": Case(
        batting,
        [
            "hits ~ binomial(at_bats, theta[player])",
            "theta[player] ~ beta(omega[position] * kappa[position] + 1, (1 - omega[position]) * kappa[position] + 1)",
            "omega[position] ~ beta(centre * spread + 1, (1 - centre) * spread + 1)",
            "kappa[position] ~ gamma(1, 0.005)",
            "centre ~ beta(1, 1)",
            "spread ~ gamma(1, 0.02)",
        ],
    ),
    "two_normals": Case(
        two_normals,
        [
            "y ~ mixture(theta, normal(mu1, sigma1), 1 - theta, normal(mu2, sigma2))",
            "mu1 ~ normal(0, 2, upper=0)",
            "mu2 ~ normal(0, 2, lower=0)",
            "sigma1 ~ half_normal(2)",
            "sigma2 ~ half_normal(2)",
            "theta ~ beta(5, 5)",
        ],
    ),
    "measurement_error": Case(
        measurement_error,
        [
            "y ~ normal(effect[trial], se)",
            "effect[trial] ~ normal(a + b * (latitude - 33), sigma)",
            "a ~ normal(0, 5)",
            "b ~ normal(0, 2)",
            "sigma ~ exponential(0.5)",
        ],
    ),
    "schools": Case(
        schools,
        [
            "y ~ normal(theta[school], se)",
            "theta[school] ~ normal(mu, tau)",
            "mu ~ normal(0, 5)",
            "tau ~ half_cauchy(5)",
        ],
    ),
}


def _whole_jobs(name: str, settings: list[Rate], peers: Path, folder: Path) -> list:
    """Return the seconds of both jobs, from a file to a summary with the same least ESS, and their ratio."""
    best = max((each for each in settings if each.setting.startswith("nutpie")), key=lambda each: each.rate)
    if ESS / best.rate > LONGEST_JOB:
        return ["not run"] * len(JOB_COLUMNS)
    efficiency = least_ess(best.draws.T[:, None]) / len(best.draws)
    job = ["python", PEER, name, "job", best.setting, ceil(ESS / efficiency / CHAINS)]
    config = {"data": {"d": {"file": "data.csv"}}, "models": {"m": CASES[name].keys()}}
    (folder / "config.yaml").write_text(json.dumps(config))
    seconds, pymc = alternating(lambda: from_nothing(folder), lambda: run(job, folder, peers), 3)
    return [round(seconds, 1), round(pymc, 1), round(pymc / seconds, 1)]


def compare(name: str, peers: Path, folder: Path) -> dict:
    """Compare the rates of sampling, and then whole jobs."""
    data = CASES[name].data()
    data.to_csv(folder / "data.csv", index=False)
    seeds = ours(Statements(**CASES[name].keys()), data)
    settings = theirs([PEER, name, *peer_options(len(data), seeds[0].draws.shape[1])], peers, folder)
    jobs = _whole_jobs(name, settings, peers, folder)
    return row(name, seeds, settings) | dict(zip(JOB_COLUMNS, jobs, strict=True))
