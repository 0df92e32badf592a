"""The parts of a document, apart from any format. All of their text is labels, so it may hold maths."""

from dataclasses import dataclass, field

from bayesfig.models.notation import Node
from bayesfig.text.labels import plain

MOST_FLOATING_ROWS = 36  # A table with more would not fit on a page, so it must be free to break.


@dataclass(frozen=True)
class Grid:
    """A table's cells. Each of the `alignments` is "left" or "right"."""

    headings: list[str]
    rows: list[list[str]]
    alignments: list[str]
    notes: list[str] = field(default_factory=list)

    @property
    def lengths(self) -> list[int]:
        """The number of characters in each column's longest cell."""
        columns = zip(self.headings, *self.rows, strict=True)
        return [max(len(plain(cell)) for cell in column) for column in columns]

    @property
    def note(self) -> str:
        """The notes as one paragraph, as a journal sets them."""
        return " ".join(self.notes)

    @property
    def is_long(self) -> bool:
        """Whether it needs more than a page."""
        return len(self.rows) > MOST_FLOATING_ROWS


@dataclass(frozen=True)
class TableFloat:
    """A table with its caption, and its description for screen readers."""

    name: str
    caption: str
    alt: str
    grid: Grid


@dataclass(frozen=True)
class FigureFloat:
    """A figure with its caption, and its description for screen readers. Its size is in inches."""

    name: str
    caption: str
    alt: str
    png: str  # a path from the results folder
    for_print: str  # the same, of the PDF if there is one
    width: float
    height: float
    checksum: str  # of the picture. With it, a file that cites the picture changes whenever the picture does.


@dataclass(frozen=True)
class Heading:
    """The title of a section, where level 1 is the highest."""

    text: str
    level: int = 2


@dataclass(frozen=True)
class Bullets:
    """An unnumbered list."""

    items: list[str]


# A string is a paragraph, and a node is a model's notation.
Block = str | Heading | Bullets | Grid | Node
