"""Numbers, as a reader wants them."""

from decisionbox_dagster.model.claim import Claim
from decisionbox_dagster.scan import phrases


def figure(value: float, claim: Claim, like: float) -> str:
    """A value of the claim's evidence. A duration is in the unit that suits `like`."""
    if is_share(claim):
        return phrases.percent(value)
    return phrases.figure(value, claim.measure, like) + " a day" * claim.measure.is_total


def is_share(claim: Claim) -> bool:
    """Whether its value is a group's share of a total."""
    return claim.top is not None or (claim.measure.is_total and not claim.over_time)


def about(value: float) -> str:
    """Two significant digits: an estimate should not look exact."""
    return f"{float(f'{value:.2g}'):,.0f}" if abs(value) >= 1 else f"{value:.1g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
