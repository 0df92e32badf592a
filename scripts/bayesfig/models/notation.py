"""A model in "~" notation. Symbols and formulas are TeX that both LaTeX and matplotlib can set."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import isfinite

from bayesfig.stats import summaries
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.summaries import Marginal
from bayesfig.text import latex
from bayesfig.text.labels import WORDS_IN_MATHS, in_maths
from bayesfig.text.language import ENGLISH, N_, _, current
from bayesfig.text.numbers import for_maths, separated

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK_NAMES.split(), strict=True))
# A place in a formula that uses one of its node's parents. No name or label holds these control characters.
USE = re.compile("\x01(?P<parent>[0-9]+)\x02(?P<tex>[^\x03]*)\x03")
LATEX_CHARACTERS = 60  # in a line of a right side, counting a Greek letter as one
# What stands between a distribution and the range that it is cut to.
ON = r"\ \mathrm{on}\ "
SMALL_WORDS = {N_("on"), N_("each"), N_("and"), N_("or"), N_("not"), N_("if"), N_("else")}
LOCAL_IN_MATHS = re.compile(
    WORDS_IN_MATHS.pattern + r"|\\mathrm\{(?P<word>\w+)\}|\\.|(?P<point>(?<=\d)\.(?=\d))|(?P<comma>, )"
)


@dataclass(frozen=True, eq=False)
class Node:
    """One statement about a symbol, with the statements about the symbols that it uses as its `parents`.

    With a distribution, it reads `symbol ~ distribution(arguments)`. With a value, it reads `link(symbol) = value`.
    With both, as for a mixture, it reads `symbol ~ value`. Otherwise `link(symbol)` is the sum of its parents' terms.
    Several nodes may share a parent. A root without a symbol only gathers the statements that no other uses.
    """

    symbol: str
    meaning: str = ""  # a label
    distribution: str = ""  # its title, such as "Normal"
    arguments: str = ""  # with their brackets, and perhaps with uses that are `marked`
    glyph: Marginal | None = None  # a small picture of the distribution
    parents: tuple["Node", ...] = field(default=(), repr=False)
    term: str = ""  # how it appears in a sum
    link: str = ""
    value: str = ""  # perhaps with uses that are `marked`
    stacked: str = ""  # the right side with its fractions built up, where that reads better than on one line
    repeated: bool = False  # whether it holds for each row or level
    name: str = ""  # a label, where the user named it and `meaning` says something else
    position: int = 0  # among the statements, if the user wrote them in an order

    def __post_init__(self) -> None:
        for part in ("arguments", "value", "stacked"):
            object.__setattr__(self, part, localised_maths(getattr(self, part)))

    @property
    def left(self) -> str:
        """The statement's left side."""
        if self.link:
            return rf"\mathrm{{{self.link}}}({self.symbol})"
        return self.symbol

    @property
    def relation(self) -> str:
        """The sign between the two sides."""
        if self.distribution:
            return r"\sim"
        return "="

    @property
    def right(self) -> str:
        """The statement's right side, on one line."""
        return unmarked(self.formula)

    @property
    def is_sum(self) -> bool:
        """Whether it is the sum of its parents' terms."""
        return bool(self.parents) and not (self.distribution or self.value)

    @property
    def formula(self) -> str:
        """The right side, with each use of a parent `marked`."""
        if self.value:
            return self.value
        if self.is_sum:
            terms = [_with_uses(parent.term, {position: parent}) for position, parent in enumerate(self.parents)]
            return " + ".join(terms)
        if not self.distribution:
            return "0"
        arguments = self.arguments
        if not USE.search(arguments):
            arguments = _with_uses(arguments, dict(enumerate(self.parents)))
        return rf"\mathrm{{{self.distribution}}}{arguments}"

    def walk(self) -> Iterator["Node"]:
        """Yield it and its ancestors from the data upwards, each once, and after every node that uses it."""
        users: Counter[Node] = Counter()
        waiting = [self]
        while waiting:
            parents = waiting.pop().parents
            waiting += [parent for parent in parents if parent not in users]
            users.update(parents)
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            users.subtract(node.parents)
            waiting += [parent for parent in reversed(node.parents) if not users[parent]]

    def statements(self) -> Iterator["Node"]:
        """Yield the statements as written, or from the data upwards. A known term, such as an offset, makes none."""
        for node in sorted(self.walk(), key=lambda node: node.position):
            if node.symbol and (node.distribution or node.value or node.parents):
                yield node


def marked(parent: int, tex: str) -> str:
    """Return a part of a formula, marked as a use of the parent at this position."""
    return f"\x01{parent}\x02{tex}\x03"


def unmarked(formula: str) -> str:
    """Return a formula as plain TeX."""
    return USE.sub(r"\g<tex>", formula)


def pieces(formula: str) -> list[str]:
    """Split a formula before each plus and minus that no brace and no tall bracket encloses."""
    found = [""]
    for piece in re.split(r"(?= [+-] )", formula):
        last = found[-1]
        if not last or open_groups(last) or last.count(r"\left(") > last.count(r"\right)"):
            found[-1] += piece
        else:
            found.append(piece)
    return found


