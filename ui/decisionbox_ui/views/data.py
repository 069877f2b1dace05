"""What DecisionBox makes of the tables, and the project's corrections."""

from functools import partial

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import done, reported
from decisionbox_ui.parts.layout import heading, row, tabs
from decisionbox_ui.parts.runs import POLL_SECONDS
from decisionbox_ui.sections import files, outcomes, tables
from decisionbox_ui.wording import plain

BUSY = ("pending_indexing", "indexing")


@st.fragment(run_every=POLL_SECONDS)
def show_indexing(path: str) -> None:
    with reported(), row():
        state = api.get(f"{path}/schema-index/status")
        if state["status"] not in BUSY:
            st.rerun()
        if state["status"] == "pending_indexing":
            st.progress(0, "The tables will be read in a moment")
            return
        progress = state.get("progress", {})
        read, total = progress.get("tables_done", 0), progress.get("tables_total", 0)
        st.progress(min(read / max(total, 1), 1.0), f"Reading the tables: {read:,} of {total:,}")
        if session.may("member") and st.button("Stop"):
            api.post(f"{path}/schema-index/cancel")
            done("Reading is stopped.")


def show(project: Json) -> None:
    path, busy = session.project_path(), project.get("schema_index_status") in BUSY
    with heading("Data", "How the tables are understood. Corrections hold from the next run."):
        if session.may("member") and st.button(
            "Read again", icon=":material/refresh:", disabled=busy
        ):
            with reported():
                api.post(f"{path}/reindex")
                done("The tables will be read again.")
    # Always there, so that the tabs keep their place, and what was typed in them.
    with st.container():
        if busy:
            show_indexing(path)
        elif problem := project.get("schema_index_error"):
            advice = "Check the warehouse under Settings, then choose **Read again**."
            st.error(f"{plain(problem)}\n\n{advice}", title="The tables could not be read")
    schema = api.get(f"{path}/schema")
    sections = {
        "Tables": tables.show_tables,
        "Outcomes": outcomes.show_outcomes,
        "Own measures": outcomes.show_metrics,
        "Left out": tables.show_exclusions,
        "Files and dbt": files.show_files,
    }
    tabs({name: partial(draw, schema) for name, draw in sections.items()})


show(session.project())
