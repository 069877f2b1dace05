"""What an earlier release stored opens whole. formats/ has a backup, and the replies of its day."""

import gzip
import json

import pytest

from decisionbox_dagster.local.backup import restore
from decisionbox_dagster.model.run import RunOptions
from decisionbox_dagster.orchestration.in_process import run_here
from decisionbox_dagster.store.migrations import MIGRATIONS
from tests.store.populate import FORMATS, client, replies


def as_far_as(old, new):
    """`new` without the fields that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 2))
def test_it_gives_the_same_replies_and_its_findings_are_followed(version, services, instance, home):
    recorded = json.loads(gzip.decompress((FORMATS / f"{version}.json.gz").read_bytes()))
    # These logs expire after 30 days.
    recorded = {path: said for path, said in recorded.items() if not path.endswith("logs")}
    restore(services, FORMATS / f"{version}.zip")
    with client(services) as api:
        assert as_far_as(recorded, replies(api, recorded, home)) == recorded

    [project] = services.store.projects.all()
    assert services.secrets.get(project.id, "llm-credentials") == "a made-up key, for tests only"
    run = run_here(services, instance, project, RunOptions())
    best = services.store.discoveries.get(run.discovery_id).insights[0]
    assert ("Nordics" in best.name, best.history.status) == (True, "persisting")