def open_groups(tex: str) -> list[str]:
    """Return the character before each brace that is still open at the end of some TeX."""
    bare = re.sub(r"\\.", "  ", tex)
    groups = []
    for position, character in enumerate(bare):
        if character == "{":
            groups.append(bare[position - 1 : position])
        elif character == "}":
            groups.pop()
    return groups


def _with_uses(tex: str, parents: dict[int, Node]) -> str:
    """Mark each place where a parent's symbol stands. A term that spells its symbol otherwise is marked whole."""
    positions = {parent.symbol: position for position, parent in parents.items() if parent.symbol}
    symbols = "|".join(map(re.escape, sorted(positions, key=len, reverse=True)))
    pattern = rf"(?<![\\A-Za-z_^])(?:{symbols})(?![A-Za-z])"
    if positions and re.search(pattern, tex):
        return re.sub(pattern, lambda match: marked(positions[match[0]], match[0]), tex)
    if len(parents) == 1:
        return marked(next(iter(parents)), tex)
    return tex


def tex_number(value: float, digits: int = 6) -> str:
    """Return a number in TeX, with up to this many significant digits."""
    if value < 0:
        # In braces, the minus is set as a sign and not as a subtraction.
        return "{-}" + tex_number(-value, digits)
    if not isfinite(value):
        return r"\infty"
    if value < 1 and float(f"{value:.{digits}g}") != float(f"{value:.12g}"):
        digits = min(digits, 3)  # A fraction such as 1/30 is rounded in any case.
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    if exponent:
        return rf"{mantissa}{{\times}}10^{{{int(exponent)}}}"
    return mantissa


def tex_range(low: str, high: str) -> str:
    """Return the interval between two ends in TeX. It is open at an infinite one."""
    opening = "(" if low.endswith(r"\infty") else "["
    closing = ")" if high == r"\infty" else "]"
    return f"{opening}{low}, {high}{closing}"


def symbol_for(name: str, fallback: str) -> str:
    """Return the TeX for a name that is one Latin or Greek letter, however it is written, or else the fallback."""
    bare = name.strip("$").lstrip("\\")
    spelt_out = GREEK.get(bare, bare)
    if spelt_out in GREEK.values():
        return "\\" + spelt_out
    if len(bare) == 1 and bare.isascii() and bare.isalpha():
        return bare
    return fallback


def prior_node(symbol: str, meaning: str, prior: Distribution | float, term: str = "") -> Node:
    """Return the statement that gives a parameter its prior, or fixes it at a number."""
    if not isinstance(prior, Distribution):
        return Node(symbol, meaning, value=tex_number(prior), term=term)
    arguments = ""
    if prior.values:
        arguments += f"({_tex_list(prior.values)})"
    if isfinite(prior.lower) or isfinite(prior.upper):
        arguments += ON + tex_range(*map(tex_number, prior.bounds))
    glyph = None
    if prior.proper:
        glyph = summaries.of_distribution(prior)
    return Node(symbol, meaning, prior.title, arguments, glyph, term=term)


def as_latex(root: Node) -> str:
    """Return the statements as an `align*` environment, under a comment that names the packages that it needs."""
    body = aligned(root, latex.maths, lambda meaning: rf"\text{{{latex.label(meaning)}}}")
    lines = [latex.needs(body, "amsmath"), r"\begin{align*}", body, r"\end{align*}"]
    return "\n".join(lines) + "\n"


def aligned(root: Node, maths: Callable[[str], str], words: Callable[[str], str]) -> str:
    """Return the statements as the rows of an alignment, given how to write their maths and their meanings."""
    rows = []
    for node in root.statements():
        first, *rest = map(maths, _latex_lines(node.stacked or node.right))
        row = f"  {maths(node.left)} &{node.relation} {first}"
        if node.meaning:
            row += f" && {words(node.meaning)}"
        rows += [row, *(rf"  &\quad{line}" for line in rest)]
    return " \\\\\n".join(rows)


def _latex_lines(formula: str) -> list[str]:
    """Break a long sum into lines that leave room on a page for the meanings beside them."""
    first, *rest = pieces(formula)
    lines = [first]
    for piece in rest:
        visible = re.sub(r"\\(?:text|mathrm|tilde|,)|[{}_^]", "", lines[-1] + piece)
        if len(re.sub(r"\\[A-Za-z]+", "x", visible)) > LATEX_CHARACTERS:
            lines.append(piece)
        else:
            lines[-1] += piece
    return lines


def _tex_list(values: tuple[float, ...]) -> str:
    return ", ".join(tex_number(value) for value in values)


def localised_maths(tex: str) -> str:
    """Return TeX with the decimal mark and the small words of the language in force. Names in it stay as they are."""
    if current() is ENGLISH:
        return tex
    return LOCAL_IN_MATHS.sub(_localised_token, tex)


def _localised_token(token: re.Match[str]) -> str:
    if token["word"] in SMALL_WORDS:
        return in_maths(_(token["word"]))
    if token["point"]:
        return for_maths(current().decimal_mark)
    if token["comma"]:
        return separated("", "")
    return token[0]
