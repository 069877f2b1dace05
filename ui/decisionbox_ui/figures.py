"""A finding's figures in their unit, and its listing as a file."""

import csv
import io

from decisionbox_ui.api import Json
from decisionbox_ui.wording import number, percent

# The least number of days for each unit, and how many of it make a day.
_TIME_UNITS = (
    (2, 1, "days"),
    (1 / 12, 24, "hours"),
    (1 / 720, 1440, "minutes"),
    (0, 86_400, "seconds"),
)
_BASELINES = {"review": "The period before", "watchlist": "By chance", "experiment": "The control"}


def figure(value: float, finding: Json) -> str:
    """Every duration of a finding is in the unit that suits its own value."""
    if is_share(finding["claim"]):
        return percent(value)
    if finding["claim"]["measure"]["unit"] == "days":
        per_day, unit = time_unit(finding)
        return f"{number(value * per_day)} {unit}"
    # A review totals its whole period.
    daily = _is_total(finding["claim"]) and _analysis(finding["claim"]) != "review"
    return number(value) + " a day" * daily


def time_unit(finding: Json) -> tuple[int, str]:
    days = abs(finding["evidence"]["value"])
    return next((per_day, unit) for least, per_day, unit in _TIME_UNITS if days >= least)


def is_share(claim: Json) -> bool:
    measure = claim["measure"]
    return _is_share_of_total(claim) or measure["agg"] == "rate" or measure["unit"] == "share"


def measure_name(claim: Json) -> str:
    if _analysis(claim) == "watchlist":
        return f"share of {claim['noun']}"
    name: str = claim["measure"]["label"] or "value"
    return f"share of {name}" if _is_share_of_total(claim) else name


def baseline_name(claim: Json) -> str:
    if analysis := _analysis(claim):
        return _BASELINES.get(analysis, "Compared with")
    if claim["kind"] in ("quality", "funnel"):
        return "Compared with"
    if _over_time(claim):
        return "Usually" if claim["kind"] == "spike" else "Before"
    return "An even share" if _is_share_of_total(claim) else "The rest"


def listing_csv(listing: Json) -> bytes:
    out = io.StringIO()
    # Quoted, so that a spreadsheet that splits on semicolons cannot start a cell inside a text.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_inert, row) for row in [listing["columns"], *listing["rows"]])
    # Without the byte order mark, Excel garbles accents.
    return out.getvalue().encode("utf-8-sig")


def _inert(cell: object) -> object:
    formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if formula else cell


def _analysis(claim: Json) -> str | None:
    return (claim.get("analysis") or {}).get("type")


def _is_total(claim: Json) -> bool:
    return claim["measure"]["agg"] in ("sum", "count", "distinct")


def _over_time(claim: Json) -> bool:
    return claim["window"] is not None and claim["kind"] not in ("segment", "concentration")


def _is_share_of_total(claim: Json) -> bool:
    return claim["top"] is not None or (_is_total(claim) and not _over_time(claim))
