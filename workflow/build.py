"""What the rules ask of a build: their inputs, outputs, wildcards and resources, and the running of their jobs.

bayesfig decides which results are current, from the results folder alone. Input functions pass the verdict on: a job
that is not current is forced. Snakemake may see reasons of its own to run others too, which give the same bytes.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from bayesfig.build.plan import Job, Target, job_id
from bayesfig.workflow.captions import Captions
from bayesfig.workflow.contact import BayesfigJobError, Snakemake
from bayesfig.workflow.run import Run

CAPTIONS_KEY = "bayesfig_captions"
WILDCARD = "{name}"
STUDENT = "{student}"
NO_NAME = "(?!)"  # a pattern that nothing matches


class Build:
    """A project's plan, as the Snakefile sees it."""

    def __init__(self, workflow: Any, rules: Any, config: dict[str, Any]) -> None:
        self._snakemake = Snakemake(workflow, rules)
        self._run = Run(self._snakemake, {key: value for key, value in config.items() if key != CAPTIONS_KEY})
        self._plan = self._run.plan
        self.folder = self._plan.folder
        config[CAPTIONS_KEY] = Captions(self._run.plan_path)

    def _job(self, stage: str, name: str) -> Job:
        return self._plan.jobs[job_id(stage, name)]

    def _jobs(self, stage: str) -> list[Job]:
        return [job for job in self._plan.jobs.values() if job.stage == stage and not job.scope]

    def path(self, path: Path | str) -> str:
        """Return a path of the plan as a rule must be given it."""
        return self._snakemake.as_is(path)

    def _paths(self, paths: Iterable[Path | str]) -> list[str]:
        return [self.path(path) for path in dict.fromkeys(paths)]

    def _results(self, jobs: list[Job]) -> list[str]:
        results: list[Path] = []
        for job in jobs:
            results += job.results
        return self._paths(results)

    # For the rule of each stage.

    def inputs(self, stage: str) -> Callable[[Any], list[str]]:
        """Return the stage's input function."""

        def inputs_of(wildcards: Any) -> list[str]:
            return self._scheduled_inputs(self._job(stage, wildcards.name))

        return inputs_of

    def _scheduled_inputs(self, job: Job) -> list[str]:
        if self._snakemake.is_main_process:
            self._run.schedule(job)
        return self._paths(job.inputs)

    def result(self, stage: str, suffix: str) -> str:
        """Return the pattern of the stage's results with this suffix."""
        return self.path(self.folder.result(stage, WILDCARD, suffix))

    def record(self, stage: str) -> str:
        """Return the pattern of the stage's provenance records."""
        return self.path(self.folder.provenance(stage, WILDCARD))

    def log(self, stage: str) -> str:
        """Return the pattern of the stage's logs."""
        return self.path(self.folder.log(stage, WILDCARD))

    def names(self, stage: str, *, queued: bool | None = None, suffixes: list[str] | None = None) -> str:
        """Return a wildcard constraint that matches the names of the stage's jobs, or of those with these traits."""
        jobs = self._jobs(stage)
        if queued is not None:
            jobs = [job for job in jobs if bool(job.resources) == queued]
        if suffixes is not None:
            jobs = [job for job in jobs if job.suffixes == suffixes]
        return "|".join(re.escape(job.name) for job in jobs) or NO_NAME

    def formats(self, stage: str) -> dict[str, list[str]]:
        """Return each list of suffixes in use, by an ending for the name of its rule. The commonest has no ending.

        A rule's outputs are fixed, so each list needs a rule of its own.
        """
        counts = Counter(tuple(job.suffixes) for job in self._jobs(stage))
        formats: dict[str, list[str]] = {}
        for suffixes in sorted(counts, key=lambda suffixes: (-counts[suffixes], suffixes)):
            ending = ""
            if formats:
                ending = _ending(suffixes)
            formats[ending] = list(suffixes)
        return formats

    def resource(self, stage: str, key: str) -> Callable[[Any, int], int]:
        """Return the function of a resource: the larger of the estimate and the default, doubled at each retry."""

        def amount(wildcards: Any, attempt: int) -> int:
            return self._amount(self._job(stage, wildcards.name), key, attempt)

        return amount

    def _amount(self, job: Job, key: str, attempt: int) -> int:
        return max(job.resources[key], self._snakemake.default_resource(key)) * 2 ** (attempt - 1)

    def figure_priority(self, wildcards: Any) -> float:
        """Return a priority below a fit's. Large figures go first, so that no core is left waiting for the last one."""
        area = self._job("figure", wildcards.name).area
        return area / (1 + area)

    def category(self, section: str) -> Callable[[Any], str]:
        """Return a function that gives a figure's or a table's section in `snakemake --report`."""
        headings = {each["key"]: each["title"] for each in self._plan.heading["sections"]}

        def category_of(wildcards: Any) -> str:
            source = self._plan.targets[f"{section}/{wildcards.name}"].listing["source"]
            return headings.get(source, section.capitalize())

        return category_of

    def run(self, stage: str, name: str) -> None:
        """Run a job."""
        self._run.run_job(self._job(stage, name))

    # For exercises, which have a rule for each job that the students have in common.

    def student_jobs(self) -> dict[str, Job]:
        """Return each of those jobs, with a wildcard in place of the student, by a name for its rule."""
        patterns = {}
        for target in self._plan.exercises:
            jobs = [self._plan.jobs[key] for key in target.jobs]
            for job in jobs:
                if job.scope == jobs[0].scope:
                    patterns[f"{target.name}.{job.stage}.{job.name}"] = replace(job, scope=f"{target.name}/{STUDENT}")
        return patterns

    def student_job(self, pattern: Job) -> Callable[[Any], str]:
        """Return a function that gives the id of one student's copy of a job."""
        return lambda wildcards: pattern.id.replace(STUDENT, wildcards.student)

    def student_inputs(self, pattern: Job) -> Callable[[Any], list[str]]:
        """Return the input function of such a job."""
        id_of = self.student_job(pattern)
        return lambda wildcards: self._scheduled_inputs(self._plan.jobs[id_of(wildcards)])

    def student_resources(self, pattern: Job) -> dict[str, Callable[[Any, int], int]]:
        """Return the function of each resource of such a job. One that is not worth a queue has none."""

        def amount_of(key: str) -> Callable[[Any, int], int]:
            return lambda wildcards, attempt: self._amount(pattern, key, attempt)

        return {key: amount_of(key) for key in pattern.resources}

    def run_by_id(self, key: str) -> None:
        """Run the job with this id."""
        self._run.run_job(self._plan.jobs[key])

    # For the gallery and the checks.

    def gallery_inputs(self, wildcards: Any) -> list[str]:
        """Return the results of a default build."""
        if not self._snakemake.is_main_process:
            return []
        if self._gallery_is_due():
            self._snakemake.force(self.folder.gallery_files)
        else:
            self._snakemake.accept(self.folder.gallery_record, self._default_results())
        return self._default_results()

    def _gallery_is_due(self) -> bool:
        survey = self._run.survey
        jobs = self._plan.jobs_of(survey.wanted())
        return not (all(map(survey.is_current, jobs)) and survey.gallery_is_current())

    def _default_results(self) -> list[str]:
        return self._results(self._plan.jobs_of(self._run.survey.wanted()))

    def run_gallery(self) -> None:
        """Write the gallery, the checks and the manifest."""
        self._run.run_gallery()

    def verification_inputs(self, wildcards: Any) -> list[str]:
        """Return the gallery's record."""
        if self._snakemake.is_main_process and (self._gallery_is_due() or self._run.problems()):
            self._snakemake.force([self.folder.checks_passed])
        return [self.path(self.folder.gallery_record)]

    def verify(self) -> None:
        """Fail if the gallery has found a missed expectation or a mistake in a caption."""
        if self._run.problems():
            raise BayesfigJobError("\n".join(self._run.problems()))
        self.folder.checks_passed.touch()

    # For the rules that only name other rules' results.

    def default_inputs(self, wildcards: Any) -> list[str]:
        """Return what a build without targets makes."""
        return [*self._default_results(), self.path(self.folder.checks_passed), *self._sources()]

    def target_names(self) -> list[str]:
        """Return the names that can have a rule. A target that is named like a rule can be asked for by its path."""
        names = []
        for target in self._plan.targets.values():
            names += [target.name, target.declared_as]
        return [name for name in dict.fromkeys(names) if not self._snakemake.has_rule(name)]

    def named_inputs(self, name: str) -> Callable[[Any], list[str]]:
        """Return the input function of `snakemake NAME`. A workflow's name stands for its five figures."""

        def inputs_of(wildcards: Any) -> list[str]:
            targets = [target for target in self._plan.targets.values() if name in (target.name, target.declared_as)]
            if self._snakemake.is_forced(name):
                for target in targets:
                    for key in target.jobs:
                        self._snakemake.force(self._plan.jobs[key].outputs)
            return [*self._results(self._plan.jobs_of([*self._data_sets_of(targets), *targets])), *self._sources()]

        return inputs_of

    def finish_rules(self) -> None:
        """Note that all of bayesfig's rules have been defined. Any that follow are the user's."""
        self._snakemake.note_own_rules()

    def _data_sets_of(self, targets: list[Target]) -> list[Target]:
        needs = []
        for target in targets:
            needs += [self._plan.targets[need] for need in target.needs]
        return [need for need in needs if need.section == "data"]

    def _sources(self) -> list[str]:
        """Return the user's files, which `--archive` takes only if they are some rule's inputs."""
        if self._snakemake.runs_jobs or self._snakemake.is_dry_run:
            return []
        files = list(self._plan.files)
        for finding in self._run.survey.findings.values():
            files += finding.record.get("read", {})
        return self._paths(filter(os.path.isfile, files))


def _ending(suffixes: tuple[str, ...]) -> str:
    """Return the ending of a rule's name. Numbered slides are counted, as a list of them could pass any limit."""
    words = [suffix.replace(".", "_") for suffix in suffixes if not suffix[0].isdigit()]
    if len(words) < len(suffixes):
        words.append(f"and_{len(suffixes) - len(words)}_slides")
    return "_" + "_".join(words)
