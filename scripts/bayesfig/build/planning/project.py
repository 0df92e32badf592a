"""A validated config with everything spelt out: the figures that others imply, and what each target needs."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

from bayesfig.build.disk import Checksums
from bayesfig.build.paths import ResultsFolder
from bayesfig.build.saved import SavedResults
from bayesfig.config.declaration import SECTIONS, Config, validate
from bayesfig.core.checksums import checksum, digest
from bayesfig.core.errors import Place, UserError, require
from bayesfig.core.spec import Interval, Spec
from bayesfig.data.dataset import DataSet
from bayesfig.exhibits.base import Exhibit
from bayesfig.models.base import Model
from bayesfig.studies.base import Study
from bayesfig.text import catalogues
from bayesfig.text.language import speaking

if TYPE_CHECKING:  # It brings matplotlib, which a project without figures does not need.
    from bayesfig.figures.five_steps import FiveSteps

Key = tuple[str, str]  # a target's section and name

NOUNS = {"data": "data set", "models": "model", "studies": "study"}
FINGERPRINT_LENGTH = 8  # hexadecimal digits: short enough to copy, and no two versions of a target will share them


class Project:
    """Every target's declaration, by section and name."""

    def __init__(self, config: Config, prefix: str = "") -> None:
        self.config = config
        self.spoken = catalogues.load(config.language, config.phrases)
        self.folder = ResultsFolder(os.path.join(prefix, config.results))
        self.specs: dict[Key, Spec] = {}
        self.origins: dict[Key, Key] = {}  # where each one is written, which differs if another implies it
        for section in SECTIONS:
            # A simulated data set may read any other, so it comes after them.
            declared = sorted(getattr(config, section).items(), key=lambda item: any(_simulated_from(item[1])))
            for name, spec in declared:
                self._add((section, name), spec, (section, name))
        for name, study in config.studies.items():
            for key, exhibit in _exhibits_of(name, study).items():
                self._add(key, exhibit, ("studies", name))

        on_disk = Checksums()
        # These are of the user's files. The gallery reads a catalogue even if no figure does.
        self.checksums = {path: checksum(path) for path in catalogues.own_files(config.language)}
        for key in self.specs:
            for path in [*self.own_files(key), *self.appearance_files(key)]:
                found = on_disk.of(path)
                if found is None:
                    raise UserError(f"{path} cannot be read", *self.origins[key], "file")
                self.checksums[path] = found
        self.inputs = config.inputs(self.checksums, SavedResults(self.folder))

    def _add(self, key: Key, spec: Spec, origin: Key) -> None:
        section, name = key
        if key != origin and name in getattr(self.config, section):
            return  # What the user declares takes the place of what is implied.
        self._check_names(spec, origin)
        if getattr(spec, "kind", None) != "workflow":
            self.specs[key] = spec
            self.origins[key] = origin
            return
        spec = cast("FiveSteps", spec)
        if spec.expect:
            raise UserError("put expectations on the model, or on one of the figures", *origin, "expect")
        with speaking(self.spoken):  # The steps come with captions.
            steps = spec.steps(self.config.models[spec.model])
        for step, figure in steps.items():
            self._add((section, f"{name}_{step}"), figure, origin)

    def _check_names(self, spec: Spec, origin: Key) -> None:
        for section, name, place in [*_references(spec), *_simulated_from(spec)]:
            require(NOUNS[section], name, getattr(self.config, section), *origin, *place)
        source = getattr(spec, "source", None)
        if source:
            require("source", source, self.config.sources, *origin, "source")

    def needs(self, key: Key) -> list[Key]:
        """Return every target that this one reads, directly or not."""
        found = set()
        for section, name, _ in _references(self.specs[key]):
            found.add((section, name))
            found.update(self.needs((section, name)))
        return sorted(found)

    def reads(self, key: Key) -> list[Key]:
        """Return every other declaration that decides this target: its needs, and what made any simulated data.

        A model may be fitted to the data that it simulates, so these can lead back to the target.
        """
        found = {key}
        waiting = [key]
        while waiting:
            spec = self.specs[waiting.pop()]
            others = {(section, name) for section, name, _ in [*_references(spec), *_simulated_from(spec)]}
            waiting += others - found
            found |= others
        return sorted(found - {key})

    def own_files(self, key: Key) -> list[str]:
        """Return the user's files that this target's own declaration names."""
        spec = self.specs[key]
        if isinstance(spec, Exhibit):
            return spec.files()
        file = getattr(spec, "file", None)
        if file:
            return [file]
        return []

    def appearance_files(self, key: Key) -> list[str]:
        """Return the fonts, style file and catalogue that a figure or a table is drawn with. They decide no number."""
        spec = self.specs[key]
        if not isinstance(spec, Exhibit):
            return []
        files = catalogues.own_files(self.language(key))
        if theme := spec.over(self.config.style).theme:
            files += theme.files()
        return files

    def files(self, key: Key) -> dict[str, str]:
        """Return the checksums of the user's files that this target reads, directly or not."""
        files: dict[str, str] = {}
        for each in [key, *self.reads(key)]:
            files |= {path: self.checksums[path] for path in self.own_files(each)}
        return files

    def language(self, key: Key) -> str:
        """Return the language that a figure or a table is in."""
        return getattr(self.specs[key], "language", None) or self.config.language

    def interval(self, key: Key) -> Interval:
        """Return the interval that a target shows."""
        return getattr(self.specs[key], "interval", None) or self.config.interval

    def fingerprint(self, key: Key) -> str:
        """Return a digest of all that decides a target's numbers, bar the root seed. An expectation holds for one."""
        parts = []
        for each in [key, *self.reads(key)]:
            substance = self.specs[each].substance()
            substance.pop("file", None)  # A file counts by its content.
            parts.append(substance)
        contents = sorted(self.files(key).values())
        return digest([parts, contents, self.interval(key).label])[:FINGERPRINT_LENGTH]


def _references(spec: Spec) -> Iterator[tuple[str, str, Place]]:
    """Yield the section and name of each declaration that this one reads, and the key that asks for it."""
    model = getattr(spec, "model", None)
    data = getattr(spec, "data", None)
    if isinstance(spec, Exhibit):
        yield from spec.references()
    elif model:
        yield "models", model, ("model",)
    elif data:
        yield "data", data, ("data",)
    if isinstance(spec, Model):
        for name, predicted in spec.predicted_data.items():
            yield "data", predicted, ("derived", name, "predictions")


def _simulated_from(spec: Spec) -> Iterator[tuple[str, str, Place]]:
    """Yield the declarations that a simulated data set is made from. It needs none of their results."""
    if isinstance(spec, DataSet) and spec.simulated_by:
        yield "models", spec.simulated_by, ("simulate",)
        if isinstance(spec.predictors, str):
            yield "data", spec.predictors, ("predictors",)


def _exhibits_of(name: str, study: Study) -> dict[Key, Spec]:
    """Return the figure and the table that a study brings. Its caption and expectations are the figure's."""
    shared: dict[str, Any] = {"study": name, "heading": study.heading, "source": study.source, "default": study.default}
    words = {"intro": study.intro, "caption": study.caption, "remark": study.remark, "note": study.note}
    figure = shared | words | {"kind": study.figure_kind, "expect": study.expect}
    table = shared | {"kind": study.table_kind}
    implied = validate({"figures": {name: figure}, "tables": {name: table}})
    return {("figures", name): implied.figures[name], ("tables", name): implied.tables[name]}
