"""Minimum bulk ESS per second on one core, against the best setting of nutpie or CmdStan."""

import json
import time
from pathlib import Path

import numpy as np
from arviz_stats.base import array_stats
from measure import run
from models import Case

from bayesfig.fitting import fit
from bayesfig.models.regression.model import Regression

REPEATS = 5


def least_ess(chains: np.ndarray) -> float:
    """Of (parameter, chain, draw), by the same estimator for every sampler."""
    return float(array_stats.ess(chains, method="bulk").min())


def ours(case: Case) -> tuple[float, np.ndarray]:
    """The median over seeds, from the data frame to converged draws, with the diagnostics that decide when to stop."""
    model, data, rates = Regression(**case.model()), case.data(), []
    fit(model, model.bind(data[:60]), np.random.default_rng(0))  # imports
    for seed in range(REPEATS):
        start = time.perf_counter()
        draws = fit(model, model.bind(data), np.random.default_rng(seed))
        elapsed = time.perf_counter() - start
        rates.append(least_ess(draws.values) / elapsed)
    return float(np.median(rates)), draws.flat


def export(case: Case, folder: Path) -> None:
    """The peers get the same design matrix, the smooth's basis included."""
    problem = Regression(**case.model()).bind(case.data())
    design, y = problem.design, problem.observed
    dense, fixed = design.matrix.dense, len(design.names)
    groups = {f"group{i}": members - members.min() for i, members in enumerate(design.matrix.members)}
    outcome = {
        "y": y.astype(int) if problem.family.counts else y,
        "trials": problem.observations.size[:, 0].astype(int),
    }
    np.savez(folder / "model.npz", X=dense[:, :fixed], smooth=dense[:, fixed:], **outcome, **groups)


def compare(case: Case, peers: Path, folder: Path) -> dict:
    export(case, folder)
    script = Path(__file__).parent / "peers" / "sample.py"
    seconds = json.loads(run(["python", script, case.family], folder, peers).output.splitlines()[-1])
    theirs = np.load(folder / "draws.npz")
    rates = {setting: least_ess(theirs[setting].T[:, None]) / seconds[setting] for setting in seconds}
    best = max(rates, key=rates.__getitem__)
    rate, draws = ours(case)
    sd = theirs[best].std(axis=0)
    return {
        "Model": case.name,
        "bayesfig": round(rate),
        "Best peer": round(rates[best]),
        "Its setting": best,
        "Ratio": round(rate / rates[best], 1),
        "Largest gap in a mean (sd)": round(
            float(np.abs((draws.mean(axis=0) - theirs[best].mean(axis=0)) / sd).max()), 3
        ),
    }
