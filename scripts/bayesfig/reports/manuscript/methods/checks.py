"""Sentences on the checks, comparisons and sensitivity analyses that were built."""

from math import isnan, nan
from typing import Any

import pandas as pd

from bayesfig.core.arrays import generator
from bayesfig.reports.manuscript.citations import cite
from bayesfig.reports.manuscript.methods.analysis import Analysis, Shown
from bayesfig.reports.manuscript.methods.model import MOST_NAMED, in_quotes
from bayesfig.stats.power_scaling import SENSITIVE
from bayesfig.studies.calibration import Calibration
from bayesfig.studies.power import Power
from bayesfig.studies.sweep import Sweep, setting_label
from bayesfig.studies.verdict import Verdict
from bayesfig.text.labels import literal, series
from bayesfig.text.language import _, ngettext
from bayesfig.text.numbers import as_written, grouped

# The kinds of figure and table that the methods speak of.
KINDS = ("prior", "predictive", "truth", "loo", "evidence", "savage_dickey", "sensitivity")
PRIOR_KEYS = ("prior", "priors", "parameters", "statements")  # of a model, where a sweep can vary a prior


def prior_predictive(analysis: Analysis) -> list[str]:
    """Speak of a prior predictive check. The same kind of figure shows only the priors if they cannot simulate."""
    bound = analysis.bound
    if not (analysis.showing("prior") and bound.model.predicts) or bound.problem.draw_prior(1, generator(0)) is None:
        return []
    return [_("Data simulated from the priors were plotted as a prior predictive check.")]


def posterior_predictive(analysis: Analysis) -> list[str]:
    """Speak of a posterior predictive check."""
    if not analysis.showing("predictive"):
        return []
    return [_("Data simulated from the posterior were plotted with the observed data as a posterior predictive check.")]


def of_computation(analysis: Analysis) -> list[str]:
    """Speak of the recovery of known values, and of each calibration with its verdict."""
    sentences = []
    if analysis.showing("truth"):
        sentences.append(_("The estimates were compared with the true values behind the simulated data."))
    for each in analysis.studies:
        if isinstance(each.study, Calibration):
            sentences.append(
                _(
                    "The computation was tested by simulation-based calibration {citation}. Result: {verdict}",
                    citation=cite("talts2018"),
                    verdict=Verdict(each.rows).sentence(analysis.bound),
                )
            )
    return sentences


def comparisons(analysis: Analysis) -> list[str]:
    """Speak of cross-validation, of Bayes factors and of power."""
    sentences = []
    for table in analysis.showing("loo"):
        sentences += _cross_validation(analysis.bound.name, table)
    for table in analysis.showing("evidence"):
        if others := _others(analysis.bound.name, table):
            sentences.append(_("The model was compared with {models} by their marginal likelihoods.", models=others))
        else:
            sentences.append(_("The model's marginal likelihood was computed."))
        if table.facts.get(f"{analysis.bound.name}.method") == "bridge":
            sentences.append(
                _("The marginal likelihood was found by bridge sampling {citation}.", citation=cite("meng1996"))
            )
    if analysis.showing("savage_dickey"):
        citation = cite("wagenmakers2010")
        sentences.append(_("A Bayes factor was found by the Savage–Dickey ratio {citation}.", citation=citation))
    for each in analysis.studies:
        if isinstance(each.study, Power):
            sentences.append(" ".join(_power(analysis, each.study, each.rows)))
    return list(dict.fromkeys(sentences))


def _power(analysis: Analysis, study: Power, rows: pd.DataFrame) -> list[str]:
    """Say what a study of power simulated, what it counted, and how many of its fits failed."""
    quantity = analysis.bound.parameter_label(analysis.bound.select_one(study.parameter))
    goals = [goal.label(study.interval or analysis.interval, in_quotes(quantity)) for goal in study.goal]
    sentences = [
        _(
            "Power was estimated from {total} simulated data sets at each size ({sizes}), for the goal: {goals}.",
            total=grouped(study.simulations),
            sizes=series(map(grouped, study.sizes)),
            goals="; ".join(goals),
        )
    ]
    if study.unit:
        sentences.append(_("A size counts the levels of {column}.", column=in_quotes(literal(study.unit))))
    if failures := int(rows["failure"].notna().sum()):
        sentences.append(
            ngettext(
                "Of those fits, {count} failed, and was counted as missing the goal.",
                "Of those fits, {count} failed, and were counted as missing the goal.",
                failures,
            )
        )
    return sentences


