"""Which parts of a figure a student may see."""

from bayesfig.core.errors import UserError, require
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import Figure
from bayesfig.plotting.withholding import DATA, GIVEN

ALL = "all"


def layers_to_keep(figure: Figure, inputs: Inputs, asked: list[str] | None) -> list[str] | None:
    """Return the layers to hand out, or None for the whole figure. Refuse one whose answers cannot be told apart."""
    if asked == [ALL]:
        return None
    layers = figure.layers(inputs)
    sections = {section for section, _name, _place in figure.references()}
    if sections == {"data"} and asked is None and not (layers or figure.files()):
        return None
    if not layers or len(figure.parts()) > 1:
        raise UserError(
            f"the answers cannot be left off this `{figure.kind}` figure. "
            "List it under `solutions`, or hand it out whole with `all` under `keep`"
        )
    kept = [layer for layer in layers if layer in GIVEN]
    if asked is not None:
        for layer in asked:
            require("layer", layer, [*layers, ALL])
        kept = [layer for layer in layers if layer in asked or ALL in asked]
    if not kept and "xlabel" in figure.refuses:
        raise UserError(f"nothing of it would be left. Name some of its layers under `keep`: {', '.join(layers)}")
    is_prior_alone = "prior" in kept and DATA not in kept and set(kept) <= set(GIVEN)
    if is_prior_alone and figure.xlim is None and "xlim" not in figure.refuses:
        raise UserError("give this figure `xlim`. Its own range is chosen to suit the posterior, and would show it")
    return kept


def as_question(figure: Figure) -> Figure:
    """Return a figure without the title, which is written for its answer, and without panels in order of result."""
    changes: dict[str, object] = {"title": None, "slides": False}
    if getattr(figure, "sort", None) is True:
        changes["sort"] = False
    return figure.model_copy(update=changes)
