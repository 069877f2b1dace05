"""One finding, with all that stands behind it."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import ApiError, Json
from decisionbox_ui.notices import reported
from decisionbox_ui.parts import evidence, reactions
from decisionbox_ui.parts.actions import action_brief
from decisionbox_ui.parts.findings import chart, chart_of, marks, verdict_of
from decisionbox_ui.parts.hits import hit_link
from decisionbox_ui.parts.layout import card, row
from decisionbox_ui.parts.steps import show_steps
from decisionbox_ui.wording import moment, plain


def show_reactions(finding: Json, feedback: Json) -> None:
    mark = {"target_type": "insight", "target_id": finding["id"]}
    reads = f"{session.project_path()}/reads"
    with row():
        reactions.rate("insight", finding, feedback)
        reactions.bookmark("insight", finding)
        if st.button("Mark as unread", type="tertiary", icon=":material/mark_email_unread:"):
            api.delete(reads, mark)
            session.go("findings", discovery=finding["discovery_id"])
    api.post(reads, mark)


def show_head(finding: Json) -> None:
    feedback = reactions.rating_of("insight", finding, reactions.ratings(finding["discovery_id"]))
    back = f"Findings of {moment(finding['created_at'])}"
    session.link("findings", back, icon=":material/arrow_back:", discovery=finding["discovery_id"])
    with st.container(gap=None):
        marks({**finding, "rating": feedback.get("rating")})
        st.title(plain(finding["name"]), anchor=False)
    if verdict_of(finding) == "rejected":
        st.error(
            "It did not hold when it was measured on all rows. Do not act on it.", title="Rejected"
        )
    elif verdict_of(finding) in ("unverified", "error"):
        st.warning("The warehouse has not borne out its figures. Check them before you act.")
    st.text(finding["description"])
    if session.may("member"):
        show_reactions(finding, feedback)
    if comment := feedback.get("comment"):
        st.caption(f"Comment: {plain(comment)}")


def show_related(finding: Json) -> None:
    """Each is fetched only when it is opened."""
    key, numbers = finding["id"], finding.get("source_steps")
    if numbers:
        steps = st.expander(
            "The steps that led to it",
            key=f"steps-{key}",
            on_change="rerun",
            icon=":material/footprint:",
        )
        if steps.open:
            with steps:
                path = f"/discoveries/{finding['discovery_id']}/exploration-steps"
                show_steps(api.get(path, step=numbers))
    similar = st.expander(
        "Similar findings", key=f"similar-{key}", on_change="rerun", icon=":material/join:"
    )
    if similar.open:
        with similar, reported(), st.spinner("Comparing"):
            hits = api.get(f"{session.project_path()}/insights/{key}/similar")
            for hit in hits:
                hit_link(hit, plain(hit["name"]))
            if not hits:
                st.caption("No other finding is like this one.")


session.project()
if not session.wanted("id"):
    raise ApiError(404, "This link names no finding.")
shown = api.get(f"{session.project_path()}/insights/{session.wanted('id')}")
show_head(shown)
if shown.get("evidence") and shown.get("claim"):
    with card("evidence"):
        evidence.show_figures(shown)
        if chart_of(shown):
            chart(shown, 300)
    evidence.show_caveats(shown)
evidence.show_sql(shown)
if listing := shown.get("evidence", {}).get("listing"):
    evidence.show_listing(listing, shown["claim"])
if actions := api.get(
    f"/discoveries/{shown['discovery_id']}/recommendations", insight_id=shown["id"]
):
    st.header("What to do", anchor=False)
    with st.grid(min(len(actions), 2), min_column_width=280):
        for action in actions:
            action_brief(action)
evidence.show_check(shown)
evidence.show_trend(shown)
show_related(shown)
