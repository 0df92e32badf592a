"""Write what is derived from the code: config.schema.json, docs/config.md and docs/kinds.md.

With --check, fail if they are out of date. With --pictures, also copy the pictures of the kinds and of the guides from
the built examples. With --pictures NAME, copy only those of the example NAME.
"""

import inspect
import json
import os
import re
import sys
from pathlib import Path
from typing import get_args

import yaml
from bayesfig.build.planning.project import Project
from bayesfig.config.declaration import AnyFigure, Config, validate
from bayesfig.config.exercises import Exercise
from bayesfig.config.includes import Document
from bayesfig.config.schema import schema_text
from bayesfig.config.sections import Section
from bayesfig.core.kinds import kinds_in
from bayesfig.core.spec import GALLERY_KEYS, Expectation, Listed, Spec, without
from bayesfig.data.dataset import DataSet
from bayesfig.data.design import DesignColumn
from bayesfig.data.reading import Reading
from bayesfig.data.students import ClassList
from bayesfig.exhibits.base import Exhibit
from bayesfig.figures.base import Figure
from bayesfig.inference.settings import Metropolis, Sampler
from bayesfig.models.base import Model
from bayesfig.models.derived_sets import SETS, AveragedSet, DerivedSet
from bayesfig.models.hypotheses import Evidence
from bayesfig.models.kinds import AnyModel
from bayesfig.plotting.style import Theme
from bayesfig.reports.manuscript.options import Manuscript
from bayesfig.stats import distributions
from bayesfig.studies.base import Study
from bayesfig.studies.goal import Goal
from bayesfig.studies.kinds import AnyStudy
from bayesfig.tables.kinds import AnyTable
from PIL import Image

ROOT = Path(__file__).parents[1]
EXAMPLES = [
    "",
    "examples/lighthouse",
    "examples/repeated-measures",
    "examples/meta-analysis",
    "examples/simulation",
    "examples/course",
]
PICTURE_DPI = 110
GUIDE_DPI = 150
# A page shows the figure or table TARGET of the project examples/NAME as docs/images/NAME/TARGET.png.
GUIDE_PICTURE = re.compile(r"\]\((?:\.\./)?(images/([\w-]+)/([\w.-]+\.png))\)")
NOTICE = "<!-- Written by docs/generate.py from the code. Run `make docs`. -->"


def default_of(field):
    if field.is_required():
        return "required"
    plain = field.default not in (None, [], {}) and not isinstance(field.default, Spec)
    return f"`{json.dumps(field.default).replace(chr(34), '')}`" if plain else ""


def options(spec, besides=Spec):
    """A table of its keys, less those that it has just as `besides` has them."""
    rows = ["| Key | Default | Meaning |", "|---|---|---|"]
    for key, field in spec.model_fields.items():
        inherited = key in besides.model_fields and besides.model_fields[key].description == field.description
        if field.description and not inherited:
            literals = [arg for arg in get_args(field.annotation) if isinstance(arg, str)]
            choices = f" One of {', '.join(f'`{choice}`' for choice in literals)}." if literals else ""
            rows.append(f"| `{key}` | {default_of(field)} | {field.description.replace('|', chr(92) + '|')}{choices} |")
    return "\n".join(rows)


def described(name, spec, besides):
    return f"### `{name}`\n\n{inspect.getdoc(spec)}\n\n{options(spec, besides)}"


def config_page():
    priors = ", ".join(
        f"`{name}({', '.join(keys)})`" if keys else f"`{name}`" for name, keys in distributions.ARGUMENTS.items()
    )
    return [
        "# Config reference",
        NOTICE,
        "The config is YAML 1.2, and an unknown key is an error. A number may be a fraction, such as `7/6`. Figures "
        "and tables are in [kinds.md](kinds.md). Editors that read the `yaml-language-server` comment check the file "
        "against `config.schema.json` as you type.",
        f"## Top level\n\n{options(Config)}",
        f"Each of the `sources` is a section of [the gallery](gallery.md), with a title or with:\n\n{options(Section)}",
        f"## Manuscript\n\n{inspect.getdoc(Manuscript)} See [manuscript.md](manuscript.md).\n\n{options(Manuscript)}",
        f"## Themes\n\n{inspect.getdoc(Theme)} See also [themes.md](themes.md).\n\n{options(Theme)}",
        f"## Data sets\n\n{inspect.getdoc(DataSet)} See also [data.md](data.md).\n\n{options(DataSet)}",
        f"### Simulated predictors\n\n{inspect.getdoc(DesignColumn)} See [simulation.md](simulation.md).",
        options(DesignColumn),
        f"## Distributions\n\n{priors}. `lower=` and `upper=` truncate any continuous one. `binomial` and `poisson` "
        "cannot be priors. Inside `{ }` or `[ ]`, put a distribution in quotes, or YAML splits it at the comma.",
        f"## Models\n\nEvery kind has these keys. See also [models.md](models.md).\n\n{options(Model, Listed)}",
        f"`sampler` has:\n\n{options(Sampler)}",
        f"`metropolis` has:\n\n{options(Metropolis)}",
        "A set under `derived` has one of the keys " + ", ".join(f"`{key}`" for key in SETS) + ". "
        "See also [quantities.md](quantities.md).",
        *(f"With `{key}`: {inspect.getdoc(spec)}\n\n{options(spec, spec.__base__)}" for key, spec in SETS.items()),
        f"All four take:\n\n{options(DerivedSet)}",
        f"The first three also take:\n\n{options(AveragedSet, DerivedSet)}",
        *(described(name, spec, Model) for name, spec in kinds_in(AnyModel).items()),
        f"Each step of a `hypotheses` model's `evidence` has one of these, and perhaps a label:\n\n{options(Evidence)}",
        f"## Studies\n\n{inspect.getdoc(Study)} See also [studies.md](studies.md).\n\n{options(Study, Listed)}",
        *(described(name, spec, Study) for name, spec in kinds_in(AnyStudy).items()),
        f"Each `goal` of a power study has one of these:\n\n{options(Goal)}",
        f"## Exercises\n\n{inspect.getdoc(Exercise)} See [exercises.md](exercises.md).\n\n{options(Exercise)}",
        f"A class list has these, and a data set's keys for its layout:\n\n{options(ClassList, Reading)}",
        f"## Captions and expectations\n\nModels, studies, figures and tables all take these.\n\n{options(Listed)}",
        f"`expect` is one of these, or a list:\n\n{options(Expectation)}",
        "A target's quantities, and its fingerprint, are listed under Config in the gallery. A caption quotes one as "
        "`{mode}` or, for a percentage, `{above:%}`, with the [digits that its draws support](draws.md#digits). "
        "A format such as `{mode:.2f}` overrides those.",
        "Write a `caption` that is true of any numbers, and put what these numbers show in a `remark`. It is pinned as "
        "an expectation is, and left out wherever a pinned expectation would not apply. Editing it frees it.",
        "An expectation always applies, unless it is tied to one version of its target. `bayesfig pin` ties each "
        "expectation to its target as it now is, and keeps the fingerprints in `config.lock`, beside the config; keep "
        "that file under version control. A `spec` key does the same for one expectation. A tied expectation shows as "
        "not applicable once the target, its model, its data or the interval changes; titles, labels, styles and the "
        "root seed do not count. Editing an expectation's `values` frees it from its pin. Pinning again keeps "
        "the pins that exist; to renew one, delete its entry from `config.lock` first.",
    ]


