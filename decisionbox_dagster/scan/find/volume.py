"""Changes in how much there is: in one segment, in a segment's share, or overall."""

from dataclasses import replace
from datetime import date

import numpy as np

from decisionbox_dagster.model.claim import Claim, Measure
from decisionbox_dagster.scan import words
from decisionbox_dagster.scan.find.changes import Change, Timeline
from decisionbox_dagster.scan.find.history import OWN_CHANGE
from decisionbox_dagster.scan.find.leads import Leads, Search, claim_of, evidence_of
from decisionbox_dagster.scan.find.segments import Part
from decisionbox_dagster.scan.frame import MIN_GROUP, Frame, Segmenter
from decisionbox_dagster.scan.plan.targets import BUSINESS_FIGURE, LIKELY_OUTCOME
from decisionbox_dagster.scan.stats import drivers
from decisionbox_dagster.scan.stats.gaps import Gap, change_matters
from decisionbox_dagster.scan.stats.series import DENSE_DAY, change
from decisionbox_dagster.scan.stats.shapes import best_shapes
from decisionbox_dagster.scan.stats.sums import Floats, Mask, add_up, quotient
from decisionbox_dagster.sql.claims.periods import periods
from decisionbox_dagster.sql.claims.reach import ClaimError

MAX_SEGMENTS = 4
MAX_TRIES = 12


