"""Forms drawn from a provider's metadata, and from a pack's profile schema."""

import streamlit as st

from decisionbox_ui import api
from decisionbox_ui.api import Json
from decisionbox_ui.notices import fresh, reported
from decisionbox_ui.parts.layout import choose, lines, row
from decisionbox_ui.wording import label, plain


def pack_fields(key: str) -> tuple[str, str]:
    """Gives a domain and one of its categories."""
    domains = {each["id"]: each for each in api.get("/domains")}
    if not domains:
        return "", ""
    with row():
        names = {slug: each["name"] for slug, each in domains.items()}
        domain = choose("Kind of business", names, "general", key=f"{key}-domain")
        kinds = {each["id"]: each["name"] for each in domains[domain]["categories"]}
        if len(kinds) == 1:
            return domain, next(iter(kinds))
        return domain, choose("More exactly", kinds, key=f"{key}-{domain}-category")


def warehouse_fields(saved: Json) -> Json:
    providers = {each["id"]: each for each in api.get("/providers/warehouse")}
    names = {key: each["name"] for key, each in providers.items()}
    provider = choose("Warehouse", names, saved.get("provider", "postgres"), key="warehouse")
    known = {}
    if provider == saved.get("provider"):
        beside = {key: saved[key] for key in ("project_id", "location") if key in saved}
        known = {**saved["config"], **beside, "dataset": ", ".join(saved["datasets"])}
    config = _provider_fields(providers[provider], known, f"warehouse-{provider}")
    with st.expander("Limit it to one tenant", expanded="filter_field" in saved):
        with row():
            field = st.text_input("Tenant column", saved.get("filter_field", ""))
            value = st.text_input("Tenant value", saved.get("filter_value", ""))
        shared = st.text_area(
            "Shared tables, one a line",
            "\n".join(saved.get("shared_tables", [])),
            help="A table without the tenant column is hidden unless it is listed here.",
        )
    tenant = {"filter_field": field, "filter_value": value, "shared_tables": lines(shared)}
    return {"provider": provider, "config": config, **tenant}


def model_fields(slot: str, saved: Json, none: str | None = None) -> Json | None:
    """`slot` is llm, blurb_llm or embedding. `none` names the choice of no model."""
    kind = "embedding" if slot == "embedding" else "llm"
    providers = {each["id"]: each for each in api.get(f"/providers/{kind}")}
    names = ({"": none} if none else {}) | {key: each["name"] for key, each in providers.items()}
    provider = choose("Provider", names, saved.get("provider"), key=f"{slot}-provider")
    if not provider:
        return None
    meta, key = providers[provider], f"{slot}-{provider}"
    same = provider == saved.get("provider")
    model_place = row(vertical_alignment="bottom")
    config = _provider_fields(meta, saved["config"] if same else {}, key)
    with model_place:
        usual = next((f["default"] for f in meta["config_fields"] if f["key"] == "model"), "")
        current = (same and saved["model"]) or usual
        choice_place = st.container()
        if st.button("List its models", key=f"{key}-list"):
            with reported():
                live = api.post(f"/providers/{kind}/{provider}/models/live", {"config": config})
                st.session_state[f"{key}-live"] = live
    live = st.session_state.get(f"{key}-live", meta)
    if problem := live.get("live_error"):
        st.warning(plain(problem))
    ids = list(dict.fromkeys(filter(None, [current, *(m["id"] for m in live.get("models", []))])))
    model = choice_place.selectbox(
        "Model", ids, accept_new_options=True, placeholder="Type its name", key=f"{key}-model"
    )
    return {"provider": provider, "model": model, "config": config}


def _provider_fields(meta: Json, saved: Json, key: str) -> Json:
    fields = [each for each in meta["config_fields"] if each["key"] != "model"]
    # What has a default is shown too: a wrong port or region is the usual cause of a failure.
    usual = [f for f in fields if f["required"] or f["default"] or f["key"] == "dataset"]
    usual.sort(key=lambda each: each["key"] == "dataset")
    # A setting that the form does not know, such as a plugin's, is kept.
    config = dict(saved)
    if usual:
        with st.grid(2, min_column_width=240):
            config |= {each["key"]: _field(each, saved, key) for each in usual}
    if methods := {each["id"]: each for each in meta.get("auth_methods", [])}:
        names = {name: each["name"] for name, each in methods.items()}
        method = next(iter(methods))
        if len(methods) > 1:
            method = choose("Sign in with", names, saved.get("auth_method"), key=f"{key}-auth")
        config |= {each["key"]: "" for other in methods.values() for each in other["fields"]}
        config |= {each["key"]: _field(each, saved, key) for each in methods[method]["fields"]}
        config["auth_method"] = method
    if rest := [each for each in fields if each not in usual]:
        with st.expander("More settings"), st.grid(2, min_column_width=240):
            config |= {each["key"]: _field(each, saved, key) for each in rest}
    return {name: value for name, value in config.items() if value}


