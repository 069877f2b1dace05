"""Pieces of SQL that mean the same in every dialect."""

from collections.abc import Sequence
from functools import cache, reduce

import sqlglot
from sqlglot import exp

from decisionbox_dagster.model.claim import Scalar

# A whole number from 0 to :n - 1, the same for equal values.
_BUCKET = {
    "bigquery": "ABS(MOD(FARM_FINGERPRINT(CAST(:x AS STRING)), :n))",
    "databricks": "ABS(XXHASH64(:x) % :n)",
    "duckdb": "CAST(HASH(:x) % :n AS INT)",
    "mysql": "CRC32(MD5(:x)) % :n",
    "postgres": "ABS(HASHTEXT(CAST(:x AS TEXT)) % :n)",
    "redshift": "ABS(FNV_HASH(:x) % :n)",
    "snowflake": "ABS(HASH(:x) % :n)",
    "tsql": "ABS(CHECKSUM(HASHBYTES('MD5', CAST(:x AS NVARCHAR(400)))) % :n)",
}
# From 0 to 1, anew for each row. Snowflake's own is a whole number; SQL Server's is drawn once.
_CHANCE = {"snowflake": "ABS(RANDOM() % 1000000) / 1000000", "tsql": "RAND(CHECKSUM(NEWID()))"}
_SECONDS = {
    "bigquery": "TIMESTAMP_DIFF(CAST(:b AS TIMESTAMP), CAST(:a AS TIMESTAMP), SECOND)",
    "databricks": "TIMESTAMPDIFF(SECOND, :a, :b)",
    "duckdb": "EPOCH(:b) - EPOCH(:a)",
    "mysql": "TIMESTAMPDIFF(SECOND, :a, :b)",
    "postgres": "EXTRACT(EPOCH FROM :b) - EXTRACT(EPOCH FROM :a)",
    "redshift": "DATEDIFF(SECOND, :a, :b)",
    "snowflake": "DATEDIFF(SECOND, :a, :b)",
    "tsql": "DATEDIFF_BIG(SECOND, :a, :b)",
}


@cache
def _parsed(template: str, dialect: str | None) -> exp.Expr:
    # Dialects spell parameters differently, but all have columns.
    return sqlglot.parse_one(template.replace(":", "_slot_"), dialect=dialect)


def sql(template: str, dialect: str | None = None, /, **parts: exp.Expr | Scalar) -> exp.Expr:
    """The template's tree, with each `:name` replaced by a tree or a literal."""

    def fill(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Column) and node.name.startswith("_slot_"):
            part = parts[node.name.removeprefix("_slot_")]
            tree = exp.convert(part, copy=True)
            compound = isinstance(tree, exp.Binary) and isinstance(node.parent, exp.Binary)
            return exp.Paren(this=tree) if compound else tree
        return node

    return _parsed(template, dialect).transform(fill)


def name(text: str) -> exp.Identifier:
    return exp.to_identifier(text, quoted=True)


def column(text: str, table: str | None = None) -> exp.Column:
    return exp.Column(this=name(text), table=name(table) if table else None)


def table(dataset: str, text: str, alias: str | None = None) -> exp.Table:
    named = exp.TableAlias(this=name(alias)) if alias else None
    return exp.Table(this=name(text), db=name(dataset), alias=named)


def select(source: exp.Expr, /, **columns: exp.Expr) -> exp.Select:
    named = [exp.Alias(this=tree.copy(), alias=name(alias)) for alias, tree in columns.items()]
    return exp.Select(expressions=named).from_(source, copy=False)


def subquery(query: exp.Query, alias: str) -> exp.Subquery:
    return exp.Subquery(this=query, alias=exp.TableAlias(this=name(alias)))


def every(conditions: list[exp.Expr]) -> exp.Expr:
    return exp.and_(*conditions) if conditions else sql("1 = 1")


def total(terms: list[exp.Expr]) -> exp.Expr:
    return reduce(lambda a, b: sql(":a + :b", a=a, b=b), terms)


def number(value: exp.Expr) -> exp.Expr:
    """As a float, so that division keeps its fraction and sums do not overflow."""
    return sql("CAST(:x AS DOUBLE)", x=value)


def ordered(value: exp.Expr, native_type: str, dialect: str) -> exp.Expr:
    """In a type that MIN and MAX take, which PostgreSQL's uuid is not."""
    is_uuid = dialect == "postgres" and native_type == "uuid"
    return sql("CAST(:x AS TEXT)", x=value) if is_uuid else value


def divide(above: exp.Expr, below: exp.Expr) -> exp.Expr:
    return sql(":a / NULLIF(:b, 0)", a=number(above), b=below)


def day(time: exp.Expr) -> exp.Expr:
    return sql("CAST(:x AS DATE)", x=time)


def days_between(start: exp.Expr, end: exp.Expr, dialect: str) -> exp.Expr:
    return sql(":s / 86400", s=number(sql(_SECONDS[dialect], dialect, a=start, b=end)))


def bucket(value: exp.Expr, buckets: int, dialect: str) -> exp.Expr:
    return sql(_BUCKET[dialect], dialect, x=value, n=buckets)


def sampled(columns: Sequence[exp.Expr], share: float, dialect: str) -> exp.Expr:
    """True for about `share` of the columns' distinct values together; with no column, of rows."""
    if not columns:
        return sql(f"{_CHANCE.get(dialect, 'RAND()')} < :share", dialect, share=share)
    buckets = 100_003
    parts = [sql("COALESCE(:x, 0)", x=bucket(c, buckets, dialect)) for c in columns]
    picked = parts[0] if len(parts) == 1 else sql(":x % :n", x=total(parts), n=buckets)
    return sql(":x < :n", x=picked, n=max(1, round(share * buckets)))


def repair(query: exp.Expr, dialect: str) -> None:
    """Rewrite, in place, what the engine would read otherwise than the others do."""
    if dialect == "tsql":
        # Without N, letters outside the database's code page turn into question marks.
        for literal in list(query.find_all(exp.Literal)):
            if literal.is_string and not literal.name.isascii():
                literal.replace(exp.National(this=literal.name))
    if dialect == "bigquery":
        # A column that is named like its table, such as `units`, would mean the whole row.
        for bare in query.find_all(exp.Column):
            around = bare.parent_select
            source = around.args.get("from_") if around else None
            if source and not bare.table and source.alias_or_name.lower() == bare.name.lower():
                bare.set("table", name(source.alias_or_name))
