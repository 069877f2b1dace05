"""Profile a warehouse's tables, those that matter most first, and find their joins."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from decisionbox_dagster.model.focus import Declared, Focus, spells
from decisionbox_dagster.model.schema import Schema, TableProfile
from decisionbox_dagster.scan import words
from decisionbox_dagster.scan.profile.columns import NUMBERS, TIMES
from decisionbox_dagster.scan.profile.links import link_tables, squashed
from decisionbox_dagster.scan.profile.matches import match_tables
from decisionbox_dagster.scan.profile.tables import MAX_QUERIES, profile_table, unread
from decisionbox_dagster.scan.reading import INDEXING_SHARE, TABLE_FAULTS, Reader
from decisionbox_dagster.sql.fence import Fence
from decisionbox_providers.warehouse.base import Column, Table

OVER_BUDGET = "the query budget did not reach it"
# Raised when profiling learns something new, so that cached profiles are made again.
PROFILE_VERSION = 1


def index_tables(
    fence: Fence,
    focus: Focus,
    cached: Schema | None = None,
    progress: Callable[[str], None] | None = None,
) -> Schema:
    """Tables come in order of importance. One that has not changed since `cached` is not read."""
    reader = Reader(fence, focus.max_queries * INDEXING_SHARE)
    kept_for_joins = reader.left // 3
    earlier = {table.qualified: table for table in cached.tables} if cached else {}
    schema, fresh = Schema(tables=[]), set()
    settings = focus.model_dump_json(
        include={
            "exclude_columns": True,
            "roles": True,
            "joins": True,
            "declared": {"keys", "joins"},
        }
    )
    for table in by_importance(fence.catalogue, focus):
        columns, name = fence.catalogue[table], table.qualified
        fingerprint = _fingerprint(columns, settings)
        profile = earlier.get(name)
        if focus.excludes(name):
            schema.skipped[name] = "the project excludes it"
            continue
        if profile and _is_current(profile, table, fingerprint):
            profile = profile.model_copy(deep=True)
        elif reader.left - MAX_QUERIES < kept_for_joins:
            profile, schema.skipped[name] = unread(table, columns), OVER_BUDGET
        else:
            if progress:
                progress(f"Profiling {name}")
            try:
                profile = profile_table(reader, table, columns, focus)
                profile.fingerprint = fingerprint
                fresh.add(name)
            except TABLE_FAULTS as error:
                profile, schema.skipped[name] = unread(table, columns), str(error)
        if not profile.rows:
            reason = "it has no rows" if profile.rows == 0 else "it has no column that can be read"
            schema.skipped.setdefault(name, reason)
        schema.tables.append(profile)
    filled = [table for table in schema.tables if table.rows]
    link_tables(reader, filled, fresh, focus)
    match_tables(reader, filled, fresh)
    _add_descriptions(schema, focus.declared)
    return schema


def _add_descriptions(schema: Schema, declared: Declared) -> None:
    for table in schema.tables:
        table.description = declared.description(table.dataset, table.name)
        for column in table.columns:
            column.description = declared.description(table.dataset, table.name, column.name)


def _fingerprint(columns: Sequence[Column], settings: str) -> str:
    return hashlib.sha256(f"{PROFILE_VERSION}{list(columns)}{settings}".encode()).hexdigest()[:16]


def _is_current(profile: TableProfile, table: Table, fingerprint: str) -> bool:
    same_rows = table.version is not None and profile.version == table.version
    return same_rows and profile.fingerprint == fingerprint


def by_importance(catalogue: Mapping[Table, Sequence[Column]], focus: Focus) -> list[Table]:
    """Named outcomes, then large tables of events, each followed by the lookups that it names."""

    def importance(table: Table) -> float:
        columns = catalogue[table]
        types = {column.type for column in columns}
        named = any(
            spells(o.column, table.qualified, c.name) for o in focus.outcomes for c in columns
        )
        named |= any(spells(metric.table, table.qualified) for metric in focus.metrics)
        return (
            100 * named
            + math.log10((1000 if table.row_estimate is None else table.row_estimate) + 1)
            + 2 * bool(types & set(TIMES))
            + bool(types & set(NUMBERS))
            + 0.5 * min(sum(words.names_an_id(column.name) for column in columns), 4)
            - 6 * words.hints(table.qualified, words.SCRATCH)
        )

    ranked = sorted(catalogue, key=lambda table: (-importance(table), table.qualified))
    homes = defaultdict(list)
    for table in ranked:
        homes[squashed(words.rows_of(table.name).removesuffix(" rows"))].append(table)
    ordered: dict[Table, None] = {}

    def lookups(table: Table) -> list[Table]:
        named = (squashed(words.things_of(column.name)) for column in catalogue[table])
        return [
            home for each in named for home in (homes.get(each) or homes.get(each[:-1], []))[:1]
        ]

    for table in ranked:
        near = lookups(table)
        ordered |= dict.fromkeys([table, *near, *(far for each in near for far in lookups(each))])
    return list(ordered)
