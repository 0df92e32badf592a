"""What whole models mean: their names, their densities and their posteriors."""

from itertools import permutations

import bayesfig
import numpy as np
import pandas as pd
import pytest
from bayesfig.core.errors import UserError
from bayesfig.models.statements import density
from bayesfig.quantities.cross_validation import leave_one_out
from helpers import assert_moments, bind, fitted
from scipy import stats
from statement_models import declared, draws_of, log_likelihood, problem_of, vectors

RNG = np.random.default_rng(0)
DATA = pd.DataFrame({"x": RNG.normal(size=24), "s": np.repeat(["S01", "S02", "S03", "S04"], 6)})
DATA["team"] = np.repeat(["red", "blue"], 12)
DATA["size"] = np.repeat([1.0, 2.0, 4.0, 3.0], 6)
DATA["m"] = 0.5 * DATA.x + RNG.normal(size=24)
DATA["y"] = 1 + 2 * DATA.m + RNG.normal(size=24)
DATA["k"] = RNG.poisson(3, 24)
MEDIATION = "y ~ normal(b * m, 0.01); m ~ normal(a * x, 1); a ~ normal(0, 1); b ~ normal(0, 1); indirect = a * b"


def test_levels_and_definitions_are_named_as_they_are_written():
    problem = problem_of(
        "y ~ normal(mu, 1); mu = theta[s] + e[row] + cell[team, s]; theta[s] ~ normal(omega[team], lambda); "
        "omega[team] ~ normal(0, 1); e[row] ~ normal(0, 1); cell[team, s] ~ normal(0, 1); lambda ~ exponential(1); "
        "gap = omega[red] - omega['blue']; twice[team] = 2 * omega[team]",
        DATA.iloc[[0, 6, 12]],
    )
    assert problem.names == [
        *("lambda", "theta[S01]", "theta[S02]", "theta[S03]", "omega[blue]", "omega[red]", "e[1]", "e[2]", "e[3]"),
        *("cell[blue, S03]", "cell[red, S01]", "cell[red, S02]", "gap", "twice[blue]", "twice[red]"),
    ]
    draw = dict(zip(problem.names, problem.draw_prior(1, np.random.default_rng(0))[0], strict=True))
    assert draw["gap"] == draw["omega[red]"] - draw["omega[blue]"]
    assert draw["twice[red]"] == 2 * draw["omega[red]"]


def test_a_hierarchy_has_the_same_density_in_any_order():
    lines = ["y ~ normal(theta[s], tau)", "theta[s] ~ normal(omega[team] * size, tau)", "omega[team] ~ normal(0, 2)"]
    lines += ["tau ~ exponential(1)"]
    theta = np.array([0.1, 0.5, -1.0, 2.0])
    values = {f"theta[S0{level + 1}]": value for level, value in enumerate(theta)}
    values |= {"omega[red]": 0.3, "omega[blue]": -0.4, "tau": 1.5}
    expected = stats.norm.logpdf(DATA.y, np.repeat(theta, 6), 1.5).sum() - 1.5
    expected += stats.norm.logpdf(theta, [0.3, 0.6, -1.6, -1.2], 1.5).sum() + stats.norm.logpdf([0.3, -0.4], 0, 2).sum()
    for order in permutations(lines):
        problem = problem_of("; ".join(order), DATA)
        assert density.log_posterior(problem.graph, vectors(problem, values)) == pytest.approx(expected)


def test_rows_that_are_alike_are_merged_without_changing_the_density():
    problem = problem_of("k ~ poisson(rate[team]); rate[team] ~ gamma(2, 1)", DATA)
    merged = problem.graph.compact
    values = problem.draw_prior(5, np.random.default_rng(0))
    assert merged.observations[0].size < len(DATA)
    assert density.log_posterior(merged, values) == pytest.approx(density.log_posterior(problem.graph, values))


def test_two_columns_that_index_one_parameter_share_its_levels():
    games = {"home": ["A", "B", "A"], "away": ["B", "C", "C"], "margin": [1.0, 2.0, 3.0]}
    problem = problem_of("margin ~ normal(skill[home] - skill[away], 1); skill[home] ~ normal(0, 1)", games)
    logs = log_likelihood(problem, {"skill[A]": 5, "skill[B]": 3, "skill[C]": 0})
    assert logs[0] == pytest.approx(stats.norm.logpdf(games["margin"], [2, 3, 5]))


def test_an_outcome_with_an_index_counts_once_in_each_level():
    problem = problem_of("size[s] ~ normal(mu, 1); mu ~ flat", DATA)
    assert log_likelihood(problem, {"mu": 2}).sum() == pytest.approx(stats.norm.logpdf([1, 2, 4, 3], 2).sum())


