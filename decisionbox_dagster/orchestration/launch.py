"""Starting a run, and taking over one whose worker is gone."""

import dagster as dg

from decisionbox_dagster.discovery.admission import admit_run
from decisionbox_dagster.discovery.lifecycle import MAX_AUTOMATIC_RESUMES, fail_run
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import DiscoveryRun, RunOptions, Trigger, Worker
from decisionbox_dagster.orchestration.names import RUNS_NAME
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


def take_over(
    store: Store, instance: dg.DagsterInstance, run: DiscoveryRun, worker: Worker | None = None
) -> DiscoveryRun | None:
    """The next attempt of an abandoned run. None if another took it, or it has had too many."""
    if run.automatic_resumes >= MAX_AUTOMATIC_RESUMES:
        give_up(store, instance, run, f"Its worker died {run.automatic_resumes + 1} times.")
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
        orphan = instance.get_run_by_id(run.worker.dagster_run_id)
        if orphan and not orphan.is_finished:
            instance.report_run_failed(orphan, "Its worker is gone.")
