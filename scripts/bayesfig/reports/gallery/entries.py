"""One target as the gallery shows it: its declaration, joined to what its current jobs recorded."""

from dataclasses import dataclass, field
from functools import cached_property
from math import nan
from typing import Any

from bayesfig.core.errors import unknown
from bayesfig.reports.gallery.captions import Caption
from bayesfig.reports.gallery.checks import Check
from bayesfig.reports.status import State, Status

NOUNS = {
    "manuscript": "text",
    "data": "data set",
    "models": "model",
    "studies": "study",
    "figures": "figure",
    "tables": "table",
}


@dataclass
class Entry:
    """A data set, model, study, figure or table. Its paths are relative to the results folder."""

    section: str
    name: str
    declared_as: str  # the name that the config has for it, which differs for the figures of a workflow
    needs: list[str]  # the ids of the entries that it reads, directly or not
    fits: list[str]  # the ids of the models whose draws it shows
    optional: bool
    status: Status
    record: dict[str, Any]
    outputs: dict[str, str]  # the checksums of its current files
    on_disk: list[str]  # the files that its last job left, current or not
    provenance: str

    kind: str | None
    config: str
    where: str
    fingerprint: str
    alt: str | None
    is_implied_by_study: bool = False
    title: str | None = None
    heading: str | None = None
    intro: str | None = None
    caption: str | None = None
    note: str | None = None
    source: str | None = None
    expect: list[dict[str, Any]] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # a model's own
    column_labels: dict[str, str] = field(default_factory=dict)  # those of a model's data

    @property
    def id(self) -> str:
        """Its section and name."""
        return f"{self.section}/{self.name}"

    @property
    def noun(self) -> str:
        """What it is, in words."""
        return NOUNS[self.section]

    @property
    def anchor(self) -> str:
        """Its id on the page."""
        return f"{self.section}-{self.name}"

    @property
    def is_current(self) -> bool:
        """Whether all of its results are those that the config asks for."""
        return self.status.state is State.CURRENT

    @property
    def needs_attention(self) -> bool:
        """Whether it is not current although a full build would make it so."""
        is_left_out = self.optional and self.status.state is State.NOT_BUILT
        return not self.is_current and not is_left_out

    @property
    def facts(self) -> dict[str, Any]:
        """The numbers and words that captions and checks can quote. There are none unless it is current."""
        if not self.is_current:
            return {}
        return self.record.get("facts", {})

    def file(self, *suffixes: str) -> str | None:
        """Return its file on disk with the first of these suffixes that it has."""
        for suffix in suffixes:
            for path in self.on_disk:
                if path.endswith(f"/{self.name}.{suffix}"):
                    return path
        return None

    @cached_property
    def filled_caption(self) -> Caption:
        """Its caption. One that is not current has none, since the words may no longer suit the picture."""
        if not self.is_current:
            return Caption("", {})
        return self.caption_of(self.caption or "")

    def caption_of(self, template: str) -> Caption:
        """Return any text with its placeholders filled from this entry's numbers."""
        return Caption(template, self.facts, self.record.get("decimals"))

    @property
    def text(self) -> str:
        """Its caption as plain text, with the numbers filled in."""
        return self.filled_caption.text

    @cached_property
    def checks(self) -> list[Check]:
        """Each of its expected numbers beside the actual one."""
        checks = []
        for expectation in self.expect:
            checks += [self._check(quantity, expectation) for quantity in sorted(expectation["values"])]
        return checks

    def _check(self, quantity: str, expectation: dict[str, Any]) -> Check:
        actual = self.facts.get(quantity, nan)
        mistake = ""
        if quantity not in self.facts:
            mistake = f"{self.where}.expect: {unknown('quantity', quantity, self.facts)}"
        elif isinstance(actual, str):
            mistake = f"{self.where}.expect: '{quantity}' is text, not a number"
            actual = nan
        return Check(
            target=f"{self.section}.{self.name}",
            quantity=quantity,
            expected=expectation["values"][quantity],
            tolerance=expectation["tolerance"],
            source=expectation["source"],
            written_for=expectation["spec"],
            spec=self.fingerprint,
            state=self.status.state,
            actual=actual,
            mistake=mistake,
        )

    def problems(self) -> list[str]:
        """Return what should fail a build although its jobs succeeded: a mistake in its caption, or a missed check."""
        mistakes = [f"{self.where}.caption: {mistake}" for mistake in self.filled_caption.mistakes]
        for key, words in {"intro": self.intro, "note": self.note}.items():
            if words and self.is_current:
                mistakes += [f"{self.where}.{key}: {mistake}" for mistake in self.caption_of(words).mistakes]
        return mistakes + [check.complaint() for check in self.checks if check.passed is False]
