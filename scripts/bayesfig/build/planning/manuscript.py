"""The targets and jobs that the config's `manuscript` key asks for.

They cover what a default build makes of the reported models, and whatever that key lists. So their text depends on the
config alone, and not on which other targets happen to have been built. Each job reads the records of those it needs.
"""

from typing import Any

from bayesfig.build.plan import Job, Target, job_id, save_spec
from bayesfig.build.planning.code import Code
from bayesfig.build.planning.jobs import Draft, spec_of
from bayesfig.build.planning.project import Project
from bayesfig.build.versions import versions
from bayesfig.core.errors import require
from bayesfig.core.spec import GALLERY_KEYS, without
from bayesfig.exhibits.base import Exhibit
from bayesfig.figures.panels import Panels, letter_of
from bayesfig.reports.manuscript.methods.checks import KINDS
from bayesfig.text.catalogues import own_files

SECTION = "manuscript"
CITED = ["tex", "typ", "lua", "json", "bib"]
METHODS = ["paragraph.tex", "paragraph.md", "supplement.tex", "supplement.md"]
WORDS = ("caption", "note", "heading", "title", "alt")  # of a target's listing


class ManuscriptPlan:
    """The manuscript's part of a plan, given all of the other targets and jobs."""

    def __init__(self, project: Project, targets: list[Target], jobs: dict[str, Job], code: Code, where: str) -> None:
        assert project.config.manuscript
        self._options = project.config.manuscript
        self._project = project
        self._targets = {target.id: target for target in targets}
        self._jobs = jobs
        self._code = code
        self._where = where
        self._language = {"language": project.config.language, "phrases": project.config.phrases}
        self._catalogues = {path: project.checksums[path] for path in own_files(project.config.language)}
        defaults = [target for target in targets if not target.optional]
        models = self._chosen("models", self._options.models, defaults)
        unreported = {target.id for target in targets if target.section == "models"} - set(_ids(models))
        defaults = [target for target in defaults if unreported.isdisjoint([target.id, *target.needs])]
        self._figures = self._chosen("figures", self._options.figures, defaults)
        self._tables = self._chosen("tables", self._options.tables, defaults)
        self._covered = self._with_needs([*defaults, *self._figures, *self._tables])

    def expand(self) -> tuple[list[Target], list[Job]]:
        """Return the two targets, `manuscript` and `word`, and their jobs."""
        methods = [self._methods(target) for target in self._covered if target.section == "models"]
        own = {SECTION: {"numbers": self._options.numbers}}
        floats = {"figures": _ids(self._figures), "tables": _ids(self._tables)}
        quoted = [target for target in self._covered if target.section != "studies"]
        cited = self._quoting("manuscript", "results", CITED, quoted, own, floats)

        word = []
        for table in self._tables:
            word.append(self._quoting("word", f"tables/{table.name}", ["docx"], [table], {}, {}))
        exhibits = [*self._figures, *self._tables]
        title = {"title": self._project.config.title}
        word.append(self._quoting("word", "figures_and_tables", ["docx"], exhibits, title, {}))
        targets = [
            self._target(SECTION, [*methods, cited], self._covered, optional=False),
            self._target("word", word, self._with_needs(exhibits), optional=not self._options.word),
        ]
        return targets, [*methods, cited, *word]

    def _chosen(self, section: str, names: list[str] | None, defaults: list[Target]) -> list[Target]:
        """Return the targets of a section that are named, or else those among the defaults."""
        known = {target.name: target for target in self._targets.values() if target.section == section}
        if names is None:
            return [target for target in defaults if target.section == section]
        for index, name in enumerate(names):
            require(section.removesuffix("s"), name, known, SECTION, section, index)
        return [known[name] for name in dict.fromkeys(names)]

    def _with_needs(self, targets: list[Target]) -> list[Target]:
        wanted = set()
        for target in targets:
            wanted.update([target.id, *target.needs])
        return [target for target in self._targets.values() if target.id in wanted]

    def _target(self, name: str, jobs: list[Job], needs: list[Target], *, optional: bool) -> Target:
        listing = {"kind": None, "config": "", "where": self._where, "fingerprint": "", "alt": None}
        return Target(SECTION, name, name, [job.id for job in jobs], _ids(needs), optional, listing)

    def _job(self, spec: dict[str, Any], suffixes: list[str], needs: list[str], *, runs_user_code: bool = False) -> Job:
        """Return the job of a spec. Its inputs include the records of the jobs that it needs."""
        inputs: list[str] = []
        for need in needs:
            inputs += map(str, self._jobs[need].outputs)
        spec_digest, _saved = save_spec(spec)
        return Job(
            root=str(self._project.folder.root),
            stage=spec["stage"],
            name=spec["name"],
            suffixes=suffixes,
            digest=spec_digest,
            needs=needs,
            inputs=inputs,
            where=self._where,
            runs_user_code=runs_user_code,
            on_demand=False,
            resources={},
        )

    def _source(self, target: Target) -> dict[str, Any]:
        """Return what a step needs in order to read a target: its words, and the jobs that recorded it."""
        words = {key: target.listing.get(key) for key in WORDS}
        jobs = [key for key in target.jobs if not self._jobs[key].on_demand]
        return {"id": target.id, "words": words, "jobs": jobs}

    def _quoting(
        self,
        stage: str,
        name: str,
        suffixes: list[str],
        targets: list[Target],
        settings: dict[str, Any],
        details: dict[str, Any],
    ) -> Job:
        """Return a job that quotes the records of these targets."""
        sources = [self._source(target) for target in targets]
        spec = {
            "stage": stage,
            "name": name,
            "config": settings | self._language,
            "files": self._catalogues,
            "code": self._code.fingerprint(frozenset([f"bayesfig.build.steps.{stage}"])),
            "versions": versions(),
            "sources": sources,
        }
        return self._job(spec | details, suffixes, [key for source in sources for key in source["jobs"]])

    def _methods(self, model: Target) -> Job:
        project = self._project
        key = (model.section, model.name)
        needs = [job_id("fit", model.name), job_id("summary", model.name)]
        shown, studies, left_out = [], {}, []
        covered = set(_ids(self._covered))
        for target in self._targets.values():
            declared = project.specs[target.section, target.name]
            checks = _checks_of(model.name, declared)
            is_study = target.section == "studies" and model.id in target.needs
            if not (checks or is_study):
                continue
            if target.id not in covered:
                left_out.append(target.name)
                continue
            needs.append(target.jobs[-1])
            shown += [check | {"job": target.jobs[-1]} for check in checks]
            if is_study:
                studies[target.name] = without(declared.written(), GALLERY_KEYS)

        settings = self._language | {
            "interval": project.config.interval.model_dump(),
            "studies": studies,
            SECTION: {"reminders": self._options.reminders},
        }
        details = {"shown": shown, "left_out": sorted(set(left_out))}
        draft = Draft("methods", model.name, METHODS, needs, settings, details, has_words=True)
        spec = spec_of(draft, project, key, self._code)
        spec["files"] |= self._catalogues
        return self._job(spec, METHODS, needs, runs_user_code=self._jobs[needs[0]].runs_user_code)


def _ids(targets: list[Target]) -> list[str]:
    return [target.id for target in targets]


def _checks_of(model: str, declared: object) -> list[dict[str, Any]]:
    """Return each part of a figure or a table that checks this model, with the prefix of its facts."""
    if not isinstance(declared, Exhibit):
        return []
    parts: dict[str, Exhibit] = {"": declared}
    if isinstance(declared, Panels):
        parts = {f"{letter_of(index)}.": panel for index, panel in enumerate(declared.panels)}
    found = []
    for prefix, part in parts.items():
        models = [name for section, name, _place in part.references() if section == "models"]
        if part.kind in KINDS and model in models:
            found.append({"kind": part.kind, "models": models, "prefix": prefix})
    return found
