"""The whole config."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationError, model_validator

from bayesfig.config.exercises import Exercise
from bayesfig.config.sections import AnySection
from bayesfig.core.errors import UserError, require, within
from bayesfig.core.kinds import Kinds
from bayesfig.core.spec import GALLERY_KEYS, Interval, Name, Seed, Spec, Text, Texts
from bayesfig.core.validation import first_mistake
from bayesfig.data.dataset import DataSet
from bayesfig.exhibits.base import Exhibit
from bayesfig.exhibits.inputs import Inputs, Results
from bayesfig.figures.kinds import KINDS as PANEL_KINDS
from bayesfig.models.kinds import AnyModel
from bayesfig.plotting.style import Style
from bayesfig.reports.manuscript.options import ManuscriptKey
from bayesfig.studies.kinds import AnyStudy
from bayesfig.tables.kinds import AnyTable
from bayesfig.text.catalogues import LanguageName, Phrases
from bayesfig.text.labels import Label

COMPOUND_KINDS = {"panels": "bayesfig.figures.panels:Panels", "workflow": "bayesfig.figures.five_steps:FiveSteps"}
AnyFigure = Annotated[Exhibit, Kinds(PANEL_KINDS | COMPOUND_KINDS)]
DEFAULT_RESULTS = "results"
SECTIONS = ("data", "models", "studies", "figures", "tables")
# A panel is printed on its whole figure's page, and has no place of its own in the gallery.
WHOLE_FIGURE_KEYS = ("theme", "size", "formats", "dpi", "language", "legibility", *sorted(GALLERY_KEYS))


def _results_folder(path: str) -> str:
    folder = os.path.normpath(os.path.expanduser(path))
    if Path.cwd().is_relative_to(os.path.realpath(folder)):
        raise UserError("the results need a folder of their own, and this one holds the project")
    if any(character in folder for character in "{}\0"):
        raise UserError("Snakemake cannot use a folder that has { or } in its name")
    if os.path.isfile(folder):
        raise UserError(f"{folder} is a file, not a folder")
    return folder


def _not_included(names: list[str]) -> list[str]:
    """A file's own `include` is followed before validation, so one that is left was given in some other way."""
    raise UserError("this can be given only in the config itself")


class Config(Spec):
    """A bayesfig project."""

    include: Annotated[Texts, AfterValidator(_not_included)] = Field(
        [], description="Other config files, which are read as part of this one."
    )
    results: Annotated[Text, AfterValidator(_results_folder)] = Field(
        DEFAULT_RESULTS, description="The folder that a build writes to, from the folder in which it is run."
    )
    title: Label = Field("Results", description="The gallery's heading.")
    intro: Text | None = Field(None, description="Prose below the gallery's heading, in Markdown.")
    seed: Seed = Field(1, description="Each target's random numbers come from this and the target's name.")
    language: LanguageName = Field(
        "en", description="Of figures and tables: `en`, `de`, `es`, a region's form such as `de_CH`, or a .po file."
    )
    phrases: Phrases = Field({}, description="Your own wording, by the English phrase that `bayesfig phrases` lists.")
    interval: Interval = Field(Interval(), description="`kind` (hdi or eti) and `mass`; 95% HDI by default.")
    style: Style = Field(Style(), description="`theme`, `size`, `formats` and `dpi` for everything.")
    sources: dict[Name, AnySection] = Field({}, description="The gallery's sections, one for each `source`.")
    data: dict[Name, DataSet] = Field({}, description="Data sets by name.")
    models: dict[Name, AnyModel] = Field({}, description="Models by name. Each gets draws and a summary.")
    studies: dict[Name, AnyStudy] = Field({}, description="Sweeps, calibrations and power studies by name.")
    figures: dict[Name, AnyFigure] = Field({}, description="Figures by name.")
    tables: dict[Name, AnyTable] = Field({}, description="Tables by name.")
    exercises: dict[Name, Exercise] = Field({}, description="Exercises by name, with a variant for each student.")
    manuscript: ManuscriptKey = Field(
        None, description="`true` or its keys: results to cite from a paper, and methods."
    )

    @model_validator(mode="before")
    @classmethod
    def _spelt_out(cls, given: Any) -> Any:
        """An empty section is no section, and a panel that names a figure is that figure."""
        if not isinstance(given, dict):
            return given
        given = {key: value for key, value in given.items() if value is not None}
        figures = given.get("figures")
        if isinstance(figures, dict):
            given["figures"] = {name: _with_panels(name, figures) for name in figures}
        return given

    def inputs(self, checksums: dict[str, str], results: Results) -> Inputs:
        """Return what this config's figures, tables and jobs can read."""
        return Inputs(self.seed, self.interval, self.data, dict(self.models), checksums, dict(self.studies), results)


def _with_panels(name: str, figures: dict[str, Any]) -> Any:
    """Return a figure as it was written, with the named figure in place of each panel that is a name."""
    figure = figures[name]
    if not (isinstance(figure, dict) and isinstance(figure.get("panels"), list)):
        return figure
    others = [other for other in figures if other != name]
    idle = list(WHOLE_FIGURE_KEYS)
    if not figure.get("slides"):
        idle.append("slides")
    panels = []
    for index, panel in enumerate(figure["panels"]):
        with within("figures", name, "panels", index):
            if not isinstance(panel, dict):
                require("figure", str(panel), others)
                panel = figures[str(panel)]
            if isinstance(panel, dict):
                panel = as_panel(panel, idle, is_also_a_figure=panel in figures.values())
        panels.append(panel)
    return figure | {"panels": panels}


def as_panel(written: dict[str, Any], idle: Collection[str], *, is_also_a_figure: bool) -> dict[str, Any]:
    """Return a panel without the keys that do nothing in it. They are a mistake, unless it also stands alone."""
    for key in idle:
        if written.get(key) and not is_also_a_figure:
            raise UserError(f"`{key}` does nothing in a panel alone. Give it to the whole figure", key)
    return {key: value for key, value in written.items() if key not in idle}


def validate(values: Any, folder: str = "") -> Config:
    """Return the config that these plain values declare. Paths in them are relative to `folder`."""
    try:
        config = Config.model_validate(values, context={"folder": folder})
    except ValidationError as error:
        raise first_mistake(error) from None
    for section in (*SECTIONS, "exercises"):
        _require_distinct_files(section, list(getattr(config, section)))
    return config


def _require_distinct_files(section: str, names: list[str]) -> None:
    """Refuse names that differ only in case, which macOS and Windows ignore."""
    spellings: dict[str, str] = {}
    for name in names:
        first = spellings.setdefault(name.casefold(), name)
        if first != name:
            raise UserError(f"'{name}' and '{first}' would be one file on some disks", section, name)
