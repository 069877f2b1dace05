"""Who the caller is, and API keys."""

from typing import Annotated

from pydantic import BaseModel, StringConstraints

from decisionbox_dagster.api.dependencies import Caller, TheStore
from decisionbox_dagster.api.envelope import Data
from decisionbox_dagster.api.errors import found
from decisionbox_dagster.api.public import Public
from decisionbox_dagster.api.routing import api_router, needs
from decisionbox_dagster.model.access import AccessRole, ApiKey, Identity

router = api_router("Access")


class KeyRequest(BaseModel):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
    role: AccessRole


class NewKey(ApiKey, Public):
    key: str


@router.get("/me")
async def get_me(caller: Caller) -> Data[Identity]:
    return Data(caller)


@router.get("/api-keys")
@needs("admin")
def list_api_keys(store: TheStore) -> Data[list[ApiKey]]:
    return Data(store.api_keys.all())


@router.post("/api-keys", status_code=201)
@needs("admin")
def create_api_key(sent: KeyRequest, store: TheStore, caller: Caller) -> Data[NewKey]:
    """This answer is the only place where the key is shown."""
    record, key = store.api_keys.create(sent.name, sent.role, caller.email or caller.sub)
    return Data(NewKey.of(record, key=key))


@router.delete("/api-keys/{key_id}")
@needs("admin")
def revoke_api_key(key_id: str, store: TheStore) -> Data[ApiKey]:
    return Data(found(store.api_keys.revoke(key_id), "key"))
