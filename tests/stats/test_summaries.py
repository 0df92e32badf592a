import numpy as np
import pytest
from arviz_stats.base import array_stats
from bayesfig.core.errors import UserError
from bayesfig.core.spec import Interval
from bayesfig.stats.distributions import parse
from bayesfig.stats.summaries import Discrete, Exact, of_draws
from bayesfig.text.numbers import number, percent
from helpers import fitted
from scipy import optimize, stats


@pytest.fixture(params=range(5))
def rng(request):
    return np.random.default_rng(request.param)


def test_two_modes_give_two_pieces(rng):
    draws = rng.normal(rng.choice([-10, 10], 40_000))
    pieces = of_draws("x", draws).hdi(0.9).pieces
    assert np.ravel(pieces) == pytest.approx([-11.645, -8.355, 8.355, 11.645], abs=0.1)


def test_a_u_shape_gives_both_ends(rng):
    assert np.ravel(Exact(parse("beta(0.5, 0.5)")).hdi(0.95).pieces) == pytest.approx([0, 0.4608, 0.5392, 1], abs=1e-4)
    region = of_draws("x", rng.beta(0.5, 0.5, 40_000), (0, 1)).hdi(0.95)
    assert np.ravel(region.pieces) == pytest.approx([0, 0.4608, 0.5392, 1], abs=0.12)
    assert region.mass == pytest.approx(0.95, abs=0.002)


@pytest.mark.parametrize("options", [{}, {"method": "grid"}, {"points": 100_001}])
def test_all_successes(options):
    marginal = fitted({"kind": "proportion", "successes": 3, "trials": 3} | options).marginal("p")
    assert marginal.mode == 1
    assert np.ravel(marginal.hdi(0.95).pieces) == pytest.approx([0.47287, 1], abs=2e-5)


def test_counts_are_discrete(rng):
    marginal = of_draws("k", rng.binomial(10, 0.1, 40_000))
    assert isinstance(marginal, Discrete)
    assert marginal.hdi(0.9).pieces == [(0, 2)]
    assert marginal.hdi(0.9).mass == pytest.approx(0.9298, abs=0.006)


def test_a_constant_is_a_spike():
    summary = of_draws("x", np.full(100, 2.0)).summary(Interval())
    assert summary == {"mean": 2, "sd": 0, "median": 2, "mode": 2, "lower": 2, "upper": 2}


def test_nan_is_named_and_counted():
    with pytest.raises(UserError, match="2 of the 5 draws of 'slope'"):
        of_draws("slope", np.array([1, np.nan, 2, np.nan, 3]))


def test_a_density_stops_at_its_bound(rng):
    marginal, x = of_draws("p", rng.beta(1, 21, 4000), (0, 1)), np.linspace(0, 1, 20_001)
    assert not marginal.density(np.array([-0.01, -1e-9])).any()
    assert np.trapezoid(marginal.density(x), x) == pytest.approx(1, abs=1e-3)
    assert marginal.density(x[:1])[0] == pytest.approx(21, rel=0.2)


def test_the_mode_of_a_long_tail(rng):
    marginal = of_draws("x", rng.lognormal(0, 1.5, 4000), (0, np.inf))
    assert marginal.mode == pytest.approx(0.105, abs=0.06)
    assert marginal.hdi(0.95).lower < marginal.mode < marginal.hdi(0.95).upper


@pytest.mark.parametrize(("mass", "label"), [(0.57, "57% HDI"), (0.995, "99.5% HDI"), (0.89, "89% HDI")])
def test_labels_of_intervals(mass, label):
    assert Interval(mass=mass).label == label


def test_few_draws_give_the_same_hdi_as_arviz(rng):
    for draws in (rng.normal(size=1000), rng.gamma(2, size=1000), rng.standard_t(2, 1000), rng.normal(1e9, 1e-3, 1000)):
        assert of_draws("x", draws).hdi(0.94).pieces == [tuple(array_stats.hdi(draws, 0.94))]


