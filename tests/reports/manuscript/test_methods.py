"""The methods say what was done, and nothing else."""

import json
import re
from hashlib import sha256
from math import floor

import manuscripts
import numpy as np
import pandas as pd
import pytest
from bayesfig.stats import power_scaling
from helpers import ROOT
from pdflatex import needs_latex

COIN = """\
style: {formats: [png], dpi: 40}
models:
  coin: {kind: proportion, successes: 6, trials: 9}
  other: {kind: proportion, successes: 6, trials: 9, prior: "beta(2, 2)", seed: 7}
studies:
  priors: {kind: sweep, model: coin, vary: {prior: ["beta(1, 1)", "beta(5, 5)"]}, default: false}
figures:
  both:
    kind: panels
    panels: [{kind: predictive, model: coin}, {kind: prior, model: other}]
manuscript: true
"""
KINDS = """\
data:
  d: {values: {y: [1, 3, 2, 5], n: [9, 9, 9, 9]}}
models:
  bag: {kind: hypotheses, possibilities: [red_1, "50%"], evidence: [{likelihood: [1, 3]}]}
  law: {kind: distribution, distribution: "beta(4, 12)"}
  own: {kind: custom, file: own.py, method: grid, points: 50, vectorized: true, parameters: {a_b: [0, 1]}}
  lines: {kind: statements, data: d, method: grid, statements: ["y ~ binomial(n, p)", "p ~ beta(2, 3)"]}
  quick: {kind: proportion, successes: 6, trials: 9, method: quadratic}
  walk: {kind: proportion, successes: 6, trials: 9, method: metropolis, draws: 500}
manuscript: true
"""


def text(folder, model, part="paragraph"):
    return (folder / f"results/methods/{model}.{part}.md").read_text()


def test_a_regressions_methods_agree_with_its_records(folder):
    manuscripts.build(folder)
    summary = folder.summary("fit")
    about = json.loads((folder / "results/provenance/fit/fit.json").read_text())["about"]
    paragraph = text(folder, "fit")
    assert "We dropped 2 of 60 rows for missing values in the model's variables. The fit used 58 rows." in paragraph
    assert "As priors we set normal(0, 2) for" in paragraph and "We left 7 priors at bayesfig's defaults" in paragraph
    assert f"with {about['walkers']} walkers" in paragraph and f"{about['draws']:,} draws were kept" in paragraph
    assert f"at least {floor(summary['ess_bulk'].min()):,} and {floor(summary['ess_tail'].min()):,}" in paragraph
    assert 0 <= float(re.search(r"at most ([\d.]+),", paragraph)[1]) - summary["r_hat"].max() < 0.001

    supplement = text(folder, "fit", "supplement")
    assert re.findall(r"\| (Default|Set by the authors) \|", supplement) == [
        *["Default"] * 6,
        "Set by the authors",
        "Default",
    ]
    assert sha256((folder / "d.csv").read_bytes()).hexdigest() in supplement.replace(" ", "")
    known = re.findall(r"^@\w+\{([^,]+),", (folder / "results/manuscript/results.bib").read_text(), re.MULTILINE)
    assert {"bayesfig:vehtari2021"} < set(re.findall(r"\[@([^\]]+)\]", supplement)) <= set(known)


def test_rows_lost_to_a_filter_or_a_sample_are_reported(folder):
    folder.write("d.csv", "y,age\n1,20\n2,\n0,30\n3,\n1,10\n2,40\n4,50\n").build("""
        seed: 5
        data: {d: {file: d.csv, filter: age > 18, sample: 3}}
        models:
          m: {kind: statements, data: d, method: exact, seed: 9, statements: ["y ~ poisson(r)", "r ~ gamma(2, 1)"]}
        manuscript: true
    """)
    paragraph, supplement = text(folder, "m"), text(folder, "m", "supplement")
    assert "That also left out 2 rows" in paragraph and "No row was dropped" not in paragraph
    assert "random sample of the rows, of size 3. The fit used 3 rows." in paragraph
    assert "The project's random seed was 5." in supplement  # It chose the sample.
    assert "also left out 2 rows" in supplement and "undecided" not in supplement
    assert "The supplement gives" in paragraph and "supplement" not in supplement


