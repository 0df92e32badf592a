import bayesfig
import numpy as np
import pytest
from scipy import stats

STAGES = ["fit", "evidence", "table"]
Y = np.array([1.2, 0.7, 3.1, 1.9, 2.4])
DATA = {"d": {"values": {"y": Y.tolist(), "x": [1, 2, 3, 4, 5]}}, "e": {"values": {"y": (Y + 1).tolist()}}}
PRIORS = {"Intercept": "normal(0, 2)", "sigma": 1}
CUSTOM = """
    import numpy as np

    def log_density(mu, data):
        return np.sum(-((data["y"] - mu) ** 2) / 2 - np.log(2 * np.pi) / 2)
"""


def config(models, **keys):
    table = {"kind": "evidence", "models": list(models), "formats": ["svg"]} | keys
    return {"data": DATA, "models": models, "tables": {"t": table}}


def coin(**keys):
    return {"kind": "proportion", "successes": 6, "trials": 9, "prior": "beta(1, 1)"} | keys


def line(**keys):
    return {"kind": "regression", "data": "d", "formula": "y ~ 1", "priors": PRIORS, "sampler": {"ess": 400}} | keys


def custom(**keys):
    model = {"kind": "custom", "file": "m.py", "data": "d", "parameters": {"mu": "normal(0, 2)"}, "method": "grid"}
    return model | keys


def test_probabilities_follow_the_evidence_and_the_prior_weights(folder):
    folder.build(config({"flat": coin(), "tails": coin(prior="beta(2, 8)")}, prior=[1, 3]), STAGES)
    rows = folder.csv("tables/t.csv")
    evidence = np.array([0.1, stats.betabinom(9, 2, 8).pmf(6)])
    assert list(rows) == ["model", "log_evidence", "mcse", "probability"]
    assert rows["log_evidence"].tolist() == pytest.approx(np.log(evidence))
    assert rows["probability"].tolist() == pytest.approx(evidence * [1, 3] / (evidence @ [1, 3]))
    assert f"{evidence[1] / evidence[0]:.3g}" in (folder / "results/tables/t.md").read_text()


def test_a_log_outcome_and_a_custom_model_are_put_on_one_scale(folder):
    models = {"plain": line(), "logged": line(formula="log(y) ~ 1"), "own": custom()}
    folder.write("m.py", CUSTOM).build(config(models), STAGES)
    marginal = stats.multivariate_normal(cov=4 + np.eye(5))
    right = [marginal.logpdf(Y), marginal.logpdf(np.log(Y)) - np.log(Y).sum(), marginal.logpdf(Y)]
    assert folder.csv("tables/t.csv")["log_evidence"].tolist() == pytest.approx(right, abs=1e-5)


def suspects(*evidence):
    return {"kind": "hypotheses", "possibilities": ["a", "b", "c"], "evidence": list(evidence)}


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (line(), line(priors={"sigma": 1}), "leaves 'Intercept' to the default"),
        (line(), line(priors=PRIORS | {"Intercept": "flat"}), "only a flat one or bounds for 'Intercept'"),
        (coin(), {"kind": "proportion", "successes": 6, "trials": 9}, "leaves 'p' to the default"),
        (line(), custom(parameters={"mu": [-9, 9]}), "only a flat one or bounds for 'mu'"),
        (line(), {"kind": "statements", "data": "d", "statements": ["y ~ normal(a, 1)", "a ~ flat()"]}, "for 'a'"),
        (line(), line(data="e"), "differ in their outcome or their rows"),
        (line(), custom(data="e"), "differ in their outcome or their rows"),
        (coin(), coin(trials=20), "differ in their numbers of trials"),
        (coin(), {"kind": "distribution", "distribution": "beta(2, 2)"}, "observes no data"),
        (suspects({"rule_out": "a"}), suspects({"rule_out": "b"}), "differ in their evidence"),
    ],
)
def test_refusals_come_before_any_job(folder, first, second, words):
    assert words in folder.write("m.py", CUSTOM).mistake(config({"a": first, "b": second}))


def test_writing_the_default_prior_counts_even_after_a_refusal(folder):
    assert "default" in folder.mistake(config({"a": {"kind": "proportion", "successes": 6, "trials": 9}}))
    folder.build(config({"a": coin()}), STAGES)
    assert folder.facts("t", "table")["a.evidence"] == pytest.approx(0.1)
    assert bayesfig.load(folder.path, "a").evidence().log_evidence == pytest.approx(np.log(0.1))


def test_a_hopeless_model_is_never_printed_as_impossible(folder):
    counts = {"successes": 9000, "trials": 10_000}
    folder.build(config({"a": coin(**counts), "b": coin(prior="beta(5000, 5000)", **counts)}), STAGES)
    log_factor = stats.betabinom.logpmf(9000, 10_000, 5000, 5000) + np.log(10_001)
    exponent = str(int(np.floor(log_factor / np.log(10)))).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    printed = (folder / "results/tables/t.html").read_text()
    assert all(words in printed for words in (f"×10{exponent}", "&lt;0.001", "&gt;0.999"))
