"""Turns the progress of indexing into lines of the project's indexing log."""

from datetime import timedelta

from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.indexing import IndexLine
from decisionbox_dagster.store.connection import Store


class IndexRecord:
    def __init__(self, store: Store, project_id: str, run_id: str) -> None:
        self._store = store
        self._ids = {"project_id": project_id, "run_id": run_id}
        self._started_at = self._last_at = now()
        self._profiled = 0
        # Set once the tables are listed.
        self.tables_total = 0

    def note(self, line: str) -> None:
        """After listing, a line is of one table that is being profiled, or the last of all."""
        done = self.tables_total
        if line.startswith("Profiling "):
            done, self._profiled = self._profiled, self._profiled + 1
        # The log's cursor is a time, so no two lines may share one.
        self._last_at = max(now(), self._last_at + timedelta(milliseconds=1))
        self._store.index_log.add(
            IndexLine(
                **self._ids,
                line=line,
                phase="schema_discovery" if self.tables_total else "listing_tables",
                tables_total=self.tables_total,
                tables_done=done,
                started_at=self._started_at,
                created_at=self._last_at,
            )
        )
