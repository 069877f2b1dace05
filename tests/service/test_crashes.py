"""`kill -9` of each part and of all at once, with a run in each of the five phases."""

import threading
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest

from decisionbox_dagster.model.run import PHASES
from tests.service.holding import Hold
from tests.stack import wait_for

pytestmark = pytest.mark.slow


class Client:
    """Polls the runs' steps with `since`, and writes, whatever happens to the service."""

    def __init__(self, stack, project, runs):
        self._api, self._lists = stack.api, f"/projects/{project}/lists"
        self.steps = {run: [] for run in runs}
        self.acknowledged = []
        self._tries = 0

    def poll(self):
        for run, seen in self.steps.items():
            response = self._api.get(f"/runs/{run}/steps", params={"since": _last_id(seen)})
            seen += response.json().get("data", [])

    def write(self):
        self._tries += 1
        response = self._api.post(self._lists, json={"name": f"list {self._tries}"})
        if response.status_code == 201:
            self.acknowledged.append(response.json()["data"]["id"])

    @contextmanager
    def at_work(self):
        done = threading.Event()

        def work():
            while not done.wait(0.5):
                with suppress(httpx.TransportError):
                    self.poll()
                    if len(self.acknowledged) < 90:
                        self.write()

        thread = threading.Thread(target=work)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


def _last_id(steps):
    return steps[-1]["id"] if steps else ""


def outline(stack, run):
    """What must be the same after a crash as without one."""
    found = f"/discoveries/{run['discovery_id']}"
    discovery = stack.get(found)
    return {
        "feed": sorted(step["message"] for step in stack.get(f"/runs/{run['id']}/steps")),
        "steps": [(s["step"], s["query_purpose"]) for s in stack.get(f"{found}/exploration-steps")],
        "areas": sorted(row["area_id"] for row in stack.get(f"{found}/analysis-steps")),
        "checks": len(stack.get(f"{found}/validation-results")),
        "insights": [(each["name"], each["evidence"]["value"]) for each in discovery["insights"]],
        "actions": [each["title"] for each in discovery["recommendations"]],
        "discoveries": len(stack.get(f"/projects/{run['project_id']}/discoveries")),
    }


@pytest.fixture(scope="module")
def undisturbed(stack):
    run = stack.wait_for_run(stack.discover(stack.shop_project("undisturbed")))
    assert run["status"] == "completed", run
    expected = outline(stack, run)
    assert all(expected.values())
    return expected


def kill(stack, victim, workers):
    if victim == "everything":
        stack.kill_all()
    elif victim == "workers":
        for worker in workers:
            worker.kill()
    else:
        for name in victim.split(" and "):
            stack.part(name).kill()


@pytest.mark.parametrize(
    ("victim", "attempts"),
    [
        ("workers", {2}),
        ("code", {1}),
        ("api and daemon and webserver", {1}),
        # A worker notices only if it needs MongoDB just then.
        ("mongod", {1, 2, 3}),
        ("everything", {2}),
    ],
)
def test_a_kill_in_any_phase_loses_and_doubles_nothing(stack, undisturbed, victim, attempts):
    holds, runs = [], []
    for phase in PHASES:
        project = stack.shop_project(f"{victim} in {phase}")
        holds.append(Hold(stack.home, project, phase).ask())
        runs.append(stack.discover(project))
    client = Client(stack, project, runs)

    with client.at_work():
        workers = [psutil.Process(wait_for(hold.worker, "a phase")) for hold in holds]
        assert tuple(stack.get(f"/runs/{run}")["phase"] for run in runs) == PHASES
        # The last write before the kill is the one most easily lost.
        last = stack.post(f"/projects/{project}/lists", {"name": "last"})["id"]
        kill(stack, victim, workers)
        for hold in holds:
            hold.release()
        if victim == "everything":
            stack.start()
        ended = [stack.wait_for_run(run) for run in runs]
    client.poll()

    assert [(run["status"], run.get("error")) for run in ended] == [("completed", None)] * 5
    assert {run["attempt"] for run in ended} <= attempts
    for run in ended:
        assert outline(stack, run) == undisturbed
        assert client.steps[run["id"]] == stack.get(f"/runs/{run['id']}/steps")
    stored = {each["id"] for each in stack.get(f"/projects/{project}/lists")}
    assert stored >= {last, *client.acknowledged}
    wait_for(lambda: stack.api.get("/health").is_success, "every part to be back")
