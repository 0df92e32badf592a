"""A theme as matplotlib's settings: our style files, then the user's, then the theme's own keys."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.colors import ListedColormap
from matplotlib.rcsetup import cycler

from bayesfig.core.checksums import digest
from bayesfig.core.errors import UserError, unknown, within
from bayesfig.core.files import decode
from bayesfig.plotting import typefaces
from bayesfig.plotting.scheme import Scheme
from bayesfig.plotting.style import Theme

Settings = dict[Any, Any]

FOLDER = Path(__file__).parent / "themes"
# These grow with the type.
SIZES = (
    *("font.size", "legend.fontsize", "xtick.labelsize", "ytick.labelsize", "axes.labelsize", "axes.titlesize"),
    *("lines.linewidth", "lines.markersize", "patch.linewidth", "axes.linewidth", "axes.titlepad"),
    *("xtick.major.size", "ytick.major.size", "xtick.major.width", "ytick.major.width"),
)
# A style file has no say in these. They decide a file's size, keep its bytes the same, or concern windows.
OURS = (
    *("savefig.", "figure.figsize", "figure.dpi", "figure.autolayout", "figure.constrained_layout.use"),
    *("svg.hashsalt", "text.hinting", "text.parse_math", "backend", "interactive", "toolbar"),
)


def of(theme: Theme) -> tuple[Scheme, Settings]:
    """Return a theme's colours, and all the settings in which it differs from matplotlib's defaults."""
    values = _read(FOLDER / "base.mplstyle") | _read(FOLDER / f"{theme.base or 'book'}.mplstyle")
    from_file = {}
    if theme.style_file:
        with within("style_file"):
            from_file = _users_file(Path(theme.style_file))
    scheme = Scheme.of(theme, from_file)

    values |= _resized(values, from_file.get("font.size"))
    values |= scheme.settings()
    values |= from_file
    if theme.background or "ink" in theme.colours or scheme.is_grey:
        values |= scheme.settings()
    if scheme.is_transparent:
        values |= {"figure.facecolor": "none", "figure.edgecolor": "none", "axes.facecolor": "none"}
    values["axes.prop_cycle"] = cycler(color=scheme.palette)
    values["image.cmap"] = _registered(scheme.oriented_ramp)
    values |= _resized(values, theme.font_size)
    return scheme, values | _fonts(theme, from_file)


def _registered(ramp: list[str]) -> str:
    """Return a name by which matplotlib knows a ramp, for the pictures that the user's own code draws."""
    name = f"theme:{digest(ramp)}"
    if name not in mpl.colormaps:
        mpl.colormaps.register(ListedColormap(ramp, name=name))
    return name


def _fonts(theme: Theme, from_file: Settings) -> Settings:
    if theme.font:
        with within("font"):
            if theme.font_files:
                return typefaces.of_files(theme.font_files)
            return typefaces.of_family(theme.font)
    if not from_file.keys() & {"font.family", "font.sans-serif"}:
        return {}
    families: list[str] = []
    # Sans-serif is matplotlib's default. The file may list the fonts that such a word stands for.
    for family in from_file.get("font.family", ["sans-serif"]):
        families += from_file.get(f"font.{family}", [family])
    with within("style_file"):
        chosen = typefaces.of_family(families)
    return chosen | {key: value for key, value in from_file.items() if key.startswith("mathtext.")}


def _resized(values: Settings, font_size: float | None) -> Settings:
    """Return the sizes for type of another size. Those that are given as words, such as large, follow by themselves."""
    if font_size is None:
        return {}
    ratio = font_size / values["font.size"]
    return {key: ratio * values[key] for key in SIZES if isinstance(values.get(key), float)}


def _read(path: Path) -> Settings:
    return dict(mpl.rc_params_from_file(path, fail_on_error=True, use_default_template=False))


def _users_file(path: Path) -> Settings:
    """Return the settings of a style file. matplotlib would only log a line that it cannot use, and go on."""
    for number, line in enumerate(decode(path.read_bytes(), "utf-8").splitlines(), 1):
        key, colon, _value = line.partition("#")[0].partition(":")
        key = key.strip()
        if key and not colon:
            raise UserError(f"{path}, line {number}: a setting is written as `key: value`")
        if key and key not in mpl.rcParams:
            message, _choices = unknown("setting", key, mpl.rcParams).split(" Choices: ")
            raise UserError(f"{path}, line {number}: {message}")
    try:
        values = _read(path)
    except ValueError as error:
        raise UserError(f"{path}: {error}. In a style file, write a colour's code without #, or in quotes") from None
    if values.get("text.usetex"):
        raise UserError(f"{path}: text.usetex is not supported. For the look of LaTeX, use Latin Modern Roman")
    return {key: value for key, value in values.items() if not key.startswith(OURS)}
