"""The chance that a study reaches its goal, by sample size: simulate data, fit them, and count.

Kruschke (2015), "Doing Bayesian Data Analysis", chapter 13.
"""

import logging
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, TypeAdapter, WrapValidator, model_validator

from bayesfig.core import limits
from bayesfig.core.arrays import Generator, generator
from bayesfig.core.errors import UserError, within
from bayesfig.core.spec import FRACTION, Interval, Number, Spec, Text, listed
from bayesfig.data.dataset import TrueValue
from bayesfig.models.base import Problem
from bayesfig.models.proportion import ProportionProblem
from bayesfig.quantities import fitting
from bayesfig.quantities.fit import BoundModel
from bayesfig.quantities.simulation import given_by_parameter
from bayesfig.quantities.workspace import Workspace
from bayesfig.stats import distributions
from bayesfig.stats.distributions import DistributionText
from bayesfig.stats.summaries.marginal import Region
from bayesfig.studies.base import Row, Study
from bayesfig.studies.goal import Goal
from bayesfig.studies.planned_data import PlannedData
from bayesfig.text.labels import series

progress = logging.getLogger("bayesfig.progress")

MOST_GOALS = 6  # as many curves as can be told apart
# Before the study runs, this many data sets of the greatest size are tried, until one can be simulated and bound.
TRIALS = 20


def _value_or_distribution(given: Any, _: object) -> Any:
    """A union would report each of its members' complaints, so the one that is meant is chosen first."""
    is_named = isinstance(given, str) and not FRACTION.fullmatch(given)
    kind: Any = DistributionText if is_named else TrueValue
    return TypeAdapter(kind, config=Spec.model_config).validate_python(given)


Truth = Annotated[Number | list[Number] | str, WrapValidator(_value_or_distribution)]
Goals = Annotated[list[Goal], BeforeValidator(listed, json_schema_input_type=Goal | list[Goal])]


