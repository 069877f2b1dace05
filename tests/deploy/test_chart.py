"""The chart, as Helm renders it."""

import pytest
import yaml
from dagster._config import validate_config
from dagster_gcp.gcs.compute_log_manager import GCSComputeLogManager

from tests.deploy.tools import CHART, REQUIRED, helm, rendered

EXPOSED = {
    "api": {"ingress": {"enabled": True, "host": "api.example.com"}},
    "dashboard": {"ingress": {"enabled": True, "host": "example.com", "tlsSecretName": "tls"}},
}


def instance(objects):
    return yaml.safe_load(objects["ConfigMap", "dagster"]["data"]["dagster.yaml"])


def test_it_passes_lint():
    assert "0 chart(s) failed" in helm("lint", "--strict", CHART, values=REQUIRED | EXPOSED)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"secretName": ""}, "Set secretName"),
        ({"image": {"repository": ""}}, "Set image.repository"),
        ({"postgres": {"bundled": False}}, "Set postgres.host"),
        ({"api": {"ingress": {"enabled": True}}}, "Set api.ingress.host"),
    ],
)
def test_a_missing_value_is_named(values, message):
    with pytest.raises(RuntimeError, match=message):
        rendered(**values)


def test_it_makes_no_secret_and_never_exposes_dagster():
    objects = rendered(**EXPOSED, dagster={"ingress": {"enabled": True, "host": "example.org"}})
    assert "Secret" not in {kind for kind, _ in objects}
    assert {name for kind, name in objects if kind == "Ingress"} == {"api", "dashboard"}
    assert not [
        key for key, each in objects.items() if key[0] == "Service" and "type" in each["spec"]
    ]
    [rule] = objects["NetworkPolicy", "dagster"]["spec"]["ingress"]
    api = objects["Deployment", "api"]["spec"]["selector"]
    assert rule["from"] == [{"podSelector": api}]


def test_the_api_is_closed_until_it_has_an_ingress():
    def clients(**values):
        return rendered(**values)["NetworkPolicy", "api"]["spec"]["ingress"][0]["from"]

    assert (len(clients()), clients(**EXPOSED)) == (1, [])


def test_a_job_has_the_settings_and_files_of_the_api():
    resources = {
        "limits": {"cpu": "8", "memory": "16Gi"},
        "requests": {"cpu": "4", "memory": "8Gi"},
    }
    objects = rendered(runs={"resources": resources}, home={"accessMode": "ReadWriteOnce"})
    job = instance(objects)["run_launcher"]["config"]["run_k8s_config"]
    pod = objects["Deployment", "api"]["spec"]["template"]["spec"]
    for key in ("env", "envFrom", "volumeMounts", "image"):
        assert job["container_config"][key] == pod["containers"][0][key]
    for key in ("volumes", "serviceAccountName", "affinity"):
        assert job["pod_spec_config"][key] == pod[key]
    assert job["container_config"]["resources"] == resources


def test_settings_arrive_as_they_were_written():
    settings = {"WRITES_PER_MINUTE": 2_000_000, "AUTH_ENABLED": False, "SMTP_FROM": 'a: "b" #c'}
    arrived = rendered(settings=settings)["ConfigMap", "settings"]["data"]
    assert [arrived[name] for name in settings] == ["2000000", "false", 'a: "b" #c']


def test_external_stores_leave_none_bundled():
    external = {"bundled": False}
    objects = rendered(mongodb=external, qdrant=external, postgres={**external, "host": "pg"})
    assert "StatefulSet" not in {kind for kind, _ in objects}
    assert "QDRANT_URL" not in objects["ConfigMap", "settings"]["data"]
    assert instance(objects)["storage"]["postgres"]["postgres_db"]["hostname"] == "pg"


def test_logs_can_go_to_a_bucket():
    logs = instance(rendered(runs={"logBucket": "logs"}))["compute_logs"]
    kind = GCSComputeLogManager
    assert (logs["module"], logs["class"]) == (kind.__module__, kind.__name__)
    assert validate_config(kind.config_type(), logs["config"]).success
