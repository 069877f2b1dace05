"""Converts one file into Parquet."""

from pathlib import Path

from decisionbox_providers.warehouse.configs import DuckDBConfig
from decisionbox_providers.warehouse.files import sql


def convert(path: Path, kind: str, config: DuckDBConfig, out: Path) -> list[dict[str, object]]:
    with sql.connect(out / "spill", config.memory_limit_mb) as db:
        db.execute(f"COPY (FROM {sql.file(path)}) TO {sql.text(out / '0.parquet')}")
    return [{"name": None, "file": "0.parquet", "notes": []}]
