"""Every kind of study. A new kind needs one line here, and the manual follows this order."""

from typing import Annotated

from bayesfig.core.kinds import Kinds
from bayesfig.studies.base import Study

KINDS = {
    "sweep": "bayesfig.studies.sweep:Sweep",
    "calibration": "bayesfig.studies.calibration:Calibration",
    "power": "bayesfig.studies.power:Power",
}
AnyStudy = Annotated[Study, Kinds(KINDS)]
