"""Requests that schemathesis makes from the OpenAPI document, valid and not, on real rows."""

import os
import threading
from dataclasses import replace

import pytest
import schemathesis
import uvicorn
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from decisionbox_dagster.api.app import create_app
from decisionbox_dagster.knowledge.packs.library import built_in_pack
from decisionbox_dagster.model.bookmarks import BookmarkList
from decisionbox_dagster.model.run import DiscoveryRun
from decisionbox_providers.embedding import EMBEDDERS
from decisionbox_providers.embedding.scripted import WordEmbedder
from decisionbox_providers.llm import LLMS
from decisionbox_providers.llm.scripted import ScriptedLLM
from decisionbox_providers.warehouse import WAREHOUSES
from decisionbox_providers.warehouse.base import WarehouseMisconfigured
from tests.api.found import save_discovery
from tests.knowledge.portable import bike_hire
from tests.servers import free_port
from tests.shop import shop_project
from tests.stack import wait_for

pytestmark = pytest.mark.slow

# For each route. A larger EXAMPLES in the environment searches further.
EXAMPLES = int(os.environ.get("EXAMPLES", 12))
# It would send a message to a generated address.
LEFT_OUT = "/channels/{channel_id}/test"


@pytest.fixture
def offline(monkeypatch):
    """Providers check their settings as ever, and connect to nothing."""

    def refuse(*_):
        raise WarehouseMisconfigured("Not connected in this test.")

    for registry, inert in (
        (WAREHOUSES, {"open": refuse}),
        (LLMS, {"open": lambda *_: ScriptedLLM(lambda _: "OK."), "list_models": None}),
        (EMBEDDERS, {"open": lambda *_: WordEmbedder(), "list_models": None}),
    ):
        for name in set(registry) - {"duckdb"}:
            monkeypatch.setitem(registry._items, name, replace(registry.get(name), **inert))


@pytest.fixture
def url(services, offline):
    services.settings.writes_per_minute = 10**6
    port = free_port()
    server = uvicorn.Server(uvicorn.Config(create_app(services), port=port, log_config=None))
    thread = threading.Thread(target=server.run)
    thread.start()
    wait_for(lambda: server.started, "the API")
    yield f"http://127.0.0.1:{port}"
    server.should_exit = True
    thread.join()


def fresh_rows(store, folder):
    """Values that lead past the look-ups, by the name of their parameter or field."""
    project = shop_project(store, folder)
    discovery = save_discovery(store, project)
    listed = BookmarkList(project_id=project.id, user_id="anonymous", name="List")
    return {
        "project_id": project.id,
        "discovery_id": discovery.id,
        "insight_id": discovery.insights[0].id,
        "target_id": discovery.insights[0].id,
        "recommendation_id": discovery.recommendations[0].id,
        "run_id": store.runs.add(DiscoveryRun(project_id=project.id)).id,
        "list_id": store.bookmarks.add_list(listed).id,
        "day": discovery.discovery_date.date().isoformat(),
        "slug": "gaming",
        "category_id": built_in_pack("gaming").categories[0].id,
        "provider": "openai",
        "warehouse": project.warehouse.model_dump(),
    }


def sound_body(operation, rows):
    """For the routes whose bodies are too particular to come about by chance."""
    model = {"provider": "openai", "model": "m"}
    project = {"name": "Shop", "warehouse": rows["warehouse"], "llm": model}
    pack = bike_hire()
    return {
        "create_project": project,
        "update_project": project,
        "ask_question": {"question": "Which returns?"},
        "create_pack": pack["pack"],
        "replace_pack": pack["pack"],
        "import_pack": pack,
    }.get(operation.definition.raw["operationId"])


def test_no_request_gives_a_5xx_or_an_answer_of_another_shape(url, store, data_dir, subtests):
    schema = schemathesis.openapi.from_url(f"{url}/openapi.json")
    operations = [each.ok() for each in schema.get_all_operations()]
    operations = [each for each in operations if not each.path.endswith(LEFT_OUT)]
    # Last, since one takes a pack that other routes read.
    operations.sort(key=lambda operation: operation.method.upper() == "DELETE")
    succeeded = 0
    for operation in operations:
        with subtests.test(operation.label):
            succeeded += min(exercise(operation, fresh_rows(store, data_dir), url)) < 300
    # Refusals alone would show little.
    assert succeeded > 0.7 * len(operations)


def exercise(operation, rows, url):
    statuses = []
    cases = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]
    sound = sound_body(operation, rows)

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(case=strategies.one_of(cases), as_generated=strategies.sampled_from([0, 0, 0, 1]))
    def send(case, as_generated):
        for part in () if as_generated else (case.path_parameters, case.body):
            if isinstance(part, dict):
                part.update({name: rows[name] for name in part.keys() & rows.keys()})
        if sound and isinstance(case.body, dict) and not as_generated:
            case.body = sound | dict(list(case.body.items())[-1:])
        response = case.call(base_url=url, timeout=120)
        statuses.append(response.status_code)
        case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])

    send()
    return statuses
