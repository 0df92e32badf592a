import io
import re
import shutil
import sys
from pathlib import Path

import bayesfig
import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from bayesfig.config.declaration import AnyFigure
from bayesfig.core.kinds import kinds_in
from drawing import QUICK
from helpers import ROOT
from matplotlib.figure import Figure
from PIL import Image

LINE = {"kind": "regression", "formula": "y ~ x + arm", "priors": dict.fromkeys(["Intercept", "x", "arm"], "flat")}


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.uniform(0, 10, 200), "arm": rng.choice(["placebo", "drug"], 200)})
    frame["y"] = 1 + 2 * frame["x"] + 3 * (frame["arm"] == "drug") + rng.normal(0, 2, 200)
    return frame.set_axis([f"p{number}" for number in range(200)])


@pytest.fixture(scope="module")
def line(frame):
    return bayesfig.fit(LINE, data=frame, levels={"arm": ("placebo", "drug")}, labels={"x": "Dose"})


def test_importing_the_package_imports_nothing_heavy(folder):
    code = "import sys, bayesfig; print({'numpy', 'pandas', 'pydantic', 'matplotlib'} & set(sys.modules))"
    assert folder.command(sys.executable, "-c", code).strip() == "set()"


def test_summary_draws_and_predictions_agree_with_least_squares(line, frame):
    ols = smf.ols("y ~ x + C(arm, Treatment('placebo'))", frame).fit()
    assert line.summary().loc["arm[T.drug]", "mean"] == pytest.approx(ols.params.iloc[1], abs=0.05 * ols.bse.iloc[1])
    assert line.draws["x"].shape[0] == 4
    assert line.draws["x"].std() == pytest.approx(ols.bse["x"], rel=0.04)

    new = pd.DataFrame({"x": [0, 15], "arm": ["drug", "placebo"]}, index=["near", "far"])
    truth = ols.get_prediction(new).summary_frame()
    for of, end in (("mean", "mean_ci_upper"), ("data", "obs_ci_upper")):
        predicted = line.predict(new, of=of)
        assert list(predicted.index) == ["near", "far"]
        assert list(predicted) == ["mean", "median", "lower", "upper"]
        half_width = (truth[end] - truth["mean"]).to_numpy()
        assert (predicted["mean"] - truth["mean"].to_numpy()).abs().to_numpy() / half_width == pytest.approx(
            0, abs=0.03
        )
        assert (predicted["upper"] - predicted["lower"]).to_numpy() / 2 == pytest.approx(half_width, rel=0.04)


def test_a_misspelt_column_of_groups_is_not_taken_for_no_group(frame):
    sites = frame.assign(site=np.arange(200) % 5)
    fit = bayesfig.fit({"kind": "regression", "formula": "y ~ x + (1|site)", "sampler": {"ess": 400}}, data=sites)
    with pytest.raises(bayesfig.UserError, match="'Site', but the model's is 'site'"):
        fit.predict({"x": [1.0], "Site": [2]})
    assert fit.predict({"x": [1.0], "remark": ["new"]}).equals(fit.predict({"x": [1.0]}))


def test_it_writes_no_file_and_changes_no_global_state(folder, frame):
    before = frame.copy(), dict(mpl.rcParams), np.random.get_state()[1].copy(), np.geterr()
    fit = bayesfig.fit(LINE, data=frame)
    fit.predict(frame[:3], of="data")
    fit.plot("predictive", theme="slides").savefig(io.BytesIO(), format="pdf")
    fit.to_arviz()
    assert frame.equals(before[0])
    assert dict(mpl.rcParams) == before[1]
    assert np.array_equal(np.random.get_state()[1], before[2])
    assert np.geterr() == before[3]
    assert not list(folder.path.iterdir())


def test_a_figure_keeps_its_theme_when_it_is_saved_later(line):
    figure = line.plot("regression", theme="print")
    pdf, png = io.BytesIO(), io.BytesIO()
    figure.savefig(pdf, format="pdf")
    figure.savefig(png, format="png", dpi=50)
    assert b"/FontFile2" in pdf.getvalue()
    assert np.ptp(np.asarray(Image.open(png).convert("RGB")), axis=2).max() == 0
    assert figure.axes[0].get_xlabel() == "Dose"


