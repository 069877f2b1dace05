"""The reader's own lists of findings and actions."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import done, fresh, reported
from decisionbox_ui.parts.findings import marks
from decisionbox_ui.parts.layout import card, choose, confirmed, empty, heading, headline, row
from decisionbox_ui.wording import day


def show_item(item: Json, path: str) -> None:
    bookmark, target = item["bookmark"], item.get("target")
    with card(bookmark["id"]), row():
        with st.container(gap="xsmall"):
            if not target:
                st.caption("This one has been deleted.")
            elif bookmark["target_type"] == "insight":
                marks(target)
                headline(bookmark["id"], "finding", target["name"], id=target["id"])
            else:
                st.badge("Action", color="gray")
                headline(bookmark["id"], "actions", target["title"], id=target["id"])
            st.caption(f"Saved on {day(bookmark['created_at'])}")
        if session.may("member") and st.button("Remove", bookmark["id"], type="tertiary"):
            api.delete(f"{path}/items/{bookmark['id']}")
            done("It is off the list.")


def show_controls(listed: Json, path: str) -> None:
    with (
        st.popover("Rename", icon=":material/edit:", key=fresh("rename")),
        st.form("rename", border=False),
    ):
        name = st.text_input("Name", listed["name"], max_chars=200)
        if st.form_submit_button("Save"):
            api.patch(path, {"name": name})
            done("The list is renamed.")
    if confirmed("Delete", "Its findings and actions stay.", fresh("delete-list")):
        api.delete(path)
        done("The list is deleted.")


session.project()
heading("Lists", "Only you see these.")
if lists := api.get(f"{session.project_path()}/lists"):
    with reported():
        with row():
            names = {each["id"]: each["name"] for each in lists}
            last = st.session_state.get("list")
            st.session_state.list = choose("List", names, last, label_visibility="collapsed")
            list_path = f"{session.project_path()}/lists/{st.session_state.list}"
            shown = api.get(list_path)
            if session.may("member"):
                show_controls(shown, list_path)
        for entry in shown["items"]:
            show_item(entry, list_path)
        if not shown["items"]:
            empty("This list is empty", "Open a finding or an action, and choose **Save**.")
elif session.may("member"):
    empty("No lists yet", "Open a finding or an action, and choose **Save**.")
else:
    empty("No lists yet", "Members can save findings to lists. Ask an admin for that role.")
