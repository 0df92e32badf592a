"""What every study has: many fits, in shards. Each fit has its own seed, so the sharding changes no result."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from pydantic import Field

from bayesfig.core.spec import Listed, Name, Texts
from bayesfig.quantities.workspace import Workspace

Row = dict[str, Any]


class Study(Listed):
    """It brings a figure and a table of its own name, unless you declare those yourself."""

    kind: str
    model: Name = Field(description="The model to fit again and again.")
    parameters: Texts | None = Field(None, description="Those to report; by default up to twelve.")
    shard_size: int = Field(50, ge=1, description="Fits in one job.")
    default: bool = Field(True, description="If false, it runs only when asked for by name.")

    # The kinds of the figure and the table that it brings.
    figure_kind: ClassVar[str]
    table_kind: ClassVar[str]
    # Whether its rows depend on the config's `interval`.
    uses_interval: ClassVar[bool] = False

    @property
    @abstractmethod
    def tasks(self) -> int:
        """The number of fits."""

    @abstractmethod
    def names(self, workspace: Workspace) -> list[str]:
        """Return the names of the quantities that it reports."""

    @abstractmethod
    def check(self, workspace: Workspace) -> None:
        """Raise a UserError for whatever can be seen to be wrong before anything is fitted."""

    @abstractmethod
    def run(self, name: str, task: int, workspace: Workspace) -> list[Row]:
        """Make the fit with this number, and return its rows of the study's CSV. `name` is the study's."""

    def run_all(self, name: str, tasks: range, workspace: Workspace) -> Iterator[list[Row]]:
        """Yield the rows of each of these fits in turn."""
        for task in tasks:
            yield self.run(name, task, workspace)

    def shards(self, name: str) -> dict[str, range]:
        """Return the numbers of the fits that each job makes, by the job's name."""
        shards = {}
        for index, start in enumerate(range(0, self.tasks, self.shard_size)):
            stop = min(start + self.shard_size, self.tasks)
            shards[f"{name}/{index}"] = range(start, stop)
        return shards
