"""Every family against SciPy. A new one needs a line in PEERS, and then gets all of these tests."""

import numpy as np
import pytest
from bayesfig.core.errors import UserError
from bayesfig.models.regression.families import FAMILIES
from bayesfig.stats.distributions.forms import FORMS
from helpers import assert_moments, bind, fitted
from scipy import stats
from scipy.special import expit


class WithZeros:
    """One of SciPy's distributions with a chance of zero. Behind a hurdle it loses its own zeros."""

    def __init__(self, rest, chance, hurdle=False):
        self.rest = rest
        self.share = (1 - chance) / (rest.sf(0) if hurdle else 1)

    def logpmf(self, y):
        density = getattr(self.rest, "pmf", None) or self.rest.pdf
        return np.log(np.where(y == 0, self.cdf(0), self.share * density(y)))

    logpdf = logpmf

    def sf(self, y):
        return np.where(np.less(y, 0), 1, self.share * self.rest.sf(y))

    def cdf(self, y):
        return 1 - self.sf(y)

    def ppf(self, level):
        return np.where(level <= self.cdf(0), 0, self.rest.isf(np.minimum((1 - level) / self.share, 1)))

    def mean(self):
        return self.share * self.rest.mean()

    def rvs(self, random_state):
        return self.ppf(np.random.default_rng(random_state).random(self.share.shape))


def with_zeros(base, hurdle=False):
    return lambda eta, size, *others: WithZeros(PEERS[base](eta, size, *others[:-1]), others[-1], hurdle)


# SciPy's distribution of the outcome, given the linear predictor, the row's size and the family's own parameters.
PEERS = {
    "gaussian": lambda eta, size, sigma: stats.norm(eta, size * sigma),
    "student_t": lambda eta, size, sigma, nu: stats.t(nu, eta, size * sigma),
    "bernoulli": lambda eta, size: stats.bernoulli(expit(eta)),
    "binomial": lambda eta, size: stats.binom(size.astype(int), expit(eta)),
    "poisson": lambda eta, size: stats.poisson(np.exp(eta)),
    "negative_binomial": lambda eta, size, phi: stats.nbinom(phi, phi / (phi + np.exp(eta))),
    "lognormal": lambda eta, size, sigma: stats.lognorm(sigma, 0, np.exp(eta)),
    "gamma": lambda eta, size, shape: stats.gamma(shape, 0, np.exp(eta) / shape),
    "weibull": lambda eta, size, shape: stats.weibull_min(shape, 0, np.exp(eta)),
    "beta": lambda eta, size, phi: stats.beta(expit(eta) * phi, expit(-eta) * phi),
    "beta_binomial": lambda eta, size, phi: stats.betabinom(size.astype(int), expit(eta) * phi, expit(-eta) * phi),
    "zero_inflated_poisson": with_zeros("poisson"),
    "zero_inflated_negative_binomial": with_zeros("negative_binomial"),
    "hurdle_poisson": with_zeros("poisson", hurdle=True),
    "hurdle_negative_binomial": with_zeros("negative_binomial", hurdle=True),
    "hurdle_gamma": with_zeros("gamma", hurdle=True),
    "hurdle_lognormal": with_zeros("lognormal", hurdle=True),
}


@pytest.fixture(params=PEERS)
def family(request):
    return FAMILIES[request.param]


def example(family, rng, rows=6, draws=3):
    """Every parameter differs by row and by draw, as it would with a predictor of its own."""
    eta = rng.normal(size=(rows, draws))
    size = np.ones((rows, 1))
    if family.takes & {"trials", "se"}:
        size = rng.integers(2, 9, (rows, 1)) * 1.0
    auxiliary = [parameter.start(1.0) * rng.uniform(0.7, 1.3, eta.shape) for parameter in family.auxiliary]
    return eta, size, auxiliary, PEERS[family.name](eta, size, *auxiliary)


