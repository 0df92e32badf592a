"""A config that is spread over several files, joined by `include:`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from bayesfig.config.source import Source
from bayesfig.core.checksums import checksum
from bayesfig.core.errors import Place, UserError, within
from bayesfig.core.files import decode
from bayesfig.core.spec import IncludedText, beside, existing_file, listed

KEY = "include"
# Each entry of these sections is declared once. Any other key is a setting, which an including file may override.
DECLARATIONS = ("sources", "data", "models", "studies", "figures", "tables", "exercises")
MOST_FILES = 1000
DEEPEST = 20


class Document:
    """A config's values, joined from its own text and the files that it includes. It knows where each is written."""

    def __init__(self, source: Source, folder: str = "") -> None:
        self.folder = folder  # what the paths in `values` are relative to, unless they are `IncludedText`
        self.checksums: dict[str, str] = {}  # of each included file, taken before it was read
        self.values: Any = {}
        self._main = source
        self._sources: dict[Place, Source] = {}  # which text gave each declaration and each setting
        self._includers: dict[Source, list[Source]] = {source: []}
        self._read: set[str] = set()
        self._add(source, folder)

    @classmethod
    def of_file(cls, path: str) -> Self:
        """Return the config in a file."""
        return cls(_source_in(path), os.path.dirname(path))

    def source_of(self, place: Place) -> Source:
        """Return the text in which a place is written."""
        for length in range(len(place), 0, -1):
            if place[:length] in self._sources:
                return self._sources[place[:length]]
        return self._main

    def where(self, place: Place) -> str:
        """Describe a place by its file, its line and its path of keys."""
        return self.source_of(place).where(place)

    def snippet(self, *place: str) -> str:
        """Return an entry as it is written, under its section's key."""
        return self.source_of(place).snippet(*place)

    def explain(self, error: UserError) -> str:
        """Return a mistake's message, preceded by where it is."""
        return self.source_of(error.place).explain(error)

    def _add(self, source: Source, folder: str) -> None:
        with _located_in(source):
            values = source.parse()
            if not isinstance(values, dict):
                raise UserError("a config is a mapping of keys, such as `models:` and `figures:`")
        for key, value in values.items():
            if key == KEY:
                self._include(source, folder, value)
                continue
            if folder != self.folder:
                value = _marked(value, folder)
            with _located_in(source):
                self._merge(self.values, (key,), value, source)

    def _include(self, includer: Source, folder: str, written: Any) -> None:
        chain = [*self._includers[includer], includer]
        for index, name in enumerate(listed(written or [])):
            with _located_in(includer), within(KEY, index):
                path = self._path_of(name, folder, chain)
            if os.path.realpath(path) in self._read:
                continue  # Two lessons may each include the same data and models.
            self._read.add(os.path.realpath(path))
            self.checksums[path] = checksum(path)
            source = _source_in(path)
            self._includers[source] = chain
            self._add(source, os.path.dirname(path))

    def _path_of(self, name: Any, folder: str, chain: list[Source]) -> str:
        if not isinstance(name, str):
            raise UserError("give the name of a config file, or a list of them")
        path = existing_file(beside(folder, name))
        if any(os.path.realpath(path) == os.path.realpath(source.name) for source in chain):
            circle = " includes ".join([*(source.name for source in chain), path])
            raise UserError(f"a file cannot include itself: {circle}")
        if len(self._read) >= MOST_FILES or len(chain) > DEEPEST:
            raise UserError(f"a config can include at most {MOST_FILES:,} files, at most {DEEPEST} deep")
        return path

    def _merge(self, joined: dict[str, Any], place: Place, value: Any, source: Source) -> None:
        """Put a value into `joined`, the mapping that holds its place."""
        key = str(place[-1])
        is_declaration = place[0] in DECLARATIONS and len(place) == 2
        if value is None and len(place) == 1:
            joined.setdefault(key, None)
        elif isinstance(value, dict) and not is_declaration and _is_mapping_or_empty(joined.get(key)):
            self._sources.setdefault(place, source)
            joined[key] = joined.get(key) or {}
            for name, entry in value.items():
                self._merge(joined[key], (*place, name), entry, source)
        elif place not in self._sources or self._overrides(place, value != joined.get(key), source):
            self._sources[place] = source
            joined[key] = value

    def _overrides(self, place: Place, differs: bool, source: Source) -> bool:
        """Return whether `source` has the last word on a place that another file has given too, or refuse both."""
        earlier = self._sources[place]
        if place[0] in DECLARATIONS:
            raise UserError(f"'{place[-1]}' is already declared in {earlier.where(place)}", *place)
        if source in self._includers[earlier]:
            return True
        if differs and not self._is_settled_above(place, source):
            message = f"{earlier.where(place)} sets this otherwise. Choose one, in the file that includes both"
            raise UserError(message, *place)
        return False

    def _is_settled_above(self, place: Place, source: Source) -> bool:
        """Return whether a file that includes `source` gives this setting, before or after its `include`."""
        return any(includer.has(place) for includer in self._includers[source])


def _is_mapping_or_empty(value: Any) -> bool:
    return value is None or isinstance(value, dict)


def _source_in(path: str) -> Source:
    try:
        return Source(decode(Path(path).read_bytes()), path)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


@contextmanager
def _located_in(source: Source) -> Iterator[None]:
    """Give any mistake that is raised inside this block its line in this text."""
    try:
        yield
    except UserError as error:
        raise UserError(source.explain(error)) from None


def _marked(value: Any, folder: str) -> Any:
    """Return a value in which all text remembers the folder of its file, in case it turns out to be a path."""
    if isinstance(value, dict):
        return {key: _marked(entry, folder) for key, entry in value.items()}
    if isinstance(value, list):
        return [_marked(entry, folder) for entry in value]
    if not isinstance(value, str):
        return value
    text = IncludedText(value)
    text.folder = folder
    return text
