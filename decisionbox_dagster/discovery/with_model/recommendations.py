"""Actions written by the model from what survived. Their sizes still come from code."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import NAMESPACE_OID, uuid5

from decisionbox_dagster.agent import tokens
from decisionbox_dagster.agent.calls import Prompt
from decisionbox_dagster.agent.explorer import Unusable
from decisionbox_dagster.agent.figures import Measured
from decisionbox_dagster.agent.masking import scrub
from decisionbox_dagster.agent.proposals import ProposedAction
from decisionbox_dagster.agent.replies import last_json, listed, read_each
from decisionbox_dagster.agent.templates import as_data, as_json
from decisionbox_dagster.discovery.attempt import Attempt
from decisionbox_dagster.discovery.playbook.recommend import MAX_RECOMMENDATIONS, recommend
from decisionbox_dagster.discovery.with_model.session import SHORTFALLS, Agent, with_agent
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.logs import RecommendationLog
from decisionbox_dagster.model.recommendation import Recommendation
from decisionbox_dagster.reports.figures import counted
from decisionbox_dagster.scan.wording import describe
from decisionbox_dagster.sql.claims.reach import Reach
from decisionbox_providers.llm.base import Message, Reply, Stop

MOST_FINDINGS_SHOWN = 30
_TOO_URGENT_TO_PASS_OVER = 3
# Enough of a UUID to tell a run's findings apart, and short enough to be copied right.
_ID_LENGTH = 8


@dataclass(frozen=True)
class Advice:
    actions: list[Recommendation]
    summary: str


def advise(attempt: Attempt, checked: Sequence[Insight], log: RecommendationLog) -> Advice:
    """The model's advice, or without one the playbook's. It fills in `log`."""
    written = with_agent(attempt, "recommendations", lambda agent: _advice(agent, checked, log))
    return written or Advice(recommend(checked, attempt.pack), "")


def _advice(agent: Agent, checked: Sequence[Insight], log: RecommendationLog) -> Advice | None:
    """Bad news that the model passes over keeps the playbook's actions."""
    shown = [each for each in checked if not each.resolved and agent.masking.shows(each)]
    lines = tokens.first_that_fit(
        (_line(agent, each) for each in shown[:MOST_FINDINGS_SHOWN]), agent.briefing.room // 2
    )
    if not lines:
        return None
    advisor = _Advisor(agent, shown[: len(lines)], log)
    try:
        proposed, summary = advisor.propose(lines)
    except SHORTFALLS as error:
        log.error = agent.attempt.redact(str(error))
        raise
    actions = list(
        {each.id: each for each in filter(None, map(advisor.grounded, proposed))}.values()
    )
    log.dropped = (log.dropped or 0) + len(proposed) - len(actions)
    if log.dropped:
        lost = counted(log.dropped, "recommendation")
        agent.shortfalls.append(f"Dropped {lost} from the model: unreadable, or citing no finding.")
    cited = {each for action in actions for each in action.related_insight_ids or ()}
    rest = recommend([each for each in checked if each.id not in cited], agent.attempt.pack)
    rest = [each for each in rest if not actions or each.priority <= _TOO_URGENT_TO_PASS_OVER]
    actions = [*actions, *rest][:MAX_RECOMMENDATIONS]
    return Advice(sorted(actions, key=lambda a: a.priority), Measured(lines).sentences_of(summary))


def _line(agent: Agent, insight: Insight) -> str:
    claim, evidence = insight.claim, insight.evidence
    assert claim
    assert evidence
    # The full text may name values of any column within reach.
    is_guarded = agent.masking.hides_any(Reach(claim, agent.schema).tables.values())
    row = {
        "id": _handle(insight),
        "area": insight.analysis_area,
        "severity": insight.severity,
        "name": insight.name,
        "measured": describe(claim, evidence) if is_guarded else insight.description,
        "caveats": evidence.caveats,
        "data_ends": claim.until and claim.until[:10],
    }
    return scrub(as_json({key: value for key, value in row.items() if value}))


