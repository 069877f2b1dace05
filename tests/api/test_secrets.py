"""Secrets go in and never come out, and only an admin says where they are sent."""

import pytest

from tests.api.answers import data, error
from tests.model_server import ModelServer
from tests.servers import free_port

PASSWORD = "a-password-of-more-than-twenty-9876"


def postgres(**config):
    address = {"host": "127.0.0.1", "port": free_port(), "database": "shop", "user": "reader"}
    return {"provider": "postgres", "config": address | config}


def openai(server=None, **config):
    address = {"base_url": f"{server.url}/v1"} if server else {}
    return {"provider": "openai", "model": "m", "config": address | config}


@pytest.fixture
def vendor():
    with ModelServer() as server:
        server.pages = {"/models": {"data": [{"id": "gpt-own"}]}}
        yield server


def test_a_credential_in_the_settings_becomes_a_secret(api, services):
    sent = {
        "name": "Shop",
        "warehouse": postgres(credentials=PASSWORD, dataset="sales, stock"),
        "llm": openai(api_key="short"),
    }
    created = api.post("/projects", json=sent)
    project = data(created, 201)
    path = f"/projects/{project['id']}"
    assert project["warehouse"]["datasets"] == ["sales", "stock"]
    assert services.secrets.get(project["id"], "warehouse-credentials") == PASSWORD
    listed = api.get(f"{path}/secrets")
    masks = {secret["key"]: secret["masked"] for secret in data(listed)}
    assert masks == {"llm-credentials": "***", "warehouse-credentials": "***9876"}

    tested = api.post(f"{path}/test/warehouse")
    assert (data(tested)["success"], data(tested)["provider"]) == (False, "postgres")
    misplaced = api.put(path, json={"warehouse": postgres(password=PASSWORD)})
    assert "password is not a setting" in error(misplaced, 400)
    mistyped = api.put(f"{path}/secrets/key", json={"value": [PASSWORD]})
    error(mistyped, 400)
    stored = str(list(services.store.database.projects.find()))
    shown = "".join(each.text for each in (created, listed, tested, misplaced, mistyped))
    assert PASSWORD not in stored + shown

    error(api.put(f"{path}/secrets/key", json={"value": ""}), 400)
    error(api.put(f"{path}/secrets/no spaces", json={"value": "x"}), 400)
    services.store.projects.set_index_status(project["id"], "failed")
    saved = api.put(f"{path}/secrets/warehouse-credentials", json={"value": "new"})
    assert data(saved) == {"key": "warehouse-credentials", "masked": "***", "status": "saved"}
    assert data(api.get(path))["schema_index_status"] == "pending_indexing"


def test_a_connection_can_be_tested_before_and_after_it_is_saved(api, shop):
    well = {"success": True, "provider": "duckdb", "datasets": ["main"]}
    assert data(api.post(f"/projects/{shop.id}/test/warehouse")) == well
    assert (
        data(api.post("/test/warehouse", json={"warehouse": shop.warehouse.model_dump()})) == well
    )
    outside = {"provider": "duckdb", "config": {"path": "/"}}
    error(api.post("/test/warehouse", json={"warehouse": outside}), 400)
    assert "no language model" in data(api.post(f"/projects/{shop.id}/test/llm"))["error"]


def test_a_member_cannot_point_a_warehouse_or_loosen_a_filter(signed_in, shop):
    admin, member = signed_in("admin"), signed_in("member")
    server = postgres()
    error(member.post("/projects", json={"name": "Mine", "warehouse": server}), 403)
    error(member.put(f"/projects/{shop.id}", json={"warehouse": server}), 403)
    project = data(admin.post("/projects", json={"name": "Ours", "warehouse": server}), 201)
    path = f"/projects/{project['id']}"
    for change in (
        {"config": server["config"] | {"host": "localhost"}},
        {"config": server["config"] | {"sslmode": "disable"}},
        {"config": server["config"] | {"credentials": "guess"}},
        {"filter_field": "region", "filter_value": "Alps"},
        {"shared_tables": ["orders"]},
        shop.warehouse.model_dump(),
    ):
        error(member.put(path, json={"name": "Changed", "warehouse": server | change}), 403)
    assert data(member.get(path)) == project
    data(member.put(path, json={"warehouse": server | {"datasets": ["sales"]}}))

    files, path = shop.warehouse.model_dump(), f"/projects/{shop.id}"
    filtered = files | {"filter_field": "region", "filter_value": "Alps"}
    project = data(admin.put(path, json={"warehouse": filtered}))
    for change in (files, filtered | {"filter_value": "Iberia"}, filtered | {"datasets": ["x"]}):
        assert "tenant filter" in error(member.put(path, json={"warehouse": change}), 403)
    assert data(member.put(path, json=project | {"name": "Renamed"}))["name"] == "Renamed"


def test_a_key_goes_only_to_the_address_that_an_admin_gave(signed_in, shop, vendor, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    admin, member, viewer = map(signed_in, ("admin", "member", "viewer"))
    path, live = f"/projects/{shop.id}", "/providers/llm/openai/models/live"
    data(member.put(path, json={"llm": {"provider": "claude", "model": "m"}}))
    with ModelServer() as elsewhere:
        for slot in ("llm", "blurb_llm", "embedding"):
            assert "base_url" in error(member.put(path, json={slot: openai(elsewhere)}), 403)
        assert "admin" in data(viewer.post(live, json=openai(elsewhere)))["live_error"]

        data(admin.put(path, json={"llm": openai(vendor, credentials_json="saved")}))
        for change in (openai(elsewhere), openai(), {"provider": "claude", "model": "m"}):
            error(member.put(path, json={"llm": change}), 403)
        data(member.put(path, json={"llm": openai(vendor, timeout_seconds=90) | {"model": "n"}}))
        assert elsewhere.seen == []

        assert "live_error" not in data(viewer.post(f"{path}/providers/llm/models/live"))
        assert data(admin.post(f"{path}/test/llm")) == {
            "success": True,
            "provider": "openai",
            "model": "n",
        }
        assert {seen.headers["authorization"] for seen in vendor.seen} == {"Bearer saved"}

        elsewhere.pages = vendor.pages
        listed = data(admin.post(live, json=openai(elsewhere)))
        assert "gpt-own" in [model["id"] for model in listed["models"]]
        assert "from-the-environment" not in str(elsewhere.seen)