def test_words_are_coded_in_the_order_that_a_note_gives():
    data = {"pick": ["tea", "coffee", "water"], "came": ["stay", "go", "go"]}
    problem = problem_of("pick ~ categorical(1, a, 4); came ~ bernoulli(a / 4); a ~ uniform(0, 4)", data, success="go")
    assert np.exp(log_likelihood(problem, {"a": 3})[0]) == pytest.approx([3 / 8 * 0.25, 1 / 8 * 0.75, 4 / 8 * 0.75])
    assert "in this order: coffee, tea, water" in problem.notes[0]


REGRESSION = {
    "formula": "k ~ x + (1|s)",
    "family": "negative_binomial",
    "priors": {"Intercept": "normal(1, 2)", "x": "normal(0, 1)", "sd(s)": "half_normal(1)", "phi": "gamma(4, 0.5)"},
}
AS_STATEMENTS = (
    "k ~ negative_binomial(mu, phi); log(mu) = Intercept + slope * x + u[s]; u[s] ~ normal(0, tau); "
    "Intercept ~ normal(1, 2); slope ~ normal(0, 1); tau ~ half_normal(1); phi ~ gamma(4, 0.5)"
)
IN_FORMULA = {"Intercept": "Intercept", "slope": "x", "tau": "sd(s)", "phi": "phi"}
IN_FORMULA |= {f"u[{level}]": f"1|s[{level}]" for level in DATA.s}


def test_a_regression_has_the_same_density_as_its_formula():
    _, formula = bind(REGRESSION, DATA)
    problem = problem_of(AS_STATEMENTS, DATA)
    values = problem.draw_prior(20, np.random.default_rng(0))
    renamed = vectors(formula, {IN_FORMULA[name]: each for name, each in zip(problem.names, values.T, strict=True)})
    rows = np.arange(len(DATA))
    assert problem.log_likelihood(values, rows) == pytest.approx(formula.log_likelihood(renamed, rows))
    assert np.ptp(problem.log_prior(values) - formula.log_prior(renamed)) < 1e-9


def test_a_regression_has_the_same_posterior_as_its_formula():
    formula = fitted(REGRESSION, DATA)
    draws = draws_of(AS_STATEMENTS, DATA)
    for name, other in IN_FORMULA.items():
        assert_moments(draws, name, formula[other].mean(), formula[other].std())


@pytest.mark.parametrize(
    ("text", "posterior"),
    [
        ("k ~ poisson(a); a ~ gamma(2, 3)", stats.gamma(2 + DATA.k.sum(), 0, 1 / 27)),
        ("k ~ binomial(20, a); a ~ beta(0.5, 0.5)", stats.beta(0.5 + DATA.k.sum(), 480.5 - DATA.k.sum())),
        ("k ~ binomial(20, a); a ~ flat", stats.beta(1 + DATA.k.sum(), 481 - DATA.k.sum())),
        ("size ~ uniform(0, a); a ~ flat(lower=0)", stats.pareto(23, 0, 4)),
        (
            "y ~ normal(a, exp(log_sd)); a ~ flat; log_sd ~ flat",
            stats.t(23, DATA.y.mean(), DATA.y.std() / np.sqrt(24)),
        ),
    ],
)
def test_a_grid_gives_the_closed_form(text, posterior):
    levels = np.array([0.025, 0.5, 0.975])
    found = draws_of(text, DATA, method="grid").marginal("a").quantile(levels)
    assert posterior.cdf(found) == pytest.approx(levels, abs=0.002)


def test_a_row_has_the_likelihood_of_all_its_outcomes_and_keeps_it():
    problem = problem_of(MEDIATION, DATA)
    values = {"a": 0.4, "b": 2.0}
    expected = stats.norm.logpdf(DATA.y, 2 * DATA.m, 0.01) + stats.norm.logpdf(DATA.m, 0.4 * DATA.x)
    assert log_likelihood(problem, values)[0] == pytest.approx(expected)
    rows = np.array([7, 2, 20])
    assert problem.log_likelihood(vectors(problem, values), rows[[0, 1, 0]])[0] == pytest.approx(expected[[7, 2, 7]])
    assert log_likelihood(problem.keeping(rows), values)[0] == pytest.approx(expected[rows])


def test_keeping_rows_keeps_every_level_and_every_summary():
    problem = problem_of("y ~ normal(a[s] + e[row] + mean(x), 1); a[s] ~ normal(0, 1); e[row] ~ normal(0, 1)", DATA)
    values = problem.draw_prior(3, np.random.default_rng(0))
    kept = problem.keeping(np.arange(18, 24))
    assert kept.names == problem.names
    assert kept.log_likelihood(values, np.arange(6)) == pytest.approx(problem.log_likelihood(values, np.arange(18, 24)))


def test_a_simulated_outcome_follows_the_simulated_one_that_predicts_it():
    problem = problem_of(MEDIATION, DATA)
    simulated = problem.simulated(np.array([[50.0, 3.0, 150.0]]), np.random.default_rng(0))
    m = simulated.table.numbers("m")
    assert m == pytest.approx(50 * DATA.x, abs=5)
    assert simulated.observed == pytest.approx(3 * m, abs=0.05)
    expected = stats.norm.logpdf(simulated.observed, 3 * m, 0.01) + stats.norm.logpdf(m, 50 * DATA.x)
    assert log_likelihood(simulated, {"a": 50, "b": 3})[0] == pytest.approx(expected)
    assert problem.observed == pytest.approx(DATA.y)


