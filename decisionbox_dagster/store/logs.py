"""The logs that are no checkpoint. Saving one again replaces it, and a failure is only logged."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime

from bson.errors import BSONError
from pymongo import ReplaceOne
from pymongo.errors import PyMongoError

from decisionbox_dagster.model.logs import (
    AnalysisStep,
    DebugLog,
    LogRow,
    RecommendationLog,
    ValidationResult,
)
from decisionbox_dagster.store.documents import (
    Database,
    Document,
    from_document,
    from_optional,
    to_document,
)

log = logging.getLogger(__name__)


class Logs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save_analysis(self, rows: Sequence[AnalysisStep]) -> None:
        keyed = {f"{row.discovery_id}:{row.area_id}": row for row in rows}
        self._replace("discovery_analysis_steps", keyed)

    def save_validations(self, rows: Sequence[ValidationResult]) -> None:
        keyed = {f"{row.discovery_id}:{row.insight_id}": row for row in rows}
        self._replace("discovery_validation_results", keyed)

    def save_recommendation(self, row: RecommendationLog) -> None:
        self._replace("discovery_recommendation_log", {row.discovery_id: row})

    def add_debug(self, rows: Sequence[DebugLog]) -> None:
        if rows:
            with _tolerated("discovery_debug_logs"):
                documents = [to_document(row) for row in rows]
                self._database.discovery_debug_logs.insert_many(documents, ordered=False)

    def keep_validations(self, discovery_id: str, insight_ids: Collection[str]) -> None:
        """Forget the checks of insights that an earlier attempt had and this one has not."""
        with _tolerated("discovery_validation_results"):
            self._database.discovery_validation_results.delete_many(
                {"discovery_id": discovery_id, "insight_id": {"$nin": list(insight_ids)}}
            )

    def analysis(self, discovery_id: str) -> list[AnalysisStep]:
        rows = self._database.discovery_analysis_steps.find({"discovery_id": discovery_id})
        return [from_document(AnalysisStep, row) for row in rows.sort("run_at")]

    def validations(self, discovery_id: str) -> list[ValidationResult]:
        rows = self._database.discovery_validation_results.find({"discovery_id": discovery_id})
        return [from_document(ValidationResult, row) for row in rows.sort("validated_at")]

    def recommendation(self, discovery_id: str) -> RecommendationLog | None:
        row = self._database.discovery_recommendation_log.find_one({"discovery_id": discovery_id})
        return from_optional(RecommendationLog, row)

    def debug(self, run_id: str, since: datetime | None = None, limit: int = 200) -> list[DebugLog]:
        wanted: Document = {"run_id": run_id}
        if since is not None:
            wanted["created_at"] = {"$gt": since}
        rows = self._database.discovery_debug_logs.find(wanted).sort("created_at").limit(limit)
        return [from_document(DebugLog, row) for row in rows]

    def _replace(self, collection: str, rows: Mapping[str, LogRow]) -> None:
        writes = [ReplaceOne({"_id": key}, to_document(row), True) for key, row in rows.items()]
        if writes:
            with _tolerated(collection):
                self._database[collection].bulk_write(writes, ordered=False)


@contextmanager
def _tolerated(collection: str) -> Iterator[None]:
    try:
        yield
    except (PyMongoError, BSONError) as error:
        log.warning("A row of %s was not saved: %s", collection, error)
