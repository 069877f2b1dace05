"""Around every request: one line in the log, and the envelope on whatever goes wrong."""

import logging
import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from decisionbox_dagster.api.errors import TOO_LARGE, answer_for, failure

log = logging.getLogger(__name__)

_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}


class Answering:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status, replaced = time.monotonic(), 0, False

        async def watched(message: Message) -> None:
            nonlocal status, replaced
            if message["type"] == "http.response.start":
                if _is_bare_413(message):
                    await failure(413, TOO_LARGE)(scope, receive, watched)
                    replaced = True
                status = message["status"]
                message.setdefault("headers", [])
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            if not replaced:
                await send(message)

        try:
            await self.app(scope, receive, watched)
        except Exception as error:
            if status:
                raise
            answer = answer_for(error)
            if answer is None:
                log.exception("A request failed.", extra=_ids(scope))
                answer = failure(500, "Something went wrong in DecisionBox. Its log has the cause.")
            await answer(scope, receive, watched)
        finally:
            _log_request(scope, status, time.monotonic() - started)


def _is_bare_413(start: Message) -> bool:
    """Starlette's limit on bodies answers in plain text."""
    return start["status"] == 413 and "json" not in Headers(scope=start).get("content-type", "")


def _ids(scope: Scope) -> dict[str, str]:
    known = {**scope.get("path_params", {}), **scope.get("state", {})}
    return {name: known[name] for name in ("project_id", "run_id", "discovery_id") if name in known}


def _log_request(scope: Scope, status: int, seconds: float) -> None:
    # Clients poll, so a read that went well is not news.
    level = logging.DEBUG if scope["method"] == "GET" and status < 400 else logging.INFO
    user = getattr(scope.get("user"), "sub", None)
    facts = {"status": status, "duration_ms": round(seconds * 1000), "user": user, **_ids(scope)}
    log.log(level, "%s %r %s", scope["method"], scope["path"][:200], status, extra=facts)
