"""A process that plans builds and runs jobs, one request after another, so that libraries are imported once.

Requests arrive on standard input and replies leave on standard output, as lines of JSON. It exits as soon as its input
closes, so it never outlives the Snakemake that started it.
"""

import json
import logging
import os
import queue
import signal
import sys
import threading
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout
from typing import IO, Any

from bayesfig import paths
from bayesfig.errors import UserError

QUIET_SECONDS = 4


class Reporter(logging.Handler):
    """Passes on every warning, and progress once a job has been quiet for a while."""

    def __init__(self, replies: IO[str]) -> None:
        super().__init__()
        self.replies, self.last = replies, time.monotonic()

    def send(self, **reply: Any) -> None:
        print(json.dumps(reply), file=self.replies, flush=True)
        self.last = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage())
        if record.levelno > logging.INFO or time.monotonic() - self.last > QUIET_SECONDS:
            self.send(progress=record.getMessage())


def _run(spec_path: str) -> None:
    from bayesfig.steps.job import Job

    job = Job(spec_path)
    log = paths.log(job.stage, job.name)
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w", buffering=1, encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
        try:
            job.run()
            print(f"wrote {', '.join(job.spec['outputs'])}")
        except Exception as error:
            print(error if isinstance(error, UserError) and not error.__cause__ else traceback.format_exc())
            raise


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        if "job" in request:
            _run(request["job"])
            return {"result": None}
        from bayesfig.planning.planner import plan

        return {"result": plan(**request["plan"])}
    except (UserError, OSError) as error:
        return {"error": str(error)}
    except Exception:
        return {"error": f"this is a fault in bayesfig.\n{traceback.format_exc()}"}


def _listen(requests: queue.SimpleQueue) -> None:
    for line in sys.stdin:
        requests.put(json.loads(line))
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    reporter = Reporter(os.fdopen(os.dup(1), "w"))
    os.dup2(2, 1)  # Whatever else prints must not pass for a reply.
    progress = logging.getLogger("bayesfig.progress")
    progress.addHandler(reporter)
    progress.setLevel(logging.INFO)
    requests: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    while True:
        request = requests.get()
        reporter.last = time.monotonic()
        reporter.send(**_answer(request))


if __name__ == "__main__":
    main()
