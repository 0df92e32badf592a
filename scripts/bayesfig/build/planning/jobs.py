"""The jobs of each kind of target, and their specs.

A spec holds all that a job depends on and nothing else, so its digest says when to run the job again.
"""

from dataclasses import dataclass, field
from typing import Any

from bayesfig.build.plan import job_id
from bayesfig.build.planning.code import Code
from bayesfig.build.planning.project import Key, Project
from bayesfig.build.versions import versions
from bayesfig.core.errors import UserError, rooted
from bayesfig.core.spec import GALLERY_KEYS, Spec, without
from bayesfig.exhibits.base import Exhibit
from bayesfig.plotting.style import DEFAULT_STYLE, Style
from bayesfig.quantities.workspace import NotFetched
from bayesfig.stats.loo import MOST_REFITS

PICTURES = ("png", "svg", "pdf", "tiff", "eps")  # in the order that `snakemake --report` prefers them


@dataclass(frozen=True)
class Draft:
    """What a stage has to say of one of its jobs. The planner adds what all jobs share."""

    stage: str
    name: str
    suffixes: list[str]
    needs: list[str] = field(default_factory=list)  # the ids of the jobs whose results it reads
    settings: dict[str, Any] = field(default_factory=dict)  # the top-level keys of the config that matter to it
    details: dict[str, Any] = field(default_factory=dict)  # whatever else its step reads from its spec
    queued_fits: int = 0  # the most fits that it makes, if they are worth a cluster's queue
    on_demand: bool = False
    has_words: bool = False  # whether it prints labels, as every figure and table does


def drafts_of(project: Project, key: Key) -> list[Draft]:
    """Return a target's jobs, each after those that it needs."""
    section, name = key
    if section == "data":
        return [_data_job(project, name)]
    if section == "models":
        return _model_jobs(project, name)
    if section == "studies":
        return _study_jobs(project, name)
    return [_exhibit_job(project, key)]


def _data_job(project: Project, name: str) -> Draft:
    if project.config.data[name].simulated_by:
        return Draft("data", name, ["csv", "truth.csv"], _downloads(project, ("data", name)))
    return Draft("data", name, ["csv"])


def _model_jobs(project: Project, name: str) -> list[Draft]:
    key = ("models", name)
    is_slow = project.config.models[name].solved_by in ("emcee", "metropolis") or bool(project.own_files(key))
    fits = 1 if is_slow else 0
    draws = [job_id("fit", name)]
    interval = {"interval": project.config.interval.model_dump()}

    drafts = [Draft("fit", name, ["nc"], _downloads(project, key), queued_fits=fits)]
    if _is_read("loo", name, project):
        drafts.append(Draft("loo", name, ["csv"], draws, queued_fits=fits * MOST_REFITS, on_demand=True))
    for stage in ("evidence", "densities"):
        if _is_read(stage, name, project):
            drafts.append(Draft(stage, name, ["csv"], draws, queued_fits=fits, on_demand=True))
    drafts.append(Draft("summary", name, ["csv"], draws, interval))
    return drafts


def _study_jobs(project: Project, name: str) -> list[Draft]:
    study = project.config.studies[name]
    downloads = _downloads(project, ("studies", name))
    settings = {}
    if study.uses_interval:
        settings["interval"] = project.config.interval.model_dump()

    shards = []
    for shard, tasks in study.shards(name).items():
        details = {"tasks": [tasks.start, tasks.stop]}
        shards.append(Draft("shard", shard, ["json"], downloads, settings, details, len(tasks), on_demand=True))
    parts = [job_id("shard", shard.name) for shard in shards]
    return [*shards, Draft("study", name, ["csv"], parts, settings)]


