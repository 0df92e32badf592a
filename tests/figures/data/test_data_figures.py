"""The figures of raw data."""

import numpy as np
import pandas as pd
import pytest
from drawing import data_set, draw, layer, wording
from helpers import page_of
from scipy.stats import gaussian_kde


def test_a_histogram_counts_every_value_and_no_gap(folder):
    figures = {"whole": {"kind": "histogram", "data": "d"}, "wide": {"kind": "histogram", "data": "d", "bin_width": 2}}
    pages = draw(folder, figures, data=data_set(x=[-1, 2, 2, None, 4]))
    whole = layer(pages["whole"], "histogram")
    assert list(whole["lower"]) == [-1.5, -0.5, 0.5, 1.5, 2.5, 3.5]
    assert list(whole["y"]) == [1, 0, 0, 2, 0, 1]
    assert list(layer(pages["wide"], "histogram")["y"]) == [1, 0, 2, 1]


def test_a_scatter_keeps_categories_apart_as_they_are_written(folder):
    folder.write("d.csv", "x,y,plot\n1,2,1.1\n2,4,1.10\n3,,1.1\n4,8,1.1\n")
    figure = {"kind": "scatter", "data": "d", "x": "x", "y": "y", "by": "plot"}
    page = draw(folder, {"f": figure}, data={"d": {"file": "d.csv"}})["f"]
    assert layer(page, "data").groupby("by", observed=True)["x"].agg(list).to_dict() == {"1.1": [1, 4], "1.10": [2]}
    assert page.facts["correlation"] == pytest.approx(1)


def test_a_column_of_words_is_refused_by_name(folder):
    config = {"data": data_set(x=["red", "blue"]), "figures": {"f": {"kind": "histogram", "data": "d"}}}
    message = folder.mistake(config)
    assert "figures.f" in message and "'x'" in message


@pytest.fixture
def plants():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame({"soil": rng.choice(["clay", "sand"], 120), "feed": rng.choice(["a", "b", "c"], 120)})
    frame["height"] = rng.lognormal(2, 0.5, 120)
    return frame


def test_facets_and_series_share_their_bins_and_count_their_own_rows(folder, plants):
    figure = {"kind": "histogram", "data": "d", "column": "height", "by": "feed", "facet": "soil", "bin_width": 4}
    page = draw(folder, {"f": figure}, data=data_set(**plants))["f"]
    bins = layer(page, "histogram")
    expected = plants.groupby(["soil", "feed", plants["height"] // 4 * 4]).size().to_dict()
    assert bins[bins["y"] > 0].set_index(["facet", "by", "lower"])["y"].to_dict() == expected
    assert bins.groupby(["facet", "by"]).size().nunique() == 1
    clay = page.figure.axes[0]
    tallest = [outline.get_paths()[0].vertices[:, 1].max() for outline in clay.collections]
    assert tallest == list(bins[bins["facet"] == "clay"].groupby("by")["y"].max())
    assert "panel for each value of soil" in " ".join(page.descriptions)


def test_a_strip_shows_every_value_in_its_group_and_is_seeded(folder, plants):
    figure = {"kind": "strip", "data": "d", "column": "height", "group": "feed", "by": "soil"}
    page = draw(folder, {"f": figure}, data=data_set(**plants))["f"]
    dots = layer(page, "data")
    assert sorted(dots["y"]) == pytest.approx(sorted(plants["height"]))
    offsets = dots["x"] - dots["group"].map({"a": 0, "b": 1, "c": 2})
    assert offsets[dots["by"] == "clay"].between(-0.4, 0).all() and offsets[dots["by"] == "sand"].between(0, 0.4).all()
    assert dots["x"].nunique() == len(plants)
    medians = layer(page, "quartiles").set_index(["group", "by"])["y"].to_dict()
    assert medians == pytest.approx(plants.groupby(["feed", "soil"])["height"].median().to_dict())
    assert page_of(folder.project(), "f")[0].plotted().equals(page.plotted())


def test_a_violin_on_a_log_scale_is_the_density_of_the_logarithms(folder, plants):
    plants.loc[:1, "feed"] = "rare"
    figure = {"kind": "violin", "data": "d", "column": "height", "group": "feed", "yscale": "log"}
    page = draw(folder, {"f": figure}, data=data_set(**plants))["f"]
    outline = layer(page, "violin").query("group == 'a'")
    values = plants["height"][plants["feed"] == "a"]
    assert [outline["y"].min(), outline["y"].max()] == pytest.approx([values.min(), values.max()])
    density = gaussian_kde(np.log(values))(np.log(outline["y"]))
    assert list(outline["x"].abs() / outline["x"].abs().max()) == pytest.approx(density / density.max())
    assert list(layer(page, "data")["group"]) == ["rare", "rare"]


def test_a_sample_of_many_rows_keeps_a_rare_facet(folder):
    rows = np.arange(50_000)
    pd.DataFrame({"x": rows, "y": rows % 7, "site": np.where(rows == 9, "rare", "usual")}).to_csv(folder / "d.csv")
    figure = {"kind": "scatter", "data": "d", "x": "x", "y": "y", "facet": "site"}
    page = draw(folder, {"f": figure}, data={"d": {"file": "d.csv"}})["f"]
    assert list(layer(page, "data").query("facet == 'rare'")["x"]) == [9]
    assert "of 50,000 rows" in wording(page)
