"""Check what is counted rather than compared: concentration, funnels, levels and notes."""

import math

import numpy as np

from decisionbox_dagster.scan import charts, phrases, words
from decisionbox_dagster.scan.charts import Scale
from decisionbox_dagster.scan.check.groups import levels_chart
from decisionbox_dagster.scan.check.measured import Checking, Measured
from decisionbox_dagster.scan.reading import floats
from decisionbox_dagster.scan.stats.gaps import interval, matters
from decisionbox_dagster.scan.stats.sums import add_up
from decisionbox_dagster.scan.wording import label, noun
from decisionbox_dagster.sql.claims import probes

# A share must be this many times an even one.
UNEVEN = 1.5
MOST = 0.5


def check_largest(checking: Checking) -> Measured:
    claim, evidence = checking.claim, checking.evidence
    groups = [
        (f"Largest {evidence.n}", evidence.value, True),
        ("The rest", 1 - evidence.value, False),
    ]
    details: list[str] = []
    if claim.top and claim.top < 1:
        groups, details = _tenths(checking, claim.top)
    scale = Scale(f"share of {label(claim).removeprefix('number of ')}", True)
    measured = _uneven(checking, charts.bars(groups, scale, f"{noun(claim)}, largest first"))
    measured.details = details
    measured.listing = checking.listing(probes.largest(claim, checking.units()))
    if claim.top == 1 and claim.segment:
        measured.large = evidence.value >= MOST
        key = checking.units().reach.profile(claim.grain or "")
        if key and not key.personal:
            measured.details = [f"It is {phrases.value(measured.listing.rows[0][0])}."]
    return measured


def _tenths(checking: Checking, top: float) -> tuple[list[tuple[str, float, bool]], list[str]]:
    """The chart's groups, and what sets the top apart."""
    claim, layout = checking.claim, checking.layout
    of_entities = layout.entity is not None and claim.grain == layout.entity.ref
    order = layout.grain if of_entities else None
    table = checking.cite(
        probes.by_hundredth(claim, checking.units(), order.ref if order else None)
    )
    part, total, size, orders = (floats(column) for column in table.columns)
    shares = add_up((part // 10).astype(np.intp), 10, total) / total.sum()
    groups = [
        (f"{tenth * 10}–{tenth * 10 + 10}%", float(share), tenth < top * 10)
        for tenth, share in enumerate(shares)
    ]
    details = []
    if size.sum() >= 500 and top > 0.01:
        details.append(f"The top 1% alone bring {total[part == 0].sum() / total.sum():.0%}.")
    if of_entities and claim.measure.agg == "sum":
        events = layout.things(order) if order else words.rows_of(layout.table.name)
        each = [
            f"{phrases.number(orders[side].sum() / size[side].sum())} {events} "
            f"of {phrases.number(total[side].sum() / orders[side].sum())}"
            for side in (part < top * 100, part >= top * 100)
        ]
        details.append(f"The top group averages {each[0]}, and the rest {each[1]}.")
    return groups, details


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
