"""The registry of warehouses, and opening one from stored settings."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from decisionbox_providers.registry import (
    AuthMethod,
    ConfigError,
    ProviderConfig,
    ProviderMeta,
    Registry,
    missing_extra,
    parse_config,
    provider_meta,
)
from decisionbox_providers.warehouse.base import Warehouse, WarehouseMisconfigured


class WarehouseConfig(ProviderConfig):
    auth_method: str = ""
    # The form's field, separated by commas. Projects store it as `warehouse.datasets`.
    dataset: str = ""


C = TypeVar("C", bound=WarehouseConfig)


@dataclass(frozen=True)
class Connection(Generic[C]):
    """All that a provider needs to connect."""

    config: C
    datasets: tuple[str, ...]
    credentials: str = field(repr=False)
    cache_dir: Path
    # Marks our statements in the warehouse's query history.
    tag: str = "decisionbox"


@dataclass(frozen=True)
class WarehouseProvider:
    id: str
    name: str
    description: str
    # The dialect's name in sqlglot.
    dialect: str
    config: type[WarehouseConfig]
    open: Callable[[Connection[Any]], Warehouse]
    # The first is the default.
    auth_methods: tuple[AuthMethod, ...] = ()
    # The extra that installs its driver.
    extra: str | None = None
    cost_model: str = "per_hour"
    cost_per_tb_scanned_usd: float = 0.0

    @property
    def default_pricing(self) -> dict[str, str | float]:
        return {
            "cost_model": self.cost_model,
            "cost_per_tb_scanned_usd": self.cost_per_tb_scanned_usd,
        }

    def meta(self) -> ProviderMeta:
        return provider_meta(
            self.id,
            self.name,
            self.description,
            self.config,
            self.auth_methods,
            default_pricing=self.default_pricing,
        )

    def settings(self, config: Mapping[str, object], datasets: Sequence[str] = ()) -> Any:
        """`config` as an instance of the provider's config class. Raises `ConfigError`."""
        values = {key: value for key, value in config.items() if value not in ("", None)}
        if datasets:
            values["dataset"] = ",".join(datasets)
        if self.auth_methods:
            methods = {method.id: method for method in self.auth_methods}
            chosen = str(values.setdefault("auth_method", self.auth_methods[0].id))
            if chosen not in methods:
                raise ConfigError(f"{self.name} signs in with one of: {', '.join(methods)}.")
            if missing := [key for key in methods[chosen].required if key not in values]:
                raise ConfigError(f"Bad settings for {self.name}: {missing[0]} is required.")
        return parse_config(self.config, values, self.name)


WAREHOUSES: Registry[WarehouseProvider] = Registry("warehouse")


def register_warehouse(provider: WarehouseProvider) -> None:
    WAREHOUSES.register(provider.id, provider)


def open_warehouse(
    provider: str,
    config: Mapping[str, object],
    datasets: Sequence[str],
    credentials: str | None,
    cache_dir: Path,
    *,
    tag: str = "decisionbox",
) -> Warehouse:
    """Connect. Any failure is a `WarehouseError`. With no `datasets`, the provider's default."""
    try:
        spec = WAREHOUSES.get(provider)
        settings = spec.settings(config, datasets)
    except ConfigError as error:
        raise WarehouseMisconfigured(str(error)) from None
    names = datasets or [name.strip() for name in settings.dataset.split(",") if name.strip()]
    # It goes into SQL comments, and must suit BigQuery's labels.
    tag = re.sub(r"[^a-z0-9_-]+", "-", tag.lower())[:63]
    try:
        return spec.open(Connection(settings, tuple(names), credentials or "", cache_dir, tag))
    except ImportError:
        if spec.extra is None:
            raise
        raise WarehouseMisconfigured(missing_extra(spec.name, spec.extra)) from None


def check_connection(warehouse: Warehouse) -> list[str]:
    """Prove that it answers and shows a table. Returns the datasets that hold one."""
    warehouse.query("SELECT 1", max_rows=1, timeout=60)
    datasets = sorted({table.dataset for table in warehouse.list_tables()})
    if not datasets:
        raise WarehouseMisconfigured(
            "Connected, but no table is visible. Check the dataset's name and the role's grants."
        )
    return datasets
