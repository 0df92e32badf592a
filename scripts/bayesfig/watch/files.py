"""Which of the user's files matter to a build, and whether any has changed."""

import os
import re
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from bayesfig.build.disk import Checksums
from bayesfig.build.plan import Plan

# A mistake may lie in a file that no plan has listed yet, so while there is one, so many of the project's folders are
# watched. The system limits how many can be.
MOST_FOLDERS = 1000
SOURCE_SUFFIXES = (".py", ".yaml", ".yml")
FILE_OF_MISTAKE = re.compile(r".+?(?=, line \d|: )")


class WatchedFiles:
    """The files that the last build read, each with the checksum that it had then.

    Two threads use it, so its mapping and its lists are replaced and never altered.
    """

    def __init__(self, config: str) -> None:
        self._checksums = Checksums()
        self._known: dict[str, str | None] = {config: None}
        self._project_folders = {os.getcwd(), os.path.dirname(os.path.abspath(config))}
        self._results = Path("results").absolute()
        self._suspect_folders: list[str] = []
        self._failed_at = 0.0

    def take_stock(self) -> None:
        """Note the files as they are, just before they are read. Any later change counts as a save."""
        self._known = {path: self._checksums.of(path) for path in self._known}

    def note_plan(self, plan: Plan) -> None:
        """Note the files that a plan was made from."""
        self._known = self._known | plan.files
        self._results = plan.folder.root.absolute()
        self._suspect_folders = []

    def note_read(self, checksums: dict[str, str | None], *, just_now: bool) -> None:
        """Note the files that the user's Python read. Their checksums count only if its job has just been run."""
        if just_now:
            self._known = self._known | checksums
        else:
            self._known = {path: self._checksums.of(path) for path in checksums} | self._known

    def note_refusal(self, message: str) -> None:
        """Note a mistake that left no plan. Its message starts with its file, which may lie outside the project."""
        named = FILE_OF_MISTAKE.match(message)
        if named and os.path.isfile(named[0]):
            self.note_read({named[0]: None}, just_now=False)
        self.note_failure()

    def note_failure(self) -> None:
        """Let a save of any file in the project count, until the next plan."""
        self._failed_at = time.time()
        self._suspect_folders = list(islice(self._folders_of_project(), MOST_FOLDERS))

    def folders(self) -> list[str]:
        """Return the folders to watch. A link is saved where it leads."""
        folders = self._project_folders.union(self._suspect_folders)
        for path in self._known:
            folders.add(os.path.dirname(os.path.abspath(path)))
            folders.add(os.path.dirname(os.path.realpath(path)))
        return sorted(filter(os.path.isdir, folders))

    def have_changed(self, touched: list[str]) -> bool:
        """Return whether there is reason to build again, given the paths that the system says were touched."""
        if any(self._checksums.of(path) != known for path, known in self._known.items()):
            return True
        return bool(self._suspect_folders) and any(map(self._may_mend_failure, touched))

    def _may_mend_failure(self, touched: str) -> bool:
        """What the failed build itself wrote must not count, or it would start itself again and again."""
        path = Path(touched)
        if path.name.startswith(".") or path.is_relative_to(self._results):
            return False
        try:
            return path.suffix in SOURCE_SUFFIXES or path.stat().st_ctime > self._failed_at
        except OSError:
            return False

    def _folders_of_project(self) -> Iterator[str]:
        for top in sorted(self._project_folders):
            for folder, children, _ in os.walk(top):
                children[:] = [name for name in children if self._may_hold_inputs(Path(folder, name))]
                yield folder

    def _may_hold_inputs(self, folder: Path) -> bool:
        is_environment = os.path.exists(folder / "pyvenv.cfg")
        return not (folder.name.startswith((".", "__")) or is_environment or folder == self._results)
