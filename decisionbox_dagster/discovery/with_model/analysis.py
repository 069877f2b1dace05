"""The agent's analysis: from an area's steps to draft insights with claims."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from decisionbox_dagster.agent import tokens
from decisionbox_dagster.agent.calls import Prompt
from decisionbox_dagster.agent.explorer import Unusable
from decisionbox_dagster.agent.picker import pick, searchable, topic
from decisionbox_dagster.agent.proposals import ProposedFinding
from decisionbox_dagster.agent.replies import listed, read_each
from decisionbox_dagster.agent.table_search import VECTOR_FAULTS
from decisionbox_dagster.agent.templates import as_data
from decisionbox_dagster.discovery.watched import milliseconds_since
from decisionbox_dagster.discovery.with_model.drafts import Drafter
from decisionbox_dagster.discovery.with_model.exploration import agent_steps
from decisionbox_dagster.discovery.with_model.session import SHORTFALLS, Agent
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.logs import AnalysisStep, ExplorationStep
from decisionbox_dagster.model.pack import Area
from decisionbox_dagster.reports.figures import counted
from decisionbox_dagster.store.vectors import Item
from decisionbox_providers.llm.base import Message, Reply, Stop

log = logging.getLogger(__name__)

MAX_FINDINGS_IN_AN_AREA = 8
RUN_SPACE = "run-"
_CUT_OFF = "Your reply was cut off, and is ignored. Give fewer findings, in fewer words."
_MEND = "Send these findings again under the same names, with their claims mended."
_UNREADABLE = 'That was not the JSON asked for. Reply with {"insights": [...]} alone.'


@dataclass
class Analysed:
    insights: list[Insight] = field(default_factory=list)
    # By area.
    rows: dict[str, AnalysisStep] = field(default_factory=dict)


def analyse_with(agent: Agent, known: Sequence[Insight]) -> Analysed:
    """`known` are the scan's drafts, which the model is told not to repeat."""
    attempt = agent.attempt
    steps = [step for step in agent_steps(agent) if step.query and not step.error]
    nearness = _nearness(agent, steps)
    analysts = {
        area.id: _Analyst(agent, area, steps, nearness.get(area.id, {}), known)
        for area in agent.areas
    }
    failed = agent.in_each_area(lambda area: analysts[area.id].analyse(), "analysing")
    analysed = Analysed()
    for area_id, analyst in analysts.items():
        analyst.row.error = failed.get(area_id)
        analysed.rows[area_id] = analyst.row
        analysed.insights += analyst.insights
    attempt.report(
        "analysis",
        attempt.run.phase_detail,
        68,
        analysis_step_index_upserts=len(steps) if nearness else 0,
        analysis_step_index_search_calls=len(nearness),
        analysis_steps_dropped=sum(len(row.dropped_steps or ()) for row in analysed.rows.values()),
    )
    return analysed


def _nearness(agent: Agent, steps: Sequence[ExplorationStep]) -> dict[str, dict[int, float]]:
    """How near each step is to each area. Empty if only keywords can tell."""
    vectors, project_id = agent.attempt.store.vectors, agent.attempt.project.id
    space = RUN_SPACE + agent.attempt.run.id
    if len(agent.areas) < 2 or not steps:
        return {}
    try:
        items = [Item(str(step.step), searchable(step)) for step in steps]
        vectors.put(project_id, space, agent.embedder, items)
        found = {
            area.id: vectors.search(project_id, space, agent.embedder, topic(area), len(steps))
            for area in agent.areas
        }
        # With this run's go those of runs that died here: a project has one run at a time.
        for each in vectors.spaces(project_id):
            if each.startswith(RUN_SPACE):
                vectors.drop(project_id, each)
    except VECTOR_FAULTS as error:
        agent.attempt.say("no-vectors", "info", f"Steps are picked by keywords alone. {error}")
        return {}
    return {area: {int(m.id): m.score for m in matches} for area, matches in found.items()}


