"""Worker processes, kept warm between jobs. Each runs one job at a time, so a crash takes down only that job."""

import atexit
import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bayesfig.errors import UserError

# One thread a job, and nothing left to chance that could reach a result's bytes.
ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"),
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    "HDF5_USE_FILE_LOCKING": "FALSE",
}

_idle: list[subprocess.Popen] = []


def _start() -> subprocess.Popen:
    command = [sys.executable, "-P", "-m", "bayesfig.worker"]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | ENVIRONMENT, text=True
    )


def _take() -> subprocess.Popen:
    with suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            pass
        return worker
    return _start()


def _stop(worker: subprocess.Popen) -> int:
    worker.kill()
    return worker.wait()


@atexit.register
def _stop_all() -> None:
    while _idle:
        _stop(_idle.pop())


def ask(request: dict[str, Any], on_progress: Callable[[str], None] = print, *, retire: bool = False) -> Any:
    """With `retire`, the worker is not used again: a user's code may have changed its state."""
    worker = _take()
    assert worker.stdin and worker.stdout
    with suppress(BrokenPipeError):
        print(json.dumps(request), file=worker.stdin, flush=True)
    for reply in map(json.loads, worker.stdout):
        if "progress" in reply:
            on_progress(reply["progress"])
            continue
        (_stop if retire else _idle.append)(worker)
        if "error" in reply:
            raise UserError(reply["error"])
        return reply["result"]
    status = worker.wait()
    if status == -signal.SIGINT:
        raise UserError("it was interrupted")
    ending = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"
    raise UserError(f"its process {ending}{'; it may have run out of memory' * (status == -signal.SIGKILL)}")
