"""The `regression` figure."""

import numpy as np
import pandas as pd
import pytest
from drawing import data_set, draw, layer, regression, wording
from matplotlib.collections import PathCollection
from scipy.special import ndtr


def test_predictive_intervals_against_the_closed_form(folder):
    x = np.arange(10.0)
    y = x + np.cos(x)
    models = regression("y ~ x", priors={"Intercept": "flat", "x": "flat", "sigma": 2}, sampler={})
    figures = {
        of: {"kind": "regression", "model": "m", "show": "intervals", "of": of, "interval": {"kind": "eti"}}
        for of in ("mean", "prediction")
    }
    for of, page in draw(folder, figures, models, data_set(x=x, y=y)).items():
        plotted = layer(page, "95% percentile interval")
        sd = 2 * np.sqrt((of == "prediction") + 0.1 + (plotted["x"] - 4.5) ** 2 / 82.5)
        errors = (plotted["upper"] - np.polyval(np.polyfit(x, y, 1), plotted["x"])) / sd - 1.96
        assert errors.abs().max() < 0.12
        assert layer(page, "data")["y"].to_numpy() == pytest.approx(y)


def test_the_mean_is_over_groups_and_a_typical_group_says_so(folder):
    # The plots' logs have an sd of 1, so the mean over them is about exp(1/2) times that of a typical one.
    rng = np.random.default_rng(2)
    plot = np.arange(120) // 3
    counts = rng.poisson(np.exp(2 + rng.normal(size=40))[plot])
    data = data_set(seeds=counts, plot=plot, soil=np.where(plot % 2, "clay", "sand"))
    models = regression("seeds ~ soil + (1|plot)", family="poisson", priors={"sd(plot)": 1})
    figure = {"kind": "regression", "model": "m", "of": "mean"}
    pages = draw(folder, {"average": figure, "typical": figure | {"group": "typical"}}, models, data)

    # For clay, which is the baseline, the mean of a lognormal gives the average from the plots' variance.
    draws = folder.project().inputs.fit("m").draws
    variance = np.var([draws[f"1|plot[{level}]"] for level in range(40)], axis=0)
    assert pages["typical"].facts["first.mean"] == pytest.approx(np.exp(draws["Intercept"]).mean(), rel=0.01)
    average = pages["average"].facts
    assert average["first.mean"] == pytest.approx(np.exp(draws["Intercept"] + variance / 2).mean(), rel=0.01)
    assert average["first.lower"] < counts[plot % 2 == 1].mean() < average["first.upper"]
    assert "mean and 95% HDI for a typical plot" in wording(pages["typical"])
    assert "mean and 95% HDI, averaged over the levels of plot" in wording(pages["average"])


def test_a_typical_group_needs_groups(folder):
    figures = {"f": {"kind": "regression", "model": "m", "group": "typical"}}
    config = {"data": data_set(x=[1, 2, 3], y=[1, 3, 2]), "models": regression("y ~ x"), "figures": figures}
    assert "has no typical group" in folder.mistake(config)


@pytest.mark.parametrize(
    ("offset", "label"),
    [
        ("log_hours", "calls per unit of exp(log_hours)"),
        ("log(hours) + log(desks)", "calls per unit of hours × desks"),
    ],
)
def test_the_axis_names_what_counts_are_divided_by(folder, offset, label):
    rng = np.random.default_rng(3)
    hours = rng.uniform(1, 9, 40)
    desks = rng.integers(1, 4, 40)
    exposure = hours * desks if "desks" in offset else hours
    calls = rng.poisson(3 * exposure)
    data = data_set(calls=calls, x=rng.normal(size=40), hours=hours, log_hours=np.log(hours), desks=desks)
    models = regression("calls ~ x", family="poisson", offset=offset)
    page = draw(folder, {"f": {"kind": "regression", "model": "m", "show": "ribbon", "of": "mean"}}, models, data)["f"]
    assert label in wording(page)
    assert layer(page, "data")["y"].to_numpy() == pytest.approx(calls / exposure)
    assert layer(page, "95% HDI")["y"].median() == pytest.approx(calls.sum() / exposure.sum(), rel=0.05)


def test_a_logged_outcome_is_drawn_as_itself_and_names_its_centre(folder):
    rng = np.random.default_rng(4)
    x = np.linspace(0, 2, 40)
    y = np.exp(1 + 0.5 * x + 0.6 * rng.normal(size=40))
    models = regression("log(y) ~ x", priors={"Intercept": "normal(1, 0.0001)", "x": 0.5, "sigma": 0.6}, sampler={})
    figure = {"kind": "regression", "model": "m"}
    figures = {
        "median": figure,
        "mean": figure | {"of": "mean"},
        "ribbon": figure | {"show": "ribbon", "interval": {"kind": "eti"}},
        "logs": figure | {"back_transform": False},
    }
    pages = draw(folder, figures, models, data_set(x=x, y=y))

    for centre, shift in (("median", 0), ("mean", 0.6**2 / 2)):
        lines = layer(pages[centre], "line")
        assert lines["y"].to_numpy() == pytest.approx(np.exp(1 + 0.5 * lines["x"] + shift), rel=0.001)
        assert layer(pages[centre], "data")["y"].to_numpy() == pytest.approx(y)
        assert f"credible lines of the {centre}" in wording(pages[centre])
        assert pages[centre].figure.axes[0].get_ylabel() == "y"
    ribbon = layer(pages["ribbon"], "95% percentile interval")
    assert ribbon["upper"].to_numpy() == pytest.approx(np.exp(1 + 0.5 * ribbon["x"] + 1.96 * 0.6), rel=0.05)
    assert layer(pages["logs"], "data")["y"].to_numpy() == pytest.approx(np.log(y))


