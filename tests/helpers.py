import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest
from bayesfig.build.planning.project import Project
from bayesfig.config import declaration
from bayesfig.config.includes import Document
from bayesfig.core.arrays import generator
from bayesfig.core.errors import UserError
from bayesfig.data.table import Table
from bayesfig.figures import rendering
from bayesfig.plotting import legibility, theme
from bayesfig.plotting.style import DEFAULT_STYLE
from bayesfig.quantities.fitting import fit
from building import STAGES, build_here, plan_here

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


class Folder:
    """A project on disk. `build` runs its jobs in this process; `run` goes through the real command."""

    def __init__(self, path):
        self.path = Path(path)

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_text(
            dedent(text) if isinstance(text, str) else json.dumps(text, ensure_ascii=False), encoding="utf-8"
        )
        return self

    def edit(self, old, new, name="config.yaml"):
        text = (self / name).read_text()
        assert old in text
        (self / name).write_text(text.replace(old, new))

    def plan(self, text=None):
        if text is not None:
            self.write("config.yaml", text)
        return plan_here()

    def mistake(self, text):
        with pytest.raises(UserError) as caught:
            self.plan(text)
        return str(caught.value)

    def build(self, text=None, stages=STAGES):
        if text is not None:
            self.write("config.yaml", text)
        build_here(stages)
        return self

    def project(self):
        return Project(declaration.validate(Document.of_file(str(self / "config.yaml")).values))

    def csv(self, name):
        return pd.read_csv(self / "results" / name)

    def summary(self, model):
        return self.csv(f"summaries/{model}.csv").set_index("parameter")

    def facts(self, name, stage="figure"):
        return json.loads((self / f"results/provenance/{stage}/{name}.json").read_text())["facts"]

    def command(self, *words, ok=True, env=None):
        done = subprocess.run(
            words,
            cwd=self.path,
            env=ENVIRONMENT | (env or {}),
            capture_output=True,
            text=True,
            errors="replace",
            timeout=900,
        )
        output = done.stdout + done.stderr
        assert (done.returncode == 0) == ok, output
        return output

    def run(self, *arguments, **options):
        return self.command("bayesfig", "run", *arguments, **options)

    def checksums(self):
        return (self / "results/SHA256SUMS").read_text()


def jobs_in(output):
    return set(re.findall(r"^ *(\w+)  (\S+)$", output, re.MULTILINE))


def _numbered(data):
    return data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)


def bind(model, data=None):
    """A model, from plain values, and its problem."""
    declared = {"kind": "regression"} | model | ({"data": "d"} if data is not None else {})
    model = declaration.validate({"models": {"m": declared}}).models["m"]
    return model, model.bind(None if data is None else Table.of(_numbered(data)))


def fitted(model, data=None, seed=0):
    return fit(*bind(model, data), np.random.default_rng(seed))


def assert_moments(draws, name, mean, sd):
    """Within five Monte Carlo errors at an ESS of 10,000, allowing for tails heavier than normal in the sd."""
    assert draws[name].mean() == pytest.approx(mean, abs=0.05 * sd)
    assert draws[name].std() == pytest.approx(sd, rel=0.06)


drawn_texts = legibility.texts


def text_faults(sheet, smallest_type=7):
    """Text that is off the page, on other text, or too small to read, as it is when saved."""
    sheet.savefig(io.BytesIO(), format="raw", dpi="figure")
    assert drawn_texts(sheet)
    return [fault.words for fault in legibility.text_faults(sheet, smallest_type)]


def page_of(project, name, theme_name="book"):
    """A figure as its job would draw it, and its faults."""
    figure = project.specs["figures", name]
    figure.check(project.inputs)
    with theme.applied(theme_name):
        page = rendering.render(
            figure, project.inputs, figure.over(DEFAULT_STYLE), generator(project.config.seed, "figure", name)
        )
        return page, text_faults(page.figure)
