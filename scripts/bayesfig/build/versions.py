"""The versions of everything that can change a result."""

import platform
from functools import cache
from importlib.metadata import version

LIBRARIES = (
    "bayesfig arviz-stats autograd babel beautifulsoup4 emcee fonttools formulaic h5netcdf h5py jinja2 markdown-it-py "
    "matplotlib numpy pandas pillow pyarrow pylatexenc pyreadstat python-calamine python-docx scipy seaborn"
)


@cache
def versions() -> dict[str, str]:
    """Return the versions of Python, of bayesfig and of those libraries, by name."""
    libraries = {name: version(name) for name in LIBRARIES.split()}
    return libraries | {"python": platform.python_version()}