class Power(Study):
    """Simulates and fits many data sets of each size, and counts how often the interval reaches a goal."""

    kind: Literal["power"]
    parameter: Text | None = Field(None, description="The goal's parameter or derived quantity, if there are several.")
    goal: Goals = Field(min_length=1, max_length=MOST_GOALS, description="Such as `{above: 0}`, or a list of goals.")
    sizes: list[Annotated[int, Field(ge=1)]] = Field(min_length=1, description="The sample sizes: trials, or rows.")
    unit: Text | None = Field(None, description="A column, such as `subject`, whose levels `sizes` counts instead.")
    truth: dict[str, Truth] = Field(
        {}, description="By parameter: a value, or a distribution to draw one from. Others come from written priors."
    )
    simulations: int = Field(400, ge=20, description="Data sets of each size.")
    interval: Interval | None = Field(None, description="Overrides the config's `interval`.")
    ess: int = Field(2000, ge=400, le=limits.DRAWS // 5, description="The bulk ESS of each fit.")
    shard_size: int = Field(200, ge=1, description="Fits in one job.")

    figure_kind: ClassVar[str] = "power"
    table_kind: ClassVar[str] = "power"
    uses_interval: ClassVar[bool] = True

    @model_validator(mode="after")
    def _is_in_range(self) -> Self:
        if self.parameters is not None:
            raise UserError("a goal is about one quantity; name it as `parameter`", "parameters")
        if len(set(self.sizes)) < len(self.sizes):
            raise UserError("a size is listed twice", "sizes")
        limits.enforce(self.tasks, limits.FITS, "fits", "simulations")
        return self

    @property
    def tasks(self) -> int:
        """The number of fits."""
        return len(self.sizes) * self.simulations

    def names(self, workspace: Workspace) -> list[str]:
        """Return the name of the one quantity that the goal is about."""
        return [workspace.model(self.model).select_one(self.parameter)]

    def planned(self, workspace: Workspace) -> PlannedData:
        """Return what simulates its data."""
        return PlannedData(workspace, self.model, self.unit)

    def left_to_priors(self, workspace: Workspace) -> list[str]:
        """Return the parameters, other than pooled effects, whose true values are drawn from the model's priors."""
        planned = self.planned(workspace)
        source = planned.source(max(self.sizes))
        # A distribution's median stands for its draws, which could lie outside the parameter's range.
        typical: dict[str, Any] = planned.data_set.truth | self.truth
        for key, value in typical.items():
            if isinstance(value, str):
                typical[key] = float(distributions.parse(value).quantile(0.5))
        with within("truth"):
            given = given_by_parameter(typical, source)
        names = [parameter.name for parameter in source.free_parameters]
        return [name for name in names if name in source.priors and name not in given]

    def check(self, workspace: Workspace) -> None:
        """Refuse a model that cannot simulate, and a truth that would come from a prior that nobody chose."""
        with within("model"):
            fitting.require_posterior(self.model, workspace.models[self.model])
        planned = self.planned(workspace)
        largest = max(self.sizes)
        planned.check(largest)
        [name] = self.names(workspace)
        source = planned.source(largest)
        unchosen = {*source.default_priors, *source.flat_priors}
        lacking = [f"'{each}'" for each in self.left_to_priors(workspace) if each in unchosen]
        if lacking:
            raise UserError(
                f"give the true value of {series(lacking)}, or a distribution: a default or flat prior is no guide to "
                "what the data will be",
                "truth",
            )
        for trial in reversed(range(TRIALS)):
            rng = generator(0, trial)
            try:
                problem, _ = planned.simulated(largest, self._drawn_truth(planned, largest, rng), rng)
                self._bound(workspace, problem).select([name])
                return
            except UserError as error:
                if not trial:
                    raise UserError(
                        f"none of {TRIALS} simulated data sets of size {largest:,} can be fitted: {error}"
                    ) from None

    def _drawn_truth(self, planned: PlannedData, size: int, rng: Generator) -> dict[str, Any]:
        """Return `truth` with values in place of its distributions, each cut to its parameter's range."""
        truth: dict[str, Any] = dict(self.truth)
        named = {key: value for key, value in sorted(truth.items()) if isinstance(value, str)}
        if not named:
            return truth
        parameters = planned.source(size).free_parameters
        for key, text in named.items():
            del truth[key]
            for parameter in parameters:
                if key in (parameter.name, parameter.variable):
                    with within("truth", key):
                        distribution = distributions.parse(text).within(*parameter.bounds)
                    truth.setdefault(parameter.name, float(distribution.draw(rng, 1)[0]))
        return truth

    def _bound(self, workspace: Workspace, problem: Problem) -> BoundModel:
        declared = workspace.model(self.model)
        return BoundModel(self.model, declared.model, problem, declared.column_labels, tables=declared.tables)

    def run(self, name: str, task: int, workspace: Workspace) -> list[Row]:
        """Simulate and fit one data set, and return its row."""
        return next(self.run_all(name, range(task, task + 1), workspace))

    def run_all(self, name: str, tasks: range, workspace: Workspace) -> Iterator[list[Row]]:
        """Yield the row of each fit. One that fails has no interval, reaches no goal, and gives the reason."""
        planned = self.planned(workspace)
        [quantity] = self.names(workspace)
        by_counts: dict[tuple[int, int], Region] = {}  # A proportion meets the same few counts again and again.
        for task in tasks:
            position, simulation = divmod(task, self.simulations)
            size = self.sizes[position]
            rng = generator(workspace.seed, "power", name, size, simulation)
            row: Row = {"size": size, "simulation": simulation + 1, "truth": None, "lower": None, "upper": None}
            row |= dict.fromkeys(self.goal_columns, 0) | {"failure": ""}
            try:
                problem, truth = planned.simulated(size, self._drawn_truth(planned, size, rng), rng)
                row["truth"] = truth.get(quantity)
                if isinstance(problem, ProportionProblem):
                    counts = problem.successes, problem.trials
                    if counts not in by_counts:
                        own = generator(workspace.seed, "power", name, "counts", *counts)
                        by_counts[counts] = self._interval(quantity, problem, workspace, own)
                    region = by_counts[counts]
                else:
                    region = self._interval(quantity, problem, workspace, rng)
            except UserError as error:
                progress.info(f"simulation {simulation + 1} of size {size} failed: {error}")
                row["failure"] = str(error)
            else:
                row |= {"lower": region.lower, "upper": region.upper}
                for column, goal in zip(self.goal_columns, self.goal, strict=True):
                    row[column] = int(goal.is_reached(region))
            yield [row]

    @property
    def goal_columns(self) -> list[str]:
        """The column of the study's CSV that says, for each goal, whether a fit reached it."""
        return [f"goal_{number}" for number in range(1, len(self.goal) + 1)]

    def _interval(self, quantity: str, problem: Problem, workspace: Workspace, rng: Generator) -> Region:
        bound = self._bound(workspace, problem)
        bound.select([quantity])  # A small sample may lack a level, and so its coefficient.
        model = fitting.with_effort(bound.model, self.ess)
        if quantity not in problem.names:
            model = model.model_copy(update={"derived": bound.model.derived})
        draws = fitting.fit(model, problem, rng, bound.tables)
        return draws.marginal(quantity).interval(self.interval or workspace.interval)
