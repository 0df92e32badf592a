import numpy as np
import pytest
from bayesfig.core.errors import UserError
from bayesfig.stats import distributions
from bayesfig.stats.distributions import ARGUMENTS, Independent, Standard, parse, parse_prior
from scipy import integrate, stats

PEERS = {
    "normal(1, 2)": stats.norm(1, 2),
    "normal(sd=2, mean=1, lower=0, upper=4)": stats.truncnorm(-0.5, 1.5, 1, 2),
    "student_t(5, -1, 3)": stats.t(5, -1, 3),
    "cauchy(0, 2.5)": stats.cauchy(0, 2.5),
    "laplace(1, 3)": stats.laplace(1, 3),
    "laplace(0, 3, lower=0)": stats.expon(0, 3),
    "half_normal(3)": stats.halfnorm(0, 3),
    "half_cauchy(10)": stats.halfcauchy(0, 10),
    "half_student_t(1, 10)": stats.halfcauchy(0, 10),
    "exponential(1/4)": stats.expon(0, 4),
    "exponential(1, upper=2)": stats.truncexpon(2),
    "gamma(2, 0.1)": stats.gamma(2, 0, 10),
    "inverse_gamma(3, 2)": stats.invgamma(3, 0, 2),
    "lognormal(1, 0.5)": stats.lognorm(0.5, 0, np.e),
    "weibull(1.5, 3)": stats.weibull_min(1.5, 0, 3),
    "beta(4, 12)": stats.beta(4, 12),
    "uniform(-1, 3)": stats.uniform(-1, 4),
    "flat(lower=-1, upper=3)": stats.uniform(-1, 4),
}
LEVELS = np.linspace(0.01, 0.99, 8)


@pytest.mark.parametrize("text", PEERS)
def test_agrees_with_scipy(text):
    ours, theirs = parse(text), PEERS[text]
    x = theirs.ppf(LEVELS)
    assert ours.quantile(LEVELS) == pytest.approx(x)
    assert ours.quantile([0, 1]) == pytest.approx(theirs.support())
    assert ours.cdf(x) == pytest.approx(LEVELS)
    assert ours.cdf([-np.inf, np.inf]) == pytest.approx([0, 1])
    assert ours.log_density(x) == pytest.approx(theirs.logpdf(x))
    assert (ours.log_density(np.add(theirs.support(), [-1, 1])) == -np.inf).all()
    slope = (theirs.logpdf(x + 1e-6) - theirs.logpdf(x - 1e-6)) / 2e-6
    assert ours.score(x) == pytest.approx(slope, abs=1e-5)
    assert Standard.score(ours.standard, x) == pytest.approx(slope, abs=1e-5)
    assert stats.kstest(ours.draw(np.random.default_rng(0), 2000), theirs.cdf).pvalue > 1e-4
    if np.isfinite(theirs.std()):
        assert ours.moments == pytest.approx((theirs.mean(), theirs.std()))
    assert parse(str(ours)) == ours


ROWS = np.array([[3.0], [8.0]])
DRAWS = np.array([0.2, 0.5, 0.9])
BROADCAST = [
    (distributions.Normal(ROWS, DRAWS), stats.norm(ROWS, DRAWS)),
    (distributions.StudentT(2 + ROWS, DRAWS, ROWS), stats.t(2 + ROWS, DRAWS, ROWS)),
    (distributions.Laplace(ROWS, DRAWS), stats.laplace(ROWS, DRAWS)),
    (distributions.Gamma(ROWS, DRAWS), stats.gamma(ROWS, 0, 1 / DRAWS)),
    (distributions.InverseGamma(ROWS, DRAWS), stats.invgamma(ROWS, 0, DRAWS)),
    (distributions.LogNormal(ROWS, DRAWS), stats.lognorm(DRAWS, 0, np.exp(ROWS))),
    (distributions.Beta(ROWS, 9 * DRAWS), stats.beta(ROWS, 9 * DRAWS)),
    (distributions.Uniform(DRAWS, ROWS), stats.uniform(DRAWS, ROWS - DRAWS)),
    (distributions.Truncated(distributions.Normal(0, ROWS), DRAWS), stats.truncnorm(DRAWS / ROWS, np.inf, 0, ROWS)),
    (distributions.Binomial(ROWS, DRAWS), stats.binom(ROWS.astype(int), DRAWS)),
    (distributions.BinomialOfLogs(ROWS, np.log(DRAWS), np.log1p(-DRAWS)), stats.binom(ROWS.astype(int), DRAWS)),
    (distributions.BetaBinomial(ROWS, DRAWS, 2.5), stats.betabinom(ROWS.astype(int), DRAWS, 2.5)),
    (distributions.Weibull(ROWS, DRAWS), stats.weibull_min(ROWS, 0, DRAWS)),
    (distributions.Poisson(ROWS * DRAWS), stats.poisson(ROWS * DRAWS)),
    (distributions.NegativeBinomial(ROWS, DRAWS), stats.nbinom(DRAWS, DRAWS / (DRAWS + ROWS))),
]


