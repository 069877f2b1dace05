"""An installation in one ZIP file: the database, the uploads and the key file."""

import os
import shutil
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel, ValidationError

from decisionbox_dagster.discovery.lifecycle import cancel_run
from decisionbox_dagster.discovery.services import KEY_FILE, Services
from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.store import dump
from decisionbox_dagster.store.migrations import MIGRATIONS

_MANIFEST = "decisionbox-backup.json"


class Manifest(BaseModel):
    format: int
    home: Path
    collections: list[str] = []
    # When each file of the home was last changed, in nanoseconds. A ZIP file keeps less.
    files: dict[str, int] = {}


def back_up(services: Services, target: Path, with_key: bool) -> Manifest:
    """The file has mode 0600, and is there whole or not at all."""
    home, database = services.settings.decisionbox_home, services.store.database
    manifest = Manifest(
        format=len(MIGRATIONS) + 1, home=home, collections=dump.collection_names(database)
    )
    with TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
        draft = Path(scratch, target.name)
        draft.touch(0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name in manifest.collections:
                with archive.open(f"mongodb/{name}.bson", "w", force_zip64=True) as member:
                    dump.dump(database, name, member)
            for path in [*home.glob("uploads/[!.]*/*"), *(home.glob(KEY_FILE) if with_key else ())]:
                name = path.relative_to(home).as_posix()
                manifest.files[name] = path.stat().st_mtime_ns
                archive.write(path, f"home/{name}")
            archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    return manifest


def restore(services: Services, source: Path) -> Manifest:
    """Into an empty database. Nothing changes unless the whole file can be read."""
    home, store = services.settings.decisionbox_home, services.store
    dump.check_empty(store.database)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=home, prefix=".restore-") as scratch:
        unpacked = Path(scratch)
        manifest = _unpack(source, unpacked)
        collections = {path.stem: path for path in unpacked.glob("mongodb/*.bson")}
        dump.load(store.database, collections, manifest.format)
        for name, changed in manifest.files.items():
            _place(unpacked / "home" / name, home / name, changed)
    for project in store.projects.all():
        if project.warehouse.config.get("path") == str(manifest.home / "uploads" / project.id):
            dump.move_files(store.database, project, home / "uploads" / project.id)
    # Its collections were read at different moments, so such a run cannot be resumed.
    for run in store.runs.active():
        cancel_run(store, run)
    dump.finish(store.database)
    return manifest


def _unpack(source: Path, folder: Path) -> Manifest:
    try:
        with ZipFile(source) as archive:
            manifest = Manifest.model_validate_json(archive.read(_MANIFEST))
            names = [f"mongodb/{name}.bson" for name in manifest.collections]
            names += [f"home/{name}" for name in manifest.files]
            # Extracting checks each checksum, and keeps a name such as ../x within the folder.
            if all(archive.extract(name, folder) == str(folder / name) for name in names):
                return manifest
    except (BadZipFile, KeyError, ValidationError, zlib.error, EOFError):
        pass
    raise UserError(f"{source} is damaged, or is not from `decisionbox backup`.")


def _place(file: Path, target: Path, changed: int) -> None:
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if target.name == KEY_FILE and target.exists():
        # Another database may have its secrets under that key.
        shutil.copy(target, target.with_name(f"{KEY_FILE}.{target.stat().st_mtime_ns}"))
    file.chmod(0o600)
    os.utime(file, ns=(changed, changed))
    file.replace(target)
