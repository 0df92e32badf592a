"""What an idle worker can do before it is given a job: the imports and first uses that every such job would make.

None of it can change a result, as a worker runs its jobs in any order.
"""

import io
import sys
from importlib import import_module
from typing import Any

from bayesfig.config.declaration import validate
from bayesfig.quantities.workspace import Workspace


def import_emcee() -> None:
    """Import emcee without scipy.stats, which takes longer to import than most models to fit.

    SciPy is optional to emcee. It serves only `KDEMove`, which no sampler here uses, and which a worker then lacks.
    """
    if "scipy.stats" in sys.modules:
        return
    sys.modules["scipy.stats"] = None  # type: ignore[assignment]  # This is Python's way to make an import fail.
    try:
        import_module("emcee")
    finally:
        del sys.modules["scipy.stats"]


def prepare(stage: str, spec: dict[str, Any] | None) -> None:
    """Get ready for the jobs of a stage, which is `fit`, `figure` or `gallery`. A fit's own spec may be known."""
    import_module(f"bayesfig.build.steps.{stage}")
    if stage == "fit":
        import_module("bayesfig.inference.sampling.ensemble")
        if spec:
            _bind_model(spec)
    elif stage == "figure":
        _draw_specimen()
    else:
        import_module("bayesfig.reports.gallery.page").compile_templates()


def _bind_model(spec: dict[str, Any]) -> None:
    """Read a fit's data and bind its model, both of which a workspace remembers."""
    config = validate(spec["config"])
    Workspace(config.seed, config.interval, config.data, dict(config.models), spec["files"]).model(spec["name"])


def _draw_specimen() -> None:
    """Have matplotlib load its fonts, its parser of maths and its writers."""
    from bayesfig.plotting import pages, theme

    with theme.applied("book"):
        figure = pages.blank((1, 1))
        figure.text(0, 0, "A $x$")
        for suffix in ("png", "pdf"):
            figure.savefig(io.BytesIO(), format=suffix)
