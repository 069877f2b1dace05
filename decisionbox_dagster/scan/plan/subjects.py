"""The kinds of unit that one table holds: its rows, its orders, its entities, its journeys."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from decisionbox_dagster.model.claim import Condition, Measure, Scalar, Scope
from decisionbox_dagster.scan import words
from decisionbox_dagster.scan.plan import ratios
from decisionbox_dagster.scan.plan import targets as measures
from decisionbox_dagster.scan.plan.layout import Field, Layout
from decisionbox_dagster.scan.plan.targets import Target, Wishes, is_money

MAX_SEGMENTS = 60
# A reference with up to this many values, such as a store, is a segment too.
FEW_REFERENCES = 500
HORIZONS = (90, 30, 7)


@dataclass
class Subject:
    name: str
    layout: Layout
    scope: Scope
    segments: list[Field]
    targets: list[Target]
    # Whether its units are independent of each other.
    independent: bool = False
    # Further columns and measures that its searches read.
    keys: list[Field] = field(default_factory=list)
    extras: list[Measure] = field(default_factory=list)

    def cluster_for(self, segment: Field) -> Field | None:
        cluster = None if self.independent else self.layout.cluster_for(segment)
        return None if cluster is None or cluster.ref == self.scope.grain else cluster


def segments_of(layout: Layout) -> list[Field]:
    """Nearest first. What the date fixes is left to the searches over time."""
    clock = layout.clock
    of_date = clock.refs(clock.profile.fixes) if clock else set()
    few = [
        reference
        for reference in layout.with_role("reference")
        if reference.profile.distinct <= FEW_REFERENCES
        and reference not in (layout.entity, layout.grain)
        and not layout.linked(reference)
    ]
    usable = [
        column
        for column in layout.with_role("category", "flag", "amount") + few
        if column.ref not in of_date and not words.hints(column.name, words.AUDIT)
    ]
    return sorted(usable, key=lambda column: len(column.via))[:MAX_SEGMENTS]


def _scope(layout: Layout, noun: str, grain: Field | None = None) -> Scope:
    return Scope(
        table=layout.table.qualified,
        grain=grain.ref if grain else None,
        clock=layout.clock.ref if layout.clock else None,
        until=layout.until,
        noun=noun,
    )


def _of_key(layout: Layout, key: Field) -> list[Field]:
    fixed = layout.fixed_by(key)
    return [segment for segment in segments_of(layout) if segment.ref in fixed]


def _is_of_order(layout: Layout, target: Target) -> bool:
    fixed = layout.fixed_by(layout.grain) if layout.grain else set()
    is_level = target.measure.agg == "rate" and not target.measure.expression
    return is_level and set(target.measure.columns) <= fixed


def rows(layout: Layout, wishes: Wishes) -> Subject:
    targets = [t for t in measures.row_targets(layout, wishes) if not _is_of_order(layout, t)]
    targets = ratios.in_place_of_parts(targets, layout, wishes)
    noun = words.rows_of(layout.table.name)
    if people := [
        key
        for key in layout.own("key")
        if words.hints(key.name, words.PERSON)
        and words.names_an_id(key.name)
        and key.profile.unique
        and layout.is_lookup
    ]:
        noun = words.things_of(people[0].name)
    if layout.grain:
        noun = noun if noun.endswith(("lines", "items")) else "lines"
    if pair := next((match.on for match in layout.table.matches if len(match.on) > 1), None):
        noun = f"{'–'.join(words.one_of(words.things_of(name)) for name in pair)} pairs"
    subject = Subject("rows", layout, _scope(layout, noun), segments_of(layout), targets)
    subject.targets += measures.gap_targets(layout)
    subject.keys = list(dict.fromkeys(filter(None, [layout.entity, layout.grain])))
    subject.keys += [key for key in layout.own("reference") if key not in subject.keys][:4]
    subject.keys += [item for item in [layout.item] if item and item not in subject.keys]
    subject.extras = [layout.stake] if layout.stake else []
    return subject


def orders(layout: Layout, wishes: Wishes) -> Subject | None:
    if layout.grain is None:
        return None
    noun = layout.things(layout.grain)
    targets = [t for t in measures.row_targets(layout, wishes) if _is_of_order(layout, t)]
    targets = [target for target in targets if target.interest > measures.ANY_CATEGORY]
    if layout.stake:
        label = f"{layout.stake.label} per {words.one_of(noun)}"
        value = layout.stake.model_copy(update={"agg": "mean", "label": label})
        money = frozenset(c.ref for c in layout.with_role("amount") if is_money(c))
        targets.append(Target(value, measures.BUSINESS_FIGURE, "up", money))
    scope = _scope(layout, noun, layout.grain)
    return (
        Subject("orders", layout, scope, _of_key(layout, layout.grain), targets)
        if targets
        else None
    )


def entities(layout: Layout) -> Subject | None:
    """Who is active, who spends, who comes back and who goes quiet."""
    entity, clock = layout.entity, layout.clock
    if entity is None or clock is None or layout.is_lookup or not layout.of_people:
        return None
    noun = layout.things(entity)
    scope = _scope(layout, noun, entity)
    if home := layout.linked(entity):
        scope.table, scope.events = home.qualified, layout.table.qualified
    each = f"per {words.one_of(noun)}"
    events = layout.things(layout.grain) if layout.grain else words.rows_of(layout.table.name)
    counted = [layout.grain.ref] if layout.grain else []
    activity = Measure(
        agg="mean",
        columns=counted,
        gather="count",
        label=f"number of {events} {each}",
        unit="count",
    )
    targets = [Target(activity, measures.BUSINESS_FIGURE, by_time=False)]
    if layout.stake:
        label = f"{layout.stake.label} {each}"
        spend = layout.stake.model_copy(update={"agg": "mean", "label": label})
        targets.insert(0, Target(spend, measures.BUSINESS_FIGURE, "up", by_time=False))
    if horizon := next((days for days in HORIZONS if days * 4 <= layout.days), None):
        rate = Measure(agg="rate", columns=[clock.ref], horizon=horizon, unit="share")
        back: dict[str, object] = {
            "gather": "came_back",
            "label": f"share that comes back within {horizon} days",
        }
        quiet = {"gather": "went_quiet", "label": f"share not seen in the last {horizon} days"}
        if layout.quantity and float(str(layout.quantity.profile.low)) < 0:
            # A cancellation is no second purchase.
            back["only"] = [Condition(column=layout.quantity.ref, op=">", value=0)]
        targets += [
            Target(rate.model_copy(update=back), measures.BUSINESS_FIGURE, "up", by_time=False),
            Target(rate.model_copy(update=quiet), measures.BUSINESS_FIGURE, "down", by_time=False),
        ]
    targets += ratios.shares_of_stake(layout)
    # A lifetime total on the entity's own row comes from the very rows that are rolled up.
    segments = [
        segment
        for segment in _of_key(layout, entity)
        if segment.profile.role != "amount" or not is_money(segment)
    ]
    return Subject("entities", layout, scope, segments, targets, independent=True)


def journeys(layout: Layout, key: Field, column: Field, steps: list[Scalar]) -> Subject:
    """The units of a funnel, each with whether it got from one step to the next."""
    targets = [
        Target(
            Measure(
                agg="rate",
                columns=[column.ref],
                value=step,
                gather="reached",
                steps=steps,
                label=f"share that goes on from “{before}” to “{step}”",
                unit="share",
            ),
            measures.NAMED_OUTCOME,
            "up",
        )
        for before, step in pairwise(steps)
    ]
    scope = _scope(layout, layout.things(key), key)
    independent = layout.entity is None or layout.entity.ref not in layout.fixed_by(key) - {key.ref}
    if layout.entity is key:
        # By the day first seen, later people have had less time to get through.
        targets = [replace(target, by_time=False) for target in targets]
    return Subject("journeys", layout, scope, _of_key(layout, key), targets, independent)
