"""Keeps an API without sign-in from other machines, and any API from web pages."""

from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from decisionbox_dagster.api.errors import ApiError
from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.settings import Settings

_NEEDS_SIGN_IN = (
    "Beyond loopback the API needs authentication. Set AUTH_ENABLED=true and make a key with "
    "`decisionbox keys create`, or set OIDC_ISSUER. ALLOW_UNAUTHENTICATED=true does without."
)


def check_exposure(settings: Settings, host: str) -> None:
    """Raises `UserError` unless the API may listen on `host`."""
    address = _address(host)
    on_loopback = address.is_loopback if address else host == "localhost"
    if not (on_loopback or settings.auth_enabled or settings.allow_unauthenticated):
        raise UserError(_NEEDS_SIGN_IN)


def check_source(settings: Settings, request: HTTPConnection) -> None:
    host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
    try:
        name, origin_host = urlsplit(f"//{host}").hostname or "", urlsplit(origin or "").netloc
    except ValueError:
        raise ApiError(400, "The Host or Origin header is not valid.") from None
    if origin not in (None, *settings.allowed_origins) and origin_host != host:
        raise ApiError(403, "A web page of another origin is refused. ALLOWED_ORIGINS adds one.")
    if settings.auth_enabled:
        return
    # Whichever server runs the application, and wherever that listens.
    listening = _address((request.scope.get("server") or [""])[0])
    if listening and not (listening.is_loopback or settings.allow_unauthenticated):
        raise ApiError(403, _NEEDS_SIGN_IN)
    # A page can point its own name at this machine, and is then of the same origin.
    allowed = {"localhost", *map(str.lower, settings.allowed_hosts)}
    if not (_address(name) or allowed & {name, "*"}):
        raise ApiError(403, "This is not a name of this server. ALLOWED_HOSTS adds one.")


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
