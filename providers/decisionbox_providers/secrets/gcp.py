"""Google Cloud Secret Manager, with application default credentials."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from google.api_core import exceptions
from google.auth.exceptions import GoogleAuthError
from google.cloud.secretmanager import SecretManagerServiceClient

from decisionbox_providers.secrets.cloud import CloudSecrets


class GcpSecrets(CloudSecrets):
    name = "Secret Manager"
    errors = (exceptions.GoogleAPIError, GoogleAuthError, OSError)

    def __init__(self, namespace: str, project: str, endpoint: str) -> None:
        super().__init__(namespace)
        self._parent = f"projects/{project}"
        options = {"api_endpoint": endpoint} if endpoint else None
        with self._translated():
            # gRPC does not survive the fork that starts a worker.
            self._client = SecretManagerServiceClient(transport="rest", client_options=options)

    def close(self) -> None:
        transport: Any = self._client.transport
        transport.close()

    def _read(self, name: str) -> tuple[str, datetime] | None:
        with suppress(exceptions.NotFound):
            found = self._client.access_secret_version(name=f"{self._path(name)}/versions/latest")
            version: Any = self._client.get_secret_version(name=found.name)
            return found.payload.data.decode(), version.create_time
        return None

    def _write(self, name: str, key: str, value: str) -> None:
        secret = {"replication": {"automatic": {}}, "annotations": {"key": key}}
        with suppress(exceptions.Conflict):
            self._client.create_secret(
                {"parent": self._parent, "secret_id": name, "secret": secret}
            )
        payload = {"data": value.encode()}
        self._client.add_secret_version({"parent": self._path(name), "payload": payload})

    def _listed(self, prefix: str) -> Iterable[tuple[str, str]]:
        for secret in self._client.list_secrets(
            {"parent": self._parent, "filter": f"name:{prefix}"}
        ):
            yield secret.name.rpartition("/")[2], secret.annotations.get("key", "")

    def _remove(self, name: str) -> None:
        with suppress(exceptions.NotFound):
            self._client.delete_secret(name=self._path(name))

    def _path(self, name: str) -> str:
        return f"{self._parent}/secrets/{name}"
