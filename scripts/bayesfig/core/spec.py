"""What every declaration in the config shares."""

import os
import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from bayesfig.core.errors import UserError, require

FRACTION = re.compile(r"-?\d{1,100}/[1-9]\d{0,100}")
# The first keys matter only to the gallery, and the second only to how a figure or a table looks.
GALLERY_KEYS = {"heading", "intro", "note", "caption", "remark", "alt", "source", "expect", "default"}
APPEARANCE_KEYS = {"title", "labels", "xlabel", "ylabel", "xlim", "ylim", "theme", "size", "formats", "dpi"}
APPEARANCE_KEYS |= {"xscale", "yscale", "xticks", "yticks", "legend", "slides", "language", "legibility"}


def _as_text(value: Any) -> Any:
    if isinstance(value, int | float):
        return str(value)
    return value


def _as_number(value: Any) -> Any:
    if isinstance(value, str) and FRACTION.fullmatch(value):
        return float(Fraction(value))
    return value


def _safe_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w.-]{0,98}\w)?", name):
        raise UserError(f"'{name}' cannot name a file: use up to 100 letters and digits, with _ . or - between them")
    return name


class IncludedText(str):
    """Text from an included file. If it is a path, it is relative to that file's folder."""

    folder: str


def beside(folder: str, path: str) -> str:
    """Return a path that is relative to a folder as one from the working directory."""
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def _beside_config(path: Any, info: ValidationInfo) -> Any:
    """Return a path from the config as one from the working directory."""
    if isinstance(path, IncludedText):
        return beside(path.folder, path)
    if isinstance(path, str):
        context = info.context or {}
        return beside(context.get("folder", ""), path)
    return path


def existing_file(path: str) -> str:
    """Return the path, or refuse it and name the nearest if it leads to no file."""
    if not os.path.isfile(path):
        neighbours = [str(other) for other in Path(path).parent.glob("*") if other.is_file()]
        require("file", path, sorted(neighbours))
    return path


def _ascending(pair: list[float]) -> list[float]:
    if pair[0] >= pair[1]:
        raise UserError("give the lower end first, then the upper")
    return pair


def listed(value: Any) -> Any:
    """Let one item stand for a list of one."""
    if isinstance(value, list):
        return value
    return [value]


def as_mapping(entries: Any) -> Any:
    """Let a list of mappings stand for one. A job's spec keeps its `ordered_keys` in order in that way."""
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        return entries
    merged = {}
    for entry in entries:
        for name, value in entry.items():
            if name in merged:
                raise UserError(f"'{name}' is given twice")
            merged[name] = value
    return merged


Text = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | float | bool)]
Texts = Annotated[list[Text], BeforeValidator(listed, json_schema_input_type=Text | list[Text])]
Name = Annotated[Text, AfterValidator(_safe_name)]
Number = Annotated[float, BeforeValidator(_as_number, json_schema_input_type=float | str)]
Positive = Annotated[Number, Field(gt=0)]
Range = Annotated[list[Number], Field(min_length=2, max_length=2), AfterValidator(_ascending)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
File = Annotated[str, BeforeValidator(_beside_config), AfterValidator(existing_file)]


class Spec(BaseModel):
    """A declaration. It cannot be changed, and it refuses keys that it does not know."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    # The mappings whose order shows in the results. Each must accept a list, through `as_mapping`.
    ordered_keys: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                require("key", key, cls.model_fields, key)
        return given

    def exactly_one(self, *keys: str) -> None:
        """Refuse the declaration unless it gives just one of these keys."""
        given = [key for key in keys if getattr(self, key) is not None]
        if len(given) != 1:
            raise UserError(f"give exactly one of {', '.join(keys)}", *given[1:2])

    def written(self, *, exclude: Iterable[str] = ()) -> dict[str, Any]:
        """Return plain values that validate to the same declaration."""
        return self.model_dump(exclude=set(exclude), exclude_defaults=True)

    def substance(self) -> dict[str, Any]:
        """Return the written values that decide the numbers."""
        return without(self.written(), GALLERY_KEYS | APPEARANCE_KEYS)


def without(written: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    """Return a written declaration without these keys, in its panels too."""
    kept = {key: value for key, value in written.items() if key not in keys}
    if "panels" in kept:
        kept["panels"] = [without(panel, keys) for panel in kept["panels"]]
    return kept


class Interval(Spec):
    """A credible interval."""

    kind: Literal["hdi", "eti"] = Field("hdi", description="Highest-density, or equal-tailed (percentile).")
    mass: float = Field(0.95, gt=0, lt=1, description="The probability inside it.")

    @property
    def label(self) -> str:
        """Its mass and its kind, such as "95% HDI"."""
        names = {"hdi": "HDI", "eti": "percentile interval"}
        return f"{100 * self.mass:.10g}% {names[self.kind]}"


class Expectation(Spec):
    """Numbers that a target should reproduce."""

    values: dict[str, Number] = Field(min_length=1, description="The right value of each quantity.")
    tolerance: Number = Field(ge=0, description="The largest absolute difference that passes.")
    source: Text = Field(description="Where the values come from, such as 'closed form' or 'printed'.")
    spec: Text | None = Field(None, description="The fingerprint of the spec that they hold for; see `bayesfig pin`.")


class Remark(Spec):
    """Sentences that are true of a target's present numbers, and need not be of others."""

    text: Text = Field(description="The sentences. A string by itself stands for this key.")
    spec: Text | None = Field(None, description="The fingerprint of the spec that they hold for; see `bayesfig pin`.")


def _as_remark(value: Any) -> Any:
    if isinstance(value, str):
        return {"text": value}
    return value


class Listed(Spec):
    """Anything with a place in the gallery."""

    heading: Text | None = Field(None, description="Its heading in the gallery, such as `Figure 2.5. The slope`.")
    intro: Text | None = Field(None, description="Prose above it in the gallery, in Markdown.")
    caption: Text | None = Field(None, description="Shown in the gallery. {quantity} quotes a computed number.")
    remark: Annotated[Remark, BeforeValidator(_as_remark, json_schema_input_type=str | Remark)] | None = Field(
        None, description="Follows the caption. Once pinned, it is left out if an edit changes the target's numbers."
    )
    note: Text | None = Field(None, description="Small print below the caption, such as a credit or a source's error.")
    source: Text | None = Field(None, description="The gallery section: a key of `sources`.")
    expect: Annotated[
        list[Expectation], BeforeValidator(listed, json_schema_input_type=Expectation | list[Expectation])
    ] = Field([], description="Numbers to check; a miss fails the build.")

    def caption_for(self, fingerprint: str, translated: Callable[[str], str] = str) -> str | None:
        """Return the caption, followed by the remark unless that was written for another version of the target."""
        caption = self.caption and translated(self.caption)
        if self.remark is None or self.remark.spec not in (None, fingerprint):
            return caption
        return f"{(caption or '').strip()} {translated(self.remark.text)}".strip()
