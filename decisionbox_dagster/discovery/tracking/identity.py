"""Whether two runs have found the same thing."""

from datetime import date, timedelta

from decisionbox_dagster.model.analysis import Review
from decisionbox_dagster.model.claim import Claim, Condition
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.tracking import Tracked
from decisionbox_dagster.model.words import words
from decisionbox_dagster.reports.figures import is_share

# How far an estimated date, and a threshold as a share of itself, may move with new rows.
DATE_SLACK = timedelta(days=14)
THRESHOLD_SLACK = 0.25
_SHARED_WORDS = 0.7
# A wider group that moved by more than this, of the group's move, has news of its own.
_ECHO_OF_A_LEVEL = 0.75
_ECHO_OF_A_TOTAL = 1.5


def same_finding(one: Insight, other: Insight) -> bool:
    a, b = one.claim, other.claim
    if a is None or b is None:
        return a is b and _overlap(_wording(one), _wording(other)) >= _SHARED_WORDS
    # A review is given whichever way the total went, so a flat one turns by chance.
    either_way = isinstance(a.analysis, Review)
    if a.kind != b.kind or not same_subject(a, b) or not (either_way or same_way(a, b)):
        return False
    if a.analysis:
        # Its window moves on with the data.
        return start(a) < _end(b) and start(b) < _end(a)
    if a.kind == "trend" or not (a.over_time and b.over_time):
        return a.over_time == b.over_time
    if a.kind == "spike":
        return start(a) < _end(b) and start(b) < _end(a)
    return abs(start(a) - start(b)) <= DATE_SLACK


def retells(found: Insight, known: Tracked) -> bool:
    """Whether it describes, in another shape, days on which readers have had a report.

    A problem that began and was fixed looks to a later scan like a spike, a fall, and a segment
    that differs on average.
    """
    a, b = found.claim, known.insight.claim
    if a is None or b is None or known.reported_until is None or a.analysis:
        return False
    if not same_subject(a, b):
        regrouped = not known.closed and _regroups(a, b)
        return regrouped or (_echoes(found, known) and start(a) < known.reported_until)
    if b.kind == "spike":
        return a.kind == "spike" and same_finding(found, known.insight)
    if not a.over_time or a.kind == "trend":
        return same_way(a, b)
    began = start(b) - DATE_SLACK if b.over_time and b.kind != "trend" else date.min
    return start(a) < known.reported_until and _end(a) > began


def _regroups(a: Claim, b: Claim) -> bool:
    """Whether it names a reported set of values again, with other members at its edge."""
    if a.over_time or b.over_time or (_measured(a), a.direction) != (_measured(b), b.direction):
        return False
    match a.segment, b.segment:
        case [mine], [its] if (mine.column, mine.op) == (its.column, its.op):
            return len(_values(mine) & _values(its)) >= max(2, len(_values(mine)) / 2)
    return False


def _echoes(found: Insight, known: Tracked) -> bool:
    """Whether it is a group's reported shift, as that shows in a wider group."""
    a, b, evidence = found.claim, known.insight.claim, found.evidence
    if not (a and b and evidence and a.over_time and len(a.segment) < len(b.segment)):
        return False
    if _measured(a) != _measured(b) or not _same_group(a, b):
        return False
    gap = evidence.value - (evidence.baseline or 0)
    most = _ECHO_OF_A_TOTAL if a.measure.is_total else _ECHO_OF_A_LEVEL
    return any(
        shift.span[0] - DATE_SLACK <= start(a) <= shift.span[1] and 0 < gap / shift.by <= most
        for shift in known.shifts
        if shift.by
    )


def same_subject(a: Claim, b: Claim) -> bool:
    """The same measure, on the same units, for about the same group."""
    return (
        _measured(a) == _measured(b)
        and len(a.segment) == len(b.segment)
        and (_same_group(a, b) or _opposite_groups(a, b))
    )


def same_way(a: Claim, b: Claim) -> bool:
    """That one half is higher says the same as that the other half is lower."""
    return (a.direction == b.direction) == _same_group(a, b)


def start(claim: Claim) -> date:
    text = (claim.window and claim.window.start) or claim.since
    return date.fromisoformat(text[:10]) if text else date.min


def _end(claim: Claim) -> date:
    text = claim.window and claim.window.end
    return date.fromisoformat(text[:10]) if text else date.max


def _measured(claim: Claim) -> tuple[object, ...]:
    measure = claim.measure.model_dump(exclude={"label", "unit", "horizon", "per", "steps"})
    if isinstance(measure["value"], list):
        measure["value"] = sorted(map(str, measure["value"]))
    return (
        claim.table,
        claim.grain,
        claim.source,
        claim.fault,
        claim.analysis,
        is_share(claim),
        measure,
    )


def _same_group(a: Claim, b: Claim) -> bool:
    return all(any(_near(mine, its) for its in b.segment) for mine in a.segment)


def _opposite_groups(a: Claim, b: Claim) -> bool:
    if len(a.segment) != 1 or a.over_time or b.over_time:
        return False
    opposite = {"=": "!=", "in": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
    return _near(a.segment[0].model_copy(update={"op": opposite[a.segment[0].op]}), b.segment[0])


def _near(a: Condition, b: Condition) -> bool:
    ways = {"in": "=", "<=": "<", ">=": ">"}
    way = ways.get(a.op, a.op)
    if a.column != b.column or way != ways.get(b.op, b.op):
        return False
    if way in "<>" and isinstance(a.value, int | float) and isinstance(b.value, int | float):
        return abs(a.value - b.value) <= THRESHOLD_SLACK * max(abs(a.value), abs(b.value))
    # A set that gains a member is the same finding only while most of it is as before.
    return _overlap(_values(a), _values(b)) > 0.5


def _values(condition: Condition) -> set[str]:
    values = condition.value if isinstance(condition.value, list) else [condition.value]
    return set(map(str, values))


def _wording(insight: Insight) -> set[str]:
    return {word for word in words(insight.name) if not word.isdigit()}


def _overlap(a: set[str], b: set[str]) -> float:
    return len(a & b) / max(len(a | b), 1)
