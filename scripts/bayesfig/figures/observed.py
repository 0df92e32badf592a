"""How observed rows are marked, in any figure that draws them beside a fit."""

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.models.regression.observations import LEFT, RIGHT
from bayesfig.text.language import N_

# By side, a marker that points to where the real value lies, and its entry in a legend.
CENSORED_MARKS = {RIGHT: ("^", N_("censored: truly higher")), LEFT: ("v", N_("censored: truly lower"))}
BINARY_JITTER = 0.06  # Without it, all the rows would lie on two lines.


def jittered_outwards(y: Array, rng: Generator) -> Array:
    """Return zeros and ones, which are (row,), each moved a little away from the probabilities between them."""
    return y + np.sign(y - 0.5) * rng.uniform(0, BINARY_JITTER, len(y))
