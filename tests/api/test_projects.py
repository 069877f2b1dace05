"""Making and changing projects."""

from datetime import datetime

from decisionbox_dagster.model.schema import ColumnProfile, Schema, TableProfile
from tests.api.answers import data, error
from tests.shop import write_shop


def on_files(path, **more):
    return {
        "name": "Shop",
        "warehouse": {"provider": "duckdb", "config": {"path": str(path)}},
        **more,
    }


def test_a_name_and_a_warehouse_are_enough(api, data_dir):
    sent = on_files(data_dir, id="mine", status="gone", source_key="k", colour="red", llm=None)
    project = data(api.post("/projects", json=sent), 201)
    assert len(project["id"]) == 24
    assert (project["domain"], project["status"]) == ("general", "active")
    assert (project["embedding"]["provider"], project["llm"]["provider"]) == ("local", "")
    assert project["schema_index_status"] == "pending_indexing"
    assert project["prompts"] == data(api.get(f"/projects/{project['id']}/prompts?defaults=true"))
    assert not {"source_key", "state", "description"} & set(project)
    assert data(api.get("/projects")) == [project]
    assert data(api.get("/projects?offset=1")) == []

    # A client may send back what it was given.
    again = data(api.put(f"/projects/{project['id']}", json=project))
    assert {**again, "updated_at": ""} == {**project, "updated_at": ""}


def test_bad_input_names_its_cause_and_stores_nothing(api, data_dir):
    bedrock = {"provider": "bedrock", "model": "m", "config": {"wire_override": "morse"}}
    for fault, cause in (
        ({"name": "  "}, "name"),
        ({"name": 5}, "name"),
        ({"warehouse": None}, "warehouse.provider"),
        ({"warehouse": {"provider": "paper"}}, "Unknown warehouse"),
        ({"warehouse": {"provider": "postgres"}}, "host is required"),
        ({"warehouse": {"provider": "duckdb", "filter_field": "shop"}}, "filter_value"),
        ({"domain": "none"}, "Unknown domain pack"),
        ({"domain": "gaming", "category": "none"}, "no category"),
        ({"llm": bedrock}, "wire_override"),
        ({"max_cost": -1}, "max_cost"),
        ({"schedule": {"enabled": True, "cron_expr": "often"}}, "cron_expr"),
        ({"schedule": {"cron_expr": "0 6 * * *", "timezone": "Mars/Olympus"}}, "timezone"),
        ({"focus": {"roles": {"orders.status": "king"}}}, "focus.roles"),
    ):
        assert cause in error(api.post("/projects", json=on_files(data_dir, **fault)), 400)
    assert data(api.get("/projects")) == []


def test_put_changes_only_what_it_is_sent(api, shop):
    def put(**fields):
        return data(api.put(f"/projects/{shop.id}", json=fields))

    model = {"provider": "claude", "model": "m", "config": {"timeout_seconds": 30}}
    weekly = {"enabled": True, "cron_expr": "0 6 * * 1", "timezone": "Asia/Tokyo"}
    first = put(description="Ours", llm=model, blurb_llm=model, schedule=weekly, max_cost=2)
    assert first["llm"]["config"] == {"timeout_seconds": "30"}
    due = [datetime.fromisoformat(each) for each in first["schedule"]["next_runs"]]
    assert {(each.weekday(), each.hour, each.tzname()) for each in due} == {(0, 6, "UTC+09:00")}

    unset = {"provider": "", "model": "", "config": None, "datasets": None}
    off = {"enabled": False, "cron_expr": "", "max_steps": 0}
    second = put(
        name="Renamed", domain="gaming", warehouse=unset, llm=unset, schedule=off, state="x"
    )
    assert second == {**first, "name": "Renamed", "updated_at": second["updated_at"]}
    assert "schema_index_status" not in second

    third = put(llm=None, blurb_llm=unset, max_cost=None, schedule={"enabled": False})
    assert third["llm"]["provider"] == ""
    assert not {"blurb_llm", "max_cost"} & set(third)
    assert third["schedule"] == {**first["schedule"], "enabled": False, "next_runs": []}
    assert len(data(api.get(f"/projects/{shop.id}/schedule/next?count=7"))) == 7
    error(api.get(f"/projects/{shop.id}/schedule/next?cron_expr=never"), 400)

    prompts = {"exploration": "Look.", "analysis_areas": {"a.$b": {"name": "Mine"}}}
    saved = data(api.put(f"/projects/{shop.id}/prompts", json=prompts))
    assert data(api.get(f"/projects/{shop.id}/prompts")) == saved
    focus = data(api.put(f"/projects/{shop.id}/focus", json={"joins": {"orders.code": None}}))
    assert data(api.get(f"/projects/{shop.id}/focus")) == focus
    assert focus["joins"] == {"orders.code": None}
    assert put()["schema_index_status"] == "pending_indexing"


