"""Every figure is legible at any size, or else says what size would do."""

import re

import generated
import numpy as np
import pytest
from bayesfig.core.arrays import generator
from bayesfig.core.errors import UserError
from bayesfig.core.kinds import kinds_in
from bayesfig.figures import rendering
from bayesfig.figures.panels import AnyPanel
from bayesfig.plotting import theme
from bayesfig.plotting.style import DEFAULT_STYLE, Style
from drawing import data_set, draw, regression, texts
from helpers import text_faults

SMALLEST_TYPE = {"book": 6, "slides": 9}
SLIDE = [13.33, 7.5]


def render(project, name, size=None, theme_name="book"):
    figure = project.specs["figures", name]
    with theme.applied(theme_name):
        style = Style(size=size).over(DEFAULT_STYLE)
        page = rendering.render(figure, project.inputs, style, generator(0, "figure", name))
        assert not text_faults(page.figure, SMALLEST_TYPE[theme_name]), (name, size)
    assert list(page.figure.get_size_inches())[: len(size or [])] == (size or [])
    return page


def suggestion(error):
    return [float(length) for length in re.search(r"`size: \[(.*)\]` would do", str(error))[1].split(",")]


def assert_named(page, names):
    shown = ["".join(text.split()) for text in texts(page)]
    for name in names:
        assert any("".join(name.split()) in text for text in shown), name


def assert_all_legible(folder, make, seed, every=1):
    """Draw the figures at random sizes. One that is refused must be legible at the size that is suggested."""
    rng = np.random.default_rng(seed)
    config, names = make(rng)
    project = folder.build(config, ["fit", "densities", "shard"]).project()
    figures = [name for section, name in project.specs if section == "figures"]
    for name in figures[::every]:
        width, height = rng.uniform(3, 7, 2).round(1).tolist()
        choices = [(None, "book"), ([3.3], "book"), ([width], "book"), ([width, height], "book"), (SLIDE, "slides")]
        size, theme_name = choices[rng.integers(len(choices))]
        try:
            page = render(project, name, size, theme_name)
        except UserError as error:
            page = render(project, name, suggestion(error), theme_name)
        assert_named(page, names.get(name, []))


def test_generated_lessons(folder):
    assert_all_legible(folder, generated.lessons, 0, every=3)


@pytest.mark.slow
@pytest.mark.parametrize(("make", "seed"), [(generated.lessons, 1), (generated.research, 0)])
def test_more_generated_projects(folder, make, seed):
    assert_all_legible(folder, make, seed)


def test_every_kind_is_generated():
    kinds = {"python"}  # What it draws is the user's.
    for make in (generated.lessons, generated.research):
        config, _ = make(np.random.default_rng(0))
        kinds |= {each["kind"] for each in [*config["figures"].values(), *config.get("studies", {}).values()]}
    assert set(kinds_in(AnyPanel)) <= kinds


def test_natural_sizes_stay_within_a_page(folder):
    suspects = list("ABCDEF")
    models = {
        "case": {"kind": "hypotheses", "possibilities": suspects, "evidence": [{"rule_out": x} for x in suspects[:5]]},
        "bag": {"kind": "hypotheses", "bag": {"size": 8}, "evidence": [{"draw": ["blue", "white", "blue"]}]},
    }
    figures = {"case": {"kind": "reallocation", "model": "case"}, "bag": {"kind": "garden", "model": "bag"}}
    for page in draw(folder, figures, models).values():
        width, height = page.figure.get_size_inches()
        assert width <= 6.5 and height <= 9


@pytest.mark.slow
def test_forty_levels_are_all_named_or_the_size_is_refused(folder):
    levels = [f"District of Saint Bartholomew {index}" for index in range(40)]
    data = data_set(y=np.arange(120.0) % 7, level=levels * 3)
    figures = {"f": {"kind": "strip", "data": "d", "column": "y", "group": "level"}}
    project = folder.build({"data": data, "figures": figures}, []).project()
    assert_named(render(project, "f"), levels)
    with pytest.raises(UserError, match=r"illegible at 2\.5 by 2\.5 inches: 'District") as caught:
        render(project, "f", [2.5, 2.5])
    assert caught.value.place == ("size",)
    assert_named(render(project, "f", suggestion(caught.value)), levels)


def test_a_size_that_is_too_small_names_one_that_would_do(folder):
    levels = [f"Site {index}" for index in range(16)]
    figures = {"f": {"kind": "strip", "data": "d", "column": "y", "group": "level"}}
    project = folder.build({"data": data_set(y=list(range(16)), level=levels), "figures": figures}, []).project()
    with pytest.raises(UserError, match=r"illegible at a width of 1\.2 inches: 'Site 0' overlaps 'Site 1'") as caught:
        render(project, "f", [1.2])
    assert_named(render(project, "f", suggestion(caught.value)), levels)


@pytest.mark.slow
def test_a_column_and_a_slide(folder):
    rng = np.random.default_rng(0)
    columns = {f"concentration_of_{name}": rng.normal(size=60) for name in ("lead", "zinc", "tin", "iron", "gold")}
    models = regression(f"y ~ {' + '.join(columns)}")
    figures = {kind: {"kind": kind, "model": "m"} for kind in ("forest", "diagnostics")}
    config = {"data": data_set(y=rng.normal(size=60), **columns), "models": models, "figures": figures}
    project = folder.build(config, ["fit"]).project()

    forest = render(project, "forest", [3.3])
    assert_named(forest, columns)
    assert forest.figure.axes[0].bbox.width > 2 * 72
    diagnostics = render(project, "diagnostics", SLIDE, "slides")
    assert min(ax.bbox.height for ax in diagnostics.figure.axes) > 0.5 * 72


def test_what_is_not_drawn_is_no_fault(folder):
    code = """
        def draw(ax, inputs):
            figure = ax.figure
            ax.remove()
            own = figure.add_subplot()
            own.annotate("out of view", (5, 5))
            own.text(9, 9, "clipped", clip_on=True)
    """
    figures = {"own": {"kind": "python", "file": "own.py", "formats": ["png"], "dpi": 30}}
    folder.write("own.py", code).build({"figures": figures}, ["figure"])
    assert (folder / "results/figures/own.png").exists()


def test_a_fault_that_no_size_mends_is_an_error_unless_it_is_allowed(folder, caplog):
    folder.write("own.py", "def draw(ax, inputs):\n    ax.text(0.5, 0.5, 'one')\n    ax.text(0.5, 0.5, 'two')\n")
    figures = {"own": {"kind": "python", "file": "own.py", "formats": ["png"], "dpi": 30}}
    with pytest.raises(UserError, match=r"'one' overlaps 'two'.*`legibility: warn`"):
        render(folder.build({"figures": figures}, []).project(), "own")
    figures["own"]["legibility"] = "warn"
    folder.build({"figures": figures}, ["figure"])
    assert "'one' overlaps 'two'" in caplog.text
    assert (folder / "results/figures/own.png").exists()
