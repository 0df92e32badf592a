"""Least bulk ESS per second of processor time on one core, against the best setting of nutpie, NumPyro or CmdStan."""

import json
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import regressions
from arviz_stats.base import array_stats
from bayesfig.data.table import Table
from bayesfig.models.base import Model
from bayesfig.quantities.fitting import fit
from bayesfig.stats.draws import Draws
from measure import run
from simulated import CorrelatedSlopes

PEERS = Path(__file__).resolve().parent / "peers"
SEEDS = 5
# Past this many rows or parameters, a peer takes fewer draws, and its warm-up is not counted.
MANY_ROWS = 800
MANY_PARAMETERS = 100
# A model of many levels begins with this many scalars. Of the effects that follow, so many are compared.
SCALARS = 6
EFFECTS = 4_114
# With the options for its peer.
MANY_LEVELS = {
    "InstEval": (regressions.MANY_LEVELS, ["slow", "nutpie"]),
    "100,000 levels": (CorrelatedSlopes(100_000), ["slowest", "nutpie"]),
}


@dataclass(frozen=True)
class Rate:
    """A sampler's least ESS per second, and its draws as (draw, parameter)."""

    setting: str
    rate: float
    draws: np.ndarray


def least_ess(chains: np.ndarray) -> float:
    """Of (parameter, chain, draw), by the same estimator for every sampler."""
    return float(array_stats.ess(chains, method="bulk").min())


def timed_fit(model: Model, data: pd.DataFrame, seed: int) -> tuple[float, Draws]:
    """From the data frame to converged draws, with the diagnostics that decide when to stop."""
    start = time.process_time()
    draws = fit(model, model.bind(Table.of(data)), np.random.default_rng(seed))
    return time.process_time() - start, draws


def ours(model: Model, data: pd.DataFrame) -> list[Rate]:
    """Return the rate from each seed. A first fit, which is not timed, does the imports."""
    timed_fit(model.model_copy(update={"sampler": model.sampler.model_copy(update={"ess": 1000})}), data, SEEDS)
    fits = (timed_fit(model, data, seed) for seed in range(SEEDS))
    return [Rate("bayesfig", least_ess(draws.values) / seconds, draws.flat) for seconds, draws in fits]


def theirs(command: list, peers: Path, folder: Path, as_ours: Callable = lambda draws: draws) -> list[Rate]:
    """Run a script of the peers, and return each setting's rate. `as_ours` gives its draws as our parameters."""
    run(["python", *command], folder, peers)
    draws = np.load(folder / "draws.npz")
    rates = []
    for setting, seconds in json.loads((folder / "seconds.json").read_text()).items():
        if not np.ptp(draws[setting], axis=0).any():  # A chain that never moved would be credited with every draw.
            continue
        values = as_ours(draws[setting])
        rates.append(Rate(setting, np.nan_to_num(least_ess(values.T[:, None])) / seconds, values))
    return rates


def peer_options(rows: int, parameters: int) -> list[str]:
    return ["slow"] if rows > MANY_ROWS or parameters > MANY_PARAMETERS else []


def row(name: str, seeds: list[Rate], settings: list[Rate]) -> dict:
    rates = [seed.rate for seed in seeds]
    best = max(settings, key=lambda setting: setting.rate)
    draws = seeds[0].draws
    gaps = (draws.mean(axis=0) - best.draws.mean(axis=0)) / draws.std(axis=0)
    return {
        "Model": name,
        "bayesfig": round(np.median(rates)),
        "Best peer": round(best.rate, 2 if best.rate < 100 else None),
        "Its setting": best.setting,
        "Ratio": round(np.median(rates) / best.rate, 1),
        "Slowest seed": round(np.median(rates) / min(rates), 1),
        "Largest gap in a mean (sd)": round(float(np.abs(gaps).max()), 2),
    }


def compare(name: str, peers: Path, folder: Path) -> dict:
    case = regressions.CASES[name]
    data = case.data()
    structure = regressions.structure_of(case)
    as_ours = regressions.export(structure, folder)
    command = [PEERS / "regression.py", *peer_options(len(data), len(structure.parameters))]
    settings = theirs(command, peers, folder, as_ours)
    return row(name, ours(case.model(), data), settings) | {"Family": case.family, "Rows": len(data)}


def many_levels(name: str, peers: Path, folder: Path) -> list[dict]:
    """One row for the scalars, and one with effects. Our fit has a process of its own, for its peak memory."""
    case, options = MANY_LEVELS[name]
    measured = json.loads(run([sys.executable, __file__, name], folder).output.splitlines()[-1])
    draws = np.load(folder / "ours.npy")
    as_ours = regressions.export(regressions.structure_of(case), folder)
    command = [PEERS / "regression.py", *options]
    settings = theirs(command, peers, folder, lambda theirs: as_ours(theirs)[:, : SCALARS + EFFECTS])
    seconds = json.loads((folder / "seconds.json").read_text())
    of_scalars = []
    for each in settings:
        scalars = each.draws[:, :SCALARS]
        of_scalars.append(Rate(each.setting, least_ess(scalars.T[:, None]) / seconds[each.setting], scalars))
    costs = {"Seconds": round(measured["seconds"], 1), "Peak memory (MB)": round(measured["megabytes"])}
    return [
        row(f"{name}, scalars", [Rate("", measured["scalars"], draws[:, :SCALARS])], of_scalars) | costs,
        row(f"{name}, with effects", [Rate("", measured["all"], draws)], settings) | costs,
    ]


def _fit_many_levels(name: str) -> None:
    small = regressions.CASES["mtcars"]
    timed_fit(small.model(), small.data(), 0)
    case, _ = MANY_LEVELS[name]
    seconds, draws = timed_fit(case.model(), case.data(), 0)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    scalars = (draws.unthinned or draws).values[:SCALARS]
    compared = draws.values[: SCALARS + EFFECTS]
    np.save("ours.npy", compared.reshape(len(compared), -1).T)
    rates = {"scalars": least_ess(scalars) / seconds, "all": least_ess(compared) / seconds}
    print(json.dumps({"seconds": seconds, "megabytes": megabytes, **rates}))


if __name__ == "__main__":
    _fit_many_levels(sys.argv[1])
