"""How long the service takes to start on a run, and whether it gets through a full queue.

On one `decisionbox up`, in turns, with the queue empty before each:

- from sending POST /discover, on an indexed shop of 4,000 rows, to the run's first step;
- from sending Dagster a launch of five empty assets, to their end and to the start of the first.
  They have a code location of their own, so their worker imports only Dagster.

Then 20 projects are asked for a run at once.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from decisionbox_dagster.local.sockets import accepts
from tests.stack import running_stack, wait_for

EMPTY_ASSETS = """
import dagster as dg

assets = [dg.asset(name=f"a{n}", deps=[f"a{n - 1}"] if n else [])(lambda: None) for n in range(5)]
job = dg.define_asset_job("empty", assets, executor_def=dg.in_process_executor)
defs = dg.Definitions(assets=assets, jobs=[job])
"""
RUN = """query ($id: ID!) { runOrError(runId: $id) {
    ... on Run { status endTime stepStats { startTime } } } }"""
BUSY = """{ runsOrError(filter: {statuses: [QUEUED, STARTING, STARTED]}) {
    ... on Runs { count } } }"""


@contextmanager
def empty_location(folder):
    dagster_home, socket = folder / "home" / "dagster", folder / "empty.sock"
    dagster_home.mkdir(parents=True)
    (folder / "empty.py").write_text(EMPTY_ASSETS)
    location = {"grpc_server": {"socket": str(socket), "location_name": "empty"}}
    (dagster_home / "locations.yaml").write_text(json.dumps({"load_from": [location]}))
    command = [sys.executable, "-m", "dagster", "api", "grpc", "-f", "empty.py", "-s", socket]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, **quiet) as server:
        try:
            wait_for(lambda: accepts(socket), "the code server of the empty assets")
            yield
        finally:
            server.kill()


def settle(stack):
    wait_for(lambda: not stack.graphql(BUSY)["runsOrError"]["count"], "an empty queue", every=0.5)
    # The queue is read once a second, and neither side may keep in step with that.
    time.sleep(random.random())


def to_first_step(stack, project):
    sent = time.time()
    run = stack.discover(project)
    steps = wait_for(lambda: stack.get(f"/runs/{run}/steps"), "the first step", every=1)
    assert stack.wait_for_run(run)["status"] == "completed"
    return datetime.fromisoformat(steps[0]["created_at"]).timestamp() - sent


def empty_assets(stack):
    """Seconds to their end, and to the start of the first."""
    sent = time.time()
    launched = stack.launch("empty", location="empty")

    def ended():
        run = stack.graphql(RUN, id=launched)["runOrError"]
        return run["endTime"] and run

    run = wait_for(ended, "the empty assets", every=1)
    assert run["status"] == "SUCCESS"
    return run["endTime"] - sent, min(step["startTime"] for step in run["stepStats"]) - sent


def start_of_a_run(stack, rounds):
    project = stack.shop_project()
    index = f"/projects/{project}/schema-index/status"
    wait_for(lambda: stack.get(index)["status"] == "ready", "indexing")
    seconds = []
    for _ in range(rounds):
        settle(stack)
        ours = to_first_step(stack, project)
        settle(stack)
        seconds.append((ours, *empty_assets(stack)))
    ours, whole, first = map(statistics.median, zip(*seconds, strict=True))
    print(f"request to first step: {ours:.2f} s (median of {rounds})")
    print(f"five empty assets, to their end: {whole:.2f} s; ratio {ours / whole:.2f}")
    print(f"five empty assets, to the start of the first: {first:.2f} s; ratio {ours / first:.2f}")


def full_queue(stack, count):
    settle(stack)
    projects = [stack.shop_project(f"shop {number}") for number in range(count)]
    start = time.perf_counter()
    with ThreadPoolExecutor(count) as pool:
        runs = list(pool.map(stack.discover, projects))
    ended = [stack.wait_for_run(run) for run in runs]
    statuses = Counter(run["status"] for run in ended)
    resumed = sum(run["attempt"] > 1 for run in ended)
    print(
        f"{count} projects at once: {statuses['completed']} completed, {resumed} resumed, "
        f"in {time.perf_counter() - start:.0f} s"
    )
    assert statuses == {"completed": count}, statuses


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--projects", type=int, default=20)
    sizes = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with empty_location(folder), running_stack(folder) as stack:
            start_of_a_run(stack, sizes.rounds)
            full_queue(stack, sizes.projects)


if __name__ == "__main__":
    main()
