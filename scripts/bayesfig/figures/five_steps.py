"""One line of config for the five figures of a Bayesian workflow."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from bayesfig.core.errors import UserError
from bayesfig.core.spec import Name, Text
from bayesfig.exhibits.base import Exhibit
from bayesfig.figures.base import Figure, Legibility
from bayesfig.figures.checks.diagnostics import Diagnostics
from bayesfig.figures.checks.forms import FormName
from bayesfig.figures.checks.predictive import PredictiveFigure
from bayesfig.figures.checks.prior import PriorFigure
from bayesfig.figures.posterior.marginals import PosteriorFigure
from bayesfig.figures.teaching.diagram import Diagram
from bayesfig.models.base import Model
from bayesfig.text.language import N_, _, from_config

CHECK_KEYS = ("outcome", "x", "form", "by")  # Only the two predictive checks take these.
CAPTIONS = {
    "model": N_("Step 1: the model, with the priors that were used."),
    "prior": N_("Step 2: what the priors imply, before any fitting."),
    "diagnostics": N_("Step 3: whether independent chains agree."),
    "posterior": N_("Step 4: the posterior, with the {interval} of each parameter."),
    "predictive": N_("Step 5: the data beside the model's replicas."),
}


class FiveSteps(Exhibit):
    """Makes NAME_model, NAME_prior, NAME_diagnostics, NAME_posterior and NAME_predictive.

    A figure that you declare under one of those names takes its place. A model that cannot replicate its data has no
    fifth step.
    """

    kind: Literal["workflow"]
    model: Name = Field(description="The model.")
    outcome: Text | None = Field(None, description="Where several columns are observed: the one to check.")
    x: Text | None = Field(None, description="The predictor to draw against.")
    form: FormName | None = Field(None, description="The form of both predictive checks, as in `predictive`.")
    by: Text | None = Field(None, description="A column that divides both checks into panels, as in `predictive`.")
    legibility: Legibility = "error"

    @model_validator(mode="after")
    def _has_no_remark(self) -> Self:
        if self.remark:
            raise UserError("a remark is about one figure; declare that step as a figure of its own", "remark")
        return self

    def steps(self, model: Model) -> dict[str, Figure]:
        """Return the figures that this declaration stands for, by the ending of their names."""
        checking = self.model_dump(include=set(CHECK_KEYS), exclude_none=True)
        steps: dict[str, Figure] = {
            "model": Diagram(kind="diagram", **self._keys("model")),
            "prior": PriorFigure(kind="prior", **checking, **self._keys("prior")),
            "diagnostics": Diagnostics(kind="diagnostics", **self._keys("diagnostics")),
            "posterior": PosteriorFigure(kind="posterior", curve="auto", **self._keys("posterior")),
        }
        if model.predicts:
            steps["predictive"] = PredictiveFigure(kind="predictive", **checking, **self._keys("predictive"))
        return steps

    def _keys(self, step: str) -> dict[str, Any]:
        """Return the keys that a step takes from this declaration, with a caption of its own."""
        keys = self.written(exclude=["kind", *CHECK_KEYS, "caption", "expect", "alt"])
        if step != "model":  # These are said once, with the first figure.
            keys.update(intro=None, note=None)
        keys["caption"] = f"{_(CAPTIONS[step])} {from_config(self.caption or '')}".strip()
        return keys
