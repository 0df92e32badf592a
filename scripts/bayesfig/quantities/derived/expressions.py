"""A derived quantity that is written as an expression, which may hold `predict(...)` and `mean(...)` over rows.

Each prediction and each mean of predictions is taken out of the syntax tree, and a name is left in its place. What
remains is an ordinary expression of numbers.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from bayesfig.core.arrays import Array, Generator, generator
from bayesfig.core.expressions import Arrays, Expression
from bayesfig.core.expressions.expression import read
from bayesfig.core.expressions.functions import FUNCTIONS, plain_name
from bayesfig.core.expressions.shorthands import expand
from bayesfig.core.expressions.tree import Call, Name, Node, walk, with_children
from bayesfig.models.base import Problem
from bayesfig.quantities.derived.calls import PREDICT, Prediction, read_prediction
from bayesfig.quantities.derived.definition import Definition
from bayesfig.quantities.derived.scenarios import FittedRows
from bayesfig.stats.draws import Parameter

Item = TypeVar("Item")

# An expression is tried at this many points. One such as abs(x) could pass for a sum at a few.
LINEARITY_TRIALS = 50


class Computation(Protocol):
    """A part of an expression that has one value for each draw."""

    def compute(self, values: Array, known: Mapping[str, Array]) -> Array:
        """Return (draw,), given the parameters as (draw, parameter), and each known quantity as (draw,)."""


@dataclass(frozen=True)
class _OfDraws:
    """An expression of known quantities and of its `parts`."""

    expression: Expression
    parts: dict[str, Computation]

    def compute(self, values: Array, known: Mapping[str, Array]) -> Array:
        columns = {}
        for name in self.expression.columns:
            if name in self.parts:
                columns[name] = self.parts[name].compute(values, known)
            else:
                columns[name] = known[name]
        if not columns:
            columns = {"": values[:, 0]}  # A constant still needs the number of draws.
        return self.expression.unchecked_numbers(Arrays(columns))


@dataclass(frozen=True)
class _MeanOverRows:
    """The mean of an expression of each row's `predictions`, and of `parts` that all rows share."""

    rows: FittedRows
    expression: Expression
    predictions: dict[str, Prediction]
    parts: dict[str, Computation]

    def compute(self, values: Array, known: Mapping[str, Array]) -> Array:
        shared = {name: part.compute(values, known) for name, part in self.parts.items()}

        def combine(predicted: list[Array], positions: Array) -> Array:
            # Each column holds the draws of one row after those of another.
            columns = {name: np.tile(draws, len(positions)) for name, draws in shared.items()}
            for (name, prediction), block in zip(self.predictions.items(), predicted, strict=True):
                columns[name] = prediction.chosen(block).T.ravel()
            combined = self.expression.unchecked_numbers(Arrays(columns))
            return combined.reshape(len(positions), -1).T

        scenarios = [prediction.scenario for prediction in self.predictions.values()]
        return self.rows.average(scenarios, values, self.rows.weights, combine).exact()  # It need not be smooth.


