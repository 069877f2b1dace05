"""The exposed and the unexposed, each before and during a range of dates."""

from sqlglot import exp

from decisionbox_dagster.model.analysis import Exposure
from decisionbox_dagster.model.claim import Claim, Scope
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.sql import portable
from decisionbox_dagster.sql.claims.reach import ClaimError
from decisionbox_dagster.sql.claims.stages import Stages, day_number, entity_days, number_of, staged
from decisionbox_dagster.sql.claims.units import Units
from decisionbox_dagster.sql.portable import sql

DEFAULT_DAYS = 28
MIN_MEMBERS = 10
MAX_RANGES = 30
BUCKETS = 97

# Only ranges that lie within the data, with as long a time before them.
_RANGES = """
SELECT opens, closes, ROW_NUMBER() OVER (ORDER BY COUNT(*) DESC, opens, closes) AS place
FROM members WHERE 2 * opens - closes >= :first AND closes <= :last AND closes > opens
GROUP BY opens, closes HAVING COUNT(*) >= :least
"""
_SUMS = """
SELECT r.place, d.entity, SUM(CASE WHEN d.day < r.opens THEN d.amount ELSE 0 END) AS earlier,
  SUM(CASE WHEN d.day >= r.opens THEN d.amount ELSE 0 END) AS later
FROM ranges AS r JOIN daily AS d ON d.day >= 2 * r.opens - r.closes AND d.day < r.closes
WHERE r.place <= :most GROUP BY r.place, d.entity
"""
# Everyone seen before a range counts in it, with zero for a time without rows.
_PEOPLE = """
SELECT r.place, :bucket AS bucket, CASE WHEN m.entity IS NULL THEN 0 ELSE 1 END AS exposed,
  (r.closes - r.opens) / 7 AS weeks,
  COALESCE(s.earlier, 0) AS earlier, COALESCE(s.later, 0) AS later
FROM ranges AS r JOIN seen AS e ON e.first_day < r.opens
LEFT JOIN members AS m ON m.entity = e.entity AND m.opens = r.opens AND m.closes = r.closes
LEFT JOIN sums AS s ON s.place = r.place AND s.entity = e.entity
WHERE r.place <= :most
"""
# The unexposed of each range are weighted to number as many as its exposed.
_MATCHED = """
SELECT SUM(exposed) AS members, SUM(exposed * weeks) AS weeks,
  SUM(exposed * earlier) AS earlier, SUM(exposed * later) AS later,
  SUM((1 - exposed) * earlier) * SUM(exposed) / SUM(1 - exposed) AS others_earlier,
  SUM((1 - exposed) * later) * SUM(exposed) / SUM(1 - exposed) AS others_later
FROM people GROUP BY place HAVING SUM(1 - exposed) >= :least
"""
_FIGURES = {
    "lift": (
        "SUM(later)",
        "SUM(earlier) * SUM(others_later) / NULLIF(SUM(others_earlier), 0)",
    ),
    "head start": ("SUM(earlier)", "SUM(others_earlier)"),
}


def _people(claim: Claim, schema: Schema, dialect: str, share: float = 1.0) -> Stages:
    plan = claim.analysis
    if not (isinstance(plan, Exposure) and claim.grain and claim.since and claim.until):
        raise ClaimError("An exposure needs a grain, `since` and `until`.")
    units = Units(Scope(table=plan.table), schema, dialect)
    opens = day_number(units.column(plan.start), dialect)
    last = day_number(units.column(plan.end), dialect) if plan.end else opens
    closes = sql(":d + :n", d=last, n=1 if plan.end else DEFAULT_DAYS)
    members = units.select(entity=units.column(plan.entity), opens=opens, closes=closes)
    first, end = number_of(claim.since), number_of(claim.until)
    bucket = portable.bucket(portable.column("entity", "e"), BUCKETS, dialect)
    return entity_days(claim, schema, dialect, share) | {
        "members": members.distinct(),
        "ranges": sql(_RANGES, first=first, last=end, least=MIN_MEMBERS),
        "seen": sql("SELECT entity, MIN(day) AS first_day FROM daily GROUP BY entity"),
        "sums": sql(_SUMS, most=MAX_RANGES),
        "people": sql(_PEOPLE, most=MAX_RANGES, bucket=bucket),
    }


def weekly(claim: Claim, schema: Schema, dialect: str) -> exp.Select:
    """Amounts for each entity and week."""
    assert isinstance(claim.analysis, Exposure)
    value, baseline = _FIGURES[claim.analysis.compares]
    stages = _people(claim, schema, dialect) | {"matched": sql(_MATCHED, least=MIN_MEMBERS)}
    last = sql(
        f"SELECT {value} / NULLIF(SUM(weeks), 0) AS value,"
        f" {baseline} / NULLIF(SUM(weeks), 0) AS baseline, SUM(members) AS n FROM matched"
    )
    return staged(stages, last)


def by_bucket(claim: Claim, schema: Schema, dialect: str, share: float = 1.0) -> exp.Select:
    """Sums for each range, side and bucket of entities."""
    last = sql(
        "SELECT place, exposed, bucket, COUNT(*) AS members, SUM(weeks) AS weeks,"
        " SUM(earlier) AS earlier, SUM(later) AS later FROM people GROUP BY place, exposed, bucket"
    )
    return staged(_people(claim, schema, dialect, share), last)
