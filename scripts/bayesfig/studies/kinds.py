"""Every kind of study."""

from typing import Annotated

from pydantic import Field

from bayesfig.studies.calibration import Calibration
from bayesfig.studies.power import Power
from bayesfig.studies.sweep import Sweep

AnyStudy = Annotated[Sweep | Calibration | Power, Field(discriminator="kind")]
