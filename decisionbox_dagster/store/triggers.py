"""The projects that start runs by themselves, and how far each has been served."""

from typing import Generic

from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.triggers import Clock, Watch
from decisionbox_dagster.store.documents import Database, Model, from_document


class Memories(Generic[Model]):
    """One row for each project that has the schedule's `switch` on."""

    def __init__(self, database: Database, kind: type[Model], switch: str) -> None:
        self._projects = database.projects
        self._rows = database.project_triggers
        self._kind = kind
        self._switch = switch

    def current(self) -> list[tuple[Project, Model | None]]:
        """Forgets the other projects, so that one that is switched on again starts afresh."""
        found = self._projects.find({f"schedule.{self._switch}": True})
        projects = {row["_id"]: from_document(Project, row) for row in found}
        known = {row["project_id"]: row for row in self._rows.find({"switch": self._switch})}
        if stale := [row["_id"] for key, row in known.items() if key not in projects]:
            self._rows.delete_many({"_id": {"$in": stale}})
        return [
            (project, self._kind.model_validate(known[key]) if key in known else None)
            for key, project in projects.items()
        ]

    def save(self, project_id: str, memory: Model) -> None:
        row = {**memory.model_dump(), "project_id": project_id, "switch": self._switch}
        self._rows.replace_one({"_id": f"{project_id}:{self._switch}"}, row, upsert=True)


class Triggers:
    def __init__(self, database: Database) -> None:
        self.clocks = Memories(database, Clock, "enabled")
        self.watches = Memories(database, Watch, "on_change")
