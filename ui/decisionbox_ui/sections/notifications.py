"""Where a project's news is sent."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import done, fresh, reported, show_trial
from decisionbox_ui.parts.layout import card, choose, confirmed, lines, row
from decisionbox_ui.wording import dotted, moment, plain

_KINDS = {"email": "Email", "slack": "Slack", "webhook": "Webhook"}
_OCCASIONS = {
    "changes": "When something is new or worse, or a run fails",
    "failures": "When a run fails",
    "always": "After every run",
}


def show_channels(project: Json) -> None:
    path = f"{session.project_path()}/channels"
    if key := st.session_state.pop("signing_key", None):
        st.success("Copy the webhook's signing key now. It is not shown again.")
        st.code(key, language=None)
    for channel in api.get(path):
        with card(channel["id"]), reported():
            _show_channel(channel, f"{path}/{channel['id']}")
    with card("new-channel"):
        st.subheader("Add a channel", anchor=False)
        with row():
            new: Json = {"kind": choose("Send by", _KINDS), "when": choose("When", _OCCASIONS)}
        if new["kind"] == "email":
            new["to"] = lines(st.text_area("Addresses, one a line", key=fresh("addresses")))
        else:
            new["url"] = st.text_input("Webhook URL", type="password", key=fresh("url")).strip()
        if st.button("Add", type="primary"):
            with reported():
                st.session_state.signing_key = api.post(path, new).get("signing_key")
                done("The channel is added.")


def _show_channel(channel: Json, path: str) -> None:
    with row():
        with st.container(gap=None):
            to = channel.get("host") or ", ".join(channel["to"])
            st.markdown(f"**{_KINDS[channel['kind']]}** to {plain(to)}")
            sent = "last_sent_at" in channel and f"Last sent {moment(channel['last_sent_at'])}"
            st.caption(dotted(_OCCASIONS[channel["when"]], sent))
        testing = st.button("Send a test", f"test-{channel['id']}")
        if confirmed("Remove", "It gets no more news.", f"remove-{channel['id']}"):
            api.delete(path)
            done("The channel is removed.")
    if testing:
        show_trial(api.post(f"{path}/test"), "The test is sent.")
    elif error := channel.get("last_error"):
        st.warning(plain(error))
