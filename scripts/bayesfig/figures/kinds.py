"""Every kind of figure that can also be a panel. A new kind is registered here."""

from typing import Annotated

from pydantic import Field

from bayesfig.figures.binomial import BinomialFamily, Likelihood, Triptych
from bayesfig.figures.calibration import CalibrationFigure
from bayesfig.figures.diagnostics import Diagnostics
from bayesfig.figures.diagram import Diagram
from bayesfig.figures.forest import Forest
from bayesfig.figures.garden import Garden
from bayesfig.figures.pairs import Pairs
from bayesfig.figures.posterior import Posterior
from bayesfig.figures.predictive import Predictive, Prior
from bayesfig.figures.raw_data import Histogram, Scatter
from bayesfig.figures.reallocation import Reallocation
from bayesfig.figures.regression import RegressionFit
from bayesfig.figures.sweep import SweepFigure
from bayesfig.figures.updates import Updates
from bayesfig.figures.user_figure import UserFigure

PanelKinds = (
    Posterior
    | Forest
    | Pairs
    | RegressionFit
    | Diagram
    | Prior
    | Diagnostics
    | Predictive
    | Histogram
    | Scatter
    | Reallocation
    | Garden
    | Updates
    | Likelihood
    | BinomialFamily
    | Triptych
    | SweepFigure
    | CalibrationFigure
    | UserFigure
)
AnyPanel = Annotated[PanelKinds, Field(discriminator="kind")]
