"""Every kind of model. A new kind needs one line here, and the manual follows this order."""

from typing import Annotated

from bayesfig.core.kinds import Kinds
from bayesfig.models.base import Model

KINDS = {
    "regression": "bayesfig.models.regression.model:Regression",
    "statements": "bayesfig.models.statements.model:Statements",
    "proportion": "bayesfig.models.proportion:Proportion",
    "hypotheses": "bayesfig.models.hypotheses:Hypotheses",
    "distribution": "bayesfig.models.plain:Plain",
    "custom": "bayesfig.models.custom:Custom",
}
AnyModel = Annotated[Model, Kinds(KINDS)]
