"""One set of Arrow types for the results of every engine.

int64, float64, bool, string, binary, date, time, duration, and timestamps in UTC without a zone.
Decimals become int64 when whole by type and float64 otherwise. JSON, arrays and records become
JSON text.
"""

import json
from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa

from decisionbox_providers.warehouse.base import QueryRejected


def from_arrow(table: pa.Table, json_columns: Collection[int] = ()) -> pa.Table:
    """`json_columns` are the positions that hold JSON text."""
    columns = [
        _reformatted(column.to_pylist()) if position in json_columns else _column(column)
        for position, column in enumerate(table.columns)
    ]
    return pa.Table.from_arrays(columns, names=table.column_names)


def from_rows(
    names: Sequence[str], rows: Sequence[Sequence[Any]], json_columns: Collection[int] = ()
) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [() for _ in names]
    arrays = [
        _reformatted(values) if position in json_columns else _array(values)
        for position, values in enumerate(columns)
    ]
    return pa.Table.from_arrays(arrays, names=list(names))


def _column(column: pa.ChunkedArray) -> Any:
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _column(column.cast(kind.value_type))
    if types.is_integer(kind) or (types.is_decimal(kind) and kind.scale == 0):
        try:
            return column.cast(pa.int64())
        except pa.ArrowInvalid:
            return column.cast(pa.float64(), safe=False)
    if types.is_decimal(kind) or types.is_float32(kind):
        # A direct cast turns 19.99 into 19.990000000000002.
        return column.cast(pa.string()).cast(pa.float64())
    if types.is_timestamp(kind):
        return column.cast(pa.timestamp("us"), safe=False)
    if types.is_large_string(kind) or types.is_string_view(kind):
        return column.cast(pa.string())
    if types.is_nested(kind) or types.is_interval(kind) or isinstance(kind, pa.BaseExtensionType):
        try:
            return _array(column.to_pylist())
        except (OverflowError, ValueError):
            raise QueryRejected(
                "A list or struct holds a date out of range. Cast it to text."
            ) from None
    return column


def _array(values: Sequence[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {Decimal}:
        whole = all(value is None or value.as_tuple().exponent == 0 for value in values)
        number = int if whole else float
        values = [None if value is None else number(value) for value in values]
    elif kinds == {datetime} or not kinds <= {bool, int, float, str, bytes, date, timedelta}:
        values = [_plain(value) for value in values]
    try:
        return pa.array(values)
    except OverflowError:
        return pa.array([None if value is None else float(value) for value in values])
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return pa.array([None if value is None else str(value) for value in values])


def _plain(value: Any) -> Any:
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, pa.MonthDayNano):
        days = value.months * 30 + value.days
        return timedelta(days=days, microseconds=value.nanoseconds // 1000)
    if isinstance(value, list | tuple | dict):
        return _json(value)
    if isinstance(value, memoryview | bytearray):
        return bytes(value)
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, int | float | str | bytes | date | time | timedelta | None):
        return value
    return str(value)


def _json(value: Any) -> str:
    return json.dumps(
        value,
        ensure_ascii=False,
        sort_keys=True,
        default=lambda each: float(each) if isinstance(each, Decimal) else str(each),
    )


def _reformatted(texts: Sequence[str | None]) -> pa.Array:
    return pa.array([text and _canonical(text) for text in texts], pa.string())


def _canonical(text: str) -> str:
    try:
        return _json(json.loads(text))
    except ValueError:
        # Snowflake writes a missing element of an array as `undefined`.
        return text
