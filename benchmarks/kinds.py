"""Every kind of model, study, figure and table, and every command, on a small input and on a large one."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pipeline
from measure import run
from simulated import Case

COMMANDS = {"bayesfig": ["bayesfig", "run"], "snakemake": ["snakemake"]}
REMADE = {
    "models": ["draws/{}.nc"],
    "studies": ["shards/{}/*", "studies/{}.csv"],
    "figures": ["figures/{}.png"],
    "tables": ["tables/{}.png"],
}
USER_CODE = """
import numpy as np

def log_density(a, b, data):
    return -np.log1p((data["y"] - a - b * data["x0"]) ** 2).sum()

def draw(ax, inputs):
    ax.hist(inputs.data["y"], 40)
"""


@dataclass(frozen=True)
class Size:
    rows: int
    predictors: int
    groups: int
    steps: int  # of evidence, outcomes in a sequence, and points of a sweep
    marbles: int


SMALL, LARGE = Size(60, 2, 6, 9, 4), Size(20_000, 12, 200, 200, 8)


def _models(size: Size, case: Case) -> dict:
    rng = np.random.default_rng(0)
    regression = {"kind": "regression", "data": "d", "formula": "y ~ " + " + ".join(case.terms[:-1])}
    custom = {"kind": "custom", "data": "d", "file": "own.py", "parameters": {"a": [-5, 5], "b": [-5, 5]}}
    bag = {"size": size.marbles, "colours": ["blue", "white"]}
    return {
        "linear": regression,
        "smooth": regression | {"formula": "y ~ x0 + s(x1)"},
        "groups": regression | {"formula": "y ~ " + " + ".join(case.terms)},
        "robust": regression | {"family": "student_t"},
        "logistic_groups": regression | {"formula": "I(y > 0) ~ x0 + (1|g0)", "family": "bernoulli"},
        "proportion": {"kind": "proportion", "sequence": rng.integers(2, size=size.steps).tolist()},
        "hypotheses": {
            "kind": "hypotheses",
            "possibilities": list(range(size.steps)),
            "noise": size.steps,
            "evidence": [{"measure": [value]} for value in range(size.marbles)],
        },
        "bag": {"kind": "hypotheses", "bag": bag, "evidence": [{"draw": ["blue", "white", "blue"]}]},
        "distribution": {"kind": "distribution", "distribution": f"binomial({size.rows}, 0.3)"},
        "custom_emcee": custom,
        "custom_grid": custom | {"method": "grid"},
    }


def _exhibits(size: Size) -> tuple[dict, dict]:
    def of(model: str, *kinds: str) -> dict:
        return {kind: {"kind": kind, "model": model} for kind in kinds}

    figures = {
        **of("groups", "posterior", "pairs", "regression", "diagram", "prior", "diagnostics"),
        **of("groups", "groups", "shrinkage"),
        **of("logistic_groups", "predictive"),
        **of("proportion", "loss", "mixture"),
        "sensitivity": {"kind": "sensitivity", "model": "robust"},
        "overlay": {"kind": "overlay", "models": ["linear", "robust"], "parameter": "x0"},
        **of("proportion", "updates", "likelihood", "binomial_family", "triptych"),
        **of("hypotheses", "reallocation"),
        **of("bag", "garden"),
        "ribbon": {"kind": "regression", "model": "smooth", "x": "x1", "show": "ribbon"},
        "intervals": {"kind": "regression", "model": "robust", "show": "intervals"},
        "animation": {"kind": "updates", "model": "proportion", "layout": "animation"},
        "forest": {"kind": "forest", "model": "groups", "parameters": ["1|g0"]},
        "histogram": {"kind": "histogram", "data": "d", "column": "y"},
        "scatter": {"kind": "scatter", "data": "d", "x": "x0", "y": "y"},
        "python": {"kind": "python", "file": "own.py", "data": "d"},
        "panels": {"kind": "panels", "panels": ["histogram", "triptych"] * (size.marbles // 4)},
    }
    compared = [{"label": name, "model": name} for name in ("linear", "smooth", "groups", "robust")]
    tables = {
        "summary": {"kind": "summary", "model": "groups", "parameters": ["1|g0"]},
        "comparison": {"kind": "comparison", "parameter": "x0", "rows": compared},
        "loo": {"kind": "loo", "models": [row["model"] for row in compared]},
        "steps": {"kind": "hypotheses", "model": "hypotheses"},
        "counts": {"kind": "counts", "model": "proportion"},
        "rows": {"kind": "data", "data": "d", "rows": size.steps},
    }
    return figures, tables


def project(folder: Path, size: Size) -> dict:
    case = Case("gaussian", size.rows, size.predictors, (size.groups,))
    run(["bayesfig", "init", folder], folder.parent)
    (folder / "own.py").write_text(USER_CODE)
    figures, tables = _exhibits(size)
    studies = {
        "sweep": {"kind": "sweep", "model": "linear", "vary": {"seed": list(range(size.steps))}},
        "calibration": {"kind": "calibration", "model": "linear", "simulations": 20 + size.steps, "default": True},
    }
    sections = {"models": _models(size, case), "studies": studies, "figures": figures, "tables": tables}
    pipeline.project(folder, case, **sections)
    return sections


def each_kind(root: Path) -> Iterator[dict]:
    """Seconds for a whole command that makes one target anew, with all that it reads in place."""
    folders = {"Small": root / "small", "Large": root / "large"}
    for folder, size in zip(folders.values(), (SMALL, LARGE), strict=True):
        config = project(folder, size)
        run(["bayesfig", "run"], folder)
    for section, patterns in REMADE.items():
        for name in config[section]:
            row = {"Target": f"{section}: {name}"}
            for label, folder in folders.items():
                for command, words in COMMANDS.items():
                    for path in [path for each in patterns for path in folder.glob(f"results/{each.format(name)}")]:
                        path.unlink()
                    row[f"{label}, `{command}`"] = round(run([*words, name], folder).seconds, 1)
            yield row


def each_command(root: Path) -> Iterator[dict]:
    """In the projects that `each_kind` has built."""
    start = ["init", "new", "--data", "data.csv", "--formula", "y ~ x0"]
    commands = [["bayesfig", *start], ["bayesfig", "schema"], *COMMANDS.values()]
    commands += [["snakemake", "--dry-run"], ["snakemake", "--dag"], ["snakemake", "--report", "report.html"]]
    for command in commands:
        seconds = {size: round(run(command, root / size.lower()).seconds, 1) for size in ("Small", "Large")}
        yield {"Command": f"`{' '.join(command[:2])}`"} | seconds
