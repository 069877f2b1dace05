"""A period against the one before it."""

from sqlglot import exp

from decisionbox_dagster.model.claim import Claim
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.sql import portable
from decisionbox_dagster.sql.claims.periods import periods, within
from decisionbox_dagster.sql.claims.stages import Stages, event_rows, staged
from decisionbox_dagster.sql.portable import sql


def _events(claim: Claim, schema: Schema, dialect: str, **refs: str | None) -> Stages:
    assert claim.window
    units, amount = event_rows(claim, schema, dialect)
    time = units.column(claim.window.column)
    late = sql("CASE WHEN :c THEN 1 ELSE 0 END", c=within(time, periods(claim).inside))
    more = {name: units.column(ref) for name, ref in refs.items() if ref}
    return {"events": units.select(late=late, day=portable.day(time), amount=amount, **more)}


def totals(claim: Claim, schema: Schema, dialect: str) -> exp.Select:
    last = sql(
        "SELECT SUM(amount * late) AS value, SUM(amount * (1 - late)) AS baseline,"
        " COUNT(CASE WHEN late = 1 THEN 1 END) AS n FROM events"
    )
    return staged(_events(claim, schema, dialect), last)


def factors(
    claim: Claim, schema: Schema, dialect: str, entity: str, order: str | None
) -> exp.Select:
    """For each period, of the rows with an entity: the `amount`, `entities` and `orders`."""
    last = sql(
        "SELECT late, SUM(amount) AS amount, COUNT(DISTINCT entity) AS entities, :orders AS orders"
        " FROM events WHERE NOT entity IS NULL GROUP BY late",
        orders=sql("COUNT(DISTINCT order_key)" if order else "COUNT(*)"),
    )
    return staged(_events(claim, schema, dialect, entity=entity, order_key=order), last)


def by_value(claim: Claim, schema: Schema, dialect: str, ref: str) -> exp.Select:
    """Each value's amount in both periods, and the days on which it has rows."""
    last = sql(
        "SELECT part, SUM(amount * (1 - late)) AS earlier, SUM(amount * late) AS later,"
        " MIN(day) AS first_day, MAX(day) AS last_day, COUNT(DISTINCT day) AS active_days"
        " FROM events WHERE NOT part IS NULL GROUP BY part"
    )
    return staged(_events(claim, schema, dialect, part=ref), last)
