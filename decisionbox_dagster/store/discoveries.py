"""Discoveries. Each insight and recommendation is a row of its own, so size is no limit."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from pydantic import BaseModel
from pymongo import DeleteMany, ReplaceOne
from pymongo.collection import Collection

from decisionbox_dagster.model.discovery import Discovery
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.recommendation import Recommendation
from decisionbox_dagster.store.documents import Database, Document, from_document, to_document


class Discoveries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, discovery: Discovery) -> None:
        """Safe to repeat. The discovery's own row comes last, so no reader sees half of one."""
        shared = {
            "project_id": discovery.project_id,
            "discovery_id": discovery.id,
            "domain": discovery.domain,
            "project_category": discovery.category,
            "created_at": discovery.created_at,
        }
        _replace_all(self._database.insights, discovery.insights, shared)
        _replace_all(self._database.recommendations, discovery.recommendations, shared)
        head = to_document(discovery, exclude={"insights", "recommendations"})
        self._database.discoveries.replace_one({"_id": discovery.id}, head, upsert=True)

    def get(self, discovery_id: str) -> Discovery | None:
        head = self._database.discoveries.find_one({"_id": discovery_id})
        return self._assemble(head) if head else None

    def latest(self, project_id: str, limit: int = 30, day: date | None = None) -> list[Discovery]:
        """Newest first. `day` is in UTC."""
        wanted: Document = {"project_id": project_id}
        if day is not None:
            start = datetime.combine(day, time.min, UTC)
            wanted["discovery_date"] = {"$gte": start, "$lt": start + timedelta(days=1)}
        heads = self._database.discoveries.find(wanted).sort("discovery_date", -1).limit(limit)
        return [self._assemble(head) for head in heads]

    def delete(self, discovery_id: str) -> None:
        self._database.discoveries.delete_one({"_id": discovery_id})
        for collection in ("insights", "recommendations"):
            self._database[collection].delete_many({"discovery_id": discovery_id})

    def _assemble(self, head: Document) -> Discovery:
        discovery = from_document(Discovery, head)
        insights = _in_order(self._database.insights, discovery.id)
        discovery.insights = [from_document(Insight, row) for row in insights]
        actions = _in_order(self._database.recommendations, discovery.id)
        discovery.recommendations = [from_document(Recommendation, row) for row in actions]
        return discovery


class Drafts:
    """The insights of a run in progress, kept apart so that no list of findings shows them."""

    def __init__(self, database: Database) -> None:
        self._rows = database.discovery_drafts

    def replace(self, project_id: str, discovery_id: str, insights: Sequence[Insight]) -> None:
        _replace_all(self._rows, insights, {"project_id": project_id, "discovery_id": discovery_id})

    def of(self, discovery_id: str) -> list[Insight]:
        return [from_document(Insight, row) for row in _in_order(self._rows, discovery_id)]

    def drop(self, discovery_id: str) -> None:
        self._rows.delete_many({"discovery_id": discovery_id})


def _replace_all(rows: Collection[Document], items: Sequence[BaseModel], shared: Document) -> None:
    documents = [
        {**to_document(item), **shared, "position": position} for position, item in enumerate(items)
    ]
    mine = {"discovery_id": shared["discovery_id"]}
    rows.bulk_write(
        [
            DeleteMany({**mine, "_id": {"$nin": [row["_id"] for row in documents]}}),
            *(ReplaceOne({**mine, "_id": row["_id"]}, row, upsert=True) for row in documents),
        ]
    )


def _in_order(rows: Collection[Document], discovery_id: str) -> list[Document]:
    # Sorted here: MongoDB limits the memory of a sort that has no index.
    return sorted(rows.find({"discovery_id": discovery_id}), key=lambda row: row["position"])
