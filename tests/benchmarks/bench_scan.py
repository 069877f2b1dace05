"""Whole runs of `decisionbox discover` on a generated courier's warehouse, beside two baselines.

Each run is a new process on a file that it has not seen, timed from start to exit. One small run
before them starts MongoDB's files and Dagster's instance. Memory is the largest resident size of
the process and its children together, read every 50 ms.

summarize   1M and 10M rows, beside DuckDB's SUMMARIZE of the larger fact table.
subgroups   200,000 rows, beside pysubgroup's search of 14 measures, installed with uv.
tables      2,000 tables, within the default query budget.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
import psutil
from uv import find_uv_bin

from decisionbox_dagster.model.focus import Focus
from tests.benchmarks.courier import write_courier, write_crowded
from tests.shop import COMMAND

PYSUBGROUP = "pysubgroup==0.9.0"
MIN_ROWS = 2000


@dataclass
class Run:
    seconds: float
    gigabytes: float
    discovery: dict

    def __str__(self):
        checked = [
            insight
            for insight in self.discovery["insights"]
            if insight["validation"]["status"] in ("confirmed", "adjusted")
        ]
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB, {len(checked)} findings"


def discover(path):
    left_out = ("MONGODB_URI", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if name not in left_out}
    environment["DECISIONBOX_HOME"] = str(path.parent / "home")
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start, peak = time.perf_counter(), 0
        command = [*COMMAND, "discover", str(path), "--json"]
        process = psutil.Popen(command, env=environment, stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(errors.read())
        return Run(seconds, peak / 1e9, json.load(output))


def beside_summarize(folder, scale):
    runs = []
    for full in (1_000_000, 10_000_000):
        rows = max(round(full * scale), MIN_ROWS)
        path = write_courier(folder / f"courier_{full}.duckdb", rows)
        runs.append(discover(path))
        print(f"discover, {rows:,} rows: {runs[-1]}")
    start = time.perf_counter()
    with duckdb.connect(path, read_only=True) as connection:
        connection.sql("SUMMARIZE parcels").fetchall()
    baseline = time.perf_counter() - start
    print(f"SUMMARIZE, {rows:,} rows: {baseline:.1f} s")
    print(f"discover over SUMMARIZE: {runs[1].seconds / baseline:.2f}")
    print(f"larger over smaller: {runs[1].seconds / runs[0].seconds:.2f}")


def beside_subgroups(folder, scale):
    rows = max(round(200_000 * scale), MIN_ROWS)
    path = write_courier(folder / "courier.duckdb", rows)
    copies = (Path(shutil.copy(path, folder / f"copy_{number}.duckdb")) for number in range(3))
    run = sorted(map(discover, copies), key=lambda each: each.seconds)[1]
    print(f"discover, {rows:,} rows, the middle of three: {run}")
    packages = ["--with", PYSUBGROUP, "--with", f"duckdb=={duckdb.__version__}"]
    script = Path(__file__).with_name("subgroups.py")
    command = [find_uv_bin(), "run", "--quiet", "--no-project", "--isolated", *packages]
    baselines = map(float, subprocess.check_output([*command, "python", script, path]).split())
    for columns, seconds in zip((16, 24), baselines, strict=True):
        print(f"pysubgroup with {columns} columns as conditions: {seconds:.1f} s")
        print(f"  over discover: {seconds / run.seconds:.2f}")


def many_tables(folder, scale):
    rows, tables = max(round(200_000 * scale), MIN_ROWS), max(round(2000 * scale), 4)
    run = discover(write_crowded(folder / "crowded.duckdb", rows, tables))
    summary, insights = run.discovery["summary"], run.discovery["insights"]
    planted = sum("extract_" not in insight["claim"]["table"] for insight in insights)
    print(f"discover, {tables:,} tables: {run}, {planted} of them in the courier's tables")
    print(f"{summary['queries_executed']:,} queries of {Focus().max_queries:,} allowed")
    print(summary["coverage"])


PARTS = {"summarize": beside_summarize, "subgroups": beside_subgroups, "tables": many_tables}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on every size")
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part alone")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        discover(write_courier(Path(scratch, "first.duckdb"), MIN_ROWS))
        for name in options.only or PARTS:
            PARTS[name](Path(scratch), options.scale)


if __name__ == "__main__":
    main()