def test_each_rating_has_its_probability_and_its_observed_share(folder):
    words = ["poor", "fair", "good"]
    counts = np.array([[30, 15, 5], [20, 20, 10], [10, 15, 25], [4, 10, 36]])
    data = data_set(rating=words * 4, dose=np.arange(4).repeat(3), n=counts.ravel())
    data["d"]["levels"] = {"rating": words}
    models = regression("rating ~ dose", family="ordinal", link="probit", weights="n")
    figure = {"kind": "regression", "model": "m"}
    pages = draw(folder, {"all": figure, "one": figure | {"categories": "good", "show": "ribbon"}}, models, data)

    draws = folder.project().inputs.fit("m").draws
    cuts = [-np.inf, draws["threshold[1]"], draws["threshold[2]"], np.inf]
    for index, word in enumerate(words):
        curve = layer(pages["all"], "95% HDI").query(f"category == {word!r}")
        etas = [draws["dose"] * dose for dose in curve["x"]]
        truth = [np.mean(ndtr(cuts[index + 1] - eta) - ndtr(cuts[index] - eta)) for eta in etas]
        assert curve["y"].to_numpy() == pytest.approx(truth, abs=0.004)
        shares = layer(pages["all"], "observed share").query(f"category == {word!r}")
        assert shares["y"].to_numpy() == pytest.approx(counts[:, index] / 50)
    assert set(layer(pages["one"], "95% HDI")["category"]) == {"good"}
    assert pages["one"].figure.axes[0].get_ylabel() == "P(rating = good)"


def test_an_interaction_plot_has_the_means_of_the_cells_that_occur(folder):
    rng = np.random.default_rng(5)
    cells = {("a", "dry"): 1.0, ("b", "dry"): 2.0, ("a", "wet"): 5.0, ("b", "wet"): 3.0}
    frame = pd.DataFrame(list(cells) * 10, columns=["seed", "soil"])
    frame["y"] = np.tile(list(cells.values()), 10) + 0.3 * rng.normal(size=40)
    frame["shed"] = rng.choice(["north", "south"], 40)
    models = regression("y ~ seed + shed + soil + seed:soil", priors={"shed": 0})
    page = draw(folder, {"f": {"kind": "regression", "model": "m"}}, models, data_set(**frame))["f"]
    means = layer(page, "95% HDI").set_index(["level", "by"])["y"].sort_index()
    assert means.to_numpy() == pytest.approx(frame.groupby(["seed", "soil"])["y"].mean(), abs=0.03)


def test_a_ribbon_follows_a_formula_for_sigma(folder):
    x = np.linspace(0, 2, 30)
    priors = {"Intercept": "normal(0, 0.0001)", "x": 1, "sigma_Intercept": -1, "sigma_x": 1}
    models = regression(["y ~ x", "sigma ~ x"], priors=priors, sampler={})
    figures = {"f": {"kind": "regression", "model": "m", "interval": {"kind": "eti"}}}
    ribbon = layer(draw(folder, figures, models, data_set(x=x, y=x + np.cos(9 * x)))["f"], "95% percentile interval")
    assert (ribbon["upper"] - ribbon["lower"]).to_numpy() == pytest.approx(3.92 * np.exp(ribbon["x"] - 1), rel=0.04)


def test_censored_rows_are_marked_and_weights_are_areas(folder):
    x = np.arange(8.0)
    y = np.array([1, 1, 3, 2.5, 5, 4, 6, 6])
    n = np.array([1, 2, 1, 4, 2, 8, 1, 3])
    models = regression("y ~ x", weights="n", censored={"left": "y == 1", "right": "y == 6"})
    page = draw(folder, {"f": {"kind": "regression", "model": "m"}}, models, data_set(x=x, y=y, n=n))["f"]
    above, below, exact = (
        each for each in page.figure.axes[0].collections if isinstance(each, PathCollection) and len(each.get_offsets())
    )
    assert [list(each.get_offsets()[:, 0]) for each in (above, below, exact)] == [[6, 7], [0, 1], [2, 3, 4, 5]]
    assert exact.get_sizes() / exact.get_sizes()[0] == pytest.approx(n[2:6])
    assert not len(above.get_facecolors())
    assert "censored: truly higher" in wording(page)


@pytest.mark.parametrize(
    ("model", "keys", "message"),
    [
        ({"formula": "log(y) ~ x", "family": "student_t"}, {"of": "mean"}, "no mean"),
        ({"formula": "y ~ x", "family": "poisson"}, {"of": "median"}, "moves in steps"),
        ({"formula": "y ~ x", "family": "ordinal"}, {"categories": "9"}, "category"),
        ({"formula": "y ~ x"}, {"categories": "1"}, "has no categories"),
        ({"formula": "y ~ x"}, {"log_x": True}, "above 0"),
    ],
)
def test_what_the_outcome_does_not_have_is_refused(folder, model, keys, message):
    data = data_set(x=[0, 1, 2, 3, 4, 5], y=[1, 3, 2, 1, 3, 2])
    figures = {"f": {"kind": "regression", "model": "m", **keys}}
    assert message in folder.mistake({"data": data, "models": regression(**model), "figures": figures})