def test_the_density_and_the_mean_are_scipys(family):
    eta, size, auxiliary, peer = example(family, np.random.default_rng(0))
    y = peer.rvs(random_state=0)[:, :1] * 1.0
    expected = peer.logpmf(y) if family.discrete else peer.logpdf(y)
    assert family.log_density(eta, auxiliary, y, size) == pytest.approx(expected)
    trials = size if "trials" in family.takes else 1
    assert trials * family.mean(eta, auxiliary) == pytest.approx(peer.mean())


def test_a_censored_row_has_scipys_probability_of_lying_beyond(family):
    eta, size, auxiliary, peer = example(family, np.random.default_rng(0))
    y = peer.rvs(random_state=0)[:, :1] * 1.0
    assert np.exp(family.log_above(eta, auxiliary, y, size)) == pytest.approx(peer.sf(y))
    assert np.exp(family.log_below(eta, auxiliary, y, size)) == pytest.approx(peer.cdf(y - 1e-11))


def test_no_linear_predictor_is_too_extreme(family):
    rng = np.random.default_rng(0)
    _, size, auxiliary, peer = example(family, rng, draws=1)
    y = peer.rvs(random_state=0) * 1.0
    eta = np.tile([-1e4, -700, -40, 40, 700, 1e4], (len(y), 1))
    for link in (family.link, *family.other_links):
        linked = family.with_link(link.key)
        assert np.isfinite(linked.log_density(eta, auxiliary, y, size)).all()
        assert (linked.log_above(eta, auxiliary, y, size) < 1e-9).all()
        assert (linked.log_below(eta, auxiliary, y, size) < 1e-9).all()
        draws, sizes = np.broadcast_arrays(linked.draw(eta, auxiliary, size, rng), size)
        linked.check_outcome(draws.ravel(), sizes.ravel(), str)


@pytest.mark.parametrize(
    ("key", "peer"), [("logit", stats.logistic), ("probit", stats.norm), ("cloglog", stats.gumbel_l)]
)
def test_the_link_of_a_chance_is_exact_in_both_tails(key, peer):
    link = FAMILIES["bernoulli"].with_link(key).link
    eta = np.array([-200, -30, -1, 0, 0.5, 3, 30, 200])
    log_success, log_failure = link.log_chances(eta)
    assert log_success == pytest.approx(peer.logcdf(eta))
    assert log_failure == pytest.approx(peer.logsf(eta))
    assert link.inverse(eta) == pytest.approx(peer.cdf(eta))
    assert link.apply(peer.cdf(eta[1:6])) == pytest.approx(eta[1:6])


def test_a_link_that_makes_no_sense_is_refused():
    with pytest.raises(UserError, match="the link of the poisson family is log or identity, not probit"):
        FAMILIES["poisson"].with_link("probit")


def test_draws_follow_the_density_and_are_valid_outcomes(family):
    rng = np.random.default_rng(0)
    eta, size, auxiliary, peer = example(family, rng)
    draws = family.draw(np.tile(eta, (3000, 1, 1)), auxiliary, size, rng)
    for level in (0.1, 0.5, 0.9):
        assert (draws <= peer.ppf(level)).mean(axis=0) == pytest.approx(peer.cdf(peer.ppf(level)), abs=0.04)
    y, sizes = (array.ravel() for array in np.broadcast_arrays(draws, size))
    family.check_outcome(y, sizes, str)
    assert np.isfinite(family.linked(y, sizes)).all()
    assert family.bounds[0] <= y.min() and y.max() <= family.bounds[1]


def test_a_row_is_at_a_limit_if_its_likelihood_never_falls_that_way(family):
    eta, size, auxiliary, peer = example(family, np.random.default_rng(1), rows=200, draws=1)
    y = peer.rvs(random_state=0) * 1.0
    path = np.linspace(-200, 200, 401)
    for at_limit, direction in zip(family.at_limits(y, size), (-1, 1), strict=True):
        changes = np.diff(family.log_density(eta + direction * path, auxiliary, y, size))
        assert (at_limit == (changes > -1e-9).all(axis=1, keepdims=True)).all()


