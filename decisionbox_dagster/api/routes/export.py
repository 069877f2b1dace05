"""A discovery as a file."""

from fastapi import Response

from decisionbox_dagster.api.dependencies import TheDiscovery, TheStore
from decisionbox_dagster.api.errors import found
from decisionbox_dagster.api.routing import api_router
from decisionbox_dagster.reports.export import FORMATS, Format, render

router = api_router("Export")


@router.get(
    "/discoveries/{discovery_id}/export",
    response_class=Response,
    responses={200: {"content": {kind.media_type: {} for kind in FORMATS.values()}}},
)
def export_discovery(discovery: TheDiscovery, store: TheStore, format: Format = "html") -> Response:
    """The file itself, with no envelope."""
    project, kind = found(store.projects.get(discovery.project_id), "project"), FORMATS[format]
    name = f"discovery-{discovery.discovery_date:%Y-%m-%d}{kind.suffix}"
    return Response(
        render(discovery, project.name, format),
        media_type=kind.media_type,
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )
