"""What a search found, or an answer cites."""

from decisionbox_ui import session
from decisionbox_ui.api import Json

KINDS = {"insight": "Finding", "recommendation": "Action", "source_chunk": "Document"}


def place_of(hit: Json) -> tuple[str, Json]:
    """The page that opens it, and that page's parameters."""
    project = {"project": hit["project_id"]} if "project_id" in hit else {}
    if hit["type"] == "source_chunk":
        return "search", {**project, "source": hit["source_id"]}
    return "finding" if hit["type"] == "insight" else "actions", {**project, "id": hit["id"]}


def hit_link(hit: Json, label: str) -> None:
    page, params = place_of(hit)
    session.link(page, label, **params)
