"""A log density in the user's own Python file."""

from collections.abc import Callable, Iterable
from copy import copy
from math import inf
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bayesfig.core import limits, user_code
from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError, require
from bayesfig.core.spec import File, Text, Texts, as_mapping
from bayesfig.data.table import Table
from bayesfig.inference import grid
from bayesfig.inference.bounded_density import BoundedDensity
from bayesfig.inference.bounds import Bounds
from bayesfig.models.base import Model, Problem
from bayesfig.models.notation import Node, prior_node, symbol_for
from bayesfig.models.stand_ins import Levels, with_stand_in
from bayesfig.stats import distributions
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.draws import Parameter
from bayesfig.text.labels import literal

# The user's functions take these by keyword, so no parameter can have such a name.
RESERVED_NAMES = ("data", "rng")
# A vectorized function is so much cheaper that its search for modes can have more starts than the usual.
VECTORIZED_STARTS = 32


def _bounds_as_prior(given: Any) -> Any:
    if not isinstance(given, list):
        return given
    if len(given) != 2 or not all(isinstance(end, int | float | None) for end in given):
        raise UserError("give bounds as [lower, upper], with null for an open end")
    lower, upper = given
    if lower is None:
        lower = -inf
    if upper is None:
        upper = inf
    return str(Distribution("flat", (), lower, upper))


def _is_bounds(text: str) -> bool:
    return text.startswith("flat")


def _not_fixed(text: str) -> str:
    prior = distributions.parse_prior(text)
    if not isinstance(prior, Distribution):
        raise UserError("give bounds or a prior; a constant belongs in the Python file")
    if _is_bounds(text):  # Bounds are not to be mistaken for a uniform prior.
        return text
    return str(prior)


BoundsOrPrior = Annotated[
    str, AfterValidator(_not_fixed), BeforeValidator(_bounds_as_prior, json_schema_input_type=str | list[float | None])
]


class Custom(Model):
    """Your function takes each parameter by name, and `data` if the model has any, and returns a log density."""

    kind: Literal["custom"]
    file: File = Field(description="The Python file, relative to the config. Editing it refits.")
    function: str = Field("log_density", description="The function's name.")
    parameters: Annotated[dict[str, BoundsOrPrior], BeforeValidator(as_mapping)] = Field(
        min_length=1, description="For each, `[lower, upper]`, or a prior that is added to your density."
    )
    vectorized: bool = Field(False, description="Pass arrays of points, and expect an array back. Much faster.")
    columns: Texts | None = Field(None, description="The columns of `data` that it reads; by default all.")
    missing: Literal["error", "drop"] = Field("error", description="What to do with a row that has a gap.")
    simulator: str | None = Field(None, description="A function that also takes `rng`, and returns a new `outcome`.")
    outcome: Text | None = Field(None, description="The column that `simulator` replicates.")
    method: Literal["grid", "emcee", "quadratic", "metropolis"] = Field(
        "emcee", description="A grid takes up to three parameters."
    )
    points: int | None = Field(None, ge=2, description="An even grid of this many points a side, between the bounds.")

    ordered_keys = ("parameters", "derived")

    @property
    def declared_parameters(self) -> list[str]:
        """The parameters in the order in which the config lists them."""
        return list(self.parameters)

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        limits.enforce(len(self.parameters), limits.CUSTOM_PARAMETERS, "parameters", "parameters")
        for name in RESERVED_NAMES:
            if name in self.parameters:
                raise UserError(f"'{name}' is taken; give the parameter another name", "parameters", name)
        if self.method == "grid" and len(self.parameters) not in grid.POINTS:
            raise UserError("a grid takes up to three parameters; use emcee", "method")
        if self.points:
            bounds = [distributions.parse(text).bounds for text in self.parameters.values()]
            if self.method != "grid" or not np.isfinite(bounds).all():
                raise UserError("`points` needs `method: grid`, and two bounds on every parameter", "points")
            limits.enforce(self.points ** len(self.parameters), limits.GRID_POINTS, "grid points", "points")
        if bool(self.simulator) != bool(self.outcome and self.data):
            raise UserError("`simulator` goes with `outcome` and `data`")
        return self

    @property
    def grid_points(self) -> int | None:
        """The points of an even grid, if the config asks for one."""
        return self.points

    @property
    def predicts(self) -> bool:
        """Whether it has a simulator."""
        return bool(self.simulator)

    def bind(self, data: Table | None) -> Problem:
        """Return the model with its data. The user's file is not run yet."""
        return CustomProblem(self, data)

    def bind_to_design(self, design: Table, outcomes: list[str] | None, levels: Levels) -> Problem:
        """Return the model at rows that may lack its outcome."""
        if self.outcome is None:
            raise UserError("to simulate a data set, the model needs a `simulator` and an `outcome`")
        if self.outcome not in design.names:
            design = with_stand_in(design, self.outcome, {}, None)
        return self.bind(design)


