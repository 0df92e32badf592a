"""The field's terms that many figures and tables print."""

from bayesfig.text.language import N_, _
from bayesfig.text.numbers import localised

# The code calls these by their English names, so `_(centre)` prints one.
CENTRES = (N_("mean"), N_("median"), N_("mode"))
STAGES = (N_("Prior"), N_("Likelihood"), N_("Posterior"))


def interval_label(label: str) -> str:
    """Return an interval's `label`, such as "95% HDI", in the language in force. Files keep the English one."""
    percentage, _sign, kind = label.partition("% ")
    if kind == "HDI":
        return _("{mass}% HDI", mass=localised(percentage))
    if kind == "percentile interval":
        return _("{mass}% percentile interval", mass=localised(percentage))
    return label


def capitalised(label: str) -> str:
    """Return a label with a capital first letter, and the rest as it is."""
    return label[:1].upper() + label[1:]
