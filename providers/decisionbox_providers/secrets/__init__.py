"""Secret stores: where a project's credentials are kept."""

from decisionbox_providers.secrets.base import (
    InvalidSecret,
    SecretConfig,
    SecretInfo,
    SecretProvider,
    SecretStore,
    SecretStoreError,
    mask,
)
from decisionbox_providers.secrets.providers import (
    SECRET_PROVIDERS,
    open_secret_store,
    register_secret_provider,
    secret_store_from_environment,
)

__all__ = [
    "SECRET_PROVIDERS",
    "InvalidSecret",
    "SecretConfig",
    "SecretInfo",
    "SecretProvider",
    "SecretStore",
    "SecretStoreError",
    "mask",
    "open_secret_store",
    "register_secret_provider",
    "secret_store_from_environment",
]
