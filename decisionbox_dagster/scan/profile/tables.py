"""Profile one table from a sample: one query if it is small, else three."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from sqlglot import exp

from decisionbox_dagster.model.focus import Focus
from decisionbox_dagster.model.schema import ColumnProfile, TableProfile
from decisionbox_dagster.scan import words
from decisionbox_dagster.scan.profile import relations
from decisionbox_dagster.scan.profile.columns import TIMES, Sampled, describe, role_of
from decisionbox_dagster.scan.reading import DAY, Reader, floats, moment, side_by_side
from decisionbox_dagster.sql import portable
from decisionbox_dagster.sql.portable import sql
from decisionbox_providers.warehouse.base import Column, ColumnType, Table

SAMPLE_ROWS = 50_000
SAMPLE_CELLS = 2_000_000
MAX_QUERIES = 3
# A time outside these years stands for "never".
_REAL_TIMES = (-2_208_902_400.0, 7_258_118_400.0)  # 1900 to 2200


def unread(table: Table, columns: Sequence[Column]) -> TableProfile:
    profiles = [ColumnProfile(name=c.name, type=c.type, native_type=c.native_type) for c in columns]
    for profile in profiles:
        profile.personal = words.hints(profile.name, words.PERSONAL | {"name"})
    return TableProfile(dataset=table.dataset, name=table.name, columns=profiles)


def profile_table(
    reader: Reader, table: Table, columns: Sequence[Column], focus: Focus
) -> TableProfile:
    profile = unread(table, columns)
    wanted = [
        column
        for column in columns
        if column.type != ColumnType.OTHER and not focus.excludes(table.qualified, column.name)
    ]
    if not wanted:
        return profile
    source = portable.table(table.dataset, table.name)
    query = portable.select(
        source, **{f"c{i}": portable.column(c.name) for i, c in enumerate(wanted)}
    )
    limit = min(SAMPLE_ROWS, max(SAMPLE_CELLS // len(wanted), 2000))
    head = reader.read(query.limit(limit + 1), limit)
    profile.version, profile.rows = table.version, head.table.num_rows
    if not profile.rows:
        return profile
    sample = _describe_all(wanted, head.table)
    profile.sample_by = _varied(sample)
    if head.truncated:
        keys = [column.profile.name for column in sample if _may_be_key(column)]
        counts = {
            f"k{i}": sql("COUNT(DISTINCT :x)", x=portable.column(k)) for i, k in enumerate(keys)
        }
        counts |= {f"n{i}": sql("COUNT(:x)", x=portable.column(k)) for i, k in enumerate(keys)}
        bounds = _time_bounds(wanted)
        whole = reader.row(portable.select(source, total=sql("COUNT(*)"), **counts, **bounds))
        profile.rows = int(whole["total"][0].as_py())
        by = [portable.column(name) for name in profile.sample_by]
        picked = portable.sampled(by, limit / profile.rows, reader.dialect)
        rows = reader.read(query.where(picked), 2 * limit).table
        sample = _describe_all(wanted, rows) if rows.num_rows > limit / 4 else sample
        for column in sample:
            column.profile.unique = False
            if column.profile.name in keys:
                place = keys.index(column.profile.name)
                column.profile.unique = whole[f"k{place}"][0] == whole[f"n{place}"][0]
    for place, column in enumerate(sample):
        if column.profile.type in TIMES:
            ends = [f"first{place}", f"last{place}"] if head.truncated else []
            _set_period(column, [float(floats(whole[end])[0]) for end in ends])
    _assign_roles(sample, table, focus)
    found = {column.profile.name: column.profile for column in sample}
    profile.columns = [found.get(column.name, column) for column in profile.columns]
    return profile


def _describe_all(columns: list[Column], rows: pa.Table) -> list[Sampled]:
    return side_by_side(lambda at: describe(columns[at], rows[at]), range(len(columns)), len(rows))


def _may_be_key(column: Sampled) -> bool:
    return column.profile.unique and (
        column.profile.whole or column.profile.type == ColumnType.TEXT
    )


def _varied(sample: list[Sampled]) -> list[str]:
    """A few columns that together tell most rows apart; none if there are no such."""
    ranked = sorted(sample, key=lambda column: -column.profile.distinct)
    combined = np.zeros(len(ranked[0].codes), np.intp)
    for count, column in enumerate(ranked[:5], start=1):
        mixed = combined * (len(column.levels) + 1) + column.codes
        seen, combined = np.unique(mixed, return_inverse=True)
        if len(seen) > len(combined) * 0.9:
            return [column.profile.name for column in ranked[:count]]
    return [column.profile.name for column in ranked[:5]] if len(seen) > 2000 else []


def _time_bounds(columns: list[Column]) -> dict[str, exp.Expr]:
    return {
        f"{end}{place}": sql(template, t=portable.column(column.name))
        for place, column in enumerate(columns)
        if column.type in TIMES
        for end, template in (
            ("first", "MIN(CASE WHEN :t > '1970-01-02' THEN :t END)"),
            ("last", "MAX(CASE WHEN :t < '2200-01-01' THEN :t END)"),
        )
    }


def _set_period(column: Sampled, extremes: list[float]) -> None:
    """Its first and last time, without the strays that lie far from all the others."""
    times = np.append(column.numbers, extremes)
    times = times[(times > _REAL_TIMES[0]) & (times < _REAL_TIMES[1]) & (times != 0)]
    if not len(times):
        column.profile.distinct = 0
        return
    early, late = np.quantile(times, [0.01, 0.99], method="nearest")
    slack = max(late - early, 7 * DAY)
    times = times[(times >= early - slack) & (times <= late + slack)]
    length = 10 if column.profile.type == ColumnType.DATE else 19
    low, high = (str(moment(float(end)))[:length] for end in (times.min(), times.max()))
    column.profile.low, column.profile.high = low, high


def _assign_roles(sample: list[Sampled], table: Table, focus: Focus) -> None:
    relations.relate(sample)
    for column in sample:
        corrected = focus.role(table.qualified, column.profile.name)
        column.profile.role = corrected or role_of(column, sample)
        is_key = focus.declared.is_key(table.dataset, table.name, column.profile.name)
        if is_key and not corrected and column.profile.role not in ("time", "personal"):
            column.profile.role = "key"
        if corrected == "personal":
            column.profile.personal = True
        if column.profile.personal:
            column.profile.common = []
            if column.profile.role == "personal":
                column.profile.low = column.profile.high = None
        if not _can_play(column.profile):
            column.profile.role = "ignored"
    relations.relate_by_role(sample)


def _can_play(column: ColumnProfile) -> bool:
    """A correction cannot make text an amount, or a number a time."""
    if column.role == "amount":
        return column.type in (ColumnType.INTEGER, ColumnType.NUMBER) and column.low is not None
    if column.role == "time":
        return column.type in TIMES and column.low is not None
    return column.role not in ("category", "flag") or column.type not in TIMES