def test_every_kind_of_figure_but_those_of_studies(line, frame, folder):
    coin = bayesfig.fit({"kind": "proportion", "sequence": "H T T", "success": "H", "prior": "beta(2, 2)"})
    bag = bayesfig.fit({"kind": "hypotheses", "bag": {"size": 2}, "evidence": [{"draw": ["blue"]}]})
    folder.write("mine.py", "def draw(ax, inputs):\n    ax.plot(inputs.data['x'], inputs.data['y'])")
    keys = {
        "histogram": {"column": "y"},
        "scatter": {"x": "x", "y": "y"},
        "panels": {"panels": [{"kind": "forest"}, {"kind": "scatter", "x": "x", "y": "y"}]},
        "python": {"file": Path("mine.py")},
        "strip": {"column": "y", "group": "arm"},
        "violin": {"column": "y", "group": "arm"},
        "savage_dickey": {"value": 0.5},
        "dag": {"edges": "x -> y <- arm"},
    }
    fits = dict.fromkeys(["updates", "likelihood", "binomial_family", "triptych", "workflow"], coin)
    fits |= dict.fromkeys(["loss", "mixture", "savage_dickey"], coin)
    fits["walk"] = bayesfig.fit({"kind": "hypotheses", "possibilities": [1, 2], "method": "metropolis", "draws": 100})
    fits |= dict.fromkeys(["garden", "reallocation"], bag)
    trials = {"y": [0.1, 0.5, -0.2, 0.9], "se": [0.2, 0.3, 0.2, 0.4], "trial": list("abcd")}
    pooled = bayesfig.fit({"kind": "regression", "formula": "y ~ (1|trial)", "se": "se", "sampler": QUICK}, trials)
    grouped = bayesfig.fit({"kind": "regression", "formula": "y ~ x + (1|arm)", "sampler": QUICK}, frame)
    fits |= {"meta_analysis": pooled, "groups": grouped, "shrinkage": grouped}
    ratings = {"kind": "regression", "formula": "y ~ 1", "family": "ordinal", "sampler": QUICK}
    fits["latent"] = bayesfig.fit(ratings, {"y": [1, 2, 2, 3, 1, 3]})
    for kind in set(kinds_in(AnyFigure)) - {"sweep", "calibration", "power", "truth"}:  # These need a config.
        figure = fits.get(kind, line).plot(kind, **keys.get(kind, {}))
        assert isinstance(figure, Figure)
        assert figure.axes
    with pytest.raises(bayesfig.UserError, match="Declare that in a config"):
        line.plot("sweep")


def test_reprs_show_the_estimates_and_keep_names_as_text():
    data = {"<b>": [1, 2, 3, 4, 5], "y": [2.1, 3.9, 6.2, 7.8, 10.1]}
    fit = bayesfig.fit({"kind": "regression", "formula": "y ~ `<b>`"}, data=data, interval={"mass": 0.9})
    assert re.search(r"<b> +(1\.9|2\.0)\d* .*\[", repr(fit))
    assert "90% HDI" in repr(fit)
    assert "&lt;b&gt;" in fit._repr_html_()
    assert "<b>" not in fit._repr_html_()


@pytest.mark.parametrize(
    ("model", "keys", "message"),
    [
        ({"formula": "y ~ xx"}, {}, "^formula: .*Did you mean 'x'"),
        ({"famly": "poisson"}, {}, "^famly: .*Did you mean 'family'"),
        ({"priors": {"x": "nromal(0, 1)"}}, {}, "^priors.x: .*Did you mean 'normal'"),
        ({}, {"levls": {}}, "^levls: .*Did you mean 'levels'"),
        ({}, {"labels": {"xx": "Dose"}}, "^labels.xx: "),
        ({}, {"seed": -1}, "^seed: "),
    ],
)
def test_a_mistake_names_its_key(frame, model, keys, message):
    with pytest.raises(bayesfig.UserError, match=message):
        bayesfig.fit(LINE | model, data=frame, **keys)


def test_a_loaded_fit_is_the_builds_and_the_same_as_one_in_memory(folder, frame, monkeypatch):
    frame.to_csv(folder / "d.csv", index=False)
    data = {"d": {"file": "d.csv", "labels": {"x": "Dose"}}}
    folder.build({"seed": 5, "interval": {"kind": "eti"}, "data": data, "models": {"fit": LINE | {"data": "d"}}})
    monkeypatch.chdir(folder.path.parent)

    loaded = bayesfig.load(folder.path.name, "fit")
    saved = folder.summary("fit")
    assert list(loaded.summary()) == list(saved)
    assert loaded.summary()["upper"].to_dict() == pytest.approx(saved["upper"].to_dict())
    assert loaded.plot("regression").axes[0].get_xlabel() == "Dose"
    assert np.array_equal(bayesfig.fit(LINE, data=folder / "d.csv", seed=5).draws["x"], loaded.draws["x"])

    with pytest.raises(bayesfig.UserError, match="Did you mean 'fit'"):
        bayesfig.load(folder.path, "fitt")
    frame[:50].to_csv(folder / "d.csv", index=False)
    with pytest.raises(bayesfig.UserError, match=r"d\.csv has changed"):
        bayesfig.load(folder.path, "fit")


def test_the_examples_in_the_docs(folder, capsys, monkeypatch):
    shutil.copytree(ROOT / "data", folder / "data")
    page = (ROOT / "docs/python.md").read_text()
    folder.command("sh", "-c", re.search(r"`(bayesfig init .*?)`", page)[1])
    folder.command("sh", "-c", "cd study && bayesfig run results/draws/fit.nc")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert re.search("formula: .*unknown column 'wgt'. Did you mean 'wt'", capsys.readouterr().out)
    assert (names["observed"]["upper"] > names["expected"]["upper"]).all()
    assert names["inference_data"].posterior["wt"].mean() == pytest.approx(names["slope"].mean())
    assert list(names["chances"].sum(axis=1)) == pytest.approx([1, 1])
    assert names["compared"].draws["gearbox[1 vs 0]"] == pytest.approx(names["fit"].draws["am[T.1]"])
    assert (folder / "mileage.pdf").exists()
