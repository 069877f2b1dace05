"""What holds for the whole installation: API keys and prices."""

import streamlit as st

from decisionbox_ui import api, session
from decisionbox_ui.api import Json
from decisionbox_ui.notices import done, fresh, reported
from decisionbox_ui.parts.layout import card, choose, confirmed, empty, heading, row, tabs
from decisionbox_ui.wording import day, dotted, plain

ROLES = {
    "viewer": "Viewer: reads and asks",
    "member": "Member: also runs, rates and edits",
    "admin": "Admin: also connects and deletes",
}


def show_keys() -> None:
    if not st.session_state.auth["enabled"]:
        st.info("Sign-in is off, so everyone here is an admin. `AUTH_ENABLED=true` turns it on.")
    if new := st.session_state.pop("new_key", None):
        st.success("Copy the key now. It is not shown again.")
        st.code(new, language=None)
    for key in api.get("/api-keys"):
        with card(key["id"]), reported(), row():
            st.markdown(f"**{plain(key['name'])}**")
            st.caption(dotted(key["role"], f"{key['prefix']}…", day(key["created_at"])))
            if "revoked_at" in key:
                st.badge("Revoked", color="gray")
            elif confirmed("Revoke", "Whoever holds it is shut out.", f"revoke-{key['id']}"):
                api.delete(f"/api-keys/{key['id']}")
                done("The key is revoked.")
    with card("new-key"), st.form(fresh("key"), border=False):
        st.subheader("Make a key", anchor=False)
        with row():
            asked = {"name": st.text_input("Who or what it is for"), "role": choose("Role", ROLES)}
        if st.form_submit_button("Make the key", type="primary"):
            with reported():
                st.session_state.new_key = api.post("/api-keys", asked)["key"]
                done("The key is made.")


def save_prices(prices: Json) -> None:
    with reported():
        api.put("/pricing", prices)
        done("The prices are saved.")


def provider_names(kind: str) -> dict[str, str]:
    return {each["id"]: each["name"] for each in api.get(f"/providers/{kind}")}


def show_model_prices(prices: Json) -> None:
    st.subheader("Models", anchor=False)
    with row():
        provider = choose("Provider", provider_names("llm"))
        models = prices["llm"].setdefault(provider, {})
        model = st.selectbox(
            "Model", list(models), accept_new_options=True, placeholder="Type its name"
        )
    with row(vertical_alignment="bottom"):
        price = {
            f"{side}_per_million": st.number_input(
                f"USD for a million {side} tokens",
                0.0,
                value=float(models.get(model, {}).get(f"{side}_per_million", 0)),
                format="%.4f",
                key=fresh(f"{provider}-{model}-{side}"),
            )
            for side in ("input", "output")
        }
        saving = st.button("Save", "save-model", type="primary", disabled=not model)
    if saving:
        models[model] = price
        save_prices(prices)


def show_warehouse_prices(prices: Json) -> None:
    names = provider_names("warehouse")
    charged = {
        k: p for k, p in prices["warehouse"].items() if p["cost_model"] == "per_byte_scanned"
    }
    st.subheader("Warehouses that charge for bytes", anchor=False)
    with row(vertical_alignment="bottom"):
        for key, price in charged.items():
            price["cost_per_tb_scanned_usd"] = st.number_input(
                plain(f"{names.get(key, key)}: USD for a terabyte"),
                0.0,
                value=float(price["cost_per_tb_scanned_usd"]),
                key=fresh(f"terabyte-{key}"),
            )
        saving = st.button("Save", "save-warehouse", type="primary")
    if saving:
        save_prices(prices)


def show_pricing() -> None:
    st.caption("Estimates, costs and caps use these prices.")
    with card("model-prices"):
        show_model_prices(api.get("/pricing"))
    with card("warehouse-prices"):
        show_warehouse_prices(api.get("/pricing"))
    own = api.get("/pricing", overrides=True)
    if changed := [
        *(model for models in own["llm"].values() for model in models),
        *own["warehouse"],
    ]:
        st.caption(f"Your own prices: {dotted(*changed)}")
        if st.button("Go back to the listed prices"):
            save_prices({})


heading("Administration", "For the whole installation.")
if session.may("admin"):
    tabs({"API keys": show_keys, "Pricing": show_pricing})
else:
    empty("This page is for admins", "Ask one for the key or the price that you need.")
