import numpy as np


def log_density(along, out, data):
    """Each flash lands at a Cauchy-distributed position. `along` and `out` are arrays, with one value a point."""
    offsets = data["position"][:, None] - along
    return np.log(out / (out**2 + offsets**2)).sum(axis=0)
