"""Fingerprints of the code that a job runs, so that a change rebuilds what it can affect and no more."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from bayesfig.build import paths
from bayesfig.build.disk import read_mapping
from bayesfig.core.checksums import checksum, digest
from bayesfig.core.files import write_json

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
# Parsing every module takes longer than the rest of planning, so what was found is kept by the module's checksum.
REMEMBERED = paths.CACHE / "imports.json"
# The fields in which a statement can hold others.
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
# The commonest statements that hold none.
SIMPLE = (ast.Assign, ast.AnnAssign, ast.Expr, ast.ImportFrom, ast.Return)


class Code:
    """The modules of a package, and what each imports from it."""

    def __init__(self, package: Path = PACKAGE) -> None:
        self._files: dict[str, Path] = {}
        for file in package.rglob("*.py"):
            parts = file.relative_to(package.parent).with_suffix("").parts
            self._files[".".join(parts).removesuffix(".__init__")] = file
        self._remembered = read_mapping(REMEMBERED)
        self._scanned: dict[str, list[str]] = {}
        self._checksums = cache(self._checksums_of)
        self._imports = cache(self._imports_of)
        self.fingerprint = cache(self._fingerprint)

    def save(self) -> None:
        """Keep the imports that were found for the next plan."""
        if self._scanned != self._remembered:
            write_json(REMEMBERED, self._scanned)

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
        key = f"{module} {self._checksums(module)[0]}"
        if key in self._remembered:
            names = self._remembered[key]
        elif file.name == "__init__.py":
            names = sorted(_imported_names(file, module))
        else:
            names = sorted(_imported_names(file, parent))
        self._scanned[key] = names
        return [name for name in [parent, *names] if name in self._files]


def _imported_names(file: Path, package: str) -> Iterator[str]:
    """Yield the full name of all that a file imports, anywhere in it. Not all of them are modules."""
    for node in _statements(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield source
            yield from (f"{source}.{alias.name}" for alias in node.names)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield every statement within a node. `ast.walk` would visit each expression too, which takes most of its time."""
    for block in BLOCKS:
        for statement in getattr(node, block, ()):
            yield statement
            if not isinstance(statement, SIMPLE):
                yield from _statements(statement)


def _assets(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith((".", "__")) or path.suffix == ".py":
            continue
        if path.is_file():
            yield path
        elif not (path / "__init__.py").exists():
            yield from _assets(path)
