"""The gallery's words, order and links, and then the page itself in a real browser."""

import json
import re
import shutil
from contextlib import chdir

import pytest
from bayesfig.build.disk import Checksums
from bayesfig.build.state import Survey
from browser import chromium, handout, needs_chromium, needs_poppler, opened, top_of
from bs4 import BeautifulSoup
from helpers import Folder

pytestmark = pytest.mark.xdist_group("gallery")

CONFIG = """\
title: Coins <b>
intro: |
  A *short* course, with $\\theta_1$ and <script>alert(1)</script> ![a](http://localhost/a.png) [b](javascript:c).

  A second paragraph.
style: {formats: [svg]}
sources:
  coins: {title: Coins, intro: Toss them., order: [tables/wide]}
  rest: The rest
data:
  d: {file: d.csv}
models:
  coin: &coin {kind: proportion, data: d, column: heads, prior: "beta(2, 3)"}
  sampled: {<<: *coin, method: emcee, sampler: {ess: 1000}, heading: A sampled coin}
  suspects: {kind: hypotheses, possibilities: SUSPECTS, evidence: [rule_out: s0]}
figures:
  first_look:
    kind: posterior
    model: coin
    source: coins
    intro: The mean is **{mean:.2f}**.
    caption: A caption.
    note: A café's error.
  walk: {kind: updates, model: coin, layout: animation, source: coins}
  night: {kind: posterior, model: sampled, source: coins, title: At night, theme: {background: dark, transparent: true}}
  steps: {kind: triptych, model: coin, slides: true, formats: [svg, eps], source: rest}
  later: {kind: diagram, model: coin, source: rest, default: false}
tables:
  long: {kind: summary, model: suspects, source: rest}
  wide: {kind: data, data: d, rows: 3, source: coins}
  estimates: {kind: summary, model: coin, source: coins}
"""
SUSPECTS = [f"s{number}" for number in range(60)]
COLUMNS = [f"column{number}" for number in range(12)]


def start(folder):
    rows = [",".join(["heads", *COLUMNS])] + [",".join([heads] * 13) for heads in "101"]
    return folder.write("d.csv", "\n".join(rows)).write("config.yaml", CONFIG.replace("SUSPECTS", json.dumps(SUSPECTS)))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = start(Folder(tmp_path_factory.mktemp("gallery")))
    with chdir(folder.path):
        folder.build()
        for path in [*folder.path.glob("results/figures/later.*"), folder / "results/provenance/figure/later.json"]:
            path.unlink()
        return folder.build(stages=["gallery"])


@pytest.fixture
def built(original, folder):
    shutil.copytree(original.path, folder.path, dirs_exist_ok=True)
    return folder


def soup(folder):
    return BeautifulSoup((folder / "results/index.html").read_text(), "html.parser")


def headings(folder):
    return [heading.get_text() for heading in soup(folder).select(".exhibit h3")]


def test_tables_follow_their_figures_and_all_are_numbered(original):
    assert headings(original) == [
        "Table 1.1 Wide",
        "Figure 1.1 First look",
        "Figure 1.2 Walk",
        "Table 1.2 Estimates",
        "Figure 1.3 At night",
        "Figure 2.1 Steps",
        "Figure 2.2 Later",
        "Table 2.1 Long",
    ]


def test_prose_is_markdown_and_nothing_more(original):
    page = soup(original)
    intro = page.select_one("#top .prose")
    assert page.h1.get_text() == "Coins <b>"
    assert [tag.name for tag in intro.find_all()] == ["p", "em", "sub", "a", "p"]
    assert "θ1 and <script>alert(1)</script>" in intro.get_text()
    assert page.select_one("#figures-first_look .prose strong").get_text() == "0.50"  # the mean of beta(4, 4)
    assert page.select_one("#figures-first_look .note").get_text() == "A café's error."


def test_words_redraw_nothing(built):
    built.edit("caption: A caption.", "heading: Figure 2.5. The slope\n    caption: Another.")
    for old, new in [("A café", "An inn"), ("The mean", "It"), ("Toss", "Spin"), ("[tables/wide]", "[night, walk]")]:
        built.edit(old, new)
    survey = Survey(built.plan(), Checksums())
    assert [key for key, finding in survey.findings.items() if not finding.is_current] == ["figure/later"]
    assert headings(built.build(stages=["gallery"]))[:3] == ["At night", "Walk", "Figure 2.5 The slope"]


def test_mistakes_in_the_words(built):
    built.edit("A café's", "An {maen}")
    assert "figures.first_look.note: unknown quantity 'maen'" in soup(built.build(stages=["gallery"])).get_text()
    built.edit("[tables/wide]", "[walk, long]")
    assert re.match(r"config.yaml, line 8, at sources.coins.order\[2\].*'long'", built.mistake(None))


def test_a_workflow_and_a_study_have_a_heading_for_each_part(folder):
    config = """\
    models:
      m: {kind: proportion, successes: 1, trials: 2}
    studies:
      s: {kind: sweep, model: m, vary: {trials: [2, 3]}, heading: "Figure 2: Tosses"}
    figures:
      w: {kind: workflow, model: m, heading: Figure 1. A coin, intro: Once.}
    """
    found = headings(folder.build(config, stages=["gallery"]))
    assert found[:2] == ["Figure 1a A coin: the model", "Figure 1b A coin: the prior"]
    assert found[-2:] == ["Figure 2 Tosses", "Tosses: the numbers"]
    assert [prose.get_text().strip() for prose in soup(folder).select(".prose")] == ["Once."]


