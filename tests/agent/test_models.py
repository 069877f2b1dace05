"""Trying a project's models."""

import pytest

from decisionbox_dagster.agent.models import check_model
from decisionbox_dagster.model.project import ModelConfig
from tests.model_server import Raw, model_server  # noqa: F401
from tests.shop import shop_project


@pytest.mark.parametrize("slot", ["llm", "blurb_llm", "embedding"])
def test_a_check_makes_one_call_with_the_projects_key(services, tmp_path, model_server, slot):  # noqa: F811
    model = ModelConfig(provider="openai", model="m", config={"base_url": model_server.url})
    project = shop_project(services.store, tmp_path, llm=model, embedding=model)
    for name in ("llm", "embedding"):
        services.secrets.set(project.id, f"{name}-credentials", "the-key")

    assert check_model(services, project, slot).success
    assert [seen.headers["authorization"] for seen in model_server.seen] == ["Bearer the-key"]

    model_server.pages = {"/completions|/embeddings": Raw(401, {"error": "Bad key the-key"})}
    failed = check_model(services, project, slot)
    assert not failed.success
    assert failed.error.startswith("openai: HTTP 401: Bad key ***")


def test_a_project_without_a_model_says_so(services, tmp_path):
    checked = check_model(services, shop_project(services.store, tmp_path), "llm")

    assert (checked.success, checked.error) == (False, "The project has no language model.")
