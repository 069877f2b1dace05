"""One process's hold on a run: its heartbeat, its warehouse, and its progress reports."""

import logging
import threading
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, Self, TypedDict

from decisionbox_dagster.agent.budget import Budget
from decisionbox_dagster.discovery import access
from decisionbox_dagster.discovery.index_record import IndexRecord
from decisionbox_dagster.discovery.lifecycle import HEARTBEAT_SECONDS, note_on_project
from decisionbox_dagster.discovery.services import Services
from decisionbox_dagster.discovery.watched import Call, Watched
from decisionbox_dagster.discovery.with_model.spending import billed, cost_limit
from decisionbox_dagster.knowledge.packs.library import load_pack
from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.model.logs import DebugLog
from decisionbox_dagster.model.pack import DomainPack
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import ACTIVE, PHASES, DiscoveryRun, Phase, RunStep, Worker
from decisionbox_dagster.sql.fence import Fence
from decisionbox_dagster.store.connection import StoreError, describe

log = logging.getLogger(__name__)

# Hears each phase, and each new detail of it.
Listener = Callable[[Phase, str], None]


class Stopped(BaseException):
    """The run was cancelled, paused or taken over.

    No `Exception`, so that it passes the code that skips a failing table or step.
    """


class RowIds(TypedDict):
    project_id: str
    discovery_id: str
    run_id: str