class CustomProblem(Problem):
    """The user's density with its priors and data. The parameters are in alphabetical order."""

    def __init__(self, model: Custom, table: Table | None) -> None:
        self.model = model
        self.distributions = {name: distributions.parse(model.parameters[name]) for name in sorted(model.parameters)}
        self.parameters = [Parameter(name, prior.bounds) for name, prior in self.distributions.items()]
        self.priors = {name: str(prior) for name, prior in self.distributions.items()}
        self.flat_priors = [name for name, text in model.parameters.items() if _is_bounds(text)]
        self.data: dict[str, Array] | None = None
        if table is not None:
            self._read(table)

    def _read(self, table: Table) -> None:
        model = self.model
        names = list(model.columns or table.names)
        if model.outcome and model.outcome not in names:
            names.append(model.outcome)
        for name in names:
            require("column", name, table.names)
        used = table.complete(names, drop=model.missing == "drop")
        self.data = {name: used.values(name).to_numpy() for name in names}
        self.row_numbers = used.row_numbers
        self.rows_dropped = used.rows_dropped
        self.notes = tuple(used.notes(names))
        if model.outcome:
            self.outcome = model.outcome
            self.observed = self.data[model.outcome]

    def _arguments(self, values: Iterable) -> dict[str, Any]:
        """Return the keywords for one of the user's functions, given each parameter's value or array of values."""
        arguments: dict[str, Any] = dict(zip(self.distributions, values, strict=True))
        if self.data is not None:
            arguments["data"] = self.data
        return arguments

    def log_prior(self, values: Array) -> Array | None:
        """Return the log density of the prior as (draw,), or None if the user's function may hold part of it."""
        if self.flat_priors:
            return None
        return self._log_prior(values[:, : len(self.parameters)])

    def _log_prior(self, points: Array) -> Array:
        each = [prior.log_density(values) for prior, values in zip(self.distributions.values(), points.T, strict=True)]
        return np.sum(each, axis=0)

    def bounded_density(self) -> BoundedDensity:
        """Run the user's file, and return its density with the declared priors added."""
        [function] = user_code.functions(self.model.file, self.model.function)
        users_density = _UsersDensity(self.model, lambda values: function(**self._arguments(values)))

        def log_density(points: Array) -> Array:
            total = self._log_prior(points)
            possible = total > -inf
            total[possible] += users_density(points[possible])
            return total

        bounds = Bounds([parameter.bounds for parameter in self.parameters])
        if self.model.vectorized:
            return BoundedDensity(log_density, bounds, VECTORIZED_STARTS, self._draw_proper_priors)
        return BoundedDensity(log_density, bounds, draw_prior=self._draw_proper_priors)

    def _draw_proper_priors(self, count: int, rng: Generator) -> Array:
        """Return draws as (draw, parameter), with NaN for each parameter whose prior is improper."""
        draws = np.full((count, len(self.distributions)), np.nan)
        for index, prior in enumerate(self.distributions.values()):
            if prior.proper:
                draws[:, index] = prior.draw(rng, count)
        return draws

    def draw_prior(self, count: int, rng: Generator) -> Array | None:
        """Return draws as (draw, parameter), or None if bounds alone leave a prior inside the user's function."""
        if self.flat_priors:
            return None
        return self._draw_proper_priors(count, rng)

    @property
    def has_data(self) -> bool:
        """True, as the user's file may hold the data itself."""
        return True

    def log_prior_and_likelihood(self, values: Array) -> tuple[Array, Array]:
        """Return the declared priors' log density, and what the user's function returns, each as (draw,)."""
        log_prior = self._log_prior(values)
        return log_prior, self.bounded_density().log_density(values) - log_prior

    def replicate(self, values: Array, rows: Array, rng: Generator) -> Array:
        """Return the simulator's outcomes for these rows, as (draw, row)."""
        assert self.model.simulator and self.observed is not None
        [simulator] = user_code.functions(self.model.file, self.model.simulator)
        replicates = []
        for point in values[:, : len(self.parameters)]:
            outcomes = np.asarray(simulator(rng=rng, **self._arguments(point)))
            if outcomes.shape != self.observed.shape:
                raise UserError(f"{self.model.simulator} must return one value for each row of the data", "simulator")
            replicates.append(outcomes[rows])
        return np.array(replicates)

    def given(self, observed: Array) -> Problem:
        """Return the same model and predictors, with other outcomes."""
        assert self.data is not None
        other = copy(self)
        other.observed = observed
        other.data = self.data | {self.outcome: observed}
        return other

    def notation(self) -> Node:
        """Return the user's function, with each parameter's prior above it."""
        priors = []
        for number, (name, prior) in enumerate(self.distributions.items(), 1):
            priors.append(prior_node(symbol_for(name, rf"\theta_{{{number}}}"), literal(name), prior))
        symbols = ", ".join(node.symbol for node in priors)
        return Node("y", literal(self.model.function), "Custom", f"({symbols})", parents=tuple(priors))


