"""Runs as the API sees them. Nothing launches them here, so they stay pending."""

from concurrent.futures import ThreadPoolExecutor

from decisionbox_dagster.model.costs import Spend
from decisionbox_dagster.model.run import DiscoveryRun, RunStep, Worker
from decisionbox_dagster.orchestration.queue import Queue
from tests.api.answers import data, error


def test_of_simultaneous_requests_one_starts_a_run_and_the_rest_name_it(api, shop):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(api.post, [f"/projects/{shop.id}/discover"] * 8))
    seen = sorted((each.status_code, each.json()["data"]["status"]) for each in answers)
    assert seen == [(202, "started")] + [(409, "already_running")] * 7
    assert len({each.json()["data"]["run_id"] for each in answers}) == 1


def test_options_are_checked_and_kept(api, store, shop):
    discover = f"/projects/{shop.id}/discover"
    for bad in (
        {"min_steps": -1},
        {"min_steps": 101},
        {"max_steps": 10**30},
        {"areas": ["astrology"]},
        {"max_cost": "much"},
    ):
        error(api.post(discover, json=bad), 400)
    store.projects.update(shop.id, state="pack_generation_pending")
    assert "domain pack" in error(api.post(discover), 409)
    store.projects.update(shop.id, state=None)
    assert data(api.get(f"/projects/{shop.id}/status")) == {"project_id": shop.id}

    sent = {"areas": None, "max_steps": 20, "min_steps": 0, "max_cost": 1.5, "llm": "openai:m"}
    run_id = data(api.post(discover, json=sent), 202)["run_id"]
    run = data(api.get(f"/runs/{run_id}"))
    assert run["options"] == {"max_steps": 20, "min_steps": 0, "max_cost": 1.5}
    assert (run["status"], run["trigger"]) == ("pending", "api")
    assert "discovery_id" not in run


def test_pause_resume_and_cancel(api, shop):
    def start():
        return data(api.post(f"/projects/{shop.id}/discover"), 202)["run_id"]

    first = start()
    error(api.post(f"/runs/{first}/resume"), 409)
    assert data(api.post(f"/runs/{first}/pause"), 202)["status"] == "paused"
    second = start()
    assert data(api.post(f"/runs/{first}/resume"), 409)["run_id"] == second
    assert data(api.delete(f"/runs/{second}"))["status"] == "cancelled"
    error(api.delete(f"/runs/{second}"), 400)
    assert data(api.post(f"/runs/{first}/resume"), 202)["run_id"] == first
    assert data(api.get(f"/projects/{shop.id}/status"))["run"]["id"] == first
    history = data(api.get(f"/projects/{shop.id}/runs"))
    assert [(run["id"], run["status"]) for run in history] == [
        (second, "cancelled"),
        (first, "pending"),
    ]
    error(api.delete("/runs/none"), 404)


def test_a_run_shows_its_cost_and_its_page_in_dagster(api, services, shop):
    services.settings.dagster_public_url = "https://dagster.example"
    api.app.state.queue = Queue(services.store, services.settings)
    spend = {"exploration": Spend(cost_usd=0.25), "analysis": Spend(cost_usd=0.5)}
    worker = Worker(host="worker", pid=1, dagster_run_id="abc")
    services.store.runs.add(DiscoveryRun(project_id=shop.id, spend=spend, worker=worker))
    [run] = data(api.get(f"/projects/{shop.id}/runs"))
    assert (run["cost_usd"], run["dagster_url"]) == (0.75, "https://dagster.example/runs/abc")


def test_polling_sees_each_step_once_while_several_write(api, store):
    def write(number):
        ids = {"run_id": "run", "project_id": "project", "discovery_id": "discovery"}
        step = RunStep(
            key=str(number), phase="exploration", type="info", message=str(number), **ids
        )
        store.run_steps.add(step)

    seen = []
    with ThreadPoolExecutor(3) as pool:
        writes = [pool.submit(write, number) for number in range(60)]
        while True:
            done = all(each.done() for each in writes)
            cursor = {"since": seen[-1]["id"] if seen else "", "limit": 7}
            page = data(api.get("/runs/run/steps", params=cursor))
            seen += page
            if done and not page:
                break
    assert sorted(int(step["message"]) for step in seen) == list(range(60))
    assert not {"key", "discovery_id", "error"} & set(seen[0])
    assert data(api.get("/runs/run/steps?last=3")) == seen[-3:]
    assert data(api.get("/runs/run/steps?limit=99999999999999999999")) == seen

    assert data(api.get("/runs/unknown/steps")) == data(api.get("/runs/unknown/debug-logs")) == []
    assert data(api.get("/runs/run/debug-logs?since=")) == []
    for bad in ("steps?since=yesterday", "steps?limit=-1", "debug-logs?since=2024-01-01T00:00"):
        error(api.get(f"/runs/run/{bad}"), 400)
    error(api.get("/runs/run/debug-logs", params={"since": "0001-01-01T00:00:00+05:00"}), 400)
