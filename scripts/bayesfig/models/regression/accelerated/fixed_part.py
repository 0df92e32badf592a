"""One linear predictor's fixed effects, sorted by their priors, rescaled, and fitted roughly.

The rotation makes the unbounded columns orthonormal, so badly scaled and collinear predictors do no harm. A coefficient
that is a constant joins the offset.
"""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.inference.bounds import Bounds
from bayesfig.models.regression.least_squares import triangle
from bayesfig.models.regression.terms import scalars
from bayesfig.models.regression.terms.base import Prior

# For the rough fit, a heavy-tailed prior is made this much wider, so that the fit sides with the data in a conflict.
HEAVY_TAIL_WIDENING = 1e4


class FixedPart:
    """The columns in `dense`, which is (row, column): those of the `bounded` priors, and then the `unbounded`, rotated.

    `rough` holds their coefficients in a least-squares fit, and `noise` is its residual sd or else one link unit.
    `unit` holds those that come nearest to giving every row 1, and `level` to giving each the mean.
    """

    def __init__(
        self, matrix: Array, priors: dict[str, Prior], response: Array, weights: Array | None, noisy_rows: int
    ) -> None:
        """Fit `response`, on the predictor's scale, to `matrix`. It and the rows' weights are (row, 1).

        `noisy_rows` counts the observations that are this predictor plus noise, which a hurdle's zeros are not.
        """
        fitted = scalars.distributions(priors)
        self.bounded = {name: prior for name, prior in fitted.items() if np.isfinite(prior.bounds).any()}
        self.unbounded = {name: prior for name, prior in fitted.items() if name not in self.bounded}
        constants = np.array([0.0 if name in fitted else prior for name, prior in priors.items()], float)
        self.offset = matrix @ constants[:, None]

        positions = {name: position for position, name in enumerate(priors)}
        order = [positions[name] for name in (*self.bounded, *self.unbounded)]
        sides = [matrix, np.ones_like(response), response - self.offset]
        if weights is not None:
            sides = [side * np.sqrt(weights) for side in sides]
        root = triangle(*sides)
        self._fit_roughly(root[:, order], root[:, -2], root[:, -1], noisy_rows)

        mixing = np.eye(len(priors))[:, order]
        mixing[:, len(self.bounded) :] = mixing[:, len(self.bounded) :] @ self.rotation
        self.dense = matrix @ mixing

    def _fit_roughly(self, columns: Array, ones: Array, response: Array, noisy_rows: int) -> None:
        """Fit by least squares, from the small triangle that has the design's cross-products."""
        lengths = np.linalg.norm(columns, axis=0) + np.finfo(float).tiny
        fit = np.linalg.lstsq(columns / lengths, response)[0] / lengths
        self.noise = 1.0
        if noisy_rows:
            self.noise = _noise(response, response - columns @ fit, noisy_rows, len(fit))
        count = len(self.bounded)
        bounds = Bounds([prior.bounds for prior in self.bounded.values()])
        bounded = bounds.nearest_inside(fit[:count], self.noise / lengths[:count])

        # Each prior counts as one more observation, of its own coefficient.
        priors = self.unbounded.values()
        centres, widths = np.reshape([prior.centre_and_scale for prior in priors], (-1, 2)).T
        scaled_columns = columns[:, count:] / self.noise
        scaled_response = (response - columns[:, :count] @ bounded) / self.noise
        self.rotation = np.linalg.inv(np.linalg.qr(np.vstack([scaled_columns, np.diag(1 / widths)]), mode="r"))
        is_heavy = np.array([prior.heavy_tailed for prior in priors], bool)
        widths = np.where(is_heavy, HEAVY_TAIL_WIDENING * widths, widths)
        rotated_columns = np.vstack([scaled_columns, np.diag(1 / widths)]) @ self.rotation
        observed = np.concatenate([scaled_response, centres / widths])
        self.rough = np.concatenate([bounded, np.linalg.lstsq(rotated_columns, observed)[0]])

        unit = np.linalg.lstsq(columns / lengths, ones)[0] / lengths
        self.unit = np.concatenate([unit[:count], np.linalg.solve(self.rotation, unit[count:])])
        self.level = self.unit * (ones @ response) / (ones @ ones)


def _noise(response: Array, residuals: Array, rows: int, columns: int) -> float:
    """Return the residual sd, or failing that the outcome's own size."""
    length = np.linalg.norm(residuals)
    if rows <= columns + 1 or length == 0:
        length = np.linalg.norm(response)
    return float(length or 1) / np.sqrt(rows)
