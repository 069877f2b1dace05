"""Channels, export, and a recommendation's status."""

import pytest

from tests.api.answers import data, error
from tests.discovery.playbook.findings import finding
from tests.knowledge.fixtures import discovered
from tests.reports.receivers import web
from tests.shop import shop_project

__all__ = ["web"]


@pytest.fixture
def project(store, tmp_path):
    return shop_project(store, tmp_path)


def test_a_channel_shows_its_key_once_and_its_url_never(api, project, web):
    path = f"/projects/{project.id}/channels"
    error(api.post(path, json={"kind": "webhook", "url": "file:///hook"}), 400)
    assert "SMTP_HOST" in error(api.post(path, json={"kind": "email", "to": ["a@b.test"]}), 400)
    added = data(api.post(path, json={"kind": "webhook", "url": f"{web.url}/hidden"}), 201)
    assert added["signing_key"].startswith("whsec_")

    web.answers["/hidden"] = [500]
    trials = [data(api.post(f"{path}/{added['id']}/test")) for _ in range(2)]
    assert trials == [{"success": False, "error": "The server answered 500."}, {"success": True}]
    listed = api.get(path).text
    assert ("hidden" in listed, "whsec_" in listed, "last_sent_at" in listed) == (
        False,
        False,
        True,
    )
    data(api.delete(f"{path}/{added['id']}"))
    error(api.post(f"{path}/{added['id']}/test"), 404)


@pytest.mark.parametrize(
    ("format", "suffix"), [("html", "html"), ("markdown", "md"), ("csv", "csv")]
)
def test_a_discovery_is_downloaded(api, store, project, format, suffix):
    discovery = discovered(store, project, finding(group="Åland"))
    file = api.get(f"/discoveries/{discovery.id}/export", params={"format": format})
    assert file.headers["content-type"] == f"text/{format}; charset=utf-8"
    assert file.headers["content-disposition"].endswith(f'.{suffix}"')
    assert "differs for Åland" in file.text


def test_an_action_changes_only_in_what_is_sent(api, store, project, tmp_path):
    discovery = discovered(store, project, finding())
    action = f"recommendations/{discovery.recommendations[0].id}"
    path = f"/projects/{project.id}/{action}"
    assert data(api.patch(path, json={"owner": " Returns desk "}))["status"] == "open"
    done = data(api.patch(path, json={"status": "done", "done_at": "2025-03-04"}))
    assert (done["owner"], done["done_at"]) == ("Returns desk", "2025-03-04T00:00:00Z")
    error(api.patch(path, json={"done_at": "2999-01-01"}), 400)
    error(api.patch(f"/projects/{shop_project(store, tmp_path).id}/{action}", json={}), 404)
    data(api.patch(path, json={"status": "doing", "owner": ""}))
    [stored] = store.discoveries.get(discovery.id).recommendations
    assert (stored.status, stored.owner, stored.done_at) == ("doing", None, None)
