"""The scan: for each table, most important first, search its rows, orders and entities."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date

from decisionbox_dagster.model.focus import Focus, OutcomeHint
from decisionbox_dagster.model.scan import ScanStep
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan.find import quality
from decisionbox_dagster.scan.find.cohorts import search_cohorts
from decisionbox_dagster.scan.find.concentration import search_concentration
from decisionbox_dagster.scan.find.funnels import Funnel, find_funnel, note_weakest_step
from decisionbox_dagster.scan.find.leads import Leads
from decisionbox_dagster.scan.find.measures import search_measures, sensitivity
from decisionbox_dagster.scan.find.volume import Volumes
from decisionbox_dagster.scan.frame import MIN_GROUP, Frame, load
from decisionbox_dagster.scan.plan import subjects
from decisionbox_dagster.scan.plan.layout import Layout
from decisionbox_dagster.scan.plan.subjects import Subject
from decisionbox_dagster.scan.plan.targets import Wishes
from decisionbox_dagster.scan.reading import SEARCH_SHARE, TABLE_FAULTS, Reader
from decisionbox_dagster.sql.fence import Fence

MIN_ROWS = 2 * MIN_GROUP
QUERIES_PER_TABLE = 5


def scan(
    fence: Fence,
    schema: Schema,
    focus: Focus,
    hints: Sequence[OutcomeHint] = (),
    done: Collection[str] = (),
) -> Iterator[ScanStep]:
    """Steps whose keys are `done` are not made again."""
    reader, wishes = Reader(fence, focus.max_queries * SEARCH_SHARE), Wishes(focus, hints)
    layouts = [Layout(table, schema) for table in schema.tables if (table.rows or 0) >= MIN_ROWS]
    left_out = []
    for layout in layouts:
        if reader.left < QUERIES_PER_TABLE:
            left_out.append(layout.table.qualified)
        else:
            yield from _TableScan(reader, schema, layout, wishes, _newest(layouts)).steps(done)
    if left_out and "left out" not in done:
        purpose = f"Leave out {len(left_out):,} tables that the query budget did not reach"
        yield ScanStep(key="left out", purpose=purpose, left_out=left_out)


def _newest(layouts: list[Layout]) -> date | None:
    """The last day of the most important table of events, unless that lies in the future."""
    events = (layout for layout in layouts if layout.clock and not layout.is_lookup)
    days = [date.fromisoformat(str(layout.until)[:10]) for layout in events]
    return max((day for day in days[:3] if (day - date.today()).days <= 1), default=None)


class _TableScan:
    def __init__(
        self, reader: Reader, schema: Schema, layout: Layout, wishes: Wishes, newest: date | None
    ) -> None:
        self.reader, self.schema, self.layout, self.newest = reader, schema, layout, newest
        self.rows = subjects.rows(layout, wishes)
        self.others = list(
            filter(None, [subjects.orders(layout, wishes), subjects.entities(layout)])
        )
        self.checks = list(quality.checks(layout))
        self.rows.extras += [check.measure for check in self.checks]
        self.rows.keys += [k for c in self.checks for k in c.filled if k not in self.rows.keys]
        self.funnel: Funnel | None = None

    def steps(self, done: Collection[str]) -> Iterator[ScanStep]:
        # The rows' step is yielded last: it says that the table is done, since the others need it.
        if self._key(self.rows) in done:
            self.reader.left -= 1 + len(self.others)
            return
        is_events = self.layout.clock is not None
        telling = [check for check in self.checks if check.fault != "orphan"]
        first = self._step(
            self.rows, self._search_rows, bool(is_events or self.rows.targets or telling)
        )
        if self.funnel:
            funnel = self.funnel
            self.others.append(
                subjects.journeys(self.layout, funnel.key, funnel.column, funnel.steps)
            )
        for subject in [] if first.error else self.others:
            subject.scope.where = self.rows.scope.where
            if self._key(subject) not in done:
                yield self._step(subject, self._search_units, True)
        if first.query or first.leads or first.error:
            yield first

    def _key(self, subject: Subject) -> str:
        return f"{self.layout.table.qualified}: {subject.name}"

    def _step(
        self, subject: Subject, search: Callable[[Frame, Leads], None], read: bool
    ) -> ScanStep:
        started, leads = time.monotonic(), Leads()
        purpose = f"Scan the {subject.scope.noun} in {self.layout.table.name}"
        step = ScanStep(key=self._key(subject), purpose=purpose)
        try:
            if subject is self.rows:
                quality.note_duplicates(self.reader, self.layout, self.schema, leads)
                if self.newest:
                    quality.note_stale(self.layout, self.newest, leads)
            if read:
                frame = load(self.reader, subject, self.schema)
                step.query, step.row_count = frame.sql, len(frame)
                if len(frame) >= MIN_ROWS:
                    search(frame, leads)
                    step.sensitivity = (
                        sensitivity(frame, leads.comparisons) if subject is self.rows else None
                    )
        except TABLE_FAULTS as error:
            step.error = str(error)
        step.leads, step.weight = leads.found, leads.weight
        step.comparisons = round(leads.comparisons)
        step.duration_ms = round((time.monotonic() - started) * 1000)
        return step

    def _search_rows(self, frame: Frame, leads: Leads) -> None:
        quality.note_faults(frame, self.checks, leads)
        frame = quality.without_other_class(frame, leads)
        if funnel := find_funnel(frame):
            # How the log divides into steps is the funnel's to tell.
            self.funnel, step = funnel, funnel.column
            subject = replace(
                self.rows,
                segments=[column for column in self.rows.segments if column is not step],
                targets=[t for t in self.rows.targets if step.ref not in t.measure.columns],
            )
            frame = replace(frame, subject=subject)
        search_measures(frame, leads)
        if self.layout.clock:
            Volumes(frame, leads).run()
            if not self.layout.is_lookup:
                search_concentration(frame, leads)

    def _search_units(self, frame: Frame, leads: Leads) -> None:
        search_measures(frame, leads)
        if frame.subject.name == "entities":
            search_cohorts(frame, leads)
        if frame.subject.name == "journeys":
            note_weakest_step(frame, leads)
