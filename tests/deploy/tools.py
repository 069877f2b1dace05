"""The real tools, from conda-forge."""

import json
import os
import subprocess
from pathlib import Path

import yaml

from decisionbox_dagster.local.programs import install

DEPLOY = Path(__file__).parents[2] / "deploy"
CHART = DEPLOY / "helm" / "decisionbox"
RELEASE = "dbx"
REQUIRED = {"image": {"repository": "registry.example/decisionbox"}, "secretName": "dbx-secrets"}


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(done.stdout + done.stderr)
    return done.stdout


def helm(*arguments, values):
    # No test may reach the developer's own cluster.
    environment = {**os.environ, "KUBECONFIG": os.devnull}
    program = install("kubernetes-helm") / "helm"
    return run(program, *arguments, "--values", "-", input=json.dumps(values), env=environment)


def rendered(**values):
    """The chart's objects, by kind and by name without the release's."""
    found = yaml.safe_load_all(helm("template", RELEASE, CHART, values=REQUIRED | values))
    return {
        (each["kind"], each["metadata"]["name"].removeprefix(f"{RELEASE}-")): each
        for each in found
        if each
    }


def compose_services(**variables):
    command = [install("docker-compose") / "docker-compose", "--env-file", os.devnull, "--file"]
    command += [DEPLOY / "compose" / "compose.yaml", "config", "--format", "json"]
    return json.loads(run(*command, env=variables))["services"]
