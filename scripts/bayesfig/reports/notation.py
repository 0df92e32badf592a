"""A model's notation, which is LaTeX maths, for readers without LaTeX."""

import re
from functools import cache

from markupsafe import Markup, escape

from bayesfig.text.labels import WORDS_IN_MATHS, plain, runs

TOKEN = re.compile(WORDS_IN_MATHS.pattern + r"|\\[A-Za-z]+|\\.|.")
# Characters for private use stand for the tags, while the rest is turned into Unicode.
SCRIPTS = {"_": "\ue000\ue001", "^": "\ue002\ue003"}
TAGS = {"\ue000": "<sub>", "\ue001": "</sub>", "\ue002": "<sup>", "\ue003": "</sup>"}
OPENINGS = {"\ue000": "sub", "\ue002": "super"}
SCRIPT = re.compile("[\ue000\ue002](?P<inside>[^\ue000-\ue003]*)[\ue001\ue003]")


def as_html(tex: str) -> Markup:
    """Return maths as Unicode text with real subscripts and superscripts."""
    return Markup(str(escape(_as_unicode(tex))).translate(str.maketrans(TAGS)))


def as_text(tex: str) -> str:
    """Return maths as Unicode text, with an underscore before each subscript and a caret before each power."""
    text = _as_unicode(tex)
    while SCRIPT.search(text):
        text = SCRIPT.sub(_spelt_out, text)
    return text


def spans(label: str) -> list[tuple[str, str]]:
    """Return a label as spans of Unicode text, each with its script: "sub", "super", or "" on the line."""
    found = []
    for part, is_maths in runs(label):
        if not is_maths:
            found.append((part, ""))
            continue
        scripts = [""]
        for piece in re.split("([\ue000-\ue003])", _as_unicode(part)):
            if piece in OPENINGS:
                scripts.append(OPENINGS[piece])
            elif piece in TAGS:
                scripts = scripts[:-1] or [""]
            elif piece:
                found.append((piece, scripts[-1]))
    return found


def _spelt_out(script: re.Match[str]) -> str:
    inside = script["inside"]
    if script[0][0] in SCRIPTS["_"]:
        return f"_{inside}"
    if " " in inside:
        return f"^({inside})"
    return f"^{inside}"


@cache
def _as_unicode(tex: str) -> str:
    """Return the text, with a pair of `SCRIPTS` round each script."""
    source = ""
    script = ""
    endings = []  # for each brace that is open
    for match in TOKEN.finditer(tex.replace(r"\!", "")):
        token = {"-": "−", " ": r"\ "}.get(match[0], match[0])
        if token in SCRIPTS:
            script = SCRIPTS[token]
            continue
        start, end = script[:1], script[1:]
        script = ""
        if token == "{":
            source += token + start
            endings.append(end)
        elif token == "}" and endings:
            source += endings.pop() + token
        else:
            source += start + token + end
    return " ".join(plain(f"${source}$").split())
