"""An address together with the credential that may be shown to it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import httpx2

from decisionbox_providers.llm.errors import ModelMisconfigured
from decisionbox_providers.llm.providers import Access, ModelSettings
from decisionbox_providers.llm.service import Service

if TYPE_CHECKING:
    import anthropic
    import openai

# The SDKs look for a key of their own, in variables and files, unless they are given one.
PLACEHOLDER_KEY = "none"
_CONNECT_SECONDS = 10.0
# The SDKs add headers from the environment too, which may hold a gateway's key.
_FOR_ANY_ADDRESS = {
    "accept",
    "accept-encoding",
    "anthropic-version",
    "content-length",
    "content-type",
    "host",
    "user-agent",
}


@dataclass(frozen=True)
class Endpoint:
    provider: str
    url: str
    settings: ModelSettings
    access: Access
    key: str | None = field(default=None, repr=False)
    key_headers: tuple[str, ...] = ("authorization",)
    # Signs a request, where a fixed key will not do.
    sign: Callable[[httpx2.Request], None] | None = None
    # Whether the headers that an SDK took from the environment are meant for this address.
    keeps_headers: bool = False
    sign_in_hint: str = ""

    @cached_property
    def service(self) -> Service:
        address = urlsplit(self.url).netloc.rpartition("@")[2]
        return Service(self.provider, address, self.access.max_retries, self.key, self.sign_in_hint)

    @cached_property
    def http(self) -> httpx2.Client:
        seconds = self.settings.timeout_seconds or self.access.timeout
        return httpx2.Client(
            base_url=self.url,
            timeout=httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
            event_hooks={"request": [self._sign_in]},
        )

    def get(self, path: str, **params: Any) -> Any:
        return self.http.get(path, params=params).raise_for_status().json()

    def post(self, path: str, body: dict[str, Any]) -> Any:
        return self.http.post(path, json=body).raise_for_status().json()

    def sdk_options(self, path: str = "") -> dict[str, Any]:
        return {
            "base_url": self.url + path,
            "http_client": self.http,
            "timeout": self.http.timeout,
            "max_retries": 0,
        }

    def openai_client(self, path: str = "") -> "openai.OpenAI":
        import openai

        return openai.OpenAI(api_key=PLACEHOLDER_KEY, **self.sdk_options(path))

    def anthropic_client(self, path: str = "") -> "anthropic.Anthropic":
        import anthropic

        return anthropic.Anthropic(api_key=PLACEHOLDER_KEY, **self.sdk_options(path))

    def _sign_in(self, request: httpx2.Request) -> None:
        for name, value in list(request.headers.items()):
            is_placeholder = value.removeprefix("Bearer ") == PLACEHOLDER_KEY
            if is_placeholder or not (self.keeps_headers or name in _FOR_ANY_ADDRESS):
                del request.headers[name]
        if self.key:
            for name in self.key_headers:
                scheme = "Bearer " if name == "authorization" else ""
                request.headers[name] = scheme + self.key
        if self.sign:
            self.sign(request)


def variable(*names: str) -> str | None:
    """The first of these environment variables that is set."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), None)


def keyed(
    provider: str,
    settings: ModelSettings,
    access: Access,
    *,
    supplied: str | None,
    installed: str | None,
    address_variable: str = "",
    vendor: str | None = None,
    key_variables: Sequence[str] = (),
    key_headers: tuple[str, ...] = ("authorization",),
) -> Endpoint:
    """A service that takes a key.

    The address is the one that the project `supplied`, else the one `installed` in the
    environment, else the `vendor`'s. The environment's key belongs to the latter two alone.
    """
    home = (installed or vendor or "").rstrip("/")
    url = supplied or home
    if not url:
        cause = f"No endpoint is set. Save one with the project, or set {address_variable}."
        raise ModelMisconfigured(provider, cause)
    from_project = url != home
    key = (access.credentials or "").strip()
    if from_project:
        hint = "An address set on a project gets only the key that is saved with the project."
    else:
        key = key or variable(*key_variables) or (access.shared_key or "").strip()
        hint = f"Save a key with the project, or set {key_variables[0]}."
    if not key and url == vendor:
        raise ModelMisconfigured(provider, f"No API key. {hint}")
    if not (key.isascii() and key.isprintable()):
        raise ModelMisconfigured(provider, "The API key holds a character that no key has.")
    keeps_headers = provider in ("claude", "openai") and not from_project
    return Endpoint(provider, url, settings, access, key, key_headers, None, keeps_headers, hint)