@pytest.mark.parametrize(("ours", "theirs"), BROADCAST, ids=[type(ours).__name__ for ours, _ in BROADCAST])
def test_arguments_broadcast(ours, theirs):
    levels = LEVELS[:, None, None]
    x = theirs.ppf(levels)
    assert ours.quantile(levels) == pytest.approx(x)
    assert ours.cdf(x) == pytest.approx(theirs.cdf(x))
    assert ours.log_cdf(x) == pytest.approx(theirs.logcdf(x))
    assert np.exp(ours.log_survival(x)) == pytest.approx(theirs.sf(x))
    assert ours.log_density(x) == pytest.approx(theirs.logpmf(x) if ours.discrete else theirs.logpdf(x))
    assert ours.expectation() + np.zeros((2, 3)) == pytest.approx(theirs.mean())
    assert ours.variance() + np.zeros((2, 3)) == pytest.approx(theirs.var())
    draws = ours.draw(np.random.default_rng(0), (4000, 2, 3))
    assert (draws <= x[:, None]).mean(axis=1) == pytest.approx(theirs.cdf(x), abs=0.04)


def test_limits_that_a_plain_formula_would_lose():
    counts = np.arange(6.0)
    nearly_poisson = distributions.NegativeBinomial(2.5, np.array(1e14)).log_density(counts)
    assert nearly_poisson == pytest.approx(stats.poisson.logpmf(counts, 2.5))
    assert parse("student_t(1e14, 0, 1)").log_density(counts) == pytest.approx(stats.norm.logpdf(counts))


@pytest.mark.parametrize(
    ("ours", "x", "end"),
    [
        (distributions.Normal(0, 1), 300, 301),
        (distributions.StudentT(4, 0, 1), 1e80, 1e83),
        (distributions.StudentT(5000, 0, 1), -60, -61),
        (distributions.LogNormal(0, 0.01), 3, 3.01),
        (distributions.Gamma(2.5, 1), 2000, 2040),
        (distributions.Gamma(1e5, 1), 1.2e5, 1.202e5),
        (distributions.Gamma(1e5, 1), 8.9e4, 8.87e4),
        (distributions.Gamma(200, 1), 0.1, 0.08),
        (distributions.Weibull(200, 1), 0.001, 0.0008),
        (distributions.Weibull(2, 1), 100, 100.2),
        (distributions.Beta(4000, 3000), 0.3, 0.29),
        (distributions.Beta(3, 3000), 0.5, 0.51),
    ],
)
def test_a_tail_too_small_for_a_float_is_the_integral_of_the_density(ours, x, end):
    at_start = ours.log_density(x)
    points = np.sign(x) * np.geomspace(abs(x), abs(end), 20_001)
    integral = integrate.simpson(np.exp(ours.log_density(points) - at_start), x=points)
    tail = ours.log_survival(x) if end > x else ours.log_cdf(x)
    assert tail < np.log(1e-250)
    assert tail == pytest.approx(at_start + np.log(abs(integral)), abs=1e-7, rel=0)


