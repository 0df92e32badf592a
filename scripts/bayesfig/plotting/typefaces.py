"""The font that a theme asks for, as matplotlib's settings for text and for maths."""

import os
import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import (
    FontEntry,
    FontPath,
    FontProperties,
    findfont,
    findSystemFonts,
    fontManager,
    ttfFontProperty,
)
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from bayesfig.core.checksums import checksum, digest
from bayesfig.core.errors import UserError

BOOK_FONT = "STIXGeneral"
SANS_FONT = "DejaVu Sans"
# Other names for fonts that come with matplotlib.
ALIASES = {"serif": BOOK_FONT, "STIX": BOOK_FONT, "sans-serif": SANS_FONT, "monospace": "DejaVu Sans Mono"}
# matplotlib's fonts for maths keep TeX's order of characters, so that text in them would print "<" as "¡".
TEX_FONTS = re.compile(r"cm[a-z]+10")
# The families for which matplotlib has maths made to match. In any other, maths is set in the family itself.
MATHS = {BOOK_FONT: "stix", SANS_FONT: "dejavusans", "DejaVu Serif": "dejavuserif"}
MATHS |= dict.fromkeys(["Latin Modern Roman", "CMU Serif"], "cm")
SANS_SERIF = re.compile(r"sans|arial|helvet|gothic|grotes|calibri|verdana|roboto|inter\b|lato", re.IGNORECASE)
# The style and the weight of each of a family's faces, by matplotlib's name for it in maths.
FACES: dict[str, dict[str, Any]] = {
    "rm": {"style": "normal", "weight": 400},
    "it": {"style": "italic", "weight": 400},
    "bf": {"style": "normal", "weight": 700},
    "bfit": {"style": "italic", "weight": 700},
}
PRIVATE = " @"  # in the name under which a file is known to matplotlib, which no installed family can then shadow
NEAREST_SHOWN = 5
SAMPLE_TEXT = "Posterior probability of the mean, 95% HDI 0.25"
WIDTH_STEP = 0.05  # Fonts that differ by less give figures of one size.

_originals: dict[str, str] = {}  # For each family of copies, the family that has all the characters.


def of_family(names: list[str]) -> dict[str, Any]:
    """Return the settings for the first of these families that is installed."""
    family = _installed(names)
    if family is None:
        _find_new_fonts()
        family = _installed(names)
    if family is None:
        nearest = get_close_matches(names[0].casefold(), _families(), NEAREST_SHOWN, cutoff=0)
        raise UserError(
            f"the font '{names[0]}' is not installed. The nearest names are: "
            f"{', '.join(_families()[name] for name in nearest)}. Or give the path of a .ttf or .otf file"
        )
    files = list(dict.fromkeys(findfont(FontProperties(family=[family], **face)) for face in FACES.values()))
    if all(map(_is_truetype, files)):
        return _settings(family, family)
    return _settings(_copied(files, family), family)


def of_files(paths: list[str]) -> dict[str, Any]:
    """Return the settings for the family whose faces are in these files."""
    files = [FontPath(path, 0) for path in paths]
    families = [_opened(file).family_name for file in files]
    return _settings(_copied(files, families[0]), families[0])


def original(family: str) -> str:
    """Return the family from which this one was copied, or else itself."""
    return _originals.get(family, family)


def is_private(family: str) -> bool:
    """Return whether a family was made for some theme, so that no other may use it."""
    return PRIVATE in family


@cache
def relative_width(family: str) -> float:
    """Return how much wider a family's text is than the book theme's, size for size."""
    fonts = [FontProperties(family=[name], size=10) for name in (family, BOOK_FONT)]
    own, book = (text_to_path.get_text_width_height_descent(SAMPLE_TEXT, font, ismath=False)[0] for font in fonts)
    return round(round(own / book / WIDTH_STEP) * WIDTH_STEP, 2)


