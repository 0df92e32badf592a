"""The keys of a model of statements."""

from typing import Any, Literal

from pydantic import Field, field_validator

from bayesfig.core import limits
from bayesfig.core.errors import UserError
from bayesfig.core.spec import Text
from bayesfig.models.base import Method, Model


class StatementsOptions(Model):
    """What a config says of a model of statements."""

    kind: Literal["statements"]
    statements: list[str] = Field(
        min_length=1,
        max_length=limits.STATEMENTS,
        description="Lines such as `y ~ normal(mu, sigma)` and `mu = a + b * x`, in any order.",
    )
    success: Text | None = Field(None, description="For bernoulli: the outcome that counts, if it is not 1 or yes.")
    missing: Literal["error", "drop"] = Field("error", description="What to do with a row that has a gap.")
    method: Method = Field("emcee", description="A grid takes up to three parameters, and `exact` conjugate priors.")

    @field_validator("statements", mode="before")
    @classmethod
    def _one_on_each_line(cls, given: Any) -> Any:
        if isinstance(given, str | dict):
            raise UserError("start each statement on a line of its own with a dash, as in `- mu ~ normal(0, 1)`")
        if isinstance(given, list):
            for position, statement in enumerate(given):
                if isinstance(statement, dict):
                    message = "YAML reads ': ' as a mapping. Write ~ or = in its place, or put the statement in quotes"
                    raise UserError(message, position)
        return given

    @property
    def predicts(self) -> bool:
        """Whether it has data to replicate."""
        return self.data is not None
