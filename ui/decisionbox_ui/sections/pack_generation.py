"""Has a pack written for the project's own data, and accepts it."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import done, fresh, reported
from decisionbox_ui.parts.editor import new_id
from decisionbox_ui.parts.layout import card, choose, row
from decisionbox_ui.parts.runs import POLL_SECONDS
from decisionbox_ui.wording import plain

_SECTIONS = {
    "analysis_areas": "Areas",
    "outcomes": "Outcomes",
    "playbook": "Playbook",
    "metadata": "Name and description",
    "categories": "Categories",
    "profile_schema": "Profile form",
    "base_context": "Background prompt",
    "exploration": "Exploration prompt",
    "recommendations": "Recommendations prompt",
}


def show_generation() -> None:
    project, path = session.project(), f"{session.project_path()}/pack-generate"
    with card("generation"), reported():
        if project.get("state") == "pack_generation":
            _wait()
        elif project.get("state") == "pack_generation_done":
            _review(project, path)
        else:
            _request(project, path)


def _request(project: Json, path: str) -> None:
    st.subheader(plain(f"A pack for {project['name']}"), anchor=False)
    st.caption(
        "It is drafted from the tables and the knowledge sources, by the project's model if it has"
        " one. The project runs again once you accept or discard it."
    )
    pending = project.get("state") == "pack_generation_pending"
    if pending and (error := project.get("pack_gen_last_error")):
        st.error(plain(error), title="The last try failed")
    asked = project["generate_pack"] if pending else {}
    name = st.text_input("Name of the pack", asked.get("pack_name", ""), max_chars=80)
    description = st.text_area("What the business does", asked.get("description", ""))
    with row():
        if st.button("Write the pack", type="primary"):
            slug = new_id(name, [pack["slug"] for pack in api.get("/domain-packs")], "-")
            api.put(path, {"pack_name": name, "pack_slug": slug, "description": description})
            api.post(path)
            done("The pack is being written.")
        if pending:
            _discarding(path)


@st.fragment(run_every=POLL_SECONDS)
def _wait() -> None:
    with reported():
        if api.get(session.project_path()).get("state") != "pack_generation":
            st.rerun()
        st.info("The pack is being written. It appears here when it is ready.")


def _review(project: Json, path: str) -> None:
    pack = api.get(f"/domain-packs/{project['generate_pack']['pack_slug']}")
    st.subheader(plain(pack["name"]), anchor=False)
    st.text(pack["description"])
    areas = pack["analysis_areas"]["base"]
    st.markdown("\n".join(f"- **{plain(a['name'])}**: {plain(a['description'])}" for a in areas))
    with row():
        if st.button("Accept the pack", type="primary"):
            api.put(session.project_path(), {"state": "ready"})
            done("The project now uses the pack.")
        _discarding(path)
        if session.may("admin"):
            session.link("packs", "Edit it", icon=":material/edit:", pack=pack["slug"])
    if project["llm"]["provider"]:
        with st.expander("Have a part rewritten"), st.form(fresh("rewrite"), border=False):
            asked = {
                "section": choose("Part", _SECTIONS),
                "feedback": st.text_area("What should change?"),
            }
            if st.form_submit_button("Rewrite"):
                with st.spinner("Rewriting"):
                    api.post(f"{path}/regenerate", asked)
                done("That part is rewritten.")


def _discarding(path: str) -> None:
    if st.button("Discard"):
        api.delete(path)
        done("The project keeps the pack that it had.")
