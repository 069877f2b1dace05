"""Each item's marked periods against its own other periods, with zero where it has no rows."""

from sqlglot import exp

from decisionbox_dagster.model.analysis import Panel
from decisionbox_dagster.model.claim import Claim, Condition, Scope
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.sql import portable
from decisionbox_dagster.sql.claims.stages import Stages, event_rows, staged
from decisionbox_dagster.sql.claims.units import TIMES, Units
from decisionbox_dagster.sql.portable import sql

BUCKETS = 97
# An item needs this share of all periods without a mark, to be compared with itself.
MIN_UNMARKED = 0.1


def _period(units: Units, ref: str) -> exp.Expr:
    profile, value = units.reach.profile(ref), units.column(ref)
    return portable.day(value) if profile and profile.type in TIMES else value


def _marked(plan: Panel, units: Units) -> exp.Select:
    """`kind` has one bit for each mark."""
    marks = {
        f"mark{bit}": sql(
            "CASE WHEN :c THEN :n ELSE 0 END",
            c=units.meets([Condition(column=mark.column, op="!=", value=mark.none)]),
            n=2**bit,
        )
        for bit, mark in enumerate(plan.marks)
    }
    keys = {f"key{i}": units.column(ref) for i, ref in enumerate(plan.keys.values())}
    return units.select(**keys, period=_period(units, plan.period[1]), **marks)


def _compared(claim: Claim, schema: Schema, dialect: str, share: float = 1.0) -> Stages:
    plan = claim.analysis
    assert isinstance(plan, Panel)
    units, amount = event_rows(claim, schema, dialect)
    listed = Units(Scope(table=plan.table), schema, dialect)
    if share < 1:
        for side, ref in zip((units, listed), next(iter(plan.keys.items())), strict=True):
            side.filters.append(portable.sampled([side.reach.column(ref)], share, dialect))
    own_keys = {f"key{i}": units.column(ref) for i, ref in enumerate(plan.keys)}
    keys, m_keys = ", ".join(own_keys), ", ".join(f"m.{key}" for key in own_keys)
    kind = " + ".join(f"MAX(m.mark{bit})" for bit in range(len(plan.marks))) or "0"

    def same_item(alias: str) -> str:
        return " AND ".join(f"{alias}.{key} = m.{key}" for key in own_keys)

    return {
        "events": units.select(**own_keys, period=_period(units, plan.period[0]), amount=amount),
        "listed": _marked(plan, listed),
        "cells": sql(
            f"SELECT {keys}, period, SUM(amount) AS amount FROM events GROUP BY {keys}, period"
        ),
        "items": sql(f"SELECT {keys}, SUM(amount) AS total FROM cells GROUP BY {keys}"),
        # A period weighs as much as all items had in it, so that a busy season is no lift.
        "calendar": sql(
            "SELECT period, SUM(amount) / NULLIF(SUM(SUM(amount)) OVER (), 0) AS weight"
            " FROM cells GROUP BY period"
        ),
        "marked": sql(
            f"SELECT {m_keys}, m.period, MAX(i.total) AS total, {kind} AS kind FROM listed AS m"
            f" JOIN items AS i ON {same_item('i')} GROUP BY {m_keys}, m.period"
        ),
        "own": sql(
            f"SELECT {m_keys}, m.kind, MAX(m.total) AS total, COUNT(*) AS periods,"
            " SUM(c.weight) AS weight, SUM(COALESCE(s.amount, 0)) AS amount"
            " FROM marked AS m JOIN calendar AS c ON c.period = m.period"
            f" LEFT JOIN cells AS s ON {same_item('s')} AND s.period = m.period"
            f" GROUP BY {m_keys}, m.kind"
        ),
        "beside": sql(
            "SELECT key0, kind, periods, weight, amount,"
            f" total - SUM(amount) OVER (PARTITION BY {keys}) AS other_amount,"
            f" 1 - SUM(weight) OVER (PARTITION BY {keys}) AS other_weight FROM own"
        ),
        "compared": sql(
            "SELECT :bucket AS bucket, kind, periods, amount,"
            " weight * other_amount / other_weight AS expected"
            " FROM beside WHERE other_weight >= :least",
            bucket=portable.bucket(portable.column("key0"), BUCKETS, dialect),
            least=MIN_UNMARKED,
        ),
    }


def per_period(claim: Claim, schema: Schema, dialect: str) -> exp.Select:
    last = sql(
        "SELECT SUM(amount) / SUM(periods) AS value, SUM(expected) / SUM(periods) AS baseline,"
        " SUM(periods) AS n FROM compared"
    )
    return staged(_compared(claim, schema, dialect), last)


def by_bucket(claim: Claim, schema: Schema, dialect: str, share: float = 1.0) -> exp.Select:
    last = sql(
        "SELECT kind, bucket, SUM(periods) AS periods, SUM(amount) AS amount,"
        " SUM(expected) AS expected FROM compared GROUP BY kind, bucket"
    )
    return staged(_compared(claim, schema, dialect, share), last)
