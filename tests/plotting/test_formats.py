"""TIFF and EPS files."""

import shutil

import numpy as np
import pytest
from bayesfig.plotting import marks, pages, theme
from bayesfig.plotting.style import Theme
from drawing import data_set
from PIL import Image

needs_ghostscript = pytest.mark.skipif(not shutil.which("gs"), reason="needs Ghostscript")


def save_ribbons(folder, *suffixes, **keys):
    """Two translucent bands cross over a grid and an opaque line, and under another line."""
    with theme.applied(Theme.model_validate(keys)):
        figure = pages.blank((2, 2))
        ax = figure.add_subplot()
        x = np.array([0, 1])
        ax.axhline(0.5, color=theme.INK, linewidth=9, zorder=0)
        handles = [marks.ribbon(ax, x, y - 0.5, y + 0.5, colour)[0] for y, colour in ((x, "C0"), (1 - x, "C1"))]
        ax.grid(linewidth=6)
        ax.axvline(0.2, color=theme.THIRD, linewidth=9)
        ax.legend(handles, ["up", r"$\theta$"], loc="upper center")
        for suffix in suffixes:
            pages.save(figure, folder / f"f.{suffix}", 100)


def rendered(folder, name):
    folder.command("gs", "-dEPSCrop", "-sDEVICE=pngalpha", "-r200", "-o", "gs.png", name)
    picture = Image.open(folder / "gs.png")
    return np.asarray(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).reduce(8), float)


@needs_ghostscript
@pytest.mark.parametrize("background", ["light", "dark", "transparent"])
def test_an_eps_looks_like_the_pdf(folder, background):
    save_ribbons(folder, "eps", "pdf", background=background)
    difference = np.abs(rendered(folder, "f.eps") - rendered(folder, "f.pdf")).max(axis=2)
    assert np.quantile(difference, 0.85) <= 4  # of 255; the rest are the edges of shapes
    assert difference.mean() < 3


@pytest.mark.parametrize(
    ("keys", "mode"), [({}, "RGB"), ({"base": "print"}, "L"), ({"background": "transparent"}, "RGBA")]
)
def test_a_tiff_has_the_pixels_of_the_png(folder, keys, mode):
    save_ribbons(folder, "eps", "tiff", "png", **keys)
    with Image.open(folder / "f.tiff") as tiff, Image.open(folder / "f.png") as png:
        assert (tiff.mode, tiff.info["dpi"], tiff.info["compression"]) == (mode, (100, 100), "tiff_lzw")
        assert np.array_equal(tiff.convert("RGBA"), png)
        assert (png.getpixel((199, 0))[3] == 0) == (mode == "RGBA")


@pytest.mark.slow
def test_figures_and_tables_have_the_same_bytes_at_any_time(folder, monkeypatch):
    config = {
        "style": {"formats": ["eps", "tiff"], "dpi": 60},
        "data": data_set(x=np.arange(100)),
        "figures": {"f": {"kind": "scatter", "data": "d", "x": "x", "y": "x"}},
        "tables": {"t": {"kind": "data", "data": "d", "rows": 3}},
    }
    builds = []
    for seconds in ("0", "1000000000"):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", seconds)
        shutil.rmtree(folder / "results", ignore_errors=True)
        folder.build(config)
        files = [*folder.path.glob("results/*/*.eps"), *folder.path.glob("results/*/*.tiff")]
        builds.append({file.name: file.read_bytes() for file in files})
    assert len(builds[0]) == 4 and builds[0] == builds[1]
