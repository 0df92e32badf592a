"""What an editor would mark on a proof: raw names, marks that look alike, and keys that do nothing."""

import io
import re

import bayesfig
import numpy as np
import pandas as pd
import pytest
from bayesfig.build.steps import gallery
from bayesfig.config.declaration import validate
from bayesfig.core.errors import UserError
from bayesfig.plotting import legibility
from bayesfig.text.numbers import upper_bound
from PIL import Image

SITES = list("pqrstu")
COIN = {"kind": "proportion", "sequence": "W L W", "success": "W"}


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    columns = {"y": rng.normal(size=60), "x": rng.uniform(0.1, 2, 60), "z": rng.normal(size=60)}
    return pd.DataFrame(columns | {"arm": ["drug", "placebo"] * 30, "site": np.repeat(SITES, 10)})


def fit_of(frame, formula, **keys):
    model = {"kind": "regression", "formula": formula, "sampler": {"ess": 400}} | keys
    return bayesfig.fit(model, data=frame, labels={"x": "Dose of the active ingredient"})


@pytest.fixture(scope="module")
def fit(frame):
    return fit_of(frame, "y ~ center(x) * arm")


def words(figure):
    figure.savefig(io.BytesIO(), format="raw", dpi="figure")
    return [" ".join(text.get_text().split()) for text in legibility.texts(figure)]


def test_a_log_axis_keeps_its_language_when_it_is_saved_later(fit):
    figure = fit.plot("scatter", x="x", y="y", xscale="log", language="de")
    saved = []
    figure.canvas.mpl_connect("draw_event", lambda _: saved.extend(words_on_x(figure)))
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    assert "0,2" in saved and not any("." in tick for tick in saved)


def words_on_x(figure):
    return [label.get_text() for label in figure.axes[0].get_xticklabels()]


def test_a_tiff_from_python_is_as_a_build_writes_it(fit, tmp_path):
    fit.plot("forest", theme="print").savefig(tmp_path / "f.tif", dpi=40)
    with Image.open(tmp_path / "f.tif") as tiff:
        assert (tiff.mode, tiff.info["compression"]) == ("L", "tiff_lzw")


@pytest.mark.parametrize("marks", ["''", "„“", "“”"])
def test_a_note_quotes_labels_in_any_language(fit, marks):
    note = "The model's {0}x{1} and {0}center(x){1}, {0}z{1}.".format(*marks)
    dose = "Dose of the active ingredient"
    expected = f"The model's {{0}}{dose}{{1}} and {{0}}{dose}, centred, at arm = drug{{1}}, {{0}}z{{1}}."
    assert fit.with_labels(note) == expected.format(*marks)


def test_a_mistake_in_a_panel_names_its_place(fit):
    with pytest.raises(UserError, match=r"^panels\.0\.language"):
        fit.plot("panels", panels=[{"kind": "forest", "language": "de"}])


def test_a_centred_column_is_named_in_words(fit):
    found = words(fit.plot("posterior"))
    assert "Slope on Dose of the active ingredient, centred, at arm = drug" in found
    assert "arm: placebo vs drug, at Dose of the active ingredient = mean" in found


def test_a_forest_of_many_levels_says_the_baseline_once(frame):
    found = words(fit_of(frame, "y ~ site", labels={"sigma": "Noise"}).plot("forest", xlabel="Gain"))
    assert set(SITES[1:]) <= set(found)
    assert "Each row is compared with site = p. Not shown: Intercept and Noise" in found


def test_narrow_pairs_key_their_long_labels(fit):
    figure = fit.plot("pairs", language="de", size=[3.3])
    assert [ax.get_xlabel() for ax in figure.axes[-5:]] == list("ABCDE")
    assert {"A: Achsenabschnitt", "E: sigma"} <= set(words(figure))


def test_traces_differ_in_more_than_colour(fit):
    trace = fit.plot("diagnostics", parameters=["sigma"]).axes[0]
    marked = [line for line in trace.lines if line.get_marker() != "None"]
    assert len({line.get_marker() for line in marked}) == 4
    for chain, line in zip(fit.draws["sigma"], marked, strict=True):
        assert np.isin(line.get_ydata(), chain).all()


def test_many_histograms_are_outlines(fit, frame):
    ax = fit.plot("histogram", column="y", by="site", bin_width=1).axes[0]
    assert not ax.collections
    assert [line.get_ydata().sum() / 2 for line in ax.lines] == frame["site"].value_counts().tolist()


@pytest.mark.parametrize(("value", "written"), [(1.0002, "1.001"), (1.001, "1.001"), (0.9996, "1.000")])
def test_a_printed_bound_holds(value, written):
    assert upper_bound(value, 3) == written


def test_a_misspelt_level_is_refused_in_python(fit):
    with pytest.raises(UserError, match=r"'placbo'\. Did you mean 'placebo'"):
        fit.plot("regression", theme={"levels": {"drug": "teal", "placbo": "grey"}})


def test_a_theme_may_colour_any_level_of_the_project_but_no_other(folder):
    folder.write("d.csv", "dose,y\n0.50,1\n4.0,2\n")
    config = {
        "data": {"d": {"file": "d.csv"}},
        "models": {"bag": {"kind": "hypotheses", "bag": {"size": 2}, "evidence": [{"draw": "blue"}]}},
        "style": {"theme": {"levels": {"0.5": "red", "4": "teal", "blue": "navy", "bag": "grey"}}},
    }
    folder.build(config, [])
    config["style"]["theme"]["levels"]["whte"] = "ivory"
    with pytest.raises(UserError, match="Did you mean 'white'"):
        folder.build(config, [])


def test_a_panel_cannot_have_a_theme_of_its_own():
    alone = {"kind": "posterior", "model": "m", "theme": "print", "size": [3]}
    with pytest.raises(UserError, match="`theme` does nothing in a panel"):
        validate({"figures": {"both": {"kind": "panels", "panels": [alone]}}})
    named = validate({"figures": {"alone": alone, "both": {"kind": "panels", "panels": ["alone"]}}})
    assert named.figures["both"].panels[0].theme is None


def test_the_outcomes_of_a_sequence_take_labels():
    coin = bayesfig.fit(COIN | {"labels": {"W": "water", "L": "land"}})
    assert {"1: agua", "2: tierra"} <= set(words(coin.plot("updates", language="es")))
    assert "chance of water" in words(coin.plot("diagram"))


def test_the_gallery_lists_a_model_by_its_labels(folder, frame):
    folder.write("d.csv", frame.to_csv(index=False))
    data = {"file": "d.csv", "labels": {"arm": "Arm"}, "level_labels": {"arm": {"drug": "<Drug>"}}}
    model = {"kind": "regression", "data": "d", "formula": "y ~ arm", "sampler": {"ess": 400}}
    config = {"data": {"d": data}, "models": {"m": model | {"labels": {"sigma": "Noise"}}}, "language": "de"}
    gallery.write(folder.build(config, ["fit", "summary"]).plan())
    rows = re.findall(r'<th scope="row">(.*?) <span', (folder / "results/index.html").read_text())
    assert rows == ["Achsenabschnitt", "Arm: placebo vs. &lt;Drug&gt;", "Noise"]