class Volumes:
    def __init__(self, frame: Frame, leads: Leads) -> None:
        self.frame, self.leads = frame, leads
        layout, (days, places) = frame.subject.layout, frame.calendar
        counts = np.bincount(places, minlength=len(days) + 1)[:-1]
        # A day without rows in a busy table is a day on which it was closed.
        busy = counts.sum() / frame.share >= DENSE_DAY * max(int(np.count_nonzero(counts)), 1)
        # The first and the last day are seldom whole.
        kept = ((counts > 0) | (not busy)) & (days > days[0]) & (days < days[-1])
        since, until = (str(date.fromordinal(int(day))) for day in (days[0] + 1, days[-1]))
        self.time = Timeline(frame, kept, since, until)
        label = f"number of {frame.subject.scope.noun}"
        count = Measure(agg="count", label=label, unit="count")
        stakes = [layout.stake] if layout.stake else []
        self.measures = [
            measure.model_copy(update={"per": "active day" if busy else "day"})
            for measure in [*stakes, count]
        ]
        self.figures = {
            m.agg: frame.figures(m.model_copy(update={"per": "day"})) for m in self.measures
        }
        # Lines are an arbitrary unit; otherwise a count shows a change sooner than a sum does.
        self.by_segment = self.measures[0 if layout.grain else -1]
        # What runs for a range of dates, as a campaign does, has its rows within it.
        dated = {ref for link in layout.dated_links for ref in layout.fixed_by(link)}
        self.columns = [c for c in frame.attributes if self.time.covers(c) and c.ref not in dated]
        self.levels = sum(column.levels for column in self.columns)
        self.left: Mask = np.ones(len(frame), bool)

    def run(self) -> None:
        if not self.time.usable:
            return
        self.segments = self.leads.search(BUSINESS_FIGURE, self.levels * len(self.time.days))
        self.whole = self.leads.search(2 * BUSINESS_FIGURE, len(self.time.days))
        for _ in range(MAX_SEGMENTS):
            candidates = self._candidates()[:MAX_TRIES]
            if not any(map(self._accept_volume, candidates)):
                any(map(self._accept_share, candidates))
                break
        any(map(self._accept_overall, self.measures))

    def _candidates(self) -> list[Change]:
        y = self.figures[self.by_segment.agg][0]
        y = np.clip(y, 0, np.quantile(y[:: len(y) // 50_000 + 1], 0.999)) * self.left
        size = float(quotient(y @ y, float(y.sum())))
        found = []
        for column in self.columns:
            cube = self.time.cube(column, y)[:-1, :-1]
            share = quotient(cube.sum(axis=1, keepdims=True), float(cube.sum()))[: column.levels]
            daily = cube.sum(axis=0)
            residuals, variances = (
                cube[: column.levels] - share * daily,
                size * share * (1 - share) * daily,
            )
            if self.by_segment.per == "day":
                # In a thin table, a segment's burst is most of its day.
                variances = np.broadcast_to(variances.mean(axis=1, keepdims=True), variances.shape)
            shapes = best_shapes(residuals, variances, self.time.days, size**2 * 0.1)
            for level, shape in enumerate(shapes):
                # Days differ by more than chance would have it, in some segments far more.
                excess = max(
                    float(np.median(quotient(residuals[level] ** 2, variances[level]))) / 0.455, 1
                )
                if shape.merit > 8 and cube[level].sum() >= MIN_GROUP * size / 2:
                    gain = shape.gain / excess**0.5 * (1 - 0.002 * min(len(column.column.name), 25))
                    found.append(Change(shape, Part(column, [level]), gain))
        return sorted(found, key=lambda candidate: -candidate.gain)

    def _claim(
        self, candidate: Change, measure: Measure, up: bool = True, **parts: object
    ) -> Claim:
        dated = self.time.dated(candidate.shape)
        return claim_of(self.frame, candidate.shape.kind, measure, up, **dated, **parts)

    def _change(self, claim: Claim, rows: Mask | None, rest: Mask | None = None) -> Gap:
        y, w = self.figures[claim.measure.agg]
        series = self.time.series(y, w, rows, False, volume=True)
        others = None if rest is None else self.time.series(y, w, rest, False, volume=True)
        try:
            gap = change(series, periods(claim), claim.kind, others)
        except ClaimError:
            return Gap(0, 0, 0)
        large = change_matters(gap.value, gap.baseline, claim.kind, False, volume=True)
        return gap if large else replace(gap, p=1.0)

    def _accept_volume(self, candidate: Change) -> bool:
        assert candidate.part
        part, search = (
            candidate.part,
            Search(self.segments.weight, candidate.shape.tests * self.levels),
        )
        segment, rows = [part.column.condition(part.levels)], part.rows
        claim, rest = (
            self._claim(candidate, self.by_segment, segment=segment),
            part.column.known & ~rows,
        )
        own = self._change(claim, rows)
        if own.p > OWN_CHANGE or self._is_one_account(rows, candidate, own):
            return False
        gaps = [self._change(claim, rows, rest)]
        if not self.left.all():
            gaps.append(self._change(claim, rows & self.left, rest & self.left))
        p = max(gap.p if gap.up == own.up else 1.0 for gap in gaps)
        if not search.passes(p) or self._rest_moved_more(claim, rest, own):
            return False
        claim = self._claim(candidate, self.by_segment, own.up, segment=segment)
        self._keep(claim, replace(own, p=p), search, BUSINESS_FIGURE)
        self.left = self.left & ~rows
        return True

    def _rest_moved_more(self, claim: Claim, rest: Mask, own: Gap) -> bool:
        other = self._change(claim, rest & self.left)
        sizes = [
            abs(g.value - g.baseline) / max(abs(g.value), abs(g.baseline), 1e-12)
            for g in (own, other)
        ]
        return sizes[1] > sizes[0]

    def _is_one_account(self, rows: Mask, candidate: Change, own: Gap) -> bool:
        """One customer's large order is no change in their country."""
        codes, size = self.frame.key(self.frame.subject.layout.entity)
        places, shape = self.time.places, candidate.shape
        inside = (places >= shape.start) & (places < shape.end)
        rows = rows & (inside if own.up or shape.kind == "trend" else ~inside)
        totals = add_up(codes[rows], size, np.abs(self.figures[self.by_segment.agg][0][rows]))
        return size > 1 and bool(totals[1:].max() > totals.sum() / 2)

    def _accept_share(self, candidate: Change) -> bool:
        """A segment that stood still while the rest moved, or is too thin to test alone."""
        assert candidate.part
        part, search = (
            candidate.part,
            Search(self.segments.weight, candidate.shape.tests * self.levels),
        )
        if not self.left.all() or self.frame.subject.layout.grain:
            return False
        value = part.column.values[part.levels[0]]
        label = f"share with {words.readable(part.column.column.name)} “{value}”"
        measure = Measure(
            agg="rate", columns=[part.column.ref], value=value, label=label, unit="share"
        )
        claim = self._claim(candidate, measure)
        series = self.time.series(
            part.rows.astype(float), part.column.known.astype(float), None, False, binary=True
        )
        gap = change(series, periods(claim), claim.kind)
        if search.passes(gap.p) and change_matters(gap.value, gap.baseline, claim.kind, True):
            self.leads.add(
                self._claim(candidate, measure, gap.up),
                evidence_of(self.frame, gap),
                interest=BUSINESS_FIGURE * 0.75,
                stake=(gap.value - gap.baseline) * gap.n / len(self.frame),
                tested=(gap.p, search),
            )
            self.left = self.left & ~part.rows
            return True
        return False

    def _accept_overall(self, measure: Measure) -> bool:
        y = self.figures[measure.agg][0]
        daily = self.time.by_day(y)
        usual = quotient(add_up(self.time.days % 7, 7, daily), add_up(self.time.days % 7, 7))
        expected = usual[self.time.days % 7]
        (shape,) = best_shapes(
            (daily - expected)[None],
            np.full((1, len(daily)), np.var(daily - expected) + 1e-12),
            self.time.days,
            0,
        )
        candidate, search = Change(shape, None, shape.gain), Search(self.whole.weight, shape.tests)
        claim = self._claim(candidate, measure)
        raw = self._change(claim, None)
        # What is left once the segments that changed by themselves are taken out.
        net = raw if self.left.all() else self._change(claim, self.left)
        p = max(raw.p, net.p if net.up == raw.up else 1.0)
        if not search.passes(p):
            return False
        column = self._breakdown(claim, y)
        claim = self._claim(candidate, measure, raw.up, breakdown=column.ref if column else None)
        self._keep(claim, replace(raw, p=p), search, LIKELY_OUTCOME)
        return True

    def _breakdown(self, claim: Claim, y: Floats) -> Segmenter | None:
        spans = periods(claim)
        days = self.time.series(y, y, None, False)
        before, after = days.during(spans.baseline), days.during(spans.inside)

        def lead(column: Segmenter) -> float:
            cube = self.time.cube(column, y)[:, :-1]
            return drivers.of_volume(cube[:, before].mean(axis=1), cube[:, after].mean(axis=1)).lead

        return max(self.columns, key=lead, default=None)

    def _keep(self, claim: Claim, gap: Gap, search: Search, interest: float) -> None:
        y = self.figures[claim.measure.agg][0]
        days = self.time.series(y, y, None, False).during(periods(claim).inside).sum()
        self.leads.add(
            claim,
            evidence_of(self.frame, gap, totals=True),
            interest=interest,
            stake=(gap.value - gap.baseline) * days / max(abs(y.sum()), 1e-12),
            good="up" if self.frame.subject.layout.stake else None,
            tested=(gap.p, search),
        )
