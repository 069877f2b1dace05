"""Configuration from the environment. docs/configuration.md lists every variable."""

from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

_FILE = "file://"


class Settings(BaseSettings):
    """Each field is read from the variable of the same name, in capitals."""

    model_config = SettingsConfigDict(env_ignore_empty=True, hide_input_in_errors=True)

    decisionbox_home: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("decisionbox")
    )
    decisionbox_cache: Path = Field(
        default_factory=lambda: platformdirs.user_cache_path("decisionbox")
    )
    mongodb_uri: SecretStr | None = None
    mongodb_db: str = "decisionbox"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("*", mode="before")
    @classmethod
    def _read_file(cls, value: Any) -> Any:
        if not (isinstance(value, str) and value.startswith(_FILE)):
            return value
        path = Path(value.removeprefix(_FILE))
        try:
            return path.read_text(encoding="utf-8-sig").strip()
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from None

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_spelling(cls, level: str) -> str:
        return "warning" if level.lower() == "warn" else level.lower()

    @field_validator("decisionbox_home", "decisionbox_cache")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()
