from concurrent.futures import ThreadPoolExecutor

import pytest

from decisionbox_dagster.model.run import DiscoveryRun, RunStep, Worker
from decisionbox_dagster.store.runs import AlreadyRunning

FIRST, SECOND = Worker(host="a", pid=1), Worker(host="b", pid=1)


def running(store, project_id="p"):
    return store.runs.begin(store.runs.add(DiscoveryRun(project_id=project_id)), FIRST)


def step(run_id, key):
    ids = {"run_id": run_id, "project_id": "p", "discovery_id": "d"}
    return RunStep(**ids, key=key, phase="exploration", type="info", message=key)


def test_of_simultaneous_starts_one_wins_and_the_rest_are_told_which(store):
    def start(_):
        try:
            return "started", store.runs.add(DiscoveryRun(project_id="p")).id
        except AlreadyRunning as refusal:
            return "refused", refusal.run.id

    with ThreadPoolExecutor(8) as pool:
        outcomes, ids = zip(*pool.map(start, range(8)), strict=True)

    assert outcomes.count("started") == 1
    assert len(set(ids)) == 1
    assert running(store, "another project").status == "running"


def test_a_worker_from_an_older_attempt_changes_nothing(store):
    old = running(store)
    new = store.runs.take_over(old)

    assert (new.status, new.attempt) == ("running", 2)
    assert store.runs.take_over(old) is None
    assert store.runs.report(old, progress=50) is None
    assert store.runs.complete(old, 1) is None
    assert store.runs.fail(old, "late") is None
    assert store.runs.get(old.id) == new


def test_an_attempt_has_one_worker_at_a_time(store):
    run = running(store)

    assert store.runs.begin(run, SECOND) is None
    assert store.runs.release(run, SECOND) is None
    store.runs.release(run, FIRST)
    assert store.runs.begin(run, SECOND).worker == SECOND


def test_only_an_explicit_resume_leaves_failed_and_its_hooks_fire_anew(store):
    run = store.runs.stamp_hooks(store.runs.fail(running(store), "down"))
    assert store.runs.awaiting_hooks() == []
    assert store.runs.take_over(run) is None
    assert store.runs.begin(run, FIRST) is None

    other = running(store)
    with pytest.raises(AlreadyRunning):
        store.runs.resume(run)
    store.runs.cancel(other)
    assert store.runs.resume(other) is None

    resumed = store.runs.resume(run)
    assert (resumed.id, resumed.status, resumed.error) == (run.id, "pending", None)
    assert resumed.completion_hooks_fired_at is None
    assert [each.id for each in store.runs.awaiting_hooks()] == [other.id]


def test_the_discovery_id_shows_only_on_completion(store):
    run = running(store)
    assert run.discovery_id is None
    assert store.runs.complete(run, 3).discovery_id == run.allotted_discovery_id


def test_a_reader_sees_each_step_once_while_writers_race_and_replay(store):
    keys = [f"step {number}" for number in range(40)]
    store.run_steps.add(step("another run", "step 0"))
    seen = []
    with ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(store.run_steps.add, step("r", key)) for key in keys + keys]
        finished = False
        while not finished:
            finished = all(write.done() for write in writes)
            seen += store.run_steps.since("r", seen[-1].id if seen else "")

    assert sorted(each.key for each in seen) == sorted(keys)
    assert {write.result().id for write in writes} == {each.id for each in seen}
