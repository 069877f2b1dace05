"""A claim's conditions as SQL."""

from sqlglot import exp

from decisionbox_dagster.model.claim import Op, Scalar
from decisionbox_dagster.sql.claims.reach import ClaimError
from decisionbox_dagster.sql.portable import sql
from decisionbox_providers.warehouse.base import ColumnType

_TRUE = ("true", "t", "yes", "y", "1")


def _literal(value: Scalar, kind: ColumnType | None) -> exp.Expr:
    if kind == ColumnType.BOOLEAN or isinstance(value, bool):
        return exp.convert(int(str(value).lower() in _TRUE))
    return exp.convert(str(value) if kind == ColumnType.TEXT else value)


def holds(
    subject: exp.Expr, op: Op, value: Scalar | list[Scalar] | None, kind: ColumnType | None
) -> exp.Expr:
    """Null where the subject is, unless it asks about null. Booleans must come as 0 and 1."""
    if value is None:
        if op not in ("=", "!="):
            raise ClaimError(f"Nothing is {op} null.")
        return sql(":x IS NULL" if op == "=" else "NOT :x IS NULL", x=subject)
    if isinstance(value, list) or op == "in":
        values = value if isinstance(value, list) else [value]
        if not values or op not in ("=", "!=", "in"):
            raise ClaimError(f"{op} cannot be used with the list {values}.")
        among = exp.In(this=subject.copy(), expressions=[_literal(v, kind) for v in values])
        return exp.not_(among) if op == "!=" else among
    return sql(f":x {op} :v", x=subject, v=_literal(value, kind))


def one_or_zero(condition: exp.Expr) -> exp.Expr:
    """Null where the condition is unknown."""
    return sql("CASE WHEN :c THEN 1 WHEN NOT (:c) THEN 0 END", c=condition)


def when(condition: exp.Expr, value: exp.Expr) -> exp.Expr:
    return sql("CASE WHEN :c THEN :x END", c=condition, x=value)


def when_or_zero(condition: exp.Expr, value: exp.Expr) -> exp.Expr:
    return sql("CASE WHEN :c THEN :x ELSE 0 END", c=condition, x=value)
