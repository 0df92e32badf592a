"""The step that sets a table."""

from bayesfig.build.steps.attempt import Attempt
from bayesfig.core.csv_output import write_csv
from bayesfig.plotting import pages, theme
from bayesfig.tables import markup, picture
from bayesfig.text.numbers import decimals_of


def run(attempt: Attempt) -> None:
    """Write the table in each format, and record its numbers and its HTML."""
    table = attempt.config.tables[attempt.name]
    style = attempt.config.style
    assert style.theme and style.formats
    table.check(attempt.inputs)  # Data from an address could not be checked when the build was planned.
    sheet = table.build(attempt.inputs, attempt.generator())
    sheet.title = table.title
    write_csv(sheet.frame(), attempt.output("csv"))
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
    attempt.record["facts"] = sheet.facts
    attempt.record["decimals"] = decimals_of(sheet.facts)
