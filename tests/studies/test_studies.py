import numpy as np
import pandas as pd
import pytest
from bayesfig.data.dataset import DataSet
from bayesfig.models.regression.problem import RegressionProblem
from bayesfig.studies.verdict import DRAWS, Verdict
from building import built_by_default
from helpers import page_of

FITS = ["data", "shard", "study"]


def test_a_sweep_against_the_closed_form(folder):
    vary = {"prior": ["beta(1, 1)", "beta(10, 10)"], "trials": [10, 100, 1000]}
    config = {
        "style": {"formats": ["svg"]},
        "models": {"m": {"kind": "proportion", "successes": 5, "trials": 10}},
        "studies": {"s": {"kind": "sweep", "model": "m", "vary": vary, "shard_size": 4}},
    }
    rows = folder.build(config).csv("studies/s.csv")
    a = rows["prior"].map({"beta(1, 1)": 1, "beta(10, 10)": 10})
    assert len(rows) == len(folder.csv("tables/s.csv")) == 6
    assert list(rows["mean"]) == pytest.approx(list((5 + a) / (rows["trials"] + 2 * a)))
    page, faults = page_of(folder.project(), "s")
    assert not faults
    assert list(page.plotted()["mean"]) == pytest.approx(list(rows["mean"]))


def test_sample_sizes_and_seeds_whatever_the_sharding(folder):
    def rows(shard_size):
        study = {
            "kind": "sweep",
            "model": "m",
            "vary": {"data.size": [20, 2000], "seed": [1, 2]},
            "shard_size": shard_size,
        }
        model = {"kind": "regression", "data": "d", "formula": "x ~ 1", "sampler": {"ess": 500}}
        data = {"d": {"distribution": "normal(0, 1)", "size": 5}}
        return folder.build({"data": data, "models": {"m": model}, "studies": {"s": study}}, FITS).csv("studies/s.csv")

    whole = rows(4)
    assert whole.equals(rows(3))
    level = whole[whole["parameter"] == "Intercept"]
    assert list(level["sd"] * np.sqrt(level["data.size"])) == pytest.approx([1] * 4, rel=0.5)
    for size, seed, mean, sd in level[["data.size", "seed", "mean", "sd"]].itertuples(index=False):
        sample = DataSet(distribution="normal(0, 1)", size=size).load("d", seed).frame()
        assert mean == pytest.approx(sample["x"].mean(), abs=0.2 * sd)


def test_a_bad_value_in_a_sweep_is_found_first(folder):
    study = {"kind": "sweep", "model": "m", "vary": {"prior": ["beta(1, 1)", "bta(1, 1)"]}}
    message = folder.mistake(
        {"models": {"m": {"kind": "proportion", "successes": 5, "trials": 10}}, "studies": {"s": study}}
    )
    assert "studies.s.vary.prior[2]" in message
    assert "Did you mean 'beta'" in message


def calibrate(folder, stages=FITS, **options):
    priors = {"Intercept": "normal(1, 0.5)", "x": "normal(0, 0.5)"}
    config = {
        "style": {"formats": ["svg"]},
        "data": {"d": {"values": {"x": list(np.linspace(-1, 1, 20)), "y": [1] * 20}}},
        "models": {"m": {"kind": "regression", "data": "d", "formula": "y ~ x", "family": "poisson", "priors": priors}},
        "studies": {"c": {"kind": "calibration", "model": "m", "simulations": 150, "ess": 400} | options},
    }
    return folder.build(config, stages).csv("studies/c.csv")


def test_our_sampler_is_calibrated_whatever_the_sharding(folder):
    ranks = calibrate(folder, [*FITS, "table"])
    assert folder.facts("c", "table")["passed"]
    assert not page_of(folder.project(), "c")[1]
    assert not any("c.csv" in path for path in built_by_default() if "figures" in path)
    assert calibrate(folder, simulations=20, shard_size=7).equals(ranks[:60])


def test_calibration_catches_a_wrong_likelihood(folder, monkeypatch):
    target = RegressionProblem.target

    def with_each_row_three_times(problem, rng):
        return target(problem.keeping(np.tile(np.arange(problem.rows), 3)), rng)

    monkeypatch.setattr(RegressionProblem, "target", with_each_row_three_times)
    assert Verdict(calibrate(folder)).sentence(folder.project().inputs.model("m")).startswith("Not calibrated")


def test_the_verdict_seldom_cries_wolf():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"simulation": np.tile(range(100), 400), "parameter": np.repeat(range(400), 100)})
    p_values = np.array(list(Verdict(rows.assign(rank=rng.integers(DRAWS + 1, size=len(rows)))).p_values.values()))
    assert (p_values < 0.1).mean() == pytest.approx(0.1, abs=0.05)


def sweep_of(model, vary):
    study = {"kind": "sweep", "model": "m", "vary": vary}
    return {"style": {"formats": ["svg"]}, "models": {"m": model}, "studies": {"s": study}}


def test_a_sweep_gives_a_median_where_there_is_no_mean(folder):
    model = {"kind": "proportion", "successes": 3, "trials": 3, "derived": {"odds": "p / (1 - p)"}}
    rows = folder.build(sweep_of(model, {"trials": [3, 30]})).csv("studies/s.csv").query("parameter == 'odds'")
    assert list(rows["mean"]) == pytest.approx([np.nan, 4 / 27], rel=0.03, nan_ok=True)
    assert list(rows["note"].notna()) == [True, False]
    assert folder.csv("tables/s.csv")["Median"].notna().all()
    assert "too heavy" in (folder / "results/tables/s.md").read_text()


def test_a_sweep_gives_each_piece_of_an_interval(folder):
    model = {"kind": "distribution", "distribution": "beta(2, 2)"}
    folder.build(sweep_of(model, {"distribution": ["beta(0.5, 0.5)"]}))
    assert list(folder.csv("tables/s.csv")["95% HDI"]) == ["[0.00, 0.46] and [0.54, 1.00]"]


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ({"distribution.a": [1]}, "has no keys of its own"),
        ({"parameter": ["x"]}, "cannot vary"),
        ({"rows": [1]}, "has no data set"),
        ({"seed": [1.5]}, "whole number"),
    ],
)
def test_a_key_that_cannot_vary_is_refused(folder, vary, cause):
    assert cause in folder.mistake(sweep_of({"kind": "distribution", "distribution": "beta(2, 2)"}, vary))


def test_calibration_ranks_derived_quantities_whatever_the_models_draws(folder):
    model = {"kind": "proportion", "successes": 3, "trials": 9, "draws": 20, "derived": {"q": "1 - p"}}
    study = {"kind": "calibration", "model": "m", "simulations": 100, "parameters": ["p", "q"]}
    rows = folder.build({"models": {"m": model}, "studies": {"c": study}}, FITS).csv("studies/c.csv")
    ranks = rows.pivot(index="simulation", columns="parameter", values="rank")
    assert (ranks["p"] + ranks["q"] == DRAWS).all()
    assert Verdict(rows).passed


def test_replicates_stand_in_a_slot_that_is_named_for_their_value(folder):
    model = {"kind": "proportion", "successes": 2, "trials": 10}
    sweep = {"kind": "sweep", "model": "m", "vary": {"trials": [80, 20, 200], "seed": [1, 2]}}
    folder.build({"models": {"m": model}, "studies": {"s": sweep}}, ["shard"])
    page, faults = page_of(folder.project(), "s")
    assert not faults
    assert [label.get_text() for label in page.figure.axes[0].get_xticklabels()] == ["20", "80", "200"]
