"""A project's uploaded files. None is kept unless all that came with it can be read."""

import os
import shutil
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from fastapi import UploadFile
from pydantic import BaseModel

from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.settings import Settings
from decisionbox_providers.warehouse import open_warehouse
from decisionbox_providers.warehouse.base import WarehouseError
from decisionbox_providers.warehouse.files.folder import data_files, forget

MAX_UPLOAD_BYTES = 1_000_000_000
MAX_FILES = 200
_MAX_NAME_BYTES = 200
_INCOMING = ".incoming-"
_LEFT_OVER_SECONDS = 24 * 3600

# In a folder these would be taken for notes, and whoever uploads one means data.
_RENAMED = {".txt": ".csv", ".json": ".jsonl"}

# Reading a file may take a gigabyte of memory.
_reading = threading.Semaphore(2)


class DataFile(BaseModel):
    name: str
    size_bytes: int
    updated_at: datetime


def upload_folder(settings: Settings, project_id: str) -> Path:
    return settings.decisionbox_home / "uploads" / project_id


def uploaded(settings: Settings, project_id: str) -> list[DataFile]:
    stats = {path.name: path.stat() for path in upload_folder(settings, project_id).glob("*")}
    return [
        DataFile(
            name=name,
            size_bytes=stat.st_size,
            updated_at=datetime.fromtimestamp(stat.st_mtime, UTC),
        )
        for name, stat in sorted(stats.items())
    ]


def save_uploads(settings: Settings, project: Project, files: Sequence[UploadFile]) -> None:
    """A file replaces the one of the same name."""
    folder = upload_folder(settings, project.id)
    names = [stored_name(file) for file in files]
    if len({name.casefold() for name in names}) < len(names):
        raise UserError("Two of the files have the same name.")
    if len({*names, *(file.name for file in uploaded(settings, project.id))}) > MAX_FILES:
        raise UserError(f"A project has at most {MAX_FILES} uploaded files.")
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _remove_leftovers(folder.parent)
    with TemporaryDirectory(prefix=_INCOMING, dir=folder.parent) as scratch:
        incoming = Path(scratch, "files")
        incoming.mkdir()
        for name, file in zip(names, files, strict=True):
            with (incoming / name).open("wb") as target:
                shutil.copyfileobj(file.file, target)
                target.flush()
                os.fsync(target.fileno())
        _check_readable(project, incoming, Path(scratch, "converted"))
        folder.mkdir(exist_ok=True)
        for name in names:
            (incoming / name).replace(folder / name)


def remove_upload(settings: Settings, project_id: str, file: DataFile) -> None:
    """With its converted copies."""
    path = upload_folder(settings, project_id) / file.name
    forget(path, settings.decisionbox_home / "tables")
    path.unlink(missing_ok=True)


def remove_uploads(settings: Settings, project_id: str) -> None:
    for file in uploaded(settings, project_id):
        remove_upload(settings, project_id, file)
    with suppress(FileNotFoundError):
        shutil.rmtree(upload_folder(settings, project_id))


def stored_name(file: UploadFile) -> str:
    # Some browsers send the whole path, with either kind of slash.
    name = PureWindowsPath(file.filename or "").name.strip()
    if not name or name.startswith((".", "~$")) or any(each < " " for each in name):
        raise UserError("A file needs a name without control characters or a leading . or ~$.")
    if len(name.encode()) > _MAX_NAME_BYTES:
        raise UserError(f"A file's name has at most {_MAX_NAME_BYTES} bytes.")
    if not file.size:
        raise UserError(f"{name} is empty.")
    path = Path(name)
    return path.stem + _RENAMED.get(path.suffix.lower(), path.suffix)


def _remove_leftovers(uploads: Path) -> None:
    """Of a process that was killed in the middle of an upload."""
    for scratch in uploads.glob(f"{_INCOMING}*"):
        with suppress(FileNotFoundError):
            if time.time() - scratch.stat().st_mtime > _LEFT_OVER_SECONDS:
                shutil.rmtree(scratch)


def _check_readable(project: Project, folder: Path, cache: Path) -> None:
    try:
        known = {path for path, _ in data_files(folder)}
    except WarehouseError:
        known = set()
    if unknown := sorted(set(folder.iterdir()) - known):
        raise UserError(
            f"{unknown[0].name} is not a CSV, TSV, Parquet, JSON Lines, Excel, DuckDB or "
            "SQLite file."
        )
    config = {**project.warehouse.config, "path": str(folder)}
    try:
        with _reading, closing(open_warehouse("duckdb", config, (), None, cache)) as warehouse:
            tables = warehouse.list_tables()
    except WarehouseError as error:
        raise UserError(str(error).replace(f"{folder}/", "")) from None
    if not tables:
        raise UserError("The files hold no table.")
