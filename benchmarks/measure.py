"""Timing a command and all of its children."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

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
