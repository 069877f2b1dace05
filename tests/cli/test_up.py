"""What `decisionbox up` refuses before it starts anything. tests/service/ runs it."""

import fcntl
import os
import signal
import socket

import pytest

from tests.servers import free_port


@pytest.fixture(autouse=True)
def _free_ports_and_own_signals(monkeypatch):
    for variable in ("PORT", "DASHBOARD_PORT", "DAGSTER_PORT"):
        monkeypatch.setenv(variable, str(free_port()))
    monkeypatch.setattr(signal, "signal", lambda *_: None)


@pytest.mark.parametrize("variable", ["PORT", "DASHBOARD_PORT", "DAGSTER_PORT"])
def test_a_port_that_is_taken_is_named(command, variable):
    port = int(os.environ[variable])
    with socket.create_server(("127.0.0.1", port)):
        done = command("up")

    assert done.status == 1
    assert done.err.endswith(f"Error: Port {port} is taken. Set {variable} to another.\n")


def test_a_second_service_on_one_home_is_refused(command, home):
    with (home / "up.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(os.getpid(), end="", file=lock, flush=True)
        done = command("up")

    assert done.status == 1
    assert f"already running on {home}, as process {os.getpid()}." in done.err


def test_beyond_loopback_it_needs_authentication(command, home):
    done = command("up", "--host", "0.0.0.0")

    assert done.status == 1
    assert "AUTH_ENABLED" in done.err
    assert not (home / "logs").exists()
