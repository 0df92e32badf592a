"""A model of statements, bound to its data."""

from collections import defaultdict
from copy import copy
from functools import cached_property

import numpy as np

from bayesfig.core.arrays import Array, Generator, some_draws
from bayesfig.core.errors import UserError, within
from bayesfig.core.expressions.printing import spell
from bayesfig.data.table import Table
from bayesfig.inference import grid
from bayesfig.inference.bounded_density import BoundedDensity
from bayesfig.inference.settings import Sampler
from bayesfig.inference.target import Target
from bayesfig.models.base import Problem
from bayesfig.models.joint import Joint
from bayesfig.models.notation import Node
from bayesfig.models.statements import binding, conjugacy, density, doubts, simulation, syntax
from bayesfig.models.statements.formulas import SEPARATOR
from bayesfig.models.statements.graph import Graph, Unknown
from bayesfig.models.statements.names import Names
from bayesfig.models.statements.notation.nodes import describe
from bayesfig.models.statements.notation.symbols import Symbol, symbols_of
from bayesfig.models.statements.options import StatementsOptions
from bayesfig.models.statements.prediction.problem import PredictingStatements, with_row_column
from bayesfig.models.statements.prediction.subjects import Subject
from bayesfig.models.statements.sampling import sampler, sites
from bayesfig.models.statements.sampling.standardised import Standardised
from bayesfig.models.statements.sampling.target import build_target
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.draws import Draws, Parameter
from bayesfig.text.labels import in_maths, literal
from bayesfig.text.names import Names as DisplayNames

# Each costs two gradients for each pooled parameter, and their average is steady by this many.
DRAWS_FOR_SITES = 64


