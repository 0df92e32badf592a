"""Prior times likelihood in coordinates of the real line. Its integral is the model's evidence."""

from dataclasses import dataclass

from bayesfig.inference.target import Batched


@dataclass(frozen=True)
class Joint:
    """A log density that has every normalising constant and Jacobian, with the map to its coordinates."""

    log_density: Batched  # from (point, coordinate) to (point,)
    coordinates: Batched  # from the free parameters, as (point, parameter), to (point, coordinate)
