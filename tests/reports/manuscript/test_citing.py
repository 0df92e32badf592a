"""Numbers and floats, as LaTeX, Quarto and Typst set them."""

import json
import shutil
from contextlib import chdir

import manuscripts
import pytest
from bs4 import BeautifulSoup
from helpers import ROOT, Folder
from manuscripts import MARKUP, awkward_names, for_latex, pdflatex, text_of
from pdflatex import needs_latex
from scipy import stats

pytestmark = pytest.mark.xdist_group("citing")
CAPTION = "is 0.64, 5% & #1."
FRONT_MATTER = """\
---
shortcodes: [results/manuscript/results.lua]
bibliography: results/manuscript/results.bib
---

"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("citing"))
    with chdir(folder.path):
        return manuscripts.build(folder)


def assert_cites_each_name(folder, text):
    """Document and table alike must hold the summary's own numbers, and the labels as they were written."""
    numbers = manuscripts.numbers(folder)
    for position, name in enumerate(awkward_names()):
        assert f"N{position}={numbers[name]};" in text
    assert "Figure 1" in text and "Table 1" in text and "?" not in text
    assert CAPTION in text
    assert "Effects <of> *sites* @x." in text


def test_numbers_are_the_summarys_and_the_closed_forms(built):
    numbers = manuscripts.numbers(built)
    for name, row in built.summary("fit").iterrows():
        printed = numbers[f"fit.{name}.median"].replace("−", "-")
        places = len(printed.partition(".")[2])
        assert float(printed) == round(row["median"], places)
        assert row["mcse_mean"] < 2 * 10**-places < row["sd"] * 2
    assert (numbers["fit.rows_used"], numbers["fit.rows_dropped"], numbers["data.d.rows"]) == ("58", "2", "60")
    assert numbers["coin.p.median"] == f"{stats.beta(7, 4).median():.2f}"
    assert numbers["coin.p.estimate"] == "0.64 (95% HDI [0.37, 0.89])"
    assert numbers["chance"] == "64%"


def test_a_number_has_the_digits_of_its_caption_and_its_table(built):
    numbers = manuscripts.numbers(built)
    assert f"is {numbers['figures.coin_toss.mean']}," in (built / "results/index.html").read_text()
    row = f"| {numbers['fit.sigma.mean']} | {numbers['fit.sigma.sd']} | "
    assert row in (built / "results/tables/effects.md").read_text()
    assert numbers["tables.effects.sigma.mean"] == numbers["fit.sigma.mean"]


def test_an_interval_keeps_its_pieces_and_an_undefined_mean_has_no_name(folder):
    folder.build("""
        models:
          ends: {kind: distribution, distribution: "beta(0.5, 0.5)"}
          wild: {kind: distribution, distribution: "cauchy(0, 1)"}
        manuscript: true
    """)
    numbers = manuscripts.numbers(folder)
    gap = stats.beta(0.5, 0.5).ppf([0.475, 0.525])
    assert numbers["ends.theta.interval"] == f"[0.00, {gap[0]:.2f}] and [{gap[1]:.2f}, 1.00]"
    assert "wild.theta.median" in numbers and "wild.theta.mean" not in numbers


@needs_latex
def test_latex_sets_every_name_and_float(built):
    body = "".join(rf"N{position}=\result{{{for_latex(name)}}}; " for position, name in enumerate(awkward_names()))
    body += r"Escaped \result{figures.coin\_toss.mean}, in maths $b=\result{fit.x:z.median}$. \section{\result{chance}}"
    body += r"\resultfigure[h]{coin_toss}\resulttable{effects}\input{results/methods/fit.supplement.tex}"
    text = pdflatex(built, body)
    assert_cites_each_name(built, text.replace("[?]", ""))  # No BibTeX has run.
    assert f"Escaped 0.64, in maths b = {manuscripts.numbers(built)['fit.x:z.median']}." in text
    by_cell = " ".join(built.command("pdftotext", "-raw", "paper.pdf", "-").split())  # A long cell is wrapped.
    assert MARKUP.replace("_", " ") in by_cell.replace("_", " ")  # LaTeX draws an underscore as a rule.
    labels = (built / "paper.aux").read_text()
    assert r"\newlabel{fig:coin_toss}" in labels and r"\newlabel{tab:effects}" in labels


