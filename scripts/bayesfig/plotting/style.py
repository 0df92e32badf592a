"""The config's `style` key, and the `theme` inside it."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationInfo, model_validator

from bayesfig.core.errors import UserError, nearest, require
from bayesfig.core.spec import File, Spec, Text, listed

Format = Literal["pdf", "svg", "png", "tiff", "eps"]
Base = Literal["book", "print", "slides"]
Role = Literal["main", "accent", "third", "ink", "grey", "faint"]

SLIDE = [40 / 3, 7.5]  # inches: 16:9, as PowerPoint has it
FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
BACKGROUNDS = ("light", "dark", "transparent")
HEX_COLOUR = re.compile(r"#([0-9a-f]{3}){1,2}")


def _colour(given: Any, others: tuple[str, ...] = ()) -> str:
    """Return a colour in lower case, if it is one, or is one of these other words."""
    from matplotlib import colors  # A config that draws nothing needs no matplotlib.

    if given is None:
        raise UserError("the colour is missing. Put one such as '#0072b2' in quotes, as # starts a comment")
    colour = str(given).lower()
    names = colors.CSS4_COLORS | colors.TABLEAU_COLORS | colors.XKCD_COLORS | colors.BASE_COLORS
    if colour in others or colour in names or HEX_COLOUR.fullmatch(colour):
        return colour
    message = f"unknown colour '{given}'."
    if suggestion := nearest(colour, [*others, *colors.CSS4_COLORS]):
        message += f" Did you mean '{suggestion}'?"
    raise UserError(f"{message} Give a name from CSS, such as teal, or a code in quotes, such as '#0072b2'")


def level_name(level: object) -> str:
    """Return the name by which a theme knows a level. The number 4.0 is the level 4."""
    if isinstance(level, float):
        return str(level).removesuffix(".0")
    return str(level)


def _background(given: Any) -> str:
    return _colour(given, BACKGROUNDS)


def _palette(given: Any) -> Any:
    if isinstance(given, list) and given:
        return [_colour(colour) for colour in given]
    if not isinstance(given, str):
        raise UserError("give the name of a palette, or a list of colours")
    return given


def _is_font_file(font: str) -> bool:
    return Path(font).suffix.lower() in FONT_SUFFIXES


def _font(fonts: list[str], info: ValidationInfo) -> list[str]:
    """Return one family, or else some files as paths from the working directory."""
    if all(map(_is_font_file, fonts)):
        return [TypeAdapter(File).validate_python(font, context=info.context) for font in fonts]
    if len(fonts) > 1:
        raise UserError(f"give one family, or the files of one family, which end in {', '.join(FONT_SUFFIXES)}")
    return fonts


Colour = Annotated[str, BeforeValidator(_colour)]
Background = Annotated[str | None, BeforeValidator(_background)]
Palette = Annotated[str | list[str], BeforeValidator(_palette)]
Font = Annotated[
    list[str],
    Field(min_length=1),
    BeforeValidator(listed, json_schema_input_type=str | list[str]),
    AfterValidator(_font),
]


class Theme(Spec):
    """Type and colours. A figure's own theme changes only the keys that it gives."""

    base: Base | None = Field(None, description="What the other keys change: `book` by default, `print` or `slides`.")
    font: Font | None = Field(None, description="An installed family, or a font file, or a list of a family's files.")
    font_size: float | None = Field(None, ge=5, le=72, description="In points. Lines and markers grow with it.")
    background: Background = Field(None, description="`light`, `dark`, `transparent` or a colour. The ink follows it.")
    transparent: bool | None = Field(None, description="Suit the colours to `background`, but do not paint it.")
    palette: Palette | None = Field(None, description="The colours of series: a seaborn palette's name, or a list.")
    ramp: Palette | None = Field(None, description="The colours of ordered series and of scales, likewise.")
    colours: dict[Role, Colour] = Field({}, description="By role: main, accent, third, ink, grey and faint.")
    levels: dict[Text, Colour] = Field({}, description="The colour of a level or a marble, by its name in the data.")
    style_file: File | None = Field(None, description="A matplotlib style file. The other keys override it.")

    @property
    def font_files(self) -> list[str]:
        """The paths under `font`, if it is not the name of a family."""
        return [font for font in self.font or [] if _is_font_file(font)]

    def files(self) -> list[str]:
        """Return the paths of the user's files that it reads."""
        if self.style_file:
            return [*self.font_files, self.style_file]
        return self.font_files

    def over(self, other: "Theme") -> "Theme":
        """Return this theme, with the other's value for each key, role and level that this one leaves out."""
        own = {key: value for key, value in self if value is not None}
        own["colours"] = other.colours | self.colours
        own["levels"] = other.levels | self.levels
        return other.model_copy(update=own)


def _named_theme(given: Any) -> Any:
    """Let the name of a base stand for a theme."""
    if isinstance(given, str):
        require("theme", given, get_args(Base))
        return {"base": given}
    return given


def _named_size(given: Any) -> Any:
    if isinstance(given, str):
        require("size", given, ["slide"])
        return SLIDE
    return given


Inches = Annotated[list[Annotated[float, Field(ge=1, le=100)]], Field(min_length=1, max_length=2)]


class Style(Spec):
    """The look of every figure and table. Each of them can override any of these."""

    theme: Annotated[Theme, BeforeValidator(_named_theme, json_schema_input_type=Base | Theme)] | None = Field(
        None, description="`book` by default, `print` (grey), `slides`, or [your own](themes.md)."
    )
    size: Annotated[Inches, BeforeValidator(_named_size, json_schema_input_type=Inches | Literal["slide"])] | None = (
        Field(None, description="[width, height] in inches, or [width] alone, or `slide` for 16:9.")
    )
    formats: list[Format] | None = Field(None, min_length=1, description="By default pdf, svg and png; also tiff, eps.")
    dpi: int | None = Field(None, ge=30, le=2400, description="Of PNGs, TIFFs and dense layers; 300 by default.")

    @model_validator(mode="before")
    @classmethod
    def _slide_in_large_type(cls, given: Any) -> Any:
        """Let `size: slide` bring the base `slides`, unless a base is named beside it."""
        if isinstance(given, dict) and given.get("size") == "slide":
            theme = given.get("theme") or {}
            if isinstance(theme, dict):
                return given | {"theme": {"base": "slides"} | theme}
        return given

    def over(self, other: "Style") -> "Style":
        """Return this style, with the other's value for each key that this one leaves out."""
        values = {key: getattr(self, key) or getattr(other, key) for key in Style.model_fields}
        if self.theme and other.theme:
            values["theme"] = self.theme.over(other.theme)
        return Style(**values)


DEFAULT_STYLE = Style(theme=Theme(base="book"), formats=["pdf", "svg", "png"], dpi=300)
