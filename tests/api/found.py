"""A stored discovery with one insight of each sort, made without a run."""

from decisionbox_dagster.model.claim import Claim, Measure
from decisionbox_dagster.model.discovery import Discovery, Summary
from decisionbox_dagster.model.history import History
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.insight import Insight, Validation
from decisionbox_dagster.model.logs import ExplorationStep
from decisionbox_dagster.model.recommendation import Recommendation


def insight(name, severity="low", kind="segment", verdict="confirmed", history="new", **fields):
    return Insight(
        name=name,
        description=f"About {name}.",
        severity=severity,
        claim=Claim(kind=kind, table="main.orders", measure=Measure(agg="count"), direction="up"),
        validation=Validation(status=verdict),
        history=History(finding_id=name, status=history, first_seen=now()),
        **fields,
    )


def save_discovery(store, project, **fields):
    insights = [
        insight("Nordic returns", "medium", analysis_area="returns", affected_count=30),
        insight("App orders fell", "critical", "change", history="worsened", affected_count=10),
        insight("Baskets grew", "low", "trend", "adjusted", affected_count=20),
        insight("Missing cities", kind="quality"),
        insight("Alpine returns", verdict="rejected"),
        insight("Late parcels", history="resolved"),
    ]
    actions = [
        Recommendation(
            title="Check sizes", category="returns", related_insight_ids=[insights[0].id]
        ),
        Recommendation(
            title="Mend the app", category="growth", related_insight_ids=[insights[1].id]
        ),
    ]
    discovery = Discovery(
        project_id=project.id,
        category="retail",
        insights=insights,
        recommendations=actions,
        summary=Summary(total_insights=3),
        total_steps=1,
        **fields,
    )
    store.discoveries.save(discovery)
    ids = {"project_id": project.id, "discovery_id": discovery.id, "run_id": discovery.run_id}
    dialog = {"llm_request": "Go on.", "llm_response": "SELECT 1", "query_result": "1"}
    store.exploration_steps.add(ExplorationStep(key="first", query="SELECT 1", **ids, **dialog))
    return discovery