def _settings(family: str, name: str) -> dict[str, Any]:
    """Return the settings for a family that matplotlib knows, whose maker calls it `name`."""
    is_sans = bool(SANS_SERIF.search(name))
    stand_ins = [SANS_FONT] if is_sans else [BOOK_FONT, SANS_FONT]  # for the characters that it lacks
    values: dict[str, Any] = {"font.family": list(dict.fromkeys([family, *stand_ins]))}
    if name in MATHS:
        return values | {"mathtext.fontset": MATHS[name]}
    values |= {"mathtext.fontset": "custom", "mathtext.fallback": "stixsans" if is_sans else "stix"}
    for key, face in FACES.items():
        values[f"mathtext.{key}"] = FontProperties(family=[family], **face).get_fontconfig_pattern()
    return values | {"mathtext.sf": values["mathtext.rm"], "mathtext.cal": f"{BOOK_FONT}:italic"}


def _families() -> dict[str, str]:
    """Return the installed families, by their names and aliases in lower case."""
    listed = {font.name for font in fontManager.ttflist}
    names = {name: name for name in sorted(listed) if not is_private(name) and not TEX_FONTS.fullmatch(name)}
    return {name.casefold(): family for name, family in (ALIASES | names).items()}


def _installed(names: list[str]) -> str | None:
    families = _families()
    return next((families[name.casefold()] for name in names if name.casefold() in families), None)


def _find_new_fonts() -> None:
    """Add the fonts that were installed after matplotlib made its list, which it never renews."""
    known = {font.fname for font in fontManager.ttflist}
    for path in sorted(set(findSystemFonts()) - known):
        try:
            fontManager.addfont(path)
        except (RuntimeError, NotImplementedError, OSError):
            continue  # matplotlib cannot use it, which is why it is not listed.


def _opened(file: FontPath) -> FT2Font:
    try:
        return FT2Font(file.path, face_index=file.face_index)
    except RuntimeError:
        raise UserError(f"{file.path} is not a TrueType or OpenType font") from None


def _is_truetype(file: FontPath) -> bool:
    """Return whether a font has TrueType outlines. Only those have a limit on the points in a glyph."""
    limits = _opened(file).get_sfnt_table("maxp")
    return bool(limits and limits["version"][0] == 1)


def _copied(files: list[FontPath], name: str) -> str:
    """Return a family of TrueType copies of these files, which any format can embed.

    The copies are named for their content, since matplotlib remembers a font by its path and by its name.
    """
    converter = checksum(Path(__file__).with_name("truetype.py"))
    contents = [digest([checksum(Path(file.path)), file.face_index, converter])[:16] for file in files]
    family = f"{name}{PRIVATE}{digest(contents)[:16]}"
    if family in _originals and any(font.name == family for font in fontManager.ttflist):
        return family
    _originals[family] = f"{family} whole"
    entries = [ttfFontProperty(_opened(file)) for file in files]
    for face in FACES.values():  # The nearest file stands in for a face that is missing.
        misfits = [_misfit(entry, face) for entry in entries]
        nearest = misfits.index(min(misfits))
        file, content, entry = files[nearest], contents[nearest], replace(entries[nearest], **face)
        whole = _cached(f"{content}.font", partial(shutil.copyfile, file.path))
        fontManager.ttflist.append(replace(entry, name=_originals[family], fname=whole))
        converted = _cached(f"{content}.ttf", partial(_convert, file))
        fontManager.ttflist.append(replace(entry, name=family, fname=converted, index=0))
    return family


def _misfit(entry: FontEntry, face: dict[str, Any]) -> tuple[bool, float]:
    """Return whether a font has the wrong slant for a face, and how far its weight is from the face's."""
    has_wrong_slant = (entry.style == "normal") != (face["style"] == "normal")
    return has_wrong_slant, fontManager.score_weight(entry.weight, face["weight"])


def _convert(file: FontPath, destination: Path) -> None:
    from bayesfig.plotting import truetype  # Its libraries are slow to import.

    truetype.save_as_truetype(file, destination)


def _cached(name: str, write: Callable[[Path], object]) -> str:
    """Return the path of a file in matplotlib's cache, which is written if it is not there yet."""
    path = Path(mpl.get_cachedir(), "bayesfig", name)
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        unfinished = path.with_name(f"{name}.{os.getpid()}")  # Another job may be writing the same file.
        write(unfinished)
        unfinished.replace(path)
    return str(path)
