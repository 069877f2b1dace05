"""Edits one domain pack."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import done, fresh, reported
from decisionbox_ui.parts import editor
from decisionbox_ui.parts.layout import card, choose, confirmed, heading, lines, row, tabs
from decisionbox_ui.wording import label


def show_editor(pack: Json) -> None:
    session.link("packs", "All packs", icon=":material/arrow_back:")
    heading(
        pack["name"], "A project keeps the prompts and areas that it has, until they are reset."
    )
    sections = {"About": _about, "Areas": _areas, "Prompts": _prompts, "Playbook": _playbook}
    tabs({name: partial(_section, draw, pack) for name, draw in sections.items()})


def _section(edit: Callable[[Json], None], pack: Json) -> None:
    """`edit` changes the pack in place."""
    path = f"/domain-packs/{pack['slug']}"
    with card("pack"), reported():
        edit(pack)
        if st.button("Save", type="primary"):
            api.put(path, pack)
            done("The pack is saved.")
    if edit is _about:
        with reported(), row():
            if st.button("Restore the installed pack", icon=":material/history:"):
                api.post(f"{path}/restore")
                done("The pack is as it was installed.")
            if confirmed("Delete", "Export it first, if you may want it back.", "delete-pack"):
                api.delete(path)
                session.go("packs")


def _about(pack: Json) -> None:
    with row():
        pack["name"] = st.text_input("Name", pack["name"], key=fresh("name"))
        pack["version"] = st.text_input("Version", pack["version"], key=fresh("version"))
    pack["description"] = st.text_area("Description", pack["description"], key=fresh("about"))
    pack["is_published"] = st.toggle("Offer it for new projects", pack["is_published"])


def _areas(pack: Json) -> None:
    groups = [pack["analysis_areas"]["base"], *pack["analysis_areas"]["categories"].values()]
    areas = [area for group in groups for area in group]
    names = {str(place): area["name"] for place, area in enumerate(areas)} | {"": "Add an area"}
    if place := choose("Area", names, width=340, key="pack-area"):
        areas[int(place)].update(editor.area_fields(areas[int(place)], f"area-{place}", True))
    else:
        area = editor.area_fields(editor.NEW_AREA, "new-area", True)
        area_id = editor.new_id(area["name"], [each["id"] for each in areas])
        groups[0].append(area | {"id": area_id, "priority": len(areas) + 1})


def _prompts(pack: Json) -> None:
    prompts, name = pack["prompts"]["base"], choose("Prompt", editor.PROMPTS, width=340)
    prompts[name] = editor.markdown_field(prompts[name], name, True)


def _playbook(pack: Json) -> None:
    if not (plays := {play["id"]: play for play in pack["playbook"]}):
        st.caption("This pack has no plays of its own.")
        return
    key = choose("Play", {key: label(key) for key in plays}, width=340)
    play = plays[key]
    play["title"] = st.text_input("Title", play["title"], key=fresh(f"title-{key}"))
    play["why"] = st.text_area("Why", play["why"], key=fresh(f"why-{key}"))
    steps = st.text_area("Steps, one a line", "\n".join(play["actions"]), key=fresh(f"steps-{key}"))
    play["actions"] = lines(steps)