@needs_latex
@pytest.mark.parametrize("use", [r"\result{coin.q.mean}", r"\resultfigure{coin.q.mean}", r"\resulttable{coin.q.mean}"])
def test_latex_makes_no_pdf_with_an_unknown_name(built, use):
    assert "named 'coin.q.mean'" in pdflatex(built, f"Some {use}", ok=False)
    assert not (built / "paper.pdf").exists()


@needs_latex
def test_latex_cites_two_projects_but_no_name_that_they_share(built, folder):
    folder.build("""
        style: {formats: [png], dpi: 40}
        models: {die: {kind: proportion, successes: 1, trials: 8}}
        figures: {rolls: {kind: posterior, model: die, caption: Rolls.}}
        manuscript: {numbers: {chance: "{die.p.mean:.0%}"}}
    """)
    other = built / "results/manuscript/results.tex"
    body = r"\result{die.p.mean} and \result{coin.p.mean}. \resultfigure{rolls}\resultfigure[h]{coin_toss}"
    text = pdflatex(folder, body, preamble=rf"\input{{{other}}}")
    assert "0.20 and 0.64." in text and "Rolls." in text and CAPTION in text
    assert "Two projects have" in pdflatex(folder, r"\result{chance}", ok=False, preamble=rf"\input{{{other}}}")


@pytest.mark.slow
def test_typst_sets_every_name_and_float_and_refuses_an_unknown_one(built):
    start = '#import "results/manuscript/results.typ": result, result-figure, result-table\n'
    names = [json.dumps(name, ensure_ascii=False) for name in awkward_names()]
    body = "".join(f"N{position}=#result({name})\\; " for position, name in enumerate(names))
    body += '@fig:coin_toss @tab:effects\n#result-figure("coin_toss")\n#result-table("effects")'
    built.write("paper.typ", f"{start}#set page(width: 14in)\n{body}").command("typst", "compile", "paper.typ")
    text = text_of(built, "paper.pdf")
    assert_cites_each_name(built, text)
    assert MARKUP in text
    assert b"/Alt (The distribution of" in (built / "paper.pdf").read_bytes()

    for function in ("result", "result-figure", "result-table"):
        built.write("paper.typ", f'{start}#{function}("coin.q.mean")')
        assert "named 'coin.q.mean'" in built.command("typst", "compile", "paper.typ", ok=False)


@pytest.mark.slow
def test_quarto_sets_every_name_and_float_and_refuses_an_unknown_one(built):
    body = "".join(f'N{position}={{{{< result "{name}" >}}}}; ' for position, name in enumerate(awkward_names()))
    body += "@fig-coin_toss @tbl-effects\n\n{{< result-figure coin_toss >}}\n\n{{< result-table effects >}}\n\n"
    body += "{{< include results/methods/fit.supplement.md >}}\n"
    built.write("paper.qmd", FRONT_MATTER + body).command("quarto", "render", "paper.qmd", "--to", "html")
    page = BeautifulSoup((built / "paper.html").read_text(), "html.parser").main
    assert_cites_each_name(built, " ".join(page.get_text().split()))
    assert " ".join(page.get_text().split()).count(MARKUP) == 3  # in the table, the priors and the estimates
    assert page.img["alt"].startswith("The distribution of") and (built / page.img["src"]).is_file()
    assert [link["href"] for link in page.select("a.quarto-xref")] == ["#fig-coin_toss", "#tbl-effects"]

    built.write("wrong.qmd", FRONT_MATTER + "Some {{< result coin.q.mean >}}")
    assert "named 'coin.q.mean'" in built.command("quarto", "render", "wrong.qmd", "--to", "html", ok=False)
    assert not (built / "wrong.html").exists()


@pytest.mark.slow
def test_changing_one_prior_changes_the_sentence_in_the_examples_pdfs(folder):
    built = shutil.ignore_patterns("results", ".*")
    shutil.copytree(ROOT / "examples/paper", folder.path, ignore=built, dirs_exist_ok=True)

    def gain_in_both():
        folder.command("snakemake")
        gain = folder.summary("weight").loc["therapy[T.family]", "median"]
        for program in ("latex", "quarto"):
            text = text_of(folder, f"results/paper/{program}.pdf")
            assert f"family therapy added {gain:.1f} (95% HDI" in text
            assert "?" not in text and "Kruschke" in text
        return gain

    before = gain_in_both()
    folder.edit("therapy: normal(0, 10)", "therapy: normal(0, 2)")
    assert gain_in_both() < before - 3
