"""Recommendations from a pack's playbook."""

from collections.abc import Hashable, Sequence
from uuid import NAMESPACE_OID, uuid5

from decisionbox_dagster.discovery.playbook.impact import impact
from decisionbox_dagster.discovery.playbook.subject import (
    measure_text,
    segment_text,
    table_text,
    tone,
)
from decisionbox_dagster.knowledge.packs.library import built_in_pack, with_general
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.pack import VARIABLE, DomainPack, Play
from decisionbox_dagster.model.recommendation import Recommendation
from decisionbox_dagster.model.words import mentions
from decisionbox_dagster.scan.phrases import day
from decisionbox_dagster.scan.wording import counted_noun, label, noun, segment_phrase

# More than a team would take up between two runs.
MAX_RECOMMENDATIONS = 12
_PRIORITY = {"critical": 1, "high": 2, "medium": 3, "low": 4}


def recommend(insights: Sequence[Insight], pack: DomainPack) -> list[Recommendation]:
    """Most urgent first, from insights that are ranked best first."""
    # The installed general pack ends with a play that fits anything; an edited one may not.
    packs = [*with_general(pack), built_in_pack("general")]
    plays = [play for each in packs for play in each.playbook]
    plays.sort(key=lambda play: not play.analyses)
    groups: dict[Hashable, tuple[Play, list[Insight]]] = {}
    for insight in insights:
        if _calls_for_action(insight):
            play = next(play for play in plays if _fits(play, insight))
            groups.setdefault((play.id, _pattern(insight, play)), (play, []))[1].append(insight)
    made = [_recommendation(play, group) for play, group in groups.values()]
    return sorted(made, key=lambda each: each.priority)[:MAX_RECOMMENDATIONS]


def _calls_for_action(insight: Insight) -> bool:
    check_failed = insight.validation is not None and insight.validation.status == "error"
    return insight.survived and not insight.resolved and not check_failed


def _fits(play: Play, insight: Insight) -> bool:
    kind = insight.claim.kind if insight.claim else None
    analysis = insight.claim and insight.claim.analysis and insight.claim.analysis.type
    return (
        (not play.kinds or kind in play.kinds)
        and (not play.faults or (insight.claim and insight.claim.fault) in play.faults)
        and (not play.analyses or analysis in play.analyses)
        and (not play.tones or tone(insight) in play.tones)
        and (not play.measure or mentions(measure_text(insight), play.measure))
        and (not play.segment or mentions(segment_text(insight), play.segment))
    )


def _pattern(insight: Insight, play: Play) -> Hashable:
    """Two regions with the same trouble share one action."""
    claim = insight.claim
    if claim is None:
        return insight.id
    if play.once:
        return claim.table
    columns = tuple(condition.column for condition in claim.segment)
    return claim.table, measure_text(insight), columns, claim.window and claim.window.start


def _recommendation(play: Play, group: Sequence[Insight]) -> Recommendation:
    first, others = group[0], group[1:]
    variables = _variables(first)

    def fill(text: str) -> str:
        filled = VARIABLE.sub(lambda found: variables[found[1]], text)
        return filled[0].upper() + filled[1:]

    description = [f"{first.name.rstrip('.')}.", fill(play.why)]
    if play.once:
        description[1:1] = [f"{each.name.rstrip('.')}." for each in others]
    elif also := [_group(each) for each in others]:
        description.append(f"The same shows for: {'; '.join(also)}.")
    return Recommendation(
        # The same on every attempt of a run.
        id=str(uuid5(NAMESPACE_OID, first.id)),
        category=first.analysis_area,
        title=fill(play.title),
        description=" ".join(description),
        priority=_priority(first, play),
        target_segment=_counted(first),
        segment_size=first.affected_count,
        expected_impact=impact(first, play),
        actions=[fill(action) for action in play.actions],
        related_insight_ids=[each.id for each in group],
        confidence=first.confidence,
    )


def _priority(insight: Insight, play: Play) -> int:
    """A problem comes first, and a mere difference that nobody can change comes last."""
    delays = {"bad": 0, "good": 1, "neutral": 0 if play.controllable else 2}
    return min(_PRIORITY[insight.severity] + delays[tone(insight)], 5)


def _group(insight: Insight) -> str:
    claim = insight.claim
    if claim is None:
        return insight.target_segment or "those affected"
    return f"{noun(claim)} where {segment_phrase(claim)}" if claim.segment else noun(claim)


def _counted(insight: Insight) -> str:
    """What the segment's size counts."""
    claim = insight.claim
    return counted_noun(claim) if claim and not claim.segment else _group(insight)


def _variables(insight: Insight) -> dict[str, str]:
    claim = insight.claim
    start = claim and claim.window and claim.window.start
    return {
        "MEASURE": label(claim) if claim else "this measure",
        "SEGMENT": _group(insight),
        "DATE": day(start) if start else "the time it began",
        "FINDING": insight.name.rstrip("."),
        "TABLE": table_text(insight) or "rows",
    }
