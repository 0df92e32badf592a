"""The hidden scale of a rating, and the model's own densities over a histogram."""

import numpy as np
import pytest
from bayesfig.core.errors import UserError
from drawing import QUICK, data_set, draw, layer, regression
from scipy import stats


@pytest.mark.parametrize(
    ("link", "noise"), [("probit", stats.norm), ("logit", stats.logistic), ("cloglog", stats.gumbel_l)]
)
def test_the_areas_under_the_hidden_curve_are_the_shares_of_the_ratings(folder, link, noise):
    cuts = [-np.inf, -1, 0.2, 1, np.inf]
    shares = {"a": np.diff(noise.cdf(cuts)), "b": np.diff(noise.cdf(np.subtract(cuts, 0.8)))}
    counts = np.round(4000 * np.concatenate(list(shares.values())))
    data = data_set(y=[1, 2, 3, 4] * 2, g=list("aaaabbbb"), n=counts)
    models = regression("y ~ g", family="ordinal", link=link, weights="n")
    page = draw(folder, {"f": {"kind": "latent", "model": "m"}}, models, data)["f"]
    assert layer(page, "threshold")["x"].tolist() == pytest.approx(cuts[1:-1], abs=0.01)
    assert page.facts["b.latent"] == pytest.approx(0.8, abs=0.01)
    for level, own in shares.items():
        parts = layer(page, "curve").query("by == @level").groupby("category")
        assert [np.trapezoid(part["y"], part["x"]) for _, part in parts] == pytest.approx(own, abs=0.008)
        assert page.facts[f"{level}.observed[2]"] == pytest.approx(own[1], abs=0.001)


def test_credible_curves_are_the_densities_of_the_model(folder):
    y = np.exp(2 * stats.norm.ppf((np.arange(400) + 0.5) / 400))
    data = data_set(y=np.concatenate([y, 10 * y]), g=["a"] * 400 + ["b"] * 400)
    statements = ["y ~ lognormal(mu[g], 2)", "mu[g] ~ normal(0, 10)"]
    models = regression("y ~ g", family="lognormal")
    models["s"] = {"kind": "statements", "data": "d", "statements": statements, "sampler": QUICK}
    figures = {name: {"kind": "predictive", "model": name, "form": "curves", "by": "g"} for name in models}
    for page in draw(folder, figures, models, data).values():
        mean = layer(page, "replicated").query("by == 'b'").groupby("x")["y"].mean()
        per_power_of_ten = stats.norm(1, 2 / np.log(10)).pdf(np.log10(mean.index))
        assert mean.to_numpy() == pytest.approx(per_power_of_ten, abs=0.012)
        bins = layer(page, "observed").query("by == 'b'")
        assert bins["y"] @ np.log10(bins["upper"] / bins["lower"]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("figure", "message"),
    [({"kind": "latent"}, "family: ordinal"), ({"kind": "predictive", "form": "curves"}, "has no curve")],
)
def test_counts_have_neither(folder, figure, message):
    with pytest.raises(UserError, match=message):
        draw(folder, {"f": figure | {"model": "m"}}, regression("y ~ 1", family="poisson"), data_set(y=[1, 4, 2]))
