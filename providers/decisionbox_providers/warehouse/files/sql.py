"""DuckDB sessions that stay on this machine, and quoting for them."""

import re
from pathlib import Path

import duckdb


def connect(spill: Path, memory_limit_mb: int) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": f"{memory_limit_mb}MB",
            "temp_directory": str(spill),
        }
    )
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return connection


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def text(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def file(path: Path) -> str:
    """A path for DuckDB's readers, which would take `sales [2024].parquet` for a pattern."""
    return text(re.sub(r"[*?\[]", r"[\g<0>]", str(path)))


def reason(error: Exception) -> str:
    """DuckDB's message on one line, without its excerpt of the statement."""
    return " ".join(str(error).split("\n\nLINE ")[0].split())[:600]
