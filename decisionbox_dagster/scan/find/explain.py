"""Keep the best explanation of a measure, subtract it, and look again."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import islice

import numpy as np

from decisionbox_dagster.model.claim import Kind
from decisionbox_dagster.model.scan import Lead
from decisionbox_dagster.scan.find import changes, segments
from decisionbox_dagster.scan.find.changes import Change, Cube, Timeline
from decisionbox_dagster.scan.find.fit import Fit
from decisionbox_dagster.scan.find.history import History
from decisionbox_dagster.scan.find.leads import PROVISIONAL, Leads, Search, claim_of, evidence_of
from decisionbox_dagster.scan.find.pairs import Pairs
from decisionbox_dagster.scan.find.segments import (
    Group,
    Tally,
    best_single,
    compare,
    explains,
    vanishes_within,
)
from decisionbox_dagster.scan.frame import MIN_GROUP, Frame, Segmenter
from decisionbox_dagster.scan.plan.targets import ANY_AMOUNT, LIKELY_OUTCOME, MAX_FINDINGS, Target
from decisionbox_dagster.scan.stats.gaps import Gap, is_wide, matters

MAX_PAIRS = 2
MAX_MISLEADING = 2
# So many events must be expected in a group before their absence is put down to structure.
EXPECTED_EVENTS = 10


class Explainer:
    def __init__(
        self,
        frame: Frame,
        target: Target,
        fit: Fit,
        columns: list[Segmenter],
        time: Timeline | None,
        crossed: Callable[[], Pairs],
        leads: Leads,
    ) -> None:
        self.frame, self.target, self.fit, self.leads = frame, target, fit, leads
        self.columns = columns if target.by_segment else []
        self.history = History(frame, target, fit, time, self.columns, leads) if time else None
        levels = sum(column.levels for column in self.columns)
        self.singles = leads.search(target.interest, levels)
        with_pairs = target.interest >= 1 and not target.sign and len(self.columns) > 1
        self.pairs = leads.search(target.interest / 3, with_pairs * levels**2 / 2)
        self.crossed = crossed
        self.pairs_left = MAX_PAIRS if with_pairs else 0
        self.groups: list[tuple[Group, Lead]] = []
        self.at_first_sight: list[Group] = []
        self.tried: set[Hashable] = set()

    def run(self) -> None:
        for _ in range(self.target.max_findings):
            if not any(self._accept(candidate) for candidate in self._candidates()):
                break
        for group, lead in self.groups:
            # A later finding may account for an earlier one.
            others = {p.column for g, _ in self.groups for p in g.parts}
            others = {c for c in others if all(c.ref != part.column.ref for part in group.parts)}
            found = (c.ref for c in others if explains(c, self.fit, group.inside, group.outside))
            lead.evidence.explained_by = sorted(found)
        if self.target.interest >= LIKELY_OUTCOME:
            list(islice(filter(self._note_if_misleading, self.at_first_sight), MAX_MISLEADING))
        if self.history:
            self.history.add_change_of_mix()

    def _note_if_misleading(self, group: Group) -> bool:
        """Anyone with a pivot table will see a wide gap, so say what accounts for it."""
        found = [part.column for known, _ in self.groups for part in known.parts]
        column, inside, outside = group.parts[0].column, group.inside, group.outside
        # A part of a group that was found is no other view of it.
        coarser = self.frame.subject.layout.fixed_by(column.column)
        if any(other.ref in coarser for other in found):
            return False
        cluster = segments.cluster_of(self.frame, group)
        raw = compare(self.frame, self.fit, inside, outside, cluster)
        if not (self.singles.passes(raw.p) and is_wide(raw.value, raw.baseline)):
            return False
        reasons = [c.ref for c in found if explains(c, self.fit, inside, outside, 0.5)][:1]
        if reasons:
            self._keep(group, raw, self.singles)
            self.groups.pop()[1].evidence.explained_by = reasons
        return bool(reasons)

    def _candidates(self) -> list[Group | Change]:
        """Best first, each charged for the number that it was picked from."""
        least = self.fit.variance_per_unit * MIN_GROUP / 2
        self.tallies, cubes = [], []
        # Until something is subtracted, units mostly vary alike, and counting them is enough.
        variances = self.fit.variances if np.ptp(self.fit.variances) else self.fit.variances[0]
        for column in self.columns:
            if self.history and self.history.time.covers(column):
                r, v = (self.history.time.cube(column, x) for x in (self.fit.residuals, variances))
                self.tallies.append(Tally(column, r.sum(axis=1), v.sum(axis=1)))
                cubes.append(Cube(column, r[:, :-1], v[:, :-1]))
            else:
                self.tallies.append(segments.tally(column, self.fit))
        used = {part.column.ref for group, _ in self.groups for part in group.parts}
        unused = [tally for tally in self.tallies if tally.column.ref not in used]
        options: list[tuple[Group | Change, float, Search]] = [
            (group, group.gain, self.singles)
            for group in filter(
                None, (best_single(tally, least, self.target.sign) for tally in unused)
            )
        ]
        if self.fit.fresh:
            singles = (
                group
                for group, _, _ in options
                if isinstance(group, Group) and not group.parts[0].column.ordered
            )
            self.at_first_sight = sorted(singles, key=lambda group: -group.gain)[:MAX_FINDINGS]
        if self.pairs_left:
            options += [
                (g, g.gain, self.pairs) for g in self.crossed().best(unused, self.fit, least)
            ]
        if self.history:
            over_time = [
                *changes.within(self.history.time, cubes, least),
                self.history.overall(least),
            ]
            options += [(c, c.shape.gain, self.history.search_for(c)) for c in over_time]
        worth = [
            (candidate.gain - 2 * math.log(search.tests), candidate)
            for candidate, gain, search in options
            if gain > 2 * math.log(search.tests / PROVISIONAL) - 4
        ]
        # Of columns that split the units alike, the one with the plainest name.
        worth.sort(key=lambda pair: -pair[0] * (1 - 0.002 * _name_length(pair[1])))
        return [candidate for _, candidate in worth]

    def _accept(self, candidate: Group | Change) -> bool:
        if isinstance(candidate, Change):
            assert self.history
            part = candidate.part
            key: Hashable = (candidate.shape, part and (part.column.ref, *part.levels))
        else:
            key = frozenset((part.column.ref, *part.levels) for part in candidate.parts)
        if key in self.tried:
            return False
        self.tried.add(key)
        if isinstance(candidate, Change):
            return self.history is not None and self.history.accept(candidate)
        return self._accept_group(candidate)

    def _accept_group(self, group: Group) -> bool:
        fit, inside, outside = self.fit, group.inside, group.outside
        single, column = len(group.parts) == 1, group.parts[0].column
        search = self.singles if single else self.pairs
        cluster = segments.cluster_of(self.frame, group)
        raw = compare(self.frame, fit, inside, outside, cluster)
        if not (search.passes(raw.p) and matters(raw.value, raw.baseline, fit.binary)):
            return False
        if fit.binary and self.target.measure.gather is None:
            if abs(raw.value - raw.baseline) > 0.94:
                self.columns = [other for other in self.columns if other is not column]
                return single
            if self._is_structure(raw):
                fit.subtract(inside.astype(np.intp), 2)
                return True
        net = raw if fit.fresh else compare(self.frame, fit, inside, outside, cluster, True)
        if not (search.passes(net.p) and self._agrees(net, raw)):
            return False
        if self._is_proxy(group) if single else not self._needs_both(group, raw):
            return False
        if self._had_unusual_days(group):
            return False
        if self._turns_by_order(group, raw):
            fit.subtract(inside.astype(np.intp), 2)
            return True
        self._keep(group, replace(raw, p=max(raw.p, net.p)), search)
        if single:
            self._add_other_extreme(group, raw)
            fit.subtract(column.codes, column.size)
        else:
            self.pairs_left -= 1
            fit.subtract(inside.astype(np.intp), 2)
        return True

    def _agrees(self, other: Gap, raw: Gap) -> bool:
        return other.up == raw.up and matters(other.value, other.baseline, self.fit.binary)

    def _is_structure(self, raw: Gap) -> bool:
        """An empty cell where many are expected comes from how the table was built."""
        rest, rate = float(self.fit.w.sum()) - raw.n, self.fit.mean
        return any(
            (share == 0 and count * rate >= EXPECTED_EVENTS)
            or (share == 1 and count * (1 - rate) >= EXPECTED_EVENTS)
            for share, count in ((raw.value, raw.n), (raw.baseline, rest))
        )

    def _is_proxy(self, group: Group) -> bool:
        """A column of many levels can explain more than any one of its levels does."""
        inside, outside = group.inside, group.outside
        return any(
            tally.column.ref != group.parts[0].column.ref
            and tally.spread > group.gain
            and explains(tally.column, self.fit, inside, outside)
            for tally in self.tallies
        )

    def _had_unusual_days(self, group: Group) -> bool:
        """The rest fared the same on the days that the group has."""
        if self.history is None:
            return False
        time = self.history.time
        pools = np.append(time.pools, time.pools.max() + 1)
        return vanishes_within(pools[time.places], self.fit, group.inside, group.outside)

    def _turns_by_order(self, group: Group, raw: Gap) -> bool:
        """Smaller lines may only mean that larger orders are cut into more of them."""
        subject, measure = self.frame.subject, self.target.measure
        order = subject.layout.grain
        if (
            not order
            or subject.scope.grain
            or measure.agg != "mean"
            or self.target.interest > ANY_AMOUNT
        ):
            return False
        if not {part.column.ref for part in group.parts} <= subject.layout.fixed_by(order):
            return False
        orders = self.frame.key(order)[0]
        inside, outside = (
            self.fit.y[rows].sum() / len(np.unique(orders[rows]))
            for rows in (group.inside, group.outside)
        )
        return (inside > outside) != raw.up and matters(inside, outside, False)

    def _needs_both(self, group: Group, raw: Gap) -> bool:
        inside, cluster = group.inside, segments.cluster_of(self.frame, group)
        others = (group.outside & part.rows for part in group.parts)
        gaps = (compare(self.frame, self.fit, inside, other, cluster, True) for other in others)
        return all(gap.p < 0.001 and self._agrees(gap, raw) for gap in gaps)

    def _add_other_extreme(self, group: Group, raw: Gap) -> None:
        """The worst level beside the best, if it stands out from those in between."""
        column, taken = group.parts[0].column, group.parts[0].levels
        tally = next(tally for tally in self.tallies if tally.column is column)
        if (
            column.ordered
            or column.levels - len(taken) < 3
            or self.target.max_findings < MAX_FINDINGS
        ):
            return
        left = np.isin(np.arange(column.size), taken, invert=True)
        rest = Tally(column, tally.residuals * left, tally.variances * left)
        other = best_single(rest, self.fit.variance_per_unit * MIN_GROUP, -1 if raw.up else 1)
        if other is None:
            return
        cluster = segments.cluster_of(self.frame, other)
        alone = compare(self.frame, self.fit, other.inside, other.outside, cluster)
        between = other.outside & ~group.inside
        net = compare(self.frame, self.fit, other.inside, between, cluster, True)
        strong = matters(net.value, net.baseline, self.fit.binary, 1.4) and net.up != raw.up
        p = max(net.p, alone.p)
        built_in = self.fit.binary and self._is_structure(alone)
        if strong and self.singles.passes(p) and self._agrees(alone, net) and not built_in:
            self._keep(other, replace(alone, p=p), self.singles, 0.7)

    def _keep(self, group: Group, gap: Gap, search: Search, interest: float = 1.0) -> None:
        measure, cluster = self.target.measure, segments.cluster_of(self.frame, group)
        kinds: dict[str | None, Kind] = {"came_back": "retention", "reached": "funnel"}
        claim = claim_of(
            self.frame,
            kinds.get(measure.gather, "segment"),
            measure,
            gap.up,
            segment=[part.column.condition(part.levels) for part in group.parts],
            where=self.target.where,
            cluster=cluster.ref if cluster else None,
        )
        lead = self.leads.add(
            claim,
            evidence_of(self.frame, gap),
            interest=self.target.interest * interest * (1 if len(group.parts) == 1 else 0.8),
            stake=(gap.value - gap.baseline)
            * self.fit.w[group.inside].sum()
            / np.abs(self.fit.y).sum(),
            good=self.target.good,
            tested=(gap.p, search),
        )
        self.groups.append((group, lead))


def _name_length(candidate: Group | Change) -> int:
    parts = candidate.parts if isinstance(candidate, Group) else filter(None, [candidate.part])
    return min(sum(len(part.column.column.name) for part in parts), 25)
