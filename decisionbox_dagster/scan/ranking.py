"""Best first: by what is at stake in a measure that matters, with variety."""

import math
from collections import Counter

from decisionbox_dagster.model.analysis import Review
from decisionbox_dagster.model.insight import Insight, Severity

# Each further finding on one measure, or of one kind, counts for this much less.
SAME_MEASURE = 0.8
SAME_SEGMENT = 0.85
SAME_KIND = 0.97
# A gap that another column accounts for is context, and so is a figure that nobody checked.
EXPLAINED = 0.5
UNVERIFIED = 0.4


def score(interest: float, stake: float) -> float:
    """From 0 to 1. `stake` is the share of the measure's total that the finding comes to."""
    return min(interest / 4, 1.0) * (0.25 + 0.75 * min(math.sqrt(2 * stake), 1.0))


def severity(insight: Insight) -> Severity:
    """Good news is never more than medium."""
    claim, risk = insight.claim, insight.risk_score
    if claim and (insight.good == claim.direction or claim.kind == "concentration"):
        return "medium" if risk >= 0.3 else "low"
    if risk >= 0.65 and insight.good:
        return "critical"
    return "high" if risk >= 0.42 else "medium" if risk >= 0.22 else "low"


def rank(insights: list[Insight]) -> list[Insight]:
    """The review of the period comes first, and what was rejected or not checked last."""
    failed = [i for i in insights if i.validation and i.validation.status in ("rejected", "error")]
    left = [insight for insight in insights if not any(insight is other for other in failed)]
    seen: Counter[tuple[str, str]] = Counter()
    ranked = []
    while left:
        best = max(left, key=lambda insight: _worth(insight, seen))
        left = [insight for insight in left if insight is not best]
        seen.update(list(_traits(best)))
        ranked.append(best)
    return ranked + sorted(failed, key=lambda insight: (not insight.survived, -insight.risk_score))


def _traits(insight: Insight) -> dict[tuple[str, str], float]:
    if (claim := insight.claim) is None:
        return {}
    measured = f"{claim.table} {claim.grain} {claim.measure.columns} {claim.over_time}"
    measured += f" {claim.analysis and claim.analysis.type} {claim.top} {claim.measure.only}"
    traits = {("measure", measured): SAME_MEASURE, ("kind", claim.kind): SAME_KIND}
    return traits | {("segment", condition.column): SAME_SEGMENT for condition in claim.segment}


def _worth(insight: Insight, seen: Counter[tuple[str, str]]) -> float:
    if insight.claim and isinstance(insight.claim.analysis, Review):
        return math.inf
    worth = insight.risk_score * math.prod(
        by ** seen[trait] for trait, by in _traits(insight).items()
    )
    if insight.evidence and insight.evidence.explained_by:
        worth *= EXPLAINED
    return worth * (
        UNVERIFIED if insight.validation and insight.validation.status == "unverified" else 1
    )
