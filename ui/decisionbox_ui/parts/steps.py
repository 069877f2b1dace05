"""The steps of an exploration."""

import streamlit as st

from decisionbox_ui.api import Json
from decisionbox_ui.parts.layout import sql
from decisionbox_ui.wording import counted, dotted, label, plain


def show_steps(steps: list[Json]) -> None:
    for step in steps:
        purpose = step.get("query_purpose") or label(step["action"])
        icon = ":material/error:" if "error" in step else None
        with st.expander(plain(f"Step {step['step']}: {purpose}"), icon=icon):
            if thinking := step["thinking"]:
                st.text(thinking)
            if error := step.get("error"):
                st.error(plain(error))
            if query := step.get("query"):
                sql(query)
            st.caption(
                dotted(
                    "row_count" in step and counted(step["row_count"], "row"),
                    "execution_time_ms" in step and f"{step['execution_time_ms']:,} ms",
                    step.get("fixed") and "The query was repaired",
                )
            )
