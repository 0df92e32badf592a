"""Sentences on the data, the likelihood and the priors."""

from collections import defaultdict
from contextlib import suppress
from pathlib import PurePath

from bayesfig.core.spec import listed
from bayesfig.models.custom import Custom
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.models.plain import Plain
from bayesfig.models.proportion import ProportionProblem
from bayesfig.models.regression.problem import RegressionProblem
from bayesfig.reports.manuscript.methods.analysis import Analysis
from bayesfig.reports.manuscript.parts import Grid
from bayesfig.text.labels import literal, series
from bayesfig.text.language import _, ngettext
from bayesfig.text.numbers import as_written, grouped, localised_text

MOST_NAMED = 6  # priors in the paragraph, past which a reader is better served by the supplement's table
MOST_LISTED = 200  # rows in a table of the supplement


def likelihood(analysis: Analysis) -> list[str]:
    """Say what kind of model it is, and how it describes the data."""
    model, problem = analysis.bound.model, analysis.bound.problem
    if isinstance(problem, RegressionProblem):
        return _regression(analysis, problem)
    if isinstance(problem, ProportionProblem):
        counts = {"successes": grouped(problem.successes), "trials": grouped(problem.trials)}
        return [_("We estimated a proportion from {successes} of {trials} trials, by a binomial likelihood.", **counts)]
    if isinstance(problem, HypothesesProblem):
        names = series(map(literal, problem.possibilities))
        return [_("We applied Bayes' rule to a finite set of possibilities: {names}.", names=names)]
    if isinstance(model, Custom):
        source = {"function": literal(model.function), "file": literal(PurePath(model.file).name)}
        return [_("We fitted a model whose log density is the Python function {function} in {file}.", **source)]
    if isinstance(model, Plain):
        return [_("We summarised the distribution {law}, without any data.", law=literal(model.distribution))]
    if problem.observed is not None:
        labels = map(analysis.bound.column_label, [problem.outcome, *sorted(problem.also_observed)])
        outcomes = series(map(in_quotes, labels))
        return [_("We fitted a Bayesian model of {outcome}.", outcome=outcomes)]
    return [_("We fitted a Bayesian model.")]


def pointer(analysis: Analysis) -> list[str]:
    """Send the paragraph's reader to the supplement, if no one sentence can state the likelihood."""
    if analysis.bound.model.kind != "statements":
        return []
    return [_("The supplement gives it in full.")]


def _regression(analysis: Analysis, problem: RegressionProblem) -> list[str]:
    options = problem.model
    sentences = [
        _(
            "We fitted a Bayesian regression of {outcome} with the {family} likelihood and {link} link: {formula}.",
            outcome=in_quotes(analysis.bound.outcome_label),
            family=literal(problem.family.title),
            link=literal(problem.family.link.key),
            formula="; ".join(map(_formula, listed(options.formula))),
        )
    ]
    if options.trials:
        sentences.append(_("The number of trials was {column}.", column=literal(options.trials)))
    if options.offset:
        sentences.append(_("The offset was {column}.", column=literal(options.offset)))
    if options.se:
        sentences.append(_("Each row's standard error was taken as known, from {column}.", column=literal(options.se)))
    if censored := int(problem.frequencies[problem.censored_sides != 0].sum()):
        sentences.append(
            ngettext("There was {count} censored observation.", "There were {count} censored observations.", censored)
        )
    return sentences


def _formula(formula: str) -> str:
    """Return a formula as a label. LaTeX would set a tilde in text as an accent."""
    return r"$\sim$".join(map(literal, formula.split("~")))


def rows(analysis: Analysis) -> list[str]:
    """Say how the rows came to be those that were fitted, in the order in which that happened."""
    about, problem = analysis.about, analysis.bound.problem
    sentences = _selection(analysis)
    if about["rows_used"] is None:
        return sentences
    if dropped := about["rows_dropped"]:
        sentences.append(
            ngettext(
                "We dropped {count} of {total} rows for a missing value in the model's variables.",
                "We dropped {count} of {total} rows for missing values in the model's variables.",
                dropped,
                total=grouped(dropped + about["rows_used"]),
            )
        )
    elif not analysis.rows_undecided:
        sentences.append(_("No row was dropped for missing values."))
    sentences.append(ngettext("The fit used {count} row.", "The fit used {count} rows.", about["rows_used"]))
    if problem.weights is not None:
        sentences.append(
            _("With their frequencies, they stand for {total} observations.", total=grouped(problem.count))
        )
    return sentences


