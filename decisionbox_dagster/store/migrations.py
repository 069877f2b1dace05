"""The stored format's version, and the steps from each version to the next."""

import time
from collections.abc import Callable, Sequence
from datetime import timedelta

from pymongo import ReturnDocument

from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.store.documents import Database

Migration = Callable[[Database], None]

# The first takes version 1 to version 2. Append only; each must be safe to run again after a crash.
MIGRATIONS: Sequence[Migration] = ()

# How long a process that died while migrating keeps the others waiting.
_LEASE = timedelta(minutes=10)
FORMAT = {"_id": "format"}


def migrate(database: Database, migrations: Sequence[Migration] = MIGRATIONS) -> None:
    """Bring the database to the newest version. Of several processes, one does each step."""
    newest = len(migrations) + 1
    while (version := _stored_version(database, newest)) < newest:
        free = {**FORMAT, "version": version, "locked_until": {"$not": {"$gt": now()}}}
        if not database.meta.find_one_and_update(free, {"$set": {"locked_until": now() + _LEASE}}):
            time.sleep(0.1)
            continue
        try:
            migrations[version - 1](database)
            database.meta.update_one(FORMAT, {"$max": {"version": version + 1}})
        finally:
            database.meta.update_one(FORMAT, {"$unset": {"locked_until": ""}})
    if version > newest:
        raise UserError(
            f"The database {database.name} is in format {version}, and this DecisionBox reads up "
            f"to format {newest}. Upgrade DecisionBox; nothing was changed."
        )


def _stored_version(database: Database, if_new: int) -> int:
    stored = database.meta.find_one_and_update(
        FORMAT,
        {"$setOnInsert": {"version": if_new}},
        upsert=True,
        return_document=ReturnDocument.AFTER,
    )
    assert stored is not None
    return int(stored["version"])
