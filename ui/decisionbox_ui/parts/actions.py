"""An action: in brief, and whole."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import done, fresh, reported
from decisionbox_ui.parts import reactions
from decisionbox_ui.parts.layout import card, choose, headline, row
from decisionbox_ui.wording import day, plain, sentence

STATUSES = {"open": "Open", "doing": "Under way", "done": "Done", "dismissed": "Dismissed"}
_STATUS_COLOURS = {"open": "gray", "doing": "blue", "done": "green", "dismissed": "gray"}
_PRIORITY_COLOURS = {1: "red", 2: "orange", 3: "yellow", 4: "gray", 5: "gray"}


def action_brief(action: Json) -> None:
    with card(action["id"], height="stretch", gap="xsmall"):
        _marks(action)
        headline(action["id"], "actions", action["title"], id=action["id"])
        for first in action["actions"][:1]:
            st.text(first)
        if impact := action["expected_impact"]["estimated_improvement"]:
            st.caption(f"At stake: {plain(impact)}")


def action_card(action: Json, findings: dict[str, Json], feedback: Json) -> None:
    with card(action["id"]):
        grid = st.grid(2, min_column_width=320, gap="medium")
        with grid.container(gap="xsmall"):
            _marks(action)
            headline(action["id"], "actions", action["title"], id=action["id"])
            st.text(action["description"])
            steps = enumerate(action["actions"], 1)
            st.markdown("\n".join(f"{number}. {plain(step)}" for number, step in steps))
        with grid.container(gap="xsmall"):
            _impact(action)
            linked = [findings[i] for i in action.get("related_insight_ids", []) if i in findings]
            if linked:
                st.caption("Rests on")
            for each in linked:
                session.link(
                    "finding", plain(each["name"]), icon=":material/insights:", id=each["id"]
                )
        if comment := feedback.get("comment"):
            st.caption(f"Comment: {plain(comment)}")
        if session.may("member"):
            with row():
                _take_up(action)
                reactions.rate("recommendation", action, feedback)
                reactions.bookmark("recommendation", action)


def _marks(action: Json) -> None:
    priority, status = action["priority"], action["status"]
    shown = [
        f":{_PRIORITY_COLOURS[priority]}-badge[Priority {priority}]",
        f":{_STATUS_COLOURS[status]}-badge[{STATUSES[status]}]",
    ]
    if owner := action.get("owner"):
        shown.append(f":violet-badge[:material/person: {plain(owner)}]")
    st.markdown(" ".join(shown))


def _impact(action: Json) -> None:
    impact = action["expected_impact"]
    if impact["estimated_improvement"]:
        st.caption("At stake")
        st.markdown(f"**{plain(sentence(impact['estimated_improvement']))}**")
    if impact["reasoning"]:
        st.text(impact["reasoning"])
    if outcome := action.get("outcome"):
        since = f"Since {day(action['done_at'])}" if "done_at" in action else "Outcome"
        st.info(plain(outcome["text"]), title=since, icon=":material/monitoring:")


def _take_up(action: Json) -> None:
    key = action["id"]
    with (
        st.popover("Owner and status", icon=":material/person:", key=fresh(f"take-{key}")),
        st.form(f"status-form-{key}", border=False, width=280),
    ):
        owner = st.text_input("Owner", action.get("owner", ""), max_chars=200, key=f"owner-{key}")
        status = choose("Status", STATUSES, action["status"], key=f"status-{key}")
        done_at = st.date_input(
            "Done on",
            action.get("done_at", "")[:10] or None,
            key=f"done-{key}",
            help="Later runs compare the figure before and after this day. Empty means today.",
        )
        if st.form_submit_button("Save", key=f"save-status-{key}", type="primary"):
            change = {"owner": owner, "status": status}
            if status == "done" and done_at:
                change["done_at"] = str(done_at)
            with reported():
                api.patch(f"{session.project_path()}/recommendations/{key}", change)
                done("The action is updated.")
