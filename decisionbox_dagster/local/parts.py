"""The processes of one-machine mode, and how each is known to be ready."""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import httpx

from decisionbox_dagster.local.sockets import accepts, socket_path
from decisionbox_dagster.local.supervisor import Part

LOOPBACK = "127.0.0.1"
_LOCATION = "decisionbox"
# -P keeps the user's files in the working directory from being imported.
_MODULE = (sys.executable, "-P", "-m")
_QUIET = ("--log-level", "warning", "--log-format", "json")


@dataclass(frozen=True)
class Addresses:
    """Dagster's UI has no sign-in, so it stays on loopback whatever `host` is."""

    host: str
    api_port: int
    dashboard_port: int
    dagster_port: int

    @property
    def api(self) -> str:
        return self._url(self.api_port)

    @property
    def dashboard(self) -> str:
        return self._url(self.dashboard_port)

    @property
    def dagster(self) -> str:
        return f"http://{LOOPBACK}:{self.dagster_port}"

    def _url(self, port: int) -> str:
        host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def prepare_dagster_home(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    if not (folder / "dagster.yaml").exists():
        shutil.copyfile(Path(__file__).with_name("dagster.yaml"), folder / "dagster.yaml")
    server = {"socket": str(_code_socket(folder)), "location_name": _LOCATION}
    workspace = {"load_from": [{"grpc_server": server}]}
    # JSON is YAML.
    (folder / "workspace.yaml").write_text(json.dumps(workspace, ensure_ascii=False), "utf-8")


def code_server(folder: Path) -> Part:
    socket = _code_socket(folder)
    command = [*_MODULE, "dagster", "api", "grpc", "--socket", str(socket), *_QUIET]
    command += ["--module-name", "decisionbox_dagster.definitions", "--attribute", "defs"]
    command += ["--location-name", _LOCATION, "--working-directory", str(folder)]
    return Part("code", command, lambda: accepts(socket))


def daemon(folder: Path) -> Part:
    command = [*_MODULE, "dagster._daemon", "run", *_workspaces(folder), *_QUIET]
    return Part("daemon", command, folder=folder)


def webserver(folder: Path, at: Addresses) -> Part:
    command = [*_MODULE, "decisionbox_dagster.local.webserver", *_workspaces(folder)]
    command += ["--host", LOOPBACK, "--port", str(at.dagster_port), "--log-format", "json"]
    return Part("webserver", command, _answers(f"{at.dagster}/server_info"))


def api(at: Addresses) -> Part:
    environment = {"API_HOST": at.host, "PORT": str(at.api_port)}
    command = [*_MODULE, "decisionbox_dagster.api"]
    return Part("api", command, _answers(f"{at.api}/health"), environment)


def dashboard(at: Addresses) -> Part:
    command = [*_MODULE, "decisionbox_ui"]
    command += ["--server.address", at.host, "--server.port", str(at.dashboard_port)]
    ready = _answers(f"{at.dashboard}/_stcore/health")
    return Part("dashboard", command, ready, {"API_URL": at.api})


def _code_socket(folder: Path) -> Path:
    return socket_path(folder / "code.sock")


def _workspaces(folder: Path) -> list[str]:
    files = [folder / "workspace.yaml", *folder.glob("locations.yaml")]
    return [argument for file in files for argument in ("--workspace", str(file))]


def _answers(url: str) -> Callable[[], bool]:
    def answers() -> bool:
        try:
            # Plain HTTP, so loading certificates would only take time.
            return httpx.get(url, trust_env=False, verify=False).status_code < 500
        except httpx.TransportError:
            return False

    return answers
