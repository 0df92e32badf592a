"""Labels as LaTeX source."""

import logging
import re
import unicodedata

from bayesfig.text.labels import WORDS_IN_MATHS, runs, unescaped
from bayesfig.text.latex_gaps import MATPLOTLIB_SYMBOLS, MISSING_CHARACTERS, T1_CHARACTERS

SPECIAL_CHARACTERS = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "●": r"$\bullet$",
    "○": r"$\circ$",
    # Unbraced at the start of a row, these would be read as options of the row before.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
SUPERSCRIPTS = re.compile("([⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+)")
SUPERSCRIPT_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
# matplotlib's own commands in maths, each with the nearest that amsmath and amssymb have.
MATHS_COMMANDS = {
    "mathdefault": r"\mathrm",
    "mathregular": r"\mathrm",
    "mathscr": r"\mathcal",
    "mathbfit": r"\boldsymbol",
    "widebar": r"\overline",
    "degree": r"{^\circ}",
}
MATHS_TOKEN = re.compile(WORDS_IN_MATHS.pattern + r"|\\(?P<command>[A-Za-z]+)|\\.|(?P<character>[^\x00-\x7f]|[%#&])")


def label(text: str) -> str:
    """Return LaTeX that sets a label: its text literally, and its maths as maths."""
    source = ""
    for part, is_maths in runs(unicodedata.normalize("NFC", text)):
        if is_maths:
            source += f"${maths(part)}$"
        else:
            source += _text(part)
    return source


def maths(tex: str) -> str:
    """Return matplotlib's maths as LaTeX's."""
    return MATHS_TOKEN.sub(_maths_token, unicodedata.normalize("NFC", tex))


def needs(source: str, *packages: str) -> str:
    """Return the comment that heads a file: the packages given, and whatever more the labels in `source` need."""
    wanted = set(packages)
    if "$" in source.replace(r"\$", "") or r"\ensuremath" in source:
        wanted |= {"amsmath", "amssymb"}
    comment = rf"% Needs \usepackage{{{','.join(sorted(wanted))}}}"
    if not source.isascii():
        comment += ", and xelatex or lualatex with a font that has all its characters"
    return comment


def _text(text: str) -> str:
    source = ""
    for position, part in enumerate(SUPERSCRIPTS.split(text)):
        if position % 2:
            source += f"$^{{{part.translate(SUPERSCRIPT_DIGITS)}}}$"
        else:
            source += "".join(map(_character, part))
    # Two hyphens would be joined into a dash.
    return re.sub("-(?=-)", "-{}", source)


def _maths_token(token: re.Match[str]) -> str:
    """Return a command or a character of matplotlib's maths as LaTeX's."""
    if token["words"]:
        return rf"\text{{{_text(unescaped(token['words']))}}}"
    command = token["command"]
    if command in MATHS_COMMANDS:
        return MATHS_COMMANDS[command]
    if command in MATPLOTLIB_SYMBOLS:
        from matplotlib.mathtext import get_unicode_index  # Few labels have such symbols.

        return rf"\text{{{_character(chr(get_unicode_index(token[0])))}}}"
    if token["character"]:
        return rf"\text{{{_character(token['character'])}}}"
    return token[0]


def _character(character: str) -> str:
    """Return LaTeX for one character. One that pdflatex lacks is kept as it is, with a warning."""
    if character in SPECIAL_CHARACTERS:
        return SPECIAL_CHARACTERS[character]
    if unicodedata.category(character) == "Cc":
        return " "  # A line break or another control character would end a row, or stop LaTeX.
    if character.isascii():
        return character
    if unicodedata.decomposition(character).startswith("<fraction>"):
        fraction = unicodedata.normalize("NFKD", character).replace("\N{FRACTION SLASH}", "/")
        return rf"\,{fraction}"  # The space keeps 1½ from reading as 11/2.

    from pylatexenc.latexencode import get_builtin_uni2latex_dict  # It is slow to import, and seldom needed.

    command = get_builtin_uni2latex_dict().get(ord(character))
    if command is None or MISSING_CHARACTERS.match(character):
        logging.getLogger("bayesfig.progress").warning(f"pdflatex has no '{character}'; use xelatex or lualatex")
        return character
    if character in T1_CHARACTERS:
        return rf"{{\fontencoding{{T1}}\selectfont{command}}}"
    return f"{{{command}}}"
