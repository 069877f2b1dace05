"""A project's name, its profile, and its end."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import done, reported
from decisionbox_ui.parts.forms import profile_fields
from decisionbox_ui.parts.layout import card, row


def save(changes: Json) -> None:
    with reported():
        api.put(session.project_path(), changes)
        done("Saved.")


def show_general(project: Json) -> None:
    with card("general"), st.form("general", border=False):
        changes: Json = {
            "name": st.text_input("Name", project["name"], required=True),
            "description": st.text_area("Description", project.get("description", "")),
        }
        with row():
            changes["language"] = st.text_input(
                "Language that a model writes in", project["language"]
            )
            changes["max_cost"] = st.number_input(
                "Most that one run may cost (USD)",
                0.0,
                value=project.get("max_cost"),
                placeholder="No cap",
            )
        if st.form_submit_button("Save", type="primary"):
            save(changes)
    if session.may("admin"):
        with st.expander("Delete this project", icon=":material/delete:"):
            _show_deletion(project)


def _show_deletion(project: Json) -> None:
    st.text(
        "Its runs, findings, uploads and secrets go with it, for good. A warehouse is not touched."
    )
    sure = st.checkbox("I understand", key=f"sure-{project['id']}")
    if st.button("Delete the project", type="primary", disabled=not sure):
        with reported():
            skipped = api.delete(session.project_path())["secrets_skipped"]
            left = " Its secrets could not be, so remove them from the secret store." * skipped
            st.session_state.notice = f"The project is deleted.{left}"
            st.session_state.project = None
            session.go("overview")


def show_profile(project: Json) -> None:
    domain = f"/domains/{project['domain']}/categories"
    category = project["category"] or api.get(domain)[0]["id"]
    schema = api.get(f"{domain}/{category}/schema")
    if not schema["properties"]:
        st.caption("This project's domain pack asks nothing about the business.")
        return
    st.caption("What you say here steers the ranking, and is told to the model.")
    with card("profile"), st.form("profile", border=False):
        profile = profile_fields(schema, project.get("profile", {}))
        if st.form_submit_button("Save", type="primary"):
            save({"profile": profile})
