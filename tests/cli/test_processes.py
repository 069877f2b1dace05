"""The command in processes of its own: signals, crashes and the private mongod."""

import json
import signal
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from tests.shop import COMMAND, ENDLESS_QUERY, decisionbox

# With HOLD set, the first query after a stored step never ends.
PLUGIN = f"""
import os, sys
from pymongo import MongoClient
from decisionbox_dagster import hooks
from decisionbox_dagster.discovery.watched import Watched

class Held(Watched):
    def query(self, sql, **limits):
        with MongoClient(os.environ["MONGODB_URI"]) as client:
            if client[os.environ["MONGODB_DB"]].discovery_exploration_steps.find_one():
                os.write(2, b"holding\\n")
                return self.inner.query({ENDLESS_QUERY!r}, max_rows=1, timeout=3600)
        return self.inner.query(sql, **limits)

def register():
    hooks.register_run_completion("say", lambda run: print("hook:", run.status, file=sys.stderr))
    if os.environ.get("HOLD"):
        hooks.register_warehouse_middleware("hold", lambda inner, _: Held(inner, None, None))
"""


@pytest.fixture
def held_run(shop, store, install_plugin):
    install_plugin(PLUGIN)

    @contextmanager
    def start():
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HOLD", "1")
            process = subprocess.Popen(
                [*COMMAND, "discover", shop], stderr=subprocess.PIPE, text=True
            )
        with process:
            try:
                assert "holding\n" in process.stderr
                yield process, store.runs.active()[0]
            finally:
                process.kill()

    return start


@pytest.mark.parametrize(
    "sent", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.slow)]
)
def test_ctrl_c_in_a_query_leaves_the_run_cancelled(held_run, store, sent):
    with held_run() as (process, run):
        process.send_signal(sent)
        lines = [line for line in process.stderr.read().splitlines() if line != "holding"]
        assert process.wait() == 130

    assert lines[-2:] == ["hook: cancelled", "Cancelled."]
    assert not any("Traceback" in line for line in lines)
    assert store.runs.get(run.id).status == "cancelled"


def test_the_next_discover_resumes_a_killed_run(held_run, shop, store, instance):
    with held_run() as (_, run):
        before = store.exploration_steps.of(run.allotted_discovery_id)

    done = decisionbox("discover", shop, "--json")

    assert json.loads(done.stdout)["run_id"] == run.id
    assert f"Resuming the run {run.id}" in done.stderr
    assert done.stderr.endswith("hook: completed\n")
    assert store.exploration_steps.of(run.allotted_discovery_id)[: len(before)] == before
    assert store.runs.get(run.id).completion_hooks_fired_at
    assert [each.status.value for each in instance.get_runs()] == ["SUCCESS", "FAILURE"]


@pytest.mark.slow
def test_two_commands_on_a_new_home_share_mongod_and_leave_none(home, shop):
    processes = [
        subprocess.Popen([*COMMAND, "discover", source, "--json"], stdout=subprocess.PIPE)
        for source in (shop, shop / "orders.csv")
    ]
    found = [json.loads(process.communicate()[0]) for process in processes]

    assert all(each["insights"] for each in found)
    commands = [" ".join(p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"])]
    assert [each for each in commands if "mongod --dbpath" in each and str(home) in each] == []
