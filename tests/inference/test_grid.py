import numpy as np
import pytest
from bayesfig.inference import grid
from bayesfig.inference.bounded_density import BoundedDensity
from bayesfig.inference.bounds import Bounds
from scipy import stats


@pytest.mark.parametrize(
    ("log_density", "is_interpolated"),
    [
        (lambda x, y: -3 * np.log1p((x**2 + y**2 + x * y) / 4), True),
        (lambda x, y: -np.abs(x - 0.013) - y**2, False),
        (lambda x, y: np.where(x > y, -(x**2) - y**2, -np.inf), False),
    ],
    ids=["smooth", "kinked", "walled"],
)
def test_a_fine_grid_skips_points_only_where_the_density_is_smooth(log_density, is_interpolated):
    axes = np.linspace([-6, -5], [6, 7], 601)
    counts = []

    def counted(points):
        counts.append(len(points))
        return log_density(*points.T)

    logs = grid._fine_logs(counted, axes)
    assert (sum(counts) < 601**2 / 3) == is_interpolated
    assert np.exp(logs) == pytest.approx(np.exp(log_density(axes[:, :1], axes[:, 1])), abs=1e-6)


@pytest.mark.parametrize(("kink", "is_enough"), [(0, True), (1, False)])
def test_the_grid_that_found_the_tails_is_enough_for_a_very_smooth_density(kink, is_enough):
    axes = np.linspace([-6, -5], [6, 7], 601)
    counts = []

    def log_density(x, y):
        return -(x**2 + y**2 + x * y) / 2 - x**4 / 50 - kink * np.abs(x - 0.013)

    def counted(points):
        counts.append(len(points))
        return log_density(*points.T)

    logs = grid._fine_logs(counted, axes, log_density(axes[::4, :1], axes[::4, 1]))
    assert (not counts) == is_enough
    assert np.exp(logs) == pytest.approx(np.exp(log_density(axes[:, :1], axes[:, 1])), abs=1e-6)


def test_a_nearly_normal_density_is_evaluated_only_where_its_tails_were_found():
    counts = []

    def log_density(points):
        counts.append(len(points))
        return stats.gamma(2000).logpdf(points[:, 0]) + stats.norm(points[:, 0] / 50, 1).logpdf(points[:, 1])

    density = BoundedDensity(log_density, Bounds([(0, np.inf), (-np.inf, np.inf)]))
    rng = np.random.default_rng(0)
    target = density.target(rng)
    counts.clear()
    mesh, t, masses = grid._laid_over(target)
    assert sum(counts) < 150**2
    plain = grid._masses(grid._logs(target.log_density, mesh.free(t)), np.cosh(t))
    assert np.abs(masses - plain).sum() < 1e-6
