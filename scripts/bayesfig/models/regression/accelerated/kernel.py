"""What the accelerators need of a likelihood, worked out from any family's own log density."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.regression.accelerated.layout import Layout
from bayesfig.models.regression.families.links import LOG
from bayesfig.models.regression.observations import Observations
from bayesfig.models.regression.terms.base import Values

# In link units. These are near the square root and the fourth root of the machine epsilon, which suit a forward
# difference and a central one, first or second. Each is then good to about seven digits.
FORWARD_STEP = 5e-8
CENTRAL_STEP = 1e-4
# A product of this many terms overflows only if their logs average more than 44.
ROWS_PER_LOG = 16

Etas = Sequence[Array]


class Kernel:
    """A log likelihood, up to a constant, and its derivatives by differences.

    The log likelihood is `total`, added up over runs of rows, plus `normaliser`. A subclass for one family can replace
    the differences by formulas, and move whatever is free of the linear predictors into the normaliser. The derivatives
    only shape the sampler's proposals, so their errors cost speed, and never accuracy.

    `etas` holds each linear predictor as (row, point), and `auxiliary` is (parameter, point), as the layout has it.
    Every result allows for the rows' weights.
    """

    is_quadratic = False  # whether sums of squares can stand for all the rows
    censored_sides: frozenset[int] = frozenset()  # on which a subclass allows for censoring

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.structure = layout.structure
        self.family = layout.structure.family
        self.count = layout.structure.observations.count
        links = {parameter.name: parameter.link for parameter in self.family.auxiliary}
        self._links = [links[name] for name in layout.scalar_names]
        self._links += [LOG] * (layout.auxiliary_count - len(self._links))

    @property
    def relative_cost(self) -> int:
        """Roughly the operations for each row in one evaluation."""
        return 2 + len(self.family.auxiliary)

    def total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        """Return the sum over these rows, as (point,)."""
        return self._logs(etas, auxiliary, rows).sum(axis=0)

    def quick_total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        """Return the same by a way that may overwrite `etas`, and may overflow where `total` does not."""
        return self.total(etas, auxiliary, rows)

    def scores(self, etas: Etas, auxiliary: Array, rows: Observations) -> tuple[Etas, Array]:
        """Return the derivatives of `total` in the linear predictors and in the parameters, each in their shape."""
        here = self._logs(etas, auxiliary, rows)
        in_etas = []
        for index, unit in enumerate(self.units(etas, auxiliary, rows)):
            step = FORWARD_STEP * unit
            in_etas.append((self._logs(_shifted(etas, index, step), auxiliary, rows) - here) / step)
        in_auxiliary = np.zeros(auxiliary.shape)
        for row in self.layout.fitted_auxiliary:
            raised = self._moved(auxiliary, row, CENTRAL_STEP)
            lowered = self._moved(auxiliary, row, -CENTRAL_STEP)
            rise = Kernel.total(self, etas, raised, rows) - Kernel.total(self, etas, lowered, rows)
            np.divide(rise, raised[row] - lowered[row], out=in_auxiliary[row], where=rise != 0)
        return in_etas, in_auxiliary

    def own_information(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        """Return minus each row's second derivative in each predictor, or its mean, as (predictor, row, point)."""
        here = self._logs(etas, auxiliary, rows)
        information = np.empty((len(etas), *here.shape))
        for index, unit in enumerate(self.units(etas, auxiliary, rows)):
            step = CENTRAL_STEP * unit
            above = self._logs(_shifted(etas, index, step), auxiliary, rows)
            below = self._logs(_shifted(etas, index, -step), auxiliary, rows)
            information[index] = (2 * here - above - below) / step**2
        return _finite(information)

    def shared_information(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        """Return minus each row's mixed second derivative in each pair of predictors, as (pair, row, point)."""
        steps = [CENTRAL_STEP * unit for unit in self.units(etas, auxiliary, rows)]
        pairs = list(combinations(range(len(etas)), 2))
        information = np.zeros((len(pairs), *etas[0].shape))
        for total, (first, second) in zip(information, pairs, strict=True):
            for one, other in product((-1, 1), repeat=2):
                corner = _shifted(_shifted(etas, first, one * steps[first]), second, other * steps[second])
                total -= one * other * self._logs(corner, auxiliary, rows)
            total /= 4 * steps[first] * steps[second]
        return _finite(information)

    def normaliser(self, auxiliary: Array) -> Array:
        """Return the part of the whole data set's log likelihood that `total` leaves out, as (point,)."""
        return np.zeros(auxiliary.shape[1])

    def normaliser_scores(self, auxiliary: Array) -> Array:
        """Return the derivatives of `normaliser`, as (parameter, point)."""
        return np.zeros(auxiliary.shape)

    def units(self, etas: Etas, auxiliary: Array, rows: Observations) -> list[Array | float]:
        """Return a fair change in each linear predictor: one link unit, or else the noise or size of the outcome."""
        first: Array | float = 1.0
        if self.family.residual_scale is not None:
            _, arguments = self.structure.arguments(etas, self._values(auxiliary))
            first = rows.size * arguments[self.family.auxiliary_names.index(self.family.residual_scale)]
        elif not self.family.link.modest_change:
            first = self.layout.outcome_size or 1.0
        return [first, *[1.0] * (len(etas) - 1)]

    def _moved(self, auxiliary: Array, row: int, step: float) -> Array:
        """Step one parameter on its link's scale, so that it stays within its range."""
        link = self._links[row]
        moved = auxiliary.copy()
        moved[row] = link.inverse(link.apply(auxiliary[row]) + step)
        return moved

    def _values(self, auxiliary: Array) -> Values:
        layout = self.layout
        values = dict(zip(layout.scalar_names, auxiliary, strict=False))
        if layout.ordering:  # The middle threshold is part of eta.
            values |= layout.ordering.named(0.0, auxiliary[layout.gaps])
        return values

    def _logs(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        return rows.log_likelihood(self.family, *self.structure.arguments(etas, self._values(auxiliary)))


def _shifted(etas: Etas, index: int, step: Array | float) -> Etas:
    shifted = list(etas)
    shifted[index] = etas[index] + step
    return shifted


def _finite(information: Array) -> Array:
    return np.nan_to_num(information, copy=False, posinf=0, neginf=0)


def weighted(values: Array, rows: Observations) -> Array:
    """Return values whose last axes are (row, point), times each row's weight."""
    if rows.weights is None:
        return values
    return values * rows.weights


def row_total(values: Array, rows: Observations) -> Array:
    """Return the weighted sum of values (row, point), as (point,)."""
    if rows.weights is None:
        return np.ones(len(values)) @ values
    return rows.weights[:, 0] @ values


def total_of_logs(terms: Array, rows: Observations) -> Array:
    """Return the weighted sum of the logs of terms (row, point). It may overflow, and may overwrite the terms."""
    if rows.weights is None and len(terms) >= ROWS_PER_LOG:
        products, left_over = divmod(len(terms), ROWS_PER_LOG)
        merged = terms[left_over:].reshape(ROWS_PER_LOG, products, -1).prod(axis=0)
        terms = np.concatenate([merged, terms[:left_over]])
    terms[terms < np.finfo(float).smallest_normal] = 0  # These have silently lost digits.
    return row_total(np.log(terms, out=terms), rows)
