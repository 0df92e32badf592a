"""Exercises: variants that stand by themselves, a key that is right, and handouts that give nothing away."""

import re

import pandas as pd
import pytest
from bayesfig.build.disk import Checksums
from bayesfig.build.ownership import Ownership
from bayesfig.build.state import Survey
from bayesfig.build.withdrawal import withdraw
from bs4 import BeautifulSoup
from helpers import ROOT, jobs_in
from scipy import stats

COIN = """\
style: {formats: [svg]}
interval: {kind: eti, mass: 0.9}
data:
  tosses: {simulate: coin, size: 40, seed: 3}
  fixed: {values: {heads: [0, 1]}}
models:
  coin: {kind: proportion, data: tosses, column: heads, prior: "beta(2, 2)"}
  other: {kind: proportion, data: fixed, column: heads}
figures:
  bias: {kind: posterior, model: coin, compare: 0.5, title: Plainly bent, caption: "Its mode is {mode}", xlim: [0, 1]}
  three: {kind: triptych, models: [coin]}
  trees: {kind: forest, model: coin}
exercises:
  hw:
    data: tosses
    question: Find the *mean*. <script>
"""
NAMES = ['Group, "B"', "../../up", "=SUM(A1)", "Студент $a$ é", "NA", "na", "<b>x</b>"]
DRAWS_NOTHING = ("data", "fit", "summary", "sheet", "gallery")


def coin(*lines):
    return COIN + "".join(f"    {line}\n" for line in lines)


def digests(plan):
    return {job.id: job.digest for job in plan.jobs.values() if job.scope}


def test_the_key_has_each_students_own_answers_and_names_stay_text(folder):
    pd.DataFrame({"Name": [*NAMES, ""], "Year": 1}).to_csv("class.csv", index=False, sep=";", encoding="utf-8-sig")
    folder.build(coin("students: {file: class.csv, column: Name}"), DRAWS_NOTHING)
    key = pd.read_csv("results/answers/hw/key.csv", keep_default_na=False)
    assert list(key["Student"]) == [name.replace("=", "'=") for name in NAMES]
    assert key["True p"].nunique() == len(NAMES)  # The data set's own seed is not shared.
    folders = sorted(path.name for path in (folder / "results/handouts/hw").iterdir())
    assert folders == sorted(key["Folder"]) and len({name.casefold() for name in folders}) == len(NAMES)
    assert all(re.fullmatch(r"\w[\w-]*", name) for name in folders)

    for name, (_, row) in zip(NAMES, key.iterrows(), strict=True):
        handout = folder / "results/handouts/hw" / row["Folder"]
        heads = pd.read_csv(handout / "hw.csv")["heads"].sum()
        posterior = stats.beta(2 + heads, 42 - heads)
        assert list(row[["p, mean", "p, lower", "p, upper"]]) == pytest.approx(
            [posterior.mean(), *posterior.interval(0.9)], abs=1e-4
        )
        sheet = BeautifulSoup((handout / "hw.html").read_text(), "html.parser")
        assert sheet.find(class_="student").text == name
        assert sheet.em.text == "mean" and not sheet.script and not sheet.b
    cells = BeautifulSoup((folder / "results/answers/hw/key.html").read_text(), "html.parser").select("td:first-child")
    assert [cell.text for cell in cells] == NAMES


def test_no_student_depends_on_another(folder):
    before = digests(folder.plan(coin("students: [A, B, C]", "figures: bias")))
    after = digests(folder.plan(coin("students: [D, C, A]", "figures: bias")))
    shared = before.keys() & after.keys()
    assert len(shared) == len(before) * 2 // 3 and all(before[key] == after[key] for key in shared)
    few = digests(folder.plan(coin("students: 9")))
    assert few.items() <= digests(folder.plan(coin("students: 12"))).items()
    resit = digests(folder.plan(coin("students: 9", "seed: 1")))
    assert resit.keys() == few.keys() and not set(resit.values()) & set(few.values())


def test_a_handout_and_the_gallery_hold_no_answer(folder):
    config = coin("students: [Only student]", "figures: bias", "keep: {bias: distribution}")
    folder.build(config.replace("[svg]", "[svg, pdf]"), (*DRAWS_NOTHING, "handout", "figure"))
    [handout] = (folder / "results/handouts/hw").iterdir()
    assert sorted(path.name for path in handout.iterdir()) == ["bias.pdf", "bias.svg", "hw.csv", "hw.html"]
    assert list(pd.read_csv(handout / "hw.csv")) == ["heads"]

    def words(path):
        text = path.read_text()
        return {*re.findall(r"<!-- (.*?) -->", text), *re.findall(r"<text[^>]*>([^<]*)", text)}

    assert words(handout / "bias.svg") == {"0.0", "0.2", "0.4", "0.6", "0.8", "1.0", "p"}
    assert "Plainly bent" in words(folder / "results/answers/hw" / handout.name / "figures/bias.svg")
    assert not re.search("bent|mode|median|answers/", (handout / "hw.html").read_text())
    for name in ("index.html", "SHA256SUMS", "checks.csv"):
        assert not re.search("answers/|handouts/|Only student|only-student", (folder / "results" / name).read_text())

    plan = folder.plan(coin("students: [Another]"))
    survey = Survey(plan, Checksums())
    withdraw(survey, Ownership(survey))
    assert not handout.exists()


