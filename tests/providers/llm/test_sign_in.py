import subprocess
import sys
from urllib.parse import parse_qs

import pytest

from decisionbox_providers.embedding import open_embedder
from decisionbox_providers.llm import Access, live_models, open_llm
from decisionbox_providers.llm.base import Message
from decisionbox_providers.llm.errors import ModelMisconfigured
from decisionbox_providers.llm.vendors import keyed
from tests.model_server import ModelServer, Raw
from tests.providers.vendors import service_account

QUESTION = [Message.user("Hello?")]
KEY_VARIABLES = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AZURE_OPENAI_AD_TOKEN",
    "AZURE_OPENAI_API_KEY",
    "LITELLM_PROXY_API_KEY",
    "OPENAI_ADMIN_KEY",
    "OPENAI_API_KEY",
    "OPENAI_ORG_ID",
    "VOYAGE_API_KEY",
]


@pytest.fixture
def environment_keys(vendors, monkeypatch):
    for name in KEY_VARIABLES:
        monkeypatch.setenv(name, "from-the-environment")
    for name in ("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: from-the-environment")
    return Access(shared_key="from-the-environment")


def test_no_key_from_the_environment_goes_to_a_projects_address(environment_keys):
    access = environment_keys
    with ModelServer() as own:
        own.pages["/models"] = {"data": []}
        for provider, model, key in [
            ("openai", "qwen", "base_url"),
            ("litellm", "qwen", "base_url"),
            ("ollama", "qwen", "host"),
            ("azure-foundry", "gpt-5", "endpoint"),
            ("azure-foundry", "claude-haiku-4-5", "endpoint"),
        ]:
            open_llm(provider, model, {key: own.url}, access).chat(QUESTION)
            live_models(provider, {key: own.url}, access)
        for provider, config in [
            ("openai", {"base_url": own.url}),
            ("voyage", {"base_url": own.url}),
            ("ollama", {"host": own.url}),
            ("azure-openai", {"endpoint": own.url, "deployment": "vectors"}),
        ]:
            open_embedder(provider, "", config, access).embed(["text"])
    assert len(own.seen) == 15
    assert not [seen for seen in own.seen if "from-the-environment" in str(seen)]


def test_the_environments_key_goes_to_the_environments_address(environment_keys, model_server):
    for config in ({}, {"base_url": f"{model_server.url}/v1/"}):
        open_llm("openai", "qwen", config, Access()).chat(QUESTION)
        headers = model_server.seen[-1].headers
        assert headers["authorization"] == "Bearer from-the-environment"
        assert headers["x-gateway"] == "from-the-environment"


def test_the_projects_key_comes_first_and_the_shared_one_last(vendors, model_server):
    for access, key in [(Access("own\n", "shared"), "own"), (Access(None, "shared"), "shared")]:
        open_llm("claude", "claude-haiku-4-5", {}, access).chat(QUESTION)
        assert model_server.seen[-1].headers["x-api-key"] == key


def test_a_redirect_is_not_followed(vendors, model_server):
    with ModelServer() as other:
        model_server.script = [Raw(307, {}, {"location": f"{other.url}/v1/chat/completions"})]
        with pytest.raises(ModelMisconfigured, match="redirects are not followed"):
            open_llm("openai", "qwen", *vendors("openai")).chat(QUESTION)
    assert other.seen == []


def test_a_missing_key_is_named_before_any_call(vendors, model_server, monkeypatch):
    monkeypatch.setattr(keyed, "OPENAI_URL", f"{model_server.url}/v1")
    with pytest.raises(ModelMisconfigured, match=r"No API key\..*OPENAI_API_KEY"):
        open_llm("openai", "gpt-5", {}, Access())


@pytest.mark.parametrize(
    ("provider", "model", "config", "message"),
    [
        ("openai", "", {}, "No model is named"),
        ("openai", "m", {"base_url": "localhost:8000"}, "must start with http"),
        ("openai", "m", {"temperature": "1"}, "temperature is not a setting"),
        ("azure-foundry", "m", {}, "No endpoint is set"),
        ("azure-foundry", "m", {"wire_override": "smoke"}, "wire_override"),
        ("bedrock", "m", {"region": "localhost/"}, "region"),
        ("bedrock", "m", {"auth_method": "assume_role"}, "role_arn is required"),
        ("bedrock", "m", {"auth_method": "access_keys"}, "KEY_ID:SECRET"),
        ("vertex-ai", "m", {"project_id": "p", "location": "localhost/"}, "location"),
        ("vertex-ai", "m", {"project_id": "p", "auth_method": "sa_key"}, "JSON key"),
    ],
)
def test_bad_settings_are_named(vendors, provider, model, config, message):
    with pytest.raises(ModelMisconfigured, match=message):
        open_llm(provider, model, config, Access("key"))


def test_vertex_takes_the_machines_default_credentials(
    vendors, model_server, monkeypatch, tmp_path
):
    (tmp_path / "key.json").write_text(service_account(model_server))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "key.json"))
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "acme")
    llm = open_llm("vertex-ai", "gemini-2.5-pro", {}, Access())
    llm.chat(QUESTION)
    llm.chat(QUESTION)
    token, first, _ = model_server.seen
    assert token.path == "/token"
    assert first.body["model"] == "google/gemini-2.5-pro"


def test_bedrock_assumes_a_role(vendors, model_server, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "MACHINE")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    model_server.pages["^/"] = Raw(
        200,
        "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ASSUMED</AccessKeyId>"
        "<SecretAccessKey>s</SecretAccessKey><SessionToken>token</SessionToken>"
        "<Expiration>2099-01-01T00:00:00Z</Expiration>"
        "</Credentials></AssumeRoleResult></AssumeRoleResponse>",
    )
    role = {"role_arn": "arn:aws:iam::123456789012:role/analyst", "external_id": "shared-word"}
    for config in ({}, {"auth_method": "assume_role", **role}):
        open_llm("bedrock", "openai.gpt-oss-20b-1:0", config, Access()).chat(QUESTION)
    plain, sts, assumed = model_server.seen
    assert "Credential=MACHINE/" in plain.headers["authorization"]
    assert parse_qs(sts.raw.decode())["ExternalId"] == ["shared-word"]
    assert "Credential=ASSUMED/" in assumed.headers["authorization"]
    assert assumed.headers["x-amz-security-token"] == "token"


def test_the_registries_load_no_sdk():
    script = (
        "import sys, decisionbox_providers.llm, decisionbox_providers.embedding\n"
        "import decisionbox_dagster.store.vectors\n"
        "heavy = 'anthropic openai boto3 google.auth fastembed qdrant_client genai_prices httpx2'\n"
        "print(*set(heavy.split()) & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
