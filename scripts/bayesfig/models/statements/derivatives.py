"""Gradients by autograd, which follows NumPy's own functions (Maclaurin, Duvenaud and Adams 2015).

This adds the few functions that it lacks. Whatever it cannot follow is wrapped in `by_differences`, so that a new
distribution needs no derivative. Each function here also works on plain arrays, at next to no cost.
"""

from collections.abc import Callable
from functools import partial
from math import isnan, pi, sqrt
from typing import Any

import autograd
import numpy as np
from autograd.extend import SparseObject, defvjp, defvjp_argnum, primitive, vspace
from autograd.tracer import getval
from scipy import sparse, special

from bayesfig.core.arrays import Array
from bayesfig.stats.distributions import functions
from bayesfig.stats.distributions.standard import DIFFERENCE_STEP, Numbers

untraced = getval


def value_and_gradient(function: Callable[[Array], Array], array: Array) -> tuple[Array, Array]:
    """Return a function's value for each point, and its slopes. The array, and its slopes, are (coordinate, point)."""
    with np.errstate(all="ignore"):
        backwards, value = autograd.make_vjp(function)(array)
        return value, backwards(np.ones_like(value))


def _gathered(argument: Array, slopes: Array) -> Array:
    """Return an argument's slopes from those of the (element, point) cells that it was broadcast to.

    A slope that is not a number counts as 0. It comes from a cell that `where` discards, or from an impossible point.
    """
    if isnan(slopes.sum()):
        slopes = np.where(np.isnan(slopes), 0.0, slopes)
    if len(argument) < len(slopes):
        return slopes.sum(axis=0, keepdims=True)
    return slopes


def declare(function: Callable[..., Numbers], *slopes: Callable[..., Numbers]) -> Callable[..., Numbers]:
    """Tell autograd the slope of an elementwise function in each argument, given its result and its arguments."""
    traced = primitive(function)

    def rule(position: int, result: Numbers, arguments: tuple[Numbers, ...], _: Any) -> Callable[[Array], Array]:
        return lambda outer: _gathered(arguments[position], outer * slopes[position](result, *arguments))

    defvjp_argnum(traced, rule)
    return traced


def _ratio_or_zero(numerator: Numbers, denominator: Numbers) -> Numbers:
    return np.where(numerator == 0, 0.0, numerator / denominator)


def _finite_or_zero(slope: Numbers) -> Numbers:
    return np.where(np.isfinite(slope), slope, 0.0)


# autograd has rules for these too, but importing them imports most of SciPy, which takes longer than a small fit.
declare(special.gammaln, lambda _, x: special.digamma(x))
declare(
    special.betaln,
    lambda _, a, b: special.digamma(a) - special.digamma(a + b),
    lambda _, a, b: special.digamma(b) - special.digamma(a + b),
)
declare(special.xlogy, lambda _, factor, x: np.log(x), lambda _, factor, x: _ratio_or_zero(factor, x))
declare(special.xlog1py, lambda _, factor, x: np.log1p(x), lambda _, factor, x: _ratio_or_zero(factor, 1 + x))
declare(special.ndtr, lambda _, x: np.exp(-(x**2) / 2) / sqrt(2 * pi))

# Its own rules for these would let a cell that `where` discards spoil the slope of all the others.
ARITHMETIC = {
    "+": declare(lambda first, second: first + second, lambda *_: 1.0, lambda *_: 1.0),
    "-": declare(lambda first, second: first - second, lambda *_: 1.0, lambda *_: -1.0),
    "*": declare(lambda first, second: first * second, lambda _, __, second: second, lambda _, first, __: first),
    "/": declare(
        lambda first, second: first / second,
        lambda _, __, second: np.divide(1, second),
        lambda ratio, _, second: -ratio / second,
    ),
}
inverse_logit = declare(functions.logistic, lambda chance, _: chance * (1 - chance))
# At zero these are infinitely steep. Where that zero is a datum's, as in (dose / half) ^ h, the true slope is still 0.
power = declare(
    lambda base, exponent: base**exponent,
    lambda _, base, exponent: _finite_or_zero(exponent * base ** (exponent - 1.0)),
    lambda result, base, _: _finite_or_zero(result * np.log(base)),
)
square_root = declare(lambda x: np.sqrt(x), lambda root, _: _finite_or_zero(0.5 / root))
log_add_exp = declare(
    functions.log_add_exp,
    lambda total, first, _: np.exp(first - total),
    lambda total, _, second: np.exp(second - total),
)
where = declare(
    lambda condition, yes, no: np.where(condition, yes, no),
    lambda *_: 0.0,
    lambda _, condition, yes, no: np.not_equal(condition, 0),
    lambda _, condition, yes, no: np.equal(condition, 0),
)


@primitive
def rows_of(array: Array, place: slice) -> Array:
    """Return some consecutive rows of an array."""
    return array[place]


def _into_rows(_: Array, array: Array, place: slice) -> Callable[[Array], SparseObject]:
    def added(outer: Array, total: Array) -> Array:
        total[place] += outer
        return total

    return lambda outer: SparseObject(vspace(array), partial(added, outer))


defvjp(rows_of, _into_rows)


@primitive
def gather(values: Array, positions: Array) -> Array:
    """Return the rows of `values`, which is (level, point), at these positions."""
    return values[positions]


def _scatter(_: Array, values: Array, positions: Array) -> Callable[[Array], Array]:
    """autograd's own rule for indexing adds the rows up one number at a time, which is many times slower."""
    count = len(positions)
    sums = sparse.csc_array((np.ones(count), positions, np.arange(count + 1)), shape=(len(values), count))
    return lambda outer: sums @ outer


defvjp(gather, _scatter)


@primitive
def weighted_sum(weights: list[Array], *arrays: Array) -> Array:
    """Return the sum of all the rows of some arrays, which are (element, point), with a weight for each element."""
    first, *others = [own @ array for own, array in zip(weights, arrays, strict=True)]
    return sum(others, first)


def _by_weight(position: int, _: Array, given: tuple[Any, ...], __: Any) -> Callable[[Array], Array]:
    weights = given[0][position - 1]
    return lambda outer: weights[:, None] * outer


defvjp_argnum(weighted_sum, _by_weight)


@primitive
def by_differences(function: Callable[..., Numbers], *arguments: Numbers) -> Numbers:
    """Return an elementwise function's value. Its slopes are central differences, in steps that suit any units."""
    return function(*arguments)


def _difference(position: int, _: Numbers, given: tuple[Any, ...], __: Any) -> Callable[[Array], Array]:
    function, *arguments = given
    argument = given[position]
    step = DIFFERENCE_STEP * np.where(argument == 0, 1.0, np.abs(argument))

    def moved(change: Array) -> Numbers:
        arguments[position - 1] = argument + change
        return function(*arguments)

    slope = (moved(step) - moved(-step)) / (2 * step)
    return lambda outer: _gathered(argument, outer * slope)


defvjp_argnum(by_differences, _difference)
