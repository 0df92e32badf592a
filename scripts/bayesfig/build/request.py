"""Which config to build."""

import json
import os
from dataclasses import dataclass, field
from typing import Any, Self

from bayesfig.build import paths
from bayesfig.build.disk import read_mapping
from bayesfig.core.errors import UserError
from bayesfig.core.files import write_json

DEFAULT_CONFIG = "config.yaml"
LAST = paths.CACHE / "last_request.json"


@dataclass(frozen=True)
class Request:
    """A config file, and values that override some of its keys. Without a file, the values are the whole config."""

    path: str | None
    values: dict[str, Any] = field(default_factory=dict)
    prefix: str = ""  # a Snakemake module's, under which its results folder goes

    @classmethod
    def for_file(cls, path: str | os.PathLike[str], overrides: dict[str, Any] | None = None, prefix: str = "") -> Self:
        """Return the request for a config file, which must exist."""
        relative = os.path.relpath(path)
        if not os.path.isfile(relative):
            raise UserError(f"there is no {relative} here. To start a project, run: bayesfig init DIR")
        return cls(relative, overrides or {}, prefix)

    @classmethod
    def last(cls) -> Self:
        """Return the request of the last build in this folder, or else the one for the default config."""
        if "request" not in read_mapping(LAST):
            return cls.for_file(DEFAULT_CONFIG)
        last = cls(**json.loads(read_mapping(LAST)["request"]))
        if last.path is None:
            return last
        return cls.for_file(last.path, last.values, last.prefix)

    def as_text(self) -> str:
        """Return it as JSON, with its keys in their own order, which the gallery follows."""
        return json.dumps(vars(self))

    def remember(self) -> None:
        """Note that this is the request of the last build."""
        write_json(LAST, {"request": self.as_text()})
