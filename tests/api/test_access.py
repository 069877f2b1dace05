"""Who gets in, by which route and from where."""

import logging
import re
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from decisionbox_dagster.api.app import create_app
from decisionbox_dagster.api.exposure import check_exposure
from decisionbox_dagster.api.routing import api_router
from decisionbox_dagster.model.access import ROLES
from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.settings import Settings
from tests.api.answers import data, error

OPEN = {"/health", "/health/ready", "/api/v1/health", "/api/v1/auth"}


def documented_roles():
    page = (Path(__file__).parents[2] / "docs/api.md").read_text()
    short = {"P": "/projects/{project_id}", "D": "/discoveries/{discovery_id}", "": ""}
    rows = re.findall(r"^\| `([A-Z]+) ([PD]?)(\S*)` \| (viewer|member|admin) \|", page, re.M)
    return {(method, short[start] + rest): role for method, start, rest, role in rows}


def test_every_route_needs_the_role_that_the_docs_give(api, signed_in):
    served = {
        (method.upper(), path.removeprefix("/api/v1")): operation["x-role"]
        for path, operations in api.app.openapi()["paths"].items()
        for method, operation in operations.items()
        if path not in OPEN
    }
    assert served == documented_roles()

    clients = {role: signed_in(role) for role in ROLES}
    for (method, template), needed in served.items():
        # Unknown ids and a broken body: the role is checked before either, and nothing changes.
        request = {"method": method, "url": re.sub(r"{\w+}", "0" * 24, template), "content": "{"}
        assert api.request(**request).status_code == 401, template
        for role, client in clients.items():
            allowed = {200, 201, 400, 404} if ROLES.index(role) >= ROLES.index(needed) else {403}
            assert client.request(**request).status_code in allowed, (method, template, role)
    for path in OPEN:
        assert api.get(f"http://localhost{path}").status_code == 200


def test_a_route_that_writes_must_name_its_role():
    with pytest.raises(TypeError, match="must name its role"):
        api_router("Test").post("/forgotten")(lambda: None)


def test_without_authentication_everyone_is_an_anonymous_admin(api):
    assert data(api.get("/me")) == {
        "sub": "anonymous",
        "email": "",
        "org_id": "",
        "roles": ["admin"],
    }
    assert data(api.get("/auth")) == {"enabled": False}


def test_a_key_is_shown_once_stored_as_a_hash_and_refused_once_revoked(api, signed_in, store):
    admin = signed_in("admin")
    made = data(admin.post("/api-keys", json={"name": "report", "role": "member"}), 201)
    bearer = {"Authorization": f"bearer {made['key']}"}
    assert data(api.get("/me", headers=bearer))["roles"] == ["member"]
    assert made["key"][10:] not in admin.get("/api-keys").text + str(
        [*store.database.api_keys.find()]
    )

    assert "revoked_at" in data(admin.delete(f"/api-keys/{made['id']}"))
    refused = api.get("/me", headers=bearer)
    assert "revoked" in error(refused, 401)
    assert refused.headers["WWW-Authenticate"] == "Bearer"
    for header in ("", "Bearer", "Bearer dbx_0", f"Basic {made['key']}"):
        error(api.get("/me", headers={"Authorization": header}), 401)


def test_a_web_page_cannot_drive_the_api(api, services):
    for origin in ("https://other.example", "http://localhost:3000", "null"):
        assert "origin" in error(api.post("/projects/sample", headers={"Origin": origin}), 403)
    rebound = {"Host": "other.example:8080", "Origin": "http://other.example:8080"}
    assert "ALLOWED_HOSTS" in error(api.get("/projects", headers=rebound), 403)
    error(api.get("/projects", headers={"Host": "localhost.other.example"}), 403)
    error(api.get("/projects", headers={"Origin": "http://["}), 400)
    assert api.get("/health", headers=rebound).status_code == 200

    for host in ("localhost:8080", "127.0.0.1:8080", "[::1]:8080"):
        assert data(api.get("/projects", headers={"Host": host, "Origin": f"http://{host}"})) == []
    services.settings.allowed_hosts = ["Other.example"]
    assert data(api.get("/projects", headers=rebound)) == []


def test_an_allowed_origin_gets_cors(services):
    services.settings.allowed_origins = ["https://app.example"]
    services.settings.auth_enabled = True
    asking = {
        "Access-Control-Request-Method": "PUT",
        "Access-Control-Request-Headers": "authorization",
    }
    with TestClient(create_app(services), base_url="http://localhost/api/v1") as api:
        ours = {"Origin": "https://app.example"}
        assert api.options("/pricing", headers=ours | asking).status_code == 200
        unsigned = api.get("/me", headers=ours)
        assert unsigned.status_code == 401
        assert unsigned.headers["Access-Control-Allow-Origin"] == "https://app.example"
        theirs = api.options("/pricing", headers={"Origin": "https://other.example", **asking})
        assert "Access-Control-Allow-Origin" not in theirs.headers


def test_beyond_loopback_it_needs_authentication_or_leave():
    for host in ("127.0.0.1", "::1", "localhost", "::ffff:127.0.0.1"):
        check_exposure(Settings(), host)
    for host in ("0.0.0.0", "::", "192.0.2.1", "server.example", ""):
        with pytest.raises(UserError, match="needs authentication"):
            check_exposure(Settings(), host)
        for leave in (
            {"auth_enabled": True},
            {"oidc_issuer": "x"},
            {"allow_unauthenticated": True},
        ):
            check_exposure(Settings(**leave), host)


def test_so_does_a_request_that_another_server_took_beyond_loopback(api, services):
    # The test client opens no socket: this only names the address that took the request.
    outside = "http://192.0.2.1/api/v1/me"
    assert "needs authentication" in error(api.get(outside), 403)
    services.settings.allow_unauthenticated = True
    assert data(api.get(outside))["sub"] == "anonymous"


def test_writes_are_limited_for_each_caller(signed_in, services):
    services.settings.writes_per_minute = 2
    eager, other = signed_in("admin"), signed_in("admin")
    # At most one new minute begins among these.
    answers = [eager.delete("/feedback/none") for _ in range(5)]
    assert [answer.status_code for answer in answers[:2]] == [404, 404]
    refused = next(answer for answer in answers if answer.status_code == 429)
    assert 0 < int(refused.headers["Retry-After"]) <= 60
    data(eager.get("/me"))
    error(other.delete("/feedback/none"), 404)


def test_a_request_is_logged_with_its_user_project_and_run(api, shop, caplog, monkeypatch):
    logger = logging.getLogger("decisionbox_dagster.api.answering")
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    monkeypatch.setattr(logger, "propagate", False)
    with caplog.at_level(logging.INFO, logger.name):
        run_id = data(api.post(f"/projects/{shop.id}/discover"), 202)["run_id"]
        api.get(f"/runs/{run_id}")
        api.delete(f"/runs/{run_id}")
    lines = [r for r in caplog.records if r.name == logger.name]
    assert [(r.status, r.user, r.project_id, r.run_id) for r in lines] == [
        (202, "anonymous", shop.id, run_id),
        (200, "anonymous", shop.id, run_id),
    ]