def _others(name: str, table: Shown) -> str:
    others = [in_quotes(literal(model)) for model in table.models if model != name]
    if not others:
        return ""
    return series(others)


def _cross_validation(name: str, table: Shown) -> list[str]:
    citation = cite("vehtari2017")
    sentences = [_("The model was scored by leave-one-out cross-validation {citation}.", citation=citation)]
    if others := _others(name, table):
        fields = {"models": others, "citation": citation}
        sentences = [_("The model was compared with {models} by leave-one-out cross-validation {citation}.", **fields)]
    if refitted := int(table.facts[f"{name}.refitted"]):
        sentences.append(
            ngettext("Refitting was used to score {count} row.", "Refitting was used to score {count} rows.", refitted)
        )
    if unreliable := int(table.facts[f"{name}.unreliable"]):
        sentences.append(
            ngettext(
                "The score of {count} row is unreliable.", "The scores of {count} rows are unreliable.", unreliable
            )
        )
    return sentences


def sensitivity(analysis: Analysis) -> list[str]:
    """Speak of power-scaling, and of each sweep."""
    sentences = []
    if analysis.showing("sensitivity"):
        citation = cite("kallioinen2024")
        sentences.append(_("Sensitivity to the prior was examined by power-scaling {citation}.", citation=citation))
        sentences += _diagnoses(analysis)
    for each in analysis.studies:
        if isinstance(each.study, Sweep):
            settings = "; ".join(_varied(analysis, each.study, key) for key in each.study.vary)
            fields = {"fits": grouped(each.study.tasks), "settings": settings}
            sentences.append(_("The model was refitted under {fits} settings: {settings}.", **fields))
    return sentences


def _diagnoses(analysis: Analysis) -> list[str]:
    """Say which of the power-scaled quantities the diagnostic finds sensitive to the prior, and which have none."""
    facts: dict[str, Any] = {}
    for each in analysis.showing("sensitivity"):
        facts |= each.facts
    flagged = []
    unknown = []
    for name in analysis.summary.index:
        if f"{name}.diagnosis" not in facts:
            continue
        diagnostic = facts.get(f"{name}.prior", nan)
        label = in_quotes(analysis.bound.parameter_label(name))
        if isnan(diagnostic):
            unknown.append(label)
        elif diagnostic >= SENSITIVE:
            flagged.append(label)

    threshold = as_written(SENSITIVE)
    sentences = []
    if flagged:
        names = series(flagged)
        sentences.append(_("The diagnostic reached {threshold} for {names}.", threshold=threshold, names=names))
    if unknown:
        names = series(unknown)
        sentences.append(_("The weights were too unreliable to give the diagnostic for {names}.", names=names))
    if not sentences:
        return [_("The diagnostic stayed below {threshold} for each quantity that was examined.", threshold=threshold)]
    return sentences


def _varied(analysis: Analysis, sweep: Sweep, key: str) -> str:
    name = in_quotes(sweep.key_label(key, analysis.bound))
    values = sweep.vary[key]
    if len(values) > MOST_NAMED:
        return _("{total} values of {name}", total=grouped(len(values)), name=name)
    return _("{name} at {values}", name=name, values=series(map(setting_label, values)))


def varies_priors(analysis: Analysis) -> bool:
    """Return whether anything that was built shows how the posterior depends on the priors."""
    keys: list[str] = []
    for each in analysis.studies:
        if isinstance(each.study, Sweep):
            keys += each.study.vary
    return bool(analysis.showing("sensitivity")) or any(key.partition(".")[0] in PRIOR_KEYS for key in keys)
