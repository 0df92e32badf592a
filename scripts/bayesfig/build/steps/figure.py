"""The step that draws a figure."""

from bayesfig.build.steps.attempt import Attempt
from bayesfig.build.steps.wording import in_its_language
from bayesfig.core.csv_output import write_csv
from bayesfig.figures import rendering
from bayesfig.figures.base import Figure
from bayesfig.plotting import pages, theme
from bayesfig.text.numbers import decimals_of


def run(attempt: Attempt) -> None:
    """Write the figure in each format, with the numbers that it plots, and record those that it states."""
    with in_its_language(attempt):
        _draw(attempt)


def _draw(attempt: Attempt) -> None:
    figure = attempt.config.figures[attempt.name]
    style = attempt.config.style
    assert isinstance(figure, Figure) and style.theme and style.formats
    figure.check(attempt.inputs)  # Data from an address could not be checked when the build was planned.
    with theme.applied(style.theme):
        attempt.record.update(theme.scheme().mounting())
        page = rendering.render(figure, attempt.inputs, style, attempt.generator())
        for picture in style.formats:
            pages.save(page.figure, attempt.output(picture), style.dpi)
        for number, show_slide in enumerate(page.frames[: figure.slide_count(attempt.inputs)], start=1):
            show_slide()
            for picture in style.formats:
                pages.save(page.figure, attempt.output(f"{number}.{picture}"), style.dpi)
        if "gif" in figure.suffixes:
            pages.save_animation(page, attempt.output("gif"), attempt.output("frames.png"))
    write_csv(page.plotted(), attempt.output("csv"))
    for suffix in figure.suffixes:
        if suffix in page.attachments:
            attempt.write(suffix, page.attachments[suffix])
    attempt.record["facts"] = page.facts
    attempt.record["decimals"] = decimals_of(page.facts)
    attempt.record["alt"] = " ".join(page.descriptions)
    attempt.record["inches"] = list(page.figure.get_size_inches())
