"""The nine places where a plugin can step in. Hooks run in the order they were registered."""

import threading
from collections.abc import Awaitable, Callable, Collection, Iterable, MutableMapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, Protocol

from decisionbox_dagster.model.errors import UserError, one_line
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import RunStatus
from decisionbox_providers.registry import Registry
from decisionbox_providers.warehouse.base import Warehouse

if TYPE_CHECKING:
    from decisionbox_providers.llm.base import ModelInfo

ENTRY_POINT = "decisionbox.plugins"

_Message = MutableMapping[str, Any]
ASGIApp = Callable[
    [_Message, Callable[[], Awaitable[_Message]], Callable[[_Message], Awaitable[None]]],
    Awaitable[None],
]


@dataclass(frozen=True)
class ContextRequest:
    project: Project
    query: str
    limit: int = 5
    min_score: float = 0.0


@dataclass(frozen=True)
class RunCompletion:
    run_id: str
    project_id: str
    status: RunStatus
    completed_at: datetime
    # Of a completed run only.
    discovery_id: str | None = None
    # Of a failed run only.
    error: str | None = None


class ModelRegistry(Protocol):
    def extend(self, project: Project) -> Sequence["ModelInfo"]: ...

    def resolve(self, model: str) -> "ModelInfo | None": ...


ContextProvider = Callable[[ContextRequest], str]
# Takes a dataset and the bare names of its tables.
ListTablesFilter = Callable[[Project, str, list[str]], Iterable[str]]
# Takes sorted `dataset.table` names.
CachedSchemaFilter = Callable[[Project, list[str]], Iterable[str]]
RunCompletionHook = Callable[[RunCompletion], None]
WarehouseMiddleware = Callable[[Warehouse, Project], Warehouse]
HttpMiddleware = Callable[[ASGIApp], ASGIApp]

CONTEXT_PROVIDERS: Registry[ContextProvider] = Registry("context provider")
LIST_TABLES_FILTERS: Registry[ListTablesFilter] = Registry("list-tables filter")
CACHED_SCHEMA_FILTERS: Registry[CachedSchemaFilter] = Registry("cached-schema filter")
ASK_OVERRIDE: Registry[ASGIApp] = Registry("Ask override")
RUN_COMPLETION: Registry[RunCompletionHook] = Registry("run completion hook")
ROUTE_GROUPS: Registry[ASGIApp] = Registry("route group")
MODEL_REGISTRIES: Registry[ModelRegistry] = Registry("model registry")
WAREHOUSE_MIDDLEWARE: Registry[WarehouseMiddleware] = Registry("warehouse middleware")
HTTP_MIDDLEWARE: Registry[HttpMiddleware] = Registry("HTTP middleware")

HOOKS: tuple[Registry[Any], ...] = (
    CONTEXT_PROVIDERS,
    LIST_TABLES_FILTERS,
    CACHED_SCHEMA_FILTERS,
    ASK_OVERRIDE,
    RUN_COMPLETION,
    ROUTE_GROUPS,
    MODEL_REGISTRIES,
    WAREHOUSE_MIDDLEWARE,
    HTTP_MIDDLEWARE,
)


def register_context_provider(name: str, provider: ContextProvider) -> None:
    CONTEXT_PROVIDERS.register(name, provider)


def register_list_tables_filter(name: str, keep: ListTablesFilter) -> None:
    LIST_TABLES_FILTERS.register(name, keep)


def register_cached_schema_filter(name: str, keep: CachedSchemaFilter) -> None:
    CACHED_SCHEMA_FILTERS.register(name, keep)


def register_ask_override(name: str, handler: ASGIApp) -> None:
    if taken := list(ASK_OVERRIDE):
        raise ValueError(f"Ask is already overridden, by {taken[0]!r}.")
    ASK_OVERRIDE.register(name, handler)


def register_run_completion(name: str, hook: RunCompletionHook) -> None:
    RUN_COMPLETION.register(name, hook)


def register_route_group(prefix: str, app: ASGIApp) -> None:
    if not prefix or not prefix.startswith("/") or prefix.endswith("/"):
        raise ValueError(f"A route group's prefix starts with / and ends without: {prefix!r}.")
    ROUTE_GROUPS.register(prefix, app)


def register_model_registry(name: str, registry: ModelRegistry) -> None:
    MODEL_REGISTRIES.register(name, registry)


def register_warehouse_middleware(name: str, wrap: WarehouseMiddleware) -> None:
    WAREHOUSE_MIDDLEWARE.register(name, wrap)


def register_http_middleware(name: str, wrap: HttpMiddleware) -> None:
    HTTP_MIDDLEWARE.register(name, wrap)


def gather_context(
    request: ContextRequest, report: Callable[[str], None], skip: Collection[str] = ()
) -> str:
    """The providers' sections, joined. One that fails is left out, and `report` is told."""
    sections = []
    for name in CONTEXT_PROVIDERS:
        if name in skip:
            continue
        try:
            sections.append((CONTEXT_PROVIDERS.get(name)(request) or "").strip())
        except Exception as error:
            report(f"The context provider {name} failed: {one_line(error)}")
    return "\n\n".join(filter(None, sections))


def extended_models(project: Project) -> list["ModelInfo"]:
    models = [model for each in MODEL_REGISTRIES.values() for model in each.extend(project)]
    if not all(model.id for model in models):
        raise ValueError("A model registry gave a model without an id.")
    return models


def resolve_model(model: str) -> "ModelInfo | None":
    if not model:
        raise ValueError("A model's id cannot be empty.")
    return next(filter(None, (each.resolve(model) for each in MODEL_REGISTRIES.values())), None)


_loading = threading.RLock()
_loaded: set[str] = set()


def load_plugins() -> None:
    """Call each installed plugin's function once, in the order of their names."""
    with _loading:
        for plugin in sorted(entry_points(group=ENTRY_POINT), key=lambda each: each.name):
            if plugin.value in _loaded:
                continue
            try:
                plugin.load()()
            except Exception as error:
                # Running without it could show tables that it was installed to hide.
                raise UserError(f"The plugin {plugin.name} failed: {one_line(error)}") from error
            _loaded.add(plugin.value)
