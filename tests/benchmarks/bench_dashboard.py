"""Each page of the dashboard with 1,000 findings and a 5,000-step run, against a tenth of that.

Each size is a database on one mongod, with an API process of its own. Its project has two runs,
each with all the findings, an action for each, and as many feed lines, exploration steps and logged
calls as there are steps. A page is opened in a new session through AppTest, so its time is that of
its script and its API calls. A browser would add the same drawing time to both sizes, and so lower
the ratio. The sizes take turns, and the figure is the median after a round of warming up.
"""

import argparse
import logging
import os
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from decisionbox_dagster.local.mongod import LocalMongod
from decisionbox_dagster.model.logs import AnalysisStep, DebugLog, ExplorationStep
from decisionbox_dagster.store.connection import Store
from decisionbox_dagster.store.documents import to_document
from tests.api.served import served_api
from tests.benchmarks.bench_api import add_steps
from tests.knowledge.fixtures import indexed
from tests.shop import shop_project
from tests.ui.reader import PAGES, Reader, query_of
from tests.ui.stored import action, save_run, tracked

STEPS_PER_FINDING = 5
GOAL = 2.0
HISTORIES = ("new", "persisting", "worsened", "improved", "resolved")
AREAS = ("revenue", "customers", "operations")


def fill(store, folder, count):
    """Gives the later discovery."""
    project = indexed(store, shop_project(store, folder))
    for _ in range(2):
        insights = [
            tracked(f"Returns are high in region {n}", HISTORIES[n % 5], AREAS[n % 3])
            for n in range(count)
        ]
        actions = [action(f"Review region {n}", each) for n, each in enumerate(insights)]
        steps = count * STEPS_PER_FINDING
        discovery = save_run(store, project, insights, actions, total_steps=steps)
        add_steps(store, store.runs.get(discovery.run_id), steps)
        add_logs(store, discovery)
    return discovery


def add_logs(store, discovery):
    ids = {"project_id": discovery.project_id, "discovery_id": discovery.id}
    ids["run_id"] = discovery.run_id
    numbers, query = range(1, discovery.total_steps + 1), "SELECT " * 40
    store.database.discovery_exploration_steps.insert_many(
        to_document(ExplorationStep(key=str(n), step=n, query=query, **ids)) for n in numbers
    )
    call = {"log_type": "warehouse", "component": "warehouse", "operation": "query", **ids}
    call |= {"discovery_run_id": discovery.run_id, "success": True, "sql_query": query}
    store.logs.add_debug([DebugLog(**call) for _ in numbers])
    store.logs.save_analysis([AnalysisStep(area_id=a, area_name=a, **ids) for a in AREAS])


def milliseconds_to_open(url, discovery, page, tab):
    os.environ["API_URL"] = url
    start = time.perf_counter()
    reader = Reader().open(page, tab=tab, **query_of(page, discovery))
    taken = time.perf_counter() - start
    assert not reader.errors, reader.errors
    return taken * 1000


def measure(targets, rounds):
    """For each page and tab, the median at each size."""
    taken = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds + 1):
        for page, tabs in PAGES.items():
            for tab in tabs:
                for count, target in targets.items():
                    taken[f"{page} {tab}"][count].append(milliseconds_to_open(*target, page, tab))
    return {
        name: [statistics.median(times[1:]) for times in sizes.values()]
        for name, sizes in taken.items()
    }


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--findings", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    # AppTest warns that it is no server, for each page.
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        home, targets = Path(scratch), {}
        with LocalMongod(home) as mongod, ExitStack() as servers:
            uri = mongod.wait()
            for count in (options.findings // 10, options.findings):
                name = f"bench_{count}"
                with Store.open(uri, name) as store:
                    discovery = fill(store, home / "shop", count)
                variables = {"MONGODB_URI": uri, "MONGODB_DB": name, "DECISIONBOX_HOME": scratch}
                url = servers.enter_context(served_api(home / name, **variables))
                targets[count] = url, discovery
            medians = measure(targets, options.rounds)
        mongod.wait_until_stopped()

    print(f"{'findings':<24}" + "".join(f"{count:>10,}" for count in targets) + f"{'ratio':>8}")
    for name, (small, large) in medians.items():
        print(f"{name:<24}{small:>7.0f} ms{large:>7.0f} ms{large / small:>8.2f}")
    worst = max(large / small for small, large in medians.values())
    print(f"highest ratio {worst:.2f} (the goal is at most {GOAL})")


if __name__ == "__main__":
    main()
