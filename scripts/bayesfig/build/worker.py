"""The processes that plan builds and run jobs, so that Snakemake's own process need import nothing heavy.

A worker has a socket that carries requests and replies as lines of JSON. It exits as soon as that closes, so none
outlives the Snakemake that started it. A template is a process that has imported the libraries and does nothing but
fork workers, which so start at once. It runs no job and starts no thread, which would make forking unsafe.
"""

import json
import logging
import os
import queue
import signal
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from bayesfig.build.plan import Job, Plan
from bayesfig.build.preparing import import_emcee, prepare
from bayesfig.build.request import Request
from bayesfig.build.running import reason_for, run_job
from bayesfig.core import user_code

QUIET_SECONDS = 4  # A job that is quicker than this has no need to show its progress.


class Replies(logging.Handler):
    """Sends replies. As a log handler it passes on every warning, and progress once a job has been quiet a while."""

    def __init__(self, stream: IO[str]) -> None:
        super().__init__()
        self._stream = stream
        self.last_heard = time.monotonic()

    def send(self, reply: dict[str, Any]) -> None:
        """Send one reply."""
        print(json.dumps(reply), file=self._stream, flush=True)
        self.last_heard = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        """Write a message to the job's log, and pass it on if it is worth showing."""
        print(record.getMessage())
        if record.levelno > logging.INFO or time.monotonic() - self.last_heard > QUIET_SECONDS:
            self.send({"progress": record.getMessage()})


def _answer(request: dict[str, Any], replies: Replies) -> dict[str, Any]:
    try:
        os.chdir(request["folder"])
        if "plan" in request:
            from bayesfig.build.planning.planner import make_plan  # Only one worker plans, so the others need not wait.

            plan = make_plan(Request(**request["plan"]), lambda spec: replies.send({"new_fit": spec}))
            return {"plan": str(plan.save()), "retire": user_code.has_run()}
        if "gallery" in request:
            from bayesfig.build.steps import gallery

            gallery.write(Plan.load(Path(request["gallery"])))
            return {}
        job = Job(**request["job"])
        run_job(job)
        return {"retire": job.runs_user_code}  # The user's code may have changed anything in this process.
    except Exception as error:
        return {"error": reason_for(error), "retire": True}


def _listen(stream: IO[str], requests: queue.SimpleQueue[dict[str, Any]]) -> None:
    try:
        for line in stream:
            requests.put(json.loads(line))
    finally:
        os._exit(0)


def work(connection: socket.socket) -> None:
    """Answer requests until the connection closes. A thread watches for that while a job runs."""
    import_emcee()
    replies = Replies(connection.makefile("w"))
    progress = logging.getLogger("bayesfig.progress")
    progress.addHandler(replies)
    progress.setLevel(logging.INFO)
    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[connection.makefile(), requests], daemon=True).start()
    while True:
        request = requests.get()
        if "prepare" in request:
            with suppress(Exception):  # A job will meet the same fault, and report it.
                os.chdir(request["folder"])
                prepare(request["prepare"], request["spec"])
            continue
        replies.last_heard = time.monotonic()
        replies.send(_answer(request, replies))


def fork_workers(control: socket.socket) -> None:
    """Be a template: fork a worker for each socket that arrives, until `control` closes."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Nothing here waits for a worker that has ended.
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 1, 1)
        if not message:
            return
        with socket.socket(fileno=descriptors[0]) as connection:
            if os.fork() == 0:
                control.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                try:
                    work(connection)
                finally:
                    os._exit(1)
