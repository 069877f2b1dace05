"""A model's finding as a draft insight, charged for all that the model looked at."""

from collections.abc import Hashable, Sequence

from decisionbox_dagster.agent.claims import alternatives
from decisionbox_dagster.agent.proposals import ProposedFinding
from decisionbox_dagster.discovery.with_model.claims import usable_claim
from decisionbox_dagster.discovery.with_model.session import Agent
from decisionbox_dagster.knowledge.packs.library import outcome_hints
from decisionbox_dagster.model.claim import Claim, Direction, Evidence
from decisionbox_dagster.model.focus import spells
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.logs import ExplorationStep
from decisionbox_dagster.model.pack import Area
from decisionbox_dagster.model.words import mentions
from decisionbox_dagster.scan.plan.targets import BUSINESS_FIGURE, NAMED_BY_PROJECT, NAMED_OUTCOME
from decisionbox_dagster.sql.claims.reach import ClaimError


class Drafter:
    def __init__(self, agent: Agent, area: Area, steps: Sequence[ExplorationStep]) -> None:
        self._agent, self._area = agent, area
        self._numbers = {step.step for step in steps}
        # Those of all areas: each is a chance for the run to show a false finding.
        self._looked_at = sum(step.comparisons or 0 for step in steps)

    def draft(self, proposed: ProposedFinding) -> tuple[Insight, str]:
        """Still in the model's words, and with what is wrong with its claim, if anything."""
        insight = Insight(
            analysis_area=self._area.id,
            name=proposed.name,
            description=proposed.description,
            affected_count=max(round(proposed.affected_count or 0), 0),
            source_steps=sorted(self._numbers.intersection(proposed.source_steps)) or None,
            found_by="agent",
        )
        if proposed.claim is None:
            return insight, ""
        agent = self._agent
        try:
            claim = usable_claim(proposed.claim, agent.schema, agent.attempt.fence, agent.masking)
        except ClaimError as error:
            return insight, str(error)
        insight.claim = claim
        insight.evidence = _stated(proposed, claim, insight.affected_count)
        insight.comparisons = self._looked_at + alternatives(claim, agent.schema)
        insight.interest, good = self._interest(claim)
        insight.good = good or proposed.good
        return insight, ""

    def _interest(self, claim: Claim) -> tuple[float, Direction | None]:
        """On the scan's scale, so that the two are ranked together."""
        attempt, measure = self._agent.attempt, claim.measure
        for outcome in attempt.project.focus.outcomes:
            if any(spells(outcome.column, ref) for ref in measure.columns):
                counts_it = outcome.value in (None, measure.value) and measure.op == "="
                return NAMED_BY_PROJECT, outcome.good if counts_it else None
        for metric in attempt.project.focus.metrics:
            if metric.name.casefold() == measure.label.casefold():
                return NAMED_BY_PROJECT, metric.good
        named = any(mentions(measure.label, hint.words) for hint in outcome_hints(attempt.pack))
        return NAMED_OUTCOME if named else BUSINESS_FIGURE, None


def _stated(proposed: ProposedFinding, claim: Claim, count: int) -> Evidence | None:
    value, baseline = proposed.value, proposed.baseline
    if value is None or claim.analysis:
        return None
    if claim.measure.agg == "rate" and max(value, baseline or 0) > 1:
        value, baseline = value / 100, baseline and baseline / 100
    return Evidence(value=value, baseline=baseline, n=count)


def without_echoes(insights: Sequence[Insight]) -> list[Insight]:
    """Less the agent's findings that say what the scan, or an earlier one of its own, says."""
    seen = {mark for each in insights if each.found_by == "scan" for mark in _marks(each)}
    kept = []
    for insight in insights:
        marks = _marks(insight)
        if insight.found_by == "scan" or not seen & marks:
            kept.append(insight)
            seen |= marks
    return kept


def _marks(insight: Insight) -> set[Hashable]:
    """Two findings are one if they define the same gap, or if both measure the same figures."""
    claim, evidence = insight.claim, insight.evidence
    if claim is None:
        return {insight.name.casefold()}
    marks: set[Hashable] = set()
    if evidence and evidence.sql and evidence.baseline:
        # In either order: "the others are lower" is the same finding.
        marks.add(frozenset(f"{figure:.9g}" for figure in (evidence.value, evidence.baseline)))
    if not claim.source:
        measure = claim.measure
        segment = frozenset((c.column, c.op, str(c.value).strip("[']")) for c in claim.segment)
        what = (measure.agg, tuple(measure.columns), str(measure.value), measure.gather, claim.top)
        # Of a spike its month counts; a shift is the same one whichever day it is dated from.
        spike = claim.window and claim.kind == "spike" and str(claim.window.start)[:7]
        when = (claim.over_time, spike or None, claim.direction)
        how = claim.analysis and claim.analysis.model_dump_json()
        parts = measure.model_dump_json(include={"only", "less", "expression", "divisor"})
        marks.add((claim.table, claim.grain, what, parts, how, segment, when))
    return marks
