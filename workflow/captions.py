"""The captions of `snakemake --report`."""

import re
from functools import cached_property
from pathlib import Path

from bayesfig.build.disk import Checksums
from bayesfig.build.plan import Plan
from bayesfig.build.state import Survey, read_record

MARKUP = re.compile(r"[^\w\s]|_")  # all that reStructuredText could take for markup


class Captions(dict[str, str]):
    """Each target's caption as reStructuredText, by id.

    A report's templates can read little but `config`, which must stay plain enough to be saved. So this is an empty
    mapping that looks a caption up only when a report asks for it.
    """

    def __init__(self, plan_path: Path) -> None:
        super().__init__()
        self._plan_path = plan_path

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A user's `script:` rule gets `config` as a pickle, perhaps in an environment without bayesfig."""
        return dict, ()

    @cached_property
    def _survey(self) -> Survey:
        return Survey(Plan.load(self._plan_path), Checksums())

    def __missing__(self, target: str) -> str:
        paragraphs = [" ".join(paragraph.split()) for paragraph in self._paragraphs(target)]
        return "\n\n".join(MARKUP.sub(r"\\\g<0>", paragraph) for paragraph in paragraphs)

    def _paragraphs(self, target: str) -> list[str]:
        finding = self._survey.findings[self._survey.plan.targets[target].jobs[-1]]
        if not finding.is_current:
            return [f"{finding.status.state.capitalize()}. {finding.status.reason}"]
        caption = read_record(self._survey.plan.folder.gallery_record).get("captions", {}).get(target)
        if caption is None or not finding.record["outputs"].items() <= caption["outputs"].items():
            return ["The build was interrupted before it wrote this caption."]
        return caption["paragraphs"]
