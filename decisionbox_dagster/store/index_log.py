"""The log of indexing."""

from datetime import datetime

from decisionbox_dagster.model.indexing import IndexLine
from decisionbox_dagster.store.documents import (
    Database,
    Document,
    from_document,
    from_optional,
    to_document,
)


class IndexLog:
    def __init__(self, database: Database) -> None:
        self._rows = database.schema_index_logs

    def add(self, line: IndexLine) -> None:
        self._rows.insert_one(to_document(line))

    def last(self, project_id: str) -> IndexLine | None:
        row = self._rows.find_one({"project_id": project_id}, sort=[("created_at", -1)])
        return from_optional(IndexLine, row)

    def since(self, project_id: str, since: datetime | None, limit: int = 200) -> list[IndexLine]:
        """Oldest first. Without `since`, the newest `limit` lines."""
        wanted: Document = {"project_id": project_id}
        if since is not None:
            wanted["created_at"] = {"$gt": since}
        rows = self._rows.find(wanted).sort("created_at", 1 if since else -1).limit(limit)
        lines = [from_document(IndexLine, row) for row in rows]
        return lines if since else lines[::-1]
