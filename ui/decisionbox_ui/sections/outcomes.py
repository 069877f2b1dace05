"""What a project cares about: columns, and measures of its own."""

import streamlit as st

from decisionbox_ui import session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import fresh
from decisionbox_ui.parts.layout import card, choose, row, sql
from decisionbox_ui.sections.tables import save_focus, table_name
from decisionbox_ui.wording import dotted, plain

_GOOD = {"up": "Higher is better", "down": "Lower is better", "": "Neither is better"}


def show_outcomes(schema: Json) -> None:
    st.caption("Findings about these rank first, and say whether a change is good or bad.")
    outcomes = schema["focus"]["outcomes"]
    for place, outcome in enumerate(outcomes):
        with card(f"outcome-{place}"), row():
            value = f" is {outcome['value']}" if "value" in outcome else ""
            st.markdown(f"**{plain(outcome['column'] + value)}**")
            st.caption(_GOOD[outcome.get("good", "")])
            _removal("outcomes", outcomes, place)
    columns = {
        f"{table_name(table)}.{column['name']}": column
        for table in schema["tables"]
        for column in table["columns"]
        if column["role"] in ("amount", "flag", "category")
    }
    if not (session.may("member") and columns):
        return
    with card("new-outcome"):
        st.subheader("Add an outcome", anchor=False)
        with row(vertical_alignment="bottom"):
            name = st.selectbox("Column", list(columns))
            new: Json = {"column": name}
            if columns[name]["role"] != "amount":
                new["value"] = st.selectbox(
                    "The value to count", columns[name]["common"], accept_new_options=True
                )
            new["good"] = choose("Direction", _GOOD) or None
            adding = st.button("Add", type="primary")
        if adding:
            same = (name, new.get("value"))
            save_focus(
                outcomes=[*(o for o in outcomes if (o["column"], o.get("value")) != same), new]
            )


def show_metrics(schema: Json) -> None:
    st.caption("In SQL: a figure or a condition for each row, AVG(…) of one, or SUM(…) / SUM(…).")
    metrics, names = schema["focus"]["metrics"], [table_name(each) for each in schema["tables"]]
    for place, metric in enumerate(metrics):
        with card(f"metric-{place}"):
            with row():
                st.markdown(f"**{plain(metric['name'])}**")
                st.caption(dotted(metric["table"], _GOOD[metric.get("good", "")]))
                _removal("metrics", metrics, place)
            sql(metric["sql"])
            if session.may("member"):
                with st.expander("Edit", type="compact", key=fresh(f"edit-{place}")):
                    if edited := _metric_form(f"metric-{place}", metric, names, "Save"):
                        save_focus(metrics=[*metrics[:place], edited, *metrics[place + 1 :]])
    if session.may("member") and names:
        with card("new-metric"):
            st.subheader("Add a measure", anchor=False)
            if new := _metric_form("new-metric", {}, names, "Add"):
                save_focus(metrics=[*metrics, new])


def _metric_form(key: str, saved: Json, tables: list[str], verb: str) -> Json | None:
    with st.form(fresh(key), border=False):
        with row():
            name = st.text_input("Name", saved.get("name", ""), 80, placeholder="Gross margin")
            known = {each: each for each in [*tables, saved.get("table")] if each}
            table = choose("Table", known, saved.get("table"))
            good = choose("Direction", _GOOD, saved.get("good", "" if saved else "up"))
        text = st.text_area(
            "SQL", saved.get("sql", ""), placeholder="SUM(price - cost) / SUM(price)"
        )
        sent = st.form_submit_button(verb, type="primary")
    return {"name": name, "table": table, "sql": text, "good": good or None} if sent else None


def _removal(field: str, items: list[Json], place: int) -> None:
    if session.may("member") and st.button("Remove", f"remove-{field}-{place}", type="tertiary"):
        save_focus(**{field: items[:place] + items[place + 1 :]})
