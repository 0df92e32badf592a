"""Timing a command and all of its children."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    output: str


def _watch_memory(process: subprocess.Popen, peaks: list[float]) -> None:
    """Proportional set size, which counts a page that processes share only once."""
    while process.returncode is None:
        with suppress(psutil.Error):
            root = psutil.Process(process.pid)
            peaks.append(sum(each.memory_full_info().pss for each in [root, *root.children(recursive=True)]) / 1e6)
        time.sleep(0.1)


def run(command: list, folder: Path, prefix: Path = Path(sys.prefix), *, memory: bool = False) -> Measured:
    """In the environment at `prefix`. Watching memory takes time, so time and memory come from separate runs."""
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}", "CONDA_PREFIX": str(prefix)}
    if hooks := sorted((prefix / "etc/conda/activate.d").glob("*.sh")):  # They tell CmdStan where its compiler is.
        command = ["bash", "-c", f'{"".join(f". {hook}; " for hook in hooks)}exec "$@"', "bash", *command]
    peaks = [0.0]
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=environment, stdout=output, stderr=subprocess.STDOUT
        )
        if memory:
            threading.Thread(target=_watch_memory, args=[process, peaks], daemon=True).start()
        status = process.wait()
        seconds = time.perf_counter() - start
        output.seek(0)
        text = output.read()
    if status:
        raise RuntimeError(f"{command} failed:\n{text[-3000:]}")
    return Measured(seconds, max(peaks), text)


@contextmanager
def watching(folder: Path) -> Iterator[Callable[[Callable, str], Measured]]:
    """Run `bayesfig watch`, and yield a function that times a save until the figure's new picture is fetched."""
    command = [Path(sys.prefix, "bin", "bayesfig"), "watch"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1]
            fetch = build_opener(ProxyHandler({})).open
            news = (json.loads(line.removeprefix(b"data:")) for line in fetch(address + ".news") if line.strip())

            def next_gallery(old: str | None) -> str:
                return next(each["gallery"] for each in news if each["gallery"] != old and not each["activity"])

            galleries = [next_gallery(None)]

            def timed_save(save: Callable, figure: str) -> Measured:
                before = fetch(f"{address}{figure}.svg").read()
                start = time.perf_counter()
                save()
                galleries.append(next_gallery(galleries[-1]))
                fetch(address).read()
                after = fetch(f"{address}{figure}.svg").read()
                assert after != before
                return Measured(time.perf_counter() - start, 0, "")

            yield timed_save
        finally:
            process.terminate()  # A benchmark that is run in the background ignores Ctrl-C, and so would this.
