"""Fingerprints of the code that a job runs, so that a change rebuilds what it can affect and no more."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from itertools import takewhile
from pathlib import Path

from bayesfig.core.checksums import checksum, digest

PACKAGE = Path(__file__).parents[2]
# These lead to every kind, only to choose one, so their imports are not followed. A job names the kinds that it uses.
REGISTRIES = {
    "bayesfig",
    "bayesfig.config.declaration",
    "bayesfig.figures.kinds",
    "bayesfig.models.kinds",
    "bayesfig.studies.kinds",
    "bayesfig.tables.kinds",
}
# An import statement, or else a string or a comment, in which none can start. Parsing whole modules would take longer
# than the rest of planning.
IMPORT_OR_TEXT = re.compile(
    r"""
      "{3} (?:[^"\\]+|\\.|"(?!""))*+ "{3}  |  " (?:[^"\\]+|\\.)*+ "
    | '{3} (?:[^'\\]+|\\.|'(?!''))*+ '{3}  |  ' (?:[^'\\]+|\\.)*+ '
    | \# [^\n]*
    | (?P<statement>
        \b (?: from [\w.\ ]+? )? \b import \b
        (?: \ * \( (?:[^#)]+|\#[^\n]*)*+ \)  |  (?:[^;#\n\\]+|\\\n)*+ )
      )
    """,
    re.VERBOSE | re.DOTALL,
)


class Code:
    """The modules of a package, and what each imports from it."""

    def __init__(self, package: Path = PACKAGE) -> None:
        self._files: dict[str, Path] = {}
        for file in package.rglob("*.py"):
            parts = file.relative_to(package.parent).with_suffix("").parts
            self._files[".".join(parts).removesuffix(".__init__")] = file
        self._checksums = cache(self._checksums_of)
        self._imports = cache(self._imports_of)
        self.fingerprint = cache(self._fingerprint)

    def _fingerprint(self, modules: frozenset[str]) -> str:
        """Return a digest of these modules and of all that they import from the package."""
        waiting = list(modules)
        reached = set()
        while waiting:
            module = waiting.pop()
            if module not in reached and module not in REGISTRIES:
                waiting += self._imports(module)
            reached.add(module)
        return digest([self._checksums(module) for module in sorted(reached)])

    def _checksums_of(self, module: str) -> list[str]:
        """A package's files that are not Python, such as themes and templates, count with its __init__.py."""
        file = self._files[module]
        files = [file]
        if file.name == "__init__.py" and module not in REGISTRIES:
            files += sorted(_assets(file.parent))
        return [checksum(path) for path in files]

    def _imports_of(self, module: str) -> list[str]:
        file = self._files[module]
        parent = module.rpartition(".")[0]
        package = module if file.name == "__init__.py" else parent
        names = imported_names(file.read_text(encoding="utf-8"), package)
        return [name for name in [parent, *names] if name in self._files]


def imported_names(source: str, package: str) -> Iterator[str]:
    """Yield the full name of all that a module's source imports, anywhere in it. Not all of them are modules."""
    last = source.rfind("import")
    matches = takewhile(lambda match: match.start() <= last, IMPORT_OR_TEXT.finditer(source))
    statements = [match[0] for match in matches if match["statement"]]
    for node in ast.parse("\n".join(statements)).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield source
            yield from (f"{source}.{alias.name}" for alias in node.names)


def _assets(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith((".", "__")) or path.suffix == ".py":
            continue
        if path.is_file():
            yield path
        elif not (path / "__init__.py").exists():
            yield from _assets(path)
