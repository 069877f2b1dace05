"""A project's warehouse, models and secrets."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import done, fresh, reported, show_trial
from decisionbox_ui.parts import forms
from decisionbox_ui.parts.layout import card, choose, row
from decisionbox_ui.sections.general import save
from decisionbox_ui.wording import moment

# Each with its title, its use, and the name of having none.
_SLOTS = {
    "llm": ("Language model", "Follows up the scan's leads, and answers questions.", "No model"),
    "blurb_llm": ("Model for table descriptions", "A cheaper one will do.", "The same model"),
    "embedding": ("Embedder", "Powers search. The local one needs no key.", None),
}
_SECRETS = {
    "warehouse-credentials": "Warehouse",
    "llm-credentials": "Language model",
    "blurb-llm-credentials": "Model for table descriptions",
    "embedding-credentials": "Embedder",
}


def show_warehouse(project: Json) -> None:
    with card("warehouse"):
        _save_or_test("warehouse", forms.warehouse_fields(project["warehouse"]), True)


def show_models(project: Json) -> None:
    for slot, (title, use, none) in _SLOTS.items():
        with card(slot):
            st.subheader(title, anchor=False)
            st.caption(use)
            saved = project.get(slot, {})
            _save_or_test(slot, forms.model_fields(slot, saved, none), bool(saved.get("provider")))


def _save_or_test(slot: str, chosen: Json | None, testable: bool) -> None:
    with row():
        saving = st.button("Save", f"save-{slot}", type="primary")
        testing = st.button(
            "Test what is saved", f"test-{slot}", icon=":material/cable:", disabled=not testable
        )
    if saving:
        save({slot: chosen})
    if testing:
        with reported(), st.spinner("Connecting"):
            trial = api.post(f"{session.project_path()}/test/{slot.replace('_', '-')}")
            show_trial(trial, "It connects.")


def show_secrets(project: Json) -> None:
    path = f"{session.project_path()}/secrets"
    st.caption("A secret can be replaced, but never read back.")
    rows = [
        {
            "For": _SECRETS.get(each["key"], each["key"]),
            "Value": each["masked"],
            "Saved": moment(each["updated_at"]),
            "Note": each.get("warning", ""),
        }
        for each in api.get(path)
        if not each["key"].startswith("channel-")
    ]
    if rows:
        st.dataframe(rows)
    with card("secret"):
        name = choose("For", _SECRETS)
        value = forms.secret_input("New value", fresh("secret"))
        if st.button("Save", type="primary"):
            with reported():
                api.put(f"{path}/{name}", {"value": value})
                done("The secret is saved.")
