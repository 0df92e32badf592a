"""Finding a font for every character, so that none prints as a box, and measuring and wrapping text."""

import re
from functools import cache, lru_cache

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from bayesfig.core.errors import UserError
from bayesfig.plotting import typefaces
from bayesfig.text.labels import has_maths, literal, plain, runs

LINE_SPACING = 1.15  # STIX's own leaves room for tall maths.
# These come with matplotlib and claim characters that they draw as boxes, or as other symbols.
PLACEHOLDER_FONTS = ("Last Resort", "NonUni")
LONGEST_WORD = 32  # characters; a longer run of them is no word of any language that we print, and may be broken
# A name breaks after a joint that has letters beyond it, so that a number stays whole.
PIECE_OF_NAME = re.compile(rf".{{3,{LONGEST_WORD}}}?[_:.\[(/-](?=[^\W\d]..)|.{{1,{LONGEST_WORD}}}")
SHORT_LINE = 0.2  # of the room; a last line that is shorter looks stranded
SPACE_IN_MATHS = "\0"  # stands for a space at which a line must not break


def cover(figure: Figure) -> None:
    """Give each text of a figure whatever further fonts its characters need."""
    for text in figure.findobj(Text):
        text.set_linespacing(LINE_SPACING)
        label = text.get_text()
        fallbacks = _fallbacks(label)
        if not fallbacks:
            continue
        text.set_fontfamily([*mpl.rcParams["font.family"], *fallbacks])
        if has_maths(label):  # matplotlib sets maths without fallback fonts.
            text.set_text(literal(plain(label)))


def uses_fallbacks(figure: Figure) -> bool:
    """Return whether any text of a figure needs a font beyond the theme's."""
    return any(_fallbacks(text.get_text()) for text in figure.findobj(Text))


def width(label: str, size: float, weight: str = "normal") -> float:
    """Return the width of a label's longest line, in points."""
    families = [*mpl.rcParams["font.family"], *_fallbacks(label)]
    if _fallbacks(label):  # As `cover` will set it.
        label = literal(plain(label))
    font = FontProperties(family=families, size=size, weight=weight)
    return max(_line_width(line, font) for line in label.split("\n"))


def wrap(label: str, room: float, size: float, weight: str = "normal") -> str:
    """Break a label into lines of `room` points: at spaces outside maths, and at the joints of too long a name."""
    if width(label, size, weight) <= room:
        return label
    if "\n" in label:
        return "\n".join(wrap(line, room, size, weight) for line in label.split("\n"))
    lines = _filled_lines(label, room, size, weight)
    if len(lines) > 1 and width(lines[-1], size, weight) < SHORT_LINE * room:
        evener = _filled_lines(label, (1 - SHORT_LINE) * room, size, weight)
        if len(evener) == len(lines):
            lines = evener
    return "\n".join(lines)


def _filled_lines(label: str, room: float, size: float, weight: str) -> list[str]:
    """Return a label's lines, each with as many words as fit."""
    lines = [""]
    for word in _words(label):
        pieces = [word]
        if "$" not in word and width(word, size, weight) > room:
            pieces = PIECE_OF_NAME.findall(word)
        separator = " "
        for piece in pieces:
            longer = f"{lines[-1]}{separator}{piece}".lstrip()
            if lines[-1] and width(longer, size, weight) > room:
                lines.append(piece)
            else:
                lines[-1] = longer
            separator = ""
    return lines


def _words(label: str) -> list[str]:
    """Split a label at the spaces outside its maths."""
    protected = ""
    for part, is_maths in runs(label):
        if is_maths:
            protected += f"${part}$".replace(" ", SPACE_IN_MATHS)
        else:
            protected += literal(part)
    return [word.replace(SPACE_IN_MATHS, " ") for word in protected.split()]


@lru_cache(maxsize=4096)
def _line_width(line: str, font: FontProperties) -> float:
    if not line:
        return 0
    if has_maths(line):
        return text_to_path.get_text_width_height_descent(line, font, ismath=True)[0]
    return text_to_path.get_text_width_height_descent(plain(line), font, ismath=False)[0]


def _fallbacks(label: str) -> list[str]:
    """Return the font families that have those of a label's characters that the theme's fonts lack."""
    if label.isascii():
        return []
    lacking = {character for character in label if character.isprintable()}
    for family in mpl.rcParams["font.family"]:
        lacking -= _characters(font_manager.findfont(FontProperties(family=[family])))
    chosen = typefaces.original(mpl.rcParams["font.family"][0])
    families = [_family_with(character, chosen) for character in sorted(lacking)]
    return list(dict.fromkeys(families))


@cache
def _characters(path: str) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(path).get_charmap()))


@cache
def _family_with(character: str, preferred: str) -> str:
    """Return the preferred family if it has this character, and else the first installed one, by name, that does."""
    installed = sorted(font_manager.fontManager.ttflist, key=lambda font: (font.name, font.fname))
    others = [font for font in installed if not typefaces.is_private(font.name)]
    for font in [*(font for font in installed if font.name == preferred), *others]:
        if font.style != "normal" or any(name in font.name for name in PLACEHOLDER_FONTS):
            continue
        if character in _characters(font.fname):
            return font.name
    raise UserError(
        f"no installed font has the character '{character}' (U+{ord(character):04X}). Install one, such as Noto, "
        f"and delete matplotlib's font list in {mpl.get_cachedir()}; or give the name a label"
    )
