"""The paragraph for a paper's methods, and the supplement, which follows the guidelines' six steps."""

from bayesfig.data.table import describe_undecided
from bayesfig.quantities.fitting import notes_in_language
from bayesfig.reports.manuscript.citations import cite
from bayesfig.reports.manuscript.methods import checks, computation, model
from bayesfig.reports.manuscript.methods.analysis import Analysis
from bayesfig.reports.manuscript.parts import Block, Bullets, Heading
from bayesfig.text.labels import literal, series
from bayesfig.text.language import _


def paragraph(analysis: Analysis) -> list[Block]:
    """Return one paragraph on the model, its computation and its checks."""
    topics = [
        model.likelihood,
        model.pointer,
        model.rows,
        model.priors,
        model.caveats,
        computation.method,
        computation.convergence,
        computation.divergences,
        computation.intervals,
        checks.prior_predictive,
        checks.posterior_predictive,
        checks.of_computation,
        checks.comparisons,
        checks.sensitivity,
        computation.seed_and_software,
    ]
    return _joined(*(topic(analysis) for topic in topics))


def supplement(analysis: Analysis, *, reminders: bool) -> list[Block]:
    """Return the sections that have anything to say, and with `reminders`, what the author has yet to add."""
    recorded = notes_in_language(analysis.bound.problem, analysis.about["notes"])
    already_said = describe_undecided(analysis.rows_undecided)
    notes = [literal(note) for note in recorded if note != already_said]
    of_model = [*_joined(model.likelihood(analysis), model.rows(analysis), notes), analysis.bound.notation()]
    if model.priors(analysis) and analysis.about["priors"]:
        of_model += [_("The priors were as follows."), model.table_of_priors(analysis)]
    of_model += _joined(model.caveats(analysis), checks.prior_predictive(analysis))

    computed = [
        computation.method,
        computation.details,
        computation.convergence,
        computation.divergences,
        checks.of_computation,
    ]
    posterior = _joined(checks.posterior_predictive(analysis), computation.intervals(analysis))
    sections: dict[str, list[Block]] = {
        _("The model"): of_model,
        _("Computation"): _joined(*(topic(analysis) for topic in computed)),
        _("The posterior"): [*posterior, computation.table_of_estimates(analysis)],
        _("Comparisons and decisions"): _joined(checks.comparisons(analysis)),
        _("Sensitivity"): _joined(checks.sensitivity(analysis)),
        _("Reproducibility"): _joined(computation.seed_and_software(analysis), computation.reproduction(analysis)),
    }
    if reminders:
        sections[_("For the authors to supply")] = [Bullets(_reminders(analysis))]

    citation = cite("kruschke2021")
    blocks: list[Block] = [
        Heading(_("Details of the model {name}", name=model.in_quotes(literal(analysis.bound.name))), level=1),
        _("This report follows the order of the Bayesian Analysis Reporting Guidelines {citation}.", citation=citation),
    ]
    for title, content in sections.items():
        if content:
            blocks += [Heading(title), *content]
    return blocks


def _joined(*topics: list[str]) -> list[Block]:
    """Return sentences as one paragraph, or as none if there are none."""
    sentences = [sentence for topic in topics for sentence in topic]
    if not sentences:
        return []
    return [" ".join(sentences)]


def _reminders(analysis: Analysis) -> list[str]:
    """Return what the guidelines ask for that no program can know, and the checks that were not built."""
    items = [
        _("The goals of the analysis, and if readers need it, why it is Bayesian."),
        _("How the data were gathered, what each variable means, and which parameters are of most interest."),
        _("The reasons for the likelihood and for each prior, the defaults included."),
    ]
    if checks.prior_predictive(analysis):
        items.append(_("What the prior predictive check shows."))
    else:
        items.append(_("A prior predictive check, or why none is needed. This report includes none."))
    if checks.posterior_predictive(analysis):
        items.append(_("Whether the posterior predictive check shows that the model describes the data."))
    else:
        items.append(_("A posterior predictive check, or why none is needed. This report includes none."))
    if checks.varies_priors(analysis):
        items.append(_("Whether the conclusions hold under the other priors that were examined."))
    else:
        items.append(_("An analysis of sensitivity to the priors, or why none is needed. This report includes none."))
    items.append(
        _("For any decision: its rule, and the reasons for its thresholds or region of practical equivalence.")
    )
    if analysis.showing("evidence") or analysis.showing("savage_dickey"):
        items.append(_("For each Bayes factor: the models' prior probabilities, and how it depends on the priors."))
    items.append(_("A lasting public address for the data, the config and the saved draws."))
    if analysis.left_out:
        names = series(map(literal, analysis.left_out))
        left_out = _("The manuscript leaves these out, so they are not reported here: {names}.", names=names)
        remedy = _("To report one, list it under manuscript.figures or manuscript.tables in the config.")
        items.append(f"{left_out} {remedy}")
    return items
