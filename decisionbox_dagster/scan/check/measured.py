"""What checking a claim needs, and what it gives."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from sqlglot import exp

from decisionbox_dagster.model.claim import Claim, Evidence, Listing
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan.charts import Chart, Scale
from decisionbox_dagster.scan.plan.layout import Layout
from decisionbox_dagster.scan.reading import floats, scalar
from decisionbox_dagster.scan.stats.sums import Sums
from decisionbox_dagster.scan.wording import label
from decisionbox_dagster.sql.claims.probes import CLUSTER_BUCKETS
from decisionbox_dagster.sql.claims.reach import ClaimError
from decisionbox_dagster.sql.claims.units import Units
from decisionbox_dagster.sql.fence import Fence, Result

MAX_GROUPS = 60_000
MAX_LISTED = 500


@dataclass
class Measured:
    # Whether the effect is large enough to be worth a reader's time.
    large: bool
    # The share of the measure's total that it comes to.
    stake: float
    chart: Chart | None = None
    # None for a plain count, to which no test applies.
    p: float | None = None
    interval: tuple[float, float] | None = None
    error: float | None = None
    excess: float | None = None
    days: int | None = None
    # More to say: `details` go on the description, `caveats` beside it.
    details: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    listing: Listing | None = None
    # True, but no finding.
    background: bool = False


@dataclass(frozen=True)
class Checking:
    fence: Fence
    schema: Schema
    claim: Claim
    evidence: Evidence

    @property
    def binary(self) -> bool:
        return self.claim.measure.agg == "rate"

    @property
    def scale(self) -> Scale:
        typical = max(abs(self.evidence.value), abs(self.evidence.baseline or 0))
        return Scale.of(self.claim.measure, label(self.claim), typical)

    def units(self) -> Units:
        return Units(self.claim, self.schema, self.fence.dialect)

    @property
    def subject(self) -> tuple[Claim, Schema, str]:
        """What an analysis's queries are made from."""
        return self.claim, self.schema, self.fence.dialect

    @property
    def layout(self) -> Layout:
        return Layout(self.units().reach.base, self.schema)

    def read(self, query: exp.Query) -> pa.Table:
        return self._whole(query).table

    def cite(self, query: exp.Query) -> pa.Table:
        """Read figures that the description will state, and keep their SQL for the reader."""
        result = self._whole(query)
        self.evidence.more_sql.append(result.sql)
        return result.table

    def listing(self, query: exp.Query) -> Listing:
        result = self.fence.query(query, max_rows=MAX_LISTED)
        rows = [
            [None if cell is None else scalar(cell) for cell in row.values()]
            for row in result.table.to_pylist()
        ]
        columns = result.table.column_names
        return Listing(sql=result.sql, columns=columns, rows=rows, truncated=result.truncated)

    def _whole(self, query: exp.Query) -> Result:
        result = self.fence.query(query, max_rows=MAX_GROUPS)
        if result.truncated:
            raise ClaimError(f"Checking it would take more than {MAX_GROUPS:,} groups.")
        return result


def sums_in(table: pa.Table) -> Sums:
    """One group for each row of a `sums_by` query."""

    def column(name: str, otherwise: str) -> np.ndarray:
        found = name if f"sum_{name}" in table.column_names else otherwise
        return np.nan_to_num(floats(table[f"sum_{found}"]))

    pairs = (("n", "n"), ("y", "y"), ("w", "n"), ("yy", "yy"), ("yw", "y"), ("ww", "n"))
    return Sums(np.array([column(*pair) for pair in pairs]).reshape(6, -1))


def sides_in(table: pa.Table) -> tuple[Sums, Sums]:
    """Side 1 and side 0 of a `by_cluster` query. Group 0 holds the units in no cluster."""
    sums, side = sums_in(table), floats(table["side"])
    clusters = np.zeros(len(side), np.intp)
    if "cluster" in table.column_names:
        clusters = np.nan_to_num(floats(table["cluster"]) + 1).astype(np.intp)
    inside, outside = (
        sums[side == value].regroup(clusters[side == value], CLUSTER_BUCKETS + 1)
        for value in (1, 0)
    )
    return inside, outside
