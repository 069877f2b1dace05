"""What every secret store offers."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from pydantic import Field

from decisionbox_providers.registry import ProviderConfig

# The smallest limit among the stores (Azure's), so that a secret fits wherever it is moved.
MAX_SECRET_BYTES = 25_000


class SecretStoreError(Exception):
    """Its message is one line that a user can act on, and holds no secret."""


class InvalidSecret(SecretStoreError, ValueError):
    """The name or the value is at fault."""


@dataclass(frozen=True)
class SecretInfo:
    key: str
    masked: str
    updated_at: datetime
    warning: str | None = None


class SecretStore(Protocol):
    def get(self, project_id: str, key: str) -> str | None: ...

    def set(self, project_id: str, key: str, value: str) -> None: ...

    def list(self, project_id: str) -> list[SecretInfo]:
        """The project's secrets by key, masked."""

    def delete(self, project_id: str, key: str) -> None:
        """Deleting what is not there is no error."""

    def close(self) -> None: ...


class SecretConfig(ProviderConfig):
    """Base of a store's settings. A field `name` is set by the variable `SECRET_NAME`."""

    namespace: str = Field("decisionbox", pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")


@dataclass(frozen=True)
class SecretProvider:
    id: str
    name: str
    config: type[SecretConfig]
    # Takes an instance of `config`.
    open: Callable[[Any], SecretStore]
    # The extra that installs its client library.
    extra: str | None = None


def mask(value: str) -> str:
    return "***" + (value[-4:] if len(value) > 20 else "")


def check_secret(project_id: str, key: str, value: str) -> None:
    for what, name in (("project id", project_id), ("key", key)):
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,62}", name):
            raise InvalidSecret(f"A secret's {what} is 1 to 63 letters, digits, '-', '_' or '.'.")
    encoded = value.encode(errors="replace")
    if not 0 < len(encoded) <= MAX_SECRET_BYTES or encoded.decode() != value:
        raise InvalidSecret(f"A secret holds 1 to {MAX_SECRET_BYTES:,} bytes of valid text.")
