"""Named things in registration order, and the metadata that a provider's settings form needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, SecretStr, ValidationError
from pydantic.fields import FieldInfo

T = TypeVar("T")


class ConfigError(ValueError):
    """An unknown provider or a bad setting. The message is one line and repeats no value."""


class Registry(Generic[T]):
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self._items: dict[str, T] = {}

    def register(self, name: str, item: T) -> None:
        if not name or not name.strip():
            raise ValueError(f"Every {self.kind} needs a name.")
        if item is None:
            raise ValueError(f"The {self.kind} {name!r} is None.")
        if name in self._items:
            raise ValueError(f"The {self.kind} {name!r} is already registered.")
        self._items[name] = item

    def unregister(self, name: str) -> None:
        del self._items[name]

    def get(self, name: str) -> T:
        if name not in self._items:
            raise ConfigError(f"Unknown {self.kind} {name!r}. Choose from: {', '.join(self)}.")
        return self._items[name]

    def values(self) -> list[T]:
        return list(self._items.values())

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._items))

    def __contains__(self, name: object) -> bool:
        return name in self._items


class ProviderConfig(BaseModel):
    """Base of a provider's typed settings.

    The form is derived from it: a field's `title` is its label, its first example the placeholder,
    and a `Literal` type its options. `json_schema_extra={"options": [...]}` suggests values and
    leaves the field free text.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


C = TypeVar("C", bound=BaseModel)


def parse_config(config_type: type[C], values: Mapping[str, object], provider: str) -> C:
    """Check stored settings. An empty value counts as not given, as forms send it."""
    given = {key: value for key, value in values.items() if value not in ("", None)}
    try:
        return config_type.model_validate(given)
    except ValidationError as error:
        problems = "; ".join(
            _problem(".".join(map(str, item["loc"])), item["type"], item["msg"])
            for item in error.errors()
        )
        raise ConfigError(f"Bad settings for {provider}: {problems}.") from None


def _problem(key: str, kind: str, message: str) -> str:
    if kind == "missing":
        return f"{key} is required"
    if kind == "extra_forbidden":
        return f"{key} is not a setting"
    message = message.removeprefix("Value error, ").rstrip(".")
    return f"{key}: {message}" if key else message


@dataclass(frozen=True)
class AuthMethod:
    """One way to sign in. `config.auth_method` holds the chosen id."""

    id: str
    name: str
    description: str = ""
    # The label of the secret that it needs, if it needs one.
    credential: str | None = None
    # Keys of the config class that belong to this method alone.
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


class OptionMeta(BaseModel):
    value: str
    label: str


class FieldMeta(BaseModel):
    key: str
    label: str
    description: str = ""
    required: bool = False
    type: Literal["string", "number", "boolean", "credential"] = "string"
    default: str = ""
    placeholder: str = ""
    options: list[OptionMeta] | None = None
    free_text: bool | None = None


class AuthMethodMeta(BaseModel):
    id: str
    name: str
    description: str
    fields: list[FieldMeta]


class ProviderMeta(BaseModel):
    """As the REST API lists it; dump with `exclude_none`. Each kind adds keys of its own."""

    model_config = ConfigDict(extra="allow")

    id: str
    name: str
    description: str
    config_fields: list[FieldMeta]
    auth_methods: list[AuthMethodMeta] | None = None


def provider_meta(
    id: str,
    name: str,
    description: str,
    config_type: type[BaseModel],
    auth_methods: Sequence[AuthMethod] = (),
    credential_key: str = "credentials",
    **extra: object,
) -> ProviderMeta:
    fields = {key: _field_meta(key, info) for key, info in config_type.model_fields.items()}
    methods = []
    for method in auth_methods:
        own = [fields[key].model_copy(update={"required": True}) for key in method.required]
        own += [fields[key] for key in method.optional]
        if method.credential:
            own.append(
                FieldMeta(
                    key=credential_key, label=method.credential, required=True, type="credential"
                )
            )
        methods.append(
            AuthMethodMeta(
                id=method.id, name=method.name, description=method.description, fields=own
            )
        )
    apart = {"auth_method"} | {key for m in auth_methods for key in (*m.required, *m.optional)}
    return ProviderMeta(
        id=id,
        name=name,
        description=description,
        config_fields=[field for key, field in fields.items() if key not in apart],
        auth_methods=methods or None,
        **extra,
    )


def _field_meta(key: str, info: FieldInfo) -> FieldMeta:
    types = [info.annotation, *get_args(info.annotation)]
    default = None if info.is_required() else info.get_default(call_default_factory=True)
    meta = FieldMeta(
        key=key,
        label=info.title or key.replace("_", " ").capitalize(),
        description=info.description or "",
        required=info.is_required(),
        default="" if default is None else str(default),
        placeholder=str(info.examples[0]) if info.examples else "",
    )
    if SecretStr in types:
        meta.type = "credential"
    elif bool in types:
        meta.type, meta.default = "boolean", meta.default.lower()
    elif int in types or float in types:
        meta.type = "number"

    choices = [value for each in types if get_origin(each) is Literal for value in get_args(each)]
    extra = info.json_schema_extra if isinstance(info.json_schema_extra, dict) else {}
    if isinstance(suggested := extra.get("options"), list):
        choices, meta.free_text = suggested, True
    meta.options = [OptionMeta(value=str(c), label=str(c)) for c in choices if c != ""] or None
    if extra.get("required"):
        meta.required = True
    return meta


def missing_extra(what: str, extra: str) -> str:
    return f"{what} needs a driver. Install it with: pip install 'decisionbox-dagster[{extra}]'"