def test_a_figure_says_what_it_was_made_from(original):
    page = soup(original)
    figure = page.select_one("#figures-night")
    links = [link["href"] for link in figure.select(".made-from a")]
    assert links == ["#models-sampled", "#models-sampled:priors", "#data-d"]
    assert "Beta(2, 3)" in page.find(id="models-sampled:priors").get_text()
    assert figure.select_one(".verdict").get_text() == "Converged"
    assert 'prior: "beta(2, 3)"' in figure.pre.get_text()
    assert "*coin" not in figure.pre.get_text()
    assert len(page.select("#models-suspects tbody tr")) == len(original.summary("suspects"))


def test_a_fit_that_met_only_lax_targets_is_not_called_converged(built):
    path = built / "results/provenance/summary/sampled.json"
    record = json.loads(path.read_text())
    record["facts"]["p.r_hat"] = 1.08
    path.write_text(json.dumps(record))
    made_from = soup(built.build(stages=["gallery"])).select_one("#figures-night .made-from")
    assert "Convergence in doubt R-hat ≤ 1.080" in made_from.get_text()


def test_every_file_is_linked(original):
    linked = {link["href"] for link in soup(original).select("#figures-steps .downloads a")}
    assert linked == {f"figures/{path.name}" for path in original.path.glob("results/figures/steps.*")}
    assert {"figures/steps.eps", "figures/steps.3.svg"} < linked


def test_the_page_speaks_the_configs_language(built):
    built.edit("style:", "language: de\nstyle:")
    page = soup(built.build(stages=["gallery"]))
    assert page.html["lang"] == "de"
    assert page.select_one("#search")["placeholder"] == "Suchen"
    assert headings(built)[0] == "Tabelle 1.1 Wide"
    assert "0,50" in page.select_one("#models-coin tbody").get_text()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def offline(browser, folder, width=1366, **options):
    address = (folder / "results/index.html").as_uri()
    return opened(browser, address, offline=True, viewport={"width": width, "height": 700}, **options)


def width_of(page, selector):
    return page.locator(selector).bounding_box()["width"]


@needs_chromium
@pytest.mark.slow
class TestInABrowser:
    def test_search_and_contents_by_keyboard(self, browser, original):
        with offline(browser, original) as page:
            page.keyboard.press("End")
            page.keyboard.press("/")
            page.keyboard.type("CAFE first_look")
            assert page.locator("article:visible").get_attribute("id") == "figures-first_look"
            assert page.locator("nav li a:visible").count() == 1
            page.locator("#figures-first_look .priors").press("Enter")
            assert page.locator("#models-coin .notation").is_visible()
            assert 0 <= top_of(page, "#models-coin .notation") < 700
            assert top_of(page, ".side") == 0
            page.fill("#search", "zebra")
            assert page.locator("#nothing").is_visible()

    @pytest.mark.parametrize("width", [360, 1366])
    def test_a_click_enlarges(self, browser, original, width):
        with offline(browser, original, width) as page:
            page.locator("#figures-first_look .picture").press("Enter")
            assert width_of(page, "#viewer img") > 1.3 * width_of(page, "#figures-first_look img")
            page.keyboard.press("ArrowRight")
            page.keyboard.press("ArrowRight")
            assert page.inner_text("#viewer p") == "Figure 1.3 At night"
            page.keyboard.press("Escape")
            page.wait_for_function("document.activeElement.closest('#figures-night')")

    def test_slides_step(self, browser, original):
        with offline(browser, original) as page:
            page.locator("#figures-steps input").press("ArrowLeft")
            picture = page.locator("#figures-steps img")
            assert picture.get_attribute("src").startswith("figures/steps.2.svg")
            picture.evaluate("image => image.decode()")

    def test_on_a_phone(self, browser, original):
        with offline(browser, original, 360) as page:
            page.click("#menu")
            page.click("nav a[href='#tables-wide']")
            assert page.locator("nav").is_hidden()
            assert top_of(page, "#tables-wide") >= page.locator(".side").bounding_box()["height"]
            page.locator("#tables-wide .across").wait_for()
            page.locator("#tables-wide .scroll").evaluate("table => table.scrollTo(1e4, 0)")
            page.locator("#tables-wide .across").wait_for(state="hidden")
            page.locator("#tables-long .down").wait_for()
            assert page.locator("#tables-estimates .down").is_hidden()
            page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") == 360

    def test_each_figure_has_its_own_ground_in_either_theme(self, browser, original):
        def lightness(selector):
            colour = page.locator(selector).evaluate("element => getComputedStyle(element).backgroundColor")
            return int(re.fullmatch(r"rgb\((\d+), .*", colour)[1]) / 255

        with offline(browser, original, color_scheme="dark") as page:
            assert lightness("body") < 0.2
            assert lightness("#figures-first_look img") == 1
            page.click("#theme")
            page.reload()
            assert lightness("body") == 1
            assert lightness("#figures-night img") < 0.2

    @needs_poppler
    @pytest.mark.parametrize("paper", ["A4", "Letter"])
    def test_the_handout(self, browser, original, tmp_path, paper):
        with offline(browser, original, color_scheme="dark") as page:
            text = handout(page, tmp_path / "handout.pdf", paper)
            assert page.locator(".input[open]").count() == 0
        for word in COLUMNS:
            assert word in text
        for suspect in SUSPECTS:
            assert len(re.findall(rf"\b{suspect}\b.*\d\.\d", text)) >= 2  # in its table, and under Models
        for word in ("bayesfig run", "Later", "Config", "SVG", "Scroll", "Search", "seed"):
            assert word not in text
