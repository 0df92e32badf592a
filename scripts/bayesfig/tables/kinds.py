"""Every kind of table."""

from typing import Annotated

from pydantic import Field

from bayesfig.tables.comparison import Comparison
from bayesfig.tables.evidence import EvidenceTable
from bayesfig.tables.hypotheses import HypothesesTable
from bayesfig.tables.listings import Counts, DataTable
from bayesfig.tables.loo import Loo
from bayesfig.tables.power import PowerTable
from bayesfig.tables.sensitivity import SensitivityTable
from bayesfig.tables.studies import CalibrationTable, SweepTable
from bayesfig.tables.summary import Summary

TableKinds = (
    Summary
    | Comparison
    | Loo
    | EvidenceTable
    | SensitivityTable
    | HypothesesTable
    | Counts
    | DataTable
    | SweepTable
    | CalibrationTable
    | PowerTable
)
AnyTable = Annotated[TableKinds, Field(discriminator="kind")]
