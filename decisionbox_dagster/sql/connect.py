"""From a project's settings to a warehouse, and the fence around it."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from decisionbox_dagster.model.project import WarehouseConfig
from decisionbox_dagster.settings import Settings
from decisionbox_dagster.sql.fence import Fence
from decisionbox_dagster.sql.tenant import Tenant
from decisionbox_providers.warehouse import WAREHOUSES, Source, open_warehouse
from decisionbox_providers.warehouse.base import Table, Warehouse, WarehouseMisconfigured


def config_of(source: Source) -> WarehouseConfig:
    """What a project stores of a source: everything but its credentials."""
    return WarehouseConfig(
        provider=source.provider, config=source.config, datasets=list(source.datasets)
    )


def connect(
    config: WarehouseConfig, credentials: str | None = None, tag: str = "decisionbox"
) -> Warehouse:
    """The caller closes it. `tag` marks its statements in the warehouse's query history."""
    settings = dict(config.config)
    if config.provider in WAREHOUSES:
        # The API keeps these two beside `config`, whatever the provider.
        known = WAREHOUSES.get(config.provider).config.model_fields
        beside = {"project_id": config.project_id, "location": config.location}
        settings |= {key: value for key, value in beside.items() if value and key in known}
    cache = Settings().decisionbox_home / "tables"
    return open_warehouse(config.provider, settings, config.datasets, credentials, cache, tag=tag)


def fence_for(
    warehouse: Warehouse, config: WarehouseConfig, tables: Sequence[Table] | None = None
) -> Fence:
    """A fence over `tables`, by default all that are listed, with the project's tenant filter."""
    tenant = _tenant(config)
    tables = warehouse.list_tables() if tables is None else tables
    columns = warehouse.describe(tables)
    catalogue = {table: columns[table.qualified] for table in tables if table.qualified in columns}
    return Fence(warehouse, catalogue, tenant)


@contextmanager
def open_fence(config: WarehouseConfig, credentials: str | None = None) -> Iterator[Fence]:
    with closing(connect(config, credentials)) as warehouse:
        yield fence_for(warehouse, config)


def _tenant(config: WarehouseConfig) -> Tenant | None:
    if config.filter_field and config.filter_value:
        return Tenant(config.filter_field, config.filter_value, tuple(config.shared_tables))
    if config.filter_field or config.filter_value:
        raise WarehouseMisconfigured("A tenant filter needs both a field and a value.")
    return None
