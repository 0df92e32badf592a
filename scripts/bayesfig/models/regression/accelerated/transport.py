"""A change of coordinates under which a regression's coefficients are nearly standard normal at any scales.

Near its mode the likelihood is quadratic. Given the scales, each stage of coefficients is then normal, conditional on
the stages before it, and with those after it integrated out:

    coefficients = mean(earlier coefficients, scales) + root of the covariance(scales) · z

The map costs about one matrix product a stage, and it flattens the funnel between a group's sd and its effects whether
the data are weak or strong. It is only a change of variables: where it is rough, sampling is slower but still exact.
This is the partial non-centring of Papaspiliopoulos, Roberts and Sköld (2007).

A grouping of many levels comes after the fixed effects. Given those, no row joins two of its levels, so its stage needs
no basis, and costs time in proportion to its levels.
"""

from typing import Any, NamedTuple

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.regression.accelerated.block_stage import BlockStage, own_blocks
from bayesfig.models.regression.accelerated.stage import Inputs, Stage, inverse_root

# What each stage was given on the way forward, and what it worked out.
Records = dict[int, tuple[Inputs, Any]]


class Normal(NamedTuple):
    """A log density of features·linear·w - w·precision·w / 2, in coefficients w."""

    precision: Array  # (coefficient, coefficient)
    linear: Array  # (feature, coefficient)


class Setting(NamedTuple):
    """All that the map takes from the scales, or else a gradient in that."""

    data_weight: Array  # (point,)
    features: Array  # (point, feature), on which the likelihood's peak depends; the last is 1
    prior_weights: list[Array]  # for each stage, (column, column, point)


class Transport:
    """The stages, which are taken in the order of their places. Coefficients are (point, coefficient)."""

    def __init__(self, spans: list[slice], data: Normal, unbounded_prior: Normal, prior_weights: list[Array]) -> None:
        """Build the map for a likelihood that is normal, at the prior weights of a single point.

        `unbounded_prior` is for the last span in the list. The levels of any other are independent, and centred on 0.
        """
        self.spans = spans
        self.order = sorted(range(len(spans)), key=lambda index: (spans[index].start, spans[index].stop))
        self.stages: dict[int, Stage | BlockStage] = {}
        precision, linear = data
        for index in self.order[::-1]:
            span = spans[index]
            earlier = slice(span.start)
            own = Normal(precision[span, span], np.vstack([-precision[earlier, span], linear[:, span]]))
            if index == len(spans) - 1:
                self.stages[index], white = _stage_of_unbounded(own, unbounded_prior)
            else:
                self.stages[index], white = _stage_of_levels(own, prior_weights[index])

            # Earlier stages see this one integrated out.
            coupling, white_linear = np.vsplit(white, [span.start])
            precision = precision[earlier, earlier] - coupling @ coupling.T
            linear = linear[:, earlier] + white_linear @ coupling.T

    @property
    def score_root(self) -> Array:
        """A root of the covariance of all the z at the anchor, which is the identity but for correlated terms."""
        root = np.eye(self.spans[self.order[-1]].stop)
        for index, stage in self.stages.items():
            if isinstance(stage, BlockStage) and stage.score_root is not None:
                root[self.spans[index], self.spans[index]] = stage.score_root
        first = self.spans[self.order[0]].start
        return root[first:, first:]

    def _inputs(self, index: int, coefficients: Array, setting: Setting) -> Inputs:
        earlier = np.concatenate([coefficients[:, : self.spans[index].start], setting.features], axis=1)
        return Inputs(setting.data_weight, earlier, setting.prior_weights[index])

    def forward(self, coefficients: Array, setting: Setting) -> Records:
        """Overwrite each stage's z with its coefficients."""
        records: Records = {}
        for index in self.order:
            inputs = self._inputs(index, coefficients, setting)
            records[index] = inputs, self.stages[index].forward(coefficients[:, self.spans[index]], inputs)
        return records

    def inverse(self, coefficients: Array, setting: Setting) -> Array:
        """Return a copy of the coefficients, with each stage's z in their place."""
        scores = coefficients.copy()
        for index, span in enumerate(self.spans):
            inputs = self._inputs(index, coefficients, setting)
            scores[:, span] = self.stages[index].inverse(coefficients[:, span], inputs)
        return scores

    def log_jacobian(self, records: Records) -> Array:
        """Return log |d coefficients / dz| up to a constant, as (point,)."""
        each = [self.stages[index].log_jacobian(record) for index, (_, record) in records.items()]
        return np.sum(each, axis=0)

    def backward(self, gradient: Array, setting: Setting, records: Records) -> Setting:
        """Overwrite a gradient in the coefficients with that in z, the log Jacobian's included.

        Returns the gradient in the setting.
        """
        in_data_weight = np.zeros(len(gradient))
        in_features = np.zeros(setting.features.shape)
        in_prior_weights = list(setting.prior_weights)
        for index in self.order[::-1]:
            span = self.spans[index]
            in_inputs = self.stages[index].backward(gradient[:, span], *records[index])
            in_data_weight += in_inputs.data_weight
            gradient[:, : span.start] += in_inputs.earlier[:, : span.start]
            in_features += in_inputs.earlier[:, span.start :]
            in_prior_weights[index] = in_inputs.prior_weight
        return Setting(in_data_weight, in_features, in_prior_weights)


def _stage_of_unbounded(data: Normal, prior: Normal) -> tuple[Stage, Array]:
    """Return the stage, and its whole linear term times a root of its covariance at the anchor."""
    root = inverse_root(data.precision + prior.precision)
    stage = Stage.diagonalising(data.precision, data.linear, root, prior.precision, prior.linear[0])
    white = data.linear @ root
    white[-1] += prior.linear[0] @ root
    return stage, white


def _stage_of_levels(data: Normal, weight: Array) -> tuple[Stage | BlockStage, Array]:
    """Return the same for pooled effects, whose prior weight is (column, column, 1)."""
    columns = len(weight)
    blocks = own_blocks(data.precision, columns)
    if np.count_nonzero(blocks) == np.count_nonzero(data.precision):  # Nothing joins one level to another.
        roots = inverse_root(blocks + weight[:, :, 0])
        by_column = data.linear.reshape(len(data.linear), columns, -1)
        white = np.einsum("iaj,jab->ibj", by_column, roots).reshape(data.linear.shape)
        if columns == 1:
            return Stage.by_level(blocks[:, 0, 0], data.linear), white
        return BlockStage(None, blocks, data.linear), white
    identity = np.eye(len(blocks))
    root = inverse_root(data.precision + np.kron(weight[:, :, 0], identity))
    white = data.linear @ root
    if columns == 1:
        return Stage.diagonalising(data.precision, data.linear, root, identity, np.zeros(len(blocks))), white
    return BlockStage.nearly_diagonalising(data.precision, data.linear, root, weight), white
