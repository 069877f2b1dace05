"""Polling with 50 clients: 100,000 stored steps and 1,000 discoveries, against a tenth of that.

Each size is a database on one mongod, with an API process of its own. One project holds all the
discoveries, of 6 insights each, and one run holds half of the steps. A client asks in turn for that
run, its steps after a cursor near the end, the project's status, its latest discovery and a page of
its insights, with a pause of 0.25 to 0.75 s before each request. The sizes take turns, and the 95th
percentile is over all of a size's requests after a round of warming up.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx

from decisionbox_dagster.local.mongod import LocalMongod
from decisionbox_dagster.model.project import Project, WarehouseConfig
from decisionbox_dagster.model.run import DiscoveryRun, RunStep
from decisionbox_dagster.store.connection import Store
from decisionbox_dagster.store.documents import to_document
from tests.api.found import save_discovery
from tests.api.served import served_api

CLIENTS = 50
ROUNDS = 4
GOAL = 2.0


def fill(store, steps, discoveries):
    """Returns the paths to poll."""
    project = store.projects.add(Project(name="shop", warehouse=WarehouseConfig(provider="duckdb")))
    for _ in range(discoveries):
        run = store.runs.add(DiscoveryRun(project_id=project.id, status="completed"))
        save_discovery(store, project, run_id=run.id)
        add_steps(store, run, steps // 2 // discoveries)
    live = store.runs.add(DiscoveryRun(project_id=project.id, status="running"))
    cursor = add_steps(store, live, steps // 2)[-6]
    return [
        f"/runs/{live.id}",
        f"/runs/{live.id}/steps?since={cursor}",
        f"/projects/{project.id}/status",
        f"/projects/{project.id}/discoveries/latest",
        f"/projects/{project.id}/insights?limit=10",
    ]


def add_steps(store, run, count):
    """In one write, since the store's own way waits for the disk at each step."""
    ids = {"run_id": run.id, "project_id": run.project_id, "discovery_id": "none"}
    said = {"phase": "exploration", "type": "query", "message": "Looked.", "query": "SELECT " * 40}
    rows = [
        to_document(RunStep(id=f"{run.id[-16:]}{number:08x}", key=str(number), **ids, **said))
        for number in range(count)
    ]
    return store.database.discovery_run_steps.insert_many(rows).inserted_ids


async def poll(url, paths, seconds):
    """Returns how long each request took."""
    taken, end = [], time.monotonic() + seconds

    async def client(number):
        pauses = random.Random(number)
        async with httpx.AsyncClient(base_url=f"{url}/api/v1", timeout=120, verify=False) as api:
            while time.monotonic() < end:
                await asyncio.sleep(pauses.uniform(0.25, 0.75))
                number += 1
                start = time.perf_counter()
                answer = await api.get(paths[number % len(paths)])
                taken.append(time.perf_counter() - start)
                assert answer.raise_for_status().json()["data"]

    await asyncio.gather(*map(client, range(CLIENTS)))
    return taken


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--discoveries", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=10, help="of each round")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, targets = Path(scratch), {}
        with LocalMongod(home) as mongod, ExitStack() as servers:
            uri = mongod.wait()
            for count in (options.discoveries // 10, options.discoveries):
                name = f"bench_{count}"
                with Store.open(uri, name) as store:
                    paths = fill(store, count * 100, count)
                variables = {"MONGODB_URI": uri, "MONGODB_DB": name, "DECISIONBOX_HOME": scratch}
                targets[count] = servers.enter_context(served_api(home / name, **variables)), paths
            rounds = [
                {n: asyncio.run(poll(*target, options.seconds)) for n, target in targets.items()}
                for _ in range(ROUNDS + 1)
            ]
        mongod.wait_until_stopped()

    slow = []
    for count in targets:
        taken = [each * 1000 for measured in rounds[1:] for each in measured[count]]
        slow.append(statistics.quantiles(taken, n=20)[-1])
        print(
            f"{count * 100:,} steps and {count:,} discoveries: median "
            f"{statistics.median(taken):.1f} ms, p95 {slow[-1]:.1f} ms, of {len(taken):,} requests"
        )
    print(f"ratio of the p95s {slow[1] / slow[0]:.2f} (the goal is at most {GOAL})")


if __name__ == "__main__":
    main()
