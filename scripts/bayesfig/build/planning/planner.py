"""From a config to a plan."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from bayesfig.build.disk import Checksums
from bayesfig.build.paths import EXERCISES
from bayesfig.build.plan import Job, Plan, Target, save_spec, spec_path
from bayesfig.build.planning import listing, reading
from bayesfig.build.planning.checking import check_coloured_levels, check_inputs_are_safe, check_target, check_theme
from bayesfig.build.planning.code import Code
from bayesfig.build.planning.jobs import Draft, drafts_of, spec_of
from bayesfig.build.planning.project import Key, Project
from bayesfig.build.planning.resources import estimate
from bayesfig.build.request import Request
from bayesfig.config import pins
from bayesfig.config.includes import Document
from bayesfig.core.checksums import digest
from bayesfig.core.errors import within


def make_plan(request: Request, announce_fit: Callable[[dict[str, Any]], None] | None = None) -> Plan:
    """Check the config against the data, write each job's spec, and return the plan. No result is touched.

    Before any data are read, `announce_fit` is given the spec of the first new fit that another worker can prepare for.
    """
    # These are taken before the files are read, so that an edit in between makes the plan out of date.
    config_files = {}
    if request.path is not None:
        checksums = Checksums()
        config_files = {path: checksums.of(path) for path in (request.path, str(pins.lock_path(request.path)))}

    with reading.opened(request) as (config, document):
        if request.path is not None:
            config = pins.apply(config, request.path)
        project = Project(config, request.prefix)
        with within("style"):
            check_theme(config.style)
        planner = _Planner(project, document)
        if announce_fit and (spec := planner.first_new_fit()):
            announce_fit(spec)
        for key in project.specs:
            planner.add(key)
        check_coloured_levels(project)
        if config.manuscript:
            planner.add_manuscript()
        for name in config.exercises:
            planner.add_exercise(name)
        jobs = list(planner.jobs.values())
        check_inputs_are_safe(project, jobs)
        heading = listing.heading(project, planner.code)

    files = config_files | document.checksums | project.checksums
    return Plan.of(str(project.folder.root), jobs, planner.targets, heading, files)


class _Planner:
    """Collects jobs and targets. Each target must be added after those that it needs."""

    def __init__(self, project: Project, document: Document) -> None:
        self.project = project
        self.document = document
        self.code = Code()
        self.jobs: dict[str, Job] = {}
        self.targets: list[Target] = []
        self._check = cache(partial(check_target, project))

    def first_new_fit(self) -> dict[str, Any] | None:
        """Return the spec of the first fit that is sampled, runs no code of the user's, and is in no earlier plan."""
        for name in self.project.config.models:
            key = ("models", name)
            draft = drafts_of(self.project, key)[0]
            if draft.queued_fits and not self._runs_user_code(key):
                spec = spec_of(draft, self.project, key, self.code)
                if not spec_path(digest(spec)).exists():
                    return spec
        return None

    def add(self, key: Key) -> None:
        """Add a target and its jobs."""
        ids = []
        for draft in drafts_of(self.project, key):
            job = self._job(draft, key)
            self.jobs[job.id] = job
            ids.append(job.id)
        spec = self.project.specs[key]
        is_download = bool(getattr(spec, "url", None))
        target = Target(
            section=key[0],
            name=key[1],
            declared_as=self.project.origins[key][1],
            jobs=ids,
            needs=["/".join(need) for need in self.project.needs(key)],
            optional=is_download or not getattr(spec, "default", True),
            listing=listing.listing(self.project, self.document, key),
        )
        self.targets.append(target)

    def add_manuscript(self) -> None:
        """Add the manuscript's targets, which come after all the others."""
        from bayesfig.build.planning.manuscript import SECTION, ManuscriptPlan  # It imports most kinds of model.

        where = self.document.where((SECTION,))
        targets, jobs = ManuscriptPlan(self.project, self.targets, self.jobs, self.code, where).expand()
        self.targets += targets
        self.jobs |= {job.id: job for job in jobs}

    def add_exercise(self, name: str) -> None:
        """Add an exercise, whose jobs are copies of those of other targets."""
        from bayesfig.build.planning.exercises import ExercisePlan  # Few projects need what it imports.

        exercise = ExercisePlan(name, self.project, self.jobs, self.code, self.document.where((EXERCISES, name)))
        target, jobs = exercise.expand()
        self.targets.append(target)
        self.jobs |= {job.id: job for job in jobs}
        self.project.checksums |= exercise.files

    def _job(self, draft: Draft, key: Key) -> Job:
        def check_and_estimate() -> dict[str, Any]:
            estimates: dict[str, Any] = {"area": self._check(key), "resources": {}}
            if draft.queued_fits:
                estimates["resources"] = estimate(self.project, key, draft.queued_fits)
            return estimates

        # A spec is written only once its target has passed, so the data need not be read for one that exists.
        spec_digest, saved = save_spec(spec_of(draft, self.project, key, self.code), check_and_estimate)

        inputs: list[str] = []
        for need in draft.needs:
            inputs += map(str, self.jobs[need].results)
        return Job(
            root=str(self.project.folder.root),
            stage=draft.stage,
            name=draft.name,
            suffixes=draft.suffixes,
            digest=spec_digest,
            needs=draft.needs,
            inputs=inputs,
            where=self.document.where(self.project.origins[key]),
            runs_user_code=self._runs_user_code(key),
            on_demand=draft.on_demand,
            resources=saved["resources"],
            area=saved["area"],
        )

    def _runs_user_code(self, key: Key) -> bool:
        declarations = [each for each in [key, *self.project.reads(key)] if each[0] != "data"]
        return any(map(self.project.own_files, declarations))
