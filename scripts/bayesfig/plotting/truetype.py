"""TrueType copies of OpenType fonts, for PDF files.

matplotlib embeds every font as TrueType. One with PostScript outlines, such as Noto CJK, then makes a malformed PDF,
from which Ghostscript drops the text. Type 3 fonts would avoid that, but publishers refuse them.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib as mpl
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from matplotlib.figure import Figure
from matplotlib.font_manager import FontPath, findfont, fontManager
from matplotlib.text import Text

OUTLINE_ERROR = 0.5  # in font units, a thousandth of an em or less, where a quadratic curve replaces a cubic one
FIRST_IDEOGRAPH = 0x2E80  # Before it come the alphabets and the symbols of mathematics.
MOST_KERNED_GLYPHS = 20_000  # A font of ideographs has more glyphs than a TrueType font can name.
KERNING_TABLES = {"GDEF", "GPOS", "kern"}
METRICS = ("usWeightClass", "sTypoAscender", "sTypoDescender", "sTypoLineGap")


@contextmanager
def copies_in_use(figure: Figure) -> Iterator[None]:
    """Inside this block, the figure's texts use TrueType copies of any fallback fonts with PostScript outlines."""
    users: dict[FontPath, list[tuple[Text, str]]] = {}
    for text in figure.findobj(Text):
        for family in text.get_fontfamily():
            if family not in mpl.rcParams["font.family"]:
                users.setdefault(_file_of(family, text), []).append((text, family))
    with ExitStack() as stack:
        for number, (file, uses) in enumerate(users.items(), 1):
            font = stack.enter_context(TTFont(file, fontNumber=file.face_index, lazy=True))
            if "glyf" in font:
                continue
            name = f"{font['name'].getDebugName(6)}-TrueType{number}"
            characters = "".join(text.get_text() for text, _ in uses)
            stack.enter_context(_installed(_copy(font, characters, name)))
            for text, family in uses:
                families = list(text.get_fontfamily())
                stack.callback(text.set_fontfamily, families.copy())
                families[families.index(family)] = name
                text.set_fontfamily(families)
        yield


def _file_of(family: str, text: Text) -> FontPath:
    """Return the file of this family that suits the text's weight and style."""
    properties = text.get_fontproperties().copy()
    properties.set_family([family])
    return findfont(properties)


@contextmanager
def _installed(font: FontBuilder) -> Iterator[None]:
    """Let matplotlib find this font inside the block."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "copy.ttf")
        font.save(path)
        fontManager.addfont(path)
        try:
            yield
        finally:
            fontManager.ttflist = [entry for entry in fontManager.ttflist if entry.fname != str(path)]


def save_as_truetype(file: FontPath, destination: Path) -> None:
    """Write a font with TrueType outlines. If they must be converted, ideographs are left out, as they are so many."""
    with TTFont(file, fontNumber=file.face_index, recalcTimestamp=False) as font:
        if "glyf" in font:
            font.save(destination)
            return
        characters = "".join(map(chr, range(FIRST_IDEOGRAPH)))
        kerned = len(font.getGlyphOrder()) <= MOST_KERNED_GLYPHS
        copy = _copy(font, characters, font["name"].getDebugName(6), kerned=kerned)
        copy.save(destination)


def _copy(font: TTFont, characters: str, name: str, *, kerned: bool = False) -> FontBuilder:
    """Return a TrueType font of this name, with those of the characters that the font has."""
    available = font.getBestCmap()
    codes = sorted(set(map(ord, characters)) & set(available))
    glyph_names = list(dict.fromkeys([".notdef", *(available[code] for code in codes)]))
    outlines = font.getGlyphSet()
    glyphs = {}
    for glyph_name in glyph_names:
        pen = TTGlyphPen(None)
        outlines[glyph_name].draw(Cu2QuPen(pen, OUTLINE_ERROR, reverse_direction=True))
        glyphs[glyph_name] = pen.glyph()

    copy = FontBuilder(font["head"].unitsPerEm, isTTF=True)
    if kerned:  # The tables of kerning know the glyphs by number, so a blank stands for each that is left out.
        glyph_names = font.getGlyphOrder()
        glyphs = dict.fromkeys(glyph_names, TTGlyphPen(None).glyph()) | glyphs
        for table in sorted(KERNING_TABLES & set(font.keys())):
            copy.font[table] = font[table]
    copy.updateHead(created=font["head"].created, modified=font["head"].modified)
    copy.setupGlyphOrder(glyph_names)
    copy.setupCharacterMap({code: available[code] for code in codes})
    copy.setupGlyf(glyphs)
    copy.setupHorizontalMetrics({glyph_name: font["hmtx"][glyph_name] for glyph_name in glyph_names})
    copy.setupHorizontalHeader(ascent=font["hhea"].ascent, descent=font["hhea"].descent)
    copy.setupNameTable({"familyName": name, "styleName": "Regular", "psName": name})
    copy.setupOS2(**{key: getattr(font["OS/2"], key) for key in METRICS})
    copy.setupPost()
    return copy
