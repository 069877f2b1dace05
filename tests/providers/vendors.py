"""Every vendor, pointed at the loopback server and given credentials of its own."""

import hashlib
import hmac
import json
from functools import cache
from urllib.parse import quote, urlsplit

import pytest
import tenacity
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from decisionbox_providers.llm import Access, service

KEY = "key-of-the-project"
AWS_KEYS = "AKIDEXAMPLE:aws-secret"
ADDRESS_VARIABLES = {
    "ANTHROPIC_BASE_URL": "",
    "ANTHROPIC_VERTEX_BASE_URL": "/v1",
    "AWS_ENDPOINT_URL_BEDROCK": "",
    "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": "",
    "AWS_ENDPOINT_URL_STS": "",
    "OLLAMA_HOST": "",
    "OPENAI_BASE_URL": "/v1",
    "VOYAGE_BASE_URL": "/v1",
}


@cache
def _private_key():
    return rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def service_account(server):
    account = {"type": "service_account", "client_email": "tests@example.com"}
    key = {"private_key": _private_key().decode(), "token_uri": f"{server.url}/token"}
    return json.dumps(account | key)


@pytest.fixture
def vendors(model_server, monkeypatch):
    """Gives the config and access with which a provider reaches the server."""
    for name, path in ADDRESS_VARIABLES.items():
        monkeypatch.setenv(name, model_server.url + path)
    for name in ("AWS_REGION", "AWS_DEFAULT_REGION", "AWS_BEARER_TOKEN_BEDROCK", "CLOUD_ML_REGION"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(service, "BACKOFF", tenacity.wait_none())

    def settings(provider):
        if provider == "vertex-ai":
            config = {"project_id": "acme", "auth_method": "sa_key"}
            return config, Access(service_account(model_server))
        if provider == "bedrock":
            return {"auth_method": "access_keys", "region": "eu-west-1"}, Access(AWS_KEYS)
        config = {
            "azure-foundry": {"endpoint": f"{model_server.url}/openai/v1/"},
            "azure-openai": {"endpoint": model_server.url, "deployment": "vectors"},
            "litellm": {"base_url": model_server.url},
        }
        return config.get(provider, {}), Access(KEY)

    return settings


def assert_signed_in(provider, seen):
    if provider == "bedrock":
        assert seen.headers["authorization"] == _signature(seen)
    elif provider == "vertex-ai":
        assert seen.headers["authorization"] == "Bearer google-token"
    elif provider.startswith("azure"):
        assert seen.headers["api-key"] == seen.headers["x-api-key"] == KEY
        assert "authorization" not in seen.headers
    elif provider == "ollama":
        assert KEY not in str(seen.headers)
    else:
        assert seen.headers["authorization"] == f"Bearer {KEY}"


def _signature(seen):
    """Signature Version 4, worked out again from what arrived."""
    key_id, secret = AWS_KEYS.split(":")
    moment = seen.headers["x-amz-date"]
    scope = [moment[:8], "eu-west-1", "bedrock", "aws4_request"]
    canonical = [
        seen.method,
        quote(seen.path),
        "&".join(sorted(urlsplit(seen.target).query.split("&"))),
        f"host:{seen.headers['host']}\nx-amz-date:{moment}\n",
        "host;x-amz-date",
        hashlib.sha256(seen.raw).hexdigest(),
    ]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    key = f"AWS4{secret}".encode()
    for part in [*scope, f"AWS4-HMAC-SHA256\n{moment}\n{'/'.join(scope)}\n{digest}"]:
        key = hmac.digest(key, part.encode(), "sha256")
    credential = f"Credential={key_id}/{'/'.join(scope)}"
    return f"AWS4-HMAC-SHA256 {credential}, SignedHeaders=host;x-amz-date, Signature={key.hex()}"