def _handle(insight: Insight) -> str:
    """In letters, so that an id vouches for no figure."""
    return insight.id[:_ID_LENGTH].translate(str.maketrans("0123456789", "ghjkmnpqrs"))


class _Advisor:
    def __init__(self, agent: Agent, shown: Sequence[Insight], log: RecommendationLog) -> None:
        self._agent, self._log = agent, log
        self._findings = {_handle(each): each for each in shown}

    def propose(self, lines: Sequence[str]) -> tuple[list[ProposedAction], str]:
        """The model is asked once more if its reply is unreadable, or cites what is not there."""
        areas = Counter(each.analysis_area for each in self._findings.values())
        prompt = self._agent.briefing.recommending(
            self._agent.attempt.run.started_at.date(),
            ", ".join(f"{count} in {area}" for area, count in areas.items()),
            as_data("[\n" + ",\n".join(lines) + "\n]"),
        )
        reply = self._ask("recommendations", prompt)
        read = _read(reply)
        if read is None or not all(map(self._cites_well, read[0])):
            note = (
                "Send the whole JSON again, and keep it short. Each recommendation must cite, in "
                f"related_insight_ids, one or more of these ids and no other: {[*self._findings]}"
            )
            earlier = [Message.assistant(reply.text)] if read else []
            try:
                again = self._ask(
                    "recommendations:again", prompt.followed_by(*earlier, Message.user(note))
                )
            except SHORTFALLS:
                if read is None:
                    raise
            else:
                second = _read(again)
                if second and (read is None or self._usable(second[0]) >= self._usable(read[0])):
                    read = second
        if read is None:
            raise Unusable("its replies held no list of recommendations")
        proposed, self._log.dropped, summary = read
        return proposed, summary

    def grounded(self, proposed: ProposedAction) -> Recommendation | None:
        ids = dict.fromkeys(proposed.related_insight_ids)
        cited = [self._findings[each] for each in ids if each in self._findings]
        if not cited:
            return None
        measured = Measured(_line(self._agent, each) for each in cited)
        playbook = recommend(cited[:1], self._agent.attempt.pack)[0]
        steps = [step for step in map(measured.sentences_of, proposed.actions[:10]) if step]
        changes = {
            "id": str(uuid5(NAMESPACE_OID, f"{cited[0].id}:{proposed.title}")),
            "title": proposed.title if measured.vouch_for(proposed.title) else playbook.title,
            "description": measured.sentences_of(proposed.description) or playbook.description,
            "priority": min(max(round(proposed.priority or playbook.priority), 1), 5),
            "actions": steps or playbook.actions,
            "related_insight_ids": [each.id for each in cited],
        }
        return playbook.model_copy(update=changes)

    def _cites_well(self, proposed: ProposedAction) -> bool:
        ids = set(proposed.related_insight_ids)
        return bool(ids) and ids <= self._findings.keys()

    def _usable(self, proposed: Sequence[ProposedAction]) -> int:
        return sum(bool(self._findings.keys() & each.related_insight_ids) for each in proposed)

    def _ask(self, key: str, prompt: Prompt) -> Reply:
        log = self._log
        log.prompt = prompt.transcript()
        reply = self._agent.caller().ask(key, prompt)
        log.response = reply.text
        log.tokens_in = (log.tokens_in or 0) + reply.usage.input_tokens
        log.tokens_out = (log.tokens_out or 0) + reply.usage.output_tokens
        return reply


def _read(reply: Reply) -> tuple[list[ProposedAction], int, str] | None:
    """The actions, how many were unreadable, and the summary."""
    items = listed(reply.text, "recommendations", "title") if reply.stop == Stop.COMPLETE else None
    if items is None:
        return None
    whole = last_json(reply.text)
    summary = whole.get("summary") if isinstance(whole, dict) else None
    return *read_each(items, ProposedAction), summary[:1000] if isinstance(summary, str) else ""
