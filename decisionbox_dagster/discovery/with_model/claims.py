"""A model's claim, made ready to be measured."""

from datetime import date, timedelta

from decisionbox_dagster.agent.claims import MASKED, read_claim
from decisionbox_dagster.agent.masking import Masking
from decisionbox_dagster.model.analysis import Experiment, Exposure, Review, Together, Watchlist
from decisionbox_dagster.model.claim import Claim, Condition
from decisionbox_dagster.model.errors import one_line
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan.completion import complete
from decisionbox_dagster.scan.plan.layout import Layout
from decisionbox_dagster.sql.claims.evidence import evidence_query
from decisionbox_dagster.sql.claims.reach import ClaimError, Reach
from decisionbox_dagster.sql.fence import Fence, Refused

# What code that was written for well-formed claims raises on another.
MALFORMED = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)


def usable_claim(given: object, schema: Schema, fence: Fence, masking: Masking) -> Claim:
    """Raises ClaimError, in words that tell a model what to mend."""
    try:
        claim = read_claim(given, schema, fence, masking)
        if claim.analysis:
            _prepare_analysis(claim, schema)
        sql = fence.render(evidence_query(complete(claim, schema), schema, fence.dialect))
        holds_own_sql = claim.source or claim.measure.expression
        if masking.reads_excluded(sql) or (holds_own_sql and masking.trace(sql).masked):
            raise ClaimError(MASKED)
    except (ClaimError, Refused) as error:
        raise ClaimError(str(error)) from None
    except MALFORMED as error:
        raise ClaimError(f"Its fields do not fit together ({one_line(error)[:200]}).") from None
    return claim


def _prepare_analysis(claim: Claim, schema: Schema) -> None:
    """What the scan would know of the table is not left to a model."""
    plan, layout = claim.analysis, Layout(Reach(claim, schema).base, schema)
    entity = layout.entity.ref if layout.entity else None
    if isinstance(plan, Together | Experiment):
        if len(claim.segment) != 1 or claim.window or not (claim.grain or plan.type != "together"):
            raise ClaimError("It needs one condition as its segment; `together` needs a grain too.")
        claim.cluster = entity if entity != claim.grain else None
    elif claim.segment:
        raise ClaimError("This analysis takes no segment. Narrow it with `where`.")
    if isinstance(plan, Experiment):
        arm = claim.segment[0]
        arms = {"column": arm.column, "op": "in", "value": [plan.control, arm.value]}
        claim.where.append(Condition.model_validate(arms))
    if isinstance(plan, Exposure | Review | Watchlist):
        if not layout.until:
            raise ClaimError("This analysis needs a table with a time.")
        _set_dates(claim, layout.first_day, date.fromisoformat(layout.until[:10]))
    if isinstance(plan, Review):
        plan.entity = entity if layout.of_people else None
        plan.order, plan.outlet = (f.ref if f else None for f in (layout.grain, layout.outlet))


def _set_dates(claim: Claim, first: date, end: date) -> None:
    plan, window, since = claim.analysis, claim.window, first
    if isinstance(plan, Review):
        if not (window and window.start and claim.kind == "change" and claim.measure.is_total):
            raise ClaimError("A review is a change in a sum or a count, from a window's start.")
        start = date.fromisoformat(window.start[:10])
        end = min(end, date.fromisoformat((window.end or str(end))[:10]))
        since, window.end, claim.until = start - (end - start), None, str(end)
    elif isinstance(plan, Watchlist):
        if plan.rule == "quiet":
            return
        since, claim.until = end - timedelta(2 * (claim.measure.horizon or 0)), str(end)
    if not first <= since < end:
        raise ClaimError("The data does not cover both of the periods that it compares.")
    claim.since = str(since)
