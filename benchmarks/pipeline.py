"""Whole commands, as a user runs them, on two cores."""

import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import regressions
from measure import run, watching
from simulated import Case

REPEATS = 3
BUILD = ["bayesfig", "run"]
ONE_RULE = 'rule all:\n    output: "done"\n    shell: "touch {output}"\n'
# The textbook's own jobs and dependencies, with each job in a Python of its own.
FRESH_PROCESSES = """\
from pathlib import Path
from bayesfig.build.disk import Checksums
from bayesfig.build.plan import Plan
from bayesfig.build.state import Survey
[path] = Path(".snakemake/bayesfig/plans").glob("*.json")
plan = Plan.load(path)
start = f"from pathlib import Path; from bayesfig.build.plan import Plan; plan = Plan.load(Path('{path}'))"
rule all:
    input: [job.results for job in plan.jobs_of(Survey(plan, Checksums()).wanted())]
    params: f"{start}; from bayesfig.build.steps import gallery; gallery.write(plan)"
    shell: "python -c {params:q}"
for job in plan.jobs.values():
    rule:
        input: job.inputs
        output: job.outputs
        params: f"{start}; from bayesfig.build.running import run_job; run_job(plan.jobs['{job.id}'])"
        shell: "python -c {params:q}"
"""


def project(folder: Path, case: Case, figures: dict, **more: object) -> Path:
    folder.mkdir(exist_ok=True)
    case.data().to_csv(folder / "data.csv", index=False)
    config = {"data": {"d": {"file": "data.csv"}}, "models": {"m": case.model()}, "figures": figures} | more
    (folder / "config.yaml").write_text(json.dumps(config))
    return folder


def from_nothing(folder: Path, *, memory: bool = False):
    for name in ("results", ".snakemake"):
        shutil.rmtree(folder / name, ignore_errors=True)
    return run(BUILD, folder, memory=memory)


def alternating(ours: Callable, theirs: Callable, repeats: int = REPEATS) -> tuple[float, float]:
    """Median seconds of each, taken in turns so that both see the same machine."""
    pairs = [(ours().seconds, theirs().seconds) for _ in range(repeats)]
    return median(first for first, _ in pairs), median(second for _, second in pairs)


def against_bambi(name: str, peers: Path, folder: Path) -> dict:
    """Both make a summary and three PNGs, from about 10,000 effective draws."""
    case = regressions.CASES[name]
    case.data().to_csv(folder / "data.csv", index=False)
    figures = {kind: {"kind": kind, "model": "m"} for kind in ("posterior", "diagnostics", "predictive")}
    config = {"data": {"d": {"file": "data.csv"}}, "models": {"m": case.model().written()}, "figures": figures}
    (folder / "config.yaml").write_text(json.dumps(config | {"style": {"formats": ["png"], "dpi": 150}}))
    command = ["python", Path(__file__).parent / "peers" / "analyse.py", case.formula, case.family, 2500]
    run(command, folder, peers)  # fills their caches
    memory = from_nothing(folder, memory=True).megabytes, run(command, folder, peers, memory=True).megabytes
    ours, theirs = alternating(lambda: from_nothing(folder), lambda: run(command, folder, peers))
    times = {"bayesfig (s)": round(ours, 1), "Bambi (s)": round(theirs, 1), "Ratio": round(theirs / ours, 1)}
    return {"Model": name} | times | {"bayesfig (MB)": round(memory[0]), "Bambi (MB)": round(memory[1])}


def _row(task: str, baseline: str, ours: float, theirs: float, target: str) -> dict:
    times = {"bayesfig (s)": round(ours, 2), "Baseline": baseline, "Its time (s)": round(theirs, 2)}
    return {"Task": task} | times | {"Time ÷ baseline": round(ours / theirs, 2), "Target": target}


