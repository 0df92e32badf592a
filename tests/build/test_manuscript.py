"""Which of a manuscript's files a build makes, and that none is left stale."""

import manuscripts
import pytest
from bayesfig.build.disk import Checksums
from bayesfig.build.ownership import Ownership
from bayesfig.build.state import Survey
from bayesfig.build.withdrawal import withdraw
from bayesfig.core.errors import UserError
from building import built_by_default
from helpers import jobs_in
from pdflatex import needs_latex

CONFIG = """\
style: {formats: [png], dpi: 50}
models:
  coin: {kind: proportion, successes: 6, trials: 9, prior: "beta(1, 1)"}
  other: {kind: proportion, successes: 1, trials: 9}
figures:
  f: {kind: posterior, model: coin, caption: "Mean {mean}."}
  extra: {kind: posterior, model: other, default: false}
manuscript: true
"""


def stale_jobs(folder):
    survey = Survey(folder.plan(), Checksums())
    return {key for key, finding in survey.findings.items() if not finding.is_current}


def withdraw_stale(folder):
    survey = Survey(folder.plan(), Checksums())
    withdraw(survey, Ownership(survey))
    return {path.name for stage in ("manuscript", "methods", "word") for path in (folder / "results" / stage).glob("*")}


def test_nothing_is_planned_without_the_key_and_word_waits_to_be_asked_for(folder):
    stages = {job.stage for job in folder.plan(CONFIG.replace("true", "false")).jobs.values()}
    assert stages == {"fit", "summary", "figure"}
    folder.plan(CONFIG)
    made = built_by_default()
    assert "results/manuscript/results.tex" in made and "results/methods/coin.paragraph.md" in made
    assert not [path for path in made if "extra" in path or path.endswith("docx")]
    folder.edit("manuscript: true", "manuscript: {word: true, figures: [extra]}")
    assert {"results/word/figures_and_tables.docx", "results/figures/extra.png"} <= set(built_by_default())


def test_an_edit_takes_away_just_the_files_that_it_outdates(folder):
    folder.build(CONFIG)
    assert not stale_jobs(folder)
    everything = withdraw_stale(folder)
    assert {"results.tex", "figures_and_tables.docx", "coin.paragraph.md"} <= everything

    folder.edit("Mean {mean}", "The mean is {mean}")
    assert stale_jobs(folder) == {"manuscript/results", "word/figures_and_tables"}
    assert withdraw_stale(folder) == {name for name in everything if name.startswith(("coin", "other"))}

    folder.write("results/methods/coin.paragraph.md", "My own words.")
    folder.edit("beta(1, 1)", "beta(1, 5)")
    assert withdraw_stale(folder) == {"coin.paragraph.md", *(name for name in everything if name.startswith("other"))}
    folder.edit("manuscript: true", "")
    assert withdraw_stale(folder) == {"coin.paragraph.md"}


@needs_latex
@pytest.mark.slow
def test_a_number_is_citable_only_while_it_is_current(folder):
    sentence = r"The mean is \result{coin.p.mean}."
    folder.write("config.yaml", CONFIG).run()
    assert "The mean is 0.64." in manuscripts.pdflatex(folder, sentence)  # 7/11
    assert not jobs_in(folder.run())

    folder.edit("beta(1, 1)", "beta(1, 5)")
    folder.run("f")
    assert "not found" in manuscripts.pdflatex(folder, sentence, ok=False)
    folder.run("manuscript")
    assert "The mean is 0.47." in manuscripts.pdflatex(folder, sentence)  # 7/15

    folder.edit('"beta(1, 5)"', '"beta(2, 5)", method: emcee, sampler: {max_steps: 10}')
    folder.run(ok=False)
    assert "not found" in manuscripts.pdflatex(folder, sentence, ok=False)


def test_a_model_that_is_not_reported_cannot_hold_the_paper_up(folder):
    folder.build(CONFIG.replace(", default: false", "").replace("true", "{models: [coin]}"))
    assert not [name for name in manuscripts.numbers(folder) if "other" in name or "extra" in name]
    folder.edit("successes: 1", "successes: 2")
    assert stale_jobs(folder) == {"fit/other", "summary/other", "figure/extra"}
    assert "results.tex" in withdraw_stale(folder)


def test_a_figure_gets_the_png_that_word_needs_whatever_its_formats(folder):
    folder.build(CONFIG.replace("[png]", "[pdf]"))
    assert "{../figures/f.pdf}" in (folder / "results/manuscript/results.tex").read_text()
    assert (folder / "results/word/figures_and_tables.docx").is_file()
    folder.edit("manuscript: true", "")
    assert "png" not in folder.plan().jobs["figure/f"].suffixes


def test_mistakes_are_named(folder):
    assert "manuscript.figures[1]" in folder.mistake(CONFIG.replace("true", "{figures: [g]}"))
    assert "manuscript.models[1]" in folder.mistake(CONFIG.replace("true", "{models: [coins]}"))
    with pytest.raises(UserError, match=r"numbers\.mine: .*coin\.p\.mean"):
        folder.build(CONFIG.replace("true", '{numbers: {mine: "{coin.p.maen}"}}'))
    with pytest.raises(UserError, match=r"figures\.f\.caption: .*maen"):
        folder.build(CONFIG.replace("{mean}", "{maen}"))
