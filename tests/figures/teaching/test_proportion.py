"""The `updates` and `triptych` figures."""

import numpy as np
import pytest
from bayesfig.plotting import pages
from drawing import bar_heights, draw, layer, texts
from PIL import Image
from scipy import stats

UPDATES = {layout: {"kind": "updates", "model": "m", "layout": layout} for layout in ("overlay", "panels", "animation")}


def test_thirty_tosses(folder):
    model = {"kind": "proportion", "sequence": "WWL" * 10, "success": "W"}
    drawn = draw(folder, UPDATES, {"m": model})
    for page in drawn.values():
        last = page.plotted().query("step == 30")
        assert last["y"].to_numpy() == pytest.approx(stats.beta.pdf(last["x"], 21, 11))
    pages.save_animation(drawn["animation"], folder / "a.gif", folder / "a.png")
    assert Image.open(folder / "a.gif").n_frames == 31


def test_a_grid_of_five_points_is_drawn_as_five_points(folder):
    model = {"kind": "proportion", "sequence": "HHT", "success": "H", "prior": "beta(2, 1)", "points": 5}
    drawn = draw(folder, UPDATES | {"triptych": {"kind": "triptych", "model": "m"}}, {"m": model})
    p = np.linspace(0, 1, 5)
    prior = p / p.sum()
    likelihood = stats.binom.pmf(2, 3, p)
    posterior = prior * likelihood / (prior @ likelihood)

    triptych = drawn.pop("triptych")
    for ax, heights in zip(triptych.figure.axes, (prior, likelihood, posterior), strict=True):
        assert bar_heights(ax) == pytest.approx(heights)
    assert triptych.facts["mean"] == pytest.approx(p @ posterior)
    for page in drawn.values():
        masses = layer(page, "mass")
        assert masses.query("step == 0")["y"].to_numpy() == pytest.approx(prior)
        assert masses.query("step == 3")["y"].to_numpy() == pytest.approx(posterior)
        assert "Probability" in texts(page) and "Density" not in texts(page)
        assert {len(line.get_xdata()) for line in page.figure.axes[0].lines} == {5}


def test_discrete_curves_are_named_and_certain_counts_do_not_set_the_scale(folder):
    model = {"kind": "proportion", "sequence": "WLWWLW", "success": "W"}
    figures = UPDATES | {"family": {"kind": "binomial_family", "model": "m", "points": 5}}
    del figures["animation"]
    drawn = draw(folder, figures, {"m": model})
    assert {"Prior", "1: W", "2: L", "6: W"} <= set(texts(drawn["overlay"]))
    assert "Step 5: L (W: 3, L: 2)" in texts(drawn["panels"])
    [ax] = drawn["family"].figure.axes
    assert stats.binom.pmf(1, 6, 0.25) < ax.get_ylim()[1] < 0.6
    assert {"0.25", "0.50", "0.75", "rises to 1"} <= set(texts(drawn["family"]))
