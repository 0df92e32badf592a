"""Writing a new project's folder."""

import filecmp
import re
import shutil
from pathlib import Path

from bayesfig.config.schema import schema_text
from bayesfig.core.errors import UserError
from bayesfig.workflow import TEXTBOOK

SNAKEFILE = """from bayesfig.workflow import SNAKEFILE


include: SNAKEFILE


workflow.default_target = "all"
"""
# Each template's folder and files. A checkout may hold results there too. pyproject.toml lists the same for a wheel.
TEMPLATES = {
    "textbook": (TEXTBOOK, ["config.yaml", "config.lock", "data/*"]),
    "course": (TEXTBOOK / "examples" / "course", ["*.yaml", "*.lock", "*.csv", "data/*"]),
}
SCHEMA_PATH = re.compile(r"(?<=\$schema=)\S+")  # A new project has its schema beside its config.


def _refuse_clashes(folder: Path, configs: dict[str, str], copies: dict[str, Path]) -> None:
    for name in sorted(configs, key=lambda name: name != "config.yaml"):
        if (folder / name).exists():
            raise UserError(f"{folder / name} already exists")
    for name, source in copies.items():
        if (folder / name).exists() and not filecmp.cmp(source, folder / name, shallow=False):
            raise UserError(f"{folder / name} already exists, and differs from {source}")


def create(folder: Path, configs: dict[str, str], copies: dict[str, Path]) -> None:
    """Write a project with these config files and copies of other files, by their names. Nothing is overwritten."""
    _refuse_clashes(folder, configs, copies)
    profiles = {str(path.relative_to(TEXTBOOK)): path for path in TEXTBOOK.glob("profiles/*/config.yaml")}
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in (copies | profiles).items():
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
    texts = {"Snakefile": SNAKEFILE, "config.schema.json": schema_text()} | configs
    for name, text in texts.items():
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")


def create_from_template(folder: Path, name: str) -> None:
    """Write a copy of a project that ships with bayesfig."""
    source, patterns = TEMPLATES[name]
    copies: dict[str, Path] = {}
    for pattern in patterns:
        copies |= {str(path.relative_to(source)): path for path in source.glob(pattern) if path.is_file()}
    configs = {}
    for file in [file for file in copies if file.endswith(".yaml")]:
        text = copies.pop(file).read_text(encoding="utf-8")
        configs[file] = SCHEMA_PATH.sub("config.schema.json", text, count=1)
    create(folder, configs, copies)
