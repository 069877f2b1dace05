"""The whole database as one BSON file for each collection, as mongodump writes them."""

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import IO, cast

from bson import CodecOptions, decode_file_iter
from bson.raw_bson import RawBSONDocument

from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.store.documents import Database
from decisionbox_dagster.store.indexes import create_indexes
from decisionbox_dagster.store.migrations import FORMAT, MIGRATIONS, migrate

_RAW = CodecOptions(document_class=RawBSONDocument)
_BATCH = 500
_UNFINISHED = {"_id": "unfinished restore"}
# A row of these is written after the rows that it refers to, so it is read before them.
_READ_FIRST = ("projects", "discovery_runs", "discoveries")


def collection_names(database: Database) -> list[str]:
    """In an order that is safe to dump while runs go on."""
    names = set(database.list_collection_names()) - {"meta"}
    return [*(name for name in _READ_FIRST if name in names), *sorted(names - {*_READ_FIRST})]


def dump(database: Database, name: str, file: IO[bytes]) -> None:
    for batch in database[name].find_raw_batches():
        file.write(cast(bytes, batch))


def check_empty(database: Database) -> None:
    """What a restore that was cut short has left does not count."""
    used = any(database[name].find_one({}, ["_id"]) for name in collection_names(database))
    if used and not database.meta.find_one(_UNFINISHED):
        raise UserError(
            f"The database {database.name} is not empty, and nothing was changed. "
            "Restore with a new DECISIONBOX_HOME, or a new MONGODB_DB."
        )


def load(database: Database, files: Mapping[str, Path], version: int) -> None:
    """Replaces every collection, and migrates. Call `finish` when all else is in place."""
    if version > len(MIGRATIONS) + 1:
        raise UserError(f"The backup is in format {version}. Upgrade DecisionBox to read it.")
    database.meta.replace_one(_UNFINISHED, _UNFINISHED, upsert=True)
    # With their indexes, which rows in an older format need not satisfy.
    for name in collection_names(database):
        database.drop_collection(name)
    for name, path in files.items():
        for batch in _batches(path):
            database.get_collection(name, codec_options=_RAW).insert_many(batch)
    database.meta.update_one(FORMAT, {"$set": {"version": version}})
    migrate(database)
    create_indexes(database)


def finish(database: Database) -> None:
    database.meta.delete_one(_UNFINISHED)


def move_files(database: Database, project: Project, folder: Path) -> None:
    """The files are the same, so what was made from them stays valid."""
    moved = project.model_copy(deep=True)
    moved.warehouse.config["path"] = str(folder)
    database.projects.update_one(
        {"_id": project.id}, {"$set": {"warehouse.config.path": str(folder)}}
    )
    for name in ("project_schema_cache", "discovery_runs", "project_triggers"):
        database[name].update_many({"scope": project.scope}, {"$set": {"scope": moved.scope}})


def _batches(path: Path) -> Iterator[list[RawBSONDocument]]:
    with path.open("rb") as file:
        rows = decode_file_iter(file, _RAW)
        while batch := list(islice(rows, _BATCH)):
            yield batch
