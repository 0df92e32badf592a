"""Running functions from the user's own Python file.

The file can import modules that lie beside it, change the working directory, and call `sys.exit`. None of that
outlasts a call, and a build learns which of the project's files the code reads.
"""

import os
import runpy
import site
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial, wraps
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from bayesfig.core.checksums import checksum
from bayesfig.core.errors import UserError, require

# A project's folder may hold its Python environment, or bayesfig itself. Their files are not the project's.
LIBRARY_FOLDERS = [Path(os.__file__).parent, *map(Path, site.getsitepackages()), Path(__file__).parents[1]]


_files_run: set[str] = set()


def has_run() -> bool:
    """Return whether this process has run any of the user's code, which may have changed anything in it."""
    return bool(_files_run)


def functions(path: str, *names: str) -> list[Callable[..., Any]]:
    """Run the file, and return these functions of it. Whatever goes wrong in them is raised as a UserError."""
    _files_run.add(path)
    script = _Script(path)
    defined = script.call(runpy.run_path, os.path.abspath(path))
    callables = [name for name, value in defined.items() if callable(value)]
    for name in names:
        require(f"function in {path}", name, callables, "file")
    return [wraps(defined[name])(partial(script.call, defined[name])) for name in names]


class _Script:
    """A user's file, with the working directory and the modules that belong to it."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._folder = Path(path).absolute().parent
        self._project = Path.cwd()
        self._working_directory = os.getcwd()
        self._modules: dict[str, ModuleType] = {}
        self._newly_found: list[str] = []

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Call a function of this file. A sampler does so a million times, so the usual case must be quick."""
        outside = os.getcwd()
        if self._working_directory != outside:
            os.chdir(self._working_directory)
        sys.modules.update(self._modules)
        sys.meta_path.insert(0, self)
        _running.append(self)
        try:
            return function(*arguments, **keywords)
        except (Exception, SystemExit) as error:
            raise UserError(f"{self._place_of(error)}: {_described(error)}", "file") from error
        finally:
            _running.pop()
            sys.meta_path.remove(self)
            self._put_modules_away()
            self._working_directory = os.getcwd()
            if self._working_directory != outside:
                os.chdir(outside)

    def _put_modules_away(self) -> None:
        """Another file, or this one after an edit, may mean another module by the same name."""
        for name in [*self._modules, *self._newly_found]:
            if name in sys.modules:
                self._modules[name] = sys.modules.pop(name)
        self._newly_found.clear()

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        """Find a module of the project's, for Python's import system. An installed module of that name comes first."""
        spec = PathFinder.find_spec(name, path or [*sys.path, str(self._folder)])
        if spec is None:
            return None
        location = spec.origin or next(iter(spec.submodule_search_locations or []), None)
        if location is None or not self.owns(location):
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _FromSource(name, location)
        self._newly_found.append(name)
        return spec

    def owns(self, path: str) -> bool:
        """Return whether a path leads to one of the project's own files, or is given relative to one."""
        absolute = Path(path).absolute()  # This keeps any "..", so a path that starts in the project counts.
        if any(absolute.is_relative_to(folder) for folder in LIBRARY_FOLDERS):
            return False
        return absolute.is_relative_to(self._project) or absolute.is_relative_to(self._folder)

    def shown(self, path: str) -> str:
        """Return a path as the project's config would give it."""
        return os.path.relpath(path, self._project)

    def _place_of(self, error: BaseException) -> str:
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if os.path.isabs(frame.filename) and frame.filename.endswith(".py") and self.owns(frame.filename):
                return f"{self.shown(frame.filename)}, line {frame.lineno}"
        return self._path


def _described(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"it called sys.exit({error.code!r})"
    return f"{type(error).__name__}: {error}"


class _FromSource(SourceFileLoader):
    """Never reads or writes a bytecode cache, which can miss an edit that keeps a file's size."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _FilesRead:
    """The project's files that the user's code has opened for reading alone, each with its checksum at the time."""

    def __init__(self, checksums: dict[str, str | None]) -> None:
        self._checksums = checksums
        self._seen: set[str] = set()

    def opened(self, script: _Script, path: str, flags: int) -> None:
        if not script.owns(path):
            return
        shown = script.shown(path)
        is_new = shown not in self._seen
        self._seen.add(shown)  # This comes first, since taking the checksum opens the file too.
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._checksums.pop(shown, None)
        elif is_new and os.path.isfile(path):
            self._checksums[shown] = checksum(path)
        elif is_new:
            self._checksums[shown] = None  # It matters too if the file appears later.


_running: list[_Script] = []
_noting: list[_FilesRead] = []


@contextmanager
def noting_files_read(checksums: dict[str, str | None]) -> Iterator[None]:
    """Add to `checksums` each of the project's files that the user's code imports or opens inside this block."""
    _listen_for_opening()
    _noting.append(_FilesRead(checksums))
    try:
        yield
    finally:
        _noting.pop()


@cache
def _listen_for_opening() -> None:
    """Python tells audit hooks of each file that it opens. A hook cannot be removed, so it is added only once."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and _running and _noting:
            path, _, flags = arguments
            if not isinstance(path, int):
                _noting[-1].opened(_running[-1], os.fsdecode(path), flags)

    sys.addaudithook(hook)
