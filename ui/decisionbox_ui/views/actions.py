"""What to do, the most urgent first."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.parts import findings, reactions
from decisionbox_ui.parts.actions import action_card
from decisionbox_ui.parts.layout import empty, heading, offset, pager

PAGE_SIZE = 10


def show(actions: list[Json], discovery_id: str) -> None:
    ids = list({each for action in actions for each in action.get("related_insight_ids", [])})
    path = f"/discoveries/{discovery_id}/findings"
    linked = api.get(path, group="all", id=ids, limit=len(ids))["items"] if ids else []
    named, given = {each["id"]: each for each in linked}, reactions.ratings(discovery_id)
    for action in actions:
        action_card(action, named, reactions.rating_of("recommendation", action, given))


def show_page(discovery: Json) -> None:
    with heading("Actions", "Priority 1 is the most urgent. Each rests on a checked finding."):
        findings.switch_discovery("actions", discovery)
        findings.export_menu(discovery)
    key, path = f"page-{discovery['id']}", f"/discoveries/{discovery['id']}/recommendations"
    if actions := api.get(path, limit=PAGE_SIZE, offset=offset(key, PAGE_SIZE)):
        show(actions, discovery["id"])
        pager(key, PAGE_SIZE, discovery["summary"]["total_recommendations"])
    else:
        empty(
            "No actions", "No finding of this run calls for one. Run again when there is new data."
        )


session.project()
if action_id := session.wanted("id"):
    one = api.get(f"{session.project_path()}/recommendations/{action_id}")
    back = {"icon": ":material/arrow_back:", "discovery": one["discovery_id"]}
    session.link("actions", "All actions", **back)
    st.title("Action", anchor=False)
    show([one], one["discovery_id"])
elif found := session.discovery():
    show_page(found)
else:
    heading("Actions")
    findings.nothing_yet()
