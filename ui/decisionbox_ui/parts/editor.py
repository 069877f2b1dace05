"""Edits prompts and areas, for a project and for a pack."""

import re

import streamlit as st

from decisionbox_ui.api import Json
from decisionbox_ui.notices import fresh
from decisionbox_ui.parts.layout import row
from decisionbox_ui.wording import plain

PROMPTS = {
    "base_context": "Background",
    "exploration": "Exploration",
    "recommendations": "Recommendations",
}
NEW_AREA = {"name": "", "description": "", "keywords": [], "prompt": "{{QUERY_RESULTS}}"}


def markdown_field(text: str, key: str, editable: bool) -> str:
    write, preview = st.tabs(["Write", "Preview"])
    edited = write.text_area(
        "Prompt",
        text,
        height=340,
        key=fresh(key),
        disabled=not editable,
        label_visibility="collapsed",
    )
    preview.markdown(previewed(edited))
    return edited


def previewed(markdown: str) -> str:
    """Keeps headings, lists and bold. A pack may come from anyone, so all else stays text."""
    shown = []
    for line in markdown.splitlines():
        lead, rest = re.findall(r"^(\s*(?:#+ |[-*] |\d+\. )?)(.*)", line)[0]
        shown.append(lead + re.sub(r"\\\*\\\*(.+?)\\\*\\\*", r"**\1**", plain(rest)))
    return "\n".join(shown)


def area_fields(area: Json, key: str, editable: bool) -> Json:
    def text(title: str, value: str) -> str:
        return st.text_input(title, value, key=fresh(f"{key}-{title}"), disabled=not editable)

    with row():
        name = text("Name", area["name"]).strip()
        keywords = text("Keywords, with commas between", ", ".join(area["keywords"]))
    return area | {
        "name": name,
        "keywords": [word.strip() for word in keywords.split(",") if word.strip()],
        "description": text("Description", area["description"]),
        "prompt": markdown_field(area["prompt"], f"{key}-prompt", editable),
    }


def new_id(name: str, taken: list[str], joint: str = "_") -> str:
    stem = joint.join(re.findall(r"[a-z0-9]+", name.lower())) or "own"
    ids = (stem if number == 1 else f"{stem}{joint}{number}" for number in range(1, len(taken) + 2))
    return next(each for each in ids if each not in taken)
