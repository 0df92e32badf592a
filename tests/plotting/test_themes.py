"""Themes: their colours, fonts and style files, and what a build tracks of them."""

import shutil
from itertools import combinations
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pytest
from bayesfig.plotting import colours, marbles, pages, raster, theme
from bayesfig.plotting.style import Style, Theme
from bayesfig.tables import markup
from bayesfig.tables.sheet import Column, Marbles, Sheet
from drawing import data_set, draw, regression
from helpers import page_of
from matplotlib.artist import getp
from matplotlib.colors import to_hex, to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

BUNDLED_FONTS = Path(mpl.get_data_path(), "fonts", "ttf")
# Machado, Oliveira and Fernandes (2009), at full severity, on linear sRGB.
VISIONS = {
    "typical": np.eye(3),
    "protanopia": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deuteranopia": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.01182, 0.04294, 0.968881]],
    "tritanopia": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.3039]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
PLAINLY_DIFFERENT = 10  # in CIELAB, where about 2.3 is just noticeable


def seen(colour, vision="typical"):
    """Return a colour in CIELAB, as it looks with this vision."""
    channels = np.array(to_rgb(colour))
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    relative = TO_XYZ @ np.clip(np.dot(VISIONS[vision], linear), 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(relative > 0.008856, np.cbrt(relative), 7.787 * relative + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def applied(**keys):
    return theme.applied(Theme.model_validate(keys))


def scatter(style, **keys):
    figure = {"kind": "scatter", "data": "d", "x": "x", "y": "x", "by": "arm"} | keys
    data = data_set(x=[1, 2, 3], arm=["a", "b", "c"])
    return {"style": {"formats": ["png"], "dpi": 40} | style, "data": data, "figures": {"f": figure}}


def test_contrast_is_that_of_wcag():
    assert colours.contrast("black", "white") == pytest.approx(21)
    assert colours.contrast("#767676", "white") == pytest.approx(4.54, abs=0.005)


@pytest.mark.parametrize("background", ["light", "dark"])
@pytest.mark.parametrize("vision", VISIONS)
def test_the_palette_and_the_ramp_survive_colour_blindness(background, vision):
    with applied(background=background):
        for series in (theme.series_colours(6), theme.series_colours(4, ordered=True)):
            points = [seen(colour, vision) for colour in [*series, theme.PAPER]]
            assert min(np.linalg.norm(one - other) for one, other in combinations(points, 2)) > PLAINLY_DIFFERENT


@pytest.mark.parametrize("background", ["light", "dark"])
@pytest.mark.parametrize("base", ["book", "print"])
def test_ordered_series_grow_stronger_in_grey(base, background):
    with applied(base=base, background=background):
        lightness = [seen(colour)[0] for colour in [theme.PAPER, *theme.series_colours(4, ordered=True)]]
    assert np.all(np.diff(np.abs(np.array(lightness) - lightness[0])) > PLAINLY_DIFFERENT)


def test_ink_and_marks_show_on_any_background():
    for channels in [*np.random.default_rng(0).random((12, 3)), (0.46, 0.46, 0.46)]:
        with applied(background=to_hex(channels)):
            assert min(colours.contrast(role, channels) for role in (theme.INK, theme.GREY)) >= 4.49
            assert min(colours.contrast(mark, channels) for mark in theme.series_colours(6)) > 2.2
            assert min(colours.contrast(mark, channels) for mark in theme.series_colours(9)) > 1.59


def test_a_figure_keeps_its_colours_outside_its_theme():
    with applied(background="#102030", colours={"ink": "#ffee00"}):
        figure = pages.blank((1, 1))
        figure.add_artist(mpl.lines.Line2D([0, 1], [0.5, 0.5], color=theme.INK, linewidth=20))
    picture = raster.of(figure, figure.savefig, 10)
    assert (picture.getpixel((5, 0)), picture.getpixel((5, 5))) == ((16, 32, 48, 255), (255, 238, 0, 255))
    assert to_hex(theme.INK) == "#1a1a1a"


def test_a_level_keeps_its_colour_and_no_other_takes_it():
    with applied(levels={"treated": "#0072b2", 4: "teal"}):
        assert theme.level_colours(["treated"]) == ["#0072b2"]
        control, treated = theme.level_colours(["control", "treated"])
        assert treated == "#0072b2" and np.linalg.norm(seen(control) - seen(treated)) > 30
        assert theme.level_colours([4.0, 6.0])[0] == "#008080"


def test_a_figures_theme_changes_only_its_own_keys():
    project = Style.model_validate({"theme": {"base": "book", "font": "serif", "levels": {"a": "red", "b": "blue"}}})
    style = Style.model_validate({"size": "slide", "theme": {"levels": {"b": "teal"}}}).over(project)
    assert style.theme.written() == {"base": "slides", "font": ["serif"], "levels": {"a": "red", "b": "teal"}}
    assert style.size[0] / style.size[1] == pytest.approx(16 / 9)


def test_maths_is_set_in_a_font_file(tmp_path):
    files = [shutil.copy(BUNDLED_FONTS / f"DejaVuSansMono{face}.ttf", tmp_path) for face in ("", "-Oblique")]
    with applied(font=[str(file) for file in files]):
        glyphs = MathTextParser("path").parse(r"a $x \theta 1$", prop=FontProperties()).glyphs
    faces = [glyph[0].postscript_name.removeprefix("DejaVuSansMono") for glyph in glyphs]
    assert faces == ["", "", "-Oblique", "-Oblique", ""]


def test_a_style_file_lies_between_the_base_and_the_keys(tmp_path):
    file = tmp_path / "house.mplstyle"
    lines = ["figure.facecolor: black", "font.size: 20", "axes.prop_cycle: cycler(color=['red', 'lime'])"]
    file.write_text("\n".join([*lines, "savefig.bbox: tight"]))
    with applied(style_file=str(file), colours={"accent": "yellow"}):
        assert [to_hex(colour) for colour in theme.series_colours(2)] == ["#ff0000", "#ffff00"]
        assert colours.contrast(mpl.rcParams["text.color"], "black") > 15
        assert (mpl.rcParams["xtick.labelsize"], mpl.rcParams["savefig.bbox"]) == (18, None)


def test_editing_a_font_or_a_style_file_redraws_and_keeps_expectations(folder):
    shutil.copy(BUNDLED_FONTS / "DejaVuSerif.ttf", folder / "house.ttf")
    folder.write("house.mplstyle", "axes.grid: True")
    folder.write("config.yaml", scatter({"theme": {"font": "house.ttf"}}, theme={"style_file": "house.mplstyle"}))

    def built():
        folder.build()
        [job] = [job for job in folder.plan().jobs.values() if job.stage == "figure"]
        picture = (folder / "results/figures/f.png").read_bytes()
        return job.digest, picture, folder.project().fingerprint(("figures", "f"))

    states = [built()]
    shutil.copy(BUNDLED_FONTS / "DejaVuSansMono.ttf", folder / "house.ttf")
    states.append(built())
    folder.write("house.mplstyle", "axes.grid: False")
    states.append(built())
    assert [len(set(each)) for each in zip(*states, strict=True)] == [3, 3, 1]


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"font": "DejaVu Serf"}, ["style.theme.font", "DejaVu Serif"]),
        ({"font": "bad.ttf"}, ["style.theme.font", "not a TrueType"]),
        ({"font": "gone.otf"}, ["style.theme.font", "gone.otf"]),
        ({"palette": "colourblind"}, ["style.theme.palette", "'colorblind'"]),
        ({"background": None}, ["style.theme.background", "quotes"]),
        ({"levels": {"a": "purpel"}}, ["style.theme.levels.a", "'purple'"]),
        ({"background": "dark", "colours": {"ink": "black"}}, ["style.theme.colours.ink", "contrast"]),
        ({"style_file": "bad.mplstyle"}, ["style.theme.style_file", "line 2", "'axes.grid'"]),
        ("prnt", ["style.theme", "'print'"]),
    ],
)
def test_a_mistake_is_named_before_any_job(folder, keys, told):
    folder.write("bad.ttf", "words").write("bad.mplstyle", "# ours\naxes.gird: True")
    message = folder.mistake(scatter({"theme": keys}))
    assert all(part in message for part in told), message


