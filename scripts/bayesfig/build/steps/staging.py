"""Writing several files so that they appear whole and together, or not at all."""

import shutil
from pathlib import Path
from typing import Any, Self

from bayesfig.build import paths
from bayesfig.build.paths import ResultsFolder
from bayesfig.core.checksums import checksum
from bayesfig.core.files import write_json


class Staging:
    """A folder that holds new results until all are complete. It is removed when its `with` block ends."""

    def __init__(self, results: ResultsFolder, log: Path) -> None:
        self._results = results
        self._folder = paths.staging(log)
        self._staged: dict[Path, Path] = {}

    def __enter__(self) -> Self:
        shutil.rmtree(self._folder, ignore_errors=True)  # A killed job may have left it.
        self._folder.mkdir(parents=True)
        return self

    def __exit__(self, *error: object) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def path_for(self, destination: Path) -> Path:
        """Return where to write a file that is to end up at `destination`."""
        return self._staged.setdefault(destination, self._folder / f"{len(self._staged)}{destination.suffix}")

    def publish(self, record_path: Path, record: dict[str, Any]) -> None:
        """Move the files into place, with a record that gains their checksums."""
        outputs = {}
        for destination, staged in self._staged.items():
            outputs[self._results.inside(destination)] = checksum(staged)
        # The record goes first, so that no result is ever on disk without the proof that bayesfig wrote it.
        write_json(record_path, record | {"outputs": outputs})
        for destination, staged in self._staged.items():
            destination.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(destination)
