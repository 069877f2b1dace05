"""One run, live while it lasts."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import ApiError, Json
from decisionbox_ui.notices import done, reported
from decisionbox_ui.parts import runs
from decisionbox_ui.parts.layout import card, heading, row
from decisionbox_ui.wording import dollars, dotted, local, moment, plain

FEED_LENGTH = 100
_ICONS = {
    "error": ":red[:material/error:]",
    "insight": ":orange[:material/lightbulb:]",
    "validation": ":gray[:material/rule:]",
    "query": ":gray[:material/database:]",
}


def newest_steps(run_id: str) -> list[Json]:
    """Asks only for what came after the last step that this reader has."""
    path, (known_run, steps) = f"/runs/{run_id}/steps", st.session_state.get("feed", (None, []))
    if known_run == run_id and steps:
        steps = [*steps, *api.get(path, since=steps[-1]["id"])][-FEED_LENGTH:]
    else:
        steps = api.get(path, last=FEED_LENGTH)
    st.session_state.feed = run_id, steps
    return list(steps)


def show_phases(run: Json) -> None:
    order = ["init", *runs.PHASES]
    reached = order.index(run["phase"]) if run["phase"] in order else len(order)
    current = (
        ":blue[:material/pending:]"
        if run["status"] in runs.ACTIVE
        else ":orange[:material/stop_circle:]"
    )
    with row(horizontal_alignment="distribute"):
        for place, name in enumerate(runs.PHASES.values(), 1):
            if place < reached or run["status"] == "completed":
                st.markdown(f":green[:material/check_circle:] {name}")
            elif place == reached:
                st.markdown(f"{current} **{name}**")
            else:
                st.markdown(f":gray[:material/circle: {name}]")


def show_feed(run: Json) -> None:
    steps = newest_steps(run["id"])
    # Its height is fixed, so that nothing moves as steps arrive.
    with card("feed", height=400, autoscroll=True, gap="xsmall"):
        if len(steps) == FEED_LENGTH:
            st.caption(f"The last {FEED_LENGTH} steps. The audit has the earlier ones.")
        for step in steps:
            icon = _ICONS.get(step["type"], ":gray[:material/arrow_right:]")
            problem = f" :red[{plain(step['error'])}]" if "error" in step else ""
            time = plain(f"{local(step['timestamp']):%H:%M:%S}")
            st.markdown(f":gray[:small[{time}]] &nbsp;{icon} {plain(step['message'])}{problem}")
        if not steps:
            waiting = run["status"] in runs.ACTIVE
            st.caption("Steps appear here as they end." if waiting else "It took no steps.")


def show_live(run_id: str, status: str) -> None:
    with reported():
        run = api.get(f"/runs/{run_id}")
        if run["status"] != status:
            st.rerun()
        with card("phases"):
            show_phases(run)
            runs.progress(run)
            spent = f"Cost: {dollars(run['cost_usd'])}"
            st.caption(dotted(runs.duration(run), f"Queries: {run['total_queries']:,}", spent))
        show_feed(run)


def show_controls(run: Json) -> None:
    path, active = f"/runs/{run['id']}", run["status"] in runs.ACTIVE
    if active and session.may("member") and st.button("Pause", icon=":material/pause:"):
        api.post(f"{path}/pause")
        done("The run is paused.")
    if active and session.may("admin") and st.button("Cancel", icon=":material/stop:"):
        api.delete(path)
        done("The run is cancelled.")
    resumable = run["status"] in ("failed", "paused") and session.may("member")
    if resumable and st.button("Resume", type="primary", icon=":material/play_arrow:"):
        done(api.post(f"{path}/resume")["message"])
    if "discovery_id" in run and st.button("See the findings", type="primary"):
        session.go("findings", discovery=run["discovery_id"])


session.project()
if not session.wanted("id"):
    raise ApiError(404, "This link names no run.")
shown = session.own(api.get(f"/runs/{session.wanted('id')}"))
started = dotted(moment(shown["started_at"]), runs.TRIGGERS[shown["trigger"]])
with heading("Discovery run", started), reported():
    show_controls(shown)
if error := shown.get("error"):
    advice = "Mend the cause, then resume it. It keeps the steps that it has done."
    failed = shown["status"] == "failed"
    st.error(f"{plain(error)}\n\n{advice}" if failed else plain(error))
for shortfall in (line for lines in shown["shortfalls"].values() for line in lines):
    st.warning(plain(shortfall))
every = runs.POLL_SECONDS if shown["status"] in runs.ACTIVE else None
st.fragment(show_live, run_every=every)(shown["id"], shown["status"])
session.link("audit", "Audit this run", icon=":material/fact_check:", run=shown["id"])