def _is_numerical(error: UserError) -> bool:
    """Return whether the user's code raised where NumPy's arithmetic would have given inf or NaN."""
    cause = error.__cause__
    if isinstance(cause, ArithmeticError | np.linalg.LinAlgError):
        return True
    # These are the words of the math module, before and since Python 3.14, and of SciPy's checks of its input.
    phrases = ("math domain error", "expected a ", "infs or NaNs", "positive semidefinite", "positive definite")
    return isinstance(cause, ValueError) and any(phrase in str(cause) for phrase in phrases)


class _UsersDensity:
    """The user's function, on points (point, parameter). A point at which its arithmetic fails is impossible."""

    def __init__(self, model: Custom, call: Callable[[Iterable], Any]) -> None:
        self.model = model
        self.call = call

    def __call__(self, points: Array) -> Array:
        if not len(points):
            return np.empty(0)
        if self.model.vectorized:
            return self._at_many(points)
        return self._checked([self._at_one(point) for point in points.tolist()], len(points))

    def _at_one(self, point: list[float]) -> Any:
        try:
            value = self.call(point)
        except UserError as error:
            if _is_numerical(error):
                return -inf
            raise
        if isinstance(value, complex):  # Plain Python gives this for a fractional power of a negative number.
            return -inf
        return value

    def _at_many(self, points: Array) -> Array:
        try:
            return self._checked(self.call(points.T.copy()), len(points))
        except UserError as error:
            if not _is_numerical(error):
                raise
        if len(points) == 1:
            return np.array([-inf])
        # One singular matrix fails a whole batch, so halve it until that point is alone.
        return np.concatenate([self._at_many(half) for half in np.array_split(points, 2)])

    def _checked(self, result: Any, count: int) -> Array:
        problem = UserError(f"{self.model.function} must return one number for each point; is a sum missing?", "file")
        try:
            values = np.asarray(result)
        except ValueError:  # Its lengths differ.
            raise problem from None
        if values.shape != (count,) or values.dtype.kind not in "fi":
            raise problem
        return values
