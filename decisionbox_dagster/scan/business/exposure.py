"""Whether those who were exposed for a range of dates changed, or had differed all along."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from decisionbox_dagster.model.analysis import Exposure
from decisionbox_dagster.model.claim import Claim, Evidence, Measure
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan import charts, words
from decisionbox_dagster.scan.check.measured import Checking, Measured
from decisionbox_dagster.scan.find.leads import Leads, claim_in
from decisionbox_dagster.scan.frame import MAX_ROWS
from decisionbox_dagster.scan.phrases import growth, number
from decisionbox_dagster.scan.plan.layout import MANY_VALUES, Field, Layout
from decisionbox_dagster.scan.plan.subjects import Subject
from decisionbox_dagster.scan.plan.targets import ANY_FLAG, LIKELY_OUTCOME
from decisionbox_dagster.scan.profile.matches import MAX_TABLES, shared_keys
from decisionbox_dagster.scan.reading import Reader, floats
from decisionbox_dagster.scan.stats.gaps import MIN_MEAN_FACTOR, interval, matters
from decisionbox_dagster.scan.stats.jackknife import Estimate, jackknife
from decisionbox_dagster.scan.stats.sums import Floats, quotient
from decisionbox_dagster.scan.wording import label
from decisionbox_dagster.sql.claims import exposure

MIN_LIFT = 1.05
_SUMS = ("members", "weeks", "earlier", "later")


def exposures(rows: Subject, schema: Schema) -> Iterator[Claim]:
    """One for each table that lists the entities, or the items, of these rows with dates."""
    layout = rows.layout
    stake = layout.stake or Measure(agg="count", label=f"number of {rows.scope.noun}")
    for table in schema.tables[:MAX_TABLES]:
        keys = {
            layout.fields[f"{layout.table.name}.{own}"]: f"{table.name}.{its}"
            for own, its in shared_keys(layout.table, table).items()
        }
        many = [k for k in keys if k.profile.distinct >= MANY_VALUES and k is not layout.grain]
        if table.name in layout.reach.tables and table.name not in layout.reach.matched:
            continue
        if many and table.rows and (dates := _dates(Layout(table, schema))):
            key = layout.entity if layout.entity in many else many[0]
            assert key
            start, end = dates
            yield claim_in(
                rows,
                "segment",
                Measure(agg="mean", columns=stake.columns, label=f"weekly {stake.label}"),
                True,
                grain=key.ref,
                noun=layout.things(key),
                since=str(layout.first_day),
                analysis=Exposure(
                    table=table.qualified, entity=keys[key], start=start.ref, end=end and end.ref
                ),
            )


def _dates(listed: Layout) -> tuple[Field, Field | None] | None:
    """A table with an amount or a time of its own is a response, unless it is named as an offer."""
    is_offer = words.is_offer(listed.table.name)
    times = listed.own("time") or [
        time for time in listed.with_role("time") if len(time.via) == 1 and not time.table.links
    ]
    times = [time for time in times if not words.hints(time.name, words.AUDIT)]
    for start in times if is_offer or not listed.stake else []:
        for end in times:
            follows = end.alias == start.alias and start.name in end.profile.follows
            if follows and (is_offer or words.hints(end.name, words.END)):
                return start, end
    return (times[0], None) if is_offer and times else None


class _Weekly(NamedTuple):
    """Amounts for each entity and week."""

    earlier: float
    later: float
    others_earlier: float
    others_later: float
    members: float

    @classmethod
    def of(cls, sums: Floats) -> "_Weekly":
        """From sums by range, side and `_SUMS`. As in the evidence SQL."""
        others, exposed = sums[sums[:, 0, 0] >= exposure.MIN_MEMBERS].transpose(1, 2, 0)
        matched = others[2:] @ quotient(exposed[0], others[0])
        weekly = np.append(exposed[2:].sum(axis=1), matched) / exposed[1].sum()
        return cls(weekly[0], weekly[1], weekly[2], weekly[3], exposed[0].sum())

    def sides(self, compares: str) -> tuple[float, float]:
        if compares == "lift":
            return self.later, self.earlier * self.others_later / self.others_earlier
        return self.earlier, self.others_earlier


@dataclass(frozen=True)
class _Comparison:
    buckets: Floats

    @classmethod
    def of(cls, table: pa.Table) -> "_Comparison":
        buckets = np.zeros((exposure.BUCKETS, exposure.MAX_RANGES + 1, 2, len(_SUMS)))
        at = tuple(floats(table[name]).astype(np.intp) for name in ("bucket", "place", "exposed"))
        buckets[at] = np.column_stack([floats(table[name]) for name in _SUMS])
        return cls(buckets)

    @property
    def weekly(self) -> _Weekly:
        with np.errstate(all="ignore"):
            return _Weekly.of(self.buckets.sum(axis=0))

    def gap(self, compares: str) -> Estimate:
        return jackknife(self.buckets, lambda sums: np.subtract(*_Weekly.of(sums).sides(compares)))

    @property
    def differed(self) -> bool:
        large = matters(*self.weekly.sides("head start"), False)
        return large and self.gap("head start").p < 0.01

    @property
    def regresses(self) -> bool:
        """A move towards the others is what being picked for an extreme gives by itself."""
        return self.differed and self.gap("lift").value * self.gap("head start").value < 0


def search_exposure(reader: Reader, schema: Schema, claim: Claim, leads: Leads) -> None:
    events, plan = schema.table(claim.table), claim.analysis
    assert events
    assert isinstance(plan, Exposure)
    share = min(4 * MAX_ROWS / (events.rows or 1), 1.0)
    query = exposure.by_bucket(claim, schema, reader.dialect, share)
    found = _Comparison.of(reader.read(query, 10_000).table)
    weekly = found.weekly
    if not (weekly.earlier > 0 and weekly.others_earlier > 0):
        return
    search = leads.search(2 * LIKELY_OUTCOME, 2)
    lifted = matters(*weekly.sides("lift"), False, MIN_LIFT) and search.passes(found.gap("lift").p)
    plan.compares = "lift" if lifted and not found.regresses else "head start"
    if plan.compares == "lift" or found.differed:
        value, baseline = weekly.sides(plan.compares)
        claim.direction = "up" if value > baseline else "down"
        n = round(weekly.members / share)
        is_news = plan.compares == "lift" or words.hints(plan.entity, words.PERSON)
        leads.add(
            claim,
            Evidence(value=value, baseline=baseline, n=n, sample_share=share),
            interest=LIKELY_OUTCOME if is_news else ANY_FLAG,
            stake=0.15,
            good="up" if plan.compares == "lift" and claim.measure.columns else None,
            tested=(found.gap(plan.compares).p, search),
        )


def check_exposure(checking: Checking) -> Measured:
    claim, evidence, plan = checking.claim, checking.evidence, checking.claim.analysis
    assert isinstance(plan, Exposure)
    found = _Comparison.of(checking.cite(exposure.by_bucket(*checking.subject)))
    weekly, gap, is_lift = found.weekly, found.gap(plan.compares), plan.compares == "lift"
    own = jackknife(found.buckets, lambda sums: _Weekly.of(sums).sides(plan.compares)[0])
    names = ("Exposed, before", "Exposed, during", "Others, before", "Others, during")
    groups = [(name, weekly[at], at < 2) for at, name in enumerate(names)]
    large = matters(
        evidence.value, evidence.baseline or 0, False, MIN_LIFT if is_lift else MIN_MEAN_FACTOR
    )
    measured = Measured(
        large=large and not (is_lift and found.regresses),
        stake=0.15,
        chart=charts.bars(groups, charts.Scale(label(claim), False)),
        p=gap.p,
        interval=interval(evidence.value, own.error, False),
        error=gap.error,
    )
    measured.details.append(
        f"They went from {number(weekly.earlier)} before to {number(weekly.later)} during it "
        f"({growth(weekly.later, weekly.earlier)}), and the others from "
        f"{number(weekly.others_earlier)} to {number(weekly.others_later)} "
        f"({growth(weekly.others_later, weekly.others_earlier)})."
    )
    if not is_lift:
        measured.details.append("So the gap to the others during it is no measure of an effect.")
    elif found.differed:
        measured.caveats.append("The groups already differed, so they may not have moved alike.")
    return measured
