"""One attempt at a job: what its step can read, and where it writes."""

from importlib import import_module
from pathlib import Path
from typing import Any

from bayesfig.build.plan import Job
from bayesfig.build.saved import SavedResults
from bayesfig.build.steps.staging import Staging
from bayesfig.config.declaration import validate
from bayesfig.core import user_code
from bayesfig.core.arrays import Generator, generator
from bayesfig.core.checksums import checksum
from bayesfig.core.errors import UserError

RECORDED_FROM_SPEC = ("config", "files", "code", "versions")


class Attempt:
    """A job that is being run. It goes by its spec, whatever has happened to the config since."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.name = job.name
        self.spec = job.read_spec()
        self._require_unchanged_files()
        self.read_config()
        self.record: dict[str, Any] = {}  # what the step has to tell the gallery
        self.also_read: dict[str, str | None] = {}  # the checksums of files that no spec could name in advance
        self._staging = Staging(job.folder, job.log)

    def read_config(self) -> None:
        """Read the config and its inputs. Its labels are put in the language in force."""
        self.config = validate(self.spec["config"])
        self.inputs = self.config.inputs(self.spec["files"], SavedResults(self.job.folder))

    def generator(self) -> Generator:
        """Return the job's random numbers, which depend only on the root seed, its stage and its name."""
        return generator(self.config.seed, self.job.stage, self.name)

    def output(self, suffix: str) -> Path:
        """Return where to write the result with this suffix."""
        return self._staging.path_for(self.job.folder.result(self.job.stage, self.name, suffix))

    def write(self, suffix: str, text: str) -> None:
        """Write the result with this suffix."""
        self.output(suffix).write_text(text, encoding="utf-8", newline="\n")

    def run(self) -> None:
        """Run the job's step, and put its results in place with the record of what made them."""
        step = import_module(f"bayesfig.build.steps.{self.job.stage}")
        inputs = {path: checksum(path) for path in self.job.inputs}
        with self._staging:
            if self.job.runs_user_code:
                with user_code.noting_files_read(self.also_read):
                    step.run(self)
            else:
                step.run(self)
            self._require_unchanged_files()
            made_from = {key: self.spec[key] for key in RECORDED_FROM_SPEC}
            made_from |= {"digest": self.job.digest, "inputs": inputs, "read": self.also_read}
            self._staging.publish(self.job.record, self.record | made_from)

    def _require_unchanged_files(self) -> None:
        for path, planned in self.spec["files"].items():
            if not Path(path).is_file() or checksum(path) != planned:
                raise UserError(f"{path} changed after this build began. Run it again")
