"""The hooks that plugins have in the API."""

import pytest
from fastapi import FastAPI, Request, WebSocket
from fastapi.testclient import TestClient
from starlette.responses import JSONResponse
from starlette.websockets import WebSocketDisconnect

from decisionbox_dagster.api.app import create_app
from decisionbox_providers.llm.base import ModelInfo
from tests.api.answers import data, error


def group(name):
    app = FastAPI()

    @app.api_route("/{rest:path}", methods=["GET", "POST"])
    def answer(request: Request):
        projects = len(request.state.services.store.projects.page())
        return {"group": name, "admin": request.user.has("admin"), "projects": projects}

    @app.websocket("/feed")
    async def feed(socket: WebSocket):
        await socket.accept()
        await socket.send_text(socket.user.roles[0])
        await socket.close()

    return app


def bearer(services, role):
    services.settings.auth_enabled = True
    return {"Authorization": f"Bearer {services.store.api_keys.create(role, role)[1]}"}


def test_route_groups_stand_behind_authentication_and_built_in_routes(hooks, services, shop):
    for prefix in ("/api/v1", "/api/v1/audit", "/health"):
        hooks.register_route_group(prefix, group(prefix))
    viewer = bearer(services, "viewer")
    with TestClient(create_app(services), base_url="http://localhost/api/v1") as api:
        for path in ("/audit", "/audit/", "/audit/log"):
            error(api.get(path), 401)
            answer = api.get(path, headers=viewer).json()
            assert answer == {"group": "/api/v1/audit", "admin": False, "projects": 1}
        assert api.get("/auditors", headers=viewer).json()["group"] == "/api/v1"
        assert data(api.get("/me", headers=viewer))["roles"] == ["viewer"]
        error(api.post("http://localhost/health/ready"), 401)
        error(api.get("/audit", headers={**viewer, "Origin": "https://other.example"}), 403)

        with api.websocket_connect("/api/v1/audit/feed", headers=viewer) as socket:
            assert socket.receive_text() == "viewer"
        with pytest.raises(WebSocketDisconnect), api.websocket_connect("/api/v1/audit/feed"):
            pass


def test_middleware_wraps_every_request_in_order(hooks, services):
    seen = []

    def noting(name):
        def wrap(app):
            async def wrapped(scope, receive, send):
                async def noted(message):
                    if "status" in message:
                        seen.append((name, message["status"]))
                    await send(message)

                if scope["type"] == "http":
                    seen.append((name, scope["path"]))
                await app(scope, receive, noted)

            return wrapped

        return wrap

    hooks.register_http_middleware("first", noting("first"))
    hooks.register_http_middleware("second", noting("second"))
    services.settings.auth_enabled = True
    with TestClient(create_app(services), base_url="http://localhost") as api:
        for path, status in (("/health", 200), ("/api/v1/me", 401)):
            seen.clear()
            api.get(path)
            assert seen == [
                ("first", path),
                ("second", path),
                ("second", status),
                ("first", status),
            ]


def test_the_ask_override_is_read_on_each_request_after_the_viewer_check(
    api, hooks, services, shop
):
    async def answer(scope, receive, send):
        request = Request(scope, receive)
        await JSONResponse({"data": [await request.json(), request.path_params]})(
            scope, receive, send
        )

    ask, viewer = f"/projects/{shop.id}/ask", bearer(services, "viewer")
    error(api.post(ask, json={"own": 1}, headers=viewer), 400)
    hooks.register_ask_override("own", answer)
    error(api.post(ask, json={"own": 1}), 401)
    assert data(api.post(ask, json={"own": 1}, headers=viewer)) == [
        {"own": 1},
        {"project_id": shop.id},
    ]


def test_plugins_models_are_listed_in_order(api, hooks, shop):
    class Models:
        def __init__(self, name):
            self.name = name

        def extend(self, project):
            return [ModelInfo(f"{self.name}-for-{project.name}")]

    path = f"/projects/{shop.id}/llm/extended-models"
    assert data(api.get(path)) == []
    for name in ("z", "a"):
        hooks.register_model_registry(name, Models(name))
    assert [model["id"] for model in data(api.get(path))] == ["z-for-shop", "a-for-shop"]
