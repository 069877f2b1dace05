"""Warehouses: read-only connections to users' data."""

from decisionbox_providers.warehouse.builtin import BUILT_IN
from decisionbox_providers.warehouse.providers import (
    WAREHOUSES,
    Connection,
    WarehouseConfig,
    WarehouseProvider,
    check_connection,
    open_warehouse,
    register_warehouse,
)
from decisionbox_providers.warehouse.sources import Source, parse_source

__all__ = [
    "WAREHOUSES",
    "Connection",
    "Source",
    "WarehouseConfig",
    "WarehouseProvider",
    "check_connection",
    "open_warehouse",
    "parse_source",
    "register_warehouse",
]

for _provider in BUILT_IN:
    register_warehouse(_provider)
