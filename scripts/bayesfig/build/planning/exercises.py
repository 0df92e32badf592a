"""An exercise's jobs. Each student gets a copy of the declared targets' own jobs, with another root seed and folder."""

from dataclasses import dataclass, replace
from typing import Any

from bayesfig.build.paths import EXERCISES
from bayesfig.build.plan import Job, Target, job_id, save_spec
from bayesfig.build.planning.code import Code
from bayesfig.build.planning.jobs import PICTURES, Draft, spec_of
from bayesfig.build.planning.project import Key, Project
from bayesfig.core.arrays import generator
from bayesfig.core.checksums import checksum
from bayesfig.core.errors import UserError, require, rooted, within
from bayesfig.data.students import ClassList, Student, enrol
from bayesfig.figures.base import Figure
from bayesfig.figures.handouts import layers_to_keep
from bayesfig.plotting.style import DEFAULT_STYLE
from bayesfig.quantities.workspace import NotFetched
from bayesfig.reports.exercises.pages import shown_format
from bayesfig.text.catalogues import own_files
from bayesfig.text.language import speaking

SEEDS = 2**32
KEY_DPI = 150  # The key is wide, and is read by one person.
KEY_TEXTS = ["csv", "html", "tex", "md"]


@dataclass(frozen=True)
class _Pattern:
    """A job that each student gets a copy of, with its spec."""

    job: Job
    spec: dict[str, Any]


