"""Tables that hold a row for some of another table's rows, by one key or by several."""

from contextlib import suppress
from itertools import permutations
from math import prod

from decisionbox_dagster.model.schema import ColumnProfile, Match, TableProfile
from decisionbox_dagster.scan import words
from decisionbox_dagster.scan.profile.links import squashed
from decisionbox_dagster.scan.reading import TABLE_FAULTS, Reader
from decisionbox_dagster.sql import portable
from decisionbox_dagster.sql.claims.stages import staged
from decisionbox_dagster.sql.portable import sql
from decisionbox_providers.warehouse.base import ColumnType

# Outside these shares of matched rows, having a match says nothing.
TELLING = (0.002, 0.9)
# A table with more rows than this for each one is its activity, rather than one fact about it.
MAX_ROWS_EACH = 3
MAX_TABLES = 20


def match_tables(reader: Reader, tables: list[TableProfile], fresh: set[str]) -> None:
    """Set each table's matches. A composite one is counted again only if a table is `fresh`."""
    by_name = {table.qualified: table for table in tables}
    for table in tables:
        table.matches = [
            match
            for match in table.matches
            if len(match.on) > 1
            and match.table in by_name
            and not fresh & {match.table, table.qualified}
        ]
    for other in tables:
        for link in other.links:
            home = by_name.get(link.table)
            if home and _is_about(other, home) and _is_telling(link.covers):
                home.matches.append(_match(other, {link.key: link.column}))
    for table, other in permutations(tables[:MAX_TABLES], 2):
        on = shared_keys(table, other)
        is_new = fresh & {table.qualified, other.qualified}
        if is_new and reader.left > 0 and _is_about(other, table) and _may_be_key(table, on):
            with suppress(*TABLE_FAULTS):
                if _is_telling(_matched_share(reader, table, other, on)):
                    table.matches.append(_match(other, on))


def shared_keys(table: TableProfile, other: TableProfile) -> dict[str, str]:
    """The columns that refer to the same things in both tables, from one's name to the other's."""

    def referred(owner: TableProfile, column: ColumnProfile) -> set[tuple[str, bool]]:
        targets = {link.table for link in owner.links if link.column == column.name}
        if column.role == "reference" or (column.distinct > 2 and words.names_an_id(column.name)):
            targets |= {squashed(column.name)} - words.ID
        return {(target, column.type == ColumnType.TEXT) for target in targets}

    return {
        own.name: its.name
        for own in table.with_role("reference", "category")
        for its in other.with_role("reference", "category", "key")
        if referred(table, own) & referred(other, its)
    }


def _match(other: TableProfile, on: dict[str, str]) -> Match:
    times = (time for time in other.with_role("time") if not words.hints(time.name, words.AUDIT))
    return Match(table=other.qualified, on=on, dated=any(times))


def _is_about(other: TableProfile, table: TableProfile) -> bool:
    return (other.rows or 0) <= MAX_ROWS_EACH * (table.rows or 0)


def _is_telling(share: float | None) -> bool:
    return share is not None and TELLING[0] <= share <= TELLING[1]


def _may_be_key(table: TableProfile, on: dict[str, str]) -> bool:
    # The sample shows too few of the values, hence the factor.
    combinations = 4 * prod(column.distinct for column in table.columns if column.name in on)
    return len(set(on.values())) == len(on) > 1 and combinations >= (table.rows or 0)


def _matched_share(
    reader: Reader, table: TableProfile, other: TableProfile, on: dict[str, str]
) -> float | None:
    """None unless the columns together tell the table's rows apart."""
    own, its = (
        portable.select(
            portable.table(each.dataset, each.name),
            **{f"key{i}": portable.column(name) for i, name in enumerate(names)},
        ).distinct()
        for each, names in ((table, on), (other, on.values()))
    )
    equal = " AND ".join(f"own.key{i} = its.key{i}" for i in range(len(on)))
    last = sql(f"SELECT COUNT(*) AS a, COUNT(its.key0) AS b FROM own LEFT JOIN its ON {equal}")
    row = reader.row(staged({"own": own, "its": its}, last))
    combinations, matched = (int(column[0].as_py()) for column in row.columns)
    return matched / combinations if combinations >= 0.99 * (table.rows or 1) else None