def test_its_notation_has_every_parameter_and_a_glyph(family):
    _, size, _, peer = example(family, np.random.default_rng(2), rows=200, draws=1)
    for symbol in (family.symbol, *(parameter.symbol for parameter in family.auxiliary)):
        assert symbol in family.arguments(known_scale=False)
    y = peer.rvs(random_state=0) * 1.0
    glyph = family.glyph(y, size, [parameter.start(1.0) for parameter in family.auxiliary])
    assert np.quantile(y, 0.2) <= glyph.mean <= np.quantile(y, 0.9)


def test_a_glyph_needs_no_distribution_that_a_prior_can_name(monkeypatch):
    monkeypatch.delitem(FORMS, "weibull")
    glyph = FAMILIES["weibull"].glyph(np.full((5, 1), 3.0), np.ones((5, 1)), [2.0])
    assert glyph.median == pytest.approx(stats.weibull_min(2, 0, 3).median(), rel=0.01)


def test_a_known_standard_error_takes_sigmas_place():
    assert FAMILIES["student_t"].arguments(known_scale=True) == r"(\nu, \mu_i, s_i)"


@pytest.mark.parametrize(
    ("name", "y", "message"),
    [
        ("poisson", 1234567.5, "1234567.5 should be a count"),
        ("negative_binomial", -1, "-1 should be a count"),
        ("binomial", 4, "4 should be no more than the number of trials"),
        ("bernoulli", 2, "2 should be 0 or 1.* use binomial"),
        ("poisson", 0.5, "0.5 should be a count.* use gamma or lognormal"),
        ("binomial", 0.5, "0.5 should be a count.* use beta"),
        ("gamma", 0, "0 should be above 0, for the gamma family.* use hurdle_gamma"),
        ("hurdle_lognormal", -2, "-2 should be 0 or more.* use gaussian"),
    ],
)
def test_an_impossible_outcome_is_located(name, y, message):
    with pytest.raises(UserError, match=f"row 1: {message}"):
        FAMILIES[name].check_outcome(np.array([1.0, y]), np.full(2, 3.0), "row {}".format)


@pytest.mark.parametrize(
    ("y", "remedy"), [([0.5, 1], "use beta_binomial"), ([0.5, 40], "Divide a percentage"), ([0, 1], "use bernoulli")]
)
def test_a_share_outside_its_range_is_told_what_would_fit(y, remedy):
    with pytest.raises(UserError, match=f"should be above 0 and below 1, for the beta family.* {remedy}"):
        bind({"formula": "y ~ 1", "family": "beta"}, {"y": y})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"family": "normal"}, "Did you mean 'gaussian'"),
        ({"family": "logistic"}, "Did you mean 'bernoulli'"),
        ({"family": "negbin"}, "Did you mean 'negative_binomial'"),
        ({"family": "binomial"}, "needs `trials:`"),
        ({"family": "poisson", "se": "1"}, "`se` needs `family: gaussian or student_t"),
        ({"trials": "3"}, "`trials` needs `family: binomial"),
    ],
)
def test_a_wrong_name_or_key_is_refused(keys, message):
    with pytest.raises(UserError, match=message):
        bind({"formula": "y ~ 1"} | keys, {"y": [0, 1, 1]})


def test_a_hurdle_with_one_amount_is_not_taken_for_an_exact_fit():
    """The coefficients integrate out, which leaves the amount's log normal with a variance of 1 + x² + sigma²."""
    data = {"y": [0.8] + [0.0] * 39, "x": np.linspace(-1, 1, 40)}
    priors = {"Intercept": "normal(0, 1)", "x": "normal(0, 1)", "sigma": "half_normal(1)"}
    draws = fitted({"formula": "y ~ x", "family": "hurdle_lognormal", "priors": priors}, data)
    sigmas = np.linspace(0.001, 7, 3500)
    masses = stats.norm.pdf(sigmas) * stats.norm(0, np.sqrt(2 + sigmas**2)).pdf(np.log(0.8))
    mean = np.average(sigmas, weights=masses)
    assert_moments(draws, "sigma", mean, np.sqrt(np.average((sigmas - mean) ** 2, weights=masses)))