class ExercisePlan:
    """One exercise's part of a plan, given the jobs of all the declared targets."""

    def __init__(self, name: str, project: Project, jobs: dict[str, Job], code: Code, where: str) -> None:
        self._name = name
        self._exercise = project.config.exercises[name]
        self._project = project
        self._jobs = jobs
        self._code = code
        self._where = where
        self._title = self._exercise.title or name.replace("_", " ")
        self._data: Key = ("data", self._exercise.data)
        self.files: dict[str, str] = {}  # the checksums of the class list and of the key's fonts and style file

    def expand(self) -> tuple[Target, list[Job]]:
        """Return the exercise's target, and every student's jobs."""
        with rooted(EXERCISES, self._name):
            self._check_data()
            patterns = self._key_patterns()
            handouts = [self._handout(name) for name in self._handed_out()]
            patterns += [*handouts, self._sheet(handouts)]
            seeds = self._seeds()
        jobs = []
        for student, seed in seeds.items():
            jobs += self._jobs_of(student, seed, patterns)
        optional = not self._exercise.default or bool(self._project.config.data[self._exercise.data].url)
        listing = self._listing(list(seeds))
        return Target(EXERCISES, self._name, self._name, [job.id for job in jobs], [], optional, listing), jobs

    def _check_data(self) -> None:
        require("data set", self._exercise.data, self._project.config.data, "data")
        data_set = self._project.config.data[self._exercise.data]
        if not data_set.is_random:
            raise UserError(
                f"'{self._exercise.data}' would be the same for every student. "
                "Give it `sample`, for a number of its rows, or use a simulated data set",
                "data",
            )

    def _seeds(self) -> dict[Student, int]:
        """Return each student's root seed, which depends on no other student."""
        declared = self._exercise.students
        if isinstance(declared, ClassList):
            self.files[declared.file] = checksum(declared.file)
        with within("students"), speaking(self._project.spoken):
            students = enrol(declared)
        holders: dict[int, Student] = {}
        for student in students:
            rng = generator(self._project.config.seed, EXERCISES, self._name, self._exercise.seed, student.folder)
            holder = holders.setdefault(int(rng.integers(SEEDS)), student)
            if holder is not student:
                message = f"by chance, '{student.name}' would get the variant of '{holder.name}'. Add an initial"
                raise UserError(message, "students")
        return {student: seed for seed, student in holders.items()}

    def _declared(self, key: str, sections: tuple[str, ...]) -> list[Key]:
        """Return the targets that a key names. The name of a workflow stands for its five figures."""
        by_name: dict[str, dict[Key, None]] = {}
        for target, origin in self._project.origins.items():
            if target[0] in sections:
                for name in (target[1], origin[1]):
                    by_name.setdefault(name, {})[target] = None
        found: list[Key] = []
        for index, name in enumerate(getattr(self._exercise, key)):
            with within(key, index):
                require(" or ".join(section.removesuffix("s") for section in sections), name, by_name)
                for target in by_name[name]:
                    self._check_reads(target)
            found += by_name[name]
        return list(dict.fromkeys(found))

    def _check_reads(self, target: Key) -> None:
        needs = self._project.needs(target)
        if any(section == "studies" for section, _name in needs):
            raise UserError(f"'{target[1]}' shows a study, which cannot be repeated for each student")
        if self._data not in needs:
            raise UserError(f"'{target[1]}' does not read '{self._exercise.data}', the data that the students get")

    def _handed_out(self) -> list[str]:
        names = [name for _section, name in self._declared("figures", ("figures",))]
        for name in self._exercise.keep:
            require("figure of this exercise", name, names, "keep", name)
        return names

    def _key_patterns(self) -> list[_Pattern]:
        """Return the jobs of the data, the models, and the figures and tables with their answers."""
        project = self._project
        exhibits = [*self._declared("figures", ("figures",)), *self._declared("solutions", ("figures", "tables"))]
        models = self._declared("models", ("models",))
        for exhibit in exhibits:
            models += [need for need in project.needs(exhibit) if need[0] == "models"]
        if not models:
            models = [("models", name) for name, model in project.config.models.items() if model.data == self._data[1]]
        names = [name for _section, name in [self._data, *models, *exhibits]]
        for heading, quantity in self._exercise.answers.items():
            if not quantity.startswith(tuple(f"{name}." for name in names)):
                choices = ", ".join(dict.fromkeys(names))
                raise UserError(f"write TARGET.QUANTITY, where TARGET is one of {choices}", "answers", heading)

        patterns: dict[str, _Pattern] = {}
        self._collect(job_id(*self._data), patterns)
        for _section, name in models:
            self._collect(job_id("summary", name), patterns)
        for section, name in exhibits:
            job = self._jobs[job_id(section.removesuffix("s"), name)]
            if section == "figures" and not shown_format(job.suffixes):
                raise UserError(f"the figure '{name}' needs `png` or `svg` among its `formats`, for a web page")
            self._collect(job.id, patterns)
        return list(patterns.values())

    def _collect(self, key: str, patterns: dict[str, _Pattern]) -> None:
        """Add a job after those that it needs, bar downloads, which all the students share."""
        job = self._jobs[key]
        for need in job.needs:
            if self._jobs[need].stage != "data":
                self._collect(need, patterns)
        if job.stage == "data" and self._project.config.data[job.name].url:
            job = replace(job, needs=[key])
        patterns.setdefault(key, _Pattern(job, job.read_spec()))

    def _handout(self, name: str) -> _Pattern:
        figure = self._project.specs["figures", name]
        assert isinstance(figure, Figure)
        asked = self._exercise.keep.get(name)
        try:
            kept = layers_to_keep(figure, self._project.inputs, asked)
        except NotFetched:
            raise UserError(f"download the data first, with `bayesfig run {self._exercise.data}`", "data") from None
        except UserError as error:
            if asked is None:
                raise UserError(f"{name}: {error}", "figures") from None
            raise UserError(str(error), "keep", name) from None
        drawn = self._jobs[job_id("figure", name)]
        spec = drawn.read_spec()
        code = self._code.fingerprint(frozenset(["bayesfig.build.steps.handout"]))
        spec |= {"stage": "handout", "kept": kept, "code": spec["code"] + code}
        pictures = [suffix for suffix in drawn.suffixes if suffix in PICTURES]
        return _Pattern(replace(drawn, stage="handout", suffixes=pictures), spec)

    def _sheet(self, handouts: list[_Pattern]) -> _Pattern:
        config = self._project.config
        figures = [[each.job.name, shown_format(each.job.suffixes)] for each in handouts]
        sheet = {"title": self._title, "question": self._exercise.question, "data": self._data[1], "figures": figures}
        settings = {"language": config.language, "phrases": config.phrases}
        draft = Draft("sheet", self._name, ["html", "csv"], settings=settings, details={"sheet": sheet})
        spec = spec_of(draft, self._project, self._data, self._code)
        spec["files"] |= {path: self._project.checksums[path] for path in own_files(config.language)}
        data = self._jobs[job_id(*self._data)]
        needs = [data.id, *(each.job.id for each in handouts)]
        return _Pattern(replace(data, stage="sheet", name=self._name, suffixes=draft.suffixes, needs=needs), spec)

    def _jobs_of(self, student: Student, seed: int, patterns: list[_Pattern]) -> list[Job]:
        own: dict[str, Job] = {}
        for pattern in patterns:
            needs = [own.get(need) or self._jobs[need] for need in pattern.job.needs]
            spec = pattern.spec | {"config": self._reseeded(pattern.spec["config"], seed)}
            if "sheet" in spec:
                spec["sheet"] = spec["sheet"] | {"student": student.name}
            spec_digest, _saved = save_spec(spec)
            own[pattern.job.id] = replace(
                pattern.job,
                scope=self._scope(student),
                digest=spec_digest,
                needs=[need.id for need in needs],
                inputs=[str(path) for need in needs for path in need.results],
                where=f"{self._where}, for '{student.name}'",
            )
        return list(own.values())

    def _scope(self, student: Student) -> str:
        return f"{self._name}/{student.folder}"

    def _reseeded(self, config: dict[str, Any], seed: int) -> dict[str, Any]:
        """Return a config with this root seed. The data set loses any seed of its own, which everyone would share."""
        data = dict(config.get("data", {}))
        name = self._exercise.data
        if name in data:
            data[name] = {key: value for key, value in data[name].items() if key not in ("seed", "stream")}
        return config | {"seed": seed, "data": data}

    def _revealing(self) -> list[str]:
        """Return the declared targets whose config or results would show true values that all the students share."""
        project = self._project
        data_set = project.config.data[self._exercise.data]
        if not (data_set.truth or data_set.distribution):
            return []
        return ["/".join(key) for key in project.specs if self._data in (key, *project.reads(key))]

    def _listing(self, students: list[Student]) -> dict[str, Any]:
        """Return what the answer key is written from, besides the jobs' records."""
        config = self._project.config
        style = config.style.over(DEFAULT_STYLE).model_copy(update={"size": None, "dpi": KEY_DPI})
        assert style.theme and style.formats
        self.files |= {path: checksum(path) for path in style.theme.files()}
        return {
            "title": self._title,
            "students": [[self._scope(student), student.name] for student in students],
            "answers": list(self._exercise.answers.items()),
            "revealing": self._revealing(),
            "interval": config.interval.label,
            "style": style.written(),
            "files": self.files,
            "suffixes": [*KEY_TEXTS, *style.formats],
            "where": self._where,
        }
