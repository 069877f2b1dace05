"""Check a segment against the rest."""

import numpy as np
import pyarrow as pa

from decisionbox_dagster.model.analysis import Together
from decisionbox_dagster.model.schema import ColumnProfile
from decisionbox_dagster.scan import charts, phrases
from decisionbox_dagster.scan.charts import Chart
from decisionbox_dagster.scan.check.measured import Checking, Measured, sides_in, sums_in
from decisionbox_dagster.scan.frame import MIN_GROUP
from decisionbox_dagster.scan.reading import encode, floats, scalar
from decisionbox_dagster.scan.stats.gaps import Gap, gap, interval, matters
from decisionbox_dagster.scan.stats.sums import add_up, quotient
from decisionbox_dagster.scan.wording import segment_phrase
from decisionbox_dagster.sql.claims import probes
from decisionbox_providers.warehouse.base import ColumnType

MAX_BARS = 12
MAX_LEVELS = 3000


def check_segment(checking: Checking) -> Measured:
    claim, units, column = checking.claim, checking.units(), _charted_column(checking)
    # One pass serves the test and the chart, where that leaves few groups.
    both = column is not None and (not claim.cluster or column.distinct <= MAX_BARS)
    level = {"level": units.column(claim.segment[0].column)} if both else {}
    table = checking.read(probes.by_cluster(claim, units, **level))
    found, excess, total = compare_sides(checking, table)
    chart = levels_chart(checking, table=table if both else None)
    measured = Measured(
        large=matters(checking.evidence.value, found.baseline, checking.binary),
        stake=abs(excess) / total if total else 0.0,
        chart=chart or two_bars(checking, found.baseline),
        p=found.p,
        interval=interval(found.value, found.value_error, checking.binary),
        error=found.error,
        excess=excess,
    )
    if isinstance(checking.claim.analysis, Together):
        measured.excess = None
        measured.caveats.append("Part of the gap is that large orders hold more of everything.")
    elif any(checking.units().reach.is_match(c.column) for c in checking.claim.segment):
        measured.caveats.append("Those with and without such a row may have differed before it.")
    return measured


def compare_sides(checking: Checking, table: pa.Table | None = None) -> tuple[Gap, float, float]:
    """The gap, what it comes to, and the measure's total."""
    claim = checking.claim
    if table is None:
        table = checking.read(probes.by_cluster(claim, checking.units()))
    inside, outside = sides_in(table)
    found = gap(inside, outside, checking.binary)
    excess = (found.value - found.baseline) * float(inside.w.sum())
    return found, excess, float(np.abs(sums_in(table).y).sum())


def two_bars(checking: Checking, baseline: float, rest: str = "The rest") -> Chart:
    name = phrases.sentence(segment_phrase(checking.claim))
    groups = [(name, checking.evidence.value, True), (rest, baseline, False)]
    return charts.bars(groups, checking.scale)


def _charted_column(checking: Checking) -> ColumnProfile | None:
    claim = checking.claim
    profile = checking.units().reach.profile(claim.segment[0].column)
    if len(claim.segment) > 1 or profile is None or profile.role not in ("category", "reference"):
        return None
    if profile.distinct > MAX_LEVELS or profile.type == ColumnType.BOOLEAN or claim.analysis:
        return None
    return profile


def levels_chart(
    checking: Checking, as_shares: bool = False, table: pa.Table | None = None
) -> Chart | None:
    """The segment beside the column's other large values. `table` has their sums, if read."""
    claim, units = checking.claim, checking.units()
    if _charted_column(checking) is None:
        return None
    ref = claim.segment[0].column
    if table is None:
        side = probes.side(claim, units)
        table = checking.read(probes.sums_by(claim, units, side=side, level=units.column(ref)))
    codes, levels = encode(table["level"])
    names = [*levels.to_pylist(), None]
    sums = sums_in(table).regroup(codes, len(names))
    marked = add_up(codes, len(names), floats(table["side"]) == 1) > 0
    figures = sums.y / sums.y.sum() if as_shares else quotient(sums.y, sums.w)
    size = np.abs(sums.y) if as_shares else sums.n * (sums.n >= MIN_GROUP / 2)
    shown = [
        level
        for level in np.lexsort((-size, ~marked))[:MAX_BARS]
        if names[level] is not None and (size[level] or marked[level])
    ]
    groups = [
        (str(scalar(names[level])), float(figures[level]), bool(marked[level]))
        for level in sorted(shown, key=lambda level: -figures[level])
    ]
    scale = charts.Scale(f"share of {claim.measure.label}", True) if as_shares else checking.scale
    return charts.bars(groups, scale, phrases.column(ref, claim))
