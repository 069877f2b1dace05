"""The first phase: profile the tables, and cache what was learnt."""

import logging
from collections.abc import Callable, Mapping

from decisionbox_dagster.discovery.attempt import Attempt, phase
from decisionbox_dagster.discovery.failures import explain
from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.model.focus import Focus, spells
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.project import IndexStatus, Project
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.reports.figures import counted
from decisionbox_dagster.scan.indexing import index_tables
from decisionbox_dagster.sql.fence import Fence
from decisionbox_dagster.store.connection import Store

log = logging.getLogger(__name__)

_NAMED_IN_FEED = 50


@phase("schema_discovery")
def index_schema(attempt: Attempt) -> dict[str, int]:
    def progress(detail: str) -> None:
        attempt.report("schema_discovery", detail, 5)

    progress("Listing the tables")
    project = attempt.project
    _set_status(attempt.store, project, "indexing")
    try:
        index_project(attempt.store, project, attempt.indexing_fence, attempt.skipped, progress)
    except Exception as error:
        _set_status(attempt.store, project, "failed", attempt.redact(explain(error)))
        raise
    except BaseException:
        _set_status(attempt.store, project, "cancelled")
        raise

    schema = schema_in_scope(attempt)
    for name, reason in list(schema.skipped.items())[:_NAMED_IN_FEED]:
        attempt.say(f"skipped:{name}", "info", f"Skipped {name}: {reason}")
    if (more := len(schema.skipped) - _NAMED_IN_FEED) > 0:
        attempt.say("skipped", "info", f"Skipped {counted(more, 'more table')}")
    for table in attempt.indexing_fence.catalogue:
        for place, note in enumerate(table.notes):
            attempt.say(f"note:{table.qualified}:{place}", "info", f"{table.name}: {note}")
    for name in _unknown_names(project.focus, attempt.indexing_fence):
        warning = f"The focus names {name}, which is not in the warehouse."
        log.warning(warning)
        attempt.say(f"unknown:{name}", "info", warning)
    tables, rows = len(schema.tables), sum(table.rows or 0 for table in schema.tables)
    detail = f"{counted(tables, 'table')}, {counted(rows, 'row')}"
    attempt.say("indexed", "info", f"Indexed {detail}")
    attempt.report("schema_discovery", detail, 15, schema_table_count=tables)
    joins = sum(len(table.links) for table in schema.tables)
    return {"tables": tables, "rows": rows, "joins": joins, "skipped": len(schema.skipped)}


def index_project(
    store: Store,
    project: Project,
    fence: Fence,
    skipped: Mapping[str, str],
    progress: Callable[[str], None] | None = None,
) -> Schema:
    """Needs no run. Only the tables that changed since the last time are profiled."""
    schema = index_tables(fence, project.focus, store.schemas.get(project), progress)
    schema = schema.model_copy(update={"skipped": {**skipped, **schema.skipped}})
    if not any(table.rows for table in schema.tables):
        raise UserError(_why_empty(project, schema))
    store.schemas.save(project, schema)
    _set_status(store, project, "ready")
    return schema


def schema_in_scope(attempt: Attempt) -> Schema:
    """The cached schema, less the tables that the run's fence does not know."""
    schema = attempt.store.schemas.get(attempt.project)
    if schema is None:
        raise UserError("The project's tables are not indexed. Run schema_index first.")
    known = {table.qualified for table in attempt.fence.catalogue}
    hidden = [table for table in schema.tables if table.qualified not in known]
    gone = {name for table in hidden for name in (table.qualified, table.name)}
    schema.tables = [table for table in schema.tables if table.qualified in known]
    for table in schema.tables:
        table.links = [link for link in table.links if link.table not in gone]
    schema.skipped = {name: why for name, why in schema.skipped.items() if name not in gone}
    return schema


def _unknown_names(focus: Focus, fence: Fence) -> list[str]:
    """No error, since a dropped column should not stop a scheduled run."""
    tables = [table.qualified for table in fence.catalogue]
    columns = [
        f"{table.qualified}.{column.name}"
        for table, described in fence.catalogue.items()
        for column in described
    ]
    named_columns = [
        *(outcome.column for outcome in focus.outcomes),
        *focus.exclude_columns,
        *focus.roles,
        *focus.joins,
        *filter(None, focus.joins.values()),
    ]
    return [
        name
        for names, known in ((focus.exclude_tables, tables), (named_columns, columns))
        for name in dict.fromkeys(names)
        if not any(spells(name, each) for each in known)
    ]


def _why_empty(project: Project, schema: Schema) -> str:
    source = project.warehouse
    where = f" where {source.filter_field} = {source.filter_value}" if source.filter_field else ""
    if schema.skipped:
        name, reason = next(iter(schema.skipped.items()))
        return f"{project.name} has no rows to look through{where}. Skipped {name}: {reason}"
    if schema.tables:
        return f"{project.name} has no rows to look through{where}: its tables are empty."
    return f"{project.name} shows no tables. Check the schema's name and the user's grants."


def _set_status(
    store: Store, project: Project, status: IndexStatus, error: str | None = None
) -> None:
    store.projects.update(
        project.id,
        schema_index_status=status,
        schema_index_error=error,
        schema_index_updated_at=now(),
    )
