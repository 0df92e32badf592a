"""A model's table of parameters, as the gallery prints it."""

from dataclasses import dataclass
from math import isfinite, isnan

from bayesfig.models.base import prior_text
from bayesfig.reports.gallery.captions import UNDEFINED
from bayesfig.reports.gallery.entries import Entry
from bayesfig.text.labels import as_label, plain
from bayesfig.text.language import _
from bayesfig.text.names import Names
from bayesfig.text.numbers import bracketed, decimals_for, number

SD_DIGITS = 2  # Further digits are Monte Carlo error.
SDS_IN_AN_INTERVAL = 4  # about so many, in a normal's 95% interval


@dataclass(frozen=True)
class Estimate:
    """One parameter's numbers as text."""

    name: str
    label: str  # what a reader calls it, or nothing if that is its name
    prior: str
    mean: str
    sd: str
    median: str
    interval: str
    ess: str
    r_hat: str

    @property
    def has_heavy_tails(self) -> bool:
        """Whether its tails are too heavy for it to have a mean or an sd."""
        return _(UNDEFINED) in (self.mean, self.sd)


def estimates(model: Entry) -> list[Estimate]:
    """Return the rows of a current model's table."""
    coding = model.record["coding"]
    names = Names(model.column_labels, model.labels, coding["baselines"], set(coding["design"]))
    return [_estimate(model, name, _label(names, name)) for name in model.record["parameters"]]


def _label(names: Names, name: str) -> str:
    """Return the config's label for a parameter, or else a coefficient's in words, as plain text."""
    label = name
    if name in names.parameters:
        label = plain(as_label(names.parameters[name]))
    elif name in names.design:
        label = plain(names.coefficient(name))
    if label == name:
        return ""
    return label


def _estimate(model: Entry, name: str, label: str) -> Estimate:
    def fact(key: str) -> float:
        return model.facts[f"{name}.{key}"]

    spread = fact("sd")
    if not isfinite(spread):
        spread = (fact("upper") - fact("lower")) / SDS_IN_AN_INTERVAL
    decimals = decimals_for(spread, SD_DIGITS)

    def rounded(key: str) -> str:
        if isnan(fact(key)):
            return _(UNDEFINED)
        supported = model.record["decimals"].get(f"{name}.{key}", decimals)
        return number(fact(key), min(decimals, supported))

    return Estimate(
        name=name,
        label=label,
        prior=prior_text(model.record["about"]["priors"], name),
        mean=rounded("mean"),
        sd=rounded("sd"),
        median=rounded("median"),
        interval=bracketed(rounded("lower"), rounded("upper")),
        ess=number(fact("ess_bulk"), 0),
        r_hat=number(fact("r_hat"), 3),
    )
