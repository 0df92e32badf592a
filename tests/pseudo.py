"""A language with no Latin letters and no decimal point, in which whatever was not translated stands out."""

import re

from bayesfig.text import catalogues
from bayesfig.text.labels import plain
from bayesfig.text.language import Language

KEPT_OR_LETTER = re.compile(r"(\{\w+\}|\$[^$]*\$)|[A-Za-z]")
# Symbols and the names of functions, distributions and methods are the same in every language.
NOTATION = set(
    """
    Bernoulli Beta BetaBinomial Binomial Categorical Exponential Flat Gamma HalfCauchy HalfNormal HalfStudentT LKJ
    LogNormal MVNormal NegBinomial Normal OrdinalLogit Poisson StudentT Uniform Weibull Kaplan Meier Turnbull
    beta diag emcee exp exponential gamma half_cauchy half_normal half_student_t lkj log logit lognormal normal sigma
    softmax student_t uniform HurdlePoisson
    """.split()  # noqa: SIM905
)


def pseudo_language():
    """Return the language. Its thousands are marked with an apostrophe."""
    phrases = {}
    for key, forms in catalogues.english_phrases().items():
        phrases[key] = tuple(KEPT_OR_LETTER.sub(lambda match: match[1] or "ø", form) for form in forms)
    return Language(code="xx", fingerprint="pseudo", phrases=phrases, decimal_mark=",", group_mark="'")


def untranslated(labels):
    """Return the Latin words in these labels that are not notation, and any number with a decimal point."""
    found = set()
    for label in labels:
        found.update(re.findall(r"(?<![\w^])[A-Za-z]{2}\w*|\d+\.\d+", plain(label)))
    return found - NOTATION
