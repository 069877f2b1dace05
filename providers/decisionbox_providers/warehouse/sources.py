"""Turns what a user types (a file, a folder or a SQLAlchemy URL) into a project's settings."""

import getpass
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl

from decisionbox_providers.registry import ConfigError
from decisionbox_providers.warehouse.base import WarehouseMisconfigured
from decisionbox_providers.warehouse.providers import WAREHOUSES

_SCHEMES = {"postgresql": "postgres", "mariadb": "mysql", "sqlite": "duckdb"}

# The setting that each part of `scheme://user@host:port/first/second` gives.
_SERVER_PARTS = {"user": "user", "host": "host", "port": "port", "first": "database"}
_URL_PARTS = {
    "snowflake": {"user": "user", "host": "account", "first": "database", "second": "dataset"},
    "bigquery": {"host": "project_id", "first": "dataset"},
    "databricks": {"host": "host"},
    "redshift": {"user": "db_user", "first": "database"},
}
_SYNONYMS = {
    "schema": "dataset",
    "TrustServerCertificate": "trust_server_certificate",
    "Encrypt": "encrypt",
}


@dataclass(frozen=True)
class Source:
    """Equal sources have an equal provider, config and datasets. Only `credentials` is secret."""

    name: str
    provider: str
    config: dict[str, str]
    datasets: tuple[str, ...] = ()
    credentials: str | None = field(default=None, repr=False)


def parse_source(text: str) -> Source | None:
    """None when `text` is neither a URL nor a path that exists. A bad URL is a `WarehouseError`."""
    source = _from_url(text) if re.match(r"[A-Za-z][\w+]*://", text) else _from_path(text)
    if source is not None:
        try:
            WAREHOUSES.get(source.provider).settings(source.config, source.datasets)
        except ConfigError as error:
            raise WarehouseMisconfigured(str(error)) from None
    return source


def _from_path(text: str) -> Source | None:
    """Options follow a path as they do a URL: `orders.csv?date_order=dmy`."""
    before, _, after = text.rpartition("?")
    for location, options in ((text, ""), (before, after)):
        path = Path(location).expanduser()
        if location and path.exists():
            return _file_source(path, dict(parse_qsl(options)))
    return None


def _file_source(path: Path, options: dict[str, str]) -> Source:
    path = path.resolve()
    config = {_SYNONYMS.get(key, key): value for key, value in options.items()}
    datasets = _datasets(config)
    name = path.name if path.is_dir() else path.stem
    return Source(name or "files", "duckdb", {**config, "path": str(path)}, datasets)


def _from_url(text: str) -> Source:
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    # With a bare @ in the password, its tail would be taken for the host and then be shown.
    if url is None or "@" in f"{url.host}{url.database if url.password else ''}":
        raise WarehouseMisconfigured(
            "The URL cannot be read. Write scheme://user:password@host:port/database, "
            "with special characters percent-encoded (@ as %40)."
        )
    provider = _SCHEMES.get(url.get_backend_name(), url.get_backend_name())
    options = {_SYNONYMS.get(key, key): values[-1] for key, values in url.normalized_query.items()}
    if provider == "duckdb":
        return _file_source(Path(url.database or "").expanduser(), options)

    first, _, second = (url.database or "").partition("/")
    parts = {"user": url.username, "host": url.host, "port": url.port}
    parts |= {"first": first, "second": second}
    names = _URL_PARTS.get(provider, _SERVER_PARTS)
    config = {key: str(parts[part]) for part, key in names.items() if parts[part]} | options
    credentials = config.pop("password", None) or url.password
    if provider == "postgres":
        # What psql assumes, so that a URL which works there works here.
        config = {"sslmode": "prefer", "host": "localhost", **config}
        config["user"] = config.get("user") or getpass.getuser()
    if provider == "mssql":
        config.pop("driver", None)
    datasets = _datasets(config)
    name = first or config.get("catalog") or url.host or provider
    return Source(name, provider, config, datasets, credentials)


def _datasets(config: dict[str, str]) -> tuple[str, ...]:
    return tuple(name.strip() for name in config.pop("dataset", "").split(",") if name.strip())
