import bayesfig
import pytest
from bayesfig.build.planning import reading
from bayesfig.build.request import Request
from bayesfig.core.errors import UserError

COIN = "models:\n  coin: {kind: proportion, successes: 6, trials: 9}\n"


def config_of(folder, text):
    folder.write("config.yaml", text)
    with reading.opened(Request.for_file("config.yaml")) as (config, document):
        return config, document


def test_entries_stand_where_their_file_is_included_and_each_file_is_read_once(folder):
    folder.write("shared.yaml", COIN)
    folder.write("a.yaml", "include: shared.yaml\ntables:\n  a: {kind: summary, model: coin}")
    folder.write("b.yaml", "include: [shared.yaml]\nfigures:\n  b: {kind: posterior, model: coin}\ntables:")
    config, document = config_of(folder, "include: [a.yaml, b.yaml]\ntables:\n  c: {kind: summary, model: coin}")
    assert list(config.tables) == ["a", "c"]
    assert list(config.models) == ["coin"] and list(config.figures) == ["b"]
    assert "successes: 6" in document.snippet("models", "coin")


@pytest.mark.parametrize("text", ["include: [a.yaml, b.yaml]\nseed: 5", "seed: 5\ninclude: [a.yaml, b.yaml]"])
def test_the_including_file_has_the_last_word_on_settings(folder, text):
    folder.write("a.yaml", "seed: 2\nstyle: {theme: print}").write("b.yaml", "seed: 3\nstyle: {dpi: 100}")
    config, _ = config_of(folder, text)
    assert (config.seed, config.style.theme.base, config.style.dpi) == (5, "print", 100)


def test_a_path_is_relative_to_the_file_that_it_is_written_in(folder):
    folder.write("lessons/d.csv", "y\n1\n2\n").write("d.csv", "y\n7\n")
    folder.write("lessons/a.yaml", "data:\n  inner: {file: d.csv}")
    plan = folder.plan("include: lessons/a.yaml\ndata:\n  outer: {file: d.csv}")
    assert {"lessons/a.yaml", "lessons/d.csv", "d.csv"} <= plan.files.keys()
    folder.build()
    assert list(folder.csv("data/inner.csv")["y"]) == [1, 2]
    assert list(folder.csv("data/outer.csv")["y"]) == [7]


@pytest.mark.parametrize(
    ("included", "own", "message"),
    [
        (COIN.replace("trials", "trails"), "", "a.yaml, line 2, at models.coin.trails: unknown key"),
        ("\nfigures:\n  f: {kind: posterior, model: con}", COIN, "a.yaml, line 3, at figures.f.model: unknown model"),
        (COIN, COIN, "config.yaml, line 3, at models.coin: 'coin' is already declared in a.yaml, line 2"),
        ("seed: [1\ntitle: x", "", "a.yaml, line 2: this is not valid YAML"),
        ("seed: 1\nmodles: {}", "", "a.yaml, line 2, at modles: unknown key"),
        ("seed: 1\nstyle: {dpi: high}", "style: {theme: print}", "a.yaml, line 2, at style.dpi"),
        ("seed: 1", "style: {dpi: high}", "config.yaml, line 2, at style.dpi"),
        ("seed: 2", "", "b.yaml, line 1, at seed: a.yaml, line 1, at seed sets this otherwise"),
        ("include: config.yaml", "", "config.yaml includes a.yaml includes config.yaml"),
        ("include: [b.yml]", "", "a.yaml, line 1, at include[1]: unknown file 'b.yml'. Did you mean 'b.yaml'?"),
        ("include: {a: 1}", "", "a.yaml, line 1, at include: give the name of a config file"),
        ("- 1", "", "a.yaml: a config is a mapping"),
    ],
)
def test_a_mistake_names_its_own_file_and_line(folder, included, own, message):
    folder.write("a.yaml", included).write("b.yaml", "seed: 1")
    assert message in folder.mistake(f"include: [a.yaml, b.yaml]\n{own}")


def test_a_project_chooses_its_results_folder(folder):
    folder.write("where.yaml", "results: out/first try").build(f"include: where.yaml\n{COIN}")
    assert (folder / "out/first try/index.html").exists()
    assert not (folder / "results").exists()
    assert bayesfig.load(folder.path, "coin").summary()["mean"].item() == pytest.approx(7 / 11)


@pytest.mark.parametrize("results", [".", "..", "/", "a{b}", "config.yaml"])
def test_a_results_folder_that_cannot_serve_is_refused(folder, results):
    with pytest.raises(UserError, match="line 1, at results"):
        config_of(folder, f"results: '{results}'")