@pytest.mark.parametrize(
    "declared", ["simulate: coin, truth: {p: 0.7319}", 'distribution: "binomial(1, 0.7319)", column: heads']
)
def test_the_gallery_does_not_show_a_truth_that_everyone_shares(folder, declared):
    folder.build(coin("students: 1").replace("simulate: coin", declared), DRAWS_NOTHING)
    gallery = (folder / "results/index.html").read_text()
    assert "0.7319" not in gallery and "tosses" not in gallery
    assert "would give away" in gallery and "draws/other.nc" in gallery
    assert "tosses" not in (folder / "results/SHA256SUMS").read_text()
    assert folder.csv("answers/hw/key.csv")["p, mean"].notna().all()
    assert (folder / "results/answers/hw/001/draws/coin.nc").stat().st_size < 300_000


def test_a_sample_is_of_real_rows_and_an_unknown_answer_is_flagged(folder):
    config = f"""\
    style: {{formats: [svg]}}
    data: {{cars: {{file: {ROOT / "data/mtcars.csv"}, filter: cyl > 4, sample: 12}}}}
    models: {{manual: {{kind: proportion, data: cars, column: am}}}}
    exercises: {{hw: {{students: 2, data: cars, answers: {{Share: manual.p.mean, Typo: manual.p.maen}}}}}}
    """
    folder.build(config, DRAWS_NOTHING)
    cars = pd.read_csv(ROOT / "data/mtcars.csv").query("cyl > 4")
    first, second = (folder.csv(f"handouts/hw/{student}/hw.csv") for student in ("001", "002"))
    assert len(first.drop_duplicates().merge(cars)) == 12 and not first.equals(second)
    assert list(folder.csv("answers/hw/key.csv")["Share"]) == pytest.approx(
        [(sample["am"].sum() + 1) / 14 for sample in (first, second)]
    )
    assert "Did you mean 'manual.p.mean'" in (folder / "results/provenance/gallery.json").read_text()
    assert "a sample must have fewer" in folder.mistake(config.replace("sample: 12", "sample: 21"))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["students: 1001"], "past the limit of 1,000"),
        (["students: []"], "at least one student"),
        (["students: class.csv"], "give a count"),
        (["students: [A, ' A']"], "'A' is listed twice"),
        (["students: 2", "figures: trees"], "cannot be left off this `forest`"),
        (["students: 2", "figures: three"], "give this figure `xlim`"),
        (["students: 2", "figures: bias", "keep: {bias: curve}"], "unknown layer 'curve'"),
        (["students: 2", "models: other"], "does not read 'tosses'"),
        (["students: 2", "answers: [p.mean]"], "write TARGET.QUANTITY"),
    ],
)
def test_mistakes_are_found_before_any_job(folder, lines, message):
    mistake = folder.mistake(coin(*lines))
    assert message in mistake and "exercises.hw" in mistake


def test_data_that_cannot_vary_are_refused(folder):
    assert "the same for every student" in folder.mistake(
        coin("students: 2").replace("    data: tosses", "    data: fixed")
    )


@pytest.mark.slow
def test_a_failure_costs_one_row_and_a_new_student_rebuilds_no_other(folder):
    # A sample that has the third word cannot be fitted.
    config = """\
    style: {formats: [svg]}
    data:
      votes: {values: {vote: [y, n, y, n, y, n, y, n, y, n, y, n, y, n, y, n, y, n, y, blank]}, sample: 10, seed: SEED}
    models: {share: {kind: proportion, data: votes, column: vote, success: y}}
    exercises: {hw: {students: 12, data: votes}}
    """
    for seed in range(30):  # The declared data set must itself be one that can be fitted.
        folder.write("config.yaml", config.replace("SEED", str(seed)))
        if "blank" not in set(folder.project().inputs.data("votes").text("vote")):
            break
    output = folder.run(ok=False)
    key = pd.read_csv("results/answers/hw/key.csv", dtype={"Folder": str}).set_index("Folder")
    spoilt = [name for name in key.index if "blank" in (folder / f"results/handouts/hw/{name}/hw.csv").read_text()]
    assert 0 < len(spoilt) < 12
    assert list(key.index[key["Remark"] == "failed"]) == list(key.index[key["p, mean"].isna()]) == spoilt
    assert all(f"for '{key.loc[name, 'Student']}'" in output for name in spoilt)

    folder.edit("students: 12", "students: 13")
    built = {name for _, name in jobs_in(folder.run(ok=False)) if name.startswith("hw/")}
    assert {name.split("/")[1] for name in built} == {"013", *spoilt}
