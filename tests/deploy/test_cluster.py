"""The chart on a real kube-apiserver. The test plays the node: it runs each pod as processes."""

import base64
import re
import signal
from contextlib import closing

import httpx
import pytest

from tests.api.answers import data
from tests.deploy.apiserver import running_apiserver
from tests.deploy.containers import Containers, admin_client, best_finding, request_run_on_upload
from tests.deploy.test_chart import EXPOSED
from tests.deploy.tools import CHART, RELEASE, REQUIRED, helm
from tests.servers import free_port
from tests.stack import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_apiserver(tmp_path_factory.mktemp("cluster")) as server:
        yield server


def install(cluster, namespace, values):
    where = ["--namespace", namespace, "--kubeconfig", cluster.kubeconfig()]
    helm("upgrade", "--install", RELEASE, CHART, *where, values=REQUIRED | values)


def pods_of(cluster, namespace, kind):
    listed = cluster.get(f"/apis/apps/v1/namespaces/{namespace}/{kind}")["items"]
    return [each["spec"]["template"] for each in listed]


def variables_of(cluster, namespace, container):
    """As the kubelet works them out."""

    def read(kind, reference):
        stored = cluster.get(f"/api/v1/namespaces/{namespace}/{kind}/{reference['name']}")["data"]
        if kind == "secrets":
            return {name: base64.b64decode(value).decode() for name, value in stored.items()}
        return stored

    variables = {}
    for source in container.get("envFrom", ()):
        [(kind, reference)] = source.items()
        variables |= read("secrets" if kind == "secretRef" else "configmaps", reference)
    for each in container["env"]:
        if reference := each.get("valueFrom", {}).get("secretKeyRef"):
            value = read("secrets", reference)[reference["key"]]
        else:
            value = re.sub(r"\$\((\w+)\)", lambda found: variables[found[1]], each.get("value", ""))
        variables[each["name"]] = value
    return variables


def test_every_pod_is_admitted_and_only_dagster_may_start_jobs(cluster):
    cluster.add_namespace("whole")
    install(cluster, "whole", EXPOSED | {"home": {"accessMode": "ReadWriteOnce"}})
    for template in (deployed := pods_of(cluster, "whole", "deployments")):
        cluster.admit("whole", template)
    for template in (stores := pods_of(cluster, "whole", "statefulsets")):
        template["spec"]["volumes"] = [{"name": "data", "emptyDir": {}}]
        cluster.admit("whole", template)
    assert (len(deployed), len(stores)) == (4, 3)

    assert cluster.may("whole", "dbx-dagster", "create", "jobs", "batch")
    assert not cluster.may("whole", "dbx-worker", "create", "jobs", "batch")
    assert not cluster.may("whole", "dbx-dagster", "get", "secrets")


@pytest.mark.usefixtures("model_fetched")
def test_a_run_is_a_job_and_survives_the_death_of_one(
    cluster, tmp_path, secrets, dagster_database, database, mongodb_uri
):
    space = "runs"
    jobs = f"/apis/batch/v1/namespaces/{space}/jobs"
    cluster.add_namespace(space)
    secret = {"metadata": {"name": REQUIRED["secretName"]}, "stringData": secrets}
    cluster.post(f"/api/v1/namespaces/{space}/secrets", secret)
    values = {part: {"port": free_port()} for part in ("api", "code", "dagster", "dashboard")}
    values["settings"] = {"MONGODB_DB": database.name}
    values["postgres"] = {"database": dagster_database.database, "user": dagster_database.username}
    install(cluster, space, values)
    # In a pod, Kubernetes would mount this account's token.
    account = cluster.kubeconfig(cluster.token_of(space, "dbx-dagster"))
    outside = {"load_incluster_config": False, "kubeconfig_file": str(account)}
    values["dagster"]["instance"] = {"run_launcher": {"config": outside}}
    install(cluster, space, values)

    moves = {
        "http://dbx-api": "http://127.0.0.1",
        "http://dbx-dagster": "http://127.0.0.1",
        "dbx-code": "127.0.0.1",
        "dbx-postgres": "127.0.0.1",
        "port: 5432": f"port: {dagster_database.port}",
        "mongodb://decisionbox:mongo123@dbx-mongodb:27017": mongodb_uri,
    }
    started = {}

    def start_new_jobs():
        """Gives the names of the discovery's Jobs so far."""
        for job in cluster.get(jobs)["items"]:
            name, template = job["metadata"]["name"], job["spec"]["template"]
            if name not in started:
                cluster.admit(space, template)
                [container] = template["spec"]["containers"]
                assert container["resources"]["limits"] == {"cpu": "2", "memory": "4Gi"}
                process = containers.start(name, container["args"], variables(container))
                started[name] = (job["metadata"]["labels"]["dagster/job"], process)
        return [name for name, (job, _) in started.items() if job == "discovery"]

    def variables(container):
        return variables_of(cluster, space, container)

    with closing(Containers(tmp_path, moves)) as containers:
        mounted = cluster.get(f"/api/v1/namespaces/{space}/configmaps/dbx-dagster")["data"]
        containers.mount_dagster_home(mounted)
        parts = {}
        for pod in pods_of(cluster, space, "deployments"):
            for container in pod["spec"].get("initContainers", ()):
                containers.run(container["args"], variables(container))
            for container in pod["spec"]["containers"]:
                parts[container["name"]] = container
                containers.start(container["name"], container["args"], variables(container))
        for name in ("api", "webserver", "dashboard"):
            wait_for(lambda name=name: passes(parts[name]["readinessProbe"]["httpGet"]), name)

        port = values["api"]["port"]
        with closing(admin_client(containers, variables(parts["api"]), port)) as api:
            run_id = request_run_on_upload(api, tmp_path / "shop")
            [first] = wait_for(start_new_jobs, "the Job")
            wait_for(lambda: data(api.get(f"/runs/{run_id}"))["status"] == "running", "it", every=0)
            # Frozen, it is as silent as a pod on a lost node. Only the Job's status tells.
            started[first][1].send_signal(signal.SIGSTOP)
            failed = {"status": {"failed": 1}}
            merge = {"Content-Type": "application/merge-patch+json"}
            cluster.http.patch(
                f"{jobs}/{first}/status", json=failed, headers=merge
            ).raise_for_status()

            best = wait_for(lambda: start_new_jobs() and best_finding(api, run_id), "the run")
            assert "Nordics" in best
            assert len(start_new_jobs()) == 2
        assert "K8s job has no active pods" in (tmp_path / "code.log").read_text()
        assert "Forbidden" not in (tmp_path / "daemon.log").read_text()


def passes(probe):
    headers = {each["name"]: each["value"] for each in probe.get("httpHeaders", ())}
    url = f"http://127.0.0.1:{probe['port']}{probe['path']}"
    # The kubelet names a pod by its address.
    return httpx.get(url, headers={"Host": "10.1.2.3", **headers}, trust_env=False).is_success
