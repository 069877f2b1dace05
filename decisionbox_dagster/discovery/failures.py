"""Any failure as one line."""

from decisionbox_dagster.model.errors import UserError, one_line
from decisionbox_dagster.store.connection import StoreError, describe
from decisionbox_providers.llm.errors import ModelError
from decisionbox_providers.registry import ConfigError
from decisionbox_providers.secrets import SecretStoreError
from decisionbox_providers.warehouse.base import WarehouseError


def explain(error: Exception) -> str:
    if isinstance(error, UserError | WarehouseError | SecretStoreError | ConfigError | ModelError):
        return one_line(error)
    if isinstance(error, StoreError):
        return describe(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return (
        f"Unexpected {type(error).__name__}: {one_line(error)[:500]} "
        "(LOG_LEVEL=debug shows the traceback)"
    )
