"""A declaration whose class is chosen by its `kind` key."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Annotated, Any, Union, get_args

from pydantic import Field, GetCoreSchemaHandler, GetJsonSchemaHandler, TypeAdapter, ValidationInfo
from pydantic_core import CoreSchema, core_schema

from bayesfig.core.errors import UserError, nearest, require
from bayesfig.core.spec import Spec
from bayesfig.core.validation import shown


class Kinds(Mapping[str, type[Spec]]):
    """Classes by their `kind`. As an annotation, as in `Annotated[Figure, KINDS]`, it validates any of them.

    It does what pydantic's discriminated union does, but imports and prepares only the kinds that a config uses. All
    of them would take half a second of every build.
    """

    def __init__(self, locations: Mapping[str, str]) -> None:
        """Take each kind's class as "module:class"."""
        self.locations = dict(locations)

    def __getitem__(self, kind: str) -> type[Spec]:
        return resolve_name(self.locations[kind])

    def __iter__(self) -> Iterator[str]:
        return iter(self.locations)

    def __len__(self) -> int:
        return len(self.locations)

    __hash__ = object.__hash__  # An annotation must have a hash.

    def _validate(self, given: Any, info: ValidationInfo) -> Spec:
        if isinstance(given, Spec):
            return given
        if not isinstance(given, dict):
            raise UserError(f"this should be a mapping of keys to values, not {shown(given)}")
        if "kind" not in given:
            raise UserError(_missing_kind(given))
        require("kind", str(given["kind"]), self.locations, "kind")
        return self[given["kind"]].model_validate(given, context=info.context)

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(self._validate)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        union: Any = Annotated[Union[*self.values()], Field(discriminator="kind")]
        return handler(TypeAdapter(union).core_schema)


def kinds_in(annotated: Any) -> Kinds:
    """Return the kinds of an annotated type, such as `AnyModel`."""
    return get_args(annotated)[1]


def _missing_kind(given: dict[str, Any]) -> str:
    for key in given:
        if nearest(key, ["kind"]):
            return f"`kind:` is missing. Did you mean it by {key!r}?"
    return "`kind:` is missing"
