"""Vertex AI: its addresses, and OAuth tokens from google-auth."""

import json
import threading
from typing import Any

import google.auth
import httpx2
from google.auth.exceptions import GoogleAuthError, TransportError
from google.auth.transport.requests import Request
from google.oauth2 import service_account

from decisionbox_providers.llm.errors import ModelMisconfigured
from decisionbox_providers.llm.providers import Access
from decisionbox_providers.llm.vendors.endpoint import Endpoint, variable
from decisionbox_providers.llm.vendors.settings import Vertex

_PROVIDER = "vertex-ai"
_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]


def project(config: Vertex) -> str:
    found = config.project_id or variable("ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT")
    if not found:
        raise ModelMisconfigured(_PROVIDER, "Set project_id, or GOOGLE_CLOUD_PROJECT.")
    return found


def location(config: Vertex) -> str:
    if "location" in config.model_fields_set:
        return config.location
    return variable("CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION") or config.location


def parent(config: Vertex) -> str:
    return f"/projects/{project(config)}/locations/{location(config)}"


def address(place: str) -> str:
    if place == "global":
        return "https://aiplatform.googleapis.com/v1"
    if place in ("us", "eu"):
        return f"https://aiplatform.{place}.rep.googleapis.com/v1"
    return f"https://{place}-aiplatform.googleapis.com/v1"


def endpoint(config: Vertex, access: Access) -> Endpoint:
    url = variable("ANTHROPIC_VERTEX_BASE_URL") or address(location(config))
    credentials = _credentials(config, access)
    lock = threading.Lock()

    def sign(request: httpx2.Request) -> None:
        try:
            with lock:
                if not credentials.valid:
                    credentials.refresh(Request())
        except TransportError as error:
            raise httpx2.ConnectError("Google's sign-in service did not answer") from error
        except GoogleAuthError as error:
            raise ModelMisconfigured(_PROVIDER, f"Google refused: {error.args[0]}") from None
        credentials.apply(request.headers)

    return Endpoint(_PROVIDER, url.rstrip("/"), config, access, sign=sign)


def _credentials(config: Vertex, access: Access) -> Any:
    if config.auth_method == "sa_key":
        # Only this kind of key: other kinds can name a file or a command to take a token from.
        load: Any = service_account.Credentials.from_service_account_info
        try:
            return load(json.loads(access.credentials or access.shared_key or ""), scopes=_SCOPES)
        except (ValueError, AttributeError, TypeError):
            cause = "The saved credential is not a service account's JSON key."
            raise ModelMisconfigured(_PROVIDER, cause) from None
    try:
        return google.auth.default(scopes=_SCOPES)[0]
    except GoogleAuthError:
        cause = "No application default credentials. Set GOOGLE_APPLICATION_CREDENTIALS."
        raise ModelMisconfigured(_PROVIDER, cause) from None