class StatementsProblem(PredictingStatements):
    """Statements with their data. `parameters` holds those that are fitted, and then the defined quantities.

    Where several columns are observed, a row's likelihood is that of them all, and `observed` is the first one's.
    """

    def __init__(self, model: StatementsOptions, data: Table | None, *, is_observed: bool = True) -> None:
        statements = parsed(model)
        if data is None:
            names = Names(statements, [])
            table = Table({}, np.ones(1, int), "the model")
        else:
            names = Names(statements, data.names)
            table = data.complete(names.columns_read(), drop=model.missing == "drop")
            self.rows_dropped = table.rows_dropped
            self.notes = tuple(table.notes(names.columns_read()))
        graph = binding.bind(names, with_row_column(table, names), model.success, is_observed=is_observed)
        if is_observed:
            self.notes += tuple(doubts.notes(graph, names))
        if model.method == "grid" and graph.size not in grid.POINTS:
            raise UserError(f"a grid takes up to three parameters, and this has {graph.size:,}; use emcee", "method")

        self._is_swept = sampler.is_swept(graph)
        self.statement_names = names
        self._free = [member for unknown in graph.unknowns for member in unknown.members(unknown.bounds)]
        defined = [member for definition in graph.definitions for member in definition.members()]
        self.parameters = [*self._free, *defined]
        self.priors = _prior_texts(graph)
        flat = {unknown.name for unknown in graph.unknowns if not unknown.law.proper}
        self.flat_priors = [name for name in self.priors if name.partition("[")[0] in flat]
        self._set_graph(graph)
        if model.method == "exact" and is_observed and self.conjugate_posteriors() is None:
            raise UserError("only conjugate priors have an exact posterior; use grid or emcee", "method")
        if model.success is not None and not any(observation.success for observation in graph.observations):
            raise UserError("`success` is for a column that is observed as bernoulli(...)", "success")

    @property
    def free_parameters(self) -> list[Parameter]:
        """The parameters that have a "~" of their own."""
        return self._free

    def completed(self, free: Array) -> Array:
        """Return the fitted parameters, which are (draw, parameter), with the defined quantities after them."""
        if not self.graph.definitions:
            return free
        values = self.graph.unpack(free)
        return np.hstack([free, *(values[definition.name].T for definition in self.graph.definitions)])

    def notation(self) -> Node:
        """Return the model as a graph, with what is observed at its root."""
        return self.labelled_notation(DisplayNames())

    def labelled_notation(self, names: DisplayNames) -> Node:
        """Return the same, with these names in its meanings."""
        return describe(self.graph, self.statement_names, names)

    def symbol_label(self, name: str) -> str | None:
        """Return the symbol that the diagram has, followed by any level as it is written."""
        variable, bracket, level = name.partition("[")
        if variable not in self.statement_names.declared:
            return None
        tex = self._symbols[variable].tex()
        if tex == in_maths(variable):
            return None
        return f"${tex}${bracket}{literal(level)}"

    @cached_property
    def _symbols(self) -> dict[str, Symbol]:
        return symbols_of(self.statement_names)

    def level_label(self, vector: str, level: str, names: DisplayNames) -> str:
        """Return the label of a level, which has a part for each column that indexes the vector."""
        columns = next((each.columns for each in self.statement_names.statements if each.name == vector), ())
        if not columns:
            return literal(level)
        return SEPARATOR.join(map(names.level, columns, level.split(SEPARATOR, len(columns) - 1)))

    def on_one_scale(self, most: int) -> list[str]:
        """Return the slopes, or else the levels of one quantity, or else the scalars with the commonest range."""
        subjects = [Subject(self.graph, each.name, observation=each) for each in self.graph.observations]
        for subject in subjects:
            if 0 < len(subject.slopes) <= most:
                return subject.slopes
        pooled = [member for subject in subjects for member in subject.pooled]
        others = [member for subject in subjects for member in subject.members]
        for member in [*pooled, *others]:
            if len(member.levels) <= most:
                return [each.name for each in self.parameters if each.variable == member.name]
        by_range = defaultdict(list)
        for parameter in self._free:
            if parameter.level is None:
                by_range[parameter.bounds].append(parameter.name)
        return max(by_range.values(), key=len, default=[])[:most]

    def draw_prior(self, count: int, rng: Generator) -> Array | None:
        """Return draws from the prior as (draw, parameter), or None if it is improper."""
        free = density.draw_prior(self.graph, count, rng)
        if free is None:
            return None
        return self.completed(free)

    def conjugate_posteriors(self) -> list[Distribution] | None:
        """Return the posterior of each free parameter, if all are independent and their priors are conjugate."""
        return conjugacy.posteriors(self.graph)

    def bounded_density(self) -> BoundedDensity:
        """Return the plain log posterior, with the parameters' bounds."""
        return density.bounded_density(self.graph)

    def target(self, rng: Generator) -> Target:
        """Return the posterior in standard scores, with its modes."""
        return build_target(self.graph, rng)

    def sample(self, settings: Sampler, rng: Generator) -> Draws:
        """Return emcee's draws: of all the parameters at once, or in a large model level by level."""
        swept = None
        if self._is_swept:
            swept = sampler.sweep_levels(self.graph, self.parameters, settings, rng)
        return swept or super().sample(settings, rng)

    def log_prior(self, values: Array) -> Array:
        """Return the log density of the prior, as (draw,)."""
        return density.log_prior(self.graph, values)

    def joint(self, draws: Array, rng: Generator) -> Joint:
        """Return prior times likelihood in standard scores, whose sites are fitted to these draws."""
        standardised = sites.fitted(Standardised.of(self.graph), some_draws(draws, DRAWS_FOR_SITES), rng)
        return Joint(standardised.log_density, standardised.from_parameters)

    def possible_share(self, count: int, rng: Generator) -> tuple[float, int]:
        """Return the share of the written priors at which every argument is possible, and the draws it rests on."""
        return density.possible_share(self.graph, count, rng)

    def log_prior_and_likelihood(self, values: Array) -> tuple[Array, Array]:
        """Return the log prior without that of any pooled levels, and the log likelihood, each as (draw,)."""
        _, log_likelihood = super().log_prior_and_likelihood(values)
        unpooled = [each for each in self.graph.unknowns if each.members()[0].name in self.priors]
        return density.log_prior(self.graph, values, unpooled), log_likelihood

    def log_likelihood(self, values: Array, rows: Array) -> Array:
        """Return the log likelihood of all that is observed in each of these rows, as (draw, row)."""
        distinct, positions = np.unique(rows, return_inverse=True)
        part = self.graph.at_rows(distinct)
        total = np.zeros((len(distinct), len(values)))
        for observation, logs in zip(part.observations, density.log_likelihoods(part, values), strict=True):
            total[observation.rows] += logs
        return total[positions].T

    def replicate(self, values: Array, rows: Array, rng: Generator) -> Array:
        """Return new values of the outcome for these rows, in their own levels, as (draw, row)."""
        return density.draw(self._shown_at(rows), self.graph.unpack(values), len(values), rng).T

    def densities(self, values: Array, rows: Array, outcomes: Array) -> Array:
        """Return the density of each of these outcomes in these rows, in their own levels, as (draw, row, outcome)."""
        shown = self._shown_at(rows)
        distribution = shown.law.distribution(shown.evaluation(self.graph.unpack(values)))
        shape = (len(rows), len(values))
        return np.exp([distribution.log_density(np.full(shape, y)) for y in outcomes]).T

    def given(self, observed: Array) -> Problem:
        """Return the same priors and design, with other values of the outcome."""
        return self._with(simulation.observing(self.graph, self.shown.name, observed[self.shown.rows]))

    def simulated(self, truth: Array, rng: Generator) -> Problem:
        """Return the same priors and design, with every outcome drawn from one parameter vector, (1, parameter)."""
        return self._with(simulation.simulated(self.graph, truth, rng))

    def keeping(self, rows: Array) -> Problem:
        """Return the same parameters, priors and design, with only these rows observed."""
        return self._with(self.graph.at_rows(np.arange(self.rows)[rows]))

    def _with(self, graph: Graph) -> "StatementsProblem":
        other = copy(self)
        other._set_graph(graph)
        return other


def parsed(model: StatementsOptions) -> list[syntax.Statement]:
    """Return a model's statements as syntax."""
    statements = []
    for position, text in enumerate(model.statements):
        with within("statements", position):
            statements.append(syntax.parse(text, position))
    return statements


def _prior_text(unknown: Unknown) -> str:
    law = unknown.law
    if law.fixed:
        return str(law.fixed)
    if not unknown.cut_for:
        return spell(unknown.statement.right)
    low, high = unknown.bounds
    return f"{spell(unknown.statement.right)}, cut to between {low:g} and {high:g}"


def _prior_texts(graph: Graph) -> dict[str, str]:
    """Return each prior as it was used. One that is pooled is given once, under the name of its vector."""
    texts = {}
    for unknown in graph.unknowns:
        text = _prior_text(unknown)
        if unknown.levels is None or Subject(graph, unknown.name).is_pooled(unknown.name):
            texts[unknown.name] = text
        else:
            texts |= {member.name: text for member in unknown.members()}
    return texts
