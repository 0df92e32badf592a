"""Checking that each name to which a theme gives a colour is the name of something."""

from collections.abc import Iterable, Iterator

from bayesfig.core.errors import UserError, nearest
from bayesfig.data.column import Column
from bayesfig.exhibits.inputs import Inputs
from bayesfig.models.hypotheses import Hypotheses
from bayesfig.plotting.style import Style, level_name

MOST_OFFERED = 1000  # of one column's values. With more it has no levels to colour, and a search of them is slow.


def check_levels(style: Style, inputs: Inputs, data_sets: Iterable[str]) -> None:
    """Refuse a name under the theme's `levels` that none of these data sets has, and no model either."""
    if not (style.theme and style.theme.levels):
        return
    missing = list(style.theme.levels)
    offered: list[str] = []
    for names in _colourable(inputs, data_sets):
        known = set(names)
        missing = [name for name in missing if name not in known]
        if not missing:
            return
        if len(names) <= MOST_OFFERED:
            offered += names
    message = f"no level, marble, model or parameter is named '{missing[0]}'."
    if suggestion := nearest(missing[0], offered):
        message += f" Did you mean '{suggestion}'?"
    raise UserError(f"{message} A level goes by its name in the data, not by its label", "theme", "levels", missing[0])


def _colourable(inputs: Inputs, data_sets: Iterable[str]) -> Iterator[list[str]]:
    """Yield the names of whatever a figure can colour, beginning with those that are quickest to find."""
    yield list(inputs.models)
    for model in inputs.models.values():
        if isinstance(model, Hypotheses) and model.bag:
            yield model.bag.colours
    for name in data_sets:
        yield from map(_levels, inputs.data(name).columns.values())
    for name in inputs.models:
        bound = inputs.model(name)
        yield [parameter.name for parameter in bound.parameters]
        yield list(map(level_name, bound.problem.categories))


def _levels(column: Column) -> list[str]:
    """Return a column's values as they are written, and any numbers among them in their shortest form too."""
    names = [*column.counts.index, *(column.order or ())]
    if column.is_numeric:
        names += map(level_name, set(column.numbers().tolist()))
    return names
