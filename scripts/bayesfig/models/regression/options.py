"""The keys of a regression."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bayesfig.core.errors import UserError
from bayesfig.core.spec import Name, Text, listed
from bayesfig.models.base import Model
from bayesfig.models.regression.censoring import Censored
from bayesfig.models.regression.families import FAMILIES, FamilyName, LinkName, check_keys
from bayesfig.stats.distributions import PriorText


class RegressionOptions(Model):
    """All that a config says of a regression. It is apart from `Regression` so that the problem can read it."""

    kind: Literal["regression"]
    data: Name = Field(description="The data set.")
    formula: str | Annotated[list[str], Field(min_length=1)] = Field(
        description="The outcome and its terms, such as `y ~ a * b + s(x) + (1|group)`. "
        "In a list, formulas for the family's other parameters may follow, such as `sigma ~ group`."
    )
    family: FamilyName = Field("gaussian", description="The outcome's distribution.")
    link: LinkName | None = Field(None, description="In place of the family's own, such as `probit` for bernoulli.")
    priors: dict[str, PriorText] = Field(
        {}, description="By coefficient, by term, or by another parameter, such as `sigma` or `sd(group)`."
    )
    trials: Text | None = Field(None, description="For binomial: a column, an expression or a number.")
    offset: Text | None = Field(None, description="Added to the linear predictor, such as `log(exposure)`.")
    se: Text | None = Field(None, description="For gaussian and student_t: each row's known sigma.")
    weights: Text | None = Field(None, description="How often each row occurs: a whole number, not a survey weight.")
    censored: Censored | None = Field(None, description="Where the real outcome lies beyond the recorded one.")
    success: Text | None = Field(None, description="For bernoulli: the outcome that counts, if it is not 1 or yes.")
    full_rank: bool = Field(
        True, description="If false, factors and splines keep the column that the intercept repeats."
    )
    missing: Literal["error", "drop"] = Field("error", description="What to do with a row that has a gap.")
    method: Literal["emcee", "quadratic", "metropolis"] = Field("emcee", description="The others are for teaching.")

    @model_validator(mode="after")
    def _suits_family(self) -> Self:
        family = FAMILIES[self.family]
        check_keys(family, {"trials": self.trials, "se": self.se, "success": self.success})
        if not family.with_link(self.link).has_default_link and self.se is not None:
            raise UserError("`se` needs the identity link; give the estimates and their errors on the log scale", "se")
        if self.censored and not family.censorable:
            raise UserError(f"a {family.name} outcome cannot be censored", "censored")
        if self.offset is not None and family.has_levels and not family.ordered:
            raise UserError(f"a {family.name} model has a linear predictor for each level, so no offset", "offset")
        return self

    @property
    def formulas(self) -> list[str]:
        """The outcome's formula, and then any for other parameters."""
        return listed(self.formula)

    @property
    def cost_per_row(self) -> float:
        """The work that each row adds to one evaluation of the posterior, which sums of squares can spare."""
        is_plain = len(self.formulas) == 1 and self.censored is None
        if is_plain and FAMILIES[self.family].with_link(self.link).least_squares:
            return 0.0
        return float(len(self.formulas))
