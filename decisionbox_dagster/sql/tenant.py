"""One tenant's share of a warehouse."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tenant:
    field: str
    value: str
    # Tables without the field that every tenant may read, as `table` or `dataset.table`.
    shared_tables: tuple[str, ...] = ()
