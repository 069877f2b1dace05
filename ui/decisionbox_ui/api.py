"""Calls the REST API as whoever is signed in."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import httpx
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

Json = dict[str, Any]

# Ask, a rewritten pack and a large upload can each take minutes.
_TIMEOUT = httpx.Timeout(600, connect=5)


class ApiError(Exception):
    """Its text is for the reader. A `status` of 0 means that no answer came."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def get(path: str, **params: Any) -> Any:
    return _data("GET", path, params=params)


def post(path: str, body: Json | None = None) -> Any:
    return _data("POST", path, json=body)


def put(path: str, body: Json) -> Any:
    return _data("PUT", path, json=body)


def patch(path: str, body: Json) -> Any:
    return _data("PATCH", path, json=body)


def delete(path: str, body: Json | None = None) -> Any:
    return _data("DELETE", path, json=body)


def upload(
    path: str, field: str, files: Iterable[UploadedFile], method: str = "POST", **form: str
) -> Any:
    return _data(method, path, files=[(field, (file.name, file)) for file in files], data=form)


def download(path: str, **params: Any) -> Callable[[], bytes]:
    """Fetches on the click, in a thread that cannot see the session."""
    client, headers = _client(), _headers()
    return lambda: client.get(path, params=params, headers=headers).raise_for_status().content


def token() -> str | None:
    if st.user.get("is_logged_in"):
        return st.user.tokens.get("id")
    return st.session_state.get("api_key")


def _headers() -> dict[str, str]:
    return {"Authorization": f"Bearer {token()}"} if token() else {}


def _client() -> httpx.Client:
    return _client_of(os.environ.get("API_URL", "http://127.0.0.1:8080").rstrip("/"))


@st.cache_resource(show_spinner=False)
def _client_of(url: str) -> httpx.Client:
    # The API is inside the installation, so the machine's proxy is not the way to it.
    return httpx.Client(base_url=f"{url}/api/v1", timeout=_TIMEOUT, trust_env=False)


def _data(method: str, path: str, **request: Any) -> Any:
    try:
        response = _client().request(method, path, headers=_headers(), **request)
        answer = response.json()
    except (httpx.TransportError, ValueError):
        raise ApiError(0, "The DecisionBox service does not answer.") from None
    # The 409 that names a project's active run has `data` too.
    if "data" in answer:
        return answer["data"]
    raise ApiError(response.status_code, answer.get("error", response.reason_phrase))
