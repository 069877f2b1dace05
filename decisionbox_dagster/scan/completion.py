"""Fill in what a claim may leave unsaid, so that anyone's claim is measured as the scan's are."""

from decisionbox_dagster.model.claim import Claim, Condition, Join
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan.plan.layout import Layout, until
from decisionbox_dagster.sql.claims.reach import ClaimError, Reach


def complete(claim: Claim, schema: Schema) -> Claim:
    """Its joins, the period that the data covers, and which rows are not independent."""
    claim = claim.model_copy(deep=True)
    reach = Reach(claim, schema)
    if claim.measure.agg == "distinct" and not claim.grain and claim.measure.columns:
        claim.grain = claim.measure.columns[0]
    if claim.kind in ("change", "spike", "trend") and not claim.window:
        raise ClaimError(f"A {claim.kind} needs a window.")
    if claim.window and not claim.over_time:
        ends = ((">=", claim.window.start), ("<", claim.window.end))
        bounds = [
            Condition.model_validate({"column": claim.window.column, "op": op, "value": end})
            for op, end in ends
            if end
        ]
        claim.where += [bound for bound in bounds if bound not in claim.where]
    layout = Layout(reach.base, schema) if claim.source is None else None
    if claim.window:
        claim.clock = claim.window.column
    elif layout and layout.clock and not claim.clock:
        claim.clock = layout.clock.ref
    clock = reach.profile(claim.clock) if claim.clock else None
    if clock and clock.role == "time":
        # The first and the last day of a volume are seldom whole.
        trimmed = claim.over_time and claim.measure.is_total
        claim.until = claim.until or (str(clock.high)[:10] if trimmed else until(clock))
        claim.since = claim.since or (str(clock.low)[:10] if claim.over_time else None)
    compares_units = not claim.measure.is_total if claim.over_time else claim.segment
    if layout and compares_units and not (claim.cluster or claim.analysis):
        claim.cluster = _cluster(claim, reach, layout)
    claim.joins = joins_of(claim, reach)
    return claim


def _cluster(claim: Claim, reach: Reach, layout: Layout) -> str | None:
    fields = [layout.fields.get(".".join(reach.split(c.column))) for c in claim.segment]
    clusters = [layout.cluster_for(field) if field else layout.entity for field in fields]
    clusters = clusters or [layout.entity]
    cluster = min(filter(None, clusters), key=lambda key: key.profile.distinct, default=None)
    grain = layout.fields.get(claim.grain or "")
    if cluster is None or cluster is grain or (grain and cluster.ref not in layout.fixed_by(grain)):
        return None
    return cluster.ref


def joins_of(claim: Claim, reach: Reach) -> list[Join]:
    conditions = [*claim.segment, *claim.where, *claim.measure.only]
    refs = [*claim.measure.columns, *claim.measure.over, *(c.column for c in conditions)]
    refs += filter(None, [claim.grain, claim.clock, claim.cluster, claim.breakdown])
    refs += filter(None, [claim.measure.weight, *claim.measure.less])
    return reach.joins_to(refs)
