"""Sentences on how the posterior was computed and summarised, and on what would reproduce it."""

from math import ceil, floor, isnan
from pathlib import PurePath

from bayesfig.inference.target import ENSEMBLES
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.reports.manuscript import numbers
from bayesfig.reports.manuscript.citations import cite
from bayesfig.reports.manuscript.methods.analysis import Analysis
from bayesfig.reports.manuscript.methods.model import abridged, in_quotes
from bayesfig.reports.manuscript.parts import Grid
from bayesfig.text.labels import literal, series
from bayesfig.text.language import _, ngettext
from bayesfig.text.numbers import as_written, grouped, number
from bayesfig.text.terms import interval_label

R_HAT = r"$\hat{R}$"
R_HAT_PLACES = 3
CHECKSUM_GROUP = 8  # digits between the spaces at which a checksum can be broken over lines
# The libraries that compute or draw the results, each with its name and the key of its paper.
LIBRARIES = {
    "numpy": ("NumPy", "harris2020"),
    "scipy": ("SciPy", "virtanen2020"),
    "emcee": ("emcee", "foremanmackey2013"),
    "arviz-stats": ("arviz-stats", "kumar2019"),
    "matplotlib": ("Matplotlib", "hunter2007"),
}


def method(analysis: Analysis) -> list[str]:
    """Say how the posterior was worked out."""
    about = analysis.about
    if about["method"] == "exact":
        return [_("The result was computed exactly.")]
    if about["method"] == "grid":
        if points := analysis.bound.model.grid_points:
            points_text = grouped(points)
            return [_("The posterior was evaluated on an even grid of {points} points a side.", points=points_text)]
        return [_("The posterior was evaluated on a fine grid that covers its modes and tails.")]
    if about["method"] == "quadratic":
        return [_("The posterior was approximated by a normal distribution at its mode.")]
    if about["method"] == "metropolis":
        demonstration = _(
            "The posterior was sampled by one Metropolis chain of {steps} steps, for demonstration, with no warm-up. "
            "Its effective sample size was {ess}, and its convergence was not tested.",
            steps=grouped(about["draws"]),
            ess=grouped(about["ess"]),
        )
        return [demonstration]
    sampled = _(
        "We sampled the posterior with emcee {citation} and bayesfig's proposals, in {chains} ensembles that served as "
        "chains, with {walkers} walkers in all.",
        citation=cite("foremanmackey2013"),
        chains=ENSEMBLES,
        walkers=grouped(about["walkers"]),
    )
    effort = _(
        "Each walker took {steps} steps, of which {warm_up} were warm-up, and {draws} draws were kept.",
        steps=grouped(about["steps"]),
        warm_up=grouped(about["warm_up"]),
        draws=grouped(about["draws"]),
    )
    return [sampled, effort]


def convergence(analysis: Analysis) -> list[str]:
    """Give the worst of the diagnostics, rounded so that the statement stays true."""
    if analysis.about["method"] != "emcee":
        return []
    diagnosed = analysis.summary
    scale = 10**R_HAT_PLACES
    sentence = _(
        "Over all parameters and derived quantities, {r_hat_name} was at most {r_hat}, and the bulk and tail effective "
        "sample sizes (ESS) were at least {bulk} and {tail} {citation}.",
        r_hat_name=R_HAT,
        r_hat=number(ceil(diagnosed["r_hat"].max() * scale) / scale, R_HAT_PLACES),
        bulk=_ess(diagnosed["ess_bulk"].min()),
        tail=_ess(diagnosed["ess_tail"].min()),
        citation=cite("vehtari2021"),
    )
    return [sentence]


def _ess(size: float) -> str:
    """Return an effective sample size, rounded down. A constant has none."""
    if isnan(size):
        return ""
    return grouped(floor(size))


def divergences(analysis: Analysis) -> list[str]:
    """Own up to any Hamiltonian paths that diverged. A count of 0 is not stated, since a fit may have made none."""
    count = analysis.about.get("divergences")
    if not count:
        return []
    sentence = ngettext(
        "After warm-up, {count} Hamiltonian proposal diverged and was rejected.",
        "After warm-up, {count} Hamiltonian proposals diverged and were rejected.",
        count,
    )
    return [sentence]


