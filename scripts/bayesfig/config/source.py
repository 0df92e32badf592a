"""The config's text: read as YAML 1.2, with the line of every key."""

import re
import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from bayesfig.core.errors import Place, UserError

# Aliases can make a short file stand for any number of values, nested to any depth.
MOST_VALUES = 1_000_000
DEEPEST = 50
# Under these keys of a data set, each item is the text of a cell, so NULL is a word like any other.
KEYS_OF_CELLS = ("levels", "missing_values")


class _Int(int):
    """Keeps its spelling, for when it turns out to be a name or a label."""

    text: str

    def __str__(self) -> str:
        return self.text


class _Float(float):
    """Keeps its spelling, so that the names 2.1 and 2.10 differ."""

    text: str

    def __str__(self) -> str:
        return self.text


def _line(node: Node) -> int:
    return node.start_mark.line + 1


def _kind(node: Node) -> str:
    """Return the type that YAML gives a node, such as 'int' or 'str'."""
    return str(node.tag).rpartition(":")[2]


def _at_line(line: int, message: str) -> UserError:
    return UserError(f"line {line}: {message}")


def _lists_cells(place: Place) -> bool:
    """Whether a place is under one of `KEYS_OF_CELLS`, in a data set or in a sweep that varies a data set."""
    if len(place) > 2 and place[0] == "data":
        return place[2] in KEYS_OF_CELLS
    return any(str(part).split(".")[:2] == ["data", key] for part in place for key in KEYS_OF_CELLS)


