"""From a config file and the command line's overrides to a project."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bayesfig.build.request import Request
from bayesfig.config.declaration import Config, validate
from bayesfig.config.includes import Document
from bayesfig.config.source import Source
from bayesfig.core.errors import UserError

# Snakemake leaves the numbers and truth values inside a nested --config value as text.
UNTYPED_SCALAR = re.compile(r"-?[\d.]+|true|false")


@contextmanager
def opened(request: Request) -> Iterator[tuple[Config, Document]]:
    """Yield the validated config and its text. Any mistake that is raised inside gets its file and line."""
    if request.path is None:
        document = Document(Source(json.dumps(request.values, indent=2, ensure_ascii=False), "the module's config"))
    else:
        document = Document.of_file(request.path)
    try:
        values = document.values
        if request.path is not None and request.values:
            values = _merged(values, request.values)
        yield validate(values, document.folder), document
    except UserError as error:
        raise UserError(document.explain(error)) from None


def _merged(values: Any, overrides: Any) -> Any:
    """Merge mappings key by key, as Snakemake does. Any other override takes the value's place."""
    if isinstance(overrides, dict):
        merged = {}
        if isinstance(values, dict):
            merged.update(values)
        for key, override in overrides.items():
            merged[key] = _merged(merged.get(key), override)
        return merged
    if isinstance(overrides, list):
        return [_merged(None, item) for item in overrides]
    if isinstance(overrides, str) and UNTYPED_SCALAR.fullmatch(overrides):
        return Source(overrides, "").parse()
    return overrides
