"""Secrets in MongoDB under AES-256-GCM, each bound to its namespace, project and key name."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from cryptography.exceptions import InvalidTag
from pymongo import MongoClient
from pymongo.errors import PyMongoError

from decisionbox_providers.secrets.base import SecretInfo, SecretStoreError, check_secret, mask
from decisionbox_providers.secrets.keys import Key

Document = dict[str, Any]

WRONG_KEY = (
    "The stored secrets were encrypted with another key. Set SECRET_ENCRYPTION_KEY to that key, "
    "or add it to SECRET_PREVIOUS_ENCRYPTION_KEYS."
)


class MongoSecrets:
    def __init__(self, uri: str, database: str, namespace: str, keys: Sequence[Key]) -> None:
        self._namespace = namespace
        self._current = keys[0]
        self._keys = {key.id: key for key in keys}
        with _translated():
            self._client: MongoClient[Document] = MongoClient(
                uri, tz_aware=True, journal=True, connect=False, serverSelectionTimeoutMS=10_000
            )
        self._secrets = self._client[database]["secrets"]
        if len(self._keys) > 1:
            self._rotate()

    def get(self, project_id: str, key: str) -> str | None:
        with _translated():
            document = self._secrets.find_one({"_id": self._id(project_id, key)})
        return None if document is None else self._decrypt(document)

    def set(self, project_id: str, key: str, value: str) -> None:
        check_secret(project_id, key, value)
        name = self._id(project_id, key)
        fields = {"namespace": self._namespace, "project_id": project_id, "key": key}
        change = {**fields, **self._encrypt(name, value), "updated_at": datetime.now(UTC)}
        with _translated():
            foreign = {"namespace": self._namespace, "key_id": {"$nin": [*self._keys]}}
            if self._secrets.find_one(foreign):
                raise SecretStoreError(WRONG_KEY)
            self._secrets.update_one({"_id": name}, {"$set": change}, upsert=True)

    def list(self, project_id: str) -> list[SecretInfo]:
        with _translated():
            found = self._secrets.find({"namespace": self._namespace, "project_id": project_id})
            return [self._info(document) for document in found.sort("key")]

    def delete(self, project_id: str, key: str) -> None:
        with _translated():
            self._secrets.delete_one({"_id": self._id(project_id, key)})

    def close(self) -> None:
        self._client.close()

    def _rotate(self) -> None:
        previous = [key_id for key_id in self._keys if key_id != self._current.id]
        with _translated():
            stale = self._secrets.find({"namespace": self._namespace, "key_id": {"$in": previous}})
            for document in stale:
                # A damaged one is reported when it is read.
                with suppress(SecretStoreError):
                    # Matching the nonce leaves alone a value that was saved in the meantime.
                    self._secrets.update_one(
                        {"_id": document["_id"], "nonce": document["nonce"]},
                        {"$set": self._encrypt(document["_id"], self._decrypt(document))},
                    )

    def _id(self, project_id: str, key: str) -> str:
        return json.dumps([self._namespace, project_id, key])

    def _encrypt(self, name: str, value: str) -> Document:
        nonce = os.urandom(12)
        ciphertext = self._current.cipher.encrypt(nonce, value.encode(), name.encode())
        return {"key_id": self._current.id, "nonce": nonce, "ciphertext": ciphertext}

    def _decrypt(self, document: Document) -> str:
        if document["key_id"] not in self._keys:
            raise SecretStoreError(WRONG_KEY)
        cipher, name = self._keys[document["key_id"]].cipher, document["_id"].encode()
        try:
            return cipher.decrypt(document["nonce"], document["ciphertext"], name).decode()
        except InvalidTag:
            raise SecretStoreError(
                f"The secret {document['key']} was changed outside DecisionBox. Save it again."
            ) from None

    def _info(self, document: Document) -> SecretInfo:
        key, updated_at = document["key"], document["updated_at"]
        try:
            return SecretInfo(key, mask(self._decrypt(document)), updated_at)
        except SecretStoreError as error:
            return SecretInfo(key, mask(""), updated_at, warning=str(error))


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except PyMongoError as error:
        reason = type(error).__name__
        raise SecretStoreError(f"Cannot use the secrets in MongoDB ({reason}).") from error
