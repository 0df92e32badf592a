from math import nan

import pandas as pd

from bayesfig.csv_output import write_csv
from bayesfig.draws import DIAGNOSTICS
from bayesfig.steps.job import Job


def run(job: Job) -> None:
    draws, interval = job.inputs.draws(job.name), job.config.interval
    rows = []
    facts: dict[str, float] = {}
    for name in (parameter.name for parameter in draws.parameters):
        marginal = draws.marginal(name)
        numbers = marginal.summary(interval) | {
            key: draws.diagnostics.get(name, {}).get(key, nan) for key in DIAGNOSTICS
        }
        pieces = marginal.interval(interval).pieces
        rows.append(
            {"parameter": name}
            | numbers
            | {"interval": interval.label, "pieces": " ".join(f"[{a:.8g}, {b:.8g}]" for a, b in pieces)}
            | {"prior": draws.about["priors"].get(name, "")}
            | {key: draws.about[key] for key in ("method", "rows_used", "rows_dropped")}
        )
        facts |= {f"{name}.{key}": value for key, value in numbers.items()}
    write_csv(pd.DataFrame(rows), job.output("csv"))
    job.record |= {"facts": facts | {"interval": interval.label}, "parameters": [row["parameter"] for row in rows]}
