"""No file is lost."""

import json

import pytest
from bayesfig.build.clean import clean
from bayesfig.build.disk import Checksums
from bayesfig.build.ownership import Ownership
from bayesfig.build.request import Request
from bayesfig.build.state import Survey
from bayesfig.core.errors import UserError
from projects import CONFIG, contents, manifest, start

TABLE = "style: {formats: [svg]}\ndata:\n  d: {file: d.csv}\ntables:\n  t: {kind: data, data: d}\n"


def ownership(folder):
    return Ownership(Survey(folder.plan(), Checksums()))


@pytest.fixture
def built(folder):
    return start(folder.path).build(TABLE)


@pytest.mark.parametrize(
    "path", ["results/data/d.csv", "results/tables/../tables/t.csv", "results/checks.csv", "link/t.csv"]
)
def test_an_input_cannot_be_an_output(folder, path):
    (folder / "results/tables").mkdir(parents=True)
    (folder / "link").symlink_to("results/tables")
    start(folder.path).write(path, "heads\n1\n")
    message = folder.mistake(CONFIG.replace("d.csv", path))
    assert message.startswith("config.yaml, line 3, at data.d.file: the build writes results/")


@pytest.mark.parametrize(
    "path",
    ["index.html", "SHA256SUMS", "tables/t.csv", "tables/t.md/mine", "provenance/data/d.json", "logs/table/t.log"],
)
def test_a_file_of_the_users_in_the_way_is_refused(folder, path):
    start(folder.path).write("config.yaml", TABLE).write(f"results/{path}", "{}")
    with pytest.raises(UserError, match=f"did not write.*\n  results/{path.removesuffix('/mine')}$"):
        ownership(folder).require_room()


def test_each_edit_of_a_result_is_kept(built):
    for text in ("first", "second"):
        built.write("results/tables/t.md", text)
        found = ownership(built)
        found.require_room()
        found.keep_edited()
        built.build()
    assert sorted(path.read_text() for path in (built / "results/edited/tables").iterdir()) == ["first", "second"]
    assert not ownership(built).keep_edited()


def test_clean_removes_only_what_bayesfig_wrote_and_no_longer_needs(built):
    built.write("results/tables/notes.txt", "mine").write("results/tables/t.md", "edited")
    built.write("config.yaml", "data:\n  e: {file: results/tables/t.csv}\n")
    before = contents(built)
    listed = clean(Request("config.yaml"), dry_run=True)
    assert contents(built) == before

    assert clean(Request("config.yaml")) == listed
    assert sorted(path.name for path in (built / "results/tables").iterdir()) == ["notes.txt", "t.csv", "t.md"]
    assert not list((built / "results").rglob("d.*"))
    assert manifest(built) == {"checks.csv"}


def test_a_format_that_was_dropped_is_named_and_can_come_back(built):
    built.edit("[svg]", "[png], dpi: 30")
    output = built.run()
    assert "`bayesfig clean` removes them:\n  results/tables/t.svg\n" in output
    built.edit("[png]", "[svg]")
    ownership(built).require_room()
    assert built.command("bayesfig", "clean") == "Removed results/tables/t.png\n"


def test_a_record_cannot_claim_a_file_outside_the_results(built):
    record = built / "results/provenance/data/d.json"
    values = json.loads(record.read_text())
    values["outputs"]["../helper.py"] = Checksums().of("helper.py")
    record.write_text(json.dumps(values))
    clean(Request("config.yaml"))
    assert (built / "helper.py").exists()


def test_the_results_of_the_first_release_are_taken_over(built):
    """It kept no ledger, no digests, and no checksums of the gallery's files."""
    built.write("results/index.html", '<section id="versions">')  # as that release's gallery had
    (built / "results/.written.json").unlink()
    built.write("results/provenance/gallery.json", {"captions": {}, "misses": []})
    for path in (built / "results/provenance").glob("*/*.json"):
        record = json.loads(path.read_text())
        built.write(path, {key: record[key] for key in record.keys() - {"digest", "inputs", "read"}})
    found = ownership(built)
    found.require_room()
    assert not found.keep_edited()
    assert not any(finding.is_current for finding in Survey(built.plan(), Checksums()).findings.values())

    built.write("results/index.html", "mine")
    [copy] = ownership(built).keep_edited().values()
    assert copy.read_text() == "mine"
