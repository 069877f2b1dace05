"""Entities that have gone quiet by their own rhythm, or whose amount has halved."""

from sqlglot import exp

from decisionbox_dagster.model.analysis import Watchlist
from decisionbox_dagster.model.claim import Claim
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.sql.claims.reach import ClaimError
from decisionbox_dagster.sql.claims.stages import Stages, entity_days, number_of, staged
from decisionbox_dagster.sql.portable import sql

# An entity's own rhythm needs this many active days ...
MIN_DAYS = 4
# ... and must give so long a silence this seldom.
SELDOM = 0.01
TOP = 0.2

# With its other active days spread at random after its first, all of them fall before a silence
# with the chance (1 - silence / span) ^ (days - 1).
_QUIET = """
SELECT entity, amount, days, silent, (span - silent) / (days - 1) AS usual_gap,
  CASE WHEN silent >= :horizon AND POWER(1 - silent / span, days - 1) < :seldom
    THEN 1.0 ELSE 0.0 END AS listed,
  CASE WHEN span <= :horizon THEN 0.0
    WHEN POWER(1 - :horizon / span, days - 1) < :seldom THEN POWER(1 - :horizon / span, days - 1)
    ELSE :seldom END AS by_chance
FROM own WHERE days >= :least AND amount > 0
"""
# The mirror image in time shows how many would halve by regression to the mean alone.
_HALVED = """
SELECT entity, earlier, later,
  CASE WHEN earlier_place <= everyone * :top THEN
    CASE WHEN later * 2 <= earlier THEN 1.0 ELSE 0.0 END END AS listed,
  CASE WHEN later_place <= everyone * :top THEN
    CASE WHEN earlier * 2 <= later THEN 1.0 ELSE 0.0 END END AS by_chance
FROM placed
"""


def _halves(claim: Claim) -> exp.Expr:
    assert claim.until
    assert claim.measure.horizon
    return sql(
        "SELECT entity, SUM(CASE WHEN day < :middle THEN amount ELSE 0 END) AS earlier,"
        " SUM(CASE WHEN day >= :middle THEN amount ELSE 0 END) AS later, COUNT(*) AS days,"
        " COUNT(CASE WHEN day >= :middle THEN 1 END) AS later_days"
        " FROM daily GROUP BY entity",
        middle=number_of(claim.until) - claim.measure.horizon,
    )


def _judged(claim: Claim, schema: Schema, dialect: str, share: float = 1.0) -> Stages:
    horizon = claim.measure.horizon
    if not (isinstance(claim.analysis, Watchlist) and claim.grain and claim.until and horizon):
        raise ClaimError("A watchlist needs a grain, a clock and a horizon.")
    stages = entity_days(claim, schema, dialect, share)
    if claim.analysis.rule == "halved":
        return stages | {
            "own": _halves(claim),
            "placed": sql(
                "SELECT entity, earlier, later, COUNT(*) OVER () AS everyone,"
                " ROW_NUMBER() OVER (ORDER BY earlier DESC, entity) AS earlier_place,"
                " ROW_NUMBER() OVER (ORDER BY later DESC, entity) AS later_place FROM own"
            ),
            "judged": sql(_HALVED, top=TOP),
        }
    own = sql(
        "SELECT entity, SUM(amount) AS amount, COUNT(*) AS days, :end - MAX(day) AS silent,"
        " :end - MIN(day) + 1 AS span FROM daily GROUP BY entity",
        end=number_of(claim.until),
    )
    judged = sql(_QUIET, horizon=horizon, seldom=SELDOM, least=MIN_DAYS)
    return stages | {"own": own, "judged": judged}


def shares(claim: Claim, schema: Schema, dialect: str, share: float = 1.0) -> exp.Select:
    """The share that is listed, against the share that chance would list."""
    last = sql(
        "SELECT AVG(CAST(listed AS DOUBLE)) AS value, AVG(CAST(by_chance AS DOUBLE)) AS baseline,"
        " COUNT(CASE WHEN listed = 1 THEN 1 END) AS n FROM judged"
    )
    return staged(_judged(claim, schema, dialect, share), last)


def listing(claim: Claim, schema: Schema, dialect: str) -> exp.Select:
    """Each row also has the `total_at_risk` of the whole list."""
    assert isinstance(claim.analysis, Watchlist)
    at_risk, more = {
        "quiet": ("amount", "silent AS days_silent, usual_gap AS usual_days_between"),
        "halved": ("earlier - later", "earlier, later"),
    }[claim.analysis.rule]
    last = sql(
        f"SELECT entity, {at_risk} AS at_risk, {more}, SUM({at_risk}) OVER () AS total_at_risk"
        " FROM judged WHERE listed = 1 ORDER BY at_risk DESC, entity"
    )
    return staged(_judged(claim, schema, dialect), last)


def days_by_half(claim: Claim, schema: Schema, dialect: str, share: float) -> exp.Select:
    """How many `entities` have so many active `days`, and so many `later_days` among them."""
    stages = entity_days(claim, schema, dialect, share) | {"own": _halves(claim)}
    last = sql("SELECT days, later_days, COUNT(*) AS entities FROM own GROUP BY days, later_days")
    return staged(stages, last)
