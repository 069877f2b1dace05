"""The last phase: propose actions, save the discovery and complete the run."""

import time
from collections.abc import Iterable
from datetime import timedelta

from decisionbox_dagster.discovery.attempt import Attempt, Stopped, phase
from decisionbox_dagster.discovery.lifecycle import note_on_project
from decisionbox_dagster.discovery.playbook.summary import summarise
from decisionbox_dagster.discovery.schema_index import schema_in_scope
from decisionbox_dagster.discovery.tracking.memory import Memory
from decisionbox_dagster.discovery.watched import milliseconds_since
from decisionbox_dagster.discovery.with_model.recommendations import advise
from decisionbox_dagster.discovery.with_model.session import shortfalls_of
from decisionbox_dagster.model.discovery import Discovery, is_checked
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.logs import ExplorationStep, RecommendationLog
from decisionbox_dagster.reports.figures import counted
from decisionbox_dagster.scan.insights import coverage


@phase("recommendations")
def conclude(attempt: Attempt) -> dict[str, int]:
    attempt.report("recommendations", "Choosing actions", 90)
    store, project, options = attempt.store, attempt.project, attempt.run.options
    start = time.monotonic()
    drafts = store.drafts.of(attempt.discovery_id)
    memory = Memory(attempt, [draft for draft in drafts if not draft.background])
    insights = memory.insights
    checked = [insight for insight in memory.needing_action if is_checked(insight)]
    log = RecommendationLog(**attempt.ids, insight_count=len(checked))
    advice = advise(attempt, checked, log)
    actions = memory.actions(advice.actions)
    log.duration_ms = milliseconds_since(start)
    store.logs.save_recommendation(log)
    detail = counted(len(actions), "action")
    attempt.say("recommended", "info", f"Proposed {detail}")
    attempt.report("recommendations", detail, 95)

    steps = store.exploration_steps.of(attempt.discovery_id)
    errors = [*_errors(steps, insights), *shortfalls_of(attempt)]
    tested = coverage({s.step: s.scan for s in steps if s.scan}, schema_in_scope(attempt))
    queries = attempt.run.total_queries
    discovery = Discovery(
        id=attempt.discovery_id,
        project_id=project.id,
        run_id=attempt.run.id,
        domain=project.domain,
        category=project.category,
        run_type="partial" if options.areas or errors else "full",
        areas_requested=options.areas,
        total_steps=len(steps),
        duration=(now() - attempt.run.started_at) // timedelta(microseconds=1) * 1000,
        insights=insights,
        recommendations=actions,
        summary=summarise(
            insights,
            actions,
            coverage=tested,
            queries_executed=queries,
            errors=errors,
            news=memory.news,
            overview=advice.summary,
            background=[draft for draft in drafts if draft.background],
        ),
    )
    _save(attempt, discovery)
    return {
        "findings": len(discovery.findings),
        "data_notes": len(discovery.notes),
        "recommendations": len(actions),
    }


def _errors(steps: Iterable[ExplorationStep], insights: Iterable[Insight]) -> list[str]:
    # A model's failed query is no failure of the run.
    errors = [f"{step.query_purpose}: {step.error}" for step in steps if step.error and step.scan]
    for insight in insights:
        if insight.validation and insight.validation.status == "error":
            errors.append(f'Could not check "{insight.name}": {insight.validation.reasoning}')
    return errors


def _save(attempt: Attempt, discovery: Discovery) -> None:
    store = attempt.store
    attempt.report("saving", "", 98)
    store.discoveries.save(discovery)
    survivors = sum(insight.survived for insight in discovery.insights)
    if note_on_project(store, store.runs.complete(attempt.run, survivors)) is None:
        current = store.runs.get(attempt.run.id)
        # Cancelled in the last moment. A later attempt, though, owns these rows.
        if current is None or current.attempt == attempt.run.attempt:
            store.discoveries.delete(discovery.id)
        raise Stopped
    store.drafts.drop(discovery.id)