class WrittenQuantity(Definition):
    """One quantity, given by an expression of the `names` of parameters and of other derived quantities."""

    def __init__(self, name: str, text: str, names: Collection[str], problem: Problem) -> None:
        self.parameters = [Parameter(name)]
        tree = expand(read(text, names, "parameter"))
        self.uses: list[str] = []
        self._names = names
        self._problem = problem
        self._predictions: list[Prediction] = []
        self._computation = self._of_draws(tree)

    @property
    def predicts(self) -> bool:
        """Whether it holds a prediction."""
        return bool(self._predictions)

    def check(self) -> None:
        """Refuse a prediction that the model cannot make."""
        for prediction in self._predictions:
            prediction.check()

    def compute(self, values: Array, known: Mapping[str, Array], rng: Generator) -> Array:
        """Return its draws as (1, draw). Those that are not finite are refused where it is summarised."""
        return self._computation.compute(values, known)[None]

    def linear_weights(self) -> dict[str, float] | None:
        """Return the weight of each quantity that it uses, if it is nothing but their weighted sum."""
        names = list(dict.fromkeys(self.uses))
        if self._predictions or not names:
            return None
        trials = generator(0).normal(0, 10, (LINEARITY_TRIALS, len(names)))
        points = np.vstack([np.eye(len(names)), trials])
        results = self._computation.compute(points, dict(zip(names, points.T, strict=True)))
        weights = results[: len(names)]
        if not np.isfinite(results).all() or not np.allclose(results, points @ weights, atol=0):
            return None
        return dict(zip(names, weights.tolist(), strict=True))

    def _of_draws(self, tree: Node) -> _OfDraws:
        parts: dict[str, Computation] = {}

        def rewritten(node: Node) -> Node:
            if _is_call(node, PREDICT):
                return _stand_in(node, self._read(node).as_one_number(), parts)
            if _is_mean_over_rows(node):
                return _stand_in(node, self._mean_over_rows(node), parts)
            return with_children(node, [rewritten(child) for child in node.children])

        remainder = rewritten(tree)
        expression = _checked(remainder, dict.fromkeys([*self._names, *parts]))
        self.uses += [name for name in expression.columns if name not in parts]
        self._predictions += [part for part in parts.values() if isinstance(part, Prediction)]
        return _OfDraws(expression, parts)

    def _mean_over_rows(self, call: Node) -> _MeanOverRows:
        predictions: dict[str, Prediction] = {}
        parts: dict[str, Computation] = {}

        def rewritten(node: Node) -> Node:
            if _is_call(node, PREDICT):
                return _stand_in(node, self._read(node), predictions)
            if not _varies_by_row(node) and self._reads_draws(node):
                return _stand_in(node, self._of_draws(node), parts)
            _refuse_summary(node)
            return with_children(node, [rewritten(child) for child in node.children])

        remainder = rewritten(call.children[0])
        expression = _checked(remainder, [*predictions, *parts])
        self._predictions += predictions.values()
        if len({prediction.rows.problem.outcome for prediction in predictions.values()}) > 1:
            raise call.span.error("the predictions in one mean() must be of one outcome; give each a mean of its own")
        return _MeanOverRows(self._predictions[-1].rows, expression, predictions, parts)

    def _reads_draws(self, tree: Node) -> bool:
        for node in walk(tree):
            if _is_call(node, PREDICT) or (isinstance(node, Name) and node.name in self._names):
                return True
        return False

    def _read(self, call: Node) -> Prediction:
        assert isinstance(call, Call)
        return read_prediction(call, self._problem)


def _stand_in(node: Node, item: Item, items: dict[str, Item]) -> Name:
    """Keep an item under the text of its node, and return that text as a name."""
    name = str(node.span)
    items[name] = item
    return Name(node.span, name)


def _checked(tree: Node, names: Collection[str]) -> Expression:
    """Return a tree as an expression of numbers. A wrong name or type is thus refused before any sampling."""
    expression = Expression.of(tree, names, "parameter")
    no_draws = Arrays(dict.fromkeys(expression.columns, np.empty(0)))
    expression.bind(no_draws, "number")
    return expression


def _is_call(node: Node, function: str) -> bool:
    return isinstance(node, Call) and plain_name(node.function) == function


def _is_mean_over_rows(node: Node) -> bool:
    """A mean of anything but predictions is the mean of the draws."""
    return _is_call(node, "mean") and len(node.children) == 1 and _varies_by_row(node.children[0])


def _varies_by_row(node: Node) -> bool:
    """Whether a tree has a prediction that no mean within the tree averages."""
    if _is_call(node, PREDICT):
        return True
    return not _is_call(node, "mean") and any(map(_varies_by_row, node.children))


def _refuse_summary(node: Node) -> None:
    if not isinstance(node, Call):
        return
    function = FUNCTIONS.get(plain_name(node.function))
    if function and function.role != "rowwise":
        raise node.span.error(f"{node.function}() cannot work over the rows' predictions; only mean() can")
