"""The shipped config, built as the README says, in a copy of the checkout."""

import re
import shutil
import zipfile

import pytest
from bayesfig.core.arrays import generator
from bayesfig.plotting import pages, theme
from bayesfig.plotting.style import DEFAULT_STYLE
from bayesfig.tables import picture
from browser import chromium, handout, needs_chromium, needs_poppler, opened
from helpers import ROOT, Folder, jobs_in, page_of, text_faults
from pdflatex import needs_latex, typeset

pytestmark = pytest.mark.xdist_group("textbook")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("textbook"))
    for name in ("Snakefile", "config.yaml", "config.lock", "data", "profiles", "workflow"):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    assert jobs_in(folder.command("snakemake", "kruschke_2_5")) == {
        ("data", "people"),
        ("fit", "height_weight"),
        ("figure", "kruschke_2_5"),
    }
    folder.command("snakemake")
    return folder


@pytest.fixture
def textbook(built, monkeypatch):
    monkeypatch.chdir(built.path)
    return built


def test_every_expectation_holds(textbook):
    checks = textbook.csv("checks.csv")
    checks = checks[~checks["check"].str.startswith("figures.epa_mileage")]
    assert len(checks) >= 40
    assert set(checks["status"]) == {"passed"}
    assert ((checks["actual"] - checks["expected"]).abs() <= checks["tolerance"] + 1e-12).all()
    assert not (textbook / "downloads").exists()


def test_a_second_run_does_nothing_and_the_manifest_holds(textbook):
    assert "Nothing to be done" in textbook.command("snakemake")
    assert Folder(textbook / "results").command("sha256sum", "-c", "SHA256SUMS").count(": OK") > 200


def test_lint(textbook):
    assert "good condition" in textbook.command("snakemake", "--lint")


def test_pdfs_embed_truetype(textbook):
    for path in textbook.path.glob("results/*/*.pdf"):
        assert b"/FontFile2" in path.read_bytes()
        assert b"/Type3" not in path.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("theme_name", ["book", "print", "slides"])
def test_no_text_is_clipped_or_overlaps(textbook, theme_name):
    project, faults = textbook.project(), {}
    for (section, name), spec in project.specs.items():
        if section == "figures" and spec.default:
            faults[name] = page_of(project, name, theme_name)[1]
        elif section == "tables" and spec.default:
            with theme.applied(theme_name):
                faults[f"table {name}"] = text_faults(
                    picture.draw(spec.build(project.inputs, generator(1)), DEFAULT_STYLE)
                )
    assert len(faults) > 50
    assert not {name: found for name, found in faults.items() if found}


def test_a_redrawn_figure_has_the_same_bytes(textbook, tmp_path):
    """The layout solver's rounding varies with the state of memory, most of all in figures of many axes."""
    project = textbook.project()
    for name in (
        "mtcars_smooth_diagnostics",
        "mtcars_spline_posterior",
        "globe_steps",
        "kruschke_2_1",
        "globe_updates",
    ):
        page, _ = page_of(project, name)
        with theme.applied("book"):
            pages.save(page.figure, tmp_path / "again.svg", 300)
        assert (tmp_path / "again.svg").read_bytes() == (textbook / f"results/figures/{name}.svg").read_bytes()


@needs_latex
def test_every_latex_file_compiles(textbook):
    printed = typeset(
        textbook, sorted(path.relative_to(textbook.path) for path in textbook.path.glob("results/*/*.tex"))
    )
    assert re.search(r"9 +0\.450", printed)
    assert "HalfStudentT" in printed


def test_snakemakes_report(textbook):
    textbook.command("snakemake", "--report", "report.zip")
    with zipfile.ZipFile(textbook / "report.zip") as archive:
        report = archive.read("report/report.html").decode()
    assert "Credibility, models and parameters" in report
    assert re.search(r'"caption": "[^\n]{0,200}The most credible slope is 4\.', report)


@needs_chromium
def test_the_gallery_offline_on_a_phone_by_keyboard(textbook):
    address = (textbook / "results/index.html").as_uri()
    phone = {"width": 360, "height": 700}
    with chromium() as browser, opened(browser, address, viewport=phone, offline=True) as page:
        page.evaluate(
            "Promise.all([...document.images].map(image => { image.loading = 'eager'; return image.decode() }))"
        )
        assert page.evaluate("[...document.querySelectorAll('main img')].every(image => image.alt.length > 20)")
        for link in set(page.evaluate("[...document.links].map(link => link.getAttribute('href'))")):
            assert (
                page.locator(f'[id="{link[1:]}"]').count() == 1
                if link[0] == "#"
                else (textbook / "results" / link).exists()
            )

        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.evaluate("document.activeElement.id") == "results"
        page.locator("#figures-garden summary").last.press("Enter")
        assert "bag: {size: 4" in page.locator("#figures-garden pre").inner_text()
        for _ in range(4):
            page.locator(".animation input").press("ArrowRight")
        assert page.locator(".animation img").evaluate("image => image.style.objectPosition") == "0px 50%"
        assert "bayesfig run epa_mileage" in page.locator("#figures-epa_mileage").inner_text()

        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


@needs_chromium
@needs_poppler
def test_the_handout_strands_no_heading(textbook, tmp_path):
    with chromium() as browser, opened(browser, (textbook / "results/index.html").as_uri()) as page:
        assert "bayesfig run" not in handout(page, tmp_path / "handout.pdf", "A4")