def _selection(analysis: Analysis) -> list[str]:
    """Say what the data set did before any model saw it: simulating, filtering or sampling."""
    data = analysis.data
    sentences: list[str] = []
    if data is None:
        return sentences
    if data.simulate or data.distribution:
        sentences.append(_("The data were simulated."))
    if data.filter:
        sentences.append(_("Only rows where {condition} were kept.", condition=literal(data.filter)))
    if analysis.rows_undecided:
        sentences.append(
            ngettext(
                "That also left out {count} row in which a value that it tests was missing.",
                "That also left out {count} rows in which a value that it tests was missing.",
                analysis.rows_undecided,
            )
        )
    if data.sample:
        sentences.append(_("We drew a random sample of the rows, of size {size}.", size=grouped(data.sample)))
    return sentences


def priors(analysis: Analysis) -> list[str]:
    """Say which priors the author set, and which were defaults."""
    if isinstance(analysis.bound.model, Plain):
        return []
    if isinstance(analysis.bound.problem, HypothesesProblem):
        if analysis.bound.problem.default_priors:
            return [_("By default, they had equal prior probabilities.")]
        return [_("We set their prior probabilities to {shares}.", shares=series(_priors(analysis).values()))]
    defaults = analysis.bound.problem.default_priors
    fixed = _fixed(analysis)
    stated = {name: prior for name, prior in _priors(analysis).items() if name not in (*defaults, *fixed)}
    assumed = {name: prior for name, prior in _priors(analysis).items() if name in defaults}

    sentences = []
    for value in dict.fromkeys(fixed.values()):
        labels = [in_quotes(analysis.bound.parameter_label(name)) for name in fixed if fixed[name] == value]
        sentences.append(_("We fixed {names} at {value}.", names=series(labels), value=as_written(value)))
    if len(stated) > MOST_NAMED:
        sentences.append(_("We set {total} priors, which the supplement lists.", total=grouped(len(stated))))
    elif stated:
        sentences.append(_("As priors we set {priors}.", priors=_in_words(analysis, stated)))
    if len(assumed) > MOST_NAMED:
        total = grouped(len(assumed))
        sentences.append(_("We left {total} priors at bayesfig's defaults, which the supplement lists.", total=total))
    elif assumed:
        sentences.append(_("Of bayesfig's default priors we kept {priors}.", priors=_in_words(analysis, assumed)))
    return sentences


def _fixed(analysis: Analysis) -> dict[str, float]:
    """Return the parameters that the author gave a number in place of a prior."""
    problem = analysis.bound.problem
    fixed = {}
    for name, prior in problem.priors.items():
        if name not in problem.default_priors:
            with suppress(ValueError):
                fixed[name] = float(prior)
    return fixed


def _in_words(analysis: Analysis, priors: dict[str, str]) -> str:
    """Return each prior once, with the parameters that have it."""
    labels = defaultdict(list)
    for name, prior in priors.items():
        labels[prior].append(in_quotes(analysis.bound.parameter_label(name)))
    phrases = [_("{prior} for {names}", prior=literal(prior), names=series(names)) for prior, names in labels.items()]
    return "; ".join(phrases)


def in_quotes(label: str) -> str:
    """Return a label in quotation marks, which set it apart from the sentence round it."""
    return _("“{label}”", label=label)


def caveats(analysis: Analysis) -> list[str]:
    """Say what the list of priors would otherwise hide."""
    model, problem = analysis.bound.model, analysis.bound.problem
    if isinstance(problem, RegressionProblem) and problem.default_priors:
        return [_("Default priors can depend on the location and the spread of the data.")]
    if isinstance(model, Custom):
        return [_("Any prior that the function itself applies is in addition to those that are declared.")]
    return []


def table_of_priors(analysis: Analysis) -> Grid:
    """Return each prior as it was used, and whether it was a default."""
    found = []
    for name, prior in _priors(analysis).items():
        origin = _("Set by the authors")
        if name in analysis.bound.problem.default_priors:
            origin = _("Default")
        found.append([analysis.bound.parameter_label(name), literal(prior), origin])
    return abridged(Grid([_("Parameter"), _("Prior"), _("Origin")], found, ["left"] * 3))


def abridged(grid: Grid) -> Grid:
    """Return no more of a table than a supplement can hold, and say so."""
    if len(grid.rows) <= MOST_LISTED:
        return grid
    counts = {"shown": grouped(MOST_LISTED), "total": grouped(len(grid.rows))}
    note = _("These are the first {shown} of {total} rows. The summary's CSV file has them all.", **counts)
    return Grid(grid.headings, grid.rows[:MOST_LISTED], grid.alignments, [*grid.notes, note])


def _priors(analysis: Analysis) -> dict[str, str]:
    """Return the priors as they were used, in the language in force."""
    return {name: localised_text(prior) for name, prior in analysis.bound.problem.priors.items()}
