"""Many fits, in shards. Each fit has its own seed, so the results do not depend on the sharding."""

from abc import abstractmethod
from typing import Any, TypeVar

from pydantic import Field

from bayesfig.errors import UserError
from bayesfig.inputs import Inputs
from bayesfig.spec import Listed, Name, Texts

Row = dict[str, Any]


class Study(Listed):
    """It brings a figure and a table of its own name, unless you declare those yourself."""

    kind: str
    model: Name = Field(description="The model to fit again and again.")
    parameters: Texts | None = Field(None, description="Those to report; by default up to twelve.")
    shard_size: int = Field(50, ge=1, description="Fits in one job.")
    default: bool = Field(True, description="If false, it runs only when asked for by name.")

    @property
    @abstractmethod
    def tasks(self) -> int:
        """The number of fits."""

    @abstractmethod
    def check(self, inputs: Inputs) -> None: ...

    @abstractmethod
    def run(self, name: str, task: int, inputs: Inputs) -> list[Row]: ...

    def shards(self, name: str) -> dict[str, range]:
        starts = range(0, self.tasks, self.shard_size)
        return {f"{name}/{i}": range(start, min(start + self.shard_size, self.tasks)) for i, start in enumerate(starts)}


S = TypeVar("S", bound=Study)


def study_of(inputs: Inputs, name: str, kind: type[S]) -> S:
    if not isinstance(study := inputs.studies[name], kind):
        raise UserError(f"'{name}' is a {study.kind}, not a {kind.__name__.lower()}", "study")
    return study
