"""Every number that a figure, a table or a CSV gives about one quantity comes from here."""

from bayesfig.stats.summaries.continuous import Exact, Gridded
from bayesfig.stats.summaries.discrete import Discrete
from bayesfig.stats.summaries.marginal import Marginal, Region
from bayesfig.stats.summaries.sample import Sample
from bayesfig.stats.summaries.sources import of_distribution, of_draws, smoothed

__all__ = ["Discrete", "Exact", "Gridded", "Marginal", "Region", "Sample", "of_distribution", "of_draws", "smoothed"]
