"""The registry of secret stores. A store's client library loads when the store is opened."""

import os
from collections.abc import Mapping
from pathlib import Path

from pydantic import SecretStr

from decisionbox_providers.registry import ConfigError, Registry, missing_extra, parse_config
from decisionbox_providers.secrets.base import (
    SecretConfig,
    SecretProvider,
    SecretStore,
    SecretStoreError,
)

SECRET_PROVIDERS: Registry[SecretProvider] = Registry("secret provider")


def register_secret_provider(provider: SecretProvider) -> None:
    SECRET_PROVIDERS.register(provider.id, provider)


def open_secret_store(provider: str, config: Mapping[str, object]) -> SecretStore:
    try:
        spec = SECRET_PROVIDERS.get(provider)
        settings = parse_config(spec.config, config, f"the {provider} secret store")
    except ConfigError as error:
        raise SecretStoreError(str(error)) from None
    try:
        return spec.open(settings)
    except ImportError:
        if spec.extra is None:
            raise
        raise SecretStoreError(missing_extra(spec.name, spec.extra)) from None


def secret_store_from_environment(
    mongodb_uri: str, mongodb_db: str, key_file: Path, environ: Mapping[str, str] = os.environ
) -> SecretStore:
    """The store that the `SECRET_*` variables describe. The arguments serve the default one."""
    provider = _variable(environ, "SECRET_PROVIDER") or "mongodb"
    defaults = {"mongodb_uri": mongodb_uri, "mongodb_db": mongodb_db, "key_file": key_file}
    keys = (
        SECRET_PROVIDERS.get(provider).config.model_fields if provider in SECRET_PROVIDERS else {}
    )
    config = {key: _variable(environ, f"SECRET_{key.upper()}") or defaults.get(key) for key in keys}
    return open_secret_store(provider, config)


def _variable(environ: Mapping[str, str], name: str) -> str:
    value = environ.get(name, "")
    if not value.startswith("file://"):
        return value
    try:
        return Path(value.removeprefix("file://")).read_text().strip()
    except OSError as error:
        raise SecretStoreError(f"Cannot read {name} from {value}: {error.strerror}.") from None


class MongoConfig(SecretConfig):
    mongodb_uri: SecretStr
    mongodb_db: str = "decisionbox"
    encryption_key: SecretStr | None = None
    # Separated by commas.
    previous_encryption_keys: SecretStr = SecretStr("")
    key_file: Path | None = None


def _mongodb(config: MongoConfig) -> SecretStore:
    from decisionbox_providers.secrets.keys import load_keys
    from decisionbox_providers.secrets.mongodb import MongoSecrets

    keys = load_keys(config.encryption_key, config.previous_encryption_keys, config.key_file)
    uri = config.mongodb_uri.get_secret_value()
    return MongoSecrets(uri, config.mongodb_db, config.namespace, keys)


class GcpConfig(SecretConfig):
    gcp_project_id: str
    gcp_endpoint: str = ""


def _gcp(config: GcpConfig) -> SecretStore:
    from decisionbox_providers.secrets.gcp import GcpSecrets

    return GcpSecrets(config.namespace, config.gcp_project_id, config.gcp_endpoint)


class AwsConfig(SecretConfig):
    aws_region: str = "us-east-1"


def _aws(config: AwsConfig) -> SecretStore:
    from decisionbox_providers.secrets.aws import AwsSecrets

    return AwsSecrets(config.namespace, config.aws_region)


class AzureConfig(SecretConfig):
    azure_vault_url: str


def _azure(config: AzureConfig) -> SecretStore:
    from decisionbox_providers.secrets.azure import AzureSecrets

    return AzureSecrets(config.namespace, config.azure_vault_url)


register_secret_provider(SecretProvider("mongodb", "MongoDB", MongoConfig, _mongodb))
register_secret_provider(SecretProvider("gcp", "Secret Manager", GcpConfig, _gcp, "gcp"))
register_secret_provider(SecretProvider("aws", "AWS Secrets Manager", AwsConfig, _aws, "aws"))
register_secret_provider(SecretProvider("azure", "Key Vault", AzureConfig, _azure, "azure"))
