"""Drawing any kind of figure of one fit, with no project behind it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import pandas as pd
from matplotlib.figure import Figure as MatplotlibFigure
from pydantic import Field, TypeAdapter

from bayesfig.api.arguments import declared
from bayesfig.config.declaration import WHOLE_FIGURE_KEYS, AnyFigure, as_panel
from bayesfig.core.arrays import generator
from bayesfig.core.errors import UserError, require, within
from bayesfig.core.kinds import kinds_in
from bayesfig.core.spec import Spec
from bayesfig.data.table import Table
from bayesfig.exhibits.inputs import Inputs
from bayesfig.exhibits.levels import check_levels
from bayesfig.figures import rendering
from bayesfig.figures.base import Figure
from bayesfig.figures.five_steps import CHECK_KEYS, FiveSteps
from bayesfig.plotting import theme
from bayesfig.plotting.style import DEFAULT_STYLE
from bayesfig.quantities import sensitivity
from bayesfig.quantities.fit import BoundModel, FittedModel
from bayesfig.stats.draws import Draws
from bayesfig.text import catalogues
from bayesfig.text.language import speaking


class _Wording(Spec):
    """Those top-level keys of a config that choose a figure's words."""

    language: catalogues.LanguageName = "en"
    phrases: catalogues.Phrases = Field({})


def draw(fit: FittedModel, table: Table | None, seed: int, keys: dict[str, Any]) -> MatplotlibFigure:
    """Return the figure that these config keys declare, of this fit and its data."""
    keys = dict(keys)
    given = {key: keys.pop(key) for key in _Wording.model_fields if key in keys}
    wording = declared(TypeAdapter(_Wording), given)
    with speaking(catalogues.load(wording.language, wording.phrases)):
        # The copy has none of the labels that the fit has kept in another language.
        return _drawn(replace(fit), table, seed, keys)


def _drawn(fit: FittedModel, table: Table | None, seed: int, keys: dict[str, Any]) -> MatplotlibFigure:
    figure = _figure(fit, keys)
    inputs = _InputsOfOneFit(seed, fit.interval, {}, {fit.name: fit.model}, {}, {}, _ResultsOfOneFit(fit), fit, table)
    style = figure.over(DEFAULT_STYLE)
    assert style.theme
    if figure.slides:
        raise UserError("only a build writes slides. Declare the figure in a config", "slides")
    figure.check(inputs)
    check_levels(figure, inputs, [fit.model.data] if table is not None and fit.model.data else [])
    with theme.applied(style.theme):
        return rendering.render(figure, inputs, style, generator(seed, "figure", figure.kind)).figure


def _figure(fit: FittedModel, keys: dict[str, Any]) -> Figure:
    figure = declared(TypeAdapter(AnyFigure), _about(fit, keys))
    if isinstance(figure, Figure):
        return figure
    assert isinstance(figure, FiveSteps)
    # A build makes a file of each step. Here they are the rows of one figure.
    steps = [step.written(exclude=["title", *WHOLE_FIGURE_KEYS]) for step in figure.steps(fit.model).values()]
    shared = figure.written(exclude=["kind", "model", *CHECK_KEYS])
    return _figure(fit, shared | {"kind": "panels", "panels": steps, "columns": 1, "letters": True})


def _about(fit: FittedModel, keys: dict[str, Any]) -> dict[str, Any]:
    """Return a figure's keys, with this fit as its model and the fit's data as its data wherever it takes them."""
    kinds = kinds_in(AnyFigure)
    require("kind", str(keys.get("kind")), kinds)
    takes = kinds[keys["kind"]].model_fields
    if "study" in takes:
        raise UserError(f"a {keys['kind']} figure shows a study of many fits. Declare that in a config, and build it")
    keys = dict(keys)
    if "model" in takes:
        keys["model"] = fit.name
    if "data" in takes and fit.model.data:
        keys["data"] = fit.model.data
    if "panels" in takes and "panels" in keys:
        panels = []
        for index, panel in enumerate(keys["panels"]):
            with within("panels", index):
                panels.append(_about(fit, as_panel(panel, WHOLE_FIGURE_KEYS, is_also_a_figure=False)))
        keys["panels"] = panels
    return keys


@dataclass
class _ResultsOfOneFit:
    fit: FittedModel

    def draws(self, model: str) -> Draws:
        return self.fit.draws

    def shard(self, name: str) -> NoReturn:
        raise UserError("only a build runs studies")

    def cross_validation(self, model: str) -> NoReturn:
        raise UserError("only a build cross-validates")

    def evidence(self, model: str) -> NoReturn:
        raise UserError("only a build compares models")

    def log_densities(self, model: str) -> pd.DataFrame:
        return self._log_densities

    @cached_property
    def _log_densities(self) -> pd.DataFrame:
        return sensitivity.log_densities(self.fit)


@dataclass
class _InputsOfOneFit(Inputs):
    """Inputs whose one model is bound already, and whose one data set is in memory."""

    bound: BoundModel
    table: Table | None

    def model(self, name: str) -> BoundModel:
        return self.bound

    def data(self, name: str) -> Table:
        if self.table is None:
            raise UserError("this model has no data set", "data")
        return self.table

    def column_labels(self, data: str | None) -> dict[str, str]:
        return self.bound.column_labels
