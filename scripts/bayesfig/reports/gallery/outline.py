"""The order in which figures and tables are read, and their headings."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from bayesfig.reports.gallery.entries import Entry
from bayesfig.text.language import N_, _

# A heading may start with a word and a number, as "Figure 2.5. The slope" does.
NUMBERED = re.compile(r"(?P<number>\w+\.?\s[A-Z]?\d+(?:\.\d+)*[a-z]?)(?:[.:]\s+(?P<words>.+)|\.?)", re.DOTALL)
# The figures of a workflow, by the ending of their names: the letter that each adds to a number, and its heading.
STEPS = {
    "model": ("a", N_("{heading}: the model")),
    "prior": ("b", N_("{heading}: the prior")),
    "diagnostics": ("c", N_("{heading}: convergence")),
    "posterior": ("d", N_("{heading}: the posterior")),
    "predictive": ("e", N_("{heading}: the predictive check")),
}


@dataclass(frozen=True)
class Heading:
    """A number such as "Figure 2.5", which may be empty, and words, which may hold maths."""

    number: str
    words: str


@dataclass(frozen=True)
class Section:
    """A part of the gallery, with its figures and tables in the order in which they are read."""

    key: str
    title: str
    intro: str | None
    entries: list[Entry]


def sections(declared: list[dict[str, Any]], entries: list[Entry]) -> list[Section]:
    """Return the declared sections that have anything to show, and then one for the figures and tables of none."""
    exhibits = [entry for entry in entries if entry.section in ("figures", "tables")]
    rest = _("Figures and tables")
    if declared:
        rest = _("Other figures and tables")
    found = []
    for section in [*declared, {"key": "", "title": rest, "intro": None, "order": []}]:
        members = [entry for entry in exhibits if (entry.source or "") == section["key"]]
        if members or section["intro"]:
            ordered = _in_order(members, section["order"])
            found.append(Section(section["key"], section["title"], section["intro"], ordered))
    return found


def _in_order(entries: list[Entry], first: list[str]) -> list[Entry]:
    """Keep the figures as they are written, and put each table and study after what it has most in common with."""
    ordered = [entry for entry in entries if _is_anchored(entry)]
    loose = [entry for entry in entries if not _is_anchored(entry)]
    for entry in sorted(loose, key=lambda entry: entry.is_implied_by_study):
        ordered.insert(_place_for(entry, ordered), entry)
    ranks = {key: rank for rank, key in enumerate(dict.fromkeys(first))}
    return sorted(ordered, key=lambda entry: ranks.get(entry.id, len(ranks)))


def _is_anchored(entry: Entry) -> bool:
    return entry.section == "figures" and not entry.is_implied_by_study


def _place_for(entry: Entry, ordered: list[Entry]) -> int:
    for section in ("studies/", "models/", "data/"):
        subjects = {need for need in entry.needs if need.startswith(section)}
        for position in reversed(range(len(ordered))):
            if not subjects.isdisjoint(ordered[position].needs):
                return position + 1
    return len(ordered)


def headings(outline: list[Section], entries: list[Entry]) -> dict[str, Heading]:
    """Return each entry's heading by id. Figures and tables are numbered in order, unless the config numbers any."""
    found = {entry.id: _heading(entry) for entry in entries}
    for section in outline:
        if any(found[entry.id].number for entry in section.entries):
            return found

    illustrated = [section for section in outline if section.entries]
    for chapter, section in enumerate(illustrated, start=1):
        counts: Counter[str] = Counter()
        for entry in section.entries:
            counts[entry.section] += 1
            numeral = str(counts[entry.section])
            if len(illustrated) > 1:
                numeral = f"{chapter}.{numeral}"
            number = _("Figure {number}", number=numeral)
            if entry.section == "tables":
                number = _("Table {number}", number=numeral)
            found[entry.id] = Heading(number, found[entry.id].words)
    return found


def _heading(entry: Entry) -> Heading:
    number = ""
    words = (entry.heading or "").strip()
    numbered = NUMBERED.fullmatch(words)
    if numbered:
        number = numbered["number"]
        words = numbered["words"] or ""
    words = words or entry.title or _as_words(entry.declared_as)

    step = entry.name.removeprefix(f"{entry.declared_as}_")
    if entry.name != entry.declared_as and step in STEPS:
        letter, phrase = STEPS[step]
        if number:
            number += letter
        return Heading(number, _(phrase, heading=words))
    if entry.is_implied_by_study and entry.section == "tables":
        return Heading("", _("{heading}: the numbers", heading=words))
    return Heading(number, words)


def _as_words(name: str) -> str:
    """Return a name as words, so that kruschke_2_6_ribbon becomes "Kruschke 2.6 ribbon"."""
    words = re.sub(r"(?<=\d)_(?=\d)", ".", name).replace("_", " ")
    return words[0].upper() + words[1:]
