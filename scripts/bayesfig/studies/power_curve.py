"""What a power study found: the share of fits that reached each goal, with its Monte Carlo error."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from bayesfig.quantities.workspace import Workspace
from bayesfig.studies.power import Power
from bayesfig.text.labels import literal, plain, series
from bayesfig.text.language import _, ngettext
from bayesfig.text.numbers import as_written, grouped, localised_text, separated

BAND_MASS = 0.95
# A longer list of true values would take more room than the plot.
MOST_TRUTHS_LISTED = 8


class PowerCurves:
    """A power study with its rows. A fit that failed counts as one that missed the goal.

    `curves` has a frame for each goal, indexed by size. Its columns are the `power`, its `mcse`, the `lower` and the
    `upper` end of its band, the `failures`, and the power `at_most` if all of those had reached the goal.
    """

    def __init__(self, study: Power, rows: pd.DataFrame, workspace: Workspace) -> None:
        self.study = study
        self._workspace = workspace
        self._bound = workspace.model(study.model)
        self._rows = rows.assign(failed=rows["failure"] != "")
        self.failures = int(self._rows["failed"].sum())
        self.curves = [self._curve(column) for column in study.goal_columns]
        [name] = study.names(workspace)
        interval = study.interval or workspace.interval
        self.labels = [goal.label(interval, self._bound.parameter_label(name)) for goal in study.goal]

    def _curve(self, column: str) -> pd.DataFrame:
        """The band is the score interval of Wilson (1927), and the error is from its centre, so neither is ever 0."""
        by_size = self._rows.groupby("size")
        count = self.study.simulations
        power = by_size[column].mean()
        variance = power * (1 - power) / count
        z = ndtri((1 + BAND_MASS) / 2)
        pull = z**2 / count
        centre = (power + pull / 2) / (1 + pull)
        reach = z * np.sqrt(variance + pull / count / 4) / (1 + pull)
        error = np.sqrt(centre * (1 - centre) / count)
        failures = by_size["failed"].sum()
        columns = {"power": power, "mcse": error, "lower": centre - reach, "upper": centre + reach}
        return pd.DataFrame(columns | {"failures": failures, "at_most": power + failures / count})

    @property
    def size_label(self) -> str:
        """What the sample size counts."""
        if self.study.unit:
            return _("Sample size ({unit})", unit=self._bound.column_label(self.study.unit))
        return _("Sample size")

    @property
    def truth(self) -> str:
        """The true values that the study assumes, such as "p = 0.7"."""
        written = self.study.planned(self._workspace).data_set.truth | self.study.truth
        parts = []
        for key in sorted(written):
            label = self._bound.parameter_label(key)
            value = written[key]
            if isinstance(value, str):
                parts.append(f"{label} ~ {literal(localised_text(value))}")
            else:
                parts.append(f"{label} = {separated(*map(as_written, np.atleast_1d(value)))}")
        for name in self.study.left_to_priors(self._workspace):
            parts.append(_("{parameter} from its prior", parameter=self._bound.parameter_label(name)))
        if len(parts) > MOST_TRUTHS_LISTED:
            parts[MOST_TRUTHS_LISTED:] = [_("{count} more", count=len(parts) - MOST_TRUTHS_LISTED)]
        return series(parts)

    @property
    def assumptions(self) -> str:
        """A sentence on what was simulated."""
        count = grouped(self.study.simulations)
        return _("{count} data sets of each size, simulated with {truth}.", count=count, truth=self.truth)

    @property
    def failure_note(self) -> str:
        """A sentence on the fits that failed, or nothing if none did."""
        if not self.failures:
            return ""
        return ngettext(
            "{count} fit failed, and counts as missing the goal.",
            "{count} fits failed, and count as missing the goal.",
            self.failures,
        )

    @property
    def commonest_failure(self) -> str:
        """The reason that most of the failed fits gave."""
        return str(self._rows.loc[self._rows["failed"], "failure"].mode().iloc[0])

    @property
    def facts(self) -> dict[str, float | str]:
        """The numbers that a caption or an expectation can quote. Those of a second goal begin with `goal_2.`."""
        sizes = sorted(self.study.sizes)
        facts: dict[str, float | str] = {"simulations": self.study.simulations, "failures": self.failures}
        facts |= {"truth": plain(self.truth), "smallest": sizes[0], "largest": sizes[-1]}
        prefixes = ["", *(f"{column}." for column in self.study.goal_columns[1:])]
        for prefix, label, curve in zip(prefixes, self.labels, self.curves, strict=True):
            facts[f"{prefix}goal"] = plain(label)
            facts[f"{prefix}power.smallest"] = float(curve["power"].iloc[0])
            facts[f"{prefix}power.largest"] = float(curve["power"].iloc[-1])
            for size in sizes:
                facts[f"{prefix}power.{size}"] = float(curve["power"][size])
                facts[f"{prefix}mcse.{size}"] = float(curve["mcse"][size])
        return facts
