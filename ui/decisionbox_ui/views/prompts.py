"""A project's areas, and what its model is told."""

from functools import partial

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import done, fresh, reported
from decisionbox_ui.parts import editor
from decisionbox_ui.parts.layout import card, choose, heading, row, tabs


def save(prompts: Json, message: str = "Saved.") -> None:
    with reported():
        api.put(f"{session.project_path()}/prompts", prompts)
        done(message)


def defaults() -> Json:
    of_pack: Json = api.get(f"{session.project_path()}/prompts", defaults=True)
    return of_pack


def buttons(other: str | None) -> tuple[bool, bool]:
    if not session.may("member"):
        return False, False
    with row():
        return st.button("Save", type="primary"), bool(other and st.button(other))


def show_prompt(prompts: Json, name: str) -> None:
    with card(name):
        text = editor.markdown_field(prompts[name], name, session.may("member"))
        saving, resetting = buttons("Reset to the pack's")
    if saving:
        save(prompts | {name: text})
    if resetting:
        save(prompts | {name: defaults()[name]}, "It is the pack's again.")


def show_areas(prompts: Json) -> None:
    areas, of_pack, editable = (
        prompts["analysis_areas"],
        defaults()["analysis_areas"],
        session.may("member"),
    )
    names = {key: area["name"] + " (off)" * (not area["enabled"]) for key, area in areas.items()}
    names |= {"": "Add an area"} if editable else {}
    if not names:
        st.caption("This project has no areas.")
        return
    key = st.session_state.area = choose(
        "Area",
        names,
        st.session_state.get("area"),
        key=fresh("area"),
        label_visibility="collapsed",
        width=340,
    )
    blank = editor.NEW_AREA | {"is_custom": True, "enabled": True, "priority": len(areas) + 1}
    with card("area"):
        area = editor.area_fields(areas.get(key, blank), f"area-{key}", editable)
        area["enabled"] = st.toggle(
            "Look at this area", area["enabled"], fresh(f"on-{key}"), disabled=not editable
        )
        saving, undoing = buttons("Reset to the pack's" if key in of_pack else key and "Delete")
    if saving and not area["name"]:
        st.error("Give the area a name.")
    elif saving:
        st.session_state.area = key or editor.new_id(area["name"], list(areas))
        save(prompts | {"analysis_areas": areas | {st.session_state.area: area}})
    elif undoing and key in of_pack:
        save(prompts | {"analysis_areas": areas | {key: of_pack[key]}}, "It is the pack's again.")
    elif undoing:
        del areas[key]
        save(prompts, "The area is deleted.")


session.project()
heading(
    "Prompts", "Areas sort the findings by their keywords. Prompts are read by a language model."
)
saved = api.get(f"{session.project_path()}/prompts")
sections = {title: partial(show_prompt, saved, name) for name, title in editor.PROMPTS.items()}
tabs({"Areas": partial(show_areas, saved), **sections})
