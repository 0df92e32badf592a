import ast
import re
import runpy
import subprocess
import sys

import bayesfig
import pytest
from bayesfig.models.notation import prior_node
from bayesfig.reports.gallery.captions import PLACEHOLDER, Caption
from bayesfig.stats.distributions import Distribution
from bayesfig.text import catalogues, latex
from bayesfig.text.labels import checked_label, literal, runs
from bayesfig.text.language import _, ngettext, speaking
from bayesfig.text.names import Names
from bayesfig.text.numbers import bracketed, number, percent
from helpers import ROOT

FRENCH = r"""
msgid ""
msgstr ""
"Language: fr\n"
"Content-Type: text/plain; charset=utf-8\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\n"

msgid "Posterior"
msgstr "A posteriori"

msgid "{count} draw"
msgid_plural "{count} draws"
msgstr[0] "{count} tirage"
msgstr[1] "{count} tirages"
"""
MONTY = """
models:
  m: {kind: hypotheses, possibilities: [A, B, C], evidence: [{rule_out: A}]}
tables:
  t: {kind: hypotheses, model: m, columns: [name, posterior], formats: [svg]}
"""


def fields(text):
    words = " ".join(part for part, is_maths in runs(text) if not is_maths)
    return set(PLACEHOLDER.findall(words))


def test_the_catalogues_are_in_step_with_the_code():
    for path, text in runpy.run_path(ROOT / "docs/translate.py")["files"]().items():
        assert path.read_text(encoding="utf-8") == text, "run python docs/translate.py"


@pytest.mark.parametrize("code", ["de", "es"])
def test_every_phrase_is_translated_with_the_same_fields(code):
    translated = catalogues.load(code, {}).phrases
    english = catalogues.english_phrases()
    assert set(english) - set(translated) == set()
    for key, forms in english.items():
        for own, translation in zip(forms, translated[key], strict=True):
            assert fields(translation) == fields(own), key
            assert latex.label(checked_label(translation)).isascii(), key


def test_no_function_hides_the_translator_behind_a_throwaway():
    for path in (ROOT / "scripts").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if "text.language" not in source:
            continue
        for function in ast.walk(ast.parse(source)):
            if isinstance(function, ast.FunctionDef):
                uses = {type(node.ctx) for node in ast.walk(function) if getattr(node, "id", "") == "_"}
                assert len(uses) < 2, f"{path}: {function.name}"


@pytest.mark.parametrize(
    "code, printed",
    [
        ("en", ["−12,345.50", "12.5%", "[2.61, 5.63]"]),
        ("de", ["−12.345,50", "12,5\xa0%", "[2,61; 5,63]"]),
        ("es", ["−12.345,50", "12,5\xa0%", "[2,61; 5,63]"]),
        ("es_MX", ["−12,345.50", "12.5%", "[2.61, 5.63]"]),
    ],
)
def test_numbers_have_the_locales_marks(code, printed):
    with speaking(catalogues.load(code, {})):
        assert [number(-12345.5, 2), percent(0.125), bracketed(number(2.61), number(5.63))] == printed


def test_maths_and_captions_have_them_too():
    with speaking(catalogues.load("de", {})):
        assert prior_node("p", "", Distribution("beta", (0.5, 2))).right == r"\mathrm{Beta}(0{,}5; 2)"
        caption = Caption("{a}, {a:.1f}, {a:.0%}, {interval}", {"a": 0.321, "interval": "97.5% HDI"})
    assert caption.text == "0,321, 0,3, 32\xa0%, 97,5-%-HDI"


def test_the_configs_text_is_translated_and_the_datas_is_not():
    names = Names({"h": "Height (inches)"})
    with speaking(catalogues.load("de", {})):
        assert names.column("h") == "Größe (Zoll)"
        assert [names.level("h", "blue"), names.column("Density"), literal("white")] == ["blue", "Density", "white"]


def test_a_phrase_is_overridden_in_any_language():
    own = {"Density": ["Height"], "{count} draw": ["{count} sample", "{count} samples"]}
    for code, thousand in (("en", "1,000"), ("de", "1.000")):
        with speaking(catalogues.load(code, own)):
            assert _("Density") == "Height"
            assert ngettext("{count} draw", "{count} draws", 1000) == f"{thousand} samples"


@pytest.mark.parametrize(
    "keys, message",
    [
        ("language: fr", "language.*no catalogue for 'fr'"),
        ("language: de_QQ", "language.*de_QQ"),
        ("language: absent.po", "language.*absent.po"),
        ("phrases: {Densty: x}", "phrases.*Did you mean 'Density'"),
        ("phrases: {'{mass}% HDI': '{mas}% HPD'}", r"field \{mas\}"),
        ("phrases: {Density: [a, b]}", "no plural"),
    ],
)
def test_a_mistake_in_the_wording_is_named(folder, keys, message):
    assert re.search(message, folder.mistake(keys), re.DOTALL)


def test_a_users_catalogue_is_tracked_and_changes_no_fit_and_no_csv(folder):
    folder.build(MONTY)
    english = (folder / "results/tables/t.csv").read_text()
    digests = [{key: job.digest for key, job in folder.plan().jobs.items()}]
    folder.write("fr.po", FRENCH).build("language: fr.po" + MONTY)
    markdown = (folder / "results/tables/t.md").read_text()
    assert "A posteriori" in markdown and "0,500" in markdown
    assert (folder / "results/tables/t.csv").read_text() == english
    with speaking(folder.project().spoken):
        assert ngettext("{count} draw", "{count} draws", 0) == "0 tirage"

    digests.append({key: job.digest for key, job in folder.plan().jobs.items()})
    folder.edit("A posteriori", "Loi a posteriori", "fr.po")
    digests.append({key: job.digest for key, job in folder.plan().jobs.items()})
    versions = {key: len({each[key] for each in digests}) for key in digests[0]}
    assert versions == {"fit/m": 1, "summary/m": 1, "table/t": 3}


def test_a_table_keeps_the_fits_own_warnings_in_another_language(folder):
    folder.build("""
        language: de
        style: {formats: [svg]}
        models: {m: {kind: proportion, successes: 8, trials: 9, method: quadratic}}
        tables: {t: {kind: summary, model: m}}
    """)
    assert "on impossible values" in (folder / "results/tables/t.md").read_text()


def test_a_fit_is_plotted_in_a_language_and_then_in_english_again():
    fit = bayesfig.fit({"kind": "proportion", "successes": 6, "trials": 9})
    assert fit.plot("likelihood", language="es").axes[0].get_ylabel() != fit.plot("likelihood").axes[0].get_ylabel()
    assert fit.plot("posterior", phrases={"mode": "peak"}).findobj(lambda text: "peak = " in str(text))


@pytest.mark.slow
def test_english_does_not_import_babel():
    code = "import sys, bayesfig; bayesfig.fit({'kind': 'proportion', 'successes': 6, 'trials': 9}).plot('posterior')"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'babel' not in sys.modules"], check=True)
