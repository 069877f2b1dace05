"""Who the API takes the caller for."""

from decisionbox_dagster.api.dependencies import Caller
from decisionbox_dagster.api.envelope import Data
from decisionbox_dagster.api.routing import api_router
from decisionbox_dagster.model.access import Identity

router = api_router("Access")


@router.get("/me")
async def get_me(caller: Caller) -> Data[Identity]:
    return Data(caller)
