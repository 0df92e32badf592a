"""The step that summarises a model's draws."""

from bayesfig.build.steps.attempt import Attempt
from bayesfig.core.csv_output import write_csv
from bayesfig.stats.draws import DIAGNOSTICS
from bayesfig.text.numbers import decimals_of

QUOTABLE = ["mean", "sd", "median", "mode", "lower", "upper", *DIAGNOSTICS]
# Every build reads the record, so past this many parameters it leaves out the thinned effects.
MOST_QUOTABLE = 5_000


def run(attempt: Attempt) -> None:
    """Write the summary, and record its numbers for captions and expectations."""
    fit = attempt.inputs.fit(attempt.name)
    summary = fit.summary()
    write_csv(summary.reset_index(), attempt.output("csv"))
    count = len(summary)
    if count > MOST_QUOTABLE:
        summary = summary.drop(summary.index[fit.draws.thinned_effects])
    facts: dict[str, float | str] = {"interval": attempt.config.interval.label}
    for name, numbers in summary[QUOTABLE].to_dict("index").items():
        facts |= {f"{name}.{key}": value for key, value in numbers.items()}
    attempt.record["facts"] = facts
    decimals: dict[str, int] = {}
    for name, row in fit.summary_rows.items():
        decimals |= {f"{name}.{key}": places for key, places in decimals_of(row).items()}
    attempt.record["decimals"] = decimals
    attempt.record["parameters"] = list(summary.index)
    # With these the gallery names the coefficients, so that a new label needs no new summary.
    names = fit.display_names
    attempt.record["coding"] = {"baselines": dict(names.baselines), "design": list(names.design)}
    attempt.record["unlisted"] = count - len(summary)
