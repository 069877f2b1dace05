"""Who is reading, and which project. The selection lives in the URL, so a link can be shared."""

import re
from typing import Any, NoReturn

import streamlit as st

from decisionbox_ui import api
from decisionbox_ui.api import ApiError, Json

MAX_PROJECTS = 1000
_ROLES = ("viewer", "member", "admin")


def may(role: str) -> bool:
    return any(held in _ROLES[_ROLES.index(role) :] for held in st.session_state.me["roles"])


def wanted(name: str) -> str | None:
    """An id from the URL. It goes into a path of the API, so it is nothing but an id."""
    value = st.query_params.get(name)
    if value and not re.fullmatch(r"[\w-]{1,100}", value):
        raise ApiError(404, "This link is not valid.")
    return value or None


def choose_project(projects: list[Json]) -> None:
    """The URL's, or else the one last shown, or else the newest."""
    known = {each["id"]: each for each in projects}
    last = st.session_state.get("project") or {}
    if named := wanted("project"):
        st.session_state.project = known.get(named) or api.get(f"/projects/{named}")
    else:
        st.session_state.project = known.get(last.get("id"), projects[0] if projects else None)


def has_project() -> bool:
    return bool(st.session_state.get("project"))


def project() -> Json:
    """For the pages of a project. Without one, the reader is led to make one."""
    if not has_project():
        st.switch_page("views/start.py")
    chosen: Json = st.session_state.project
    if st.query_params.get("project") != chosen["id"]:
        st.query_params["project"] = chosen["id"]
    return chosen


def project_path() -> str:
    return f"/projects/{st.session_state.project['id']}"


def discovery() -> Json | None:
    """The URL's, or else the latest; without its findings and actions."""
    if named := wanted("discovery"):
        return own(api.get(f"/discoveries/{named}", brief=True))
    return next(iter(api.get(f"{project_path()}/discoveries", brief=True, limit=1)), None)


def own(record: Json) -> Json:
    """Keeps one project's run or discovery from being shown under another's name."""
    if record["project_id"] != st.session_state.project["id"]:
        raise ApiError(404, "This link is to another project.")
    return record


def link(page: str, label: str, *, icon: str | None = None, **params: Any) -> None:
    """`label` is Markdown."""
    st.page_link(f"views/{page}.py", label=label, icon=icon, query_params=_query(params))


def go(page: str, **params: Any) -> NoReturn:
    st.switch_page(f"views/{page}.py", query_params=_query(params))


def _query(params: Json) -> dict[str, str]:
    here = {"project": st.session_state.project["id"]} if has_project() else {}
    return {name: str(value) for name, value in (here | params).items() if value}
