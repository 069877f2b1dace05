"""The columns that a table reaches along many-to-one joins."""

from sqlglot import exp, parse_one

from decisionbox_dagster.model.claim import Join, Scope
from decisionbox_dagster.model.schema import ColumnProfile, Schema, TableProfile
from decisionbox_dagster.sql import portable

MAX_HOPS = 3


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

    def _table(self, name: str) -> TableProfile:
        if table := self._schema.table(name):
            return table
        raise ClaimError(f"There is no table {name}.")

    def _add(self, join: Join) -> str:
        table = self._table(join.table)
        key = table.column(join.key) or table.column(join.key.removeprefix(f"{table.name}."))
        if key is None or not key.unique:
            raise ClaimError(f"{join.key} is not a unique key of {join.table}.")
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
            if target is None or any(j.column == join.column for j in self.joins.values()):
                continue
            if target.name in self.tables:
                # A second link to one table, such as buyer and seller; not a longer way there.
                if table is not self.base or target is table:
                    continue
                join.alias = f"{link.column} {target.name}"
            added.append(self._add(join))
        return added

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
                table = self.tables[alias]
                on = self.column(join.column).eq(portable.column(join.key, alias))
                joined = portable.table(table.dataset, table.name, alias)
                query.join(joined, on=on, join_type="left", copy=False)
        return query