def test_a_fixed_parameter_is_not_called_a_prior(folder):
    folder.build("""
        data: {d: {values: {y: [1, 3, 2, 5]}}}
        models: {m: {kind: regression, data: d, formula: y ~ 1, priors: {Intercept: "normal(0, 9)", sigma: 2}}}
        manuscript: true
    """)
    assert "We fixed “sigma” at 2. As priors we set normal(0, 9) for “Intercept”." in text(folder, "m")


def test_divergences_are_stated_if_there_were_any(folder):
    folder.build("""
        models: {m: {kind: proportion, successes: 6, trials: 9, method: emcee, sampler: {ess: 1000}}}
        manuscript: true
    """)
    assert "diverged" not in text(folder, "m")
    path = folder / "results/provenance/fit/m.json"
    path.write_text(path.read_text().replace('"divergences": 0', '"divergences": 1200'))
    folder.build(stages=["methods"])
    assert "1,200 Hamiltonian proposals diverged" in text(folder, "m")


def test_the_supplement_says_which_fits_had_a_surrogate(folder):
    x = np.linspace(-1, 1, 2000)
    pd.DataFrame({"x": x, "y": np.random.default_rng(0).poisson(np.exp(x))}).to_csv(folder / "d.csv", index=False)
    folder.build("""
        data: {d: {file: d.csv}}
        models:
          counts: {kind: regression, data: d, formula: y ~ x, family: poisson}
          line: {kind: regression, data: d, formula: y ~ x}
        manuscript: true
    """)
    assert "from a polynomial of degree" in text(folder, "counts", "supplement")
    assert "polynomial" not in text(folder, "line", "supplement")


@pytest.mark.slow
def test_power_and_bayes_factors_are_reported_with_the_digits_of_their_exhibits(folder):
    folder.build("""
        style: {formats: [png], dpi: 40}
        data: {d: {values: {y: [3, 1, 4, 1, 5, 9, 2, 6], g: [a, a, a, a, b, b, b, c]}}}
        models:
          one: {kind: statements, data: d, sampler: {ess: 2000}, statements: ["y ~ poisson(r)", "r ~ gamma(2, 1)"]}
          each:
            kind: statements
            data: d
            sampler: {ess: 2000}
            statements: ["y ~ poisson(r[g])", "r[g] ~ lognormal(1, 1)"]
        studies:
          plan:
            {kind: power, model: each, parameter: "r[c]", goal: {width: 2}, sizes: [4, 8], simulations: 20, ess: 400}
        figures: {three: {kind: savage_dickey, model: one, parameter: r, value: 3}}
        tables:
          factors: {kind: evidence, models: [one, each]}
          scores: {kind: loo, models: [one]}
        manuscript: true
    """)
    one, each = text(folder, "one"), text(folder, "each")
    assert "Savage–Dickey" in one and "Savage–Dickey" not in each
    assert "bridge sampling" in each and "bridge sampling" not in one
    assert "20 simulated data sets at each size (4 and 8), for the goal: 95% HDI of" in each and "Power" not in one
    failures = pd.read_csv(folder / "results/studies/plan.csv")["lower"].isna().sum()
    assert f"Of those fits, {failures} failed" in each  # Four rows may lack the level c.

    numbers = manuscripts.numbers(folder)
    assert f"| {numbers['tables.factors.each.log_evidence']} |" in (folder / "results/tables/factors.md").read_text()
    assert f"| {numbers['tables.scores.one.elpd']} |" in (folder / "results/tables/scores.md").read_text()
    assert f"factor {numbers['figures.three.factor_for_null']} ±" in numbers["figures.three.verdict"]


def test_only_the_checks_that_were_built_of_this_model_are_claimed(folder):
    folder.build(COIN)  # This builds the sweep too, but the manuscript does not keep it current.
    coin, other = text(folder, "coin"), text(folder, "other")
    assert "posterior predictive" in coin and "prior predictive" not in coin and "refitted" not in coin
    assert "prior predictive" in other and "posterior predictive" not in other
    assert "default priors we kept beta(1, 1)" in coin and "The project's random seed was 1." in coin
    assert "we set beta(2, 2)" in other and "default" not in other and "The model's random seed was 7." in other
    assert "emcee" not in coin and "computed exactly" in coin
    reminders = text(folder, "coin", "supplement").partition("For the authors")[2]
    assert "An analysis of sensitivity" in reminders and "not reported here: priors." in reminders

    folder.edit("manuscript: true", "manuscript: {tables: [priors], reminders: false}")
    folder.build(stages=["methods"])
    assert "refitted under 2 settings: “Prior” at beta(1, 1) and beta(5, 5)." in text(folder, "coin")
    assert "For the authors" not in text(folder, "coin", "supplement")


