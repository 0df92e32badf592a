"""A table's picture stays legible at a size that is given."""

import pytest
from bayesfig.core.arrays import generator
from bayesfig.core.errors import UserError
from bayesfig.plotting import theme
from bayesfig.plotting.style import Style
from bayesfig.tables import picture
from helpers import drawn_texts, text_faults


@pytest.fixture
def sheet(folder):
    names = [f"The suspect from number {index}" for index in range(30)]
    models = {"m": {"kind": "hypotheses", "possibilities": names, "evidence": [{"rule_out": names[0]}]}}
    project = folder.build({"models": models, "tables": {"t": {"kind": "hypotheses", "model": "m"}}}, []).project()
    return project.specs["tables", "t"].build(project.inputs, generator(0))


def words(sheet, size):
    with theme.applied("book"):
        figure = picture.draw(sheet, Style(size=size, dpi=72))
        assert not text_faults(figure, 5.9)  # Its notes are in 85% of 7 points.
    assert all(figure.get_size_inches()[: len(size or [])] <= [length + 1e-9 for length in size or []])
    return [text.get_text() for text in drawn_texts(figure)]


def test_columns_continue_beneath(sheet):
    narrow = words(sheet, [2.5])
    assert set(narrow) == set(words(sheet, None))
    assert narrow.count("The suspect from number 7") > 1


def test_rows_that_do_not_fit_are_counted(sheet):
    low = words(sheet, [6, 2])
    shown = sum(word.startswith("The suspect") for word in low)
    assert f"The first {shown} of 30 rows." in low


def test_a_size_that_no_column_fits(sheet):
    with pytest.raises(UserError, match="would do"):
        words(sheet, [1])


@pytest.mark.parametrize("name", ["book", "slides"])
def test_a_bar_stands_clear_of_its_number(sheet, name):
    with theme.applied(name):
        figure = picture.draw(sheet, Style(dpi=72))
        numbers = [text.get_window_extent() for text in drawn_texts(figure)]
    bars = [bar.get_window_extent().padded(2, 0) for bar in figure.axes[0].patches]
    assert bars and not any(bar.count_overlaps(numbers) for bar in bars)
