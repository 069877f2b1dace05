"""Each project's indexed schema, one row to a table."""

from datetime import datetime

from pymongo import DeleteMany, ReplaceOne

from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.store.documents import Database, Document


class Schemas:
    def __init__(self, database: Database) -> None:
        self._rows = database.project_schema_cache

    def get(self, project: Project) -> Schema | None:
        """None unless it was indexed under the project's present connection, filter and focus."""
        return self._read({"project_id": project.id, "scope": project.scope})

    def last(self, project_id: str) -> Schema | None:
        """As it was last indexed, whatever has changed since."""
        return self._read({"project_id": project_id})

    def stamp(self, project_id: str) -> tuple[datetime, str] | None:
        """When it was last indexed, and under which scope."""
        row = self._rows.find_one({"_id": project_id}, ["cached_at", "scope"])
        return (row["cached_at"], row["scope"]) if row else None

    def _read(self, mine: Document) -> Schema | None:
        rows = list(self._rows.find(mine).sort("position"))
        rest = next((row["schema"] for row in rows if "schema" in row), None)
        if rest is None:
            return None
        tables = [row["table"] for row in rows if "table" in row]
        return Schema.model_validate({**rest, "tables": tables})

    def save(self, project: Project, schema: Schema) -> None:
        parts: dict[str, Document] = {
            f"{project.id}:{table.qualified}": {"table": table.model_dump()}
            for table in schema.tables
        }
        # Last, so that a first save that is cut short reads as no schema at all.
        parts[project.id] = {"schema": schema.model_dump(exclude={"tables"})}
        shared = {"project_id": project.id, "scope": project.scope, "cached_at": now()}
        self._rows.bulk_write(
            [
                DeleteMany({"project_id": project.id, "_id": {"$nin": list(parts)}}),
                *(
                    ReplaceOne({"_id": key}, {**shared, **part, "position": position}, upsert=True)
                    for position, (key, part) in enumerate(parts.items())
                ),
            ]
        )

    def drop(self, project_id: str) -> None:
        self._rows.delete_many({"project_id": project_id})
