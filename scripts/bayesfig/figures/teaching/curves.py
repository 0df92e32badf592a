"""The prior, the likelihood and the posterior of one parameter as curves or bars, for each kind of model."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array
from bayesfig.figures.coding import chance_label, tally
from bayesfig.figures.several import distribution_label
from bayesfig.figures.teaching.surfaces import relative, widened
from bayesfig.models.hypotheses import INDICATOR, HypothesesProblem
from bayesfig.models.proportion import ProportionProblem
from bayesfig.plotting import marks, outlines
from bayesfig.plotting.outlines import View
from bayesfig.quantities.fit import BoundModel
from bayesfig.quantities.priors import declared_prior
from bayesfig.quantities.stages import Stages
from bayesfig.stats import summaries
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.summaries import Discrete
from bayesfig.text.labels import as_label
from bayesfig.text.language import _, ngettext

WIDEST_VIEW = 5  # A prior or a whole range is shown, unless it is this many times as wide as the posterior.
WIDEST_VIEW_OF_CHANCE = 12  # Readers expect a chance to run from 0 to 1.
LIKELIHOOD_REACH = 3.5  # in sds from its peak


@dataclass(frozen=True)
class StageCurve:
    """Heights at some points, their unit, and what they are in a few words, if that can be said."""

    x: Array
    y: Array
    unit: str
    formula: str = ""


def view_of(stages: Stages) -> View:
    """Return the range to show: the posterior, and as much of the likelihood and the prior as leaves it a shape."""
    problem = stages.model.problem
    posterior = stages.posterior
    if has_bars(stages):
        assert isinstance(posterior, Discrete)
        return posterior.values[0] - posterior.spacing / 2, posterior.values[-1] + posterior.spacing / 2
    if isinstance(problem, ProportionProblem):
        return widened(outlines.view(posterior), (0, 1), [], WIDEST_VIEW_OF_CHANCE)
    [parameter] = problem.free_parameters
    others = []
    if peak := stages.likelihood_peak():
        reach = LIKELIHOOD_REACH * abs(peak.root[0, 0])
        others.append((peak.centre[0] - reach, peak.centre[0] + reach))
    if prior := declared_prior(problem, parameter.name):
        others.append(outlines.view(summaries.of_distribution(prior), tail=0.003))
    return widened(outlines.view(posterior), parameter.bounds, others, WIDEST_VIEW)


def has_bars(stages: Stages) -> bool:
    """Return whether the parameter takes few enough values to have a bar for each."""
    return outlines.is_bars(stages.posterior) or isinstance(stages.model.problem, HypothesesProblem)


def curves_of(stages: Stages, view: View) -> dict[str, StageCurve]:
    """Return the prior, the likelihood and the posterior, in that order."""
    problem = stages.model.problem
    if isinstance(problem, HypothesesProblem):
        return _of_hypotheses(problem)
    prior = declared_prior(problem, problem.names[0])
    posterior = stages.posterior
    if outlines.is_bars(posterior):
        x = posterior.values
        heights = relative(stages.log_prior(x[:, None]))
        first = StageCurve(x, heights / heights.sum(), _("Probability"), _formula(prior))
        last = StageCurve(x, posterior.masses, _("Probability"))
        return {"prior": first, "likelihood": _likelihood(stages, x), "posterior": last}

    conjugate = next(iter(stages.conjugate or []), None)
    last = StageCurve(*outlines.closed_outline(posterior, *view), _("Density"), _formula(conjugate))
    x = np.union1d(last.x, np.linspace(*view, outlines.CURVE_POINTS))
    if isinstance(problem, ProportionProblem):
        # The likelihood has the shape of this beta, whose outline has enough points however narrow it is.
        beta = Distribution("beta", (problem.successes + 1, problem.trials - problem.successes + 1))
        x, _heights = outlines.outline(summaries.of_distribution(beta), *view)
    else:
        x = x[stages.density.bounds.contain(x[:, None])]
    if prior:
        first = StageCurve(
            *outlines.closed_outline(summaries.of_distribution(prior), *view), _("Density"), _formula(prior)
        )
    else:
        first = StageCurve(x, relative(stages.log_prior(x[:, None])), _("Relative height"))
    return {"prior": first, "likelihood": _likelihood(stages, x), "posterior": last}


def label_x_axis(ax: Axes, model: BoundModel, name: str | None = None) -> None:
    """Label an axis with a parameter, by default the first. Hypotheses are named at their positions along it."""
    problem = model.problem
    ax.set_xlabel(chance_label(model, name or problem.names[0]))
    if not isinstance(problem, HypothesesProblem):
        return
    if problem.values is None:
        ax.set_xlabel(model.model.labels.get(INDICATOR, _("Possibilities")))
    names = [as_label(each) for each in problem.possibilities]
    marks.name_ticks(ax.xaxis, np.arange(len(names)), names)


def _data_phrase(stages: Stages) -> str:
    """Return a model's data in a few words, or nothing if it does not count them."""
    problem = stages.model.problem
    if isinstance(problem, ProportionProblem):
        return tally(problem, stages.model.display_names)
    if not problem.count:
        return ""
    return ngettext("{count} observation", "{count} observations", problem.count)


def _formula(distribution: Distribution | None) -> str:
    if distribution is None:
        return ""
    return distribution_label(distribution)


def _likelihood(stages: Stages, x: Array) -> StageCurve:
    problem = stages.model.problem
    if isinstance(problem, ProportionProblem):
        return StageCurve(x, problem.likelihood(x), _("Probability"), _data_phrase(stages))
    points = x[:, None]
    with np.errstate(all="ignore"):  # A grid has points on the bounds themselves.
        logs = stages.density.log_density(points) - stages.log_prior(points)
    heights = relative(np.where(np.isfinite(logs), logs, -np.inf))
    return StageCurve(x, heights, _("Relative height"), _data_phrase(stages))


def _of_hypotheses(problem: HypothesesProblem) -> dict[str, StageCurve]:
    x = np.arange(len(problem.possibilities))
    logs = sum(problem.log_likelihoods, np.zeros(len(x)))
    return {
        "prior": StageCurve(x, problem.beliefs[0], _("Probability")),
        "likelihood": StageCurve(x, relative(logs), _("Relative height")),
        "posterior": StageCurve(x, problem.beliefs[-1], _("Probability")),
    }
