"""What the clouds' secret stores share: one secret of theirs for each of ours."""

import builtins
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import ClassVar

from decisionbox_providers.secrets.base import SecretInfo, SecretStoreError, check_secret, mask


class CloudSecrets:
    name: ClassVar[str]
    errors: ClassVar[tuple[type[Exception], ...]]

    def __init__(self, namespace: str) -> None:
        self._namespace = namespace

    def get(self, project_id: str, key: str) -> str | None:
        with self._translated():
            found = self._read(self._name(project_id, key))
        return None if found is None else found[0]

    def set(self, project_id: str, key: str, value: str) -> None:
        check_secret(project_id, key, value)
        with self._translated(value):
            self._write(self._name(project_id, key), key, value)

    def list(self, project_id: str) -> builtins.list[SecretInfo]:
        prefix, listed = self._prefix(project_id), []
        with self._translated():
            for name, key in self._listed(prefix):
                if name == self._name(project_id, key) and (found := self._read(name)):
                    listed.append(SecretInfo(key, mask(found[0]), found[1]))
        return sorted(listed, key=lambda secret: secret.key)

    def delete(self, project_id: str, key: str) -> None:
        with self._translated():
            self._remove(self._name(project_id, key))

    def _read(self, name: str) -> tuple[str, datetime] | None:
        """The value, and when it was saved."""
        raise NotImplementedError

    def _write(self, name: str, key: str, value: str) -> None:
        raise NotImplementedError

    def _listed(self, prefix: str) -> Iterable[tuple[str, str]]:
        """Names with their keys; at least those that start with `prefix`."""
        raise NotImplementedError

    def _remove(self, name: str) -> None:
        raise NotImplementedError

    def _prefix(self, project_id: str) -> str:
        return f"{_plain(self._namespace)}-{_plain(project_id)[:24]}-"

    def _name(self, project_id: str, key: str) -> str:
        """Valid in every store. The digest keeps apart the names that would be spelled alike."""
        digest = hashlib.sha256(json.dumps([self._namespace, project_id, key]).encode()).hexdigest()
        return f"{self._prefix(project_id)}{_plain(key)[:32]}-{digest[:20]}"

    @contextmanager
    def _translated(self, value: str = "") -> Iterator[None]:
        try:
            yield
        except self.errors as error:
            reason = " ".join((str(error).replace(value, "***") if value else str(error)).split())
            raise SecretStoreError(f"Cannot use {self.name}: {reason[:400]}") from None


def _plain(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", text)
