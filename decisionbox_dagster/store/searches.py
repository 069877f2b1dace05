"""What there is to search, and what people have searched for."""

from decisionbox_dagster.model.project import digest
from decisionbox_dagster.model.search import PastSearch
from decisionbox_dagster.store.documents import Database, Document, from_document, to_document

_INSIGHT = ("name", "description", "target_segment", "severity", "analysis_area")
_ACTION = ("title", "description", "actions", "category", "status")


class Searches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def latest_insights(self, project_id: str) -> list[Document]:
        """Each finding as it was last shown, with `key` for what it is known by across runs."""
        wanted = {"project_id": project_id, "validation.status": {"$ne": "rejected"}}
        fields = {**dict.fromkeys(_INSIGHT, 1), "status": "$history.status"}
        return self._latest("insights", wanted, "$history.finding_id", fields)

    def latest_recommendations(self, project_id: str) -> list[Document]:
        fields = dict.fromkeys(_ACTION, 1)
        return self._latest("recommendations", {"project_id": project_id}, "$tracking_id", fields)

    def state(self, project_id: str) -> str:
        """Changes whenever the latest insights or recommendations may have."""
        mine = {"project_id": project_id}
        discoveries = self._database.discoveries.distinct("_id", mine)
        taken_up = self._database.recommendations.find(
            {**mine, "status": {"$ne": "open"}}, ["status"]
        )
        return digest(
            [sorted(discoveries), sorted((row["_id"], row["status"]) for row in taken_up)]
        )

    def record(self, search: PastSearch) -> None:
        self._database.search_history.insert_one(to_document(search))

    def history(self, project_id: str, user_id: str, limit: int) -> list[PastSearch]:
        rows = self._database.search_history.find({"project_id": project_id, "user_id": user_id})
        return [from_document(PastSearch, row) for row in rows.sort("created_at", -1).limit(limit)]

    def _latest(self, name: str, wanted: Document, key: str, fields: Document) -> list[Document]:
        shared = {"discovery_id": 1, "created_at": 1, "key": {"$ifNull": [key, "$_id"]}}
        pipeline: list[Document] = [
            {"$match": wanted},
            {"$sort": {"created_at": -1}},
            {"$project": fields | shared},
            {"$group": {"_id": "$key", "row": {"$first": "$$ROOT"}}},
        ]
        return [group["row"] for group in self._database[name].aggregate(pipeline)]
