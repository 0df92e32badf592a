"""Run the benchmarks, and print their tables as Markdown. See docs/speed.md."""

import os

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import geometric_mean

import kinds
import pipeline
import regressions
import sampling
import textbooks
from measure import run

HERE = Path(__file__).resolve().parent
WITH_PEERS = ["regressions", "levels", "statements", "bambi"]
PARTS = [*WITH_PEERS, "pipeline", "scaling", "kinds"]
MODELS = [*regressions.CASES, *textbooks.CASES]
FOR_BAMBI = ["mtcars", "sleepstudy", "stackloss", "birthwt", "doctors", "quine"]


def show(rows: Iterable[dict]) -> list[dict]:
    shown: list[dict] = []
    for row in rows:
        if not shown:
            print(f"\n| {' | '.join(row)} |\n|{'---|' * len(row)}")
        print(
            f"| {' | '.join(f'{cell:,}' if isinstance(cell, int) else str(cell) for cell in row.values())} |",
            flush=True,
        )
        shown.append(row)
    return shown


def scratch(root: str) -> Iterator[Path]:
    while True:
        yield Path(tempfile.mkdtemp(dir=root))


def show_ratios(rows: Iterable[dict]) -> None:
    if ratios := [row["Ratio"] for row in show(rows)]:
        print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = f"any of {', '.join(PARTS)}, by default all; or single models: {', '.join(MODELS)}"
    parser.add_argument("parts", nargs="*", help=choices)
    parser.add_argument("--peers", type=Path, default=HERE / ".peers", help="the peers' environment; made if missing")
    options = parser.parse_args()
    parts, peers, cores = options.parts or PARTS, options.peers.resolve(), sorted(os.sched_getaffinity(0))
    if unknown := set(parts) - {*PARTS, *MODELS}:
        parser.error(f"no part is called {', '.join(sorted(unknown))}")
    if {*WITH_PEERS, *MODELS} & {*parts} and not peers.exists():
        run(["micromamba", "create", "--yes", "--prefix", peers, "--file", HERE / "peers/environment.yml"], HERE)
    with tempfile.TemporaryDirectory() as root:
        folders = scratch(root)
        os.sched_setaffinity(0, cores[-1:])
        names = [name for name in regressions.CASES if name in parts or "regressions" in parts]
        show_ratios(sampling.compare(name, peers, next(folders)) for name in names)
        if "levels" in parts:
            show(row for name in sampling.MANY_LEVELS for row in sampling.many_levels(name, peers, next(folders)))
        names = [name for name in textbooks.CASES if name in parts or "statements" in parts]
        show_ratios(textbooks.compare(name, peers, next(folders)) for name in names)
        os.sched_setaffinity(0, cores[:2])
        if "bambi" in parts:
            show_ratios(pipeline.against_bambi(name, peers, next(folders)) for name in FOR_BAMBI)
        if "pipeline" in parts:
            show([*pipeline.textbook(next(folders)), pipeline.million_rows(next(folders))])
        if "scaling" in parts:
            show(pipeline.scaling(next(folders)))
        if "kinds" in parts:
            projects = kinds.projects(next(folders))
            show(kinds.each_kind(projects))
            show(kinds.each_command(projects))
            show(kinds.each_call(projects))


if __name__ == "__main__":
    main()
