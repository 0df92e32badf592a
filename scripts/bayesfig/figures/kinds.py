"""Every kind of figure that can also be a panel. A new kind needs one line here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Union

from pydantic import Field

from bayesfig.figures.base import Figure

# Each is "module:class". The manual lists them in this order.
KINDS = [
    "bayesfig.figures.posterior.marginals:PosteriorFigure",
    "bayesfig.figures.posterior.overlay:Overlay",
    "bayesfig.figures.posterior.forest:Forest",
    "bayesfig.figures.posterior.pairs:Pairs",
    "bayesfig.figures.posterior.regression:RegressionFigure",
    "bayesfig.figures.groups.panels:GroupPanels",
    "bayesfig.figures.groups.shrinkage:Shrinkage",
    "bayesfig.figures.groups.meta_analysis:MetaAnalysis",
    "bayesfig.figures.teaching.diagram:Diagram",
    "bayesfig.figures.causal.dag:Dag",
    "bayesfig.figures.checks.prior:PriorFigure",
    "bayesfig.figures.checks.diagnostics:Diagnostics",
    "bayesfig.figures.checks.predictive:PredictiveFigure",
    "bayesfig.figures.checks.latent:LatentFigure",
    "bayesfig.figures.checks.truth:TruthFigure",
    "bayesfig.figures.data.histogram:Histogram",
    "bayesfig.figures.data.scatter:Scatter",
    "bayesfig.figures.data.by_group:Strip",
    "bayesfig.figures.data.by_group:Violin",
    "bayesfig.figures.teaching.reallocation:Reallocation",
    "bayesfig.figures.teaching.garden:Garden",
    "bayesfig.figures.teaching.updates:Updates",
    "bayesfig.figures.teaching.likelihood:LikelihoodFigure",
    "bayesfig.figures.teaching.binomial_family:BinomialFamilyFigure",
    "bayesfig.figures.teaching.triptych:Triptych",
    "bayesfig.figures.teaching.loss:LossFigure",
    "bayesfig.figures.teaching.mixture:MixtureFigure",
    "bayesfig.figures.teaching.walk:WalkFigure",
    "bayesfig.figures.checks.sweep:SweepFigure",
    "bayesfig.figures.checks.calibration:CalibrationFigure",
    "bayesfig.figures.checks.power:PowerFigure",
    "bayesfig.figures.checks.sensitivity:SensitivityFigure",
    "bayesfig.figures.posterior.savage_dickey:SavageDickey",
    "bayesfig.figures.user_figure:UserFigure",
]

if TYPE_CHECKING:  # A type checker cannot follow the list, and needs only to know that each is a figure.
    PanelKinds = Figure
else:
    PanelKinds = Union[*map(resolve_name, KINDS)]

AnyPanel = Annotated[PanelKinds, Field(discriminator="kind")]
