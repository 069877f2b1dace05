import json

from tests.scan.business.test_own_knowledge import MANIFEST, clinic
from tests.scan.scanning import write


def test_a_manifest_gives_a_join_that_later_runs_keep(command, store, tmp_path):
    source = write(tmp_path / "clinic.duckdb", clinic())
    (tmp_path / "manifest.json").write_bytes(MANIFEST)
    assert command("discover", source, "--dbt", tmp_path / "manifest.json").status == 0

    project = store.projects.get(
        json.loads(command("discover", source, "--json").out)["project_id"]
    )
    assert [link.table for link in store.schemas.get(project).table("visits").links] == [
        "main.people"
    ]
