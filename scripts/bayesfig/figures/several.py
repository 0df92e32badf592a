"""Figures of one model or of several, and the names that tell those apart."""

from typing import Self

from pydantic import Field, model_validator

from bayesfig.core.errors import UserError, require
from bayesfig.core.spec import Name
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import Figure
from bayesfig.figures.coding import tally
from bayesfig.models.base import Model
from bayesfig.models.proportion import ProportionProblem
from bayesfig.quantities.fit import BoundModel
from bayesfig.quantities.priors import declared_prior
from bayesfig.stats.distributions import Distribution
from bayesfig.text.labels import Label, literal
from bayesfig.text.language import _, ngettext
from bayesfig.text.numbers import as_written, bracketed, decimals_for, separated

MOST_MODELS = 6  # The theme has this many colours and dashes, and a page has room for this many columns.
EXACT_DIGITS = 5  # A distribution's argument that has no more digits than this is printed in full.
ROUNDED_DIGITS = 4
# Models that differ only in these keys can be named by how they differ.
METHOD_KEYS = {"method", "points", "metropolis"}
PRIOR_KEYS = {"prior", "priors"}
COUNT_KEYS = {"successes", "trials"}
INCIDENTAL_KEYS = {"draws", "seed", "sampler", "derived"}


class ModelsFigure(Figure):
    """A figure of one model, or of several side by side."""

    model: Name | None = Field(None, description="The model.")
    models: list[Name] | None = Field(None, min_length=1, max_length=MOST_MODELS, description="In place of `model`.")
    labels: dict[Name, Label] = Field({}, description="What to call each model; by default, by how they differ.")

    @model_validator(mode="after")
    def _names_its_models(self) -> Self:
        self.exactly_one("model", "models")
        if len(set(self.shown)) < len(self.shown):
            raise UserError("a model is listed twice", "models")
        for name in self.labels:
            require("model", name, self.shown, "labels", name)
        return self

    @property
    def shown(self) -> list[str]:
        """The names of its models."""
        if self.model:
            return [self.model]
        return self.models or []

    @property
    def models_key(self) -> str:
        """The key that names its models, for the place of a mistake."""
        if self.model:
            return "model"
        return "models"

    def prefix(self, model: str) -> str:
        """Return what a model's facts begin with, which is nothing if it is the only one."""
        if len(self.shown) == 1:
            return ""
        return model

    def model_labels(self, inputs: Inputs) -> dict[str, str]:
        """Return each model's label: the one given, or else how it differs from the others, or else its name."""
        labels = _differences([inputs.model(name) for name in self.shown])
        if "" in labels or len(set(labels)) < len(labels):
            labels = [literal(name.replace("_", " ")) for name in self.shown]
        return dict(zip(self.shown, labels, strict=True)) | self.labels


def _differences(models: list[BoundModel]) -> list[str]:
    """Return each model's counts, prior and method, where those differ. All are empty if anything else does."""
    written = [each.model.substance() for each in models]
    keys = {key for each in written for key in each}
    differing = {key for key in keys if any(each.get(key) != written[0].get(key) for each in written)}
    if differing - METHOD_KEYS - PRIOR_KEYS - COUNT_KEYS - INCIDENTAL_KEYS:
        return [""] * len(models)
    priors = [each.problem.priors for each in models]
    changed = [name for name in priors[0] if any(each.get(name) != priors[0][name] for each in priors)]
    labels = []
    for each in models:
        phrases = []
        if differing & COUNT_KEYS and isinstance(each.problem, ProportionProblem):
            phrases.append(tally(each.problem, each.display_names))
        phrases += [_prior_phrase(each, name) for name in changed]
        if differing & METHOD_KEYS:
            phrases.append(method_phrase(each.model))
        if "" in phrases:
            phrases = []
        labels.append(", ".join(phrases))
    return labels


def _prior_phrase(model: BoundModel, name: str) -> str:
    prior = declared_prior(model.problem, name)
    if prior is None:
        return ""
    if len(model.problem.free_parameters) == 1:
        return _("Under {distribution}", distribution=distribution_label(prior))
    return f"{model.parameter_label(name)} ~ {distribution_label(prior)}"


def method_phrase(model: Model) -> str:
    """Return how a model is solved, in a few words."""
    if model.grid_points:
        return ngettext("Grid of {count} point", "Grid of {count} points", model.grid_points)
    if isinstance(model.metropolis.proposal_sd, float):
        return _("Proposal sd {sd}", sd=as_written(model.metropolis.proposal_sd))
    phrases = {"exact": _("Exact"), "grid": _("Fine grid"), "quadratic": _("Quadratic approximation")}
    return (phrases | {"emcee": "emcee", "metropolis": "Metropolis"})[model.solved_by]


def distribution_label(distribution: Distribution) -> str:
    """Return a distribution as a book prints it, such as "Beta(7, 4)", with any range that it is cut to."""
    # A mean needs as many places as show the sd beside it.
    smallest = min((abs(value) for value in distribution.values if value), default=1)
    arguments = []
    for value in distribution.values:
        if float(f"{value:.{EXACT_DIGITS}g}") != float(f"{value:.12g}"):
            value = round(value, max(decimals_for(abs(value), ROUNDED_DIGITS), decimals_for(smallest, 2), 0))
        arguments.append(as_written(value))
    label = f"{distribution.title}({separated(*arguments)})"
    if distribution == Distribution(distribution.name, distribution.values):
        return label
    ends = [as_written(end).replace("inf", "∞") for end in distribution.bounds]
    return _("{distribution} on {range}", distribution=label, range=bracketed(*ends))
