"""Starting a run, and taking over one whose worker is gone."""

import dagster as dg

from decisionbox_dagster.discovery.lifecycle import MAX_AUTOMATIC_RESUMES, fail_run, note_on_project
from decisionbox_dagster.discovery.playbook.areas import project_areas
from decisionbox_dagster.knowledge.packs.library import load_pack
from decisionbox_dagster.model.errors import Conflict, UserError
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import DiscoveryRun, RunOptions, Trigger, Worker
from decisionbox_dagster.orchestration.partitions import ATTEMPT_TAG, PROJECT_TAG, RUNS_NAME
from decisionbox_dagster.store.connection import Store


def start_run(
    store: Store,
    instance: dg.DagsterInstance,
    project: Project,
    options: RunOptions,
    trigger: Trigger,
    worker: Worker | None = None,
) -> DiscoveryRun:
    """The one way that a run comes to be. The caller then launches its partition.

    Raises `AlreadyRunning`. Give `worker` if this process will do the work itself.
    """
    if project.state:
        raise Conflict(
            f"{project.name} is waiting for its domain pack to be generated and accepted."
        )
    known = [area.id for area in project_areas(project, load_pack(store, project.domain))]
    if unknown := [area for area in options.areas or () if area not in known]:
        raise UserError(f"Unknown area {unknown[0]}. Choose from: {', '.join(known)}.")
    run = DiscoveryRun(
        project_id=project.id, options=options, trigger=trigger, scope=project.scope, worker=worker
    )
    store.runs.add(run)
    try:
        instance.add_dynamic_partitions(RUNS_NAME, [run.id])
    except BaseException:
        fail_run(store, run, "The run could not be registered with Dagster.")
        raise
    note_on_project(store, run)
    return run


def run_tags(run: DiscoveryRun) -> dict[str, str]:
    return {PROJECT_TAG: run.project_id, ATTEMPT_TAG: str(run.attempt)}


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
