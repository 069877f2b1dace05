"""The two kinds of numbered step: the live feed, and exploration's checkpoints.

A step's number is the last stored one plus one, tried again on a collision. With a separate
counter, number 8 could be stored before number 7, and a reader past 8 would never see 7.
"""

import hashlib
import re
from collections.abc import Sequence

from pymongo.errors import DuplicateKeyError

from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.model.logs import ExplorationStep
from decisionbox_dagster.model.run import RunStep
from decisionbox_dagster.store.documents import Database, from_document, to_document


class RunSteps:
    def __init__(self, database: Database) -> None:
        self._rows = database.discovery_run_steps

    def add(self, step: RunStep) -> RunStep:
        """Return the stored step, which is the earlier one if its key was stored before."""
        prefix = hashlib.sha256(step.run_id.encode()).hexdigest()[:16]
        while True:
            last = self._rows.find_one({"run_id": step.run_id}, ["_id"], sort=[("_id", -1)])
            number = int(last["_id"].removeprefix(prefix), 16) + 1 if last else 1
            step = step.model_copy(update={"id": f"{prefix}{number:08x}"})
            try:
                self._rows.insert_one(to_document(step))
            except DuplicateKeyError:
                if row := self._rows.find_one({"run_id": step.run_id, "key": step.key}):
                    return from_document(RunStep, row)
            else:
                return step

    def since(self, run_id: str, cursor: str = "", limit: int = 5000) -> list[RunStep]:
        if cursor and not re.fullmatch("[0-9a-f]{24}", cursor):
            raise UserError("since must be the id of a step.")
        rows = self._rows.find({"run_id": run_id, "_id": {"$gt": cursor}}).sort("_id").limit(limit)
        return [from_document(RunStep, row) for row in rows]

    def last(self, run_id: str, count: int) -> list[RunStep]:
        """In order."""
        rows = self._rows.find({"run_id": run_id}).sort("_id", -1).limit(count)
        return [from_document(RunStep, row) for row in rows][::-1]


class ExplorationSteps:
    def __init__(self, database: Database) -> None:
        self._rows = database.discovery_exploration_steps

    def add(self, step: ExplorationStep) -> ExplorationStep:
        """Return the stored step, which is the earlier one if its key was stored before."""
        mine = {"discovery_id": step.discovery_id}
        while True:
            last = self._rows.find_one(mine, ["step"], sort=[("step", -1)])
            step = step.model_copy(update={"step": last["step"] + 1 if last else 1})
            try:
                self._rows.insert_one(to_document(step))
            except DuplicateKeyError:
                if row := self._rows.find_one({**mine, "key": step.key}):
                    return from_document(ExplorationStep, row)
            else:
                return step

    def of(self, discovery_id: str, limit: int = 0) -> list[ExplorationStep]:
        """In order. A limit of 0 gives them all."""
        rows = self._rows.find({"discovery_id": discovery_id}).sort("step").limit(limit)
        return [from_document(ExplorationStep, row) for row in rows]

    def page(
        self, discovery_id: str, limit: int, offset: int = 0, steps: Sequence[int] = ()
    ) -> list[ExplorationStep]:
        """In order, without what the scan keeps for itself. `steps` picks them by number."""
        wanted = {"discovery_id": discovery_id, **({"step": {"$in": steps}} if steps else {})}
        rows = self._rows.find(wanted, {"scan": False}).sort("step").skip(offset).limit(limit)
        return [from_document(ExplorationStep, row) for row in rows]

    def drop_outdated(self, discovery_id: str, data_version: str) -> None:
        """Forget the scan's steps that failed, or saw another state of the tables."""
        outdated = [{"data_version": {"$ne": data_version}}, {"error": {"$ne": None}}]
        self._rows.delete_many(
            {"discovery_id": discovery_id, "scan": {"$ne": None}, "$or": outdated}
        )
