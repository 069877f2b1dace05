import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
import yaml

from tests.stack import running_stack

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def plugins(tmp_path_factory):
    """A PYTHONPATH with the example plugin, installed as its user would, and `holding`."""
    site = tmp_path_factory.mktemp("site")
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--native-tls"]
    example = ROOT / "docs" / "example_plugin"
    subprocess.run([*install, "--python", sys.executable, "--target", site, example], check=True)
    about = site / "holding-1.0.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Name: holding\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(
        "[decisionbox.plugins]\nholding = tests.service.holding:register\n"
    )
    return os.pathsep.join(filter(None, (str(site), str(ROOT), os.getenv("PYTHONPATH"))))


@pytest.fixture(scope="module")
def stack(tmp_path_factory, plugins):
    """With room for a run in each of the five phases, and the jobs around them."""
    folder = tmp_path_factory.mktemp("stack")
    instance = yaml.safe_load((files("decisionbox_dagster.local") / "dagster.yaml").read_text())
    instance["run_coordinator"]["config"]["max_concurrent_runs"] = 7
    # A worker that is killed as it starts is noticed only by this limit.
    instance["run_monitoring"]["start_timeout_seconds"] = 120
    (folder / "home" / "dagster").mkdir(parents=True)
    (folder / "home" / "dagster" / "dagster.yaml").write_text(yaml.safe_dump(instance))
    with running_stack(folder, {"PYTHONPATH": plugins}) as running:
        yield running
