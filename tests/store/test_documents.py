import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from decisionbox_dagster.model.claim import Claim, Condition, Evidence, Measure
from decisionbox_dagster.model.discovery import Discovery
from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.logs import RecommendationLog
from decisionbox_dagster.model.recommendation import Recommendation
from decisionbox_dagster.model.schema import Schema, TableProfile
from decisionbox_dagster.store.connection import Store
from decisionbox_dagster.store.migrations import migrate
from tests.shop import shop_project


def insight(name, value="x", description=""):
    claim = Claim(
        kind="segment",
        table="main.t",
        measure=Measure(agg="count"),
        segment=[Condition(column="t.c", value=value)],
        direction="up",
    )
    evidence = Evidence(value=1, n=2, interval=(0.5, 1.5), chart={"$schema": "v", "a.b": 1})
    return Insight(
        name=name, description=description, claim=claim, evidence=evidence, discovered_at=now()
    )


def test_a_discovery_over_16_mb_is_saved_and_read_in_order(store):
    insights = [insight(f"finding {n}", description="x" * 500_000) for n in range(36)]
    discovery = Discovery(
        project_id="p", insights=insights, recommendations=[Recommendation(title="Act")]
    )
    assert len(discovery.model_dump_json()) > 16 * 2**20

    store.discoveries.save(discovery)

    assert store.discoveries.get(discovery.id) == discovery


def test_saving_again_replaces_and_doubles_nothing(store):
    discovery = Discovery(project_id="p", insights=[insight("a"), insight("b")])
    store.discoveries.save(discovery)
    discovery.insights = [insight("c"), discovery.insights[0]]
    store.discoveries.save(discovery)

    assert store.discoveries.latest("p") == [discovery]


@pytest.mark.parametrize("value", [None, True, 2**64 + 1, -(2**100), "$where", "a\x00b", "007"])
def test_a_value_from_the_data_comes_back_as_it_was_from_the_store_and_in_json(store, value):
    discovery = Discovery(project_id="p", insights=[insight("a", value)])
    store.discoveries.save(discovery)

    shown = json.loads(json.dumps(store.discoveries.get(discovery.id).public()))["insights"][0]

    assert repr(shown["claim"]["segment"][0]["value"]) == repr(value)
    assert shown["evidence"]["baseline"] is None
    assert "metrics" not in shown


def test_a_log_too_large_to_save_is_only_a_warning(store, caplog):
    ids = {"project_id": "p", "discovery_id": "d", "run_id": "r"}
    store.logs.save_recommendation(
        RecommendationLog(**ids, insight_count=1, prompt="x" * 17 * 2**20)
    )

    assert store.logs.recommendation("d") is None
    assert "was not saved" in caplog.text


def test_a_schema_cached_under_another_filter_is_not_used(store, tmp_path):
    project = shop_project(store, tmp_path)
    schema = Schema(
        tables=[TableProfile(dataset="main", name="t", columns=[])], skipped={"main.u": "slow"}
    )
    store.schemas.save(project, schema)
    assert store.schemas.get(project) == schema

    project.warehouse.filter_field, project.warehouse.filter_value = "tenant", "7"
    assert store.schemas.get(project) is None


def test_opening_again_keeps_the_indexes(store, mongodb_uri, database):
    before = database.discovery_debug_logs.index_information()
    Store.open(mongodb_uri, database.name).close()

    assert database.discovery_debug_logs.index_information() == before
    assert before["created_at_1"]["expireAfterSeconds"] == 30 * 86_400


def test_each_migration_runs_once_in_order_among_several_processes(database):
    migrate(database, [])
    ran = []
    steps = [lambda _: ran.append(2), lambda _: ran.append(3)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: migrate(database, steps), range(4)))

    assert ran == [2, 3]
    assert database.meta.find_one() == {"_id": "format", "version": 3}


def test_a_failed_migration_is_tried_again(database):
    migrate(database, [])
    with pytest.raises(ZeroDivisionError):
        migrate(database, [lambda _: 1 / 0])
    assert database.meta.find_one() == {"_id": "format", "version": 1}

    migrate(database, [lambda _: None])
    assert database.meta.find_one()["version"] == 2


def test_a_newer_format_is_refused_untouched(database, mongodb_uri):
    database.meta.insert_one({"_id": "format", "version": 99})

    with pytest.raises(UserError, match="Upgrade DecisionBox"):
        Store.open(mongodb_uri, database.name)
    assert database.list_collection_names() == ["meta"]


def test_a_bad_uri_is_named_without_its_password():
    with pytest.raises(UserError, match="MONGODB_URI") as refusal:
        Store.open("mongodb://me:pa@ss:word@127.0.0.1:port", "db")
    assert "word" not in str(refusal.value)
