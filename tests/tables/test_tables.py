import csv
import html
import re

import pytest
from pdflatex import needs_latex, typeset

NASTY = ["R&D_$", "x^2", "#1", "θ", "[a]", "a|b", "<b>", "=1+1", "$a$", "*b*", "c\\d", "50% ~ {e}"]


@pytest.fixture
def nasty(folder):
    data = {"d": {"values": {"95% HDI": NASTY, "n": list(range(-1, len(NASTY) - 1))}}}
    return folder.build({"data": data, "tables": {"t": {"kind": "data", "data": "d"}}})


def read(folder, suffix):
    return (folder / f"results/tables/t.{suffix}").read_text(encoding="utf-8-sig")


def test_text_stays_text_in_html(nasty):
    cells = re.findall(r"<td[^>]*>([^<]*)</td>", read(nasty, "html"))
    assert list(map(html.unescape, cells[::2])) == NASTY
    assert "<b>" not in (nasty / "results/index.html").read_text()


def test_text_stays_text_in_markdown(nasty):
    rows = [re.split(r"(?<!\\)\|", line)[1].strip() for line in read(nasty, "md").splitlines()]
    assert not re.search(r"[<*$\[]", re.sub(r"\\.", "", "".join(rows)))
    assert [html.unescape(re.sub(r"\\(.)", r"\1", row)) for row in rows[2:]] == NASTY


@pytest.mark.parametrize("path", ["tables/t.csv", "data/d.csv"])
def test_a_spreadsheet_runs_nothing(nasty, path):
    with open(nasty / "results" / path, encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))
    assert [row[0] for row in rows] == ["95% HDI", *("'=1+1" if text == "=1+1" else text for text in NASTY)]
    assert rows[1][1] == "-1"


@needs_latex
def test_text_stays_text_in_latex(nasty):
    printed = typeset(nasty, ["results/tables/t.tex"])
    for text in ("95% HDI", "R&D", "#1", "θ", "[a]", "a|b", "<b>", "=1+1", "$a$", "*b*", "c\\d", "{e}"):
        assert text in printed


def test_a_summary_agrees_with_the_csv_and_the_figure(folder):
    model = {"kind": "proportion", "successes": 6, "trials": 9, "method": "emcee", "derived": {"odds": "p / (1 - p)"}}
    table = {"kind": "summary", "model": "m", "columns": ["prior", "mode", "interval", "r_hat"]}
    folder.build(
        {"models": {"m": model}, "tables": {"t": table}, "figures": {"f": {"kind": "posterior", "model": "m"}}}
    )
    summary, shown = folder.summary("m"), folder.csv("tables/t.csv").set_index("Parameter")
    for name in ("p", "odds"):
        assert (
            shown.loc[name, "Mode"]
            == summary.loc[name, "mode"]
            == pytest.approx(folder.facts("f")[f"{name}.mode"], rel=1e-12)
        )
    assert shown.loc["p", "95% HDI"] == f"[{summary.loc['p', 'lower']:.2f}, {summary.loc['p', 'upper']:.2f}]"
    assert shown.loc["p", "Prior"] == "beta(1, 1)"


def markdown_of(folder, table, **config):
    folder.build(config | {"style": {"formats": ["svg"]}, "tables": {"t": table}})
    return read(folder, "md")


def test_a_missing_mean_is_explained(folder):
    derived = {"odds": "p / (1 - p)", "cost": "0.00412 + 0 * p"}
    models = {"m": {"kind": "proportion", "successes": 3, "trials": 3, "derived": derived}}
    text = markdown_of(folder, {"kind": "summary", "model": "m"}, models=models)
    means = folder.csv("tables/t.csv").set_index("Parameter")["Mean"]
    assert list(means.isna()[["p", "odds"]]) == [False, True]
    median = re.search(r"odds: The tails are too heavy for a mean or an sd. The median is ([\d.]+)\.", text)[1]
    assert float(median) == pytest.approx(0.5**0.25 / (1 - 0.5**0.25), abs=0.5)
    assert "| 0.00412 |" in text


def test_a_comparison_rounds_no_posterior_to_a_point(folder):
    models = {"few": {"kind": "proportion", "successes": 1, "trials": 2}}
    models["many"] = {"kind": "proportion", "successes": 50, "trials": 1_000_000}
    rows = [{"label": name, "model": name} for name in models]
    text = markdown_of(folder, {"kind": "comparison", "parameter": "p", "rows": rows}, models=models)
    assert "| many | 0.00005100 |" in text


def test_the_outcome_and_the_baseline_can_be_read(folder):
    data = {"d": {"values": {"status": ["case", "well", "well"] * 4, "arm": ["drug", "placebo"] * 6}}}
    model = {"kind": "regression", "data": "d", "formula": "status ~ arm", "family": "bernoulli", "success": "well"}
    sweep = {"kind": "sweep", "model": "m", "vary": {"rows": [12]}}
    text = markdown_of(folder, {"kind": "summary", "model": "m"}, data=data, models={"m": model}, studies={"s": sweep})
    assert "'well' counts as 1" in text
    assert re.search("placebo.*drug", text)
    assert "status = well" in (folder / "results/tables/s.md").read_text()


def test_identifiers_are_listed_as_they_are_written(folder):
    folder.write("d.csv", "id,plot,key,dose,mass\n003,1.1,123456789012345678,none,1.5\n010,1.10,,10,2.25\n")
    text = markdown_of(folder, {"kind": "data", "data": "d"}, data={"d": {"file": "d.csv"}})
    assert text.splitlines()[2:] == [
        "| 003 | 1.1 | 123456789012345678 | none | 1.50 |",
        "| 010 | 1.10 |  | 10 | 2.25 |",
    ]


def test_a_heading_shows_marbles_only_if_they_are_all_the_evidence(folder):
    evidence = [{"draw": ["blue"]}, {"rule_out": ["4"]}]
    models = {"m": {"kind": "hypotheses", "bag": {"size": 4}, "evidence": evidence}}
    markdown_of(folder, {"kind": "hypotheses", "model": "m"}, models=models)
    table = folder.csv("tables/t.csv")
    assert list(table["P(bag | blue)"]) == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    assert list(table["Posterior"]) == pytest.approx([0, 1 / 6, 2 / 6, 3 / 6, 0])
