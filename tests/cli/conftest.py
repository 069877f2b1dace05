import logging
import os
import sys
from types import SimpleNamespace

import pytest

from decisionbox_dagster.cli import main
from tests.shop import write_shop


@pytest.fixture
def shop(tmp_path):
    return write_shop(tmp_path / "shop")


@pytest.fixture
def command(database, capsys, monkeypatch):
    """Runs the command line in this process, which spares its imports."""
    for package in ("decisionbox_dagster", "decisionbox_providers"):
        for setting in ("handlers", "propagate", "level"):
            logger = logging.getLogger(package)
            monkeypatch.setattr(logger, setting, getattr(logger, setting))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["decisionbox", *map(str, arguments)])
        status = main.run()
        return SimpleNamespace(status=status, **capsys.readouterr()._asdict())

    return run


@pytest.fixture
def install_plugin(tmp_path, monkeypatch):
    """Installs a module, whose `register` is the entry point, for the processes started next."""

    def install(source):
        site = tmp_path / "site"
        about = site / "trial-1.0.dist-info"
        about.mkdir(parents=True)
        (about / "METADATA").write_text("Name: trial\nVersion: 1.0\n")
        (about / "entry_points.txt").write_text("[decisionbox.plugins]\ntrial = trial:register\n")
        (site / "trial.py").write_text(source)
        monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    return install
