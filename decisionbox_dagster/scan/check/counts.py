"""Check what is counted rather than compared: concentration, funnels, levels and notes."""

import math

import numpy as np

from decisionbox_dagster.scan import charts
from decisionbox_dagster.scan.charts import Scale
from decisionbox_dagster.scan.check.groups import levels_chart
from decisionbox_dagster.scan.check.measured import Checking, Measured
from decisionbox_dagster.scan.reading import floats
from decisionbox_dagster.scan.stats.gaps import interval, matters
from decisionbox_dagster.scan.wording import label, noun
from decisionbox_dagster.sql.claims import probes

# A share must be this many times an even one.
UNEVEN = 1.5


def check_largest(checking: Checking) -> Measured:
    claim, evidence = checking.claim, checking.evidence
    scale = Scale(f"share of {label(claim).removeprefix('number of ')}", True)
    if claim.top and claim.top >= 1:
        groups = [
            (f"Largest {evidence.n}", evidence.value, True),
            ("The rest", 1 - evidence.value, False),
        ]
    else:
        table = checking.read(probes.by_tenth(claim, checking.units()))
        tenths, totals = floats(table["tenth"]), floats(table["total"])
        groups = [
            (
                f"{tenth * 10:.0f}–{tenth * 10 + 10:.0f}%",
                total / totals.sum(),
                bool(tenth < (claim.top or 0) * 10),
            )
            for tenth, total in sorted(zip(tenths, totals, strict=True))
        ]
    chart = charts.bars(groups, scale, f"{noun(claim)}, largest first")
    return _uneven(checking, chart)


def check_share(checking: Checking) -> Measured:
    value = checking.evidence.value
    chart = levels_chart(checking, as_shares=True) or charts.bars(
        [("This group", value, True), ("The rest", 1 - value, False)],
        Scale(f"share of {label(checking.claim)}", True),
    )
    return _uneven(checking, chart)


def _uneven(checking: Checking, chart: charts.Chart) -> Measured:
    value, even = checking.evidence.value, checking.evidence.baseline or 0
    return Measured(matters(value, even, False, UNEVEN), abs(value - even) / 3, chart)


def check_funnel(checking: Checking) -> Measured:
    claim, evidence = checking.claim, checking.evidence
    row = checking.read(probes.by_step(claim, checking.units()))
    counts = [np.nan_to_num(floats(column))[0] for column in row.columns]
    reached = [counts[0], *counts[1::2]]
    groups = [
        (str(step), float(units), step == claim.measure.value)
        for step, units in zip(claim.measure.steps, reached, strict=True)
    ]
    measured = check_level(checking)
    measured.large = evidence.baseline is None or matters(evidence.value, evidence.baseline, True)
    measured.chart = charts.bars(groups, Scale(noun(claim), False))
    measured.stake, measured.excess = evidence.n * (1 - evidence.value) / reached[0] / 2, None
    return measured


def check_level(checking: Checking) -> Measured:
    """One figure, with nothing to compare it with."""
    claim, evidence = checking.claim, checking.evidence
    if not checking.binary:
        return Measured(True, 0.1, charts.bars([("All", evidence.value, True)], checking.scale))
    affected = evidence.value * evidence.n
    names = ("Affected", "Not affected") if claim.fault else ("Yes", "No")
    groups = [(names[0], affected, True), (names[1], evidence.n - affected, False)]
    error = math.sqrt(max(evidence.value * (1 - evidence.value), 0) / evidence.n)
    return Measured(
        large=affected > 0 or not claim.fault,
        stake=evidence.value / 2,
        chart=charts.bars(groups, Scale(noun(claim), False)),
        # A fault is counted on every row, so it has no margin.
        interval=None if claim.fault else interval(evidence.value, error, True),
        excess=affected if claim.fault else None,
    )
