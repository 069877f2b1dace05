"""The third phase: turn the steps into draft insights, each in an area of the domain pack."""

import time
from collections.abc import Sequence
from uuid import NAMESPACE_OID, uuid5

from decisionbox_dagster.discovery.attempt import Attempt, phase
from decisionbox_dagster.discovery.exploration import scan_steps
from decisionbox_dagster.discovery.playbook.areas import area_of, project_areas
from decisionbox_dagster.discovery.schema_index import schema_in_scope
from decisionbox_dagster.discovery.watched import milliseconds_since
from decisionbox_dagster.knowledge.packs.library import outcome_hints
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.logs import AnalysisStep
from decisionbox_dagster.reports.figures import counted
from decisionbox_dagster.scan.insights import draft_insights


@phase("analysis")
def analyse(attempt: Attempt) -> dict[str, int]:
    attempt.report("analysis", "Drafting the findings", 60)
    start = time.monotonic()
    project = attempt.project
    areas = project_areas(project, attempt.pack)
    wanted = attempt.run.options.areas
    chosen = {area.id: area for area in areas if not wanted or area.id in wanted}

    drafted = draft_insights(
        scan_steps(attempt), schema_in_scope(attempt), project.focus, outcome_hints(attempt.pack)
    )
    for insight in drafted:
        insight.analysis_area = area_of(insight, areas)
    insights = _identified(
        attempt.discovery_id, [each for each in drafted if each.analysis_area in chosen]
    )

    detail = counted(len(insights), "draft")
    attempt.report("analysis", detail, 70)
    attempt.store.drafts.replace(project.id, attempt.discovery_id, insights)
    rows = []
    for area in chosen.values():
        own = [each for each in insights if each.analysis_area == area.id]
        rows.append(
            AnalysisStep(
                **attempt.ids,
                area_id=area.id,
                area_name=area.name,
                relevant_queries=len({step for each in own for step in each.source_steps or ()}),
                duration_ms=milliseconds_since(start),
                insight_count=len(own),
            )
        )
    attempt.store.logs.save_analysis(rows)
    attempt.say("analysed", "analysis", f"{detail} in {counted(len(chosen), 'area')}")
    return {"insights": len(insights), "areas": len(chosen)}


def _identified(discovery_id: str, insights: Sequence[Insight]) -> list[Insight]:
    """Ids that are the same on every attempt, so that nothing keyed by them is doubled."""
    unique: dict[str, Insight] = {}
    for insight in insights:
        what = insight.claim.model_dump_json() if insight.claim else insight.name
        insight.id = str(uuid5(NAMESPACE_OID, f"{discovery_id}:{what}"))
        unique.setdefault(insight.id, insight)
    return list(unique.values())
