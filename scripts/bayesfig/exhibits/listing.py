"""Which of a model's quantities a figure or a table lists, on which scale, and under what labels."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from bayesfig.core.errors import UserError, within
from bayesfig.models.regression.problem import RegressionProblem
from bayesfig.quantities.fit import BoundModel, FittedModel
from bayesfig.quantities.scales import OF_LOGGED_OUTCOME, Scale
from bayesfig.stats import summaries
from bayesfig.stats.summaries import Marginal
from bayesfig.stats.summaries.ratios import Ratio
from bayesfig.text.labels import literal, series
from bayesfig.text.language import _
from bayesfig.text.terms import capitalised

ScaleKey = Annotated[
    Literal["linear", "ratio"],
    Field(description="With `ratio`, coefficients are shown as odds, rate or time ratios, by their medians."),
]

MOST_NAMED = 6  # of the things that are left out, which keeps the note to two lines
MOST_LEVELS = 100  # A vector with more is listed only where it is asked for.


@dataclass(frozen=True)
class Listing:
    """Some of a model's quantities, as they are or `as_ratios`."""

    model: BoundModel
    names: list[str]
    as_ratios: bool

    @classmethod
    def of(cls, model: BoundModel, key: str, wanted: list[str] | None, scale: str, most: int = 10_000) -> Self:
        """Return the quantities that the config's `key` asks for, or by default up to `most` that suit the scale."""
        with within(key):
            names = model.select(wanted, most)
        if scale != "ratio":
            return cls(model, names, as_ratios=False)
        if not isinstance(model.problem, RegressionProblem):
            raise UserError(f"only a regression has ratios, and '{model.name}' is a {model.model.kind} model", "scale")
        if wanted is None:
            ratios = [name for name in model.select(None) if _gives_ratio(model.scales[name])]
            names = ratios[:most] or _on_one_scale(model, names)
        for name in names:
            if not _gives_ratio(model.scales[name]):
                raise UserError(_why_no_ratio(model, model.problem, name), "scale")
        return cls(model, names, as_ratios=True)

    def on_one_scale(self) -> Self:
        """Return only the first formula's slopes, or failing those, the quantities on the next scale."""
        return type(self)(self.model, _on_one_scale(self.model, self.names), self.as_ratios)

    @property
    def is_of_sets(self) -> bool:
        """Whether all the quantities are members of declared sets."""
        return all(name in self.model.derivation.set_of for name in self.names)

    @property
    def left_out(self) -> str:
        """A phrase that names the model's other quantities, or nothing if there are none or its scales are unknown."""
        model = self.model
        if model.scales:
            kinds = {name: literal(scale.name) for name, scale in model.scales.items()}
            kinds |= {name: model.member_label(name) for name, scale in model.scales.items() if scale.name == name}
        elif model.problem.on_one_scale(MOST_LEVELS):
            kinds = {each.name: model.member_label(each.variable) for each in model.parameters}
        else:
            return ""
        listed = set(self.names)
        shown = {kinds[name] for name in listed}
        others = []
        for name in model.problem.names:
            if kinds[name] not in shown:
                others.append(kinds[name])
            elif name not in listed:
                others.append(_("other {quantities}", quantities=kinds[name]))
        if any(parameter.name not in listed for parameter in self.model.derivation.parameters):
            others.append(_("derived quantities"))
        others = list(dict.fromkeys(others))
        if len(others) > MOST_NAMED:
            others[MOST_NAMED - 1 :] = [_("{count} more", count=len(others) - MOST_NAMED + 1)]
        if not others:
            return ""
        return _("Not shown: {quantities}", quantities=series(others))

    @property
    def heading(self) -> str:
        """What all the quantities are, such as "Odds ratio", or nothing if they have no name in common."""
        headings = {self.meaning(name) for name in self.names}
        if len(headings) == 1:
            return headings.pop()
        if self.as_ratios:
            return _("Ratio")
        return ""

    def meaning(self, name: str) -> str:
        """Return what a quantity is as it is shown, if it is a ratio or a member of a set, and else nothing."""
        if self.as_ratios and not self.model.scales[name].is_ratio:
            return capitalised(_(self.model.scales[name].ratio))
        return self.model.set_label(name)

    @property
    def contrasts(self) -> tuple[str, dict[str, str]] | None:
        """If all compare one factor's levels with its baseline, and need no more words: that, and each one's level."""
        model = self.model
        problem = model.problem
        if not isinstance(problem, RegressionProblem):
            return None
        fixed = problem.structure.fixed
        is_plain = all(name in fixed.priors and name not in fixed.conditions for name in self.names)
        compared = model.display_names.compared_levels(self.names)
        if not (is_plain and compared and model.model.labels.keys().isdisjoint(self.names)):
            return None
        factor, levels = compared
        baseline = model.display_names.setting(factor, problem.baselines[factor])
        return baseline, dict(zip(self.names, levels, strict=True))

    def label(self, name: str) -> str:
        """Return a quantity's label, for a list under `heading`."""
        if self.meaning(name) == self.heading:
            return self.model.member_label(name, self.as_ratios)
        return self.whole_label(name)

    def whole_label(self, name: str) -> str:
        """Return a label that says by itself what the quantity is."""
        if not self.as_ratios or self.model.scales[name].is_ratio:
            return self.model.parameter_label(name)
        return _(
            "{quantity} for {member}", quantity=self.meaning(name), member=self.model.member_label(name, as_ratio=True)
        )

    def marginal(self, fit: FittedModel, name: str) -> Marginal:
        """Return a quantity's distribution on the scale on which it is shown."""
        if not self.as_ratios:
            return fit.draws.marginal(name)
        transform = self.model.problem.transform
        if self.model.scales[name].ratio == OF_LOGGED_OUTCOME and transform and transform.log_per_unit:
            return Ratio(summaries.of_draws(name, fit.draws[name] * transform.log_per_unit, ess=fit.draws.ess(name)))
        if not self.model.scales[name].is_ratio:
            return Ratio(fit.draws.marginal(name))
        if fit.draws[name].min() <= 0:
            raise UserError(f"some draws of '{name}' are not positive, so it has no log scale", "scale")
        return Ratio(summaries.of_draws(name, np.log(fit.draws[name]), ess=fit.draws.ess(name)))


def require_positive(**keys: float | list[float] | None) -> None:
    """Refuse the value of any of these config keys that cannot lie on a log axis."""
    for key, value in keys.items():
        if value is not None and np.min(value) <= 0:
            raise UserError("on the ratio scale this must be above 0, and 1 stands for no effect", key)


def _gives_ratio(scale: Scale) -> bool:
    return bool(scale.ratio) and not scale.is_level


def _on_one_scale(model: BoundModel, names: list[str]) -> list[str]:
    scales = model.scales
    if not scales:
        return model.problem.on_one_scale(MOST_LEVELS) or names
    first = min(names, key=lambda name: not scales[name].of_coefficients)
    return [name for name in names if scales[name].name == scales[first].name]


def _why_no_ratio(model: BoundModel, problem: RegressionProblem, name: str) -> str:
    scale = model.scales[name]
    advice = "For a ratio of expected outcomes, declare a contrast with `measure: ratio` under `derived`"
    if scale.is_level and scale.ratio:
        return f"'{name}' is a level and not a change, so its exponential is no {scale.ratio}. {advice}"
    if scale.name == "coefficients" and not problem.family.ratio:
        family = problem.family
        return f"under the {family.name} family's {family.link.key} link, exp({name}) is no ratio. {advice}"
    return f"'{name}' is not the log of a ratio. {advice}"
