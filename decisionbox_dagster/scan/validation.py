"""Measure a claim on all rows, in the warehouse, and give the verdict."""

import math
from collections.abc import Callable
from datetime import date

from decisionbox_dagster.model.analysis import Experiment, Review, Watchlist
from decisionbox_dagster.model.claim import Claim, Evidence
from decisionbox_dagster.model.insight import Insight, Validation, Verdict
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan import phrases
from decisionbox_dagster.scan.business.experiments import check_experiment
from decisionbox_dagster.scan.business.exposure import check_exposure
from decisionbox_dagster.scan.business.panel import check_panel
from decisionbox_dagster.scan.business.ratios import check_ratio
from decisionbox_dagster.scan.business.review import check_review
from decisionbox_dagster.scan.business.watchlists import check_watchlist
from decisionbox_dagster.scan.check import counts
from decisionbox_dagster.scan.check.groups import check_segment
from decisionbox_dagster.scan.check.measured import Checking, Measured
from decisionbox_dagster.scan.check.time import check_change
from decisionbox_dagster.scan.completion import complete
from decisionbox_dagster.scan.ranking import score, severity
from decisionbox_dagster.scan.reading import TABLE_FAULTS
from decisionbox_dagster.scan.wording import counted_noun, describe, headline, target_segment
from decisionbox_dagster.sql.claims.evidence import evidence_query
from decisionbox_dagster.sql.claims.reach import ClaimError, Reach
from decisionbox_dagster.sql.fence import Fence

FALSE_DISCOVERIES = 0.05
# A stated figure may be off by this much and still be confirmed.
TOLERANCE = 0.2
MAX_QUERIES = 5

_ANALYSES: dict[str, Callable[[Checking], Measured]] = {
    "experiment": check_experiment,
    "exposure": check_exposure,
    "panel": check_panel,
    "review": check_review,
    "together": check_segment,
    "watchlist": check_watchlist,
}


class Unmeasurable(Exception):
    """The claim compiles, but one of its sides has no rows."""


def measure(fence: Fence, schema: Schema, claim: Claim) -> tuple[Claim, Evidence, Measured]:
    """The claim with what it left unsaid filled in, its figures, and its test."""
    claim = complete(claim, schema)
    result = fence.query(evidence_query(claim, schema, fence.dialect), max_rows=1)
    value, baseline, n = (column[0].as_py() for column in result.table.columns)
    compares = claim.over_time or claim.segment or claim.top or claim.analysis
    if not _is_number(value) or (compares and not _is_number(baseline)):
        raise Unmeasurable
    evidence = Evidence(sql=result.sql, value=value, baseline=baseline, n=n)
    if isinstance(claim.analysis, Review | Watchlist | Experiment):
        # These ask a question and assert no direction.
        claim.direction = "up" if value > baseline else "down"
    measured = _check(Checking(fence, schema, claim, evidence))
    evidence.chart, evidence.interval = measured.chart, measured.interval
    evidence.standard_error = measured.error if _is_number(measured.error) else None
    evidence.excess, evidence.days = measured.excess, measured.days or _days(claim, schema)
    evidence.caveats, evidence.listing = measured.caveats, measured.listing
    return claim, evidence, measured


