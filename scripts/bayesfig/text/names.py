"""The names that a reader sees for columns, their levels, and the design columns that are made of them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from bayesfig.text.labels import CATEGORICAL_CALL, JOINT_OF_INTERACTION, abbreviated, as_label, literal, runs
from bayesfig.text.language import N_, _
from bayesfig.text.numbers import SUPERSCRIPTS, as_written

TREATMENT_CONTRAST = re.compile(r"(?P<factor>.+?)\[T\.(?P<level>.*)\]")
# The columns of each other coding of a factor, and how they read. The last is of a factor that has no baseline.
CODINGS = {
    re.compile(r"(?P<factor>C\(.+\))\[S\.(?P<level>.*)\]"): N_("{factor}: {level} vs the mean"),
    re.compile(r"(?P<factor>C\(.+\))\[H\.(?P<level>.*)\]"): N_("{factor}: Helmert contrast at {level}"),
    re.compile(r"(?P<factor>C\(.+\))\[D\.(?P<level>.*)\]"): N_("{factor}: step at {level}"),
    re.compile(r"(?P<factor>[^()\[]+|(?:C|factor|as\.factor)\([^(),]+\))\[(?P<level>.*)\]"): "{factor} = {level}",
}
TREND = re.compile(r"(?P<factor>C\(.+\))\[(?:\.(?P<letter>[LQC])|\^(?P<degree>\d+))\]")
BASIS = re.compile(r"(?P<call>(?P<function>bs|cc|cr|cs|s|poly)\(.+\))(?:\[(?P<number>\d+)\])?")
CALL = re.compile(r"(?P<function>[\w.]+)\((?P<inside>[^(),]+)\)")
ARITHMETIC = re.compile(r"I\((?P<inside>.*)\)")
POWER = re.compile(r"I\((?P<column>\w+) ?(?:\*\*|\^) ?(?P<power>\d+)\)")
RESCALINGS = {
    "center": N_("{term}, centred"),
    "scale": N_("{term}, standardised"),
    "standardize": N_("{term}, standardised"),
}


def level_key(column: str, level: object) -> str:
    """Return the key under which a level's label is kept among those of the columns."""
    if isinstance(level, float):
        level = f"{level:.12g}"
    return f"{column}[{level}]"