def test_an_outcome_follows_one_that_is_simulated_on_another_scale():
    problem = problem_of("y ~ normal(size, sigma); log(size) ~ normal(a, 1); sigma ~ flat; a ~ flat", DATA)
    simulated = problem.simulated(np.array([[1e-6, 5.0]]), np.random.default_rng(0))
    assert np.log(simulated.observed) == pytest.approx(simulated.about("log(size)").observed)


def test_trials_may_be_written_as_successes_plus_failures():
    problem = problem_of("hits ~ binomial(hits + misses, p); p ~ beta(1, 1)", {"hits": [1, 4], "misses": [2, 5]})
    assert log_likelihood(problem, {"p": 0.3})[0] == pytest.approx(stats.binom.logpmf([1, 4], [3, 9], 0.3))
    certain = problem.simulated(np.ones((1, 1)), np.random.default_rng(0))
    assert certain.observed.tolist() == certain.trials.tolist() == [3, 9]
    with pytest.raises(UserError, match="while its trials use it"):
        problem.with_new_outcomes(problem.table, np.ones((1, 1)), np.random.default_rng(0))


def test_leaving_out_a_row_leaves_out_its_own_parameter_too():
    y = DATA.y[:4].to_numpy()
    text = "y ~ normal(theta[row], 0.3); theta[row] ~ normal(mu, 1.5); mu ~ flat; twice = 2 * mu"
    scores = leave_one_out(bayesfig.fit(declared(text), data=DATA[:4]), np.random.default_rng(0))
    expected = stats.norm.logpdf(y, (y.sum() - y) / 3, np.hypot(0.3, 1.5) * np.sqrt(1 + 1 / 3))
    assert scores["elpd"].to_numpy() == pytest.approx(expected, abs=0.15)


def test_each_row_is_replicated_with_its_own_trials():
    problem = problem_of("k ~ binomial(n, p); p ~ beta(1, 1)", {"k": [0, 1, 9], "n": [0, 3, 50]})
    assert problem.replicate(np.ones((1, 1)), np.array([2, 0, 1]), np.random.default_rng(0)).tolist() == [[50, 0, 3]]
    assert problem.trials.tolist() == [0, 3, 50]


def test_a_prior_is_cut_to_its_use_and_says_so():
    problem = problem_of("y ~ normal(0, sigma * tau); m ~ normal(0, sigma); sigma ~ cauchy(0, 1); tau ~ flat", DATA)
    assert problem.priors == {"sigma": "cauchy(0, 1, lower=0)", "tau": "flat"}
    assert problem.log_prior(np.array([[2.0, 1.0]])) == pytest.approx(stats.halfcauchy.logpdf(2))
    assert "'sigma' is the sd of normal(0, sigma), so its prior is cut" in problem.notes[0]

    by_level = problem_of("y ~ normal(0, sigma[s]); sigma[s] ~ normal(size, 1)", DATA)
    assert by_level.priors["sigma[S01]"] == "normal(size, 1), cut to between 0 and inf"
    sizes = np.array([1, 2, 4, 3])
    assert by_level.log_prior(np.ones((1, 4))) == pytest.approx(stats.truncnorm.logpdf(1, -sizes, np.inf, sizes).sum())


def test_the_use_of_some_levels_cuts_no_others():
    data = {"y": [1.0, 2.0], "first": ["a", "b"], "second": ["b", "b"]}
    problem = problem_of("y ~ normal(v[first], v[second]); v[first] ~ normal(0, 1)", data)
    assert np.isfinite(density.log_posterior(problem.graph, np.array([[-1.0, 1.0]])))


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("y ~ normal(a, 1); a ~ flat; y_new ~ normal(a, 1)", "'y_new' is not a column and no outcome depends on it"),
        ("y ~ normal(a, 1); a ~ flat; price ~ gamma(2, 1); cost = a * price", "'price', so it keeps its prior"),
        ("y ~ mixture(w, normal(0, 1), 1, normal(2, 1)); w ~ gamma(1, 1)", "(w, 1) are divided by their sum"),
        ("y ~ normal(a[size], 1); a[k] ~ normal(0, 1)", "'a' has the levels of k, but is read as a[size]"),
    ],
)
def test_what_may_not_be_meant_gets_a_note(text, note):
    [found] = problem_of(text, DATA).notes
    assert note in found


def test_a_plain_model_gets_no_note():
    text = "y ~ mixture(w, normal(a[s], 1), (1 - w) * v, normal(0, 1), (1 - w) * (1 - v), normal(0, 9))"
    assert problem_of(f"{text}; w ~ beta(1, 1); v ~ beta(1, 1); a[s] ~ normal(0, 1)", DATA).notes == ()
