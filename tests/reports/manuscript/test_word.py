"""The Word files, read back."""

import docx
import manuscripts
from manuscripts import MARKUP


def test_word_files_hold_native_tables_and_captions_and_rebuild_to_the_same_bytes(folder, monkeypatch):
    manuscripts.build(folder)
    numbers = manuscripts.numbers(folder)
    whole = docx.Document(folder / "results/word/figures_and_tables.docx")
    captions = [paragraph for paragraph in whole.paragraphs if paragraph.style.name == "Caption"]
    assert [caption.text for caption in captions] == [
        "Figure 1. The mean of θ1 is 0.64, 5% & #1.",
        "Table 1. Effects <of> *sites* @x.",
    ]
    assert [run.text for run in captions[0].runs if run.font.subscript] == ["1"]
    assert whole.element.xpath("//wp:docPr/@descr")[0].startswith("The distribution of")
    [picture] = [part for part in whole.part.package.iter_parts() if part.content_type == "image/png"]
    assert picture.blob == (folder / "results/figures/coin_toss.png").read_bytes()

    for document in (whole, docx.Document(folder / "results/word/tables/effects.docx")):
        [table] = document.tables
        rows = [[cell.text for cell in row.cells] for row in table.rows]
        assert rows[0] == ["Parameter", "Prior", "Mean", "SD", "95% HDI"]
        [awkward] = [row for row in rows if MARKUP in row[0]]
        assert awkward[2:] == [numbers[f"fit.site[T.{MARKUP}].{key}"] for key in ("mean", "sd", "interval")]

    first = (folder / "results/word/figures_and_tables.docx").read_bytes()
    monkeypatch.setattr("time.time", lambda: 2e9)
    folder.build(stages=["word"])
    assert (folder / "results/word/figures_and_tables.docx").read_bytes() == first
