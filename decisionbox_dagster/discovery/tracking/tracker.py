"""Gives a run's insights their history, and brings back the open findings that it did not see."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from uuid import NAMESPACE_OID, uuid5

from decisionbox_dagster.discovery.tracking import wording
from decisionbox_dagster.discovery.tracking.following import (
    Follower,
    Outcome,
    as_figure,
    data_end,
    stance,
)
from decisionbox_dagster.discovery.tracking.identity import (
    retells,
    same_finding,
    same_subject,
    same_way,
)
from decisionbox_dagster.discovery.tracking.judging import Move
from decisionbox_dagster.model.errors import one_line
from decisionbox_dagster.model.history import History, HistoryStatus, Reading
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.pack import Tone
from decisionbox_dagster.model.project import Project, digest
from decisionbox_dagster.model.tracking import Tracked
from decisionbox_dagster.scan.reading import TABLE_FAULTS
from decisionbox_dagster.scan.stats.gaps import interval
from decisionbox_dagster.scan.validation import validate
from decisionbox_dagster.sql.claims.reach import ClaimError, Reach

# A finding that nobody finds again is no longer listed after this many runs, unless it is liked.
MAX_MISSES = 8
MAX_READINGS = 52
THREADS = 4
FAULTS = (ClaimError, *TABLE_FAULTS)

# Where nobody has said which way is good, no move is called better or worse.
_STATUS: dict[tuple[Tone, Move], HistoryStatus] = {
    ("bad", "stronger"): "worsened",
    ("bad", "weaker"): "improved",
    ("bad", "gone"): "resolved",
    ("good", "stronger"): "improved",
    ("good", "weaker"): "worsened",
    ("good", "gone"): "worsened",
    ("neutral", "gone"): "resolved",
}


@dataclass
class Tracker:
    project: Project
    discovery_id: str
    follower: Follower
    known: list[Tracked]
    # Finding ids.
    muted: Collection[str] = ()
    watched: Collection[str] = ()
    # The areas that this run reports on.
    areas: Collection[str] = ()
    date: datetime = field(default_factory=now)
    muted_now: int = 0

    def track(self, found: Sequence[Insight]) -> list[Insight]:
        """What to show: those of `found` that are news or still open, then those brought back."""
        claimed = [each for each in found if each.checked or (each.survived and not each.claim)]
        earlier, unclaimed, again = list(self.known), [], {}
        for insight in claimed:
            twins = [k for k in earlier if k.id not in again and same_finding(insight, k.insight)]
            if twins:
                again[min(twins, key=lambda twin: twin.closed).id] = insight
            else:
                unclaimed.append(insight)

        with ThreadPoolExecutor(THREADS) as pool:
            shown = list(pool.map(lambda k: self._continue(k, again.get(k.id), claimed), earlier))
            news = [each for each in unclaimed if not self._is_told(each, earlier)]
            begun = list(pool.map(self._begin, news))
        self.known += [known for known, _ in begun]
        self.muted_now += len(again.keys() & set(self.muted))

        places = {insight.id: place for place, insight in enumerate(found)}
        unchecked = [each for each in found if all(each is not other for other in claimed)]
        listed = [*filter(None, shown), *(insight for _, insight in begun), *unchecked]
        return sorted(listed, key=lambda insight: places.get(insight.id, len(places)))

    @property
    def _source(self) -> str:
        warehouse = self.project.warehouse
        rows_seen = {"provider", "project_id", "datasets", "filter_field", "filter_value"}
        return digest(warehouse.model_dump(include=rows_seen))

    def _is_told(self, insight: Insight, earlier: Sequence[Tracked]) -> bool:
        told = [k for k in earlier if k.source == self._source and retells(insight, k)]
        self.muted_now += any(known.id in self.muted for known in told)
        return bool(told)

    def _begin(self, insight: Insight, known: Tracked | None = None) -> tuple[Tracked, Insight]:
        """`known` keeps its id, and starts afresh."""
        end = insight.claim and data_end(insight.claim)
        fresh = Tracked(
            id=known.id if known else digest([self.discovery_id, insight.id])[:24],
            source=self._source,
            insight=insight,
            first_seen=self.date,
            reported=as_figure(insight),
            reported_until=end,
            marks=[end] if end else [],
        )
        try:
            self.follower.begin(fresh)
        except FAULTS:
            # The next run can still measure it, with the validator's own figures.
            fresh.recent = None
        sql = insight.evidence.sql if insight.evidence else None
        first = Outcome("same", wording.FIRST, fresh.reported, sql)
        return fresh, self._noted(fresh, insight, "new", first)

    def _continue(
        self, known: Tracked, again: Insight | None, found: Sequence[Insight]
    ) -> Insight | None:
        claim = known.insight.claim
        if known.id in self.muted:
            return None
        if known.source != self._source:
            if again is None:
                return None
            fresh, shown = self._begin(again, known)
            vars(known).update(vars(fresh))
            return shown
        if claim is None or claim.analysis or known.reported is None:
            return self._as_found(known, again)
        if claim.kind == "spike":
            # It is told once. A run on the very same data tells what that run told.
            repeat = again and again.claim and again.claim.until == claim.until
            return self._unchanged(known, again) if again and repeat else None
        if known.closed:
            return self._relapse(known, found)
        if again and _is_unchanged(known, again):
            return self._unchanged(known, again)
        if again is None and (not self._in_reach(known) or self._is_forgotten(known, found)):
            return None
        return self._remeasured(known, again, found)

    def _as_found(self, known: Tracked, again: Insight | None) -> Insight | None:
        """What cannot be measured on new rows alone is never called better, worse or over."""
        if again:
            # A window that moves on is held against the last one, and not the first.
            known.insight = again
            return self._unchanged(known, again, wording.FOUND_AGAIN)
        if known.id in self.watched and known.insight.claim and self._in_reach(known):
            missed = Outcome("same", wording.NOT_FOUND_AGAIN)
            return self._noted(known, self._recalled(known), "persisting", missed)
        return None

    def _unchanged(self, known: Tracked, again: Insight, text: str = wording.UNCHANGED) -> Insight:
        sql = again.evidence.sql if again.evidence else None
        return self._noted(known, again, "persisting", Outcome("same", text, as_figure(again), sql))

    def _is_forgotten(self, known: Tracked, found: Sequence[Insight]) -> bool:
        wanted = known.id in self.watched or self._is_hinted_at(known, found)
        return known.misses >= MAX_MISSES and not wanted

    def _remeasured(
        self, known: Tracked, again: Insight | None, found: Sequence[Insight]
    ) -> Insight | None:
        try:
            outcome = self.follower.follow(known)
        except FAULTS as error:
            text = f"It could not be measured again: {one_line(error)}"
            outcome = Outcome("same", text, has_new_rows=True)
        status = _STATUS.get((stance(known.insight), outcome.move), "persisting")
        known.closed = outcome.move == "gone"
        if again or status != "persisting" or self._is_hinted_at(known, found):
            known.misses = 0
        else:
            known.misses += outcome.has_new_rows
        if self._is_forgotten(known, found):
            return None
        first, latest = known.insight.claim, again and again.claim
        same_baseline = first and latest and (not first.over_time or first.window == latest.window)
        shown = again if again and same_baseline and not known.closed else self._recalled(known)
        return self._noted(known, shown, status, outcome)

    def _relapse(self, known: Tracked, found: Sequence[Insight]) -> Insight | None:
        """The old rows keep a resolved finding in the scan's sight, so only new rows count."""
        if not (known.id in self.watched or self._is_hinted_at(known, found)):
            return None
        try:
            outcome = self.follower.follow(known)
        except FAULTS:
            return None
        if outcome.move != "stronger":
            return None
        known.closed = False
        back = Outcome("stronger", f"{wording.BACK} {outcome.text}", outcome.figure, outcome.sql)
        return self._noted(known, self._recalled(known), "new", back)

    def _is_hinted_at(self, known: Tracked, found: Sequence[Insight]) -> bool:
        claim = known.insight.claim
        return any(
            claim and each.claim and same_subject(each.claim, claim) and same_way(each.claim, claim)
            for each in found
        )

    def _in_reach(self, known: Tracked) -> bool:
        """Whether its area is reported on, and its columns are there and not excluded."""
        claim = known.insight.claim
        assert claim
        if known.insight.analysis_area not in self.areas:
            return False
        refs = [*claim.measure.columns, *(condition.column for condition in claim.segment)]
        try:
            reach = Reach(claim, self.follower.schema)
            columns = [reach.split(ref) for ref in refs]
        except ClaimError:
            return False
        excludes = self.project.focus.excludes
        return not excludes(claim.table) and not any(
            excludes(reach.tables[alias].qualified, name) for alias, name in columns
        )

    def _recalled(self, known: Tracked) -> Insight:
        """As first reported, with the figures that its SQL gives today."""
        today = validate(self.follower.fence, self.follower.schema, known.insight)
        insight = today if today.checked else known.insight
        own_id = str(uuid5(NAMESPACE_OID, f"{self.discovery_id}:{known.id}"))
        return insight.model_copy(update={"id": own_id, "source_steps": None})

    def _noted(
        self, known: Tracked, insight: Insight, status: HistoryStatus, outcome: Outcome
    ) -> Insight:
        reading = Reading(discovery_id=self.discovery_id, date=self.date, status=status)
        if figure := outcome.figure:
            binary = insight.claim is not None and insight.claim.measure.agg == "rate"
            reading.value, reading.baseline, reading.n = figure.value, figure.baseline, figure.n
            reading.interval = interval(figure.value, figure.value_error or 0, binary)
            reading.sql = outcome.sql
        # Each earlier discovery holds the SQL of its own reading.
        earlier = [run.model_copy(update={"sql": None}) for run in known.runs]
        known.runs = [*earlier[:1], *earlier[1:][2 - MAX_READINGS :], reading]
        history = History(
            finding_id=known.id,
            status=status,
            text=outcome.text,
            first_seen=known.first_seen,
            watched=known.id in self.watched,
            runs=known.runs,
        )
        return insight.model_copy(update={"history": history})


def _is_unchanged(known: Tracked, again: Insight) -> bool:
    """The same SQL still gives the first figures, so no row has arrived."""
    first, latest = (
        each.evidence and (each.evidence.sql, each.evidence.n, f"{each.evidence.value:.9g}")
        for each in (known.insight, again)
    )
    return first == latest and all(run.status in ("new", "persisting") for run in known.runs)
