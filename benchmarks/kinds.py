"""Every kind of model, study, figure and table, every command and the Python interface, on small and large inputs."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import bayesfig
import numpy as np
import pandas as pd
import regressions
from bayesfig.build.planning.planner import make_plan
from bayesfig.build.request import Request
from bayesfig.build.running import run_job
from bayesfig.figures.kinds import KINDS as FIGURE_KINDS
from measure import run

USER_CODE = """
import numpy as np

def log_density(a, b, data):
    return -np.log1p((data["y"] - a - b * data["x"]) ** 2).sum()

def draw(ax, inputs):
    ax.hist(inputs.data["y"], 40)
"""
GROUPS = {"kind": "regression", "formula": "y ~ x + z + f + (1|g)"}


@dataclass(frozen=True)
class Size:
    """A public data set, and how large to make what has no data."""

    source: str
    columns: list[str]  # an outcome, two numbers, a factor of two levels, and a grouping
    steps: int  # of evidence, outcomes in a sequence, and points of a sweep
    marbles: int

    def data(self) -> pd.DataFrame:
        """Return the columns as y, x, z, f and g, with standardised numbers, and the outcome cut in two ways."""
        frame = regressions.public(self.source)[self.columns].set_axis(list("yxzfg"), axis=1)
        numbers = frame[["y", "x", "z"]]
        frame[numbers.columns] = ((numbers - numbers.mean()) / numbers.std()).round(4)
        return frame.assign(high=(frame["y"] > 0).astype(int), rating=pd.qcut(frame["y"], 5, labels=False))


SIZES = {
    "Small": Size("AER/CASchools", ["read", "income", "english", "grades", "county"], 9, 4),  # 420 rows, 45 groups
    "Large": Size("Ecdat/VietNamI", ["lnhhexp", "age", "educ", "sex", "commune"], 200, 8),  # 27,765 rows, 194 groups
}


def _models(size: Size) -> dict:
    rng = np.random.default_rng(0)
    linear = {"kind": "regression", "data": "d", "formula": "y ~ x + z"}
    priors = {"Intercept": "normal(0, 1)", "x": "normal(0, 1)", "sigma": "half_normal(1)"}
    logistic = linear | {"formula": "high ~ x + z + f + (1|g)", "family": "bernoulli"}
    custom = {"kind": "custom", "data": "d", "file": "own.py", "parameters": {"a": [-5, 5], "b": [-5, 5]}}
    statements = ["y ~ normal(a[g] + b * x, sigma)", "a[g] ~ normal(0, tau)", "b ~ normal(0, 1)"]
    statements += ["sigma ~ half_normal(1)", "tau ~ half_normal(1)"]
    proportion = {"kind": "proportion", "sequence": rng.integers(2, size=size.steps).tolist()}
    bag = {"size": size.marbles, "colours": ["blue", "white"]}
    return {
        "line": linear | {"formula": "y ~ x", "priors": priors},
        "linear": linear | {"priors": priors | {"z": "normal(0, 1)"}},
        "of_simulated": linear | {"data": "simulated"},
        "smooth": linear | {"formula": "y ~ z + s(x)"},
        "groups": linear | GROUPS,
        "robust": linear | {"family": "student_t"},
        "ordinal": linear | {"formula": "rating ~ x + f", "family": "ordinal"},
        "logistic_groups": logistic,
        "marginal_effects": logistic | {"derived": {"slopes": {"effects": ["x", "f"]}}},
        "statements": {"kind": "statements", "data": "d", "statements": statements},
        "proportion": proportion,
        "metropolis": proportion | {"method": "metropolis"},
        "hypotheses": {
            "kind": "hypotheses",
            "possibilities": list(range(size.steps)),
            "noise": size.steps,
            "evidence": [{"measure": [value]} for value in range(size.marbles)],
        },
        "bag": {"kind": "hypotheses", "bag": bag, "evidence": [{"draw": ["blue", "white", "blue"]}]},
        "distribution": {"kind": "distribution", "distribution": f"binomial({100 * size.steps}, 0.3)"},
        "custom_emcee": custom,
        "custom_grid": custom | {"method": "grid"},
    }


def _studies(size: Size) -> dict:
    power = {"kind": "power", "model": "line", "parameter": "x", "goal": {"above": 0}, "truth": {"x": 0.2}}
    return {
        "sweep": {"kind": "sweep", "model": "linear", "vary": {"seed": list(range(size.steps))}},
        "calibration": {"kind": "calibration", "model": "linear", "simulations": 20 + size.steps, "default": True},
        "power": power | {"sizes": [20, 100, 400], "simulations": 20 + size.steps // 4, "default": True},
    }


def _figures(size: Size) -> dict:
    def of(model: str, *kinds: str) -> dict:
        return {kind: {"kind": kind, "model": model} for kind in kinds}

    return {
        **of("groups", "posterior", "pairs", "regression", "diagram", "prior", "diagnostics", "groups", "shrinkage"),
        **of("logistic_groups", "predictive"),
        **of("proportion", "loss", "mixture", "updates", "likelihood", "binomial_family", "triptych"),
        **of("hypotheses", "reallocation"),
        **of("bag", "garden"),
        **of("robust", "sensitivity"),
        **of("ordinal", "latent"),
        **of("of_simulated", "truth"),
        **of("metropolis", "walk"),
        **of("statements", "dag"),
        "savage_dickey": {"kind": "savage_dickey", "model": "linear", "parameter": "x"},
        "overlay": {"kind": "overlay", "models": ["linear", "robust"], "parameter": "x"},
        "ribbon": {"kind": "regression", "model": "smooth", "x": "x", "show": "ribbon"},
        "intervals": {"kind": "regression", "model": "robust", "show": "intervals"},
        "animation": {"kind": "updates", "model": "proportion", "layout": "animation"},
        "forest": {"kind": "forest", "model": "groups", "parameters": ["1|g"]},
        "meta_analysis": {"kind": "meta_analysis", "model": "groups", "parameter": "1|g"},
        "histogram": {"kind": "histogram", "data": "d", "column": "y"},
        "scatter": {"kind": "scatter", "data": "d", "x": "x", "y": "y"},
        "strip": {"kind": "strip", "data": "d", "column": "y", "group": "f"},
        "violin": {"kind": "violin", "data": "d", "column": "y", "group": "f"},
        "python": {"kind": "python", "file": "own.py", "data": "d"},
        "panels": {"kind": "panels", "panels": ["histogram", "triptych"] * (size.marbles // 4)},
    }


def _tables(size: Size) -> dict:
    compared = [{"label": name, "model": name} for name in ("linear", "groups", "robust")]
    return {
        "summary": {"kind": "summary", "model": "groups", "parameters": ["1|g"]},
        "comparison": {"kind": "comparison", "parameter": "x", "rows": compared},
        "loo": {"kind": "loo", "models": ["linear", "smooth", "groups", "robust"]},
        "evidence": {"kind": "evidence", "models": ["line", "linear"]},
        "sensitivities": {"kind": "sensitivity", "model": "robust"},
        "steps": {"kind": "hypotheses", "model": "hypotheses"},
        "counts": {"kind": "counts", "model": "proportion"},
        "rows": {"kind": "data", "data": "d", "rows": size.steps},
    }


def projects(root: Path) -> dict[str, Path]:
    """Write a project of each size that has every kind, and return their folders."""
    folders = {label: root / label.lower() for label in SIZES}
    for label, folder in folders.items():
        size = SIZES[label]
        run(["bayesfig", "init", folder], root)
        size.data().to_csv(folder / "data.csv", index=False)
        (folder / "own.py").write_text(USER_CODE)
        data = {"d": {"file": "data.csv"}, "simulated": {"simulate": "linear"}}
        config = {"data": data, "models": _models(size), "studies": _studies(size)}
        config |= {"figures": _figures(size), "tables": _tables(size)}
        kinds = {figure["kind"] for figure in config["figures"].values()} | config["studies"].keys()
        assert kinds >= FIGURE_KINDS.keys(), FIGURE_KINDS.keys() - kinds
        (folder / "config.yaml").write_text(json.dumps(config))
        (folder / "config.lock").unlink()
    return folders


def _seconds(function: Callable, *arguments: object) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def _job_seconds(folder: Path) -> Counter[str]:
    seconds: Counter[str] = Counter()
    with chdir(folder):
        for job in make_plan(Request("config.yaml")).jobs.values():
            seconds[f"{job.stage} {job.name.partition('/')[0]}"] += _seconds(run_job, job)
    return seconds


def each_kind(folders: dict[str, Path]) -> Iterator[dict]:
    """Yield the processor's seconds for each job, all in one process. The first to need a library imports it."""
    seconds = {label: _job_seconds(folder) for label, folder in folders.items()}
    for job in seconds["Small"]:
        yield {"Job": job} | {f"{label} (s)": round(each[job], 2) for label, each in seconds.items()}


