"""A whole run in this process, as the command line does it."""

from contextlib import nullcontext

import dagster as dg

from decisionbox_dagster.discovery import lifecycle
from decisionbox_dagster.discovery.attempt import Listener
from decisionbox_dagster.discovery.failures import explain
from decisionbox_dagster.discovery.services import Services
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import DiscoveryRun, RunOptions
from decisionbox_dagster.orchestration.jobs import DISCOVERY_JOB, discovery_definitions
from decisionbox_dagster.orchestration.launch import give_up, start_run, take_over
from decisionbox_dagster.orchestration.names import run_tags
from decisionbox_dagster.store.connection import Store

# The events are still stored; the terminal is the listener's.
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run_here(
    services: Services,
    instance: dg.DagsterInstance,
    project: Project,
    options: RunOptions,
    listener: Listener | None = None,
) -> DiscoveryRun:
    """Returns the run as it ended, after its completion hooks. Ctrl-C cancels it."""
    store = services.store
    run = _resume_or_start(store, instance, project, options)
    try:
        if listener and run.attempt > 1:
            listener("init", f"Resuming the run {run.id}")
        definitions = discovery_definitions(lambda: nullcontext(services), listener)
        definitions.resolve_job_def(DISCOVERY_JOB.name).execute_in_process(
            run_config=_QUIET, instance=instance, partition_key=run.id, tags=run_tags(run)
        )
    except (KeyboardInterrupt, dg.DagsterExecutionInterruptedError):
        lifecycle.cancel_run(store, run)
    except Exception as error:
        # Changes nothing if a phase has recorded its own failure.
        lifecycle.fail_run(store, run, explain(error))
    ended = store.runs.get(run.id) or run
    lifecycle.fire_completion_hooks(store, ended)
    return ended


def _resume_or_start(
    store: Store, instance: dg.DagsterInstance, project: Project, options: RunOptions
) -> DiscoveryRun:
    me = lifecycle.this_process()
    for run in filter(lifecycle.is_abandoned, store.runs.active(project.id)):
        if (run.options, run.scope) != (options, project.scope):
            give_up(store, instance, run, "Its worker died, and the next run had other settings.")
        elif taken := take_over(store, instance, run, me):
            return taken
        lifecycle.fire_completion_hooks(store, store.runs.get(run.id) or run)
    return start_run(store, instance, project, options, "command", me)
