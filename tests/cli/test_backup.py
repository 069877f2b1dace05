import json
import stat
from uuid import uuid4
from zipfile import ZipFile

import pytest

from decisionbox_dagster.discovery.admission import admit_run
from decisionbox_dagster.local.services import open_services
from decisionbox_dagster.model.run import RunOptions
from tests.knowledge.fixtures import word_embedder
from tests.shop import shop_project
from tests.store.populate import client, populate, readable_paths, replies

__all__ = ["word_embedder"]


@pytest.fixture
def move(database, monkeypatch, tmp_path):
    """Goes to an empty home and database, and gives that database."""

    def go():
        name = f"test_{uuid4().hex}"
        monkeypatch.setenv("DECISIONBOX_HOME", str(tmp_path / "new home"))
        monkeypatch.setenv("MONGODB_DB", name)
        return database.client[name]

    return go


@pytest.fixture
def saved(command, store, tmp_path):
    project = shop_project(store, tmp_path / "shop")
    admit_run(store, project, RunOptions(), "api")
    assert command("backup", tmp_path / "saved.zip").status == 0
    return tmp_path / "saved.zip"


def rewrite(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["decisionbox-backup.json"])
    change(manifest, members)
    with ZipFile(path, "w") as archive:
        for name, content in (members | {"decisionbox-backup.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


@pytest.mark.usefixtures("word_embedder")
def test_a_restored_backup_gives_the_same_replies(command, services, home, move, tmp_path):
    with client(services) as api:
        populate(services, api)
        before = replies(api, readable_paths(api), home)
    file = tmp_path / "backup.zip"
    assert "holds the key" in command("backup", file).err
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "lacks the key" in command("backup", "--without-key", tmp_path / "bare.zip").err
    assert "home/secret.key" not in ZipFile(tmp_path / "bare.zip").namelist()

    move()
    assert "Restored 1 project" in command("restore", file).err
    with open_services() as restored, client(restored) as api:
        assert replies(api, before, tmp_path / "new home") == before
        [project] = restored.store.projects.all()
        assert project.warehouse.config["path"].startswith(str(tmp_path / "new home"))
    assert len(before) > 30


def test_a_run_in_flight_comes_back_cancelled(command, saved, move):
    database = move()
    assert command("restore", saved).status == 0
    assert database.discovery_runs.distinct("status") == ["cancelled"]


def test_nothing_is_overwritten(command, saved, database):
    before = saved.read_bytes()
    assert "--force" in command("backup", saved).err
    assert "is not empty" in command("restore", saved).err
    assert (saved.read_bytes(), database.discovery_runs.distinct("status")) == (before, ["pending"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(format=99), "Upgrade DecisionBox"),
        (lambda _, members: members.pop("mongodb/projects.bson"), "is damaged"),
        (
            lambda manifest, members: (
                manifest["files"].update({"../../beside": 0}),
                members.update({"home/../../beside": b""}),
            ),
            "is damaged",
        ),
    ],
)
def test_a_bad_backup_changes_nothing(command, saved, move, tmp_path, change, message):
    rewrite(saved, change)
    database = move()
    assert message in command("restore", saved).err
    assert database.discovery_runs.count_documents({}) == 0
    assert list((tmp_path / "new home").iterdir()) == []


def test_a_file_that_was_cut_short_is_refused(command, saved, move):
    saved.write_bytes(saved.read_bytes()[:-200])
    move()
    assert "is damaged" in command("restore", saved).err


def test_an_interrupted_restore_can_be_repeated(command, saved, move, monkeypatch):
    database = move()
    with monkeypatch.context() as patch:
        patch.setattr("decisionbox_dagster.store.dump.create_indexes", interrupt)
        assert command("restore", saved).status == 130
    assert command("restore", saved).status == 0
    assert database.projects.count_documents({}) == 1
    assert "is not empty" in command("restore", saved).err


def interrupt(_):
    raise KeyboardInterrupt