class Attempt:
    """Several threads may report through it, and query its fence."""

    def __init__(
        self, services: Services, run: DiscoveryRun, worker: Worker, listener: Listener | None
    ) -> None:
        self.services = services
        self.store = services.store
        self.run = run
        self.discovery_id = run.allotted_discovery_id
        self.ids = RowIds(project_id=run.project_id, discovery_id=self.discovery_id, run_id=run.id)
        # What was left out of the catalogue, and why.
        self.skipped: dict[str, str] = {}
        self._worker = worker
        self._listener = listener
        self._index_record = IndexRecord(self.store, run.project_id, run.id)
        self._secrets: list[str] = []
        self._calls: list[DebugLog] = []
        self._calls_lock = threading.Lock()
        self._stopped = threading.Event()
        self._closed = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    @classmethod
    def begin(
        cls, services: Services, run: DiscoveryRun, worker: Worker, listener: Listener | None = None
    ) -> Self:
        begun = services.store.runs.begin(run, worker)
        if begun is None:
            current = services.store.runs.get(run.id) or run
            state = "held by another worker" if current.status in ACTIVE else current.status
            raise UserError(f"The run {run.id} is {state}; nothing was changed.")
        note_on_project(services.store, begun)
        attempt = cls(services, begun, worker, listener)
        attempt._heart.start()
        return attempt

    @cached_property
    def project(self) -> Project:
        """As it was when first read: an edit never changes a run halfway."""
        project = self.store.projects.get(self.run.project_id)
        if project is None:
            raise UserError("The run's project was deleted.")
        return project

    @cached_property
    def pack(self) -> DomainPack:
        return load_pack(self.store, self.project.domain)

    @cached_property
    def budget(self) -> Budget:
        cap = cost_limit(self.project, self.run.options)
        return Budget(self.store.charges, self.run, cap, self.check)

    @cached_property
    def warehouse(self) -> Watched:
        credentials = access.stored_credentials(self.services, self.project)
        self.keep_secret(credentials)
        tag = f"decisionbox-{self.run.id}"
        opened = access.connect_warehouse(self.project, credentials, tag)
        opened = billed(opened, self.store, self.project, self.budget, lambda: self.run.phase)
        return Watched(opened, self.check, self._note_query)

    @cached_property
    def indexing_fence(self) -> Fence:
        fence = access.listed_fence(self.warehouse, self.project, self.skipped.__setitem__)
        self._index_record.tables_total = len(fence.catalogue)
        return fence

    @cached_property
    def fence(self) -> Fence:
        return access.scoped_fence(self.warehouse, self.project, self.indexing_fence)

    def keep_secret(self, secret: str | None) -> None:
        """Have `redact` hide this from now on."""
        if secret:
            self._secrets.append(secret)

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def check(self) -> None:
        if self._stopped.is_set():
            raise Stopped

    def report(self, phase: Phase, detail: str, progress: int, **fields: Any) -> None:
        """Show where the run is. Raises `Stopped` unless this attempt still holds it."""
        fields["spend"] = self.budget.spent
        self._write(phase=phase, phase_detail=detail, progress=progress, **fields)
        self.check()
        if phase == "schema_discovery":
            self._index_record.note(detail)
        if self._listener:
            self._listener(phase, detail)

    def say(self, key: str, kind: str, message: str, **fields: Any) -> None:
        """Add a line to the live feed, once for each `key` over all attempts."""
        self.check()
        self.store.run_steps.add(
            RunStep(
                **self.ids,
                key=key,
                phase=self.run.phase,
                type=kind,
                message=self.redact(message),
                **fields,
            )
        )

    def debug(self, log_type: str, component: str, operation: str, **fields: Any) -> None:
        """Note a call to a warehouse or a model. It is stored with the next report or heartbeat."""
        row = DebugLog(
            **self.ids,
            discovery_run_id=self.run.id,
            phase=self.run.phase,
            log_type=log_type,
            component=component,
            operation=operation,
            **fields,
        )
        with self._calls_lock:
            self._calls.append(row)

    def stop(self) -> None:
        """Stop the queries in flight, and let no new one start."""
        self._stopped.set()
        if "warehouse" in vars(self):
            self.warehouse.cancel()

    def close(self, release: bool = True) -> None:
        """With `release`, another process may go on with this attempt."""
        self.stop()
        self._closed.set()
        self._heart.join()
        try:
            self.store.logs.add_debug(self._take_calls())
            if release:
                self.store.runs.release(self.run, self._worker)
        finally:
            if "warehouse" in vars(self):
                self.warehouse.close()

    def _note_query(self, call: Call) -> None:
        self.debug(
            "warehouse",
            self.project.warehouse.provider,
            "query",
            success=call.error is None,
            sql_query=call.sql,
            duration_ms=call.duration_ms,
            row_count=call.row_count,
            query_error=call.error and self.redact(call.error),
        )

    def _take_calls(self) -> list[DebugLog]:
        with self._calls_lock:
            calls, self._calls = self._calls, []
        return calls

    def _write(self, **fields: Any) -> None:
        self.check()
        calls = self._take_calls()
        succeeded = [call.success for call in calls if call.log_type == "warehouse"]
        counts = {
            "total_queries": len(succeeded),
            "successful_queries": succeeded.count(True),
            "failed_queries": succeeded.count(False),
        }
        self.store.logs.add_debug(calls)
        if (held := self.store.runs.report(self.run, counts, **fields)) is None:
            self.stop()
        elif fields:
            # A heartbeat's copy could overwrite a newer one.
            self.run = held

    def _beat(self) -> None:
        while not self._closed.wait(HEARTBEAT_SECONDS):
            try:
                self._write()
            except Stopped:
                # Again, for a query that was just starting when the first stop came.
                self.stop()
            except StoreError as error:
                log.warning("A heartbeat of the run %s was lost. %s", self.run.id, describe(error))


# A phase returns the counts that its asset shows.
PhaseFunction = Callable[[Attempt], dict[str, int]]


def phase(name: Phase) -> Callable[[PhaseFunction], PhaseFunction]:
    """Keep the phases in order. Run out of turn, one would report that nothing was found."""
    position = PHASES.index(name)

    def decorate(work: PhaseFunction) -> PhaseFunction:
        @wraps(work)
        def in_turn(attempt: Attempt) -> dict[str, int]:
            if attempt.run.phases_done < position:
                missing = PHASES[attempt.run.phases_done]
                raise UserError(f"The run cannot do {name} before {missing}.")
            counts = work(attempt)
            attempt.run = (
                attempt.store.runs.report(attempt.run, phases_done=position + 1) or attempt.run
            )
            return counts

        return in_turn

    return decorate