def each_command(folders: dict[str, Path]) -> Iterator[dict]:
    """Yield the seconds for whole commands, each after removing the files that match a pattern."""
    commands = {
        "Everything, `bayesfig run`": (["bayesfig", "run"], "results/**/*.*"),
        "Nothing to do, `bayesfig run`": (["bayesfig", "run"], None),
        "Nothing to do, `snakemake`": (["snakemake"], None),
        "One model, `bayesfig run`": (["bayesfig", "run", "smooth"], "results/draws/smooth.nc"),
        "One model, `snakemake`": (["snakemake", "smooth"], "results/draws/smooth.nc"),
        "One figure, `bayesfig run`": (["bayesfig", "run", "posterior"], "results/figures/posterior.png"),
        "One figure, `snakemake`": (["snakemake", "posterior"], "results/figures/posterior.png"),
        "`snakemake --dry-run`": (["snakemake", "--dry-run"], None),
        "`snakemake --dag`": (["snakemake", "--dag"], None),
        "`bayesfig init --data`": (["bayesfig", "init", "new", "--data", "data.csv", "--formula", "y ~ x"], None),
        "`bayesfig schema`": (["bayesfig", "schema"], None),
        "`bayesfig pin`": (["bayesfig", "pin"], None),
        "`bayesfig clean`": (["bayesfig", "clean"], None),
        "`import bayesfig`": (["python", "-c", "import bayesfig"], None),
        "A script that fits and summarises": (_script("fit(model, 'data.csv').summary()"), None),
        "A script that fits and plots": (_script("fit(model, 'data.csv').plot('posterior').savefig('p.png')"), None),
        "A script that loads and summarises": (_script("load('.', 'groups').summary()"), None),
    }
    for label, (command, removed) in commands.items():
        row = {"Command": label}
        for size, folder in folders.items():
            for path in list(folder.glob(removed)) if removed else []:
                path.unlink()
            row[f"{size} (s)"] = round(run(command, folder).seconds, 1)
        yield row


