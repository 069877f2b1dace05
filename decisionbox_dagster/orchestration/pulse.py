"""Telling a Dagster run whose process is alive from one whose process is gone.

Dagster itself can tell only while the code server or cluster that launched it is there to ask.
Left as started, such a run would hold its place in the queue for ever.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import dagster as dg

from decisionbox_dagster.discovery.lifecycle import has_died, this_process
from decisionbox_dagster.model.errors import one_line
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.run import Worker
from decisionbox_dagster.orchestration.names import OURS, SEEN_TAG, WORKER_TAG

log = logging.getLogger(__name__)

_PULSE_SECONDS = 20
SILENCE = timedelta(seconds=120)


@contextmanager
def pulse(instance: dg.DagsterInstance, dagster_run_id: str) -> Iterator[None]:
    me = this_process()
    ended = threading.Event()

    def beat() -> None:
        try:
            # Not the run's own time of update, which PostgreSQL gives in the server's zone.
            tags = {WORKER_TAG: f"{me.host}:{me.pid}", SEEN_TAG: str(int(now().timestamp()))}
            instance.add_run_tags(dagster_run_id, tags)
        except Exception as error:
            log.warning("Dagster missed a sign of life. %s", one_line(error))

    def keep_beating() -> None:
        while not ended.wait(_PULSE_SECONDS):
            beat()

    beat()
    thread = threading.Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def close_orphans(instance: dg.DagsterInstance) -> None:
    """Fail our started runs that have no process. A team's own are left alone."""
    started = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED], tags=OURS)
    for record in instance.get_run_records(started):
        host, _, pid = record.dagster_run.tags.get(WORKER_TAG, "").rpartition(":")
        died = pid.isdigit() and has_died(Worker(host=host, pid=int(pid)))
        seen = float(record.dagster_run.tags.get(SEEN_TAG) or record.start_time or 0)
        if died or now().timestamp() - seen > SILENCE.total_seconds():
            close_run(instance, record.dagster_run.run_id)


def close_run(instance: dg.DagsterInstance, dagster_run_id: str) -> None:
    run = instance.get_run_by_id(dagster_run_id)
    if run and not run.is_finished:
        instance.report_run_failed(run, "Its worker is gone.")