@pytest.mark.parametrize(
    "keys", [{}, {"background": "dark"}, {"base": "print"}, {"base": "print", "background": "dark"}]
)
def test_marbles_differ_in_lightness_and_white_ones_are_white(keys):
    with applied(**keys):
        for names in (["weiß", "blau"], ["Blancas", "azules"], ["white", "yellow"]):
            assert marbles.faces(names)[0] == "#ffffff"
        for names in (["red", "green"], ["black", "blue"], ["win", "lose"], ["win", "white"], ["weiß", "white"]):
            first, second = marbles.faces(names)
            assert abs(seen(first)[0] - seen(second)[0]) > 2 * PLAINLY_DIFFERENT


def test_a_table_draws_marbles_in_their_own_colours_in_every_format():
    sheet = Sheet([Column(("Bag",), [Marbles((0, 0, 1), ("weiß", "Treffer"))])])
    with applied(levels={"Treffer": "red"}):
        html, tex, markdown = markup.html_fragment(sheet), markup.tex(sheet), markup.markdown(sheet)
    assert (html.count('fill="#ffffff"'), html.count('fill="#ff0000"')) == (2, 1)
    assert (tex.count("{1.000,1.000,1.000}"), tex.count("{1.000,0.000,0.000}")) == (2, 1)
    assert "○○●" in markdown


def test_series_have_their_levels_colours_and_their_own_dashes_and_markers_in_each_kind(folder):
    rng = np.random.default_rng(0)
    data = data_set(x=rng.normal(size=30), y=rng.normal(size=30), arm=["a", "b", "c"] * 10)
    figures = {
        "points": {"kind": "scatter", "data": "d", "x": "x", "y": "y", "by": "arm"},
        "lines": {"kind": "regression", "model": "m", "x": "x", "by": "arm", "show": "ribbon"},
    }
    draw(folder, figures, regression("y ~ x + arm"), data)
    given = {"a": "#800000", "b": "#008080", "c": "#808000"}
    for name, trait in (("points", "marker"), ("lines", "linestyle")):
        page, _faults = page_of(folder.project(), name, Theme(levels=given))
        lines = [line for line in page.figure.axes[0].lines if getp(line, trait) != "None" and len(line.get_xdata())]
        assert [line.get_color() for line in lines] == list(given.values())
        assert len({str(getp(line, trait) if trait == "marker" else line._dash_pattern) for line in lines}) == 3
