"""The colours in which two kinds of marble are drawn. Their names are the user's, and need not be colours at all."""

from collections.abc import Sequence

from matplotlib.colors import to_hex

from bayesfig.plotting import colours, theme

# Okabe and Ito's shades where they have one, each with its names in English, German, Spanish, French, Italian,
# Portuguese and Dutch. A blue marble is blue whatever the palette.
NAMES_OF_SHADES = {
    "#ffffff": "white weiß weiss blanco blanca blanc blanche bianco bianca branco branca wit witte",
    "#111111": "black schwarz negro negra noir nero nera preto preta zwart",
    "#b4b4b4": "grey gray grau gris grigio grigia cinza cinzento cinzenta grijs grijze",
    "#0072b2": "blue blau azul bleu blu azzurro azzurra blauw",
    "#d0400f": "red rot rojo roja rouge rosso rossa vermelho vermelha rood rode",
    "#009e73": "green grün gruen verde vert groen",
    "#f0e442": "yellow gelb amarillo amarilla jaune giallo gialla amarelo amarela geel gele",
    "#e69f00": "orange naranja arancione laranja oranje",
    "#e39ac4": "pink rosa rose roze",
    "#8552a8": "purple violet lila violett morado morada violeta viola roxo roxa paars",
    "#8a5a2b": "brown braun marrón marron brun marrone marrom castanho castanha bruin",
}
SHADES = {name: shade for shade, names in NAMES_OF_SHADES.items() for name in names.casefold().split()}
ENDINGS = ("", "e", "s", "es", "en", "er")  # of plurals, and of adjectives that agree with a noun
LEAST_CONTRAST = 2.2  # between the two kinds, so that they differ in a grey copy too
DARK_GREY = "#333333"


def faces(names: Sequence[str]) -> list[str]:
    """Return the colours of two kinds of marble, which always differ in lightness.

    Each has the colour that the theme gives its name, or else the one that it is named for. Otherwise the first is
    filled, and the second is white.
    """
    given = [theme.level_colour(name) for name in names]
    first, second = (colour or _shade(name) for colour, name in zip(given, names, strict=True))
    first = first or _partner(second or colours.WHITE)
    second = second or _partner(first)

    found = [first, second]
    darker, lighter = sorted([0, 1], key=lambda index: colours.luminance(found[index]))
    if theme.is_grey():
        found[darker] = _darkest_grey()
        found[lighter] = colours.WHITE
        return found
    if not given[lighter]:
        found[lighter] = colours.set_off(found[lighter], found[darker], LEAST_CONTRAST, colours.WHITE)
    if not given[darker]:
        found[darker] = colours.set_off(found[darker], found[lighter], LEAST_CONTRAST, colours.BLACK)
    return found


def need_a_key(names: Sequence[str]) -> bool:
    """Return whether a reader could not tell from the names which marble is which."""
    if theme.is_grey():
        return colours.WHITE not in map(_shade, names)
    return any(theme.level_colour(name) or not _shade(name) for name in names)


def _shade(name: str) -> str | None:
    """Return the shade of the first word in a name that is a colour."""
    for word in name.casefold().replace("_", " ").replace("-", " ").split():
        for ending in ENDINGS:
            if shade := SHADES.get(word.removesuffix(ending)):
                return shade
    return None


def _partner(other: str) -> str:
    """Return a colour for a marble whose name suggests none, to go beside this one."""
    if other == colours.WHITE:
        return to_hex(theme.MAIN)
    return colours.WHITE


def _darkest_grey() -> str:
    """Return the grey of a filled marble. On a dark background it is lighter, so as not to look like a hole."""
    if theme.scheme().is_dark:
        return to_hex(theme.FAINT)
    return DARK_GREY
