"""Azure Key Vault, with the default credential chain."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from azure.core.exceptions import AzureError, ResourceExistsError, ResourceNotFoundError
from azure.identity import DefaultAzureCredential
from azure.keyvault.secrets import SecretClient

from decisionbox_providers.secrets.cloud import CloudSecrets


class AzureSecrets(CloudSecrets):
    name = "Key Vault"
    # The client refuses a malformed address, or a challenge from another domain, by ValueError.
    errors = (AzureError, ValueError)

    def __init__(self, namespace: str, vault_url: str) -> None:
        super().__init__(namespace)
        with self._translated():
            self._credential = DefaultAzureCredential()
            self._client = SecretClient(vault_url, self._credential, connection_timeout=15)

    def close(self) -> None:
        self._client.close()
        self._credential.close()

    def _read(self, name: str) -> tuple[str, datetime] | None:
        with suppress(ResourceNotFoundError):
            found = self._client.get_secret(name)
            return found.value or "", found.properties.updated_on or datetime.now(UTC)
        return None

    def _write(self, name: str, key: str, value: str) -> None:
        try:
            self._client.set_secret(name, value, tags={"key": key})
        except ResourceExistsError:
            # A deleted secret keeps its name until the vault's retention period ends.
            self._client.begin_recover_deleted_secret(name).wait()
            self._client.set_secret(name, value, tags={"key": key})

    def _listed(self, prefix: str) -> Iterable[tuple[str, str]]:
        for secret in self._client.list_properties_of_secrets():
            yield secret.name or "", (secret.tags or {}).get("key", "")

    def _remove(self, name: str) -> None:
        with suppress(ResourceNotFoundError):
            self._client.begin_delete_secret(name).wait()
