"""A finding in brief: its marks, its chart and its card."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.parts.layout import card, choose, empty, headline
from decisionbox_ui.wording import label, moment, plain

SEVERITIES = {"critical": "red", "high": "orange", "medium": "yellow", "low": "gray"}
VERDICTS = {
    "confirmed": ("Confirmed", "green", "verified"),
    "adjusted": ("Confirmed, figures corrected", "green", "verified"),
    "unverified": ("Not verified", "yellow", "help"),
    "error": ("Check failed", "yellow", "warning"),
    "rejected": ("Rejected", "red", "block"),
}
HISTORIES = {
    "new": ("New", "blue"),
    "worsened": ("Worse", "red"),
    "persisting": ("Still there", "gray"),
    "improved": ("Better", "green"),
    "resolved": ("Resolved", "green"),
}
_RATINGS = {"like": "thumb_up: Liked", "dislike": "thumb_down: Disliked"}
_BRIEF_CHARACTERS = 400
_PADDING = {"top": 4, "right": 34, "bottom": 4, "left": 2}


def verdict_of(finding: Json) -> str:
    verdict: str = finding.get("validation", {}).get("status", "unverified")
    return verdict


def area_name(area: str) -> str:
    areas = st.session_state.project.get("prompts", {}).get("analysis_areas", {})
    return areas.get(area, {}).get("name") or label(area)


def marks(finding: Json) -> None:
    name, colour, icon = VERDICTS[verdict_of(finding)]
    shown = [f":{colour}-badge[:material/{icon}: {name}]"]
    if verdict_of(finding) != "rejected":
        shown.insert(0, f":{SEVERITIES[finding['severity']]}-badge[{label(finding['severity'])}]")
        if history := finding.get("history"):
            shown.append(":{1}-badge[{0}]".format(*HISTORIES[history["status"]]))
    if rating := finding.get("rating"):
        shown.append(f":violet-badge[:material/{_RATINGS[rating]}]")
    if finding.get("read"):
        shown.append(":gray-badge[:material/done: Read]")
    if area := finding["analysis_area"]:
        shown.append(f"&nbsp;:gray[:small[{plain(area_name(area))}]]")
    st.markdown(" ".join(shown))


def chart_of(finding: Json) -> Json | None:
    spec: Json | None = finding.get("evidence", {}).get("chart")
    return spec


def chart(finding: Json, height: int) -> None:
    """`height` holds the axes too. Many bars get more."""
    if spec := chart_of(finding):
        own = spec.get("height")
        bars = own + 50 if isinstance(own, int) else 0
        draw(spec, max(height, bars), finding["name"])


def draw(spec: Json, height: int, name: str) -> None:
    # The longest bar's figure stands beyond the plot.
    fitted = {**spec, "height": height, "background": "transparent", "padding": _PADDING}
    st.vega_lite_chart(spec=fitted, width="stretch", alt=f"Chart: {name}")


def finding_card(finding: Json, wide: bool = True) -> None:
    """A wide one has its chart beside the text."""
    with card(finding["id"], height="content" if wide else "stretch"):
        beside = wide and chart_of(finding)
        grid = st.grid(2 if beside else 1, min_column_width=340, gap="medium" if wide else "small")
        with grid.container(gap="xsmall"):
            marks(finding)
            headline(finding["id"], "finding", finding["name"], id=finding["id"])
            if wide or not chart_of(finding):
                st.text(brief(finding["description"]))
        with grid:
            chart(finding, 210)


def brief(description: str) -> str:
    """Whole sentences, so that no figure is cut off from what qualifies it."""
    end = description.rfind(". ", 0, _BRIEF_CHARACTERS)
    if len(description) <= _BRIEF_CHARACTERS or end < 0:
        return description
    return f"{description[: end + 1]} …"


def nothing_yet() -> None:
    empty("Nothing here yet", "This page fills when the project's first discovery has run.")
    session.link("overview", "Go to the overview", icon=":material/arrow_forward:")


def switch_discovery(page: str, discovery: Json) -> None:
    heads = api.get(f"{session.project_path()}/discoveries", brief=True)
    names = {each["id"]: moment(each["discovery_date"]) for each in [*heads, discovery]}
    if len(names) > 1:
        options = {"key": f"run-{discovery['id']}", "label_visibility": "collapsed", "width": 200}
        chosen = choose("Run", names, discovery["id"], **options)
        if chosen != discovery["id"]:
            session.go(page, discovery=chosen)


def export_menu(discovery: Json) -> None:
    formats = (
        ("html", "Report (HTML)", "html"),
        ("markdown", "Report (Markdown)", "md"),
        ("csv", "Spreadsheet (CSV)", "csv"),
    )
    with st.popover("Export", icon=":material/download:"):
        for kind, name, suffix in formats:
            st.download_button(
                name,
                api.download(f"/discoveries/{discovery['id']}/export", format=kind),
                f"discovery-{discovery['discovery_date'][:10]}.{suffix}",
                on_click="ignore",
                type="tertiary",
            )