def test_a_project_reads_only_the_data_folders_and_its_own_uploads(api, services, data_dir, home):
    write_shop(data_dir)
    (data_dir / "link").symlink_to(data_dir.parent)
    upload = {"files": ("orders.csv", "a,b\n1,2\n")}
    theirs = data(api.post("/projects/upload", files=upload), 201)["warehouse"]["config"]["path"]
    services.settings.decisionbox_data_dirs += f":{home}"
    for path in (
        data_dir.parent,
        f"{data_dir}/..",
        f"{data_dir}2",
        data_dir / "link",
        theirs,
        home,
    ):
        assert "DECISIONBOX_DATA_DIRS" in error(api.post("/projects", json=on_files(path)), 400)
    project = data(api.post("/projects", json=on_files(f"{data_dir}/./orders.csv")), 201)
    assert project["warehouse"]["config"]["path"] == str(data_dir / "orders.csv")
    error(api.put(f"/projects/{project['id']}", json=on_files(theirs)), 400)


def test_the_schema_shows_no_personal_value_no_hidden_table_and_no_earlier_tenant(
    api, store, shop, hooks
):
    email = ColumnProfile(name="email", type="text", personal=True, common=["a@example.com"])
    tables = [TableProfile(dataset="main", name=name, columns=[email]) for name in ("a", "b")]
    store.schemas.save(shop, Schema(tables=tables))
    hooks.register_cached_schema_filter("first", lambda project, names: names[:1])
    shown = api.get(f"/projects/{shop.id}/schema")
    assert [table["name"] for table in data(shown)["tables"]] == ["a"]
    assert "example.com" not in shown.text

    tenant = {**shop.warehouse.model_dump(), "filter_field": "region", "filter_value": "Alps"}
    data(api.put(f"/projects/{shop.id}", json={"warehouse": tenant}))
    assert data(api.get(f"/projects/{shop.id}/schema"))["tables"] == []


def test_each_step_of_indexing_needs_its_state(api, store, shop):
    project = f"/projects/{shop.id}"

    def status():
        return data(api.get(f"{project}/schema-index/status"))["status"]

    assert status() == ""
    error(api.post(f"{project}/schema-index/retry"), 409)
    error(api.post(f"{project}/schema-index/cancel"), 409)
    store.projects.set_index_status(shop.id, "failed", "No password.")
    assert data(api.post(f"{project}/schema-index/retry"), 202) == {"status": "pending_indexing"}

    store.projects.set_index_status(shop.id, "indexing")
    error(api.delete(project), 409)
    error(api.post(f"{project}/schema-index/invalidate-cache"), 409)
    assert data(api.post(f"{project}/schema-index/cancel"), 202) == {"status": "cancelling"}
    assert status() == "cancelled"

    store.schemas.save(shop, Schema(tables=[]))
    assert data(api.get(f"{project}/schema-index/cache-info"))["cached"]
    data(api.post(f"{project}/schema-index/invalidate-cache"), 202)
    assert data(api.get(f"{project}/schema-index/cache-info")) == {"cached": False}
    assert status() == "needs_reindex"
    data(api.post(f"{project}/reindex"), 202)
    assert status() == "pending_indexing"


def test_deleting_takes_its_secrets_and_leaves_other_projects(
    api, services, shop, discovery, data_dir
):
    doomed = data(api.post("/projects", json=on_files(data_dir)), 201)["id"]
    for project_id in (doomed, shop.id):
        data(api.put(f"/projects/{project_id}/secrets/llm-credentials", json={"value": "key"}))
    run_id = data(api.post(f"/projects/{doomed}/discover"), 202)["run_id"]
    assert data(api.delete(f"/projects/{doomed}")) == {"deleted": doomed, "secrets_skipped": False}
    error(api.get(f"/runs/{run_id}"), 404)
    error(api.delete(f"/projects/{doomed}"), 404)
    assert services.secrets.list(doomed) == []
    assert services.secrets.get(shop.id, "llm-credentials") == "key"
    assert len(data(api.get(f"/discoveries/{discovery.id}"))["insights"]) == 6
