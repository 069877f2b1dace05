"""Whether items do better in the periods in which another table lists them, as on promotion."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from decisionbox_dagster.model.analysis import Mark, Panel
from decisionbox_dagster.model.claim import Claim, Evidence, Measure
from decisionbox_dagster.model.schema import Schema, TableProfile
from decisionbox_dagster.scan import charts, phrases, words
from decisionbox_dagster.scan.check.measured import Checking, Measured
from decisionbox_dagster.scan.find.leads import Leads, claim_in
from decisionbox_dagster.scan.frame import MAX_ROWS
from decisionbox_dagster.scan.plan.layout import Layout
from decisionbox_dagster.scan.plan.subjects import Subject
from decisionbox_dagster.scan.plan.targets import LIKELY_OUTCOME
from decisionbox_dagster.scan.profile.links import squashed
from decisionbox_dagster.scan.profile.matches import MAX_TABLES, shared_keys
from decisionbox_dagster.scan.reading import Reader, floats
from decisionbox_dagster.scan.stats.gaps import interval, matters
from decisionbox_dagster.scan.stats.jackknife import Estimate, jackknife
from decisionbox_dagster.scan.stats.sums import Floats
from decisionbox_dagster.scan.wording import label
from decisionbox_dagster.sql.claims import panel

MAX_MARKS = 2
MIN_PERIODS = 8
# A table that lists only the periods with rows was built from them.
STRUCTURE = 30
MIN_KIND = 100


def panels(rows: Subject, schema: Schema) -> Iterator[Claim]:
    layout = rows.layout
    counted = layout.stake or Measure(agg="count", label=f"number of {rows.scope.noun}")
    measure = Measure(agg="mean", columns=counted.columns, label=counted.label)
    if layout.quantity:
        measure.columns, measure.label = [layout.quantity.ref], words.readable(layout.quantity.name)
    for table in schema.tables[:MAX_TABLES]:
        if table is not layout.table and (plan := _plan(layout, table)):
            period = layout.fields[plan.period[0]]
            noun = "days" if period is layout.clock else words.periods_of(period.name)
            yield claim_in(rows, "segment", measure, True, analysis=plan, noun=noun)


def _plan(layout: Layout, table: TableProfile) -> Panel | None:
    """The table must list items by period, and not be a table of events itself."""
    bare = not (table.with_role("key", "amount") or words.hints(table.name, words.RESPONSE))
    if not (bare or words.is_offer(table.name)) or not (period := _period(layout, table)):
        return None
    keys = {
        layout.fields[f"{layout.table.name}.{own}"]: f"{table.name}.{its}"
        for own, its in shared_keys(layout.table, table).items()
    }
    if layout.grain in keys or (layout.of_people and layout.entity in keys):
        return None
    # The key with the most values comes first, since the sample and the test go by it.
    order = sorted(keys, key=lambda key: -key.profile.distinct)
    refs = {key.ref: keys[key] for key in order if key.ref != period[0]}
    return (
        Panel(table=table.qualified, keys=refs, period=period, marks=_marks(table))
        if refs
        else None
    )


def _period(layout: Layout, table: TableProfile) -> tuple[str, str] | None:
    """A week or the like that both tables have, or else the day."""
    assert layout.clock
    for own in layout.own("category", "reference", "amount"):
        if own.name in layout.clock.profile.fixes and own.profile.distinct >= MIN_PERIODS:
            for its in table.columns:
                if squashed(its.name) == squashed(own.name) and its.type == own.profile.type:
                    return own.ref, f"{table.name}.{its.name}"
    times = table.with_role("time")
    if len(times) == 1 and layout.days / 2 <= times[0].distinct <= 2 * layout.days:
        return layout.clock.ref, f"{table.name}.{times[0].name}"
    return None


def _marks(table: TableProfile) -> list[Mark]:
    marks = []
    for column in table.with_role("category", "flag"):
        nothing = [value for value in column.common if words.is_nothing(value)]
        if nothing and not isinstance(nothing[0], float):
            marks.append(Mark(column=f"{table.name}.{column.name}", none=nothing[0]))
    return marks[:MAX_MARKS]


def _buckets(table: pa.Table) -> Floats:
    """By bucket and kind: the periods, their amount, and what was to be expected."""
    buckets = np.zeros((panel.BUCKETS, 2**MAX_MARKS, 3))
    at = tuple(floats(table[name]).astype(np.intp) for name in ("bucket", "kind"))
    buckets[at] = np.column_stack([floats(table[n]) for n in ("periods", "amount", "expected")])
    return buckets


def _gap(buckets: Floats) -> Estimate:
    return jackknife(buckets.sum(axis=1), lambda sums: (sums[1] - sums[2]) / sums[0])


def search_panel(reader: Reader, schema: Schema, claim: Claim, leads: Leads) -> None:
    assert isinstance(claim.analysis, Panel)
    tables = filter(None, map(schema.table, (claim.table, claim.analysis.table)))
    share = min(4 * MAX_ROWS / max(table.rows or 1 for table in tables), 1.0)
    query = panel.by_bucket(claim, schema, reader.dialect, share)
    buckets = _buckets(reader.read(query, 10_000).table)
    periods, amount, expected = buckets.sum(axis=(0, 1))
    if not 0 < amount < STRUCTURE * expected:
        return
    search, p = leads.search(LIKELY_OUTCOME, 1), _gap(buckets).p
    if search.passes(p) and matters(amount, expected, False):
        claim.direction = "up" if amount > expected else "down"
        evidence = Evidence(
            value=amount / periods,
            baseline=expected / periods,
            n=round(periods / share),
            sample_share=share,
        )
        leads.add(
            claim, evidence, interest=LIKELY_OUTCOME, stake=0.2, good="up", tested=(p, search)
        )


def check_panel(checking: Checking) -> Measured:
    claim, evidence, plan = checking.claim, checking.evidence, checking.claim.analysis
    assert isinstance(plan, Panel)
    buckets = _buckets(checking.cite(panel.by_bucket(*checking.subject)))
    gap, own = _gap(buckets), jackknife(buckets.sum(axis=1), lambda sums: sums[1] / sums[0])
    names = [phrases.column(mark.column, claim) for mark in plan.marks]
    kinds = {1: f"a {names[0]} alone", 2: f"a {names[1]} alone", 3: "both"} if names[1:] else {}
    factors = {
        name: (amount, expected)
        for kind, name in kinds.items()
        for periods, amount, expected in [buckets[:, kind].sum(axis=0)]
        if periods >= MIN_KIND and expected > 0
    }
    shown = factors or {"a row": (evidence.value, evidence.baseline or 1)}
    groups = [(f"With {name}", a / b, True) for name, (a, b) in shown.items()]
    scale = charts.Scale(f"{label(claim)}, as a multiple of their own other {claim.noun}", False)
    said = ", ".join(f"{phrases.gap(a, b)} with {name}" for name, (a, b) in factors.items())
    return Measured(
        large=matters(evidence.value, evidence.baseline or 0, False),
        stake=0.2,
        chart=charts.bars([(f"Other {claim.noun}", 1.0, False), *groups], scale),
        p=gap.p,
        interval=interval(evidence.value, own.error, False),
        error=gap.error,
        details=[f"It is {said}."] if len(factors) > 1 else [],
        caveats=[
            f"Some of the gap may be taken from other {claim.noun} or other items, and an item "
            "that was not on offer all the time has a baseline that is too low."
        ],
    )