def _exhibit_job(project: Project, key: Key) -> Draft:
    section, name = key
    exhibit = project.specs[key]
    assert isinstance(exhibit, Exhibit)
    style = style_of(project, exhibit)
    pictures = [suffix for suffix in PICTURES if suffix in (style.formats or ())]
    settings: dict[str, Any] = {"interval": project.interval(key).model_dump(), "style": style.written()}
    settings |= {"language": project.language(key), "phrases": project.config.phrases}
    needs = [*_downloads(project, key), *_results_read(exhibit)]
    slides = [f"{number}.{picture}" for number in _slide_numbers(project, key) for picture in pictures]
    return Draft(section.removesuffix("s"), name, [*pictures, *exhibit.suffixes, *slides], needs, settings)


def _slide_numbers(project: Project, key: Key) -> range:
    """Return the numbers of a figure's slides, whose files must be named before any job runs."""
    section, name = key
    figure = project.specs[key]
    assert isinstance(figure, Exhibit)
    with rooted(*project.origins[key]):
        try:
            numbers = range(1, figure.slide_count(project.inputs) + 1)
        except NotFetched as error:
            raise UserError("the steps cannot be counted until the data are downloaded", "slides") from error
        for number in numbers:
            if (section, f"{name}.{number}") in project.specs:
                raise UserError(f"slide {number} would overwrite the figure '{name}.{number}'", "slides")
    return numbers


def style_of(project: Project, exhibit: Exhibit) -> Style:
    """Return a figure's or a table's style, with nothing left out."""
    style = exhibit.over(project.config.style).over(DEFAULT_STYLE)
    assert style.formats
    if project.config.manuscript and exhibit.is_figure and "png" not in style.formats:
        # Word and the web take no PDF, and LaTeX takes no SVG or TIFF.
        return style.model_copy(update={"formats": [*style.formats, "png"]})
    return style


def _downloads(project: Project, key: Key) -> list[str]:
    """Return the jobs that download a target's data. Any other data it reads for itself, so it need not wait."""
    data_sets = [name for section, name in project.reads(key) if section == "data"]
    return [job_id("data", name) for name in data_sets if project.config.data[name].url]


def _results_read(exhibit: Exhibit) -> list[str]:
    """Return the jobs of models and studies whose results a figure or a table reads."""
    found = set()
    for part in exhibit.parts():
        for section, name, _ in part.references():
            if section == "studies":
                found.add(job_id("study", name))
            elif section == "models" and part.reads:
                found.add(job_id("fit", name))
                found.add(job_id(part.reads, name))
    return sorted(found)


def _is_read(stage: str, name: str, project: Project) -> bool:
    parts = [part for spec in project.specs.values() if isinstance(spec, Exhibit) for part in spec.parts()]
    return any(job_id(stage, name) in _results_read(part) for part in parts if part.reads == stage)


def spec_of(draft: Draft, project: Project, key: Key, code: Code) -> dict[str, Any]:
    """Return a job's spec. Its `config` is itself a valid config."""
    is_drawn = draft.has_words or isinstance(project.specs[key], Exhibit)
    config: dict[str, Any] = {"seed": project.config.seed, **draft.settings}
    modules = {f"bayesfig.build.steps.{draft.stage}"}
    for section, name in [key, *project.reads(key)]:
        declaration = project.specs[section, name]
        if is_drawn:  # Labels matter only to what is drawn.
            written = without(declaration.written(), GALLERY_KEYS)
        else:
            written = declaration.substance()
        for ordered in written.keys() & declaration.ordered_keys:  # A spec's keys are sorted, and a list is not.
            written[ordered] = [{entry: value} for entry, value in written[ordered].items()]
        config.setdefault(section, {})[name] = written
        modules.update(type(part).__module__ for part in _parts(declaration))
    return {
        "stage": draft.stage,
        "name": draft.name,
        "config": config,
        "files": project.files(key) | {path: project.checksums[path] for path in project.appearance_files(key)},
        "code": code.fingerprint(frozenset(modules)),
        "versions": versions(),
        **draft.details,
    }


def _parts(declaration: Spec) -> list[Spec]:
    if isinstance(declaration, Exhibit):
        return list(declaration.parts())
    return [declaration]
