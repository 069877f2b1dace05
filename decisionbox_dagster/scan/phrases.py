"""Figures, dates and conditions, as people read them."""

import math
from datetime import date, timedelta

from decisionbox_dagster.model.claim import Claim, Condition, Measure, Scalar
from decisionbox_dagster.scan import words
from decisionbox_dagster.sql.claims.periods import Span
from decisionbox_dagster.sql.claims.reach import ANY_ROW

_OPS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least"}


def number(value: float) -> str:
    """About three significant digits."""
    size = abs(value)
    if size >= 1e15:
        return f"{value:.2e}"
    if size >= 1e6:
        unit, name = (1e9, "billion") if size >= 1e9 else (1e6, "million")
        return f"{value / unit:,.2f} {name}"
    if size >= 100 or value == round(value):
        return f"{value:,.0f}"
    return f"{value:.{min(2 - math.floor(math.log10(size)), 8)}f}"


def percent(share: float) -> str:
    small = min(abs(share), abs(1 - share))
    return f"{share:.{1 if small >= 0.005 or not small else 2 if small >= 0.0005 else 3}%}"


def count(n: int, things: str) -> str:
    return f"{n:,} {words.one_of(things) if n == 1 else things}"


def time_unit(days: float) -> tuple[float, str]:
    """The unit that suits a duration, and how many of it make a day."""
    for least, per_day, name in ((2, 1, "days"), (1 / 12, 24, "hours"), (1 / 720, 1440, "minutes")):
        if abs(days) >= least:
            return per_day, name
    return 86_400, "seconds"


def figure(value: float, measure: Measure, like: float | None = None) -> str:
    """A duration is given in the unit that suits `like`, so that two can be compared."""
    if measure.agg == "rate" or measure.unit == "share":
        return percent(value)
    if measure.unit == "days":
        per_day, unit = time_unit(value if like is None else like)
        return f"{number(value * per_day)} {unit}"
    return number(value)


def signed(value: float) -> str:
    return f"{'−' if value < 0 else '+'}{number(abs(value))}"


def growth(value: float, baseline: float) -> str:
    if baseline <= 0:
        return signed(value - baseline)
    return f"{value / baseline - 1:+.1%}".replace("-", "−")


def gap(value: float, baseline: float, duration: bool = False) -> str:
    """Completes "is …"."""
    high, higher, lower = ("long", "longer", "shorter") if duration else ("high", "higher", "lower")
    if value <= 0 or baseline <= 0:
        return higher if value > baseline else lower
    if (factor := value / baseline) >= 1.95:
        return f"{factor:,.{0 if factor >= 10 else 1}f} times as {high}"
    apart = min(abs(factor - 1), 0.99)
    return f"{apart:.{int(apart < 0.05)}%} {higher if factor > 1 else lower}"


def move(value: float, baseline: float, up: str = "rose", down: str = "fell") -> str:
    if value == 0 < baseline:
        return f"{down} to nothing"
    if baseline == 0 < value:
        return f"{up} from nothing"
    if value < 0 or baseline <= 0:
        return up if value > baseline else down
    if (factor := value / baseline) >= 1.95:
        return f"{up} {factor:,.{0 if factor >= 10 else 1}f}-fold"
    return f"{up if factor > 1 else down} {min(abs(factor - 1), 0.99):.0%}"


def day(when: date | str) -> str:
    when = date.fromisoformat(when[:10]) if isinstance(when, str) else when
    return f"{when.day} {when:%B %Y}"


def during(span: Span) -> str:
    first, last = span[0], span[1] - timedelta(days=1)
    if first == last:
        return f"on {day(first)}"
    start = (
        day(first)
        .removesuffix(f" {last.year}")
        .removesuffix(f" {last:%B}" if first.year == last.year else "")
    )
    return f"from {start} to {day(last)}"


def column(ref: str, claim: Claim) -> str:
    """Its name without its table, unless the name says too little alone."""
    tables = [claim.events or claim.table, *(join.alias or join.table for join in claim.joins)]
    names = [name for table in tables for name in (table, table.partition(".")[2]) if name]
    table = max((name for name in names if ref.startswith(f"{name}.")), key=len, default=None)
    table, name = (table, ref[len(table) + 1 :]) if table else ("", ref.partition(".")[2] or ref)
    if name == ANY_ROW.name:
        return f"having a row in {table}"
    joined = table and table not in names[:2]
    if joined and name.lower() in ("name", "type", "status", "kind", "group", "title", "code"):
        return f"{words.one_of(words.readable(table))} {words.readable(name)}"
    return words.readable(name)


def value(item: Scalar | None) -> str:
    if isinstance(item, bool):
        return "true" if item else "false"
    return "missing" if item is None else f"“{item}”" if isinstance(item, str) else str(item)


def condition(pick: Condition, claim: Claim) -> str:
    if pick.column.endswith(f".{ANY_ROW.name}"):
        has_row = bool(pick.value) == (pick.op != "!=")
        return f"there is {'a' if has_row else 'no'} row in {pick.column.rpartition('.')[0]}"
    values = [
        value(item) for item in (pick.value if isinstance(pick.value, list) else [pick.value])
    ]
    listed = " or ".join(filter(None, [", ".join(values[:-1]), *values[-1:]]))
    if isinstance(pick.value, list) and values[2:] and (order := words.in_order(pick.value)):
        listed = f"from {values[order[0]]} to {values[order[-1]]}"
    verb = "is not" if pick.op == "!=" else f"is {_OPS[pick.op]}" if pick.op in _OPS else "is"
    return f"{column(pick.column, claim)} {verb} {listed}"


def conditions(picks: list[Condition], claim: Claim) -> str:
    return " and ".join(condition(pick, claim) for pick in picks)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