def _script(call: str) -> list[str]:
    return ["python", "-c", f"import bayesfig; model = {GROUPS}; bayesfig.{call}"]


def _call_seconds(folder: Path) -> dict[str, float]:
    frame = pd.read_csv(folder / "data.csv")
    fit = bayesfig.load(folder, "groups")
    calls = {
        "fit(model, frame)": lambda: bayesfig.fit(GROUPS, frame),
        "load(project, model)": lambda: bayesfig.load(folder, "groups"),
        "summary()": fit.summary,
        "predict(ten_rows)": lambda: fit.predict(frame.head(10)),
        "predict()": fit.predict,
        "predict(of='data')": lambda: fit.predict(of="data"),
        "derive(marginal_effects)": lambda: fit.derive({"slopes": {"effects": ["x", "f"]}}),
        "sensitivity()": fit.sensitivity,
    }
    seconds = {name: _seconds(call) for name, call in calls.items()}
    for kind in ("posterior", "regression", "predictive", "diagnostics"):
        seconds[f"plot('{kind}')"] = _seconds(fit.plot, kind)
    return seconds


def each_call(folders: dict[str, Path]) -> Iterator[dict]:
    """Yield the processor's seconds for the Python interface, on the model with groups. The projects must be built."""
    seconds = {label: _call_seconds(folder) for label, folder in folders.items()}
    for call in seconds["Small"]:
        yield {"Call": f"`{call}`"} | {f"{label} (s)": round(each[call], 2) for label, each in seconds.items()}
