"""What stands behind a finding: its figures, its check, its SQL and its course."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from decisionbox_ui import figures
from decisionbox_ui.api import Json
from decisionbox_ui.parts.findings import draw
from decisionbox_ui.parts.layout import card, row, sql
from decisionbox_ui.wording import day, label, moment, plain, sentence

_FOUND_BY = {"scan": "The statistical scan found it.", "agent": "The language model proposed it."}
# As in the findings' own charts.
_ACCENT, _MUTED = "#d9480f", "#8fa3b5"
# A run's number keeps two of one minute apart, and is not shown.
_RUN_LABELS = {"labelExpr": "split(datum.value, ': ')[1]", "labelLimit": 200}


def show_figures(finding: Json) -> None:
    claim, evidence = finding["claim"], finding["evidence"]
    with st.grid(3, min_column_width=150):
        with st.container(gap=None):
            name = sentence(figures.measure_name(claim))
            st.metric(plain(name), figures.figure(evidence["value"], finding))
            if interval := evidence["interval"]:
                low, high = (figures.figure(each, finding) for each in interval)
                st.caption(f"95% interval: {low} to {high}")
        if evidence["baseline"] is not None:
            st.metric(figures.baseline_name(claim), figures.figure(evidence["baseline"], finding))
        st.metric(plain(sentence(claim["noun"] or "rows")), f"{evidence['n']:,}")


def show_caveats(finding: Json) -> None:
    evidence = finding["evidence"]
    caveats = list(evidence["caveats"])
    if columns := evidence["explained_by"]:
        caveats.append(f"The gap may be explained by {', '.join(columns)}.")
    if caveats:
        listed = "\n".join(f"- {plain(caveat)}" for caveat in caveats)
        st.info(listed, title="Keep in mind", icon=":material/info:")


def show_sql(finding: Json) -> None:
    evidence = finding.get("evidence", {})
    if statement := evidence.get("sql") or finding.get("validation", {}).get("query"):
        with st.expander("The SQL behind these figures", icon=":material/code:"):
            st.caption("It runs as it stands in your warehouse.")
            sql(statement)
            if more := evidence.get("more_sql"):
                st.caption("For the further figures in the description")
                for each in more:
                    sql(each)


def show_listing(listing: Json, claim: Json) -> None:
    noun = claim["noun"] or "rows"
    with row(vertical_alignment="bottom"):
        st.header(plain(f"The {noun}"), anchor=False)
        st.download_button(
            "Download as CSV",
            figures.listing_csv(listing),
            "listing.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
    # A key is text, so that it gets no separators.
    table = {sentence(noun): [str(cells[0]) for cells in listing["rows"]]}
    for place, name in enumerate(listing["columns"][1:], 1):
        table[label(name)] = [cells[place] for cells in listing["rows"]]
    st.dataframe(
        table,
        column_config={name: _column(cells) for name, cells in table.items()},
        height=280 if len(listing["rows"]) > 7 else "auto",
    )
    if listing["truncated"]:
        st.caption(
            f"The first {len(listing['rows']):,}, in the file too. The SQL returns them all."
        )
    with st.expander("The SQL behind this list", icon=":material/code:"):
        sql(listing["sql"])


def _column(cells: Sequence[object]) -> Any:
    numbers = [cell for cell in cells if isinstance(cell, int | float)]
    if not numbers:
        return st.column_config.TextColumn()
    whole = all(each == round(each) for each in numbers)
    return st.column_config.NumberColumn(format="%,d" if whole else "%,.2f")


def show_check(finding: Json) -> None:
    check = finding.get("validation", {})
    account = [_FOUND_BY[finding["found_by"]], check.get("reasoning", "It was not checked.")]
    if check.get("status") == "adjusted":
        account.append("A figure in its first draft was off. Those shown are the warehouse's.")
    if "unseen_rows" in check:
        account.append(
            "The check took in rows that the search never saw."
            if check["unseen_rows"]
            else "The check used the same rows as the search."
        )
    st.header("How it was checked", anchor=False)
    st.markdown("\n".join(f"- {plain(line)}" for line in account))


def show_trend(finding: Json) -> None:
    if not (history := finding.get("history")):
        return
    st.header("Across runs", anchor=False)
    since = f" First seen on {day(history['first_seen'])}."
    st.text(history["text"] + since * (history["status"] != "new"))
    readings = [each for each in history["runs"] if "value" in each]
    if len(readings) > 1 and finding.get("claim") and finding.get("evidence"):
        with card("trend"):
            draw(_trend(finding, readings), 260, "its figure in each run")


def _trend(finding: Json, readings: list[Json]) -> Json:
    claim = finding["claim"]
    share, title, scale = figures.is_share(claim), sentence(figures.measure_name(claim)), 1
    if not share and claim["measure"]["unit"] == "days":
        scale, unit = figures.time_unit(finding)
        title += f" ({unit})"
    series = {"value": title, "baseline": figures.baseline_name(claim)}
    values = [
        {"run": f"{place}: {moment(each['date'])}", "figure": each[side] * scale, "series": name}
        for place, each in enumerate(readings, 1)
        for side, name in series.items()
        if side in each
    ]
    axis = {"title": None, "format": ".1~%" if share else ",.4~r", "tickCount": 4}
    return {
        "data": {"values": values},
        "mark": {"type": "line", "point": True, "tooltip": True},
        "encoding": {
            "x": {
                "field": "run",
                "sort": None,
                "axis": {"title": None, "labelAngle": 0, "labelOverlap": True, **_RUN_LABELS},
            },
            "y": {"field": "figure", "type": "quantitative", "axis": axis},
            "color": {
                "field": "series",
                "scale": {"domain": list(series.values()), "range": [_ACCENT, _MUTED]},
                "legend": {"title": None, "orient": "top", "labelLimit": 320},
            },
        },
    }
