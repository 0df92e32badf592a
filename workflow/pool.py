"""Worker processes, kept warm between jobs. Each runs one job at a time, so a crash takes down only that job."""

import json
import os
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bayesfig.build.state import DIED
from bayesfig.core.errors import UserError

ENVIRONMENT = {
    # One thread a job, and nothing left to chance that could reach a result's bytes.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    # Arrow's own allocator holds on to memory, and starts a thread on import, which a process that forks must not have.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    "HDF5_USE_FILE_LOCKING": "FALSE",  # Cluster file systems often have no locks, and no draws file has two writers.
}
# On macOS a forked child may crash in the system's libraries, as urlopen does, so each worker is started afresh.
CAN_FORK = sys.platform == "linux"
# A worker that prepares for a job saves time only if it starts at once, and has a core that would otherwise be idle.
CAN_PREPARE = CAN_FORK and len(os.sched_getaffinity(0)) > 1
# Several workers share one import of matplotlib. A lone one, as on a cluster's node, imports it only if it draws.
SHARED_IMPORTS = ["bayesfig.figures.base"] if CAN_PREPARE else []
# Ctrl-C is to end a worker without a traceback, even during its imports. What those make is never garbage, so the
# collector is kept off it, as Python's manual advises before a fork. Its threshold suits jobs that make many objects.
START = """
import gc, signal, socket, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
gc.disable()
from bayesfig.build import worker
for module in sys.argv[3:]:
    __import__(module)
gc.freeze()
gc.set_threshold(50_000)
gc.enable()
getattr(worker, sys.argv[1])(socket.socket(fileno=int(sys.argv[2])))
"""

_idle: list[socket.socket] = []
_busy: dict[socket.socket, dict[str, Any]] = {}  # each with the request that it is answering
_prepared: dict[str, socket.socket] = {}  # by stage
_reserved: list[socket.socket] = []  # for the first fit
_templates: list[socket.socket] = []
_processes: list[subprocess.Popen[bytes]] = []
_lock = threading.Lock()
_is_sheltered = threading.Event()


def _start_process(function: str) -> socket.socket:
    """Start a process that calls this function of build/worker.py, and return the socket that leads to it."""
    ours, theirs = socket.socketpair()
    with theirs:
        command = [sys.executable, "-P", "-c", START, function, str(theirs.fileno()), *SHARED_IMPORTS]
        environment = os.environ | ENVIRONMENT
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            env=environment,
            start_new_session=_is_sheltered.is_set(),
        )
        _processes.append(process)
    return ours


def _is_alive(connection: socket.socket) -> bool:
    """An idle process sends nothing, so its socket is ready to read only if it has closed."""
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    return not poll.poll(0)


def _start_worker() -> socket.socket:
    if not CAN_FORK:
        return _start_process("work")
    if not _templates or not _is_alive(_templates[-1]):
        _templates.append(_start_process("fork_workers"))
    ours, theirs = socket.socketpair()
    with theirs:
        socket.send_fds(_templates[-1], [b"w"], [theirs.fileno()])
    return ours


def start_early() -> None:
    """Start a worker now, so that its imports overlap Snakemake's."""
    _idle.append(_start_worker())


def prepare(folder: str, stage: str, spec: dict[str, Any] | None = None) -> None:
    """Have a worker get ready for the first job of a stage, whose spec may be known. Nothing waits for it.

    Figures wait for fits, so the worker for those is a new one, and is given nothing else until it has had one.
    """
    if not CAN_PREPARE:
        return
    if stage not in _prepared and stage == "fit":
        with _lock:
            _prepared[stage] = _start_worker()
        _reserved.append(_prepared[stage])
    elif stage not in _prepared:
        _prepared[stage] = _take_worker(stage)
        _idle.append(_prepared[stage])
    elif not (spec and _reserved):
        return
    request = {"prepare": stage, "spec": spec, "folder": folder}
    with suppress(ConnectionError):  # A worker that has died is found out when it is next taken.
        _prepared[stage].sendall(f"{json.dumps(request)}\n".encode())


def shelter() -> None:
    """Keep the terminal's Ctrl-C from workers that start after this. They still end with this process."""
    _is_sheltered.set()


def abandon_jobs(but: set[str]) -> None:
    """End the workers that are running any job whose digest is not one of these. Its `ask` then fails."""
    for worker, request in _busy.copy().items():
        if "job" in request and request["job"]["digest"] not in but:
            with suppress(OSError):  # It has just ended by itself.
                worker.shutdown(socket.SHUT_WR)


def close() -> None:
    """End every worker and template, and wait until they have gone."""
    for process in _processes:
        process.kill()
        process.wait()
    for worker in [*_idle, *_reserved, *_busy]:
        with worker, suppress(OSError):
            worker.shutdown(socket.SHUT_WR)
            worker.makefile("rb").read()


def _take_worker(stage: str) -> socket.socket:
    with _lock:
        if stage == "fit" and _reserved:
            _idle.append(_reserved.pop())
        _idle.sort(key=lambda worker: worker is _prepared.get(stage))
        while _idle:
            worker = _idle.pop()
            if _is_alive(worker):
                return worker
            worker.close()
        return _start_worker()


def ask(
    folder: str, request: dict[str, Any], on_progress: Callable[[str], None] = print, next_stage: str | None = None
) -> dict[str, Any]:
    """Have a worker answer a request in this folder, and return its reply. Its error is raised as a UserError.

    Meanwhile another worker prepares for `next_stage`.
    """
    [stage] = request  # It asks for a plan, the gallery or a job.
    if stage == "job":
        stage = request["job"]["stage"]
    worker = _take_worker(stage)
    _busy[worker] = request
    if next_stage:
        prepare(folder, next_stage)
    reply = _exchange(worker, request | {"folder": folder}, on_progress)
    del _busy[worker]
    if reply.get("retire"):
        worker.close()
    else:
        _idle.append(worker)
    if "error" in reply:
        raise UserError(reply["error"])
    return reply


def _exchange(worker: socket.socket, request: dict[str, Any], on_progress: Callable[[str], None]) -> dict[str, Any]:
    with suppress(ConnectionError), worker.makefile("rw") as stream:
        print(json.dumps(request), file=stream, flush=True)
        for line in stream:
            reply = json.loads(line)
            if "progress" in reply:
                on_progress(reply["progress"])
            elif "new_fit" in reply:
                prepare(request["folder"], "fit", reply["new_fit"])
            else:
                return reply
    return {"error": DIED, "retire": True}
