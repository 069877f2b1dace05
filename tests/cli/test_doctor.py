import base64
import shutil

import pytest

from tests.knowledge.fixtures import on_server, word_embedder
from tests.model_server import Raw, model_server
from tests.servers import free_port
from tests.shop import shop_project

__all__ = ["model_server", "word_embedder"]

pytestmark = pytest.mark.usefixtures("word_embedder")


def failures(result):
    """Each failed line with the remedy after it."""
    lines = result.out.splitlines()
    found = [f"{line} {lines[at + 1]}" for at, line in enumerate(lines) if line.startswith("FAIL")]
    assert result.status == bool(found)
    return found


def test_a_sound_installation_passes_and_a_lost_source_is_named(command, store, tmp_path):
    shop_project(store, tmp_path / "shop")
    assert failures(sound := command("doctor")) == []
    assert "ok    shop: warehouse" in sound.out
    shutil.rmtree(tmp_path / "shop")
    [failure] = failures(command("doctor"))
    assert "shop: warehouse" in failure


@pytest.mark.parametrize(
    ("name", "value", "part", "remedy"),
    [
        ("PORT", "high", "settings", "docs/configuration.md"),
        ("MONGODB_URI", "mongodb://u:secret@", "mongodb", "MONGODB_URI"),
        ("QDRANT_URL", "http://127.0.0.1:{port}", "qdrant", "QDRANT_URL"),
        ("SECRET_ENCRYPTION_KEY", base64.b64encode(bytes(32)).decode(), "secrets", "another key"),
        ("SMTP_HOST", "127.0.0.1", "mail", "SMTP_"),
        ("DAGSTER_URL", "http://127.0.0.1:{port}", "dagster", "daemon"),
    ],
)
def test_a_broken_part_is_named_with_its_remedy(
    command, services, tmp_path, monkeypatch, name, value, part, remedy
):
    project = shop_project(services.store, tmp_path / "shop")
    services.secrets.set(project.id, "llm-credentials", "secret")
    for port in ("PORT", "SMTP_PORT"):
        monkeypatch.setenv(port, str(free_port()))
    monkeypatch.setenv(name, value.format(port=free_port()))
    failure = failures(command("doctor"))[-1]
    assert (failure.split()[1], remedy in failure, ":secret" in failure) == (part, True, False)


def test_a_model_is_called_only_when_asked(command, store, tmp_path, model_server):
    shop_project(store, tmp_path / "shop", llm=on_server(model_server))
    model_server.script = [Raw(401, {"error": {"message": "No."}})] * 2
    assert (failures(command("doctor")), len(model_server.script)) == ([], 2)
    assert "shop: model" in failures(command("doctor", "--models"))[0]