class _Analyst:
    def __init__(
        self,
        agent: Agent,
        area: Area,
        steps: Sequence[ExplorationStep],
        nearness: dict[int, float],
        known: Sequence[Insight],
    ) -> None:
        self.row = AnalysisStep(**agent.attempt.ids, area_id=area.id, area_name=area.name)
        self.insights: list[Insight] = []
        self._agent, self._area, self._steps, self._nearness = agent, area, steps, nearness
        self._known = sorted(known, key=lambda each: each.analysis_area != area.id)
        self._drafter = Drafter(agent, area, steps)
        self._caller = agent.caller()

    def analyse(self) -> None:
        start = time.monotonic()
        try:
            if prompt := self._prompt():
                self._converse(prompt)
        finally:
            self.row.duration_ms = milliseconds_since(start)

    def _prompt(self) -> Prompt | None:
        briefing, area, room = self._agent.briefing, self._area, self._caller.room
        shown = (each.name for each in self._known if self._agent.masking.shows(each))
        known = "\n".join(tokens.first_that_fit(shown, min(1000, room // 16)))
        # A fifth of the room is for the tables, and for asking the model to mend its reply.
        bare = briefing.analysis(area, 0, "", "", known)
        picked = pick(area, self._steps, self._nearness, room * 4 // 5 - bare.size)
        self.row.selected_steps, self.row.dropped_steps = picked.selected, picked.dropped
        self.row.relevant_queries, self.row.query_results_chars = (
            len(picked.selected),
            len(picked.block),
        )
        numbers = {each.step for each in picked.selected}
        if not numbers:
            return None
        statements = [step.query or "" for step in self._steps if step.step in numbers]
        tables = briefing.tables_named_in(statements, min(3000, room // 10))
        return briefing.analysis(area, len(numbers), as_data(picked.block), tables, known)

    def _converse(self, prompt: Prompt) -> None:
        reply = self._ask("", prompt)
        items = _items(reply)
        if items is None:
            note = _CUT_OFF if reply.stop == Stop.CUT_OFF else _UNREADABLE
            reply = self._ask(":again", prompt.followed_by(Message.user(note)))
            items = _items(reply)
        if items is None:
            why = {Stop.CUT_OFF: "were cut off", Stop.REFUSED: "were refusals"}
            raise Unusable(f"its replies {why.get(reply.stop, 'held no list of findings')}")
        proposed, unreadable = read_each(items, ProposedFinding)
        drafts = [self._drafter.draft(each) for each in proposed[:MAX_FINDINGS_IN_AN_AREA]]
        if problems := [f"- {insight.name}: {problem}" for insight, problem in drafts if problem]:
            mended = self._mended(prompt, reply, problems)
            drafts = [
                mended.get(i.name, (i, problem)) if problem else (i, "") for i, problem in drafts
            ]
        # Without a claim, only the queries that it cites can ground a check.
        self.insights = [each for each, _ in drafts if each.claim or each.source_steps]
        self.row.unreadable = unreadable + len(drafts) - len(self.insights)
        if self.row.unreadable:
            text = f"{counted(self.row.unreadable, 'finding')} from the model could not be read"
            self._agent.shortfalls.append(f"{text} in {self._area.name}.")

    def _mended(
        self, prompt: Prompt, reply: Reply, problems: list[str]
    ) -> dict[str, tuple[Insight, str]]:
        note = "\n".join(["These claims cannot be measured:", *problems, _MEND])
        try:
            again = prompt.followed_by(Message.assistant(reply.text), Message.user(note))
            proposed, _ = read_each(_items(self._ask(":mend", again)) or [], ProposedFinding)
        except SHORTFALLS as error:
            log.debug("Claims were not mended: %s", error)
            return {}
        drafts = [self._drafter.draft(each) for each in proposed]
        return {insight.name: (insight, "") for insight, _ in drafts if insight.claim}

    def _ask(self, suffix: str, prompt: Prompt) -> Reply:
        self.row.prompt = prompt.transcript()
        reply = self._caller.ask(f"analysis:{self._area.id}{suffix}", prompt)
        self.row.response = reply.text
        self.row.tokens_in += reply.usage.input_tokens
        self.row.tokens_out += reply.usage.output_tokens
        return reply


def _items(reply: Reply) -> list[object] | None:
    return listed(reply.text, "insights", "name") if reply.stop == Stop.COMPLETE else None
