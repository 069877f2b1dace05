"""Every router, in the order that the OpenAPI document lists them."""

from decisionbox_dagster.api.routes import (
    actions,
    ask,
    channels,
    export,
    knowledge,
    me,
    pack_generation,
    packs,
    search,
)

ROUTERS = [
    me.router,
    packs.router,
    pack_generation.router,
    search.router,
    ask.router,
    knowledge.router,
    actions.router,
    export.router,
    channels.router,
]