@dataclass(frozen=True)
class Names:
    """The config's labels, and readable defaults for whatever has none. Every method returns a label.

    `labels` is by column and by `level_key`. A regression adds the baseline level of each factor, and the names of
    its design columns.
    """

    labels: Mapping[str, str] = field(default_factory=dict)
    parameters: Mapping[str, str] = field(default_factory=dict)
    baselines: Mapping[str, str] = field(default_factory=dict)
    design: Collection[str] = ()

    def column(self, name: str) -> str:
        """Return the label of a column, or of one that is wrapped in C()."""
        name = _unwrapped(name)
        if name in self.labels:
            return as_label(self.labels[name])
        return literal(name)

    def level(self, column: str, level: object) -> str:
        """Return the label of one of a column's values. Text from the data is never translated."""
        key = level_key(_unwrapped(column), level)
        if key in self.labels:
            return as_label(self.labels[key])
        if isinstance(level, float):
            return as_written(level)
        return literal(level)

    def setting(self, column: str, level: object) -> str:
        """Return a label such as "Sex = female". A centred column is 0 at its mean."""
        match = CALL.fullmatch(column)
        if match and match["function"] in RESCALINGS and level == "0":
            return f"{self.column(match['inside'])} = {_('mean')}"
        return f"{self._variable(column)} = {self.level(column, level)}"

    def grouping(self, name: str) -> str:
        """Return the label of what groups the rows: one column, or several that are joined by colons."""
        return ":".join(map(self.column, name.split(":")))

    def group(self, grouping: str, level: str) -> str:
        """Return the label of one group."""
        columns = grouping.split(":")
        levels = level.split(":", len(columns) - 1)
        return ":".join(map(self.level, columns, levels))

    def meaning(self, parameter: str, default: str) -> str:
        """Return the words that stand beside a parameter's symbol. A label that is only a symbol would add nothing."""
        label = as_label(self.parameters.get(parameter, ""))
        if all(is_maths for _text, is_maths in runs(label)):
            return default
        return label

    def coefficient(self, name: str, alone: bool = True) -> str:
        """Return a design column or a term in words, such as "(arm: high vs placebo) × dose".

        Unless it stands `alone`, a phrase is put in brackets.
        """
        parts = JOINT_OF_INTERACTION.split(name)
        if len(parts) == 1 and alone:
            return self._phrase(name) or self._variable(name)
        words = []
        for part in parts:
            if phrase := self._phrase(part):
                words.append(f"({phrase})")
            else:
                words.append(self._variable(part))
        return " × ".join(words)

    def is_labelled_number(self, name: str) -> bool:
        """Return whether a design column is a labelled column of numbers, or a function of one."""
        if match := CALL.fullmatch(name):
            return name in self.labels or match["inside"] in self.labels
        return name in self.labels and not name.endswith("]")

    def compared_factors(self, name: str) -> list[str]:
        """Return the factors whose baseline a design column's label names."""
        contrasts = map(TREATMENT_CONTRAST.fullmatch, JOINT_OF_INTERACTION.split(name))
        return [match["factor"] for match in contrasts if match and match["factor"] in self.baselines]

    def compared_levels(self, names: Collection[str]) -> tuple[str, list[str]] | None:
        """Return a factor and the labels of its levels, if each design column compares one with its baseline."""
        matches = [match for match in map(TREATMENT_CONTRAST.fullmatch, names) if match]
        factors = {match["factor"] for match in matches}
        if len(matches) < len(names) or len(factors) != 1 or any(map(JOINT_OF_INTERACTION.search, names)):
            return None
        [factor] = factors
        if factor not in self.baselines:
            return None
        return factor, [self.level(factor, match["level"]) for match in matches]

    def _phrase(self, part: str) -> str:
        """Return the words for one column of a factor or of a basis, and nothing for any other."""
        if part in self.labels and not part.endswith("]"):
            return ""
        match = TREATMENT_CONTRAST.fullmatch(part)
        if match and match["factor"] in self.baselines:
            factor = match["factor"]
            comparison = versus(self.level(factor, match["level"]), self.level(factor, self.baselines[factor]))
            return f"{self._variable(factor)}: {comparison}"
        if match := BASIS.fullmatch(part):
            return self._basis(match)
        if match := TREND.fullmatch(part):
            degree = match["degree"] or "LQC".index(match["letter"]) + 1
            return _("{term}, degree {number}", term=self.column(match["factor"]), number=degree)
        for pattern, phrase in CODINGS.items():
            if match := pattern.fullmatch(part):
                factor = match["factor"]
                return _(phrase, factor=self.column(factor), level=self.level(factor, match["level"]))
        if part.endswith(".linear") and part.startswith("s("):
            return _("{term}, linear part", term=self._argument(part.removesuffix(".linear")))
        match = CALL.fullmatch(part)
        if match and match["function"] in RESCALINGS:
            return _(RESCALINGS[match["function"]], term=self.column(match["inside"]))
        return ""

    def _basis(self, match: re.Match[str]) -> str:
        # A basis function's weight is not in the column's units, such as the "(kg)" of "Mass (kg)".
        term = re.sub(r"(?<=\w) \([^()]*\)$", "", self._argument(match["call"]))
        is_polynomial = match["function"] == "poly"
        if match["number"] is None and is_polynomial:
            return _("polynomial in {term}", term=term)
        if match["number"] is None:
            return _("spline of {term}", term=term)
        # The design counts some bases from 0, and a reader counts from 1.
        starts_at_zero = any(f"{match['call']}[0]" in name for name in self.design)
        number = int(match["number"]) + starts_at_zero
        if is_polynomial:
            return _("{term}, degree {number}", term=term, number=number)
        return _("{term}, spline weight {number}", term=term, number=number)

    def _argument(self, call: str) -> str:
        """Return the label of a call's first argument."""
        inside = abbreviated(call).partition("(")[2].removesuffix(")")
        return self._variable(inside.partition(", ")[0])

    def _variable(self, name: str) -> str:
        if name == "Intercept":
            return _("Intercept")
        name = _unwrapped(name)
        if name in self.labels:
            return self.column(name)
        if match := POWER.fullmatch(name):
            return self.column(match["column"]) + match["power"].translate(SUPERSCRIPTS)
        if match := ARITHMETIC.fullmatch(name):
            return self.column(match["inside"])
        if match := CALL.fullmatch(name):
            return f"{match['function']}({self.column(match['inside'])})"
        return literal(name)


UNLABELLED = Names()


def versus(level: str, reference: str) -> str:
    """Return the label of a comparison between two labels."""
    return _("{level} vs {reference}", level=level, reference=reference)


def _unwrapped(name: str) -> str:
    return CATEGORICAL_CALL.sub(r"\1", abbreviated(name))
