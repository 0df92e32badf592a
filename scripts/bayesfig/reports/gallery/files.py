"""An entry's files, as the gallery links to them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import quote

from bayesfig.reports.gallery.entries import Entry
from bayesfig.text.language import N_, _

# The words on a link, by the file's folder or else by its ending. Any other ending is written in capitals.
FOLDER_NAMES = {
    "draws": N_("Draws (netCDF)"),
    "loo": N_("Leave-one-out scores (CSV)"),
    "evidence": N_("Evidence (CSV)"),
    "densities": N_("Log prior and likelihood (CSV)"),
}
FORMAT_NAMES = {"tex": "LaTeX", "md": "Markdown", "docx": "Word", "typ": "Typst", "bib": "BibTeX"}
SLIDE_ENDING = re.compile(r"(?P<step>\d+)\.(?P<format>\w+)")
SHOWN_BY_BROWSERS = ("svg", "png")
VERSION_LENGTH = 12  # hexadecimal digits of a checksum, which are plenty to tell two versions of a picture apart


@dataclass(frozen=True)
class Link:
    """The words that lead to a file, and its path in the results folder."""

    words: str
    path: str


def downloads(entry: Entry) -> list[Link]:
    """Return a link to each of an entry's current files, bar its slides and those that only the build reads."""
    links = []
    for path in entry.outputs:
        ending = _ending(entry, path)
        is_internal = ending == "frames.png" or path.startswith("shards/")
        if not is_internal and not SLIDE_ENDING.fullmatch(ending):
            links.append(Link(_words(entry, path), path))
    return links


def slides(entry: Entry) -> dict[str, list[str]]:
    """Return the paths of a figure's slides in order, by format."""
    steps = defaultdict(list)
    for path in entry.outputs:
        slide = SLIDE_ENDING.fullmatch(_ending(entry, path))
        if slide:
            steps[slide["format"]].append((int(slide["step"]), path))
    found = {}
    for suffix in sorted(steps):
        found[suffix] = [path for _step, path in sorted(steps[suffix])]
    return found


def slide_addresses(entry: Entry) -> list[str]:
    """Return the addresses of a figure's slides in a format that a browser shows, or none."""
    by_format = slides(entry)
    for suffix in SHOWN_BY_BROWSERS:
        if suffix in by_format:
            return [address(path, entry) for path in by_format[suffix]]
    return []


def address(path: str, entry: Entry) -> str:
    """Return a picture's address, which changes with its content so that no browser shows an old copy."""
    return f"{quote(path)}?{entry.outputs.get(path, 'old')[:VERSION_LENGTH]}"


def _ending(entry: Entry, path: str) -> str:
    return PurePosixPath(path).name.removeprefix(f"{entry.name}.")


def _words(entry: Entry, path: str) -> str:
    file = PurePosixPath(path)
    ending = _ending(entry, path)
    if file.parent.name in FOLDER_NAMES:
        return _(FOLDER_NAMES[file.parent.name])
    if entry.section == "manuscript":
        return file.name
    if "." in ending:
        return ending
    return FORMAT_NAMES.get(ending, ending.upper())