@needs_latex
def test_every_kind_of_model_has_methods_that_compile(folder):
    folder.write("own.py", "def log_density(a_b):\n    return -a_b\n").build(KINDS)
    expected = {
        "bag": "finite set of possibilities",
        "law": "without any data",
        "own": "even grid of 50 points",
        "lines": "we set beta(2, 3)",
        "quick": "approximated by a normal distribution",
        "walk": "one Metropolis chain of 500 steps",
    }
    for model, words in expected.items():
        assert words in text(folder, model)
        assert "emcee" not in text(folder, model)
    assert re.search(r"50% \| 0\.750* \|", text(folder, "bag", "supplement"))
    body = "".join(rf"\input{{results/methods/{model}.supplement.tex}}" for model in expected)
    assert manuscripts.pdflatex(folder, body).count("Details of the model") == len(expected)


def test_numbers_and_methods_follow_the_language(folder):
    folder.build("language: de\nmodels: {coin: {kind: proportion, successes: 6, trials: 9}}\nmanuscript: true")
    assert manuscripts.numbers(folder)["coin.p.estimate"] == "0,64 (95-%-HDI [0,37; 0,89])"
    assert "beta(1; 1)" in text(folder, "coin") and "We " not in text(folder, "coin")


@needs_latex
@pytest.mark.slow
def test_the_tutorials_paper_compiles(folder):
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    folder.write("mtcars.csv", (ROOT / "data/mtcars.csv").read_text())
    folder.build("".join(re.findall(r"```yaml\n(.*?)```", tutorial, re.DOTALL)))
    folder.write("paper.tex", re.search(r"```latex\n(.*?)```", tutorial, re.DOTALL)[1])
    folder.command("sh", "-c", re.search(r"```sh\n(pdflatex.*?)```", tutorial, re.DOTALL)[1])
    printed = manuscripts.text_of(folder, "paper.pdf")
    assert "Among 32 cars, each tonne changes mileage by −" in printed and "?" not in printed


@pytest.mark.slow
def test_comparisons_sensitivity_and_calibration_are_reported_with_what_they_found(folder):
    folder.build("""
        style: {formats: [png], dpi: 40}
        models:
          firm: {kind: proportion, sequence: W W L W W W L W, success: W, prior: "beta(10, 10)"}
          flat: {kind: proportion, sequence: W W L W W W L W, success: W, prior: "beta(1, 1)"}
        studies:
          ranks: {kind: calibration, model: flat, simulations: 20, default: true}
        tables:
          scores: {kind: loo, models: [firm, flat]}
          factors: {kind: evidence, models: [firm, flat]}
          firm_prior: {kind: sensitivity, model: firm}
          flat_prior: {kind: sensitivity, model: flat}
        manuscript: true
    """)
    firm, flat = text(folder, "firm"), text(folder, "flat")
    assert "with “flat” by leave-one-out" in firm and "with “firm” by their marginal likelihoods" in flat
    assert "bridge" not in firm  # A beta prior's evidence is exact.
    assert "The diagnostic reached 0.05" in firm and "stayed below 0.05" in flat  # No power changes a flat prior.
    assert "(20 simulations)" in flat and "calibration" not in firm


def test_a_sensitivity_that_could_not_be_measured_is_not_reported_as_low(folder, monkeypatch):
    monkeypatch.setattr(power_scaling.Scaled, "is_reliable", False)
    folder.build("""
        style: {formats: [svg]}
        models: {coin: {kind: proportion, successes: 6, trials: 9, prior: "beta(10, 10)", draws: 500}}
        tables: {moved: {kind: sensitivity, model: coin}}
        manuscript: true
    """)
    assert "too unreliable to give the diagnostic" in text(folder, "coin")
    assert "stayed below" not in text(folder, "coin")