@pytest.mark.parametrize("peer", [stats.norm(1e9, 1e-3), stats.gamma(10), stats.t(4)])
def test_many_draws_give_a_mode_and_an_hdi_within_their_stated_errors(peer):
    rng = np.random.default_rng(0)
    tails = np.linspace(0.001, 0.049, 481)
    tail = tails[np.argmin(peer.ppf(tails + 0.95) - peer.ppf(tails))]
    x = peer.ppf(np.linspace(0.3, 0.7, 4001))
    truth = np.array([x[peer.pdf(x).argmax()], *peer.ppf([tail, tail + 0.95])])
    found, windows, errors = [], [], []
    for _ in range(30):
        draws = peer.rvs(10_000, random_state=rng)
        marginal = of_draws("x", draws)
        found.append([marginal.mode, *marginal.hdi(0.95).pieces[0]])
        windows.append(array_stats.hdi(draws, 0.95))
        errors.append([marginal.error("mode"), marginal.error(Interval()), marginal.error(Interval())])
    misses = np.sqrt(np.mean((found - truth) ** 2, axis=0))
    assert (misses < 1.3 * np.mean(errors, axis=0)).all()
    assert (misses < 0.05 * peer.std()).all()
    assert misses[1:].mean() < 0.8 * np.sqrt(np.mean((windows - truth[1:]) ** 2))


def test_digits_stop_at_the_monte_carlo_error(rng):
    draws = rng.normal(4, 0.77, 200_000)
    assert Exact(parse("normal(4, 0.77)")).decimals(Interval()) == 2
    assert of_draws("x", draws).decimals(Interval()) == 2
    correlated = of_draws("x", draws, ess=5000)  # The errors are 0.011 for the mean, and 0.03 for an end.
    assert [correlated.decimals(each) for each in ("mean", "mode", Interval())] == [2, 1, 1]
    assert of_draws("x", draws, ess=4).decimals("mean") == 1


@pytest.mark.parametrize("options", [{}, {"method": "grid"}, {"method": "emcee", "sampler": {"ess": 2000}}])
@pytest.mark.parametrize(
    ("prior", "modes"), [("beta(1, 1)", []), ("beta(0.5, 0.5)", [0, 1]), ("beta(0.4, 0.7)", [0, 1])]
)
def test_a_flat_density_has_no_mode_and_a_u_has_two(prior, modes, options):
    draws = fitted({"kind": "proportion", "successes": 0, "trials": 0, "prior": prior} | options)
    for marginal in (draws.marginal("p"), draws.sampled("p")):
        assert marginal.modes == pytest.approx(modes, abs=0.01)
        assert np.isnan(marginal.mode)


def test_a_flat_coarse_grid_has_no_mode():
    draws = fitted({"kind": "proportion", "successes": 0, "trials": 0, "method": "grid", "points": 11})
    assert draws.marginal("p").modes == draws.sampled("p").modes == []


def test_a_gentle_slope_has_its_mode(rng):
    assert of_draws("p", rng.beta(1.3, 1, 10_000), (0, 1)).mode > 0.8


def test_a_walker_that_sticks_in_a_thin_tail_makes_no_second_piece(rng):
    draws = rng.lognormal(0, 0.8, 10_000)
    draws[:240] = np.repeat(rng.normal(9, 0.1, 4), 60)
    assert len(of_draws("tau", draws, (0, np.inf), ess=5000).hdi(0.95).pieces) == 1


def test_an_exact_hdi_is_the_shortest(rng):
    a, b, mass = *rng.uniform(1.2, 60, 2), rng.uniform(0.3, 0.99)
    peer, marginal = stats.beta(a, b), Exact(parse(f"beta({a}, {b})"))
    tail = optimize.brentq(lambda q: peer.pdf(peer.ppf(q)) - peer.pdf(peer.ppf(q + mass)), 1e-14, 1 - mass - 1e-14)
    assert np.ravel(marginal.hdi(mass).pieces) == pytest.approx(peer.ppf([tail, tail + mass]), abs=1e-5)
    assert marginal.mode == pytest.approx((a - 1) / (a + b - 2), abs=1e-5)
    assert marginal.probability(0.3, 0.6) == pytest.approx(peer.cdf(0.6) - peer.cdf(0.3))


def test_a_flat_density_has_a_central_hdi():
    assert np.ravel(Exact(parse("beta(1, 1)")).hdi(0.9).pieces) == pytest.approx([0.05, 0.95])


def test_numbers_as_text():
    assert [number(x) for x in (-0.04173, 57.0, 0.9996, 123456.7, 2.5e-7)] == [
        "−0.0417",
        "57",
        "1.00",
        "123,457",
        "2.50×10⁻⁷",
    ]
    assert number(-0.001, 2) == "0.00"
    assert [percent(x) for x in (0, 1e-5, 0.5, 0.99999, 1)] == ["0%", "<0.1%", "50%", ">99.9%", "100%"]
