"""The step that sets a table."""

from bayesfig.build.steps.attempt import Attempt
from bayesfig.build.steps.wording import in_its_language
from bayesfig.core.csv_output import write_csv
from bayesfig.exhibits.caveats import caveats
from bayesfig.plotting import pages, theme
from bayesfig.tables import markup, picture
from bayesfig.tables.sheet import Sheet
from bayesfig.text.language import ENGLISH, current
from bayesfig.text.numbers import decimals_of


def run(attempt: Attempt) -> None:
    """Write the table in each format, and record its numbers and its HTML.

    The CSV and the facts are for programs, so they come from the English table in every language.
    """
    # Data from an address could not be checked when the build was planned.
    attempt.config.tables[attempt.name].check(attempt.inputs)
    sheet = _sheet(attempt)
    write_csv(sheet.frame(), attempt.output("csv"))
    attempt.record["facts"] = sheet.facts
    attempt.record["decimals"] = decimals_of(sheet.facts)
    with in_its_language(attempt):
        if current() is not ENGLISH:
            sheet = _sheet(attempt)
        _set(sheet, attempt)


def _sheet(attempt: Attempt) -> Sheet:
    table = attempt.config.tables[attempt.name]
    sheet = table.build(attempt.inputs, attempt.generator())
    sheet.title = table.title
    sheet.notes += [f"{remark}." for remark in caveats(table, attempt.inputs)]
    return sheet


def _set(sheet: Sheet, attempt: Attempt) -> None:
    style = attempt.config.style
    assert style.theme and style.formats
    with theme.applied(style.theme):
        attempt.record.update(theme.scheme().mounting())
        attempt.write("html", markup.html(sheet, attempt.name))
        attempt.write("tex", markup.tex(sheet))
        attempt.write("md", markup.markdown(sheet))
        drawing = picture.draw(sheet, style)
        for suffix in style.formats:
            pages.save(drawing, attempt.output(suffix), style.dpi)
        attempt.record["html"] = markup.html_fragment(sheet)
        attempt.record["grid"] = markup.grid(sheet)
