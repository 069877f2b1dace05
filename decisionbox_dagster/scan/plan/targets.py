"""The measures of a table's rows, and how much each matters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from decisionbox_dagster.model.claim import Condition, Direction, Measure, Scalar
from decisionbox_dagster.model.focus import Focus, Outcome, OutcomeHint, spells
from decisionbox_dagster.model.words import mentions
from decisionbox_dagster.scan import words
from decisionbox_dagster.scan.plan.layout import Field, Layout
from decisionbox_dagster.sql.claims.reach import ANY_ROW

NAMED_BY_PROJECT = 4.0
NAMED_OUTCOME = 3.0
LIKELY_OUTCOME = 2.5
BUSINESS_FIGURE = 2.0
ANY_FLAG = 1.5
ANY_AMOUNT = 1.0
ANY_CATEGORY = 0.5
MAX_STATUSES = 8
MAX_TARGETS = 80
MAX_FINDINGS = 8
MIN_PART = 0.02


@dataclass(frozen=True)
class Target:
    measure: Measure
    interest: float
    good: Direction | None = None
    # Columns that would only restate it.
    blocked: frozenset[str] = frozenset()
    where: list[Condition] = field(default_factory=list)
    by_segment: bool = True
    by_time: bool = True
    max_findings: int = MAX_FINDINGS
    # A part of the stake, over the stake.
    of_stake: bool = False
    # With 1, only the groups that lie above the rest are of interest.
    sign: int = 0

    def is_worth_a_search(self, level: float) -> bool:
        return not self.of_stake or abs(level) >= MIN_PART


@dataclass(frozen=True)
class Wishes:
    """What the project and its pack care about."""

    focus: Focus
    hints: Sequence[OutcomeHint]

    def named(self, column: Field) -> list[Outcome]:
        table = column.table.qualified
        return [o for o in self.focus.outcomes if spells(o.column, table, column.name)]

    def good(self, text: object) -> Direction | None:
        return next((h.good for h in self.hints if mentions(str(text), h.words)), None)


def row_targets(layout: Layout, wishes: Wishes) -> list[Target]:
    rates = [
        target
        for column in layout.own("flag", "category")
        if not words.hints(column.name, words.AUDIT) or wishes.named(column)
        for target in _rates(column, layout, wishes)
    ]
    marked = [
        t
        for t in rates
        if t.interest >= LIKELY_OUTCOME and _is_called_target(layout.fields[t.measure.columns[0]])
    ]
    if marked:
        # Beside a column that is called the target, the others describe the row.
        rates = [t for t in rates if t in marked or t.interest >= NAMED_BY_PROJECT]
    amounts = [_amount(column, layout, wishes) for column in _amounts(layout, wishes)]
    targets = [*rates, *filter(None, amounts), *_durations(layout, wishes)]
    if layout.is_lookup or not layout.clock:
        # Such a table is mostly attributes, and facts about those are a catalogue's.
        outcomes = [t for t in rates if t.interest >= LIKELY_OUTCOME]
        is_bridge = bool(layout.table.links) and not layout.own("key", "amount")
        least = LIKELY_OUTCOME if outcomes or layout.is_lookup or is_bridge else ANY_AMOUNT
        if layout.is_lookup and layout.own("personal") and not outcomes:
            least = ANY_FLAG + 0.1
        targets = [target for target in targets if target.interest >= least]
    responses = list(_responses(layout, wishes))
    targets, rates = targets + responses, rates + responses
    named = [target for target in targets if target.interest >= LIKELY_OUTCOME]
    outcomes_ = {ref for target in named for ref in target.measure.columns if target in rates}
    # An outcome comes after the rest, so it explains none of them.
    targets = [
        target if target in named else replace(target, blocked=target.blocked | outcomes_)
        for target in targets
    ]
    return sorted(targets, key=lambda target: -target.interest)[:MAX_TARGETS]


def _is_called_target(column: Field) -> bool:
    return column.profile.role == "flag" and set(words.words(column.name)) <= words.TARGET


def _responses(layout: Layout, wishes: Wishes) -> Iterator[Target]:
    """Having a row in a table of events, or in one that is named like an outcome."""
    for match in layout.table.matches:
        name = match.table.partition(".")[2]
        ref, good = f"{name}.{ANY_ROW.name}", wishes.good(name)
        if ref in layout.fields and (match.dated or good) and not words.is_offer(name):
            label = f"share with {words.readable(name)}"
            measure = Measure(agg="rate", columns=[ref], value=1, label=label, unit="share")
            # The newest rows have had the least time to get theirs.
            yield Target(measure, LIKELY_OUTCOME, good, frozenset({ref}), by_time=False)


def restating(column: Field, layout: Layout) -> frozenset[str]:
    """Itself, what arithmetic ties to it, and what fixes it, as a price list does a price."""
    fixers = {
        other.ref
        for other in layout.fields.values()
        if other.alias == column.alias and column.name in other.profile.fixes
    }
    return frozenset(
        {column.ref} | column.refs(column.profile.tied + column.profile.fixes) | fixers
    )


def is_money(column: Field) -> bool:
    kinds = words.REVENUE | words.PRICE | words.COST | words.DISCOUNT | words.QUANTITY
    return words.hints(column.name, kinds) and not words.hints(column.name, words.MEASURED)


def _rates(column: Field, layout: Layout, wishes: Wishes) -> Iterator[Target]:
    profile, values = column.profile, column.profile.common
    blocked = restating(column, layout)

    def rate(value: Scalar, interest: float, good: Direction | None) -> Target:
        label = _rate_label(column.name, value, profile.role == "flag")
        measure = Measure(agg="rate", columns=[column.ref], value=value, label=label, unit="share")
        # The newest rows are always the ones still under way.
        settled = interest > ANY_CATEGORY and not words.hints(value, words.UNDER_WAY)
        most = MAX_FINDINGS if interest > ANY_CATEGORY else 1
        return Target(measure, interest, good, blocked, by_time=settled, max_findings=most)

    if not values or _is_named_score(column, wishes):
        return
    hinted = [value for value in values if isinstance(value, str) and wishes.good(value)]
    yes = [value for value in values if words.is_yes(value)] if profile.role == "flag" else []
    # Of a flag: its yes, else a value that names a bad or good outcome, else the rarer one.
    chosen = [*yes, *hinted, values[-1]][0]
    good = wishes.good(column.name) if yes else wishes.good(chosen)
    named_status = words.hints(column.name, words.STATUS) and not words.hints(
        column.name, words.OF_A_PERSON
    )
    is_status = named_status or len(hinted) * 2 >= len(values)
    if named := wishes.named(column):
        for outcome in named:
            every = [chosen] if profile.role == "flag" else values
            for value in every if outcome.value is None else [outcome.value]:
                yield rate(value, NAMED_BY_PROJECT, outcome.good or wishes.good(value))
    elif profile.role == "flag":
        is_last = not layout.clock and profile is layout.table.columns[-1] and not layout.is_lookup
        if good or wishes.good(column.name) or is_status:
            yield rate(chosen, NAMED_OUTCOME, good)
        elif is_last or _is_called_target(column):
            yield rate(chosen, LIKELY_OUTCOME, None)
        else:
            yield rate(
                chosen, ANY_FLAG + 0.1 * bool(yes) if yes or not layout.clock else ANY_AMOUNT, None
            )
    elif profile.distinct <= MAX_STATUSES and not words.hints(column.name, words.PERIOD):
        for value in values:
            if is_status:
                bad = wishes.good(value) == "down"
                yield rate(value, NAMED_OUTCOME if bad else BUSINESS_FIGURE, wishes.good(value))
            else:
                yield rate(value, ANY_CATEGORY, None)


def _rate_label(name: str, value: Scalar, is_flag: bool) -> str:
    parts = [
        p for p in words.readable(name).split() if p not in ("is", "was", "has", "had", "flag")
    ]
    if is_flag and words.is_yes(value) and len("".join(parts)) > 2:
        return f"{' '.join(parts)} rate"
    if isinstance(value, str) and value.isalpha() and value.lower().endswith("ed"):
        return f"share {value.lower()}"
    return f"share with {words.readable(name)} “{value}”"


def _amounts(layout: Layout, wishes: Wishes) -> list[Field]:
    """With ratings and the like, which are few whole numbers and so look like codes."""
    scores = [
        column
        for column in layout.own("category")
        if column.profile.whole and not words.names_an_id(column.name)
        if wishes.good(column.name) or _is_named_score(column, wishes)
    ]
    return layout.own("amount") + scores


def _is_named_score(column: Field, wishes: Wishes) -> bool:
    """An outcome of a few whole numbers, none of which the project singles out."""
    named, profile = wishes.named(column), column.profile
    is_number = profile.role == "category" and profile.whole and not words.names_an_id(column.name)
    return is_number and bool(named) and all(outcome.value is None for outcome in named)


def _amount(column: Field, layout: Layout, wishes: Wishes) -> Target | None:
    profile, named = column.profile, wishes.named(column)
    good = next((outcome.good for outcome in named if outcome.good), wishes.good(column.name))
    interest = NAMED_BY_PROJECT if named else BUSINESS_FIGURE if good else ANY_AMOUNT
    blocked = restating(column, layout)
    of_money = {
        other.ref
        for other in layout.with_role("amount")
        if is_money(other) or other.profile.factors or other.name in profile.scales_with
    }
    stake = layout.stake.columns if layout.stake else []
    if is_money(column) or profile.scales_with or profile.tied or not profile.whole:
        blocked |= of_money | set(stake)
    name = words.readable(column.name)
    of_stake = set(stake) | {r for ref in stake for r in restating(layout.fields[ref], layout)}
    # How an order is cut into lines says little: orders are measured whole.
    is_line_size = column.ref in of_stake or words.hints(column.name, words.QUANTITY)
    if not named and layout.grain and is_line_size:
        return None
    if column.ref in stake:
        interest = max(interest, BUSINESS_FIGURE)
    where = []
    if profile.placeholder is not None:
        where = [Condition(column=column.ref, op="!=", value=profile.placeholder)]
    measure = Measure(agg="mean", columns=[column.ref], label=f"average {name}")
    return Target(measure, interest, good, blocked, where)


def _durations(layout: Layout, wishes: Wishes) -> Iterator[Target]:
    clock = layout.clock
    if clock is None:
        return
    ends = [
        end
        for end in layout.own("time")
        if end.alias == clock.alias and clock.name in end.profile.follows
    ]
    events = [end for end in ends if not words.hints(end.name, words.AUDIT | words.NOT_AN_EVENT)]
    for end in events + [end for end in ends if wishes.named(end) and end not in events]:
        if end.refs(end.profile.tied) & {other.ref for other in events[: ends.index(end)]}:
            continue
        named = wishes.named(end)
        label = f"time from {_event(clock.name)} to {_event(end.name)}"
        measure = Measure(agg="mean", columns=[clock.ref, end.ref], label=label, unit="days")
        good = next((outcome.good for outcome in named), None)
        interest = NAMED_BY_PROJECT if named else LIKELY_OUTCOME
        yield Target(measure, interest, good, frozenset(end.refs(end.profile.tied)))


def _event(name: str) -> str:
    parts = words.readable(name).split()
    kept = [part for part in parts if part not in ("at", "on", "date", "time", "timestamp", "ts")]
    return " ".join(kept or parts)


def gap_targets(layout: Layout) -> list[Target]:
    """Missing values, which are looked at over time only."""
    return [
        Target(missing(column), ANY_FLAG, "down", frozenset({column.ref}), by_segment=False)
        for column in layout.own("reference", "category", "flag", "amount", "text", "personal")
        if layout.clock and 0.002 < column.profile.null_share < 0.998
        # The newest rows always lack what is filled in at their end.
        if not (column.profile.filled_at_end or words.hints(column.name, words.ENDED))
    ]


def missing(column: Field) -> Measure:
    label = f"share with no {words.readable(column.name)}"
    return Measure(agg="rate", columns=[column.ref], value=None, label=label, unit="share")
