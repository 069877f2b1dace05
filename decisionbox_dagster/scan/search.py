"""The scan: for each table, most important first, search its rows, orders and entities."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from decisionbox_dagster.model.analysis import Exposure, Panel
from decisionbox_dagster.model.focus import Focus, Metric, OutcomeHint, spells
from decisionbox_dagster.model.scan import ScanStep
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan.business.experiments import search_experiments
from decisionbox_dagster.scan.business.exposure import exposures, search_exposure
from decisionbox_dagster.scan.business.panel import panels, search_panel
from decisionbox_dagster.scan.business.ratios import note_ratios
from decisionbox_dagster.scan.business.review import propose_review
from decisionbox_dagster.scan.business.together import search_together
from decisionbox_dagster.scan.business.watchlists import search_watchlists
from decisionbox_dagster.scan.find import quality
from decisionbox_dagster.scan.find.cohorts import search_cohorts
from decisionbox_dagster.scan.find.concentration import search_concentration
from decisionbox_dagster.scan.find.funnels import find_funnel, note_weakest_step
from decisionbox_dagster.scan.find.leads import Leads
from decisionbox_dagster.scan.find.measures import roll_ups, search_measures, sensitivity
from decisionbox_dagster.scan.find.volume import Volumes
from decisionbox_dagster.scan.frame import MIN_GROUP, Frame, load
from decisionbox_dagster.scan.plan import subjects
from decisionbox_dagster.scan.plan.layout import Layout
from decisionbox_dagster.scan.plan.metrics import metric_target
from decisionbox_dagster.scan.plan.subjects import Subject
from decisionbox_dagster.scan.plan.targets import Wishes
from decisionbox_dagster.scan.reading import SEARCH_SHARE, TABLE_FAULTS, Reader
from decisionbox_dagster.sql.claims.reach import ClaimError
from decisionbox_dagster.sql.fence import Fence

MIN_ROWS = 2 * MIN_GROUP
# The most that one step reads.
QUERIES_PER_STEP = 3
# A table this much smaller than another of the same entities says little about their activity.
MINOR = 20

Work = Callable[[Leads], str | None]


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
    events = [layout for layout in layouts if layout.clock and not layout.is_lookup]
    left_out = []
    for layout in layouts:
        if reader.left < 2 * QUERIES_PER_STEP:
            left_out.append(layout.table.qualified)
        else:
            yield from _TableScan(reader, schema, layout, wishes, events).steps(done)
    for metric in focus.metrics:
        key = f"{metric.table}: {metric.name}"
        if key not in done and not any(spells(metric.table, x.table.qualified) for x in layouts):
            error = f"No table {metric.table} with at least {MIN_ROWS} rows was scanned."
            yield ScanStep(key=key, purpose=f"Check the metric {metric.name}", error=error)
    if left_out and "left out" not in done:
        purpose = f"Leave out {len(left_out):,} tables that the query budget did not reach"
        yield ScanStep(key="left out", purpose=purpose, left_out=left_out)


def _newest(events: list[Layout]) -> date | None:
    """The last day of the most important tables of events, unless that lies in the future."""
    days = [date.fromisoformat(str(layout.until)[:10]) for layout in events[:3]]
    return max((day for day in days if (day - date.today()).days <= 1), default=None)


def _is_minor(layout: Layout, events: list[Layout]) -> bool:
    return layout.entity is not None and any(
        other.entity
        and other.things(other.entity) == layout.things(layout.entity)
        and (other.table.rows or 0) > MINOR * (layout.table.rows or 0)
        for other in events
    )


class _TableScan:
    def __init__(
        self, reader: Reader, schema: Schema, layout: Layout, wishes: Wishes, events: list[Layout]
    ) -> None:
        self.reader, self.schema, self.layout, self.newest = reader, schema, layout, _newest(events)
        self.is_activity = layout in events and not _is_minor(layout, events)
        with_stake = [each for each in events[:3] if each.stake]
        self.is_main = [layout] == (with_stake or events)[:1]
        self.metrics = [m for m in wishes.focus.metrics if spells(m.table, layout.table.qualified)]
        self.rows = subjects.rows(layout, wishes)
        self.entities = subjects.entities(layout) if self.is_activity else None
        self.others = list(filter(None, [subjects.orders(layout, wishes), self.entities]))
        self.checks = list(quality.checks(layout))
        self.rows.extras += [check.measure for check in self.checks]
        self.rows.keys += [k for c in self.checks for k in c.filled if k not in self.rows.keys]

    def steps(self, done: Collection[str]) -> Iterator[ScanStep]:
        # The rows' step is yielded last: it says that the table is done, since the others need it.
        if self._key("rows") in done:
            self.reader.left -= 1 + len(self.others)
            return
        for metric in self.metrics:
            purpose = f"Check the metric {metric.name}"
            step = self._step(metric.name, purpose, partial(self._add_metric, metric))
            if step.error and step.key not in done:
                yield step
        first = self._step("rows", self._purpose(self.rows), self._search_rows)
        for name, purpose, work in [] if first.error else self._further_work():
            if self._key(name) not in done and self.reader.left >= QUERIES_PER_STEP:
                yield self._step(name, purpose, work)
        if first.query or first.leads or first.error:
            yield first

    def _further_work(self) -> Iterator[tuple[str, str, Work]]:
        source = (self.reader, self.schema)
        for subject in self.others:
            subject.scope.where = self.rows.scope.where
            yield subject.name, self._purpose(subject), partial(self._search_units, subject)
        if self.entities:
            purpose = f"Look for {self.entities.scope.noun} who have gone quiet or fallen off"
            yield "watchlists", purpose, partial(search_watchlists, *source, self.entities)
        if not self.is_main:
            return
        for claim in [*exposures(self.rows, self.schema), *panels(self.rows, self.schema)]:
            plan = claim.analysis
            assert isinstance(plan, Exposure | Panel)
            search = search_panel if isinstance(plan, Panel) else search_exposure
            purpose = f"Compare {claim.noun} with and without a row in {plan.table}"
            yield f"{plan.type} {plan.table}", purpose, partial(search, *source, claim)

    def _key(self, name: str) -> str:
        return f"{self.layout.table.qualified}: {name}"

    def _purpose(self, subject: Subject) -> str:
        return f"Scan the {subject.scope.noun} in {self.layout.table.name}"

    def _step(self, name: str, purpose: str, work: Work) -> ScanStep:
        started, leads = time.monotonic(), Leads()
        step, self.reader.last = ScanStep(key=self._key(name), purpose=purpose), None
        try:
            step.sensitivity = work(leads)
        except (ClaimError, *TABLE_FAULTS) as error:
            step.error = str(error)
        if read := self.reader.last:
            step.query, step.row_count = read.sql, read.table.num_rows
        step.leads, step.weight, self.reader.last = leads.found, leads.weight, None
        step.comparisons = round(leads.comparisons)
        step.duration_ms = round((time.monotonic() - started) * 1000)
        return step

    def _add_metric(self, metric: Metric, leads: Leads) -> None:
        self.rows.targets.insert(0, metric_target(self.reader, self.schema, self.layout, metric))

    def _search_rows(self, leads: Leads) -> str | None:
        quality.note_duplicates(self.reader, self.layout, self.schema, leads)
        if self.newest:
            quality.note_stale(self.layout, self.newest, leads)
        telling = [check for check in self.checks if check.fault != "orphan"]
        if not (self.layout.clock or self.rows.targets or telling):
            return None
        frame = load(self.reader, self.rows, self.schema)
        if len(frame) < MIN_ROWS:
            return None
        for column in roll_ups(frame):
            for subject in (self.rows, *self.others):
                subject.segments = [each for each in subject.segments if each is not column]
        quality.note_faults(frame, self.checks, leads)
        frame = self._without_funnel(quality.without_other_class(frame, leads))
        if self.is_main:
            propose_review(frame, leads)
        note_ratios(frame, leads)
        search_experiments(frame, leads)
        search_measures(frame, leads)
        if self.layout.clock:
            Volumes(frame, leads).run()
        if self.is_activity:
            search_concentration(frame, leads)
            search_together(frame, leads)
        return sensitivity(frame, leads.comparisons)

    def _without_funnel(self, frame: Frame) -> Frame:
        """How a log divides into steps is its funnel's to tell."""
        if (funnel := find_funnel(frame)) is None:
            return frame
        step = funnel.column
        self.others.append(subjects.journeys(self.layout, funnel.key, step, funnel.steps))
        subject = replace(
            self.rows,
            segments=[column for column in self.rows.segments if column is not step],
            targets=[t for t in self.rows.targets if step.ref not in t.measure.columns],
        )
        return replace(frame, subject=subject)

    def _search_units(self, subject: Subject, leads: Leads) -> None:
        frame = load(self.reader, subject, self.schema)
        if len(frame) < MIN_ROWS:
            return
        search_experiments(frame, leads)
        search_measures(frame, leads)
        if subject.name == "entities":
            search_cohorts(frame, leads)
        if subject.name == "journeys":
            note_weakest_step(frame, leads)
