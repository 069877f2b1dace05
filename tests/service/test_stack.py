"""`decisionbox up`, driven over HTTP. The tests share one stack, and the last one stops it."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import httpx
import psutil
import pyarrow as pa
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from decisionbox_dagster.sql.connect import config_of
from decisionbox_providers.warehouse.sources import parse_source
from tests.servers import postgres
from tests.service.holding import IN_A_QUERY, Hold
from tests.shop import write_shop
from tests.stack import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def scheduled(stack):
    """Made first, so that the wait for its minute passes during the other tests."""
    project = stack.shop_project("scheduled")
    due = datetime.now(ZoneInfo("Asia/Kolkata")) + timedelta(seconds=80)
    schedule = {"enabled": True, "cron_expr": f"{due:%M %H} * * *", "timezone": str(due.tzinfo)}
    assert stack.api.put(f"/projects/{project}", json={"schedule": schedule}).is_success
    return project


@pytest.fixture(scope="module")
def shop(stack):
    """A project, and the ids that eight simultaneous requests for a run were given."""
    (write_shop(stack.data / "shop") / "scratch_copy.csv").write_text("a,b\n1,2\n")
    project = stack.shop_project("shop")
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(stack.api.post, [f"/projects/{project}/discover"] * 8))
    return project, answers, stack.wait_for_run(answers[0].json()["data"]["run_id"])


def runs_of(stack, project):
    return stack.get(f"/projects/{project}/runs")


def test_it_prints_addresses_that_answer(stack):
    for url in (stack.api_url, stack.dagster_url, stack.dashboard_url):
        assert url in stack.output
    assert httpx.get(stack.dagster_url).is_success
    assert httpx.get(stack.dashboard_url).is_success
    health = wait_for(lambda: (r := stack.api.get("/health")).is_success and r.json(), "health")
    assert health["services"]["dagster"] == {"status": "ok"}


def test_simultaneous_requests_give_one_run(stack, shop):
    project, answers, run = shop

    assert sorted(answer.status_code for answer in answers) == [202] + [409] * 7
    assert {answer.json()["data"]["run_id"] for answer in answers} == {run["id"]}
    assert len(runs_of(stack, project)) == 1
    wait_for(lambda: stack.dagster_statuses(run["id"]) == ["SUCCESS"], "Dagster's run to end")


def test_a_run_leaves_its_findings_and_its_logs(stack, shop):
    project, _, run = shop
    assert run["status"] == "completed", run
    found = f"/discoveries/{run['discovery_id']}"

    assert "Nordics" in json.dumps(stack.get(found)["insights"][0])
    for route in ("exploration-steps", "analysis-steps", "validation-results"):
        assert stack.get(f"{found}/{route}"), route
    assert stack.get(f"{found}/recommendation-log")["insight_count"]
    assert stack.get(f"/runs/{run['id']}/debug-logs")[0]["sql_query"]
    steps = stack.get(f"/runs/{run['id']}/steps")
    assert stack.get(f"/runs/{run['id']}/steps", since=steps[1]["id"]) == steps[2:]
    progress = stack.get(f"/projects/{project}/schema-index/status")["progress"]
    assert (progress["tables_done"], progress["tables_total"]) == (2, 2)
    assert run["dagster_url"].startswith(f"{stack.dagster_url}/runs/")


def test_the_logs_carry_the_ids(stack, shop):
    project, _, run = shop

    def of_the_run(part):
        lines = [json.loads(line) for line in stack.log(part).splitlines() if line[:1] == "{"]
        ours = [line for line in lines if line.get("run_id") == run["id"]]
        return [line["message"] for line in ours if line.get("project_id") == project]

    assert "The run is pending." in of_the_run("api")
    wait_for(lambda: "The run is completed." in of_the_run("code"), "the worker's last line")


def test_the_example_plugin_works_in_worker_sensor_and_api(stack, shop):
    project, _, run = shop

    def ledger():
        return httpx.get(f"{stack.api_url}/ledger/runs").json()["data"]

    tables = stack.get(f"/projects/{project}/schema-cache/tables")["tables"]
    assert tables == ["main.orders", "main.stores"]
    assert wait_for(lambda: ledger().get(run["id"]), "the completion hook") == "completed"


def test_a_finished_discovery_is_embedded_unasked(stack, shop):
    def embedded():
        query = """{ runsOrError(filter: {pipelineName: "decisionbox_embed"}) {
            ... on Runs { results { status } } } }"""
        statuses = {run["status"] for run in stack.graphql(query)["runsOrError"]["results"]}
        return statuses & {"SUCCESS", "FAILURE"}

    assert wait_for(embedded, "the embedding job", every=1) == {"SUCCESS"}


def test_a_launch_from_dagster_needs_only_a_name(stack, shop):
    project, _, _ = shop
    config = {"ops": {"decisionbox_start_discovery_op": {"config": {"project": "shop"}}}}

    stack.launch("decisionbox_start_discovery", config)

    run = wait_for(lambda: len(runs := runs_of(stack, project)) == 2 and runs[0], "the run")
    assert run["trigger"] == "dagster"
    assert stack.wait_for_run(run["id"])["status"] == "completed"


def test_reindexing_is_no_run(stack, shop):
    project, _, _ = shop
    before, index = runs_of(stack, project), f"/projects/{project}/schema-index"

    stack.post(f"/projects/{project}/reindex")

    wait_for(lambda: stack.get(f"{index}/logs")[-1]["line"] == "Indexed 2 tables", "indexing")
    assert stack.get(f"{index}/status")["status"] == "ready"
    assert len(runs_of(stack, project)) == len(before)


def test_a_schedule_runs_in_its_time_zone(stack, scheduled):
    (run,) = wait_for(lambda: runs_of(stack, scheduled), "the schedule")

    assert run["trigger"] == "schedule"
    assert stack.wait_for_run(run["id"])["status"] == "completed"


def postgres_project(stack, database):
    database.load({"orders": pa.table({"id": [1, 2]})})
    source = parse_source(database.url)
    warehouse = config_of(source).model_dump(include={"provider", "config", "datasets"})
    warehouse["config"]["credentials"] = source.credentials
    return stack.post("/projects", {"name": "cancelled", "warehouse": warehouse})["id"]


def test_cancel_stops_the_query_and_resume_keeps_the_id(stack):
    database = postgres().new_database()
    sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    projects = [postgres_project(stack, database), *map(stack.shop_project, ("ended", "paused"))]
    holds = [Hold(stack.home, project, IN_A_QUERY).ask() for project in projects]
    cancelled, terminated, paused = map(stack.discover, projects)
    workers = [psutil.Process(wait_for(hold.worker, "the query")) for hold in holds]
    wait_for(lambda: database.execute(sleeping), "PostgreSQL to be at work")

    assert stack.api.delete(f"/runs/{cancelled}").is_success
    in_dagster = stack.get(f"/runs/{terminated}")["dagster_url"].rpartition("/")[2]
    terminate = "mutation ($id: String!) { terminateRun(runId: $id) { __typename } }"
    stack.graphql(terminate, id=in_dagster)
    stack.post(f"/runs/{paused}/pause")

    wait_for(lambda: not set(workers) & set(stack.processes()), "the workers to end")
    wait_for(lambda: not database.execute(sleeping), "PostgreSQL to stop", 30)
    ended = [stack.wait_for_run(run)["status"] for run in (cancelled, terminated, paused)]
    assert ended == ["cancelled", "cancelled", "paused"]
    holds[2].release()
    assert stack.post(f"/runs/{paused}/resume")["run_id"] == paused
    assert stack.wait_for_run(paused)["status"] == "completed"


@pytest.mark.parametrize(
    ("method", "headers"),
    [("POST", {"origin": "https://pages.example"}), ("POST", {"host": "a.example"}), ("GET", {})],
)
def test_a_web_page_cannot_drive_dagster(stack, method, headers):
    url, query = f"{stack.dagster_url}/graphql", {"query": "{ version }"}

    assert httpx.request(method, url, params=query, headers=headers).status_code == 403
    assert httpx.post(url, params=query, headers={"origin": stack.dagster_url}).is_success


def test_only_dagsters_own_page_gets_a_websocket(stack):
    def open_from(origin):
        url = f"{stack.dagster_url.replace('http', 'ws')}/graphql"
        with connect(url, origin=origin, subprotocols=["graphql-ws"], proxy=None) as opened:
            return opened.subprotocol

    assert open_from(stack.dagster_url) == "graphql-ws"
    with pytest.raises(InvalidStatus):
        open_from("https://pages.example")


def test_stopping_in_a_run_leaves_nothing_and_the_next_start_resumes_it(stack):
    project = stack.shop_project("interrupted")
    hold = Hold(stack.home, project, "exploration").ask()
    run = stack.discover(project)
    wait_for(hold.worker, "the run")
    assert "Restarting" not in stack.output

    assert stack.stop() == 0
    assert stack.output.endswith("Stopped.\n")
    wait_for(lambda: not stack.processes(), "the last process to exit", 10)

    hold.release()
    stack.start()
    assert stack.wait_for_run(run)["status"] == "completed"

    stack.process.kill()
    wait_for(lambda: not stack.processes(), "the parts of a killed supervisor to end")
