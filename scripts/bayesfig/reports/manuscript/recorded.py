"""What a target's jobs recorded, and the numbers and the float that a manuscript can take from that."""

from dataclasses import dataclass
from math import isnan
from typing import Any

from bayesfig.core.errors import UserError
from bayesfig.reports.gallery.captions import Caption
from bayesfig.reports.gallery.outline import NUMBERED
from bayesfig.reports.manuscript.parts import FigureFloat, Grid, TableFloat
from bayesfig.text.labels import as_label, literal, plain, series
from bayesfig.text.language import ngettext
from bayesfig.text.terms import capitalised


@dataclass(frozen=True)
class Recorded:
    """A current target. `words` has what the config says of it: its caption, note, heading, title and alt text."""

    section: str
    name: str
    words: dict[str, str | None]
    record: dict[str, Any]

    @property
    def facts(self) -> dict[str, Any]:
        """The numbers and words that a caption can quote."""
        return self.record.get("facts", {})

    @property
    def decimals(self) -> dict[str, int]:
        """The places to which each fact is printed, where that is known."""
        return self.record.get("decimals", {})

    def printed(self) -> dict[str, str]:
        """Return each fact as a caption prints it, in plain text. One that has no value is left out."""
        caption = Caption("", self.facts, self.decimals)
        found = {}
        for name, value in self.facts.items():
            if value != "" and (isinstance(value, str) or not isnan(value)):
                found[name] = caption.quoted(name)
        return found

    def as_figure(self) -> FigureFloat:
        """Return it as a float, if it is a figure."""
        alt = literal(self.words["alt"] or self.record["alt"])
        caption = self._filled("caption") or self._title() or alt
        caption = f"{caption} {self._filled('note')}".strip()
        png = self._file("png")
        width, height = self.record["inches"]
        for_print = self._file("pdf") or png
        checksum = self.record["outputs"][for_print]
        return FigureFloat(self.name, caption, alt or caption, png, for_print, width, height, checksum)

    def as_table(self) -> TableFloat:
        """Return it as a float, if it is a table."""
        grid = Grid(**self.record["grid"])
        if note := self._filled("note"):
            grid = Grid(grid.headings, grid.rows, grid.alignments, [*grid.notes, note])
        columns = series([heading for heading in grid.headings if heading] or [literal(self.name)])
        alt = ngettext(
            "A table of {count} row, with the columns {columns}.",
            "A table of {count} rows, with the columns {columns}.",
            len(grid.rows),
            columns=columns,
        )
        caption = self._filled("caption") or self._title() or capitalised(self.name.replace("_", " "))
        return TableFloat(self.name, caption, literal(self.words["alt"] or plain(alt)), grid)

    def _title(self) -> str:
        """Return its heading, less any number of its own, or else its title."""
        heading = (self.words["heading"] or "").strip()
        if numbered := NUMBERED.fullmatch(heading):
            heading = numbered["words"] or ""
        return as_label(heading or self.words["title"] or "")

    def _filled(self, key: str) -> str:
        caption = Caption(self.words[key] or "", self.facts, self.decimals)
        if caption.mistakes:
            raise UserError(f"{self.section}.{self.name}.{key}: {caption.mistakes[0]}")
        return " ".join(caption.label.split())

    def _file(self, suffix: str) -> str:
        paths = [path for path in self.record["outputs"] if path.endswith(f"/{self.name}.{suffix}")]
        return next(iter(paths), "")
