"""What can be seen to be wrong with a project before any job starts."""

import os
from collections.abc import Iterator
from contextlib import suppress

from bayesfig.build.plan import Job
from bayesfig.build.planning.jobs import style_of
from bayesfig.build.planning.project import Key, Project
from bayesfig.core.errors import UserError, rooted, within
from bayesfig.exhibits.base import Exhibit
from bayesfig.exhibits.levels import check_levels
from bayesfig.plotting.style import Style
from bayesfig.quantities.workspace import NotFetched
from bayesfig.studies.base import Study


def check_target(project: Project, key: Key) -> float:
    """Check a target against the data: its columns, priors, parameters and labels. Downloads are checked later.

    Return the area of its page in square inches, which is 0 unless it is a figure.
    """
    section, name = key
    spec = project.specs[key]
    inputs = project.inputs
    with rooted(*project.origins[key]), suppress(NotFetched):
        if isinstance(spec, Exhibit | Study):
            spec.check(inputs)
            for need in project.needs(key):
                inputs.check_labels(*need)
        elif section == "models":
            inputs.model(name).derivation.check()
        else:
            inputs.data(name)
        if isinstance(spec, Exhibit):
            return _checked_area(project, spec)
    return 0


def check_theme(style: Style) -> None:
    """Refuse a font, a palette or a style file that cannot be used, and colours that could not be seen."""
    if style.theme:
        from bayesfig.plotting import theme  # A project that draws nothing needs no matplotlib.

        with theme.applied(style.theme):
            pass


def check_coloured_levels(project: Project) -> None:
    """Refuse a colour for a level that the project does not have. One theme may serve figures of different data."""
    exhibits = {key: spec for key, spec in project.specs.items() if isinstance(spec, Exhibit)}
    by_default = [key for key, exhibit in exhibits.items() if exhibit.default]
    with within("style"), suppress(NotFetched):
        check_levels(project.config.style, project.inputs, _searched_data(project, by_default))
    for key, exhibit in exhibits.items():
        with within(*project.origins[key]), suppress(NotFetched):
            check_levels(exhibit, project.inputs, _searched_data(project, [key]))


def _searched_data(project: Project, readers: list[Key]) -> Iterator[str]:
    """Yield every data set but the downloads that none of these targets reads, which may never be fetched."""
    read = {need for key in readers for need in project.reads(key)}
    for name, data_set in project.config.data.items():
        if not data_set.url or ("data", name) in read:
            yield name


def _checked_area(project: Project, exhibit: Exhibit) -> float:
    """Refuse a theme that cannot be used and a page of too many pixels, and return a figure's area."""
    from bayesfig.figures.base import Figure  # A project that draws nothing needs no matplotlib.
    from bayesfig.plotting import pages, theme

    style = style_of(project, exhibit)
    assert style.theme
    with theme.applied(style.theme):
        if not isinstance(exhibit, Figure):
            return 0
        width, height = pages.page_size(exhibit.natural_size(project.inputs), style)
    return float(width * height)


def check_inputs_are_safe(project: Project, jobs: list[Job]) -> None:
    """Refuse an input file that is also an output, which Snakemake would delete before its job starts."""
    written = [*project.folder.gallery_files, *project.folder.gallery_logs]
    for job in jobs:
        written += [*job.outputs, job.log]
    outputs = {_location(str(path)): path for path in written}
    for key in project.specs:
        for path in [*project.own_files(key), *project.appearance_files(key)]:
            if _location(path) in outputs:
                raise UserError(
                    f"the build writes {outputs[_location(path)]}, so it cannot be an input too. "
                    "Move the file out of that folder",
                    *project.origins[key],
                    "file",
                )


def _location(path: str) -> str:
    """Return the same text for all paths that could lead to one file. Some disks ignore case."""
    return os.path.realpath(path).casefold()
