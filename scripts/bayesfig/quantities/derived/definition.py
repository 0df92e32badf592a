"""What an entry of `derived` becomes, once it is checked against its model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import methodcaller
from typing import Self

from bayesfig.core.arrays import Array, Generator
from bayesfig.stats.draws import Parameter
from bayesfig.text.names import Names

# Each member has as many draws as a parameter, and its own diagnostics. This many take a few hundred megabytes.
MOST_MEMBERS = 1_000


class Definition(ABC):
    """One quantity or a set of them. `uses` names the parameters and the other derived quantities that it reads."""

    parameters: list[Parameter]
    uses: Sequence[str] = ()

    @property
    def predicts(self) -> bool:
        """Whether it predicts outcomes, for which it reads all the parameters."""
        return True

    @abstractmethod
    def check(self) -> None:
        """Raise a `UserError` for whatever would keep it from being computed, whatever the draws."""

    @abstractmethod
    def compute(self, values: Array, known: Mapping[str, Array], rng: Generator) -> Array:
        """Return its draws as (quantity, draw). `values` is (draw, parameter), and `known` has each name's (draw,)."""


@dataclass(frozen=True)
class Part:
    """What tells a set's members apart in one respect: its piece of their names, and a function that labels it."""

    name: str
    label: Callable[[Names], str]

    @classmethod
    def of_level(cls, column: str, level: object) -> Self:
        """Return the part that says that a column has this value."""
        return cls(level_text(level), methodcaller("setting", column, level))


class QuantitySet(Definition):
    """Quantities on one scale, which are the members of a vector.

    `heading` says what they all are, with {outcome} where the outcome's label goes. `per`
    is what the outcome is divided by.
    """

    heading: str
    heading_of_medians = ""  # if `heading` would not suit them
    per = ""
    outcome: str | None = None  # what it predicts, if that is not the model's first outcome
    measure = ""  # how a contrast or an effect compares two means
    original_scale = False
    of_data = False  # whether the members are new observations
    conditions: Sequence[Part] = ()  # the values at which columns are set for all the members
    categories: Sequence[int] = ()  # those whose probabilities the members are, if they are not means

    def name_members(self, name: str, members: Sequence[Sequence[Part]]) -> None:
        """Give the set its parameters, each of which is named after its parts."""
        levels = [_joined(part.name for part in parts) for parts in members]
        self.parameters = [Parameter(name, level=level) for level in levels]
        self.parts = {parameter.name: parts for parameter, parts in zip(self.parameters, members, strict=True)}

    def label(self, member: str, names: Names) -> str:
        """Return the label that tells a member from the others, such as "dose: high vs low, sex = F"."""
        return _joined(part.label(names) for part in self.parts[member])


def _joined(texts: Iterable[str]) -> str:
    return ", ".join(text for text in texts if text)


def level_text(level: object) -> str:
    """Return a level or a number as a member's name has it."""
    if isinstance(level, float):
        return f"{level:.12g}"
    return str(level)
