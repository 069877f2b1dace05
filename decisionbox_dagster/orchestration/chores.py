"""The jobs around the runs. Each is one op, named after it."""

from collections.abc import Callable
from datetime import timedelta

import dagster as dg
from pydantic import Field

from decisionbox_dagster.discovery.admission import admit_run
from decisionbox_dagster.discovery.failures import explain
from decisionbox_dagster.discovery.pack_generation import generate_pack
from decisionbox_dagster.discovery.reindexing import Reindexing
from decisionbox_dagster.discovery.services import Services
from decisionbox_dagster.discovery.sweeping import sweep_vectors
from decisionbox_dagster.knowledge.search import embed_findings
from decisionbox_dagster.logs import process_ids
from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import RunOptions
from decisionbox_dagster.orchestration import names
from decisionbox_dagster.orchestration.resources import interruptible

KEEP_PARTITIONS = timedelta(days=30)

Context = dg.OpExecutionContext
TheServices = dg.ResourceParam[Services]


class OneProject(dg.Config):
    project: str = Field(description="The project's name or id.")


class Projects(dg.Config):
    project_ids: list[str]


def _job(work: Callable[..., None]) -> dg.JobDefinition:
    # With the prefix, they can be loaded beside a team's own.
    name = f"decisionbox_{work.__name__}"
    graph = dg.GraphDefinition(name, node_defs=[dg.op(name=f"{name}_op")(work)])
    return graph.to_job(
        description=work.__doc__, executor_def=dg.in_process_executor, tags=names.OURS
    )


def _find(services: Services, config: OneProject) -> Project:
    project = services.store.projects.find(config.project)
    if project is None:
        raise dg.Failure(f"There is no project {config.project}.")
    return project


@_job
def start_discovery(context: Context, config: OneProject, decisionbox: TheServices) -> None:
    """Starts a discovery of one project. It follows in a run of the job `discovery`."""
    try:
        run = admit_run(decisionbox.store, _find(decisionbox, config), RunOptions(), "dagster")
    except UserError as error:
        raise dg.Failure(str(error)) from None
    context.add_output_metadata({"run_id": run.id})


@_job
def reindex(context: Context, config: OneProject, decisionbox: TheServices) -> None:
    """Profiles the tables of one project that have changed, without a run."""
    project = _find(decisionbox, config)
    projects = decisionbox.store.projects
    if names.ASKED_TAG not in context.run.tags:
        # Launched by hand, which is the asking. The tag shows the sensor that it is in hand.
        context.instance.add_run_tags(context.run.run_id, {names.PROJECT_TAG: project.id})
        projects.set_index_status(project.id, "pending_indexing")
    reindexing = Reindexing(decisionbox, project.id, context.run.run_id)
    with process_ids(project_id=project.id):
        tables = interruptible(reindexing.run, reindexing.stop)
    context.add_output_metadata({"tables": tables})


@_job
def write_pack(context: Context, config: OneProject, decisionbox: TheServices) -> None:
    """Writes the domain pack that a project has asked for."""
    project, failure = _find(decisionbox, config), None
    try:
        if project.state == "pack_generation":
            with process_ids(project_id=project.id):
                context.add_output_metadata({"attempts": generate_pack(decisionbox, project)})
    except Exception as error:
        failure = explain(error)
    finally:
        context.instance.add_run_tags(context.run.run_id, {names.ANSWERED_TAG: "true"})
    if failure:
        raise dg.Failure(failure)


@_job
def embed(context: Context, config: Projects, decisionbox: TheServices) -> None:
    """Embeds new findings and actions, so that the next search need not."""
    texts, failures = 0, []
    for project in filter(None, map(decisionbox.store.projects.get, config.project_ids)):
        try:
            texts += embed_findings(decisionbox, project)
        except Exception as error:
            failures.append(f"{project.name}: {explain(error)}")
    if failures:
        raise dg.Failure(" ".join(failures))
    context.add_output_metadata({"texts": texts})


@_job
def sweep(context: Context, decisionbox: TheServices) -> None:
    """Drops orphaned vectors, and the partitions of runs that ended over 30 days ago."""
    keys = context.instance.get_dynamic_partitions(names.RUNS_NAME)
    old = set(keys) - decisionbox.store.runs.touched_after(now() - KEEP_PARTITIONS)
    for key in old:
        context.instance.delete_dynamic_partition(names.RUNS_NAME, key)
    spaces = sweep_vectors(decisionbox.store)
    context.add_output_metadata({"partitions": len(old), "vector_spaces": spaces})


CHORES = [start_discovery, reindex, write_pack, embed, sweep]
