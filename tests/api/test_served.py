"""The real server and the real command, over a socket."""

import json
import os
import socket
import subprocess
from urllib.parse import urlsplit

import httpx
import pytest

from tests.api.answers import data, error
from tests.api.served import SERVE, served_api
from tests.shop import decisionbox

pytestmark = pytest.mark.slow


def test_it_refuses_to_start_beyond_loopback_without_authentication():
    environment = {**os.environ, "API_HOST": "192.0.2.1"}
    done = subprocess.run(SERVE, env=environment, capture_output=True, text=True, check=False)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert line.startswith("Error: Beyond loopback the API needs authentication.")


def test_a_key_from_the_command_line_works_until_it_is_revoked(database, tmp_path):
    key = decisionbox("keys", "create", "nightly report", "--role", "member").stdout.strip()
    log = tmp_path / "api.log"
    with served_api(log, AUTH_ENABLED="true") as url, httpx.Client(base_url=f"{url}/api/v1") as api:
        api.timeout = 120
        error(api.get("/projects"), 401)
        api.headers["Authorization"] = f"Bearer {key}"
        upload = {"files": ("a.csv", "city,sales\nOslo,1\n")}
        project_id = data(api.post("/projects/upload", files=upload), 201)["id"]
        run_id = data(api.post(f"/projects/{project_id}/discover"), 202)["run_id"]

        # The answer comes though none of the body does.
        for token, status in ((key, b"413"), ("unknown", b"401")):
            with socket.create_connection(("127.0.0.1", urlsplit(url).port), 120) as connection:
                connection.sendall(
                    f"POST /api/v1/projects/upload HTTP/1.1\r\nHost: localhost\r\n"
                    f"Authorization: Bearer {token}\r\nContent-Length: 5000000000\r\n"
                    "Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode()
                )
                assert connection.recv(1000).split()[1] == status

        key_id, prefix, *rest = decisionbox("keys", "list").stdout.split()
        assert (prefix, rest) == (key[:10], ["member", "active", "nightly", "report"])
        assert decisionbox("keys", "revoke", key_id).returncode == 0
        error(api.get("/projects"), 401)
    assert "No key has that id" in decisionbox("keys", "revoke", "none").stderr

    assert key not in log.read_text()
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    [started] = [line for line in lines if line.get("status") == 202]
    assert (started["project_id"], started["run_id"]) == (project_id, run_id)
    assert started["user"] == f"key:{key_id}"
