"""The keys that encrypt secrets in MongoDB."""

import base64
import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import SecretStr

from decisionbox_providers.secrets.base import SecretStoreError


class Key:
    def __init__(self, encoded: str, origin: str) -> None:
        try:
            raw = base64.b64decode(encoded.strip(), validate=True)
        except ValueError:
            raw = b""
        if len(raw) != 32:
            raise SecretStoreError(
                f"{origin} must be 32 bytes in base64. Make a key with: openssl rand -base64 32"
            )
        self.cipher = AESGCM(raw)
        self.id = hashlib.sha256(b"decisionbox key id" + raw).hexdigest()[:16]


def load_keys(current: SecretStr | None, previous: SecretStr, key_file: Path | None) -> list[Key]:
    """The key that encrypts, then those that only decrypt."""
    if current is not None:
        key = Key(current.get_secret_value(), "SECRET_ENCRYPTION_KEY")
    elif key_file is not None:
        key = Key(_read_or_create(key_file), str(key_file))
    else:
        raise SecretStoreError("Set SECRET_ENCRYPTION_KEY: secrets are never stored in plain text.")
    older = filter(str.strip, previous.get_secret_value().split(","))
    return [key, *(Key(each, "Each of SECRET_PREVIOUS_ENCRYPTION_KEYS") for each in older)]


def _read_or_create(path: Path) -> str:
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            # A temporary file has mode 0600, and a link never replaces another process's key.
            with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
                draft.write(base64.b64encode(os.urandom(32)) + b"\n")
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):
                    os.link(draft.name, path)
        return path.read_text(errors="replace")
    except OSError as error:
        raise SecretStoreError(f"Cannot use the key file {path}: {error.strerror}.") from None
