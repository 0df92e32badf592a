"""The tests make their own font, so that they do not depend on what is installed."""

import shutil

import numpy as np
import pytest
from bayesfig.core.errors import UserError
from bayesfig.plotting import fonts, pages, theme
from bayesfig.plotting.style import Theme
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from matplotlib.font_manager import fontManager
from PIL import Image

pytestmark = pytest.mark.filterwarnings("error")  # matplotlib warns of any glyph that it lacks
# Ideographs so rare that no font is likely to have them.
IN_OUR_FONT, IN_NO_FONT = "\U0002f9f0", "\U00016fe3"


@pytest.fixture
def opentype_font(tmp_path, monkeypatch):
    """It has PostScript outlines, and draws its two characters as a solid em square."""
    square = T2CharStringPen(1000, None)
    square.moveTo((0, 0))
    for corner in [(1000, 0), (1000, 1000), (0, 1000)]:
        square.lineTo(corner)
    square.closePath()
    outlines = {".notdef": T2CharStringPen(1000, None).getCharString(), "square": square.getCharString()}
    font = FontBuilder(1000, isTTF=False)
    font.setupGlyphOrder(list(outlines))
    font.setupCharacterMap({ord(IN_OUR_FONT): "square", ord("A"): "square"})
    font.setupCFF("ASquare", {}, outlines, {})
    font.setupHorizontalMetrics(dict.fromkeys(outlines, (1000, 0)))
    font.setupHorizontalHeader(ascent=1000, descent=0)
    font.setupNameTable({"familyName": "A Square", "styleName": "Regular", "psName": "ASquare"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "square.otf")
    monkeypatch.setattr(fontManager, "ttflist", list(fontManager.ttflist))
    fontManager.addfont(tmp_path / "square.otf")


def save_label(label, *paths, chosen="book"):
    with theme.applied(chosen):
        figure = pages.blank((4, 2))
        figure.text(0.2, 0.2, label, fontsize=72)
        fonts.cover(figure)
        for path in paths:
            pages.save(figure, path, 100)


def inked_square_inches(path):
    return (np.asarray(Image.open(path).convert("L")) < 128).sum() / 100**2


def test_a_character_is_drawn_in_a_font_that_has_it(folder, opentype_font):
    save_label(IN_OUR_FONT, folder / "a.png")
    assert inked_square_inches(folder / "a.png") == pytest.approx(1, abs=0.03)


def test_a_character_that_no_font_has_is_named(folder, monkeypatch):
    bundled = [font for font in fontManager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(fontManager, "ttflist", bundled)
    with pytest.raises(UserError, match=rf"'{IN_NO_FONT}' \(U\+16FE3\)"):
        save_label(f"x{IN_NO_FONT}", folder / "a.png")


@pytest.mark.skipif(not (shutil.which("gs") and shutil.which("pdffonts")), reason="needs Ghostscript and Poppler")
def test_an_opentype_font_makes_a_sound_pdf(folder, opentype_font):
    installed = len(fontManager.ttflist)
    save_label(IN_OUR_FONT, folder / "a.pdf", folder / "b.pdf")
    assert len(fontManager.ttflist) == installed
    assert (folder / "a.pdf").read_bytes() == (folder / "b.pdf").read_bytes()
    listing = folder.command("pdffonts", "a.pdf")
    assert "CID TrueType" in listing
    assert "Mismatch" not in listing
    assert IN_OUR_FONT in folder.command("pdftotext", "a.pdf", "-")
    folder.command("gs", "-dPDFSTOPONERROR", "-sDEVICE=png16m", "-r100", "-o", "a.png", "a.pdf")
    assert inked_square_inches(folder / "a.png") == pytest.approx(1, abs=0.03)


def test_wrapping_keeps_maths_whole_and_every_character():
    label = r"The slope $\beta_1 + \beta_2$ of a_very_long_column_name.in_the_table costs \$5"
    with theme.applied("book"):
        lines = fonts.wrap(label, 80, 10).split("\n")
        assert max(fonts.width(line, 10) for line in lines) <= 80
    assert any(r"$\beta_1 + \beta_2$" in line for line in lines)
    assert "".join(lines).replace(" ", "") == label.replace(" ", "")


@pytest.mark.skipif(not (shutil.which("gs") and shutil.which("pdffonts")), reason="needs Ghostscript and Poppler")
@pytest.mark.parametrize("suffix", ["pdf", "eps"])
def test_a_themes_opentype_font_is_embedded_as_truetype(folder, opentype_font, tmp_path, suffix):
    own = Theme.model_validate({"font": str(tmp_path / "square.otf")})
    save_label(f"A{IN_OUR_FONT}", folder / f"a.{suffix}", chosen=own)
    folder.command("gs", "-dPDFSTOPONERROR", "-dEPSCrop", "-sDEVICE=png16m", "-r100", "-o", "a.png", f"a.{suffix}")
    assert inked_square_inches(folder / "a.png") == pytest.approx(2, abs=0.06)
    if suffix == "pdf":
        assert "Mismatch" not in folder.command("pdffonts", "a.pdf")