def _field(field: Json, saved: Json, prefix: str) -> str:
    name = plain(field["label"])
    value = str(saved.get(field["key"], field["default"]))
    options: Json = {"key": f"{prefix}-{field['key']}", "help": plain(field["description"]) or None}
    if field["type"] == "credential":
        options["key"] = fresh(options["key"])
        hint = "Empty keeps what is saved" if saved else None
        return secret_input(name, placeholder=hint, **options)
    if field["type"] == "boolean":
        return str(st.checkbox(name, value == "true", **options)).lower()
    if listed := field.get("options"):
        names = {value: value or "Not set"} | {each["value"]: each["label"] for each in listed}
        return choose(
            name, names, value, accept_new_options=bool(field.get("free_text")), **options
        )
    typed: str = st.text_input(name, value, placeholder=field["placeholder"], **options)
    return typed.strip()


def secret_input(
    name: str, key: str, placeholder: str | None = None, help: str | None = None
) -> str:
    """A password box drops line breaks, so a key of several lines comes as its file."""
    with row(vertical_alignment="bottom"):
        typed = st.text_input(
            name, type="password", key=key, placeholder=placeholder, help=help, autocomplete="off"
        )
        with st.popover("From a file"):
            file = st.file_uploader("A key file", key=f"{key}-file", max_upload_size=1)
    if file:
        st.caption(f"Taken from {plain(file.name)}")
    return file.getvalue().decode("utf-8-sig", "replace").strip() if file else typed


def profile_fields(schema: Json, saved: Json, prefix: str = "profile") -> Json:
    """What the schema does not name, or names in a shape that has no widget, is kept as it is."""
    profile = dict(saved)
    grid = st.grid(2, min_column_width=260)
    for name, field in schema.get("properties", {}).items():
        key, title = f"{prefix}-{name}", plain(field.get("title") or label(name))
        if field.get("type") == "object":
            st.markdown(f"**{title}**")
            inner = saved.get(name)
            profile[name] = profile_fields(field, inner if isinstance(inner, dict) else {}, key)
        else:
            with grid:
                profile[name] = _profile_field(field, title, saved.get(name), key)
    return {name: value for name, value in profile.items() if value not in (None, "", [], {})}


def _profile_field(field: Json, title: str, value: object, key: str) -> object:
    kind, items = field.get("type", "string"), field.get("items", {})
    options: Json = {"key": key, "help": plain(field.get("description", "")) or None}
    if "enum" in field or kind == "boolean":
        choices = field.get("enum", [True, False])
        index = choices.index(value) if value in choices else None
        return st.selectbox(title, choices, index, _choice_name, placeholder="Not set", **options)
    if kind in ("integer", "number") and isinstance(value, int | float | None):
        limits = {"min_value": field.get("minimum"), "max_value": field.get("maximum")}
        numbers = limits | {"value": value, "step": 1}
        options |= {name: _as(kind, each) for name, each in numbers.items()}
        return st.number_input(title, **options)
    if kind == "string" and isinstance(value, str | None):
        return st.text_input(title, value or "", **options).strip()
    if (
        kind == "array"
        and items.get("type", "string") == "string"
        and isinstance(value, list | None)
    ):
        text = "\n".join(map(str, value or []))
        return lines(st.text_area(title, text, placeholder="One a line", **options))
    if kind == "array" and "properties" in items and isinstance(value, list | None):
        with st.container():
            st.caption(title)
            blank = dict.fromkeys(items["properties"], "")
            rows = st.data_editor(
                [blank | each for each in value or [{}]], num_rows="dynamic", key=key
            )
        return [each for each in rows if any(each.values())]
    return value


def _choice_name(choice: object) -> str:
    return ("Yes" if choice else "No") if isinstance(choice, bool) else label(str(choice))


def _as(kind: str, value: float | None) -> float | None:
    """Streamlit wants a number's limits, value and step to be of one type."""
    return None if value is None else int(value) if kind == "integer" else float(value)
