"""The step that draws a figure for a student, with its answers left off."""

from bayesfig.build.steps.attempt import Attempt
from bayesfig.build.steps.wording import in_its_language
from bayesfig.figures import rendering
from bayesfig.figures.base import Figure
from bayesfig.figures.handouts import as_question
from bayesfig.plotting import pages, theme


def run(attempt: Attempt) -> None:
    """Write the pictures alone. The CSV, the slides, the facts and the alt text are the key's."""
    with in_its_language(attempt):
        figure = attempt.config.figures[attempt.name]
        style = attempt.config.style
        assert isinstance(figure, Figure) and style.theme
        figure.check(attempt.inputs)
        with theme.applied(style.theme):
            page = rendering.render(
                as_question(figure), attempt.inputs, style, attempt.generator(), kept=attempt.spec["kept"]
            )
            for picture in attempt.job.suffixes:
                pages.save(page.figure, attempt.output(picture), style.dpi)
            attempt.record["inches"] = list(page.figure.get_size_inches())
