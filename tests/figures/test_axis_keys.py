"""The keys for axes act on the right ones, or are refused."""

import bayesfig
import numpy as np
import pytest
from bayesfig.core.errors import UserError
from bayesfig.plotting import legibility, ticks
from drawing import QUICK


@pytest.fixture(scope="module")
def fit():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 100, 40)
    data = {"x": x, "arm": ["drug", "placebo"] * 20, "y": 0.3 + x / 300 + rng.normal(0, 0.02, 40)}
    return bayesfig.fit({"kind": "regression", "formula": "y ~ x + arm", "sampler": QUICK}, data=data, seed=1)


@pytest.fixture(scope="module")
def coin():
    return bayesfig.fit({"kind": "proportion", "successes": 6, "trials": 9}, seed=1)


def labels(axis):
    return [label.get_text() for label in ticks.labels(axis)]


def words(figure):
    return " | ".join(text.get_text() for text in legibility.texts(figure)).replace("\n", " ")


def test_limits_act_only_on_the_traces(fit):
    trace, ranks, lags = fit.plot("diagnostics", parameters="x", xlim=[0, 100]).axes
    assert (trace.get_xlim(), ranks.get_xlim(), lags.get_xlim()) == ((0, 100), (0, 1), (0, 20))


def test_the_likelihood_keeps_its_own_y_axis(coin):
    axes = coin.plot("triptych", ylabel="Belief", ylim=[0, 5], xscale="percent", xticks=[0, 0.5, 1]).axes
    assert [ax.get_ylabel() for ax in axes] == ["Belief", "Probability", "Belief"]
    assert [ax.get_ylim()[1] == 5 for ax in axes] == [True, False, True]
    assert [labels(ax.xaxis) for ax in axes] == [["0%", "50%", "100%"]] * 3


def test_a_log_scale_shows_all_the_data(fit):
    [ax] = fit.plot("scatter", x="x", y="y", xscale="log", yticks=[0.25, 0.5, 0.75]).axes
    drawn = ax.dataLim.intervalx
    assert ax.get_xscale() == "log"
    assert 0 < ax.get_xlim()[0] < drawn[0] and drawn[1] < ax.get_xlim()[1]
    assert labels(ax.yaxis) == ["0.25", "0.50", "0.75"]


def test_what_is_held_and_what_a_mark_means_survive_a_label(fit):
    assert "Treatment (at x = " in words(fit.plot("regression", x="arm", xlabel="Treatment"))
    assert "Effect (median and 95% HDI)" in words(fit.plot("forest", xlabel="Effect"))


@pytest.mark.parametrize("kind", ["regression", "diagnostics"])
def test_a_legend_goes_where_it_is_put(fit, kind):
    keys = {"regression": {}, "diagnostics": {"parameters": "x"}}[kind] | {"title": "A title"}
    for place in ("above", "below", "right", "lower left"):
        figure = fit.plot(kind, legend=place, **keys)
        [legend] = figure.findobj(legibility.Legend)
        box = legend.get_window_extent()
        first = figure.axes[0].bbox
        is_placed = {
            "above": box.y0 >= first.y1,
            "below": box.y1 <= first.y0,
            "right": box.x0 >= figure.axes[-1].bbox.x1,
            "lower left": first.contains(*box.min),
        }
        assert is_placed[place]
        assert not legibility.text_faults(figure, 7)


def test_without_a_legend_its_remarks_stay(fit):
    shown = words(fit.plot("regression", x="x", by="arm", legend="none"))
    assert "placebo" not in shown
    assert "credible lines" in shown


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        ("regression", {"x": "arm", "xlim": [0, 1]}, "names categories"),
        ("posterior", {"parameter": "x", "yticks": [1]}, "shows no y axis"),
        ("posterior", {"parameter": ["x", "sigma"], "xlabel": "Size"}, "different things"),
        ("histogram", {"column": "y", "yscale": "log"}, "reaches down to 0"),
        ("scatter", {"x": "x", "y": "y", "legend": "below"}, "no legend"),
        ("regression", {"slides": True}, "only a build"),
    ],
)
def test_a_key_that_cannot_be_honoured(fit, kind, keys, message):
    with pytest.raises(UserError, match=message):
        fit.plot(kind, **keys)


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ({"kind": "diagram", "xlim": [0, 1]}, "f.xlim: `xlim` means nothing"),
        ({"kind": "forest", "yscale": "log"}, "f.yscale: `yscale` means nothing"),
        ({"kind": "posterior", "xscale": "log", "xlim": [0, 1]}, "f.xlim: a log scale"),
        ({"kind": "posterior", "xticks": [2], "xlim": [0, 1]}, "f.xticks: a tick lies outside"),
        ({"kind": "diagram", "slides": True}, "f.slides: this `diagram` figure has no steps"),
    ],
)
def test_mistakes_that_are_found_before_any_job(folder, figure, message):
    models = {"m": {"kind": "proportion", "successes": 6, "trials": 9}}
    assert message in folder.mistake({"models": models, "figures": {"f": figure | {"model": "m"}}})
