"""Figures that are revealed step by step, as numbered files."""

from itertools import pairwise

import numpy as np
from drawing import data_set, draw, regression, texts
from PIL import Image

MODELS = {
    "coin": {"kind": "proportion", "sequence": "H T H", "success": "H"},
    "case": {"kind": "hypotheses", "possibilities": list("ABC"), "evidence": [{"rule_out": "A"}, {"rule_out": "B"}]},
    "bag": {"kind": "hypotheses", "bag": {"size": 3}, "evidence": [{"draw": ["blue", "white"]}]},
}
TRIPTYCH = {"kind": "triptych", "model": "coin", "slides": True}


def picture(folder, name):
    return np.asarray(Image.open(folder / f"results/figures/{name}.png").convert("L"), int)


def test_each_slide_adds_to_the_last_and_nothing_moves(folder):
    figures = {
        "triptych": TRIPTYCH,
        "updates": {"kind": "updates", "model": "coin", "slides": True},
        "case": {"kind": "reallocation", "model": "case", "slides": True},
        "garden": {"kind": "garden", "model": "bag", "slides": True},
        "panels": {"kind": "panels", "panels": [{"kind": "posterior", "model": "coin"}, TRIPTYCH], "slides": True},
    }
    folder.build({"style": {"formats": ["png"], "dpi": 50}, "models": MODELS, "figures": figures}, ["fit", "figure"])
    jobs = folder.plan().jobs.values()
    planned = {path.name for job in jobs if job.stage == "figure" for path in job.results}
    assert planned == {path.name for path in (folder / "results/figures").iterdir()}
    for name, count in {"triptych": 3, "updates": 4, "case": 4, "garden": 2, "panels": 4}.items():
        assert f"{name}.{count + 1}.png" not in planned
        slides = [picture(folder, f"{name}.{number}") for number in range(1, count + 1)]
        assert np.array_equal(slides[-1], picture(folder, name))
        for before, after in pairwise(slides):
            assert np.sum(after < 250) > np.sum(before < 250)
            assert not np.any((before < 128) & (after == 255))


def test_the_data_come_before_the_fit(folder):
    x = np.arange(12.0)
    figures = {"f": {"kind": "regression", "model": "m", "slides": True}}
    page = draw(folder, figures, regression("y ~ x"), data_set(x=x, y=x + x % 3))["f"]
    [ax] = page.figure.axes
    [lines] = ax.collections
    [points] = [line for line in ax.lines if len(line.get_xdata()) == 12]
    shown = []
    for show in page.frames:
        show()
        shown.append((points.get_visible(), lines.get_visible(), "50 credible lines" in texts(page)))
    assert shown == [(True, False, False), (True, True, True)]


def test_an_animation_shares_its_frames(folder):
    figure = {"kind": "updates", "model": "coin", "layout": "animation", "slides": True, "formats": ["png"], "dpi": 50}
    folder.build({"models": MODELS, "figures": {"f": figure}}, ["fit", "figure"])
    slides = {picture(folder, f"f.{number}").tobytes() for number in range(1, 5)}
    assert len(slides) == Image.open(folder / "results/figures/f.gif").n_frames == 4


def test_a_slide_cannot_overwrite_a_figure(folder):
    figures = {"f": TRIPTYCH, "f.2": {"kind": "posterior", "model": "coin"}}
    assert "slide 2 would overwrite" in folder.mistake({"models": MODELS, "figures": figures})
