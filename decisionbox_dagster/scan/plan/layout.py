"""A table widened along its joins: its clock, its entity, its orders and what is at stake."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

from decisionbox_dagster.model.claim import Join, Measure, Scope
from decisionbox_dagster.model.schema import ColumnProfile, Role, Schema, TableProfile
from decisionbox_dagster.scan import words
from decisionbox_dagster.sql.claims.reach import Reach
from decisionbox_providers.warehouse.base import ColumnType

# With fewer values than this, a reference is a category and not a source of dependence.
MANY_VALUES = 50
MAX_OUTLETS = 5000
ITEM_GROUPS = (8, 600)


@dataclass(frozen=True, eq=False)
class Field:
    """A column within reach."""

    alias: str
    table: TableProfile
    profile: ColumnProfile
    # The linking columns on the way to it; none for the table's own.
    via: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def ref(self) -> str:
        return f"{self.alias}.{self.name}"

    def refs(self, names: list[str]) -> set[str]:
        """Of other columns of its table."""
        return {f"{self.alias}.{name}" for name in names}


class Layout:
    def __init__(self, table: TableProfile, schema: Schema) -> None:
        self.table = table
        self.reach = Reach(Scope(table=table.qualified), schema)
        self.fields = {
            field.ref: field
            for alias, joined in self.reach.tables.items()
            for via in [tuple(_linking(self.reach.joins[step]) for step in self.reach.path(alias))]
            for field in (Field(alias, joined, column, via) for column in joined.columns)
        }
        self.clock = self._clock()
        self.grain = self._grain()
        self.entity, self.of_people = self._entity()
        self.stake = self._stake()
        referred_to = any(
            link.table == table.qualified and (other.rows or 0) > (table.rows or 0)
            for other in schema.tables
            for link in other.links
        )
        self.is_lookup = referred_to and not (self.clock and self.entity)

    def own(self, *roles: Role) -> list[Field]:
        return [field for field in self.with_role(*roles) if not field.via]

    def with_role(self, *roles: Role) -> list[Field]:
        return [field for field in self.fields.values() if field.profile.role in roles]

    def linked(self, field: Field) -> TableProfile | None:
        alias = self.reach.linking_columns.get(field.ref)
        return self.reach.tables[alias] if alias else None

    def things(self, field: Field) -> str:
        """What a reference's values stand for."""
        linked = self.linked(field)
        if linked and not words.hints(field.name, words.PERSON):
            return words.rows_of(linked.name)
        return words.things_of(field.name)

    def fixed_by(self, key: Field) -> set[str]:
        """The columns that have one value for each of the key's."""
        fixed = {key.ref} | key.refs(key.profile.fixes)
        return fixed | {ref for ref, field in self.fields.items() if fixed & set(field.via)}

    def cluster_for(self, field: Field) -> Field | None:
        """A product's attribute has as many independent values as there are products."""
        usual = self.entity or self.grain
        if usual and field.ref in self.fixed_by(usual):
            return usual
        owners = [
            owner
            for owner in self.with_role("reference")
            if owner not in (field, self.grain) and field.ref in self.fixed_by(owner)
        ]
        many = [owner for owner in owners if owner.profile.distinct >= MANY_VALUES]
        return min(many, key=lambda owner: owner.profile.distinct, default=usual)

    @property
    def quantity(self) -> Field | None:
        return next((f for f in self.own("amount") if words.hints(f.name, words.QUANTITY)), None)

    @property
    def dated_links(self) -> list[Field]:
        """The columns that refer to something with a start and an end."""
        return [
            field
            for field in self.fields.values()
            if (linked := self.linked(field))
            and not linked.links
            and any(time.follows for time in linked.with_role("time"))
        ]

    @cached_property
    def outlet(self) -> Field | None:
        """Named like a store, or else a reference that an order has one of and a buyer has not."""
        of_order, of_entity = (self.fixed_by(k) if k else set() for k in (self.grain, self.entity))
        options = [
            field
            for field in self.with_role("reference", "category")
            if field.profile.distinct <= MAX_OUTLETS
            and (not field.via or (self.grain and field.via == (self.grain.ref,)))
            and field.ref not in of_entity
            and field is not self.grain
        ]
        named = [field for field in options if words.names_an_outlet(field.name)]
        implied = [f for f in options if f.ref in of_order and f.profile.role == "reference"]
        return next(iter(named + implied), None)

    @cached_property
    def item(self) -> Field | None:
        """What an order's lines are of: a group of items, or else their name or their key."""
        if self.grain is None:
            return None
        of_order = self.fixed_by(self.grain)
        varying = [f for f in self.with_role("category", "reference") if f.ref not in of_order]
        keys = [
            f for f in varying if not f.via and (f.profile.role == "reference" or self.linked(f))
        ]
        groups = [
            field
            for field in varying
            if field.profile.type == ColumnType.TEXT
            and field.profile.role == "category"
            and ITEM_GROUPS[0] <= field.profile.distinct <= ITEM_GROUPS[1]
        ]
        names = [
            field
            for field in self.with_role("text", "key")
            for key in keys
            if key.name in field.profile.fixes
            or (field.via == (key.ref,) and "name" in words.words(field.name))
        ]
        return max(groups or names[:1] or keys, key=lambda f: f.profile.distinct, default=None)

    @property
    def first_day(self) -> date:
        assert self.clock
        return date.fromisoformat(str(self.clock.profile.low)[:10])

    @property
    def until(self) -> str | None:
        return until(self.clock.profile) if self.clock else None

    @property
    def days(self) -> int:
        return (date.fromisoformat(self.until[:10]) - self.first_day).days if self.until else 0

    def _clock(self) -> Field | None:
        """When a row happened; for a line of an order, when the order did."""
        times = self.own("time") or [
            field
            for field in self.with_role("time")
            if len(field.via) == 1 and field.table.links and not _is_of_people(field.table)
        ]
        usable = [field for field in times if not words.hints(field.name, words.NOT_AN_EVENT)]
        return min(usable, key=lambda field: _clock_order(field.profile), default=None)

    def _grain(self) -> Field | None:
        """A repeated key that fixes the time, as an order does for its lines."""
        if self.clock is None:
            return None
        if self.clock.via:
            header = self.fields[self.clock.via[0]]
            return None if header.profile.unique else header
        keys = [key for key in self.own("reference") if self.clock.name in key.profile.fixes]
        return max(keys, key=lambda key: key.profile.distinct, default=None)

    def _entity(self) -> tuple[Field | None, bool]:
        """Whose rows they are, and whether that looks like a person or an account."""
        of_grain = self.fixed_by(self.grain) if self.grain else set()

        def signs(field: Field) -> int:
            linked = self.linked(field)
            return (
                2 * words.hints(field.name, words.PERSON)
                + (field.ref in of_grain)
                + field.profile.personal
                + bool(linked and (_is_of_people(linked) or linked.with_role("time")))
            )

        options = [
            field
            for field in self.with_role("reference", "personal")
            if field is not self.grain
            and field.profile.distinct >= MANY_VALUES
            and not field.profile.unique
            and (not field.via or (self.grain and field.via == (self.grain.ref,)))
        ]
        best = max(options, key=lambda field: (signs(field), field.profile.distinct), default=None)
        return best, bool(best and signs(best))

    def _stake(self) -> Measure | None:
        """The amount in which the business counts, where the table has one."""
        amounts = self.own("amount")

        def named(vocabulary: frozenset[str]) -> list[Field]:
            parts = words.DISCOUNT | words.COST | words.MEASURED
            return [
                field
                for field in amounts
                if words.hints(field.name, vocabulary) and not words.hints(field.name, parts)
            ]

        revenue = [field for field in named(words.REVENUE) if field not in named(words.QUANTITY)]
        products = [field for field in amounts if field.profile.factors]
        totals = [field for field in products if field in revenue] or revenue or products
        if totals and self.clock:
            return Measure(agg="sum", columns=[totals[0].ref], label=words.readable(totals[0].name))
        if (quantity := named(words.QUANTITY)) and (price := named(words.PRICE)):
            return Measure(agg="sum", columns=[quantity[0].ref, price[0].ref], label="revenue")
        return None


def _linking(join: Join) -> str:
    return " and ".join([join.column, *join.also])


def until(clock: ColumnProfile) -> str:
    """Just after its last time."""
    last = datetime.fromisoformat(str(clock.high))
    if clock.type == ColumnType.DATE or last.time() == datetime.min.time():
        return str(last.date() + timedelta(days=1))
    return str(last + timedelta(seconds=1))


def _clock_order(column: ColumnProfile) -> tuple[bool, bool, int, int]:
    audit = words.hints(column.name, words.AUDIT)
    return column.null_share > 0.2, audit, len(column.follows), len(column.tied)


def _is_of_people(table: TableProfile) -> bool:
    singular = {word.removesuffix("s") for word in words.words(table.name)[-1:]}
    return bool(singular & words.PERSON) or any(column.personal for column in table.columns)
