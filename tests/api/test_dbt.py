from tests.api.answers import data, error
from tests.scan.business.test_own_knowledge import MANIFEST


def test_a_manifest_is_kept_until_it_is_removed_and_a_bad_one_loses_nothing(api, shop):
    path, focus = f"/projects/{shop.id}/dbt-manifest", f"/projects/{shop.id}/focus"
    declared = data(api.put(path, files={"file": ("manifest.json", MANIFEST)}))
    assert declared["joins"]["visits.who"] == "people.nr"

    assert "not JSON" in error(api.put(path, files={"file": ("manifest.json", b"{")}), 400)
    data(api.put(focus, json={"exclude_tables": ["stores"]}))
    assert data(api.get(focus))["declared"] == declared

    data(api.delete(path))
    left = data(api.get(focus))
    assert (left["declared"]["joins"], left["exclude_tables"]) == ({}, ["stores"])
