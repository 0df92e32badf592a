"""Every kind of table. A new kind needs one line here, and the manual follows this order."""

from typing import Annotated

from bayesfig.core.kinds import Kinds
from bayesfig.tables.base import TableExhibit

KINDS = {
    "summary": "bayesfig.tables.summary:Summary",
    "comparison": "bayesfig.tables.comparison:Comparison",
    "loo": "bayesfig.tables.loo:Loo",
    "evidence": "bayesfig.tables.evidence:EvidenceTable",
    "sensitivity": "bayesfig.tables.sensitivity:SensitivityTable",
    "hypotheses": "bayesfig.tables.hypotheses:HypothesesTable",
    "counts": "bayesfig.tables.listings:Counts",
    "data": "bayesfig.tables.listings:DataTable",
    "sweep": "bayesfig.tables.studies:SweepTable",
    "calibration": "bayesfig.tables.studies:CalibrationTable",
    "power": "bayesfig.tables.power:PowerTable",
}
AnyTable = Annotated[TableExhibit, Kinds(KINDS)]
