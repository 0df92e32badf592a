"""Every kind of figure that can also be a panel. A new kind needs one line here. The manual follows this order."""

from typing import Annotated

from bayesfig.core.kinds import Kinds
from bayesfig.figures.base import Figure

KINDS = {
    "posterior": "bayesfig.figures.posterior.marginals:PosteriorFigure",
    "overlay": "bayesfig.figures.posterior.overlay:Overlay",
    "forest": "bayesfig.figures.posterior.forest:Forest",
    "pairs": "bayesfig.figures.posterior.pairs:Pairs",
    "regression": "bayesfig.figures.posterior.regression:RegressionFigure",
    "groups": "bayesfig.figures.groups.panels:GroupPanels",
    "shrinkage": "bayesfig.figures.groups.shrinkage:Shrinkage",
    "meta_analysis": "bayesfig.figures.groups.meta_analysis:MetaAnalysis",
    "diagram": "bayesfig.figures.teaching.diagram:Diagram",
    "dag": "bayesfig.figures.causal.dag:Dag",
    "prior": "bayesfig.figures.checks.prior:PriorFigure",
    "diagnostics": "bayesfig.figures.checks.diagnostics:Diagnostics",
    "predictive": "bayesfig.figures.checks.predictive:PredictiveFigure",
    "latent": "bayesfig.figures.checks.latent:LatentFigure",
    "truth": "bayesfig.figures.checks.truth:TruthFigure",
    "histogram": "bayesfig.figures.data.histogram:Histogram",
    "scatter": "bayesfig.figures.data.scatter:Scatter",
    "strip": "bayesfig.figures.data.by_group:Strip",
    "violin": "bayesfig.figures.data.by_group:Violin",
    "reallocation": "bayesfig.figures.teaching.reallocation:Reallocation",
    "garden": "bayesfig.figures.teaching.garden:Garden",
    "updates": "bayesfig.figures.teaching.updates:Updates",
    "likelihood": "bayesfig.figures.teaching.likelihood:LikelihoodFigure",
    "binomial_family": "bayesfig.figures.teaching.binomial_family:BinomialFamilyFigure",
    "triptych": "bayesfig.figures.teaching.triptych:Triptych",
    "loss": "bayesfig.figures.teaching.loss:LossFigure",
    "mixture": "bayesfig.figures.teaching.mixture:MixtureFigure",
    "walk": "bayesfig.figures.teaching.walk:WalkFigure",
    "sweep": "bayesfig.figures.checks.sweep:SweepFigure",
    "calibration": "bayesfig.figures.checks.calibration:CalibrationFigure",
    "power": "bayesfig.figures.checks.power:PowerFigure",
    "sensitivity": "bayesfig.figures.checks.sensitivity:SensitivityFigure",
    "savage_dickey": "bayesfig.figures.posterior.savage_dickey:SavageDickey",
    "python": "bayesfig.figures.user_figure:UserFigure",
}
AnyPanel = Annotated[Figure, Kinds(KINDS)]
