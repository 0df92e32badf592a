"""Means over many rows from few, against the plain sum."""

import numpy as np
import pytest
from bayesfig.stats.row_averages import RowAverage
from scipy.special import expit, softmax

ROWS = 3_000
DRAWS = 6_000


@pytest.fixture
def case():
    rng = np.random.default_rng(1)
    design = np.column_stack([np.ones(ROWS), rng.normal(size=(ROWS, 3))])
    return design, rng.normal([0.3, 1, -0.5, 0], 0.05, (DRAWS, 4)), rng.dirichlet(np.ones(ROWS))


def averaged(function, design, values, shares, categories=1):
    """Return the quick mean, the plain one, and the share of all rows and draws that the quick one evaluated."""
    cells = []

    def by_row(draws, rows):
        cells.append(len(draws) * len(rows))
        return function(draws @ design[rows].T)

    quick = RowAverage(by_row, values, shares, categories).quick()
    return quick, function(values @ design.T) @ shares, sum(cells) / (len(values) * len(design))


def three_chances(eta):
    return softmax(eta[:, None] * np.arange(3)[:, None], axis=1)


@pytest.mark.parametrize(("function", "categories"), [(np.positive, 1), (expit, 1), (np.exp, 1), (three_chances, 3)])
def test_few_rows_give_a_smooth_mean_at_every_draw(case, function, categories):
    quick, plain, share = averaged(function, *case, categories)
    assert np.all(np.abs(quick - plain) < 2.5e-4 * plain.std(axis=0))
    assert share < 0.25


@pytest.mark.parametrize("function", [np.sign, np.zeros_like, lambda eta: np.where(eta > 4, np.nan, eta)])
def test_a_mean_that_jumps_or_is_constant_or_undefined_takes_all_the_rows(case, function):
    quick, plain, _ = averaged(function, *case)
    assert quick == pytest.approx(plain, abs=1e-12, nan_ok=True)


def test_rows_that_have_parameters_of_their_own_are_all_taken():
    values = np.random.default_rng(2).normal(size=(DRAWS, 800))
    quick, plain, _ = averaged(expit, np.eye(800), values, np.full(800, 1 / 800))
    assert quick == pytest.approx(plain, abs=1e-12)


def test_one_far_draw_that_the_few_rows_would_miss_is_found(case):
    design, values, shares = case
    values[1] = [9, 8, -7, 6]
    quick, plain, _ = averaged(expit, design, values, shares)
    assert quick == pytest.approx(plain, abs=1e-12)
