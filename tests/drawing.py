"""Drawing a config's figures, and reading what they show."""

from bayesfig.text.labels import plain
from helpers import drawn_texts, page_of

QUICK = {"ess": 1000}


def draw(folder, figures, models=None, data=None, studies=None):
    """Return each figure's page by name. None may have text that is clipped, overlapping or tiny."""
    config = {"data": data or {}, "models": models or {}, "studies": studies or {}, "figures": figures}
    folder.build(config, ["fit", "densities", "shard"])
    project = folder.project()
    pages = {}
    for section, name in project.specs:
        if section == "figures":
            pages[name], faults = page_of(project, name)
            assert not faults, (name, faults)
    return pages


def data_set(**columns):
    """Return the `data` section of a config whose one data set, d, has these columns."""
    values = {name: getattr(column, "tolist", column.copy)() for name, column in columns.items()}
    return {"d": {"values": values}}


def regression(formula, **keys):
    """Return the `models` section of a config whose one model, m, is a quick regression on the data set d."""
    return {"m": {"kind": "regression", "data": "d", "formula": formula, "sampler": QUICK} | keys}


def texts(page):
    """Return every piece of text that a page shows."""
    return [plain(text.get_text()) for text in drawn_texts(page.figure)]


def wording(page):
    """Return all of a page's text on one line, however it was wrapped."""
    return " | ".join(texts(page)).replace("\n", " ")


def layer(page, name):
    """Return the rows of one layer of a figure's CSV."""
    plotted = page.plotted()
    return plotted[plotted["layer"] == name]


def bar_heights(ax):
    """Return the height of each bar of the first set that was drawn on these axes."""
    return [path.vertices[:, 1].max() for path in ax.collections[0].get_paths()]
