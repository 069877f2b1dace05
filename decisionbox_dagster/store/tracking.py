"""Tracked findings, and the actions that people have taken up.

Each run writes the findings anew under its own discovery, and reads those of the last saved one.
So a run that fails, or is run again, changes nothing.
"""

from collections.abc import Sequence

from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.recommendation import Recommendation
from decisionbox_dagster.model.tracking import TakenAction, Tracked
from decisionbox_dagster.store.documents import Database, Document, from_document, from_optional


class Tracking:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._findings = database.tracked_findings
        self._actions = database.action_states

    def before(self, project_id: str, discovery_id: str) -> list[Tracked]:
        last = self._last(project_id, discovery_id)
        rows = self._findings.find({"project_id": project_id, "as_of": last}).sort("_id")
        return [Tracked.model_validate_json(row["finding"]) for row in rows]

    def has_run(self, project_id: str, discovery_id: str) -> bool:
        """Whether the project has a discovery other than this one."""
        return self._last(project_id, discovery_id) is not None

    def save(self, project_id: str, discovery_id: str, findings: Sequence[Tracked]) -> None:
        last = self._last(project_id, discovery_id)
        self._findings.delete_many({"project_id": project_id, "as_of": {"$ne": last}})
        rows = [
            {
                "_id": f"{discovery_id}:{position:06}",
                "project_id": project_id,
                "as_of": discovery_id,
                "finding": finding.model_dump_json(),
            }
            for position, finding in enumerate(findings)
        ]
        if rows:
            self._findings.insert_many(rows)

    def insight(self, project_id: str, insight_id: str) -> Insight | None:
        row = self._database.insights.find_one({"_id": insight_id, "project_id": project_id})
        return from_optional(Insight, row)

    def recommendation(self, project_id: str, recommendation_id: str) -> Recommendation | None:
        wanted = {"_id": recommendation_id, "project_id": project_id}
        return from_optional(Recommendation, self._database.recommendations.find_one(wanted))

    def taken(self, project_id: str) -> list[TakenAction]:
        rows = self._actions.find({"project_id": project_id}).sort("updated_at")
        return [from_document(TakenAction, row) for row in rows]

    def take(self, action: TakenAction) -> None:
        """Every discovery that shows the action shows its status and owner as they are now."""
        chosen = action.recommendation
        key = {"_id": f"{action.project_id}:{chosen.tracking_id}"}
        if chosen.status == "open" and not chosen.owner:
            self._actions.delete_one(key)
        else:
            self._actions.replace_one(key, action.model_dump(), upsert=True)
        copies: Document = {"$or": [{"_id": chosen.id}, {"tracking_id": chosen.tracking_id}]}
        self._database.recommendations.update_many(
            {"project_id": action.project_id, **copies},
            {"$set": chosen.model_dump(include={"status", "owner", "done_at"})},
        )

    def _last(self, project_id: str, discovery_id: str) -> str | None:
        others = {"project_id": project_id, "_id": {"$ne": discovery_id}}
        row = self._database.discoveries.find_one(others, ["_id"], sort=[("discovery_date", -1)])
        return row["_id"] if row else None