@pytest.mark.parametrize(
    "ours",
    [
        distributions.Poisson(900.0),
        distributions.Poisson(1e-100),
        distributions.NegativeBinomial(900.0, 2000.0),
        distributions.NegativeBinomial(3.0, 1e12),
        distributions.BinomialOfLogs(5000, np.log(0.2), np.log(0.8)),
        distributions.BinomialOfLogs(5000, -1e-40, np.log(1e-40)),
        distributions.BetaBinomial(3000, 2000.0, 4000.0),
        distributions.ZeroTruncated(distributions.Poisson(900.0)),
        distributions.ZeroTruncated(distributions.NegativeBinomial(1e-30, 0.5)),
    ],
    ids=str,
)
def test_the_tails_of_a_count_are_the_sums_of_its_probabilities(ours):
    least, greatest = ours.support()
    counts = np.arange(least, min(greatest, 5000) + 1)
    logs = ours.log_density(counts)
    some = [0, 1, 5, 880, 2900]
    assert ours.log_cdf(counts[some]) == pytest.approx(np.logaddexp.accumulate(logs)[some], rel=1e-9, abs=1e-9)
    above = np.logaddexp.accumulate(logs[::-1])[::-1][1:]
    assert ours.log_survival(counts[some]) == pytest.approx(above[some], rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("mean", [1e-12, 0.3, 40])
@pytest.mark.parametrize("phi", [0.01, 2, 1e9])
def test_a_count_without_zeros_is_drawn_exactly_however_likely_a_zero_was(mean, phi):
    ours = distributions.ZeroTruncated(distributions.NegativeBinomial(mean, phi))
    draws = ours.draw(np.random.default_rng(0), 20_000)
    counts = np.arange(1.0, 60)
    assert draws.min() >= 1
    assert (draws <= counts[:, None]).mean(axis=1) == pytest.approx(
        np.exp(ours.log_density(counts)).cumsum(), abs=0.014
    )


def test_a_cut_far_into_the_upper_tail_has_finite_draws():
    draws = parse("normal(0, 1, lower=7)").draw(np.random.default_rng(0), 100_000)
    assert draws.mean() == pytest.approx(stats.truncnorm(7, np.inf).mean(), abs=0.003)


@pytest.mark.parametrize(
    ("text", "moments"),
    [
        ("cauchy(0, 1)", (np.nan, np.inf)),
        ("half_cauchy(1)", (np.inf, np.inf)),
        ("cauchy(0, 1, upper=0)", (-np.inf, np.inf)),
        ("cauchy(0, 1, lower=-1, upper=1)", (0, np.sqrt(4 / np.pi - 1))),
        ("half_student_t(2, 1)", (np.sqrt(2), np.inf)),
        ("inverse_gamma(1, 1)", (np.inf, np.inf)),
        ("inverse_gamma(2, 3)", (3, np.inf)),
    ],
)
def test_moments_that_may_not_exist(text, moments):
    assert parse(text).moments == pytest.approx(moments, nan_ok=True, abs=1e-6)


def test_a_seed_gives_numpys_draws():
    for text, method, arguments in [("beta(4, 12)", "beta", (4, 12)), ("normal(3, 2)", "normal", (3, 2))]:
        theirs = getattr(np.random.RandomState(1), method)(*arguments, 5)
        assert parse(text).draw(np.random.RandomState(1), 5) == pytest.approx(theirs, rel=1e-15)
    levels = np.random.default_rng(1).random(5)
    assert parse("student_t(3, 0, 1)").draw(np.random.default_rng(1), 5) == pytest.approx(stats.t.ppf(levels, 3))


def test_independent_priors_multiply():
    values = np.column_stack([peer.ppf(LEVELS) for peer in PEERS.values()])
    priors = [parse(text) for text in PEERS]
    joint = Independent(priors)
    expected = sum(peer.logpdf(column) for peer, column in zip(PEERS.values(), values.T, strict=True))
    assert joint.log_density(values) == pytest.approx(expected)
    for prior, column, score in zip(priors, values.T, joint.score(values).T, strict=True):
        assert score == pytest.approx(prior.score(column))
    assert Independent([]).log_density(np.empty((3, 0))) == pytest.approx([0, 0, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nromal(0, 1)", "Did you mean 'normal'"),
        ("inv_gamma(1, 1)", "Did you mean 'inverse_gamma'"),
        ("InvGamma(1, 1)", "Did you mean 'inverse_gamma'"),
        ("double_exponential(0, 1)", "Did you mean 'laplace'"),
        ("dlnorm(0, 1)", "Did you mean 'lognormal'"),
        ("dt(3, 0, 1)", "Did you mean 'student_t'"),
        ("normal(0)", r"normal\(mean, sd\)"),
        ("normal(0, 1, 2)", r"normal\(mean, sd\)"),
        ("normal(0, -1)", "sd must be positive"),
        ("normal(0, 1, lowr=0)", "Did you mean 'lower'"),
        ("normal(0, 1, lower=0, lower=1)", "lower is given twice"),
        ("normal(0, 1, mean=3)", "mean is given twice"),
        ("normal(0, 1, lower='nan')", "cannot read"),
        ("normal(0, 1/0)", "cannot read"),
        ("uniform(2, 1)", "no probability"),
        ("normal(0, __import__('os').getpid())", "cannot read"),
        ("poisson(3)", "discrete"),
        ("poisson(1e18)", "at most"),
        ("binomial(2.5, 0.5)", "whole number"),
        ("1e999", "a number must be"),
        ("True", "cannot read"),
        ("(" * 5000, "up to 300 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_refuses(text, message):
    with pytest.raises(UserError, match=message):
        parse_prior(text)


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("-2.5", "-2.5"),
        ("−2.5", "-2.5"),
        ("1", "1.0"),
        (" normal( sd=1e2,mean=−1/4 , upper=3)", "normal(-0.25, 100, upper=3)"),
        ("normal(-0, 1)", "normal(0, 1)"),
        ("flat()", "flat"),
        ("flat(lower=0)", "flat(lower=0)"),
    ],
)
def test_one_spelling_is_stored(text, stored):
    assert str(parse_prior(text)) == stored


def random_text(rng):
    """A well-formed call with any numbers, of which half are then damaged."""
    numbers = ["0", "1", "-1", "2.5", "1/3", "7", "0.5", "1e-100", "1e100", "-1e100", "1e-9", "1e9", "1e400", "9" * 120]
    name = rng.choice(list(ARGUMENTS))
    parts = list(rng.choice(numbers, len(ARGUMENTS[name])))
    parts += [f"{key}={rng.choice(numbers)}" for key in ("lower", "upper") if rng.random() < 0.3]
    text = f"{name}({', '.join(parts)})"
    damage = [*"()[]{},=-+*/.'\"\\\n\0#je∞σ\ud800", "**", "nan", "1if", "lambda", "None", "(" * 120, "-" * 200]
    while rng.random() < 0.5:
        at = rng.integers(len(text) + 1)
        text = text[:at] + damage[rng.integers(len(damage))] + text[at + rng.integers(3) :]
    return text


def test_any_text_gives_a_distribution_or_a_message():
    rng = np.random.default_rng(0)
    accepted = 0
    for _ in range(4000):
        text = random_text(rng)
        try:
            distribution = parse(text)
        except UserError:
            continue
        accepted += 1
        assert str(parse(str(distribution))) == str(distribution), text
        if distribution.proper:
            draws = distribution.draw(rng, 5)
            assert ((distribution.bounds[0] <= draws) & (draws <= distribution.bounds[1])).all(), text
            assert not np.isnan(distribution.log_density(draws)).any(), text
            assert len(distribution.moments) == 2
    assert accepted > 500


@pytest.mark.parametrize("generator", [np.random.default_rng, np.random.RandomState])
@pytest.mark.parametrize("least", [0, 1e-9])
def test_single_trials_are_those_that_numpy_draws_from_the_same_seed(generator, least):
    chances = np.linspace(least, 1, 101)
    drawn = distributions.Binomial(np.ones(101), chances).draw(generator(1), (50, 101))
    assert np.array_equal(drawn, generator(1).binomial(1, chances, (50, 101)))
