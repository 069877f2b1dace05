"""Runs a container's command and environment as a process here, in place of a container engine."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

from tests.api.answers import data
from tests.deploy.tools import DEPLOY, run
from tests.shop import write_shop
from tests.stack import wait_for

_IMAGE_VARIABLES = re.findall(
    r"^(?:ENV)? +([A-Z_]+)=(\S+)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE
)


class Containers:
    """`moves` says what stands here for a path, a host or a port of the deployment."""

    def __init__(self, folder, moves):
        self.folder, self.home = folder, folder / "home"
        self.dagster_home = folder / "dagster"
        self._moves = {
            "/var/lib/decisionbox": self.home,
            "/etc/decisionbox/dagster": self.dagster_home,
            "/tmp/dagster": folder / "artifacts",
            "0.0.0.0": "127.0.0.1",
            **moves,
        }
        self._started = {}

    def moved(self, text):
        pattern = "|".join(map(re.escape, sorted(self._moves, key=len, reverse=True)))
        return re.sub(rf"(?<![\w-])({pattern})(?![\w-])", lambda m: str(self._moves[m[0]]), text)

    def mount_dagster_home(self, files):
        self.dagster_home.mkdir()
        for name, text in files.items():
            (self.dagster_home / name).write_text(self.moved(text))

    def start(self, name, command, variables):
        with (self.folder / f"{name}.log").open("w") as log:
            process = self._started[name] = subprocess.Popen(
                **self._process(command, variables), stdout=log, stderr=log, start_new_session=True
            )
        return process

    def run(self, command, variables):
        how = self._process(command, variables)
        return run(*how.pop("args"), **how)

    def logs(self):
        return "\n".join(
            f"{log.name}: {log.read_text()[-3000:]}" for log in self.folder.glob("*.log")
        )

    def close(self):
        for process in self._started.values():
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        print(self.logs())

    def _process(self, command, variables):
        variables = {**dict(_IMAGE_VARIABLES), **variables}
        environment = {name: self.moved(value) for name, value in variables.items()}
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        # Here the model is in the user's cache. No Qdrant server is packaged.
        del environment["DECISIONBOX_CACHE"]
        environment["QDRANT_URL"] = ""
        inherited = {name: value for name, value in os.environ.items() if "MONGODB" not in name}
        # Dagster's own arguments, in JSON, are already of this machine.
        arguments = [each if each.startswith("{") else self.moved(each) for each in command]
        return {"args": arguments, "env": inherited | environment, "cwd": self.folder}


def admin_client(containers, variables, port):
    """Signed in with a first key that was made as the manual says."""
    key = containers.run(["decisionbox", "keys", "create", "first", "--role", "admin"], variables)
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", timeout=120, trust_env=False)
    wait_for(lambda: api.get("/health").is_success, "the API and Dagster")
    assert api.get("/projects").status_code == 401
    api.headers["Authorization"] = f"Bearer {key.strip()}"
    return api


def request_run_on_upload(api, folder):
    files = [("files", (path.name, path.read_bytes())) for path in write_shop(folder).iterdir()]
    project = data(api.post("/projects/upload", files=files), 201)
    return data(api.post(f"/projects/{project['id']}/discover"), 202)["run_id"]


def best_finding(api, run_id):
    run = data(api.get(f"/runs/{run_id}"))
    assert run["status"] in ("pending", "running", "completed"), run
    if run["status"] == "completed":
        return data(api.get(f"/discoveries/{run['discovery_id']}"))["insights"][0]["name"]
    return None
