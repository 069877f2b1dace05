"""Whatever is sent or goes wrong, the answer is an envelope that names the cause."""

import json

from pymongo import MongoClient
from pymongo.errors import ServerSelectionTimeoutError

from decisionbox_dagster.orchestration.queue import Queue
from tests.api.answers import data, error
from tests.servers import free_port


def test_bodies_that_could_not_be_stored_are_refused(api, shop):
    path = f"/projects/{shop.id}"
    for body, cause in (
        ("{", "EOF"),
        (b'{"name": "\xff"}', "not usable JSON"),
        ('{"name": "\\ud800"}', "not usable JSON"),
        ('{"max_cost": NaN}', "not usable JSON"),
        ('{"max_cost": 1e999}', "max_cost"),
        ('{"profile": {"a\\u0000": 1}}', "NUL"),
        ('{"profile": {"a": ' + "[" * 40 + "]" * 40 + "}}", "nested"),
        ("[" * 100_000, "not usable JSON"),
        ("[]", "body"),
        ("", "body"),
    ):
        assert cause in error(api.put(path, content=body), 400), body

    odd = {"$set": {"a.b": 10**30, "$ref": 1, "$id": 2}, "": None, "<b>": "é😀"}
    as_curl_sends_it = {"Content-Type": "application/x-www-form-urlencoded"}
    with_mark = json.dumps({"profile": odd}).encode("utf-8-sig")
    assert data(api.put(path, content=with_mark, headers=as_curl_sends_it))["profile"] == odd


def test_a_body_over_the_limit_is_refused_with_or_without_a_length(api, shop):
    large = json.dumps({"profile": {"text": "x" * 2_000_000}}).encode()
    for content in (large, iter([large])):
        assert "2 MB" in error(api.put(f"/projects/{shop.id}", content=content), 413)
    assert "profile" not in data(api.get(f"/projects/{shop.id}"))
    # A route that reads no body must not act and then refuse.
    error(api.post(f"/projects/{shop.id}/reindex", content=large), 413)
    assert "schema_index_status" not in data(api.get(f"/projects/{shop.id}"))

    rows = b"city,sales\n" + b"Oslo,1\n" * 400_000
    data(api.post("/projects/upload", files={"files": ("a.csv", rows)}), 201)
    promised = {"Content-Length": "1000000001"}
    refused = api.post("/projects/upload", files={"files": ("a.csv", b"a")}, headers=promised)
    assert "1,000 MB" in error(refused, 413)


def test_unknown_routes_and_faults_keep_the_envelope(api, store, monkeypatch):
    error(api.get("/nowhere"), 404)
    error(api.patch("/projects"), 405)

    def failing(exception):
        def page(*_):
            raise exception

        monkeypatch.setattr(store.projects, "page", page)
        return api.get("/projects")

    assert "password" not in error(failing(RuntimeError("password")), 500)
    down = failing(ServerSelectionTimeoutError("refused"))
    assert "Cannot reach MongoDB" in error(down, 503)
    assert down.headers["X-Content-Type-Options"] == "nosniff"


def test_health_names_the_part_that_is_down(api, services, monkeypatch):
    assert api.get("/health").json() == {"status": "ok", "services": {"mongodb": {"status": "ok"}}}
    services.settings.dagster_url = f"http://127.0.0.1:{free_port()}"
    api.app.state.queue = Queue(services.store, services.settings)
    with MongoClient("127.0.0.1", free_port()) as nobody:
        monkeypatch.setattr(services.store, "database", nobody.decisionbox)
        ready = api.get("http://localhost/health/ready")
        monkeypatch.undo()
    assert (ready.status_code, ready.json()["status"]) == (503, "degraded")
    states = {name: part["status"] for name, part in ready.json()["services"].items()}
    assert states == {"mongodb": "error", "dagster": "error"}
    assert api.get("http://localhost/health").json() == {"status": "ok"}
