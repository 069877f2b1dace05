"""Leads the process group of the service's parts, and ends them if the supervisor is killed.

Its input is a pipe that only the supervisor holds, so the end of the input is the end of that.
"""

import os
import signal
import sys
import time
from contextlib import suppress

import psutil

STOP_SECONDS = 15


def end_group(leader: int) -> None:
    """Ask the group to stop, and kill what is left of it after a while. The leader goes last."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGTERM)
        deadline = time.monotonic() + STOP_SECONDS
        while _followers(leader) and time.monotonic() < deadline:
            time.sleep(0.1)
        os.killpg(leader, signal.SIGKILL)


def _followers(leader: int) -> list[int]:
    found = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            follows = pid != leader and os.getpgid(pid) == leader
            if follows and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                found.append(pid)
    return found


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.stdin.buffer.read()
    end_group(os.getpid())