class Source:
    """A config's text and its name. Once it is parsed, it can say where any key is written."""

    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.name = name
        self._nodes: dict[Place, tuple[Node, Node]] = {}  # each place's key and value
        self._visits = 0
        self._yaml = YAML(typ="safe", pure=True)

    def parse(self) -> Any:
        """Return the config as plain dictionaries, lists, numbers and text."""
        root = self._compose()
        if root is None:
            raise _at_line(1, "the config is empty")
        self._visits = 0
        return self._value(root, root, ())

    def _compose(self) -> Node | None:
        try:
            with warnings.catch_warnings(action="ignore"):  # Reusing an anchor's name is valid YAML.
                return self._yaml.compose(self.text)
        except MarkedYAMLError as error:
            raise _invalid(error) from None
        except RecursionError:
            raise _at_line(1, "the config is nested too deeply") from None
        # The library lets the last four through for an odd %YAML version, or an escape that is no character.
        except (YAMLError, AssertionError, KeyError, OverflowError, ValueError) as error:
            line = self.text.count("\n", 0, getattr(error, "position", 0)) + 1
            raise _at_line(line, f"this is not valid YAML: {str(error).splitlines()[0]}") from None

    def _count(self, node: Node, depth: int) -> None:
        self._visits += 1
        if self._visits > MOST_VALUES or depth > DEEPEST:
            raise _at_line(_line(node), "the config is too large, or refers to itself")

    def _value(self, key: Node, node: Node, place: Place) -> Any:
        self._nodes[place] = key, node
        self._count(key, len(place))
        if isinstance(node, ScalarNode):
            return self._scalar(node, place)
        assert isinstance(node, SequenceNode | MappingNode)
        if node.flow_style:
            self._refuse_split_call(node, place)
        if isinstance(node, SequenceNode):
            return self._sequence(node, place)
        return self._mapping(node, place)

    def _scalar(self, node: ScalarNode, place: Place) -> Any:
        kind = _kind(node)
        is_word = kind == "null" and node.value and _lists_cells(place)
        if is_word or kind not in ("null", "bool", "int", "float"):
            return _text(node)
        try:
            value = self._yaml.constructor.construct_object(node)
        except (ValueError, LookupError, YAMLError):
            raise UserError(f"'{node.value[:50]}' is not a {kind}", *place) from None
        if kind == "int":
            value = _Int(value)
            value.text = node.value
        if kind == "float":
            value = _Float(value)
            value.text = node.value
        return value

    def _sequence(self, node: SequenceNode, place: Place) -> list[Any]:
        values = [self._value(item, item, (*place, index)) for index, item in enumerate(node.value)]
        # A list of nothing but true and false names the levels True and False, however the cells spell them.
        if _lists_cells(place) and not all(isinstance(value, bool) for value in values):
            for index, item in enumerate(node.value):
                if isinstance(values[index], bool):
                    values[index] = item.value
        return values

    def _mapping(self, node: MappingNode, place: Place, merges: int = 0) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise _at_line(_line(key), "a key must be plain text. Quote text that starts with { or [")
            if key.value == "<<":
                merged = self._merged(value, place, merges + 1) | merged
        own: dict[str, Any] = {}
        for key, value in node.value:
            name = _text(key)
            if name in own:
                first = _line(self._nodes[(*place, name)][0])
                self._nodes[(*place, name)] = key, value
                raise UserError(f"'{name}' is already given on line {first}", *place, name)
            if name != "<<":
                own[name] = self._value(key, value, (*place, name))
        return merged | own

    def _merged(self, node: Node, place: Place, merges: int) -> dict[str, Any]:
        """Return the keys that `<<` brings in. Of several mappings, the earlier has the last word."""
        bases = [node]
        if isinstance(node, SequenceNode):
            bases = node.value
        merged: dict[str, Any] = {}
        for base in reversed(bases):
            self._count(base, merges)
            if not isinstance(base, MappingNode):
                raise UserError("only another mapping can be merged in", *place)
            merged |= self._mapping(base, place, merges)
        return merged

    def _refuse_split_call(self, node: Node, place: Place) -> None:
        items = node.value
        if isinstance(node, MappingNode):
            items = [value for _, value in node.value]
        for item in items:
            is_bare_text = isinstance(item, ScalarNode) and not item.style
            if not is_bare_text or item.value.count("(") <= item.value.count(")"):
                continue
            call = re.match(r".*?\)", self.text[item.start_mark.index :])
            written = call[0] if call else item.value
            raise UserError(
                f"inside {{ }} or [ ], YAML splits {written} at its comma. "
                "Put it in quotes, or use block style, with one entry on each line",
                *place,
            )

    def has(self, place: Place) -> bool:
        """Return whether the text gives this place."""
        return place in self._nodes

    def snippet(self, *place: str) -> str:
        """Return an entry as it is written, without its comment lines, under its section's key."""
        if place not in self._nodes:
            return ""
        key, value = self._nodes[place]
        indent = key.start_mark.column
        end = max(value.end_mark.index, key.end_mark.index)
        written = " " * indent + self.text[key.start_mark.index : end]
        lines = [f"{place[0]}:"]
        for line in written.rstrip().split("\n"):
            if not line.lstrip().startswith("#"):
                lines.append(f"  {line[indent:]}")
        return "\n".join(lines).rstrip()

    def where(self, wanted: Place) -> str:
        """Describe the nearest place that the text really has, by its line and its path of keys."""
        place: Place = ()
        path = ""
        for part in wanted:
            if (*place, part) not in self._nodes:
                continue
            place = (*place, part)
            if isinstance(part, int):
                path += f"[{part + 1}]"
            else:
                path += f".{part}"
        if not place:
            return self.name
        return f"{self.name}, line {_line(self._nodes[place][0])}, at {path.removeprefix('.')}"

    def explain(self, error: UserError) -> str:
        """Return a mistake's message, preceded by where it is."""
        if str(error).startswith("line "):
            return f"{self.where(error.place)}, {error}"
        return f"{self.where(error.place)}: {error}"


def _text(node: ScalarNode) -> str:
    """Return a scalar's text. JSON writes an emoji as two escapes, which YAML leaves as two halves."""
    try:
        return node.value.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        raise _at_line(_line(node), "an escape that starts with \\ud is only half of a character") from None


def _invalid(error: MarkedYAMLError) -> UserError:
    cause = str(error.problem)
    if error.context:
        cause += f" ({error.context})"
    if "\\t" in cause:
        hint = "Indent with spaces, not tabs"
    elif "flow" in cause and "got '['" in cause:
        hint = "Inside { } or [ ], put text that holds [ in quotes, or use block style, with one entry on each line"
    else:
        hint = "Check the indentation, and quote text that holds ': ' or starts with a sign such as ` or *"
    mark = error.problem_mark or error.context_mark
    return _at_line(mark.line + 1, f"this is not valid YAML: {cause}. {hint}")
