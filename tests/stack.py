"""The real service, as `decisionbox up` runs it, on free ports and a home of its own."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from uuid import uuid4

import httpx
import psutil

from tests.servers import free_port
from tests.shop import COMMAND, write_shop

PATIENCE_SECONDS = 400
_MARK = "DECISIONBOX_TEST_STACK"
_COMMANDS = {
    "up": "decisionbox_dagster.cli up",
    "code": "dagster api grpc",
    "daemon": "dagster._daemon",
    "webserver": "decisionbox_dagster.local.webserver",
    "api": "decisionbox_dagster.api",
    "dashboard": "streamlit run",
    "mongod": "bin/mongod --dbpath",
}


def wait_for(condition, what, seconds=PATIENCE_SECONDS, every=0.2):
    """Gives the first true value. A server that is down counts as not yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if value := condition():
                return value
        time.sleep(every)
    raise AssertionError(f"Waited {seconds} s in vain for {what}.")


class Stack:
    def __init__(self, folder, env=None):
        self.home, self.data = folder / "home", folder / "data"
        self.data.mkdir(parents=True, exist_ok=True)
        self._output = folder / "up.log"
        ports = {name: str(free_port()) for name in ("PORT", "DASHBOARD_PORT", "DAGSTER_PORT")}
        self.api_url, self.dashboard_url, self.dagster_url = (
            f"http://127.0.0.1:{port}" for port in ports.values()
        )
        self.env = {
            **{name: value for name, value in os.environ.items() if "MONGODB_" not in name},
            **ports,
            "DECISIONBOX_HOME": str(self.home),
            "DECISIONBOX_DATA_DIRS": str(self.data),
            _MARK: uuid4().hex,
            **(env or {}),
        }
        self.api = httpx.Client(base_url=f"{self.api_url}/api/v1", timeout=120, trust_env=False)
        self.process = None

    def start(self):
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                [*COMMAND, "up"], env=self.env, stdout=output, stderr=output
            )
        wait_for(lambda: "is ready" in self.output or self.process.poll() is not None, "the start")
        assert self.process.poll() is None, self.output

    def stop(self):
        """As Ctrl-C does. Gives the exit status."""
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(PATIENCE_SECONDS)

    @property
    def output(self):
        return self._output.read_text()

    def log(self, part):
        return (self.home / "logs" / f"{part}.log").read_text()

    def processes(self):
        """Every living process that this stack started, known by a mark in its environment."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(_MARK) == self.env[_MARK]:
                    found.append(process)
        return found

    def part(self, name):
        """Its process, or None while it is down."""
        for process in self.processes():
            with suppress(psutil.Error):
                command = " ".join(process.cmdline())
                if _COMMANDS[name] in command and "mongod_keeper" not in command:
                    return process
        return None

    def kill_all(self):
        """`kill -9` with no time for any of them to react, as a power cut gives none."""
        while processes := self.processes():
            for sent in (signal.SIGSTOP, signal.SIGKILL):
                for process in processes:
                    with suppress(psutil.NoSuchProcess):
                        process.send_signal(sent)
            self.process.wait()

    def get(self, path, **params):
        return _data(self.api.get(path, params=params))

    def post(self, path, body=None):
        return _data(self.api.post(path, json=body))

    def graphql(self, query, **variables):
        body = {"query": query, "variables": variables}
        response = httpx.post(f"{self.dagster_url}/graphql", json=body, timeout=120)
        assert response.is_success, response.text
        return response.json()["data"]

    def launch(self, job, config=None, location="decisionbox"):
        """As Dagster's launchpad does. Gives the Dagster run's id."""
        selector = {
            "repositoryLocationName": location,
            "repositoryName": "__repository__",
            "jobName": job,
        }
        launched = self.graphql(
            "mutation ($run: ExecutionParams!) { launchRun(executionParams: $run) {"
            " __typename ... on LaunchRunSuccess { run { id } } ... on Error { message } } }",
            run={"selector": selector, "runConfigData": config or {}},
        )["launchRun"]
        assert "run" in launched, launched
        return launched["run"]["id"]

    def dagster_statuses(self, run_id):
        """Of a run's attempts, oldest first."""
        found = self.graphql(
            'query ($id: String!) { runsOrError(filter: {tags: [{key: "dagster/partition",'
            " value: $id}]}) { ... on Runs { results { status } } } }",
            id=run_id,
        )
        return [run["status"] for run in reversed(found["runsOrError"]["results"])]

    def shop_project(self, name="shop", **fields):
        """Gives its id."""
        warehouse = {"provider": "duckdb", "config": {"path": str(write_shop(self.data / name))}}
        return self.post("/projects", {"name": name, "warehouse": warehouse, **fields})["id"]

    def discover(self, project_id, **options):
        return self.post(f"/projects/{project_id}/discover", options)["run_id"]

    def wait_for_run(self, run_id):
        """Gives the run as it ended."""

        def ended():
            run = self.api.get(f"/runs/{run_id}").json().get("data")
            return run if run and run["status"] not in ("pending", "running") else None

        return wait_for(ended, f"the end of the run {run_id}")


def _data(response):
    assert response.is_success, f"{response.status_code} {response.text}"
    return response.json()["data"]


@contextmanager
def running_stack(folder, env=None):
    stack = Stack(folder, env)
    try:
        stack.start()
        yield stack
    finally:
        stack.api.close()
        try:
            stack.stop()
        finally:
            stack.kill_all()
