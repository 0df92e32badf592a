"""Where everything that a build writes goes, relative to the project's folder. No other module spells out a path."""

from pathlib import Path

# The folder of each stage's results. A stage's jobs read only from the stages above it.
FOLDERS = {
    "data": "data",
    "fit": "draws",
    "summary": "summaries",
    "loo": "loo",
    "evidence": "evidence",
    "densities": "densities",
    "shard": "shards",
    "study": "studies",
    "figure": "figures",
    "table": "tables",
    "manuscript": "manuscript",
    "methods": "methods",
    "word": "word",
    "handout": "handouts",
    "sheet": "handouts",
}
EXERCISES = "exercises"  # their section of the config
# What a student is given goes in the folder of these stages. All else of theirs goes in ANSWERS, for the teacher.
HANDED_OUT = ("handout", "sheet")
ANSWERS = "answers"
MANUSCRIPT_STAGES = ("manuscript", "methods", "word")
# Nothing in here is needed to tell whether a result is current.
CACHE = Path(".snakemake/bayesfig")


class ResultsFolder:
    """The paths in one project's results folder. With a scope, EXERCISE/STUDENT, a job's are that student's."""

    def __init__(self, root: Path | str, scope: str = "") -> None:
        self.root = Path(root)
        self._scope = scope
        self._prefix = ""
        if scope:
            self._prefix = f"{ANSWERS}/{scope}/"
        self.records = self.root / "provenance"
        self.logs = self.root / "logs"

        self.gallery = self.root / "index.html"
        self.checks = self.root / "checks.csv"
        self.manifest = self.root / "SHA256SUMS"
        self.gallery_record = self.records / "gallery.json"
        self.gallery_files = [self.gallery, self.checks, self.manifest, self.gallery_record]

        self.gallery_log = self.logs / "gallery" / "index.log"
        self.checks_log = self.logs / "checks.log"
        self.checks_passed = self.logs / "checks.passed"
        self.gallery_logs = [self.gallery_log, self.checks_log, self.checks_passed]

        self.ledger = self.root / ".written.json"  # every file here that bayesfig wrote
        self.edited = self.root / "edited"  # copies of results that someone changed, made before they are replaced

    def result(self, stage: str, name: str, suffix: str) -> Path:
        """Return the path of one of a job's results."""
        if stage in HANDED_OUT:
            return self.handouts(self._scope) / f"{name}.{suffix}"
        return self.root / f"{self._prefix}{FOLDERS[stage]}/{name}.{suffix}"

    def handouts(self, scope: str) -> Path:
        """Return the folder that one student is given, or that of all an exercise's students."""
        return self.root / FOLDERS["handout"] / scope

    def answer_key(self, exercise: str, suffix: str) -> Path:
        """Return the path of an exercise's key in one format."""
        return self.root / ANSWERS / exercise / f"key.{suffix}"

    def provenance(self, stage: str, name: str) -> Path:
        """Return the path of the record of what made a job's results."""
        return self.records / f"{self._prefix}{stage}/{name}.json"

    def log(self, stage: str, name: str) -> Path:
        """Return the path of a job's log."""
        return self.logs / f"{self._prefix}{stage}/{name}.log"

    def inside(self, path: Path) -> str:
        """Return a path as records and the gallery give it, from this folder."""
        return path.relative_to(self.root).as_posix()


def failure_note(log: Path) -> Path:
    """Return the path of the note that says why the job with this log failed."""
    return log.with_suffix(".failed.json")


def diagnostics(log: Path) -> Path:
    """Return the path of the diagnostics of a fit that did not converge, given its log."""
    return log.with_suffix(".diagnostics.csv")


def staging(log: Path) -> Path:
    """Return the folder where the job with this log writes its files until all are complete."""
    return log.with_suffix(".partial")
