"""The quadratic approximation and the demonstration chain."""

import bayesfig
import numpy as np
import pandas as pd
import pytest
from bayesfig.core.errors import UserError
from bayesfig.quantities.teaching_methods import saved_walk
from helpers import ROOT
from scipy import stats

CARS = pd.read_csv(ROOT / "data/mtcars.csv")
COUNTS = {"kind": "proportion", "successes": 14, "trials": 20}
ISLANDS = {"kind": "hypotheses", "possibilities": list("ABCD"), "prior": [4, 1, 2, 3], "method": "metropolis"}


def test_the_normal_of_a_proportion_has_the_curvature_at_its_mode():
    fit = bayesfig.fit(COUNTS | {"successes": 6, "trials": 9, "method": "quadratic"})
    normal = stats.norm(2 / 3, np.sqrt(2 / 9 / 9))
    assert fit.summary().loc["p", ["mean", "sd"]].tolist() == pytest.approx([normal.mean(), normal.std()], rel=1e-5)
    assert fit.draws["p"].max() < 1
    [note] = fit.draws.about["notes"]
    assert float(note.split()[3].rstrip("%")) == pytest.approx(100 * normal.sf(1), abs=0.5)
    assert "Quadratic approximation" in repr(fit)


def test_the_normal_of_a_regression_with_flat_priors_is_that_of_maximum_likelihood():
    priors = dict.fromkeys(["Intercept", "disp", "sigma"], "flat")
    fit = bayesfig.fit({"kind": "regression", "formula": "mpg ~ disp", "priors": priors, "method": "quadratic"}, CARS)
    design = np.column_stack([np.ones(len(CARS)), CARS["disp"]])
    coefficients, [squares], *_ = np.linalg.lstsq(design, CARS["mpg"])
    sigma = np.sqrt(squares / len(CARS))
    covariance = sigma**2 * np.linalg.inv(design.T @ design)
    summary = fit.summary()
    assert summary["mean"].tolist() == pytest.approx([*coefficients, sigma], rel=1e-5)
    assert summary["sd"].tolist() == pytest.approx([*np.sqrt(np.diag(covariance)), sigma / 8], rel=1e-4)
    assert np.cov(fit.draws.flat[:, :2].T) == pytest.approx(covariance, rel=0.06)


@pytest.mark.parametrize("keys", [{"successes": 20}, {"prior": "laplace(0.6, 0.02)"}])
def test_a_peak_at_a_bound_or_at_a_corner_has_no_normal(keys):
    with pytest.raises(UserError, match="needs a smooth peak"):
        bayesfig.fit(COUNTS | keys | {"method": "quadratic"})


def test_a_chain_stays_put_or_moves_to_its_proposal_and_finds_the_posterior():
    fit = bayesfig.fit(COUNTS | {"method": "metropolis", "metropolis": {"proposal_sd": 0.2, "start": 0.1}})
    chain = saved_walk(fit.problem, fit.draws)
    path, proposals = chain.path[:, 0], chain.proposals[:, 0]
    assert path[0] == 0.1
    assert (path[1:] == np.where(chain.accepted[1:], proposals[1:], path[:-1])).all()
    assert np.std(proposals[1:] - path[:-1]) == pytest.approx(0.2, rel=0.03)
    posterior = stats.beta(15, 7)
    assert chain.accepted[1:][posterior.pdf(proposals[1:]) > posterior.pdf(path[:-1])].all()
    assert path.mean() == pytest.approx(posterior.mean(), abs=4 * posterior.std() / np.sqrt(fit.draws.about["ess"]))
    assert "Demonstration chain, ESS" in repr(fit)


def test_a_chain_that_never_moves_is_still_a_result():
    fit = bayesfig.fit(COUNTS | {"method": "metropolis", "metropolis": {"proposal_sd": 1e9}, "draws": 50})
    assert fit.draws.about["acceptance"] == 0
    assert fit.draws.about["ess"] == 0
    assert fit.summary().loc["p", "sd"] == 0
    for kind in ("walk", "posterior", "overlay"):
        assert fit.plot(kind).axes


def test_a_walk_over_hypotheses_visits_them_by_their_posterior():
    fit = bayesfig.fit(ISLANDS | {"evidence": [{"likelihood": [1, 2, 1, 0]}]})
    error = 0.5 / np.sqrt(fit.draws.about["ess"])
    assert fit.summary()["mean"].tolist() == pytest.approx([0.5, 0.25, 0.25, 0], abs=4 * error)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (COUNTS | {"metropolis": {"start": 0.5}}, "needs `method: metropolis`"),
        (COUNTS | {"method": "metropolis", "metropolis": {"start": 1.5}}, "between 0 and 1"),
        (COUNTS | {"method": "metropolis", "metropolis": {"start": "middle"}}, "give a number"),
        (COUNTS | {"method": "metropolis", "metropolis": {"proposal_sd": {"q": 1}}}, "unknown parameter"),
        (COUNTS | {"method": "metropolis", "draws": 500_000}, "past the limit"),
        (ISLANDS | {"metropolis": {"proposal_sd": 1}}, "no sd"),
        (ISLANDS | {"metropolis": {"start": "E"}}, "unknown possibility"),
        (ISLANDS | {"evidence": [{"rule_out": "B"}]}, "could not cross 'B'"),
    ],
)
def test_a_walk_that_cannot_be_made_is_refused(model, message):
    with pytest.raises(UserError, match=message):
        bayesfig.fit(model)
