"""One quantity's raw and pooled estimates in each group, in any kind of model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from bayesfig.core.arrays import Array
from bayesfig.figures.groups.groups import Groups
from bayesfig.figures.groups.pooling import Pooling
from bayesfig.quantities.fit import FittedModel
from bayesfig.text.language import _


@dataclass(frozen=True, eq=False)
class Shrunk:
    """Each array is (group,), on the scale that is shown. `draws` gives those of some groups, as (draw, group)."""

    fit: FittedModel
    groups: Groups
    raw: Array
    means: Array
    expected: Array  # what each group is pooled towards
    grand_mean: float
    draws: Callable[[Array], Array]
    label: str
    expected_label: str
    is_rate: bool = False  # whether it is positive, and may need a log axis
    link: str = ""  # the scale on which the grand mean is taken, if it is not the one that is shown
    remark: str = ""

    @classmethod
    def of_coefficient(cls, pooling: Pooling, column: int) -> Self:
        """Return one of the coefficients of a regression's groups."""
        coefficients = pooling.coefficients
        scale = pooling.scale(column)
        expected = coefficients.expected(pooling.means, pooling.levels)[0, :, column]
        holds_others = scale.is_outcome and coefficients.holds_others
        return cls(
            fit=pooling.fit,
            groups=coefficients.varying,
            raw=scale(pooling.raw.estimates[:, column]),
            means=scale(coefficients.pooled(pooling.means, pooling.levels)[0, :, column]),
            expected=scale(expected),
            grand_mean=float(scale(expected.mean())),
            draws=lambda levels: scale(coefficients.pooled(pooling.values, levels)[:, :, column]),
            label=scale.label,
            expected_label=pooling.expected_label,
            is_rate=scale.is_outcome and scale.link.multiplicative,
            link=scale.link.name if scale.is_outcome else "",
            remark=" " + _("(other predictors at their means)") if holds_others else "",
        )
