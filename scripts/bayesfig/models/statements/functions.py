"""What can be done to a parameter. An expression of columns alone can use the whole language of expressions."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise

import numpy as np

from bayesfig.core.expressions import operators
from bayesfig.core.expressions.functions import FUNCTIONS
from bayesfig.models.statements import derivatives
from bayesfig.models.statements.derivatives import by_differences, inverse_logit, power, square_root, untraced, where
from bayesfig.stats.distributions.standard import Numbers

# The functions of the language that autograd can follow as they are.
_SMOOTH = (
    "abs square reciprocal exp exp2 expm1 log2 log10 log1p exp10 logit Phi minimum maximum logaddexp hypot "
    "sin cos tan arctan sinh cosh tanh arcsinh arctanh floor ceil sign I"
)
# autograd's slopes of these are not numbers outside their domains, even where `where` discards the result.
_CONFINED = ("arcsin", "arccos", "arccosh")


def _log(x: Numbers, base: Numbers = None) -> Numbers:
    if base is None:
        return np.log(x)
    return np.log(x) / np.log(base)


def _logic(function: Callable[..., Numbers], *operands: Numbers) -> Numbers:
    """Return 1 or 0, where any operand but zero is true."""
    return 1.0 * function(*map(untraced, operands))


def _sd(values: Numbers) -> Numbers:
    departures = values - values.mean(axis=0, keepdims=True)
    return np.sqrt((departures**2).sum(axis=0, keepdims=True) / (len(values) - 1))


# The language's own versions of the last five look out for gaps, which a parameter never has, or lack a slope.
ELEMENTWISE: dict[str, Callable[..., Numbers]] = {name: FUNCTIONS[name].compute for name in _SMOOTH.split()} | {
    **{name: partial(by_differences, FUNCTIONS[name].compute) for name in _CONFINED},
    "log": _log,
    "inv_logit": inverse_logit,
    "where": where,
    "power": power,
    "sqrt": square_root,
}
# Functions of all the levels of an indexed quantity, which is (level, point).
SUMMARIES: dict[str, Callable[[Numbers], Numbers]] = {
    "mean": lambda values: values.mean(axis=0, keepdims=True),
    "sum": lambda values: values.sum(axis=0, keepdims=True),
    "min": lambda values: values.min(axis=0, keepdims=True),
    "max": lambda values: values.max(axis=0, keepdims=True),
    "sd": _sd,
}
PREFIXES: dict[str, Callable[[Numbers], Numbers]] = {
    "+": ELEMENTWISE["I"],
    "-": operator.neg,
    **dict.fromkeys(["not", "!", "~"], partial(_logic, np.logical_not)),
}

_INFIXES: dict[str, Callable[[Numbers, Numbers], Numbers]] = {
    **derivatives.ARITHMETIC,
    "%": operators.ARITHMETIC["%"],
    **dict.fromkeys(["^", "**"], power),
    **dict.fromkeys(["and", "&", "&&"], partial(_logic, np.logical_and)),
    **dict.fromkeys(["or", "|", "||"], partial(_logic, np.logical_or)),
}
SIGNS = [*_INFIXES, *operators.COMPARISONS]
# The signs and the functions whose results jump.
JUMPING = {*operators.COMPARISONS, "%", "floor", "ceil", "sign"}


def chained(signs: tuple[str, ...]) -> Callable[..., Numbers]:
    """Return the function that joins operands by these signs. A comparison gives 1 or 0."""
    if signs[0] in operators.COMPARISONS:
        return partial(_compare, signs)
    return partial(_combine, signs)


def is_product(function: Callable[..., Numbers]) -> bool:
    """Return whether a function is a chain that only multiplies."""
    return isinstance(function, partial) and function.func is _combine and set(function.args[0]) == {"*"}


def _combine(signs: tuple[str, ...], first: Numbers, *others: Numbers) -> Numbers:
    result = first
    for sign, operand in zip(signs, others, strict=True):
        result = _INFIXES[sign](result, operand)
    return result


def _compare(signs: tuple[str, ...], *operands: Numbers) -> Numbers:
    results = []
    for sign, (left, right) in zip(signs, pairwise(map(untraced, operands)), strict=True):
        results.append(operators.COMPARISONS[sign](left, right))
    return 1.0 * reduce(np.logical_and, results)
