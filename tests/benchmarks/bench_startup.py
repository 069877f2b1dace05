"""What one `decisionbox discover` costs on almost no data, against Dagster doing nothing."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.shop import COMMAND, write_shop

ROUNDS = 5

FIVE_EMPTY_ASSETS = """
import sys
import dagster as dg

runs = dg.DynamicPartitionsDefinition(name="runs")
assets = [
    dg.asset(name=f"a{n}", partitions_def=runs, deps=[f"a{n - 1}"] if n else [])(lambda: None)
    for n in range(5)
]
instance = dg.DagsterInstance.local_temp(sys.argv[1], overrides={"telemetry": {"enabled": False}})
instance.add_dynamic_partitions("runs", ["run"])
dg.materialize(assets, instance=instance, partition_key="run")
"""


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "empty").mkdir()
        commands = {
            "discover on 100 rows": [*COMMAND, "discover", write_shop(folder / "shop", rows=100)],
            "five empty assets": [sys.executable, "-c", FIVE_EMPTY_ASSETS, folder / "empty"],
        }
        left_out = ("MONGODB_URI", "PYTHONDONTWRITEBYTECODE")
        environment = {name: value for name, value in os.environ.items() if name not in left_out}
        environment["DECISIONBOX_HOME"] = str(folder / "home")
        seconds = {name: [] for name in commands}
        for _ in range(ROUNDS + 1):
            for name, command in commands.items():
                start = time.perf_counter()
                subprocess.run(command, env=environment, capture_output=True, check=True)
                seconds[name].append(time.perf_counter() - start)

    medians = [statistics.median(each[1:]) for each in seconds.values()]
    for (name, each), median in zip(seconds.items(), medians, strict=True):
        print(f"{name}: {median:.2f} s (median of {ROUNDS}); on a new home {each[0]:.2f} s")
    print(f"ratio {medians[0] / medians[1]:.2f}")


if __name__ == "__main__":
    main()
