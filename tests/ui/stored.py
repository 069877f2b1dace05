"""A completed run with findings of each sort, and its logs, made without running."""

from datetime import timedelta

from decisionbox_dagster.model.claim import Listing
from decisionbox_dagster.model.costs import Spend
from decisionbox_dagster.model.discovery import Background, Discovery, Summary
from decisionbox_dagster.model.history import History, Reading
from decisionbox_dagster.model.ids import new_id, now
from decisionbox_dagster.model.logs import (
    AnalysisStep,
    DebugLog,
    DroppedStep,
    ExplorationStep,
    PickedStep,
)
from decisionbox_dagster.model.recommendation import Impact, Recommendation
from decisionbox_dagster.model.run import DiscoveryRun, RunStep
from tests.discovery.playbook.findings import RETURNS, finding

CHART = {
    "data": {"values": [{"region": "Nordics", "rate": 0.18}, {"region": "Alps", "rate": 0.09}]},
    "mark": "bar",
    "encoding": {"y": {"field": "region"}, "x": {"field": "rate", "type": "quantitative"}},
}


def tracked(name, history="persisting", area="revenue", **fields):
    """A finding with its chart, that an earlier run measured too."""
    insight = finding(name=name, chart=CHART, **fields)
    readings = [
        Reading(discovery_id=new_id(), date=now() - timedelta(days), status=history, value=value)
        for days, value in ((7, 0.12), (0, 0.18))
    ]
    insight.history = History(
        finding_id=name, status=history, text="It was 12%.", first_seen=now(), runs=readings
    )
    insight.analysis_area, insight.source_steps = area, [1]
    return insight


def action(title, insight, **fields):
    return Recommendation(
        title=title,
        description=insight.description,
        actions=[f"Plan: {title}", "Measure again"],
        expected_impact=Impact(estimated_improvement=f"379 returns: {title}", reasoning=title),
        related_insight_ids=[insight.id],
        **fields,
    )


def save_run(store, project, insights=(), actions=(), **fields):
    """Gives its discovery."""
    discovery = Discovery(
        project_id=project.id,
        run_id=new_id(),
        insights=list(insights),
        recommendations=list(actions),
        **{"summary": Summary(total_recommendations=len(actions)), **fields},
    )
    run = DiscoveryRun(
        id=discovery.run_id,
        project_id=project.id,
        discovery_id=discovery.id,
        status="completed",
        phase="complete",
        progress=100,
        spend={"exploration": Spend(calls=3, input_tokens=9000, cost_usd=0.42)},
    )
    store.runs.add(run)
    store.discoveries.save(discovery)
    return discovery


def say(store, run_id, project, message, **fields):
    """Adds a line to the live feed."""
    ids = {"run_id": run_id, "project_id": project.id, "discovery_id": "", "key": message}
    store.run_steps.add(
        RunStep(phase="exploration", type="query", message=message, **ids, **fields)
    )


def save_findings(store, project, tail=""):
    """`tail` ends each text that would come from the data or from a model."""
    listing = Listing(
        sql="SELECT customer, loss FROM losses",
        columns=["customer", f"loss{tail}"],
        rows=[[10234, 310.5], ["=SUM(A1)", 20]],
    )
    first = tracked(
        f"Nordic returns{tail}",
        "worsened",
        measure=RETURNS.model_copy(update={"label": f"return rate{tail}"}),
        group=f"Nordics{tail}",
        caveats=[f"December is incomplete{tail}"],
        more_sql=["SELECT 379 AS excess"],
        listing=listing,
    )
    first.claim.noun = f"orders{tail}"
    first.validation.reasoning = f"Measured on all rows{tail}"
    insights = [
        first,
        tracked(f"App orders fell{tail}", "new", "customers", severity="critical"),
        tracked(f"Baskets grew{tail}", severity="low"),
        tracked(f"Missing cities{tail}", kind="quality"),
        tracked(f"Alpine returns{tail}", status="rejected"),
        tracked(f"Late parcels{tail}", "resolved"),
    ]
    actions = [
        action(f"Check sizes{tail}", first, priority=1, owner=f"Logistics{tail}"),
        action(f"Mend the app{tail}", insights[1]),
    ]
    summary = Summary(
        text=f"3 findings held{tail}",
        background=[Background(text=f"Sales were flat{tail}", sql=["SELECT 1 AS flat"])],
        total_recommendations=len(actions),
    )
    discovery = save_run(store, project, insights, actions, summary=summary, total_steps=1)
    _save_logs(store, discovery, tail)
    say(store, discovery.run_id, project, f"Scanned the orders{tail}", error=f"Too slow{tail}")
    return discovery


def _save_logs(store, discovery, tail):
    ids = {"project_id": discovery.project_id, "discovery_id": discovery.id}
    ids["run_id"] = discovery.run_id
    purpose, query = f"Scan the orders{tail}", "SELECT region FROM orders"
    store.exploration_steps.add(
        ExplorationStep(key="1", query_purpose=purpose, query=query, thinking=tail, **ids)
    )
    area = AnalysisStep(
        area_id="revenue",
        area_name=f"Revenue{tail}",
        relevant_queries=1,
        selected_steps=[PickedStep(step=1, score=0.8, source="vector")],
        dropped_steps=[DroppedStep(step=2, score=0.1, reason="below_min_score")],
        **ids,
    )
    store.logs.save_analysis([area])
    call = DebugLog(
        discovery_run_id=discovery.run_id,
        log_type="warehouse",
        component="warehouse",
        operation="query",
        success=True,
        query_purpose=purpose,
        sql_query=query,
        **ids,
    )
    store.logs.add_debug([call])