def _is_number(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def _check(checking: Checking) -> Measured:
    claim = checking.claim
    if claim.analysis:
        return _ANALYSES[claim.analysis.type](checking)
    if claim.over_time:
        return check_change(checking)
    if claim.top:
        return counts.check_largest(checking)
    if claim.measure.is_total:
        return counts.check_share(checking)
    if claim.segment:
        return check_segment(checking)
    if claim.measure.agg == "ratio":
        return check_ratio(checking)
    return counts.check_funnel(checking) if claim.kind == "funnel" else counts.check_level(checking)


def _days(claim: Claim, schema: Schema) -> int | None:
    """How long the data runs; None where a gap is a state and does not accrue."""
    clock = Reach(claim, schema).profile(claim.clock) if claim.clock else None
    if clock is None or not claim.until or claim.measure.gather == "went_quiet":
        return None
    first, last = (
        date.fromisoformat(str(end)[:10]) for end in (claim.since or clock.low, claim.until)
    )
    return max((last - first).days, 1)


def validate(fence: Fence, schema: Schema, insight: Insight) -> Insight:
    """A copy with its verdict, worded anew from what was measured."""
    insight = insight.model_copy(deep=True)
    stated, stated_count = insight.evidence, insight.affected_count or None
    if insight.claim is None:
        insight.validation = Validation(
            status="unverified", reasoning="It has no claim to measure."
        )
        return insight
    try:
        claim, evidence, measured = measure(fence, schema, insight.claim)
    except Unmeasurable:
        reasoning = "The warehouse has no rows on one side of the comparison."
        insight.validation = Validation(status="rejected", reasoning=reasoning)
        return insight
    except (ClaimError, *TABLE_FAULTS) as error:
        insight.validation = Validation(status="error", reasoning=str(error))
        return insight
    if measured.p is not None:
        evidence.q_value = min(measured.p * insight.comparisons, 1.0)
    if isinstance(claim.analysis, Experiment):
        measured.background = (evidence.q_value or 0) > FALSE_DISCOVERIES
    insight.background = measured.background
    evidence.explained_by = stated.explained_by if stated else []
    evidence.caveats = _caveats(claim, evidence) + evidence.caveats
    if not _can_be_acted_on(claim, insight):
        evidence.excess = None
    status, reasoning = _verdict(claim, evidence, measured, stated, insight.comparisons)
    insight.validation = Validation(
        status=status,
        reasoning=reasoning,
        verified_count=evidence.n,
        original_count=stated_count,
        query=evidence.sql,
        unseen_rows=stated.sample_share < 1 if stated and insight.found_by == "scan" else None,
    )
    insight.claim, insight.evidence, insight.affected_count = claim, evidence, evidence.n
    insight.confidence = 0.0 if status == "rejected" else min(1 - (evidence.q_value or 0), 0.99)
    insight.name, insight.target_segment = headline(claim, evidence), target_segment(claim)
    insight.description = " ".join([describe(claim, evidence), *measured.details])
    if insight.found_by != "scan" or not insight.risk_score:
        insight.risk_score = score(insight.interest, measured.stake)
    insight.severity = severity(insight)
    return insight


def _can_be_acted_on(claim: Claim, insight: Insight) -> bool:
    """Nobody can make one kind of customer spend like another, but a cost can be cut."""
    is_size = claim.measure.agg == "mean" and claim.measure.unit != "days"
    return claim.over_time or not (claim.measure.only or (is_size and insight.good != "down"))


def _caveats(claim: Claim, evidence: Evidence) -> list[str]:
    caveats = []
    if evidence.explained_by:
        columns = " and ".join(phrases.column(ref, claim) for ref in evidence.explained_by)
        caveats.append(f"Most of this gap goes away within groups of the same {columns}.")
    # An experiment's sentence already names its two arms.
    where = claim.where[:-1] if isinstance(claim.analysis, Experiment) else claim.where
    if where and claim.fault != "orphan":
        caveats.append(f"Counts only rows where {phrases.conditions(where, claim)}.")
    return caveats


def _verdict(
    claim: Claim,
    evidence: Evidence,
    measured: Measured,
    stated: Evidence | None,
    comparisons: float,
) -> tuple[Verdict, str]:
    counted = f"Measured on all rows (it is about {phrases.count(evidence.n, counted_noun(claim))})"
    if measured.background:
        return "confirmed", f"{counted}: nothing stands out."
    if evidence.baseline is not None and (evidence.value > evidence.baseline) != (
        claim.direction == "up"
    ):
        return "rejected", f"{counted}, the gap goes the other way."
    if not measured.large:
        return "rejected", f"{counted}, the effect is too small to matter."
    allowing = (
        f"allowing for {comparisons:,.0f} comparisons" if comparisons >= 2 else "tested alone"
    )
    if evidence.q_value is not None and evidence.q_value > FALSE_DISCOVERIES:
        return "rejected", f"{counted}, chance could explain the gap, {allowing}."
    holds = "it is a plain count, which needs no test"
    if evidence.q_value is not None:
        holds = f"the gap is beyond chance, {allowing}"
    # A count that was scaled up from a sample was never stated to anyone.
    sampled = stated is not None and stated.sample_share < 1
    names = (
        ("value", "baseline", "n") if stated and stated.n and not sampled else ("value", "baseline")
    )
    pairs = [(getattr(stated, name, None), getattr(evidence, name)) for name in names]
    if any(a is not None and b is not None and abs(a - b) > TOLERANCE * abs(b) for a, b in pairs):
        return (
            "adjusted",
            f"{counted}: {holds}, but a figure was over 20% off and has been corrected.",
        )
    return "confirmed", f"{counted}: {holds}."
