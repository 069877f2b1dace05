"""Starting a run, and taking over one whose worker is gone."""

import dagster as dg

from decisionbox_dagster.discovery.admission import admit_run
from decisionbox_dagster.discovery.lifecycle import MAX_AUTOMATIC_RESUMES, fail_run
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import DiscoveryRun, RunOptions, Trigger, Worker
from decisionbox_dagster.orchestration.names import DISCOVERY_JOB_NAME, RUNS_NAME, run_tags
from decisionbox_dagster.orchestration.pulse import close_run
from decisionbox_dagster.store.connection import Store


def start_run(
    store: Store,
    instance: dg.DagsterInstance,
    project: Project,
    options: RunOptions,
    trigger: Trigger,
    worker: Worker | None = None,
) -> DiscoveryRun:
    """A new run and its partition. The caller then launches its partition.

    Raises `AlreadyRunning`. Give `worker` if this process will do the work itself.
    """
    run = admit_run(store, project, options, trigger, worker)
    try:
        instance.add_dynamic_partitions(RUNS_NAME, [run.id])
    except BaseException:
        fail_run(store, run, "The run could not be registered with Dagster.")
        raise
    return run


def run_request(instance: dg.DagsterInstance, run: DiscoveryRun) -> dg.RunRequest:
    """What a sensor gives to have a stored run launched."""
    instance.add_dynamic_partitions(RUNS_NAME, [run.id])
    return dg.RunRequest(job_name=DISCOVERY_JOB_NAME, partition_key=run.id, tags=run_tags(run))


def take_over(
    store: Store,
    instance: dg.DagsterInstance,
    run: DiscoveryRun,
    worker: Worker | None = None,
    cause: str = "",
) -> DiscoveryRun | None:
    """The next attempt of an abandoned run. None if another took it, or it has had too many."""
    if run.automatic_resumes >= MAX_AUTOMATIC_RESUMES:
        reason = f"Its worker died {run.automatic_resumes + 1} times. {cause}"
        give_up(store, instance, run, reason.strip())
        return None
    taken = store.runs.take_over(run, worker)
    if taken:
        _close_dagster_run(instance, run)
        # The last worker may have died before adding it, or have used another instance.
        instance.add_dynamic_partitions(RUNS_NAME, [run.id])
    return taken


def give_up(store: Store, instance: dg.DagsterInstance, run: DiscoveryRun, reason: str) -> None:
    """Fail an abandoned run."""
    if fail_run(store, run, reason):
        _close_dagster_run(instance, run)


def _close_dagster_run(instance: dg.DagsterInstance, run: DiscoveryRun) -> None:
    # Left as started, it would hold the project's place in Dagster's queue for ever.
    if run.worker and run.worker.dagster_run_id:
        close_run(instance, run.worker.dagster_run_id)
