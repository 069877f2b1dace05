"""Every router, in the order that the OpenAPI document lists them."""

from decisionbox_dagster.api.routes import (
    me,
)

ROUTERS = [
    me.router,
]
