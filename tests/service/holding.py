"""A plugin that holds a run in the middle of a phase, for as long as a test's file is there."""

import os
import time
from collections import Counter

from decisionbox_dagster import hooks
from decisionbox_dagster.discovery.attempt import Attempt
from decisionbox_dagster.discovery.watched import Watched
from decisionbox_dagster.settings import Settings
from tests.shop import ENDLESS_QUERY

# In place of a phase: the run's first query never ends.
IN_A_QUERY = "query"


class Hold:
    def __init__(self, home, project_id, where):
        self._asked = home / f"hold-{project_id}-{where}"
        self._reached = self._asked.with_suffix(".pid")

    def ask(self):
        self._asked.touch()
        return self

    def release(self):
        self._asked.unlink()

    def is_asked(self):
        return self._asked.exists()

    def reach(self):
        self._reached.write_text(str(os.getpid()))

    def worker(self):
        """Its pid, once it is being held."""
        return self._reached.exists() and int(self._reached.read_text() or 0)


class Endless(Watched):
    def __init__(self, inner, hold):
        self.inner, self._hold = inner, hold

    def query(self, sql, **limits):
        if not self._hold.is_asked():
            return self.inner.query(sql, **limits)
        self._hold.reach()
        endless = "SELECT pg_sleep(3000)" if self.dialect == "postgres" else ENDLESS_QUERY
        return self.inner.query(endless, max_rows=1, timeout=3600)


def register():
    home, reports, report = Settings().decisionbox_home, Counter(), Attempt.report

    def report_and_hold(attempt, phase, *arguments, **fields):
        report(attempt, phase, *arguments, **fields)
        reports[phase] += 1
        # By then the phase has stored something. Exploration reports before it stores a step.
        if reports[phase] == (3 if phase == "exploration" else 2):
            hold = Hold(home, attempt.run.project_id, phase)
            while hold.is_asked():
                hold.reach()
                attempt.check()
                time.sleep(0.2)

    def endless(inner, project):
        # A job that only indexes makes no report, and is let through.
        return Endless(inner, Hold(home, project.id, IN_A_QUERY)) if reports else inner

    Attempt.report = report_and_hold
    hooks.register_warehouse_middleware("endless", endless)
