"""Converts one file into a Parquet file for each of its tables."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from decisionbox_providers.warehouse.base import WarehouseMisconfigured
from decisionbox_providers.warehouse.configs import DuckDBConfig
from decisionbox_providers.warehouse.files import layout, sql
from decisionbox_providers.warehouse.files.column_reading import typed_columns
from decisionbox_providers.warehouse.files.layout import Layout, Row
from decisionbox_providers.warehouse.files.sheets import READERS, Sheet, Unreadable

_BATCH_CELLS = 500_000
_MAX_FOOTER_ROWS = 5
# Cells are compared as they look: without padding, odd spaces or two ways to write an accent.
_CLEANED = """nullif(CASE WHEN strlen({0}) = length({0}) THEN {0} ELSE
    nfc_normalize(replace(replace({0}, chr(160), ' '), chr(8239), ' ')) END, '') AS {0}"""
_PADDING = " \t\r\n\0\u00a0\u202f\u200b\ufeff"


def convert(path: Path, kind: str, config: DuckDBConfig, out: Path) -> list[dict[str, object]]:
    """Each table's name, its file in `out`, and notes on how it was read."""
    tables: list[dict[str, object]] = []
    where = path.name
    try:
        for sheet in READERS[kind](path, config.encoding):
            where = f"{sheet.name} in {path.name}" if sheet.name else path.name
            target = out / f"{len(tables)}.parquet"
            with sql.connect(out / "spill", config.memory_limit_mb) as db:
                notes = _write(db, sheet, config, target)
            if notes is not None:
                tables.append({"name": sheet.name, "file": target.name, "notes": notes})
        if not tables:
            raise Unreadable("it is empty")
    except (EOFError, zlib.error):
        raise WarehouseMisconfigured(f"Cannot read {where}: it is damaged or cut short.") from None
    except Unreadable as error:
        raise WarehouseMisconfigured(f"Cannot read {where}: {error}.") from None
    return tables


def _write(
    db: duckdb.DuckDBPyConnection, sheet: Sheet, config: DuckDBConfig, target: Path
) -> list[str] | None:
    top = list(islice(sheet.rows, layout.TOP_ROWS))
    if not any(cell.strip() for row in top for cell in row):
        return None
    found = (
        Layout([*map(layout.clean, top[0])], 1, []) if sheet.is_table else layout.find_layout(top)
    )
    if len(found.header) > layout.MAX_COLUMNS:
        raise Unreadable(f"it has more than {layout.MAX_COLUMNS:,} columns")
    cells = [f"c{position}" for position in range(len(found.header))]
    notes = found.notes + _stage(db, chain(top[found.skip :], sheet.rows), cells, found.skip + 1)
    if not sheet.is_table:
        notes += _drop_what_is_not_data(db, cells, found.header)

    [counts] = db.execute("SELECT count(COLUMNS('^c')) FROM cells").fetchall()
    named = zip(cells, layout.unique_names(found.header), found.header, counts, strict=True)
    names = {cell: name for cell, name, given, count in named if given or count}
    chosen: set[str] = {option for option in (config.decimal, config.date_order) if option}
    columns, more = typed_columns(db, names, chosen, sheet.decimal_point)
    selected = (f"{c} AS {sql.name(name)}" for c, name in zip(columns, names.values(), strict=True))
    db.execute(f"COPY (SELECT {', '.join(selected)} FROM cells) TO {sql.text(target)}")
    return [*sheet.notes, *notes, *more]


def _stage(
    db: duckdb.DuckDBPyConnection, rows: Iterator[Row], cells: list[str], line: int
) -> list[str]:
    """Fill the table `cells` with the rows as text, each with its row number as `line`."""
    width = len(cells)
    db.execute(f"CREATE TABLE cells (line BIGINT, {', '.join(f'{c} VARCHAR' for c in cells)})")
    cleaned = ", ".join(map(_CLEANED.format, cells))
    short: list[int] = []
    while batch := list(islice(rows, max(1, _BATCH_CELLS // width))):
        for position, row in enumerate(batch):
            if len(row) != width:
                if len(row) < width and any(map(str.strip, row[1:])):
                    short.append(line + position)
                batch[position] = _fitted(row, width, line + position)
        lists = pa.array(batch, pa.list_(pa.string()))
        columns = [pc.utf8_trim(pc.list_element(lists, i), _PADDING) for i in range(width)]
        lines = pa.array(range(line, line + len(batch)), pa.int64())
        db.register("batch", pa.table([lines, *columns], names=["line", *cells]))
        db.execute(
            f"INSERT INTO cells FROM (SELECT line, {cleaned} FROM batch) "
            f"WHERE coalesce({', '.join(cells)}) NOT NULL"
        )
        line += len(batch)
    if not short:
        return []
    more = f", like {len(short) - 1:,} more" if len(short) > 1 else ""
    return [f"Row {short[0]} has fewer cells than the header{more}. The rest are read as missing."]


def _fitted(row: Row, width: int, line: int) -> Row:
    if any(map(str.strip, row[width:])):
        raise Unreadable(
            f"row {line} has {len(row)} cells, but the header has {width}. "
            "Put values that hold the separator in quotes"
        )
    return [*row[:width], *[""] * (width - len(row))]


def _drop_what_is_not_data(
    db: duckdb.DuckDBPyConnection, cells: list[str], header: Sequence[str]
) -> list[str]:
    # Files that were joined repeat their header.
    if len(cells) > 1:
        same = (f"coalesce({c}, '') = {sql.text(n)}" for c, n in zip(cells, header, strict=True))
        db.execute(f"DELETE FROM cells WHERE {' AND '.join(same)}")
    last = db.execute(f"FROM cells ORDER BY line DESC LIMIT {_MAX_FOOTER_ROWS + 1}").fetchall()
    notes: list[str] = []
    for position, (line, *values) in enumerate(last):
        row = [value or "" for value in values]
        if not (layout.is_total(row) or layout.is_footnote(row, len(cells))):
            if position:
                db.execute("DELETE FROM cells WHERE line > $1", [line])
            return notes
        notes.insert(0, f"Row {line} is a total or a footnote, and is left out.")
    # So many of them are the data.
    return []
