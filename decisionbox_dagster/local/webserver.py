"""Dagster's webserver, closed to the web pages that its user has open.

It has no sign-in, and runs a GraphQL mutation from any origin, even from an image's address.
`python -m decisionbox_dagster.local.webserver` takes the arguments of `dagster-webserver`.
"""

from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from decisionbox_dagster.settings import Settings

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class SameOriginOnly:
    def __init__(self, app: ASGIApp, hosts: Collection[str | None] = ()) -> None:
        self._app = app
        self._hosts = {*_LOOPBACK, *filter(None, hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan" and (refusal := self._refusal(scope)):
            app = PlainTextResponse(refusal, 403) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            if urlsplit(f"//{host}").hostname not in self._hosts:
                return "This is not a name of this server. DAGSTER_PUBLIC_URL adds one."
            if origin is not None and urlsplit(origin).netloc != host:
                return "Requests from other origins are refused."
        except ValueError:
            return "The Host or Origin header is not valid."
        # A browser sends no Origin with these.
        plain = scope.get("method") in ("GET", "HEAD")
        if plain and scope["query_string"] and scope["path"].rstrip("/").endswith("/graphql"):
            return "Send GraphQL by POST."
        return None


def main() -> None:
    from dagster_webserver import app, cli

    settings = Settings()
    urls = filter(None, (settings.dagster_url, settings.dagster_public_url))
    hosts = [urlsplit(url).hostname for url in urls]

    def guarded_app(*arguments: Any, **options: Any) -> ASGIApp:
        unguarded = app.create_app_from_workspace_process_context(*arguments, **options)
        return SameOriginOnly(unguarded, hosts)

    # The command has no option for middleware.
    vars(cli)["create_app_from_workspace_process_context"] = guarded_app
    cli.main()  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    main()
