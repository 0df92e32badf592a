"""Shorter forms of a model, for a diagram that would otherwise be larger than a page."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from bayesfig.figures.teaching.diagram_node import CAPTION_SIZE, PAGE_WIDTH, width_of
from bayesfig.models.notation import USE, Node, marked, pieces, unmarked
from bayesfig.text.language import _
from bayesfig.text.numbers import separated

MOST_TERMS = 10  # A longer sum is shown by its first terms and its last two.
MOST_NAMED = 6  # of the terms that one node stands for
WIDEST_FORMULA = 0.75 * PAGE_WIDTH  # This leaves room for a prior beside it.


def shortened(model: Node) -> Node:
    """Return a model in which the middle of any long sum of terms is replaced by dots."""
    return _rebuilt(model, _with_fewer_terms)


def abridgements(model: Node) -> Iterator[Node]:
    """Yield the model, and then ever shorter forms of it."""
    users = Counter(parent.symbol for node in model.walk() for parent in node.parents)
    shared = {symbol for symbol, count in users.items() if count > 1}
    size = 0
    for fewest in (None, 6, 4, 3, 2):
        merged = _rebuilt(model, partial(_merged, fewest=fewest, shared=shared)) if fewest else model
        if len(list(merged.walk())) != size:
            size = len(list(merged.walk()))
            yield _rebuilt(shortened(merged), _narrowed)
    # The levels of a categorical outcome all have the same terms, so two can stand for them.
    sums = list(merged.parents)
    terms = {tuple(term.meaning for term in each.parents) for each in sums}
    if len(sums) > 2 and len(terms) == 1 and sums[0].is_sum:
        yield shortened(replace(merged, parents=(sums[0], _dots(sums[1:-1]), sums[-1])))


def _rebuilt(model: Node, change: Callable[[Node], Node]) -> Node:
    """Return a model with each node changed, from the top down. A shared parent stays shared."""
    changed: dict[Node, Node] = {}
    for node in reversed(list(model.walk())):
        changed[node] = change(replace(node, parents=tuple(changed[parent] for parent in node.parents)))
    return changed[model]


def _with_fewer_terms(node: Node) -> Node:
    parents = list(node.parents)
    if node.symbol and not node.value and len(parents) > MOST_TERMS:
        parents[MOST_TERMS - 3 : -2] = [_dots(parents[MOST_TERMS - 3 : -2])]
    return replace(node, parents=tuple(parents))


def _narrowed(node: Node) -> Node:
    """Return a node whose formula fits a page: without the middle of its sum, or else with only what it uses."""
    if not (node.symbol and node.parents) or _fits(node.formula):
        return node
    parts = pieces(node.formula)
    for kept in range(min(len(parts) - 2, MOST_TERMS), 0, -1):
        left_out = "".join(parts[kept:-1])
        formula = "".join([*parts[:kept], r" + \cdots", parts[-1]])
        if left_out.count("(") == left_out.count(")") and _fits(formula):
            return replace(node, value=formula)
    title = rf"\mathrm{{{node.distribution}}}" if node.distribution else "f"
    uses = ", ".join(marked(position, parent.symbol) for position, parent in enumerate(node.parents))
    if not _fits(f"{title}({uses})"):
        uses = r"\ldots"
    return replace(node, value=f"{title}({uses})")


def _fits(formula: str) -> bool:
    return width_of(f"${unmarked(formula)}$", CAPTION_SIZE) <= WIDEST_FORMULA


def _dots(nodes: list[Node]) -> Node:
    return Node("", _("{count} more", count=len(nodes)), term=r"\cdots")


def _merged(node: Node, fewest: int, shared: set[str]) -> Node:
    """Return a node with one parent for each run of at least `fewest` priors of one kind that only it uses."""
    parents: list[Node] = []
    positions = []  # of the parent that stands for each of the former ones
    for kind, alike in groupby(node.parents, key=lambda parent: parent.symbol not in shared and _kind(parent)):
        run = list(alike)
        if kind and len(run) >= fewest and node.symbol:
            positions += [len(parents)] * len(run)
            parents.append(_as_one(run))
        else:
            positions += range(len(parents), len(parents) + len(run))
            parents += run
    value = USE.sub(lambda use: marked(positions[int(use["parent"])], use["tex"]), node.value)
    return replace(node, parents=tuple(parents), value=value)


def _kind(node: Node) -> str:
    """Return the distribution of a slope or an sd, and nothing for an intercept or a node that is not a plain prior."""
    if node.parents or node.value or node.repeated or node.term == node.symbol:
        return ""
    return node.distribution


def _as_one(run: list[Node]) -> Node:
    first, *middle, last = run
    symbol = ", ".join([first.symbol, *[r"\ldots"] * bool(middle), last.symbol])
    term = ""
    if first.term:
        term = " + ".join([first.term, *[r"\cdots"] * bool(middle), last.term])
    return replace(first, symbol=symbol, meaning=_meaning(run), arguments=_shared_arguments(run), term=term)


def _meaning(run: list[Node]) -> str:
    if not any(node.meaning for node in run):
        return _("{count} parameters", count=len(run))
    suffix = ""
    centred = _("{term}, centred", term="")
    if all(node.meaning.endswith(centred) for node in run):
        suffix = centred
    names = [node.meaning.removesuffix(suffix) for node in run]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 2 :] = [_("and {count} more", count=len(names) - MOST_NAMED + 2)]
    if suffix:
        return _("{terms}; all centred", terms=", ".join(names))
    return ", ".join(names)


def _shared_arguments(run: list[Node]) -> str:
    """Return the first arguments that all the nodes share, with dots for the rest."""
    if len({node.arguments for node in run}) == 1:
        return run[0].arguments
    shared = []
    for arguments in zip(*(node.arguments[1:].split(separated("", "")) for node in run), strict=False):
        if len(set(arguments)) > 1 or ")" in arguments[0]:
            break
        shared.append(arguments[0])
    return "(" + separated(*shared, r"\ldots") + ")"