def examples():
    """The first shipped target of each section and kind, and its project's folder."""
    found = {}
    for folder in EXAMPLES:
        project = Project(validate(Document.of_file(str(ROOT / folder / "config.yaml")).values, folder))
        declared = {("figures", name): spec for name, spec in project.config.figures.items()}
        for (section, name), spec in (project.specs | declared).items():
            for part in spec.parts() if isinstance(spec, Exhibit) else ():
                found.setdefault((section, part.kind), (folder, name, part))
    return found


def kinds_page(pictures):
    page = [
        "# Figures and tables",
        NOTICE,
        "All take [`caption`, `source` and `expect`](config.md#captions-and-expectations), and:",
        options(Exhibit, Listed),
        f"Figures also take:\n\n{options(Figure, Exhibit)}",
    ]
    shipped = examples()
    for section, union in (("figures", AnyFigure), ("tables", AnyTable)):
        page.append(f"## {section.capitalize()}")
        for kind, spec in kinds_in(union).items():
            page.append(described(kind, spec, Figure))
            if (section, kind) not in shipped:
                continue
            folder, name, example = shipped[section, kind]
            written = without(example.written(), GALLERY_KEYS)
            written = {"kind": kind} | written | ({"file": Path(written["file"]).name} if "file" in written else {})
            snippet = yaml.safe_dump(
                {name: written}, sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
            )
            page.append(f"```yaml\n{snippet}```")
            if kind != "workflow":
                pictures[f"images/{section[:-1]}_{kind}.png"] = ROOT / folder / "results" / section / f"{name}.png"
                page.append(f"![An example of the {kind} {section[:-1]}]({list(pictures)[-1]})")
    return page


def guide_pictures():
    """The built file of each picture that a guide shows, by the picture's path in docs/."""
    pictures = {}
    for guide in sorted(ROOT.glob("docs/**/*.md")):
        for path, example, file in GUIDE_PICTURE.findall(guide.read_text()):
            results = ROOT / "examples" / example / "results"
            pictures[path] = results / "figures" / file
            if (results / "tables" / file).exists():
                pictures[path] = results / "tables" / file
    return pictures


def copy_picture(source, destination, dpi=PICTURE_DPI):
    picture = Image.open(source).convert("RGB")
    size = [round(side * dpi / picture.info["dpi"][0]) for side in picture.size]
    destination.parent.mkdir(exist_ok=True)
    picture.resize(size, Image.Resampling.LANCZOS).quantize(128).save(destination, optimize=True)


def main():
    os.chdir(ROOT)
    pictures = {}
    files = {
        "config.schema.json": schema_text(),
        "docs/config.md": "\n\n".join(config_page()) + "\n",
        "docs/kinds.md": "\n\n".join(kinds_page(pictures)) + "\n",
    }
    if "--check" in sys.argv:
        stale = [name for name, text in files.items() if Path(name).read_text() != text]
        stale += [name for name in pictures | guide_pictures() if not Path("docs", name).exists()]
        sys.exit(f"Out of date; run `make docs`: {', '.join(stale)}" if stale else 0)
    for name, text in files.items():
        Path(name).write_text(text)
    if "--pictures" not in sys.argv:
        return
    only = sys.argv[sys.argv.index("--pictures") + 1 :]
    for name, source in guide_pictures().items():
        if not only or Path(name).parent.name in only:
            copy_picture(source, Path("docs", name), GUIDE_DPI)
    if not only:
        for name, source in pictures.items():
            copy_picture(source, Path("docs", name))
        copy_picture(Path("results/figures/kruschke_2_5.png"), Path("docs/images/headline.png"), 200)


if __name__ == "__main__":
    main()