def details(analysis: Analysis) -> list[str]:
    """Give the stopping rule, any surrogate and any thinning, or else the number of independent draws."""
    about = analysis.about
    if about["method"] != "emcee":
        return [_("We saved {draws} draws.", draws=grouped(about["draws"]))]
    rule = analysis.bound.model.stopping_rule
    targets = {"r_hat_name": R_HAT, "r_hat": as_written(rule.r_hat), "ess": grouped(rule.ess)}
    sentences = [_("The targets for stopping were {r_hat_name} below {r_hat} and a bulk ESS of {ess}.", **targets)]
    if "surrogate_degree" in about:
        estimated = _(
            "The density was estimated without bias from a polynomial of degree {degree} and exact values at a random "
            "share of the proposals {citation}.",
            degree=about["surrogate_degree"],
            citation=cite("andrieu2009"),
        )
        sentences.append(estimated)
    if about["thin"] > 1:
        sentences.append(_("One step in {thin} was kept.", thin=grouped(about["thin"])))
    if "thinned" in about:
        effects = {"names": series(map(literal, about["thinned"])), "draws": grouped(about["thinned_draws"])}
        sentences.append(_("The effects {names} had a lower target for the ESS, and {draws} saved draws.", **effects))
    return sentences


def intervals(analysis: Analysis) -> list[str]:
    """Say which kind of interval summarises the model. A figure or a table that has another labels it."""
    if isinstance(analysis.bound.problem, HypothesesProblem) and analysis.bound.problem.values is None:
        return []
    mass = as_written(100 * analysis.interval.mass)
    if analysis.interval.kind == "hdi":
        return [_("Unless marked otherwise, intervals are {mass}% highest-density intervals (HDI).", mass=mass)]
    return [_("Unless marked otherwise, intervals are {mass}% equal-tailed percentile intervals.", mass=mass)]


def table_of_estimates(analysis: Analysis) -> Grid:
    """Return each quantity's median and interval, with its diagnostics if it was sampled."""
    summary = analysis.summary
    printed = numbers.of_model(analysis.recorded, summary["pieces"].to_dict())
    if isinstance(analysis.bound.problem, HypothesesProblem):
        # Each possibility is a quantity that is 0 or 1, so its mean is its probability, and its median says little.
        shares = [
            [analysis.bound.parameter_label(name), printed[f"{name}.mean"]] for name in analysis.bound.problem.priors
        ]
        return Grid([_("Possibility"), _("Posterior probability")], shares, ["left", "right"])
    headings = [_("Parameter"), _("Median"), interval_label(analysis.interval.label)]
    is_diagnosed = analysis.about["method"] == "emcee"
    if is_diagnosed:
        headings += [_("Bulk ESS"), _("Tail ESS"), R_HAT]
    rows = []
    for name, found in summary.iterrows():
        if f"{name}.median" not in printed:
            continue  # It is one of too many effects to record.
        row = [analysis.bound.parameter_label(name), printed[f"{name}.median"], printed[f"{name}.interval"]]
        if is_diagnosed:
            row += [_ess(found["ess_bulk"]), _ess(found["ess_tail"]), number(found["r_hat"], R_HAT_PLACES)]
        rows.append(row)
    notes = []
    if len(rows) < len(summary):
        notes.append(_("The summary's CSV file also has the effects of the largest groupings."))
    return abridged(Grid(headings, rows, ["left"] + ["right"] * (len(headings) - 1), notes))


def seed_and_software(analysis: Analysis) -> list[str]:
    """Name the program and the seed."""
    versions = analysis.recorded.record["versions"]
    names = {"version": versions["bayesfig"], "python": versions["python"]}
    software = _("The analysis was run with bayesfig {version} in Python {python}.", **names)
    if analysis.bound.model.seed is not None:
        return [software, _("The model's random seed was {seed}.", seed=analysis.bound.model.seed)]
    return [software, _("The project's random seed was {seed}.", seed=analysis.root_seed)]


def reproduction(analysis: Analysis) -> list[str]:
    """Give the libraries' versions, the other seeds, and the checksums of the input files."""
    record, data = analysis.recorded.record, analysis.data
    libraries = []
    for package, (name, paper) in LIBRARIES.items():
        libraries.append(f"{name} {record['versions'][package]} {cite(paper)}")
    sentences = [_("The installed libraries included {libraries}.", libraries=series(libraries))]
    if analysis.bound.model.seed is None:
        name = in_quotes(literal(analysis.bound.name))
        sentences.append(_("The fit's random numbers come from that seed and the model's name, {name}.", name=name))
    if data and data.seed is not None:
        sentences.append(_("The data's random seed was {seed}.", seed=data.seed))
    elif data and data.is_random and analysis.bound.model.seed is not None:
        sentences.append(_("The project's random seed was {seed}.", seed=analysis.root_seed))

    # A file's folder may be private, and would mean nothing to a reader.
    checksums = [(PurePath(path).name, checksum) for path, checksum in record["files"].items()]
    if data and data.path and data.sha256:
        checksums.append((data.path.name, data.sha256))
    for name, checksum in checksums:
        groups = [checksum[start : start + CHECKSUM_GROUP] for start in range(0, len(checksum), CHECKSUM_GROUP)]
        sentences.append(_("The SHA-256 checksum of {file} is {digits}.", file=literal(name), digits=" ".join(groups)))
    return sentences
