"""What a figure or a table must say if its numbers come from a method that is for teaching."""

from collections.abc import Iterator

from bayesfig.exhibits.base import Exhibit
from bayesfig.exhibits.inputs import Inputs
from bayesfig.models.base import TEACHING_METHODS
from bayesfig.stats.draws import Draws
from bayesfig.text.labels import literal
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped, percent

# Leaving this much off a normal's tail moves its mean by about a fortieth of its sd.
VISIBLE_SHARE = 0.01


def caveat(method: str, draws: Draws | None = None) -> str:
    """Return a phrase that says how far to trust the draws of this method, or nothing if they need none."""
    if method == "quadratic":
        return _("Quadratic approximation")
    if method != "metropolis":
        return ""
    if draws is None:
        return _("Demonstration chain")
    return _("Demonstration chain, ESS {ess}", ess=grouped(draws.about["ess"]))


def caveats(exhibit: Exhibit, inputs: Inputs) -> list[str]:
    """Return the caveat of each model whose results an exhibit shows. Among several models, each is named."""
    names = list(dict.fromkeys(_fitted_models(exhibit, inputs)))
    found = []
    for name in names:
        method = inputs.models[name].solved_by
        if method not in TEACHING_METHODS:
            continue
        phrase = caveat(method)
        if exhibit.reads == "fit" and ("models", name) in {reference[:2] for reference in exhibit.references()}:
            phrase = _in_full(method, inputs.results.draws(name))
        if len(names) > 1:
            phrase = f"{literal(name)}: {phrase}"
        found.append(phrase)
    return found


def _in_full(method: str, draws: Draws) -> str:
    """Return the caveat, and say why a normal's summaries disagree with its draws, if they visibly do."""
    impossible = draws.about.get("impossible", 0)
    if impossible < VISIBLE_SHARE:
        return caveat(method, draws)
    return _("Quadratic approximation; {share} of it is impossible, and not in the draws", share=percent(impossible))


def _fitted_models(exhibit: Exhibit, inputs: Inputs) -> Iterator[str]:
    if exhibit.parts() != [exhibit]:  # Each panel speaks for itself.
        return
    for section, name, _place in exhibit.references():
        if section == "models" and exhibit.reads:
            yield name
        if section == "studies":
            yield inputs.studies[name].model
