"""A group term in "~" notation. Group j has the effects u, which multiply the columns z."""

from dataclasses import dataclass
from itertools import groupby

from bayesfig.models.notation import Node, prior_node
from bayesfig.models.regression.terms.covariance import Covariance
from bayesfig.models.regression.terms.fixed import INTERCEPT
from bayesfig.models.regression.terms.pooled import STANDARD_NORMAL
from bayesfig.stats.summaries import Exact
from bayesfig.text.labels import series
from bayesfig.text.language import _
from bayesfig.text.names import Names


@dataclass(frozen=True)
class GroupNotation:
    """The statements of one term, which varies by `group`. `mark` tells its symbols from other terms'.

    `terms` gives the columns of each term before the bar, and `at_centre` names the parameters whose priors are stated
    at the columns' centre. A tilde then marks the effects and the columns, as it does among the fixed effects.
    """

    group: str
    mark: str
    terms: dict[str, list[int]]
    covariance: Covariance
    at_centre: list[str]
    names: Names

    @property
    def _group_label(self) -> str:
        return self.names.grouping(self.group)

    def independent(self) -> list[Node]:
        """Return a normal node, under its sd, for each run of columns."""
        nodes = []
        for term, columns in self._runs():
            index = self._index(columns)
            summand = f"u_{{{_subscript(index, 'j[i]')}}}"
            meaning = self._group_label
            if term != INTERCEPT:
                summand += f" z_{{{_subscript(index, 'i')}}}"
                meaning = _("{term} by {group}", term=self.names.coefficient(term), group=self._group_label)
            sd = self._sd(term, columns)
            symbol = f"u_{{{_subscript(index, 'j')}}}"
            glyph = Exact(STANDARD_NORMAL)
            arguments = f"(0, {sd.symbol})"
            nodes.append(Node(symbol, meaning, "Normal", arguments, glyph, (sd,), summand, repeated=True))
        return nodes

    def correlated(self) -> Node:
        """Return one multivariate normal node, under its sds and its correlation matrix."""
        parents = [self._sd(term, columns) for term, columns in self._runs()]
        matrix = _marked("R", self.mark)
        prior = self.covariance.priors[self.covariance.correlations[0]]
        parents.append(prior_node(matrix, _("correlations by {group}", group=self._group_label), prior))

        effects = r"\mathbf{u}"
        columns = r"\mathbf{z}"
        meaning = _("{term} by {group}", term=series(map(self.names.coefficient, self.terms)), group=self._group_label)
        if self.at_centre:
            effects = r"\tilde{\mathbf{u}}"
            columns = r"\tilde{\mathbf{z}}"
        sds = _marked(r"\tau", self.mark)
        arguments = rf"(0, \mathrm{{diag}}({sds})\,{matrix}\,\mathrm{{diag}}({sds}))"
        symbol = _marked(effects, _subscript(self.mark, "j"))
        summand = _marked(effects, _subscript(self.mark, "j[i]"))
        summand += r" \cdot " + _marked(columns, _subscript(self.mark, "i"))
        glyph = Exact(STANDARD_NORMAL)
        return Node(symbol, meaning, "MVNormal", arguments, glyph, tuple(parents), summand, repeated=True)

    def _runs(self) -> list[tuple[str, list[int]]]:
        """Return each run of a term's columns whose sds share a prior, with the term's name."""
        statements = [(self.covariance.priors[name], name in self.at_centre) for name in self.covariance.sds]
        runs = []
        for term, columns in self.terms.items():
            runs += [(term, list(run)) for _, run in groupby(columns, key=statements.__getitem__)]
        return runs

    def _index(self, columns: list[int]) -> str:
        """Return the term's mark, and the numbers of these columns if it has several."""
        if len(self.covariance.sds) == 1:
            return self.mark
        first = int(INTERCEPT not in self.terms)
        numbers = str(first + columns[0])
        if len(columns) > 1:
            numbers += rf"\!:\!{first + columns[-1]}"
        return _subscript(self.mark, numbers)

    def _sd(self, term: str, columns: list[int]) -> Node:
        name = self.covariance.sds[columns[0]]
        meaning = _("sd of {term} by {group}", term=self.names.coefficient(term), group=self._group_label)
        if len(columns) == 1:
            meaning = self.names.meaning(name, meaning)
        if name in self.at_centre:
            meaning = _("{term} at the predictors' centre", term=meaning)
        return prior_node(_marked(r"\tau", self._index(columns)), meaning, self.covariance.priors[name])


def _subscript(*parts: str) -> str:
    return ",".join(part for part in parts if part)


def _marked(symbol: str, subscript: str) -> str:
    if not subscript:
        return symbol
    return f"{symbol}_{{{subscript}}}"
