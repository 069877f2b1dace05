"""The columns that a table reaches along many-to-one joins."""

from sqlglot import exp, parse_one

from decisionbox_dagster.model.claim import Join, Scope
from decisionbox_dagster.model.schema import ColumnProfile, Schema, TableProfile
from decisionbox_dagster.sql import portable
from decisionbox_providers.warehouse.base import ColumnType

MAX_HOPS = 3
# The one column of a table that is joined only to see whether it has a matching row.
ANY_ROW = ColumnProfile(
    name="any_row", type=ColumnType.INTEGER, role="flag", distinct=2, common=[0, 1], whole=True
)


class ClaimError(ValueError):
    """The claim names something that is not there, or cannot be measured as it stands."""


class Reach:
    """Resolves `table.column`. Joins that the scope leaves unsaid come from the schema."""

    def __init__(self, scope: Scope, schema: Schema) -> None:
        self._scope = scope
        self._schema = schema
        self.base = self._table(scope.events or scope.table)
        self.tables = {self.base.name: self.base}
        self.joins: dict[str, Join] = {}
        for join in scope.joins:
            self._add(join)
        frontier = list(self.tables)
        for _ in range(MAX_HOPS):
            frontier = [new for alias in frontier for new in self._follow_links(alias)]
        for alias in list(self.tables):
            self._follow_matches(alias)

    def _table(self, name: str) -> TableProfile:
        if table := self._schema.table(name):
            return table
        raise ClaimError(f"There is no table {name}.")

    def _add(self, join: Join) -> str:
        table = self._table(join.table)
        key = table.column(join.key) or table.column(join.key.removeprefix(f"{table.name}."))
        if key is None or not (key.unique or join.matching):
            raise ClaimError(f"{join.key} is not a unique key of {join.table}.")
        if not all(map(table.column, join.also.values())):
            raise ClaimError(f"{join.table} lacks a column of the join.")
        if join.matching:
            table = TableProfile(dataset=table.dataset, name=table.name, columns=[ANY_ROW])
        alias = join.alias or table.name
        if alias in self.tables:
            raise ClaimError(f"The name {alias} is used for two tables.")
        self.split(join.column)
        self.tables[alias] = table
        self.joins[alias] = join.model_copy(update={"key": key.name})
        return alias

    def _follow_links(self, alias: str) -> list[str]:
        added = []
        table = self.tables[alias]
        for link in table.links:
            join = Join(column=f"{alias}.{link.column}", table=link.table, key=link.key)
            target = self._schema.table(link.table)
            if target is None or join.column in self.linking_columns:
                continue
            if target.name in self.tables:
                # A second link to one table, such as buyer and seller; not a longer way there.
                if table is not self.base or target is table:
                    continue
                join.alias = f"{link.column} {target.name}"
            added.append(self._add(join))
        return added

    def _follow_matches(self, alias: str) -> None:
        table = self.tables[alias]
        for match in table.matches:
            other = self._schema.table(match.table)
            # What happened to a customer is no attribute of each of their orders.
            if other and other.name not in self.tables and (table is self.base or not match.dated):
                (column, key), *also = ((f"{alias}.{own}", its) for own, its in match.on.items())
                self._add(
                    Join(column=column, table=match.table, key=key, also=dict(also), matching=True)
                )

    @property
    def linking_columns(self) -> dict[str, str]:
        """The alias that each leads to."""
        return {join.column: alias for alias, join in self.joins.items() if not join.matching}

    @property
    def matched(self) -> list[str]:
        """The aliases of the tables that are only asked for a matching row."""
        return [alias for alias, join in self.joins.items() if join.matching]

    def is_match(self, ref: str) -> bool:
        return self.profile(ref) is ANY_ROW

    def split(self, ref: str) -> tuple[str, str]:
        """Its table's alias and its own name; either may hold dots."""
        for alias in sorted(self.tables, key=len, reverse=True):
            table = self.tables[alias]
            for prefix in (f"{alias}.", f"{table.dataset}.{alias}."):
                name = ref.removeprefix(prefix)
                derived = self._scope.source is not None and table is self.base
                if name != ref and (derived or table.column(name)):
                    return alias, name
        if self.base.column(ref):
            return self.base.name, ref
        raise ClaimError(f"{ref} is not a column that {self.base.name} has or can be joined to.")

    def profile(self, ref: str) -> ColumnProfile | None:
        """None for a column that only the scope's own SELECT has."""
        alias, name = self.split(ref)
        return self.tables[alias].column(name)

    def column(self, ref: str) -> exp.Column:
        alias, name = self.split(ref)
        return portable.column(name, alias)

    def path(self, alias: str) -> list[str]:
        """The aliases joined on the way to this one, nearest first."""
        if alias not in self.joins:
            return []
        return [*self.path(self.split(self.joins[alias].column)[0]), alias]

    def joins_to(self, refs: list[str]) -> list[Join]:
        needed = {step for ref in refs for step in self.path(self.split(ref)[0])}
        return [join for alias, join in self.joins.items() if alias in needed]

    def source(self, dialect: str) -> exp.Expr:
        if self._scope.source is None:
            return portable.table(self.base.dataset, self.base.name, self.base.name)
        query = parse_one(self._scope.source, dialect=dialect)
        if not isinstance(query, exp.Query):
            raise ClaimError("A claim's source must be a SELECT.")
        return portable.subquery(query, self.base.name)

    def join_onto(self, query: exp.Select) -> exp.Select:
        """Add the joins that the query's columns need. They are outer, so no row is lost."""
        used = {column.table for column in query.find_all(exp.Column)}
        needed = {step for alias in used for step in self.path(alias)}
        for alias, join in self.joins.items():
            if alias in needed:
                pairs = {join.column: join.key} | join.also
                on = [
                    self.column(ref).eq(portable.column(key, alias)) for ref, key in pairs.items()
                ]
                query.join(self._joined(alias), on=exp.and_(*on), join_type="left", copy=False)
        return query

    def _joined(self, alias: str) -> exp.Expr:
        table, join = self.tables[alias], self.joins[alias]
        if not join.matching:
            return portable.table(table.dataset, table.name, alias)
        columns: dict[str, exp.Expr] = {
            k: portable.column(k) for k in [join.key, *join.also.values()]
        }
        columns[ANY_ROW.name] = exp.convert(1)
        rows = portable.select(portable.table(table.dataset, table.name), **columns)
        return portable.subquery(rows.distinct(), alias)
