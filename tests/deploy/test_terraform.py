import shutil

import pytest

from decisionbox_dagster.local.programs import install
from tests.deploy.tools import DEPLOY, run


@pytest.mark.slow
def test_the_configuration_is_valid_and_formatted(tmp_path):
    programs = install("terraform", "terraform-provider-google")
    folder = shutil.copytree(DEPLOY / "terraform" / "gcp", tmp_path / "gcp")
    terraform = [programs / "terraform", f"-chdir={folder}"]
    run(*terraform, "init", "-backend=false", f"-plugin-dir={programs.parent / 'plugins'}")
    run(*terraform, "fmt", "-check", "-diff")
    assert "The configuration is valid." in run(*terraform, "validate", "-no-color")
