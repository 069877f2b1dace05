"""Lists of entities to call: those gone quiet by their own rhythm, and those down to half."""

from datetime import date, timedelta

import numpy as np
from scipy import special

from decisionbox_dagster.model.analysis import Watchlist
from decisionbox_dagster.model.claim import Claim, Evidence, Measure
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan import charts, words
from decisionbox_dagster.scan.check.measured import Checking, Measured
from decisionbox_dagster.scan.find.leads import Leads, claim_in
from decisionbox_dagster.scan.frame import MAX_ROWS
from decisionbox_dagster.scan.phrases import number
from decisionbox_dagster.scan.plan.subjects import HORIZONS, Subject
from decisionbox_dagster.scan.plan.targets import LIKELY_OUTCOME
from decisionbox_dagster.scan.reading import Reader, floats
from decisionbox_dagster.scan.stats.gaps import gap
from decisionbox_dagster.scan.stats.sums import Sums
from decisionbox_dagster.scan.wording import label, noun
from decisionbox_dagster.sql.claims import watchlists

MIN_LISTED = 5
# A quiet list must be this many times as long as chance would make it.
OVER_CHANCE = 1.5
# Entities really change if their days divide over the halves this much more unevenly than chance.
UNEVEN = 1.3
MIN_DAYS = 8
CHARTED = 10


def search_watchlists(reader: Reader, schema: Schema, entities: Subject, leads: Leads) -> None:
    layout = entities.layout
    horizon = next((days for days in HORIZONS if days * 4 <= layout.days), None)
    if horizon is None or layout.until is None:
        return
    share = min(4 * MAX_ROWS / (layout.table.rows or 1), 1.0)
    stake = layout.stake or Measure(agg="count", label=words.rows_of(layout.table.name))
    end, half = date.fromisoformat(layout.until[:10]), min(layout.days // 14, 26) * 7

    def listed(plan: Watchlist, days: int, **parts: str) -> Claim:
        measure = Measure(
            agg="rate", columns=stake.columns, label=stake.label, horizon=days, unit="share"
        )
        return claim_in(entities, "retention", measure, True, analysis=plan, **parts)

    def counted(claim: Claim) -> Evidence | None:
        row = reader.row(watchlists.shares(claim, schema, reader.dialect, share)).to_pylist()[0]
        if row["n"] < MIN_LISTED:
            return None
        return Evidence(**(row | {"n": round(row["n"] / share)}), sample_share=share)

    quiet, search = listed(Watchlist(rule="quiet"), horizon), leads.search(LIKELY_OUTCOME, 1)
    if (found := counted(quiet)) and found.value >= OVER_CHANCE * (found.baseline or 0):
        tested = (_beyond_chance(found, share), search)
        leads.add(
            quiet, found, interest=LIKELY_OUTCOME, stake=found.value, good="down", tested=tested
        )
    since = str(end - timedelta(days=2 * half))
    halved = listed(Watchlist(rule="halved"), half, since=since, until=str(end))
    if _entities_change(reader, schema, halved, share) and (found := counted(halved)):
        leads.add(halved, found, interest=LIKELY_OUTCOME, stake=found.value / 3)


def _beyond_chance(quiet: Evidence, share: float = 1.0) -> float:
    listed = round(quiet.n * share)
    return float(special.bdtrc(listed - 1, round(listed / quiet.value), quiet.baseline or 0))


def _entities_change(reader: Reader, schema: Schema, claim: Claim, share: float) -> bool:
    """If each keeps its own pace, those who halve are only unlucky, and there is nobody to call."""
    query = watchlists.days_by_half(claim, schema, reader.dialect, share)
    days, later, entities = map(floats, reader.read(query, 100_000).table.columns)
    entities = entities * (days >= MIN_DAYS)
    count = entities.sum()
    if count < MIN_LISTED or not 0 < (pace := later @ entities / (days @ entities)) < 1:
        return False
    spread = entities @ ((later - pace * days) ** 2 / (days * pace * (1 - pace)))
    return bool(spread >= UNEVEN * count and special.chdtrc(count - 1, spread) < 1e-6)


def check_watchlist(checking: Checking) -> Measured:
    claim, evidence, plan = checking.claim, checking.evidence, checking.claim.analysis
    assert isinstance(plan, Watchlist)
    if evidence.n < MIN_LISTED:
        return Measured(False, 0.0)
    listing = checking.listing(watchlists.listing(*checking.subject))
    at_risk = float(str(listing.rows[0][-1]))
    listing.columns, listing.rows = listing.columns[:-1], [row[:-1] for row in listing.rows]
    largest = [(str(row[0]), float(str(row[1])), True) for row in listing.rows[:CHARTED]]
    scale = charts.Scale(f"{label(claim)} at risk", False)
    measured = Measured(True, evidence.value, charts.bars(largest, scale, noun(claim)))
    measured.listing = listing
    if plan.rule == "quiet":
        measured.large = evidence.value >= OVER_CHANCE * (evidence.baseline or 0)
        measured.p = _beyond_chance(evidence)
        measured.details = [f"Until then they came to {number(at_risk)} in {label(claim)}."]
    else:
        measured.details = [f"Together they are down by {number(at_risk)}.", _trend(evidence)]
    return measured


def _trend(halved: Evidence) -> str:
    top = round(halved.n / halved.value)
    sides = (
        Sums(np.array([[top], [count], [top], [count], [count], [top]], float))
        for count in (halved.n, round((halved.baseline or 0) * top))
    )
    found = gap(next(sides), next(sides), True)
    if found.up and found.p < 0.01:
        return "More fell than rose, by more than regression to the mean explains."
    return "Regression to the mean explains that many, so this is a list to call and not a trend."
