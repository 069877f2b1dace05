"""Providers and prices."""

from decisionbox_dagster.agent.models import model_facts
from decisionbox_dagster.model.project import ModelConfig
from tests.api.answers import data, error


def test_providers_come_with_their_forms(api, shop):
    listed = {
        kind: {each["id"]: each for each in data(api.get(f"/providers/{kind}"))}
        for kind in ("llm", "embedding", "warehouse")
    }
    assert listed["warehouse"]["bigquery"]["default_pricing"]["cost_per_tb_scanned_usd"] == 6.25
    assert "host" in [field["key"] for field in listed["warehouse"]["postgres"]["config_fields"]]
    assert listed["llm"]["claude"]["auth_methods"][0]["fields"][0]["type"] == "credential"
    assert listed["embedding"]["local"]["models"][0]["dimensions"] == 384

    keyless = data(api.post("/providers/llm/claude/models/live"))
    assert "No API key" in keyless["live_error"]
    assert {model["source"] for model in keyless["models"]} == {"catalog"}
    error(api.post("/providers/llm/abacus/models/live"), 404)
    error(api.post(f"/projects/{shop.id}/providers/llm/models/live"), 400)
    assert data(api.post(f"/projects/{shop.id}/providers/embedding/models/live"))["models"]


def test_a_price_that_is_set_is_used_and_the_others_follow_the_list(api, store):
    prices = data(api.get("/pricing"))
    model, listed = next(iter(prices["llm"]["claude"].items()))
    own = prices["llm"]["claude"][model] = {"input_per_million": 0.5, "output_per_million": 0.75}
    assert data(api.put("/pricing", json=prices))["llm"] == prices["llm"]
    overrides = data(api.get("/pricing?overrides=true"))
    assert (overrides["llm"], overrides["warehouse"]) == ({"claude": {model: own}}, {})
    assert model_facts(store, ModelConfig(provider="claude", model=model)).price.output == 0.75

    error(
        api.put("/pricing", json={"llm": {"claude": {model: own | {"input_per_million": -1}}}}), 400
    )
    assert data(api.put("/pricing", json={}))["llm"]["claude"][model] == listed
