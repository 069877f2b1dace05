"""The Compose file, read by the real tool. Its commands run as processes, with no Docker."""

from contextlib import closing, suppress

import pytest
import yaml

from decisionbox_dagster.local import parts
from tests.deploy.containers import Containers, admin_client, best_finding, request_run_on_upload
from tests.deploy.tools import DEPLOY, compose_services, rendered
from tests.servers import free_port
from tests.stack import wait_for

DAGSTER_FILES = {each.name: each.read_text() for each in (DEPLOY / "compose/dagster").iterdir()}


def test_no_secret_has_a_default(secrets):
    for name in secrets:
        with pytest.raises(RuntimeError, match=f"Set {name} in .env"):
            compose_services(**secrets | {name: ""})


def test_only_the_dashboard_is_published_beyond_loopback(secrets):
    services = compose_services(**secrets)
    published = {
        name: port.get("host_ip") for name in services for port in services[name].get("ports", ())
    }
    assert published == {"dashboard": None, "api": "127.0.0.1", "webserver": "127.0.0.1"}
    assert [name for name in services if "healthcheck" not in services[name]] == ["migrate"]
    assert services["api"]["environment"] == services["code"]["environment"]


def test_every_deployment_queues_runs_as_one_machine_does(tmp_path):
    parts.prepare_dagster_home(tmp_path)
    local = yaml.safe_load((tmp_path / "dagster.yaml").read_text())
    chart = rendered(runs={"startTimeoutSeconds": 180})["ConfigMap", "dagster"]["data"]
    for files in (DAGSTER_FILES, chart):
        assert local.items() <= yaml.safe_load(files["dagster.yaml"]).items()


@pytest.mark.slow
@pytest.mark.usefixtures("model_fetched")
def test_the_services_pass_their_checks_and_complete_a_run(
    tmp_path, secrets, dagster_database, database, mongodb_uri
):
    services = compose_services(**secrets)
    ports = {port: free_port() for port in ("3000", "3001", "4000", "8080")}
    moves = {
        **ports,
        "http://api": "http://127.0.0.1",
        "http://webserver": "http://127.0.0.1",
        "host: code": "host: 127.0.0.1",
        "hostname: postgres": "hostname: 127.0.0.1",
        "5432": dagster_database.port,
        "db_name: dagster": f"db_name: {dagster_database.database}",
        "username: dagster": f"username: {dagster_database.username}",
        services["api"]["environment"]["MONGODB_URI"]: mongodb_uri,
    }

    def variables(name):
        return {**services[name]["environment"], "MONGODB_DB": database.name}

    def is_healthy(name):
        with suppress(RuntimeError):
            containers.run(services[name]["healthcheck"]["test"][1:], variables(name))
            return True

    with closing(Containers(tmp_path, moves)) as containers:
        containers.mount_dagster_home(DAGSTER_FILES)
        containers.run(services["migrate"]["command"], variables("migrate"))
        for together in (["code", "api"], ["daemon", "webserver", "dashboard"]):
            for name in together:
                containers.start(name, services[name]["command"], variables(name))
            for name in together:
                wait_for(lambda name=name: is_healthy(name), f"the health of {name}", every=2)

        with closing(admin_client(containers, variables("api"), ports["8080"])) as api:
            run_id = request_run_on_upload(api, tmp_path / "shop")
            assert "Nordics" in wait_for(lambda: best_finding(api, run_id), "the run")
        assert "ok    dagster" in containers.run(["decisionbox", "doctor"], variables("api"))
        # It is mounted read-only.
        assert {each.name for each in containers.dagster_home.iterdir()} == set(DAGSTER_FILES)
