"""The statements as nodes of the notation, each joined to those that it uses."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from math import inf, isclose

from bayesfig.core.expressions import tree
from bayesfig.core.expressions.functions import FUNCTIONS, match_arguments, plain_name
from bayesfig.core.expressions.parser import PRODUCT, SUM
from bayesfig.core.expressions.printing import spell
from bayesfig.models.notation import ON, Node, prior_node, tex_number, tex_range, unmarked
from bayesfig.models.statements.formulas import ROW, Constant
from bayesfig.models.statements.graph import Graph, Observation, Random
from bayesfig.models.statements.laws import Law, Mixed, Single
from bayesfig.models.statements.names import Names, names_in
from bayesfig.models.statements.notation.maths import FRACTION, Maths, Writer, bracketed
from bayesfig.models.statements.notation.shapes import shape_of
from bayesfig.models.statements.notation.symbols import symbols_of
from bayesfig.models.statements.syntax import Statement
from bayesfig.text.language import _, ngettext
from bayesfig.text.names import Names as DisplayNames

SUMMARIES = {name for name, function in FUNCTIONS.items() if function.role == "summary"}


def describe(graph: Graph, names: Names, shown: DisplayNames) -> Node:
    """Return the model under a root that gathers what is observed, and whatever else no statement uses."""
    by_row = {*names.columns, *graph.by_row}
    for name in names.data:
        if any(used.name in by_row for used in _outside_summaries(names.declared[name].right)):
            by_row.add(name)
    symbols = symbols_of(names)
    randoms = {random.name: random for random in graph.randoms()}
    observed = {observation.name for observation in graph.observations}
    sizes = {step.name: step.size for step in graph.steps}

    nodes: dict[str, Node] = {}
    for statement in _in_order_of_use(graph, names):
        name = statement.name
        writer = Writer(symbols, set(nodes), by_row, observed, statement.columns)
        node = _random(randoms[name], writer) if statement.random else _definition(statement, writer)
        parents = tuple(nodes[used] for used in writer.used)
        meaning = _meaning(statement, randoms.get(name), sizes.get(name, 0), shown)
        label = shown.meaning(name, shown.column(name))
        repeated = bool(statement.indices) or name in by_row or name in observed
        nodes[name] = replace(
            node, parents=parents, meaning=meaning, name=label, repeated=repeated, position=statement.position
        )

    # A constant that was only needed for a prior's numbers is left out.
    in_order = sorted(names.statements, key=lambda statement: statement.name in names.declared)
    wanted = [nodes[statement.name] for statement in in_order if statement.name not in names.data]
    used = {parent for node in Node("", parents=tuple(wanted)).statements() for parent in node.parents}
    return Node("", parents=tuple(node for node in wanted if node not in used))


def _in_order_of_use(graph: Graph, names: Names) -> list[Statement]:
    """Return each statement after those that it uses, which include an outcome that is read as a predictor."""
    statements = names.declared | {each.name: each.statement for each in graph.observations}
    uses = {}
    for name, statement in statements.items():
        used = [each.name for each in names_in(statement.right) if each.name in names.declared]
        uses[name] = used + [each.name for each in _outside_summaries(statement.right) if each.name in statements]
    try:
        return [statements[name] for name in TopologicalSorter(uses).static_order()]
    except CycleError:  # A prior reads an outcome that depends on it, so that arrow is left out.
        return list(statements.values())


def _outside_summaries(node: tree.Node) -> list[tree.Name]:
    """Return the names that an expression reads row by row."""
    if isinstance(node, tree.Call) and plain_name(node.function) in SUMMARIES:
        return []
    if isinstance(node, tree.Name):
        return [node]
    return [name for child in node.children for name in _outside_summaries(child)]


def _meaning(statement: Statement, random: Random | None, size: int, shown: DisplayNames) -> str:
    """Return how often a statement is repeated, and how the words of an outcome are counted."""
    parts = []
    if isinstance(random, Observation):
        size = random.size
        if random.success not in (None, "1"):
            parts.append(_("1 is {outcome}", outcome=shown.level(random.name, random.success)))
        if random.categories:
            parts.append(
                _(
                    "1 is {first} and {count} is {last}",
                    first=shown.level(random.name, random.categories[0]),
                    count=len(random.categories),
                    last=shown.level(random.name, random.categories[-1]),
                )
            )
    if statement.indices and statement.columns != (ROW,):
        parts.insert(
            0,
            ngettext(
                "{count} level of {column}",
                "{count} levels of {column}",
                size,
                column=" × ".join(map(shown.column, statement.columns)),
            ),
        )
    elif statement.indices or isinstance(random, Observation):
        parts.insert(0, ngettext("{count} row", "{count} rows", size))
    return "; ".join(parts)


def _left(statement: Statement, writer: Writer) -> str:
    if statement.indices and statement.name in writer.symbols:
        return writer.symbols[statement.name].tex(*writer.subscripts)
    return replace(writer, declared=set()).number(statement.left).tex


def _definition(statement: Statement, writer: Writer) -> Node:
    value = writer.number(statement.right).tex
    stacked = replace(writer, stacks=True).number(statement.right).tex
    return Node(_left(statement, writer), link=statement.link, value=value, stacked=_if_stacked(stacked))


def _random(random: Random, writer: Writer) -> Node:
    symbol = _left(random.statement, writer)
    law = random.law
    if law.fixed:
        return prior_node(symbol, "", law.fixed)
    formula = _law(law, random.statement.right, writer).tex
    stacked = _law(law, random.statement.right, replace(writer, stacks=True)).tex
    title = law.form.title if isinstance(law, Single) else "Mixture"
    return Node(symbol, distribution=title, value=formula, stacked=_if_stacked(stacked), glyph=shape_of(random))


def _if_stacked(tex: str) -> str:
    return unmarked(tex) if FRACTION in tex else ""


def _law(law: Law, written: tree.Node, writer: Writer) -> Maths:
    """Return a distribution with its arguments, and with any range that it is cut to."""
    if isinstance(written, tree.Number):
        return Maths(rf"\delta_{{{tex_number(written.value)}}}")
    if isinstance(law, Mixed):
        return _mixture(law, written.children, writer)
    assert isinstance(law, Single)
    keys = list(law.form.constraints)
    given = {}
    if isinstance(written, tree.Call):
        if written.function != law.form.name:  # A flat prior with two ends is a uniform one.
            keys = []
        given = match_arguments(written, [*keys, "lower", "upper"], optional=("lower", "upper"))
    tex = rf"\mathrm{{{law.form.title}}}"
    if law.values:
        tex += bracketed(", ".join(writer.number(given[key]).tex for key in keys or given))
    if law.lower is None and law.upper is None:
        return Maths(tex)
    return Maths(tex + ON + _range(law, given, writer), SUM)


def _range(law: Single, given: dict[str, tree.Node], writer: Writer) -> str:
    own_low, own_high = law.example.support()
    if law.form.name in ("uniform", "binomial", "beta_binomial"):  # Their own ends follow their arguments.
        own_low, own_high = (0 if law.discrete else -inf), inf
    ends = []
    for key, end, own in (("lower", law.lower, max(own_low, law.form.lower)), ("upper", law.upper, own_high)):
        if end is None:
            ends.append(tex_number(own))
        elif isinstance(end, Constant):
            ends.append(tex_number(end.value))
        else:
            ends.append(writer.number(given[key]).tex)
    return tex_range(*ends)


def _mixture(law: Mixed, arguments: tuple[tree.Node, ...], writer: Writer) -> Maths:
    """Return the weighted sum of the components, over the sum of the weights unless that is plainly 1."""
    weights = []
    terms = []
    for weight, written, component in zip(arguments[::2], arguments[1::2], law.components, strict=True):
        weights.append(writer.number(weight))
        terms.append(writer.product(weights[-1], _law(component, written, writer)).tex)
    total = Maths(" + ".join(terms), SUM)
    if _sum_to_one(law, arguments[::2]):
        return total
    divisor = " + ".join(unmarked(weight.at_least(SUM)) for weight in weights)
    return Maths(f"{total.at_least(PRODUCT)}/{bracketed(divisor)}", PRODUCT)


def _sum_to_one(law: Mixed, weights: tuple[tree.Node, ...]) -> bool:
    """Return whether the weights are numbers that add up to 1, or one of them is written as 1 less the others."""
    numbers = [weight.value for weight in law.weights if isinstance(weight, Constant)]
    if len(numbers) == len(weights):
        return isclose(sum(numbers), 1)
    for position, weight in enumerate(weights):
        if isinstance(weight, tree.Chain) and set(weight.operators) == {"-"}:
            first, *taken = weight.operands
            others = weights[:position] + weights[position + 1 :]
            if spell(first) in ("1", "1.0") and sorted(map(spell, taken)) == sorted(map(spell, others)):
                return True
    return False
