"""The Dagster instance of one-machine mode, in DECISIONBOX_HOME/dagster."""

from pathlib import Path

import dagster as dg
from filelock import FileLock

_IN_PROCESS = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    # Capturing stdout and stderr would take them from the terminal.
    "compute_logs": {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    },
}


def open_instance(home: Path) -> dg.DagsterInstance:
    """For runs in this process. Use it in a `with`."""
    folder = home / "dagster"
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    # Two commands must not both create its tables.
    with FileLock(folder / "setup.lock"):
        instance = dg.DagsterInstance.local_temp(str(folder), overrides=_IN_PROCESS)
        # The storages make their tables on first use.
        _ = instance.run_storage, instance.event_log_storage, instance.schedule_storage
    return instance
