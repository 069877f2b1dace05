"""The API in a process of its own, as `decisionbox up` starts it."""

import os
import subprocess
import sys
from contextlib import contextmanager

import httpx

from tests.servers import free_port
from tests.stack import wait_for

SERVE = [sys.executable, "-m", "decisionbox_dagster.api"]


@contextmanager
def served_api(log, **variables):
    """Yields its address. What it writes goes to the file `log`."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with log.open("w") as output:
        environment = {**os.environ, "PORT": str(port), **variables}
        process = subprocess.Popen(SERVE, env=environment, stdout=output, stderr=output)
    try:
        wait_for(lambda: process.poll() is not None or httpx.get(f"{url}/health"), "the API")
        assert process.poll() is None, log.read_text()
        yield url
    finally:
        process.terminate()
        process.wait(60)
