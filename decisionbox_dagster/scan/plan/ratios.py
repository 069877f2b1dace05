"""Ratios and shares that the data implies: discounts, margins and shares of spend."""

from decisionbox_dagster.model.claim import Condition, Measure
from decisionbox_dagster.scan import phrases, words
from decisionbox_dagster.scan.plan.layout import Field, Layout
from decisionbox_dagster.scan.plan.targets import BUSINESS_FIGURE, Target, Wishes, is_money

FEW_FINDINGS = 2
MAX_KINDS = 4
MAX_SHARES = 6


def in_place_of_parts(targets: list[Target], layout: Layout, wishes: Wishes) -> list[Target]:
    """The average of an amount that is part of the stake only says how large the rows are."""
    money = frozenset(c.ref for c in layout.with_role("amount") if is_money(c) or c.profile.factors)
    ratios = {
        part.ref: Target(
            measure,
            BUSINESS_FIGURE,
            "up" if measure.less else wishes.good(part.name),
            money | {part.ref, *measure.columns},
            max_findings=FEW_FINDINGS,
            of_stake=True,
            sign=int(part.ref in measure.over),
        )
        for part in layout.own("amount")
        if not wishes.named(part) and (measure := _ratio(part, layout))
    }
    kept = [
        target
        for target in targets
        if target.measure.expression or ratios.keys().isdisjoint(target.measure.columns)
    ]
    return sorted([*kept, *ratios.values()], key=lambda target: -target.interest)


def _ratio(part: Field, layout: Layout) -> Measure | None:
    """A name alone is not enough: the amount must grow with the whole, or be mostly zero."""
    if layout.stake is None or part.ref in layout.stake.columns:
        return None
    stake, profile = layout.stake, part.profile
    whole = layout.fields[stake.columns[-1]]
    weight = stake.columns[0] if stake.columns[1:] else None
    grows = whole.name in profile.scales_with or whole.name in profile.tied
    is_discount = words.hints(part.name, words.DISCOUNT) and is_money(part)
    is_discount = is_discount and (
        grows or (profile.common[:1] == [0] and not profile.whole and float(str(profile.high)) > 1)
    )
    is_named = words.hints(part.name, words.GOODS_COST | words.MARGIN) and not words.hints(
        part.name, words.MEASURED
    )
    is_part = (whole.name in profile.scales_with and not profile.whole) or (grows and is_named)
    if part.name in whole.profile.factors or not (is_discount or is_part):
        return None
    name = words.readable(part.name)
    ratio = Measure(agg="ratio", columns=[part.ref, whole.ref], unit="share", weight=weight)
    ratio.label = f"{name} as a share of {stake.label}"
    if is_discount:
        ratio.over = [whole.ref, part.ref]
        ratio.label = " ".join(
            "discount" if word == "disc" else word for word in [*name.split(), "rate"]
        )
    elif (
        set(words.words(part.name)) - {"unit", "total", "of", "goods", "amount"} <= words.GOODS_COST
    ):
        ratio.columns, ratio.less, ratio.over = [whole.ref, part.ref], [part.ref], [whole.ref]
        ratio.label = "margin"
    return ratio


def shares_of_stake(layout: Layout) -> list[Target]:
    """For each entity, the part of its stake that goes to one kind of item."""
    if layout.stake is None or layout.entity is None:
        return []
    stake = layout.stake
    of_buyer = layout.fixed_by(layout.entity) | (
        layout.fixed_by(layout.grain) if layout.grain else set()
    )
    shares = [
        Measure(
            agg="ratio",
            columns=stake.columns,
            only=[Condition(column=kind.ref, value=value)],
            label=f"share of {stake.label} on {words.readable(kind.name)} {phrases.value(value)}",
            unit="share",
        )
        for kind in layout.with_role("flag", "category")
        if kind.via and kind.ref not in of_buyer and kind.profile.distinct <= MAX_KINDS
        if not layout.reach.is_match(kind.ref)
        # The commonest kind's share is what the others leave.
        for value in kind.profile.common[1:]
    ]
    return [
        Target(share, BUSINESS_FIGURE, by_time=False, max_findings=1)
        for share in shares[:MAX_SHARES]
    ]
