"""Which changes to bayesfig's own code a job depends on."""

import ast
import re
import shutil
import tomllib

import pytest
from bayesfig.build.planning.code import PACKAGE, Code, imported_names
from bayesfig.build.versions import versions
from helpers import ROOT


@pytest.mark.parametrize(
    ("source", "changed", "matters"),
    [
        ("from .other import x", "a/other.py", True),
        ("from . import other", "a/other.py", True),
        ("from ..b.far import x", "b/far.py", True),
        ("import os, bayesfig.b.far as far", "b/far.py", True),
        ("def f():\n    if True: from bayesfig.b import (  # (why)\n        far)", "b/far.py", True),
        ("from bayesfig.b.far import x", "b/__init__.py", True),
        ("from bayesfig.b.far import x", "b/themes/dark.mplstyle", True),
        ("x = '#'; from ..b import far; y = 1", "b/far.py", True),
        ("from bayesfig.b import near, \\\n    far", "b/far.py", True),
        ("def f():\n    yield from x\n    import bayesfig.b.far", "b/far.py", True),
        ("from .other import x", "b/far.py", False),
        ('"""\nfrom bayesfig.b import far\n"""', "b/far.py", False),
    ],
)
def test_a_fingerprint_follows_every_kind_of_import(folder, source, changed, matters):
    for name in ("a/__init__.py", "a/other.py", "b/__init__.py", "b/far.py", "b/themes/dark.mplstyle"):
        folder.write(f"bayesfig/{name}", "")
    folder.write("bayesfig/__init__.py", "from .b import far").write("bayesfig/a/step.py", source)

    def fingerprint():
        return Code(folder / "bayesfig").fingerprint(frozenset(["bayesfig.a.step"]))

    before = fingerprint()
    folder.write(f"bayesfig/{changed}", "x = 1")
    assert (fingerprint() != before) == matters


def test_the_scan_finds_the_imports_that_pythons_parser_finds_in_every_module():
    for file in PACKAGE.rglob("*.py"):
        source = file.read_text(encoding="utf-8")
        nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)]
        only_imports = "\n".join(map(ast.unparse, nodes))
        assert set(imported_names(source, "bayesfig")) == set(imported_names(only_imports, "bayesfig")), file


def test_a_new_translation_redoes_all_that_prints_words_and_refits_nothing(folder):
    package = folder / "bayesfig"
    shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__"))
    printing = {"figure", "table", "manuscript", "methods", "word", "handout", "sheet", "gallery"}
    stages = [*printing, "data", "fit", "summary", "shard", "evidence"]

    def fingerprints():
        code = Code(package)
        return {stage: code.fingerprint(frozenset([f"bayesfig.build.steps.{stage}"])) for stage in stages}

    before = fingerprints()
    (package / "text/catalogues/de.po").write_text("# another")
    assert {stage for stage, after in fingerprints().items() if after != before[stage]} == printing


def test_a_spec_has_the_version_of_every_library_that_can_change_a_result():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    names = {re.match(r"[\w.-]+", requirement)[0] for requirement in required}
    only_read_or_schedule = {"pydantic", "ruamel.yaml", "snakemake", "snakemake-executor-plugin-slurm", "watchfiles"}
    assert names - set(versions()) == only_read_or_schedule