def textbook(folder: Path) -> list[dict]:
    book, floor = folder / "book", folder / "floor"
    run(["bayesfig", "init", book], folder)
    (book / "fresh.smk").write_text(FRESH_PROCESSES)
    floor.mkdir()
    (floor / "Snakefile").write_text(ONE_RULE)

    def fresh_processes():
        shutil.rmtree(book / "results")
        return run(["snakemake", "-s", "fresh.smk", "--workflow-profile", "none", "-c2", "--scheduler", "greedy"], book)

    def one_rule():
        return run(["snakemake", "-c2"], floor)

    def new_title():
        config = book / "config.yaml"
        config.write_text(config.read_text().replace("title: Data and", "title: Data and."))

    def edit_a_title(command):
        new_title()
        return run(command, book)

    whole = alternating(lambda: from_nothing(book), fresh_processes, 1)
    from_nothing(book), one_rule()
    timed = {
        "Nothing to do, `snakemake`": (lambda: run(["snakemake"], book), "≤ 1.3"),
        "Edit a title, `bayesfig run`": (lambda: edit_a_title(BUILD), "≤ 2.5"),
        "Edit a title, `snakemake`": (lambda: edit_a_title(["snakemake"]), "≤ 2.5"),
    }
    rows = [_row("The textbook from nothing", "one Python per job", *whole, "≤ 0.4")]
    for task, (ours, aim) in timed.items():
        rows.append(_row(task, "a one-rule Snakefile", *alternating(ours, one_rule, 9), aim))
    course = folder / "course"
    run(["bayesfig", "init", course, "--template", "course"], folder)
    times = alternating(lambda: from_nothing(course), lambda: from_nothing(book), 1)
    rows.append(_row("The course from nothing", "the textbook", *times, "≤ 3"))
    times = alternating(lambda: run(["snakemake"], course), one_rule, 9)
    rows.append(_row("Nothing to do in the course, `snakemake`", "a one-rule Snakefile", *times, "≤ 1.3"))
    with watching(book) as timed_save:
        times = alternating(lambda: timed_save(new_title, "figures/kruschke_2_5"), one_rule, 9)
    return [*rows, _row("Edit a title, `bayesfig watch`", "a one-rule Snakefile", *times, "≤ 1")]


def million_rows(folder: Path) -> dict:
    project(folder, Case("gaussian", 1_000_000, 9), {"m": {"kind": "workflow", "model": "m"}})
    read = ["python", "-c", "import pandas; pandas.read_csv('data.csv')"]
    times = alternating(lambda: from_nothing(folder), lambda: run(read, folder), 5)
    memory = from_nothing(folder, memory=True).megabytes
    largest = max(
        path.stat().st_size for path in (folder / "results/figures").iterdir() if path.suffix in (".pdf", ".svg")
    )
    task = f"A million rows to five figures ({memory:,.0f} MB; largest vector file {largest / 1e6:.2f} MB)"
    return _row(task, "reading it with pandas", *times, "≤ 10")


def scaling(folder: Path) -> Iterator[dict]:
    """Yield how the time and the memory of a whole build grow, start-up included."""
    posterior = {"kind": "posterior", "model": "m"}

    def sweep(points: int) -> dict:
        return {"studies": {"s": {"kind": "sweep", "model": "m", "vary": {"seed": list(range(points))}}}}

    def exercise(students: int) -> dict:
        data = {"d": {"file": "data.csv", "sample": 50}}
        return {"data": data, "exercises": {"e": {"students": students, "data": "d", "figures": ["f"]}}}

    line = {"kind": "regression", "model": "m"}
    grown = {
        "Rows, 30,000 to 300,000": lambda n: (Case("bernoulli", 30_000 * n, 5), {"f": posterior}, {}),
        "Levels of 10 rows, 500 to 5,000": lambda n: (Case("poisson", 5000 * n, 2, (500 * n,)), {"f": posterior}, {}),
        "Figures, 30 to 300": lambda n: (Case("gaussian", 50, 1), {f"f{i}": posterior for i in range(30 * n)}, {}),
        "Sweep points, 200 to 2,000": lambda n: (Case("gaussian", 50, 1), {}, sweep(200 * n)),
        "Students, 30 to 300": lambda n: (Case("gaussian", 500, 1), {"f": line}, exercise(30 * n)),
    }
    for name, make in grown.items():
        small, large = (
            from_nothing(project(folder, case, figures, style={"formats": ["png"]}, **more), memory=True)
            for case, figures, more in map(make, (1, 10))
        )
        times = {"Before (s)": round(small.seconds, 1), "After (s)": round(large.seconds, 1)}
        ratios = {
            "Time ratio": round(large.seconds / small.seconds, 1),
            "Memory ratio": round(large.megabytes / small.megabytes, 1),
        }
        yield {"Ten times the": name} | times | ratios
