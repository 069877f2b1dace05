"""Tables with their columns' roles and joins, and what is left out."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import done, fresh, reported
from decisionbox_ui.parts.layout import card, choose, empty, row
from decisionbox_ui.wording import counted, dotted, plain

ROLES = ("key", "reference", "time", "category", "flag", "amount", "text", "personal", "ignored")
_SAMPLED = "Of a large table, these figures and values are a sample's."


def save_focus(**changes: object) -> None:
    """The focus is replaced whole, so it is read again first."""
    with reported():
        path = f"{session.project_path()}/focus"
        api.put(path, api.get(path) | changes)
        done("Saved. It holds from the next run.")


def table_name(table: Json) -> str:
    return f"{table['dataset']}.{table['name']}"


def column_names(schema: Json, *roles: str) -> list[str]:
    return [
        f"{table_name(table)}.{column['name']}"
        for table in schema["tables"]
        for column in table["columns"]
        if column["role"] in (roles or ROLES)
    ]


def show_tables(schema: Json) -> None:
    tables = {table_name(table): table for table in schema["tables"]}
    if not tables:
        empty("No tables yet", "They appear here once they are read. A run reads them too.")
        return
    with row():
        name = choose(
            "Table",
            {name: name for name in tables},
            label_visibility="collapsed",
            width=340,
            key="table",
        )
        table = tables[name]
        size = "rows" in table and counted(table["rows"], "row")
        st.caption(dotted(size, counted(len(table["columns"]), "column"), table["description"]))
    st.dataframe(
        [_described(table, column) for column in table["columns"]],
        column_config={
            "Joins to": st.column_config.TextColumn(width=220),
            "Missing": st.column_config.NumberColumn(format="percent"),
            "Distinct": st.column_config.NumberColumn(format="localized", help=_SAMPLED),
        },
        height="content" if len(table["columns"]) < 25 else 600,
    )
    if session.may("member"):
        with card("correct"):
            _show_correction(schema, table)
    _show_corrections(schema["focus"])


def _described(table: Json, column: Json) -> Json:
    ids = column["role"] in ("key", "reference")
    values = "" if ids else ", ".join(map(str, column["common"][:4]))
    if column["role"] in ("amount", "time") and "low" in column and "high" in column:
        values = f"{column['low']} to {column['high']}"
    return {
        "Column": column["name"],
        "Role": column["role"],
        "Joins to": _join_of(table, column["name"]) or "",
        "Missing": column["null_share"],
        "Distinct": column["distinct"],
        "Values": values,
    }


def _join_of(table: Json, column: str) -> str | None:
    links = (each for each in table["links"] if each["column"] == column)
    return next((f"{link['table']}.{link['key']}" for link in links), None)


def _show_correction(schema: Json, table: Json) -> None:
    st.subheader("Correct a column", anchor=False)
    columns, focus = {each["name"]: each for each in table["columns"]}, schema["focus"]
    with row(vertical_alignment="bottom"):
        name = st.selectbox("Column", list(columns))
        ref = f"{table_name(table)}.{name}"
        role_now = focus["roles"].get(ref, columns[name]["role"])
        join_now = focus["joins"].get(ref, _join_of(table, name))
        role = st.selectbox("Role", ROLES, ROLES.index(role_now), key=fresh(f"role-{ref}"))
        unique = (
            f"{table_name(other)}.{column['name']}"
            for other in schema["tables"]
            for column in other["columns"]
            if column["unique"] or column["role"] == "key"
        )
        keys = {"": "Nothing"} | {key: key for key in (*unique, join_now) if key and key != ref}
        join = choose("Joins to", keys, join_now, key=fresh(f"join-{ref}")) or None
        saving = st.button("Save", type="primary", disabled=(role, join) == (role_now, join_now))
    if saving:
        save_focus(
            roles=focus["roles"] | ({ref: role} if role != role_now else {}),
            joins=focus["joins"] | ({ref: join} if join != join_now else {}),
        )


def _show_corrections(focus: Json) -> None:
    for kind, verb in (("roles", "has the role"), ("joins", "joins to")):
        for ref, value in focus[kind].items():
            with row():
                st.markdown(f":material/edit: {plain(ref)} {verb} **{plain(value or 'nothing')}**")
                if session.may("member") and st.button("Undo", f"{kind}-{ref}", type="tertiary"):
                    save_focus(**{kind: {k: v for k, v in focus[kind].items() if k != ref}})


def show_exclusions(schema: Json) -> None:
    focus, editable = schema["focus"], session.may("member")
    known = {
        "exclude_tables": ("Tables to leave out", [table_name(each) for each in schema["tables"]]),
        "exclude_columns": ("Columns to leave out", column_names(schema)),
    }
    with card("exclusions"):
        chosen = {
            key: st.multiselect(
                title,
                list(dict.fromkeys([*focus[key], *names])),
                focus[key],
                accept_new_options=True,
                placeholder="Choose, or type a pattern such as staging_*",
                disabled=not editable,
                key=fresh(key),
            )
            for key, (title, names) in known.items()
        }
        if editable and st.button("Save", type="primary"):
            save_focus(**chosen)
    if skipped := schema["skipped"]:
        st.subheader("Tables that were not read", anchor=False)
        st.dataframe([{"Table": name, "Why": why} for name, why in skipped.items()])
