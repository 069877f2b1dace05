"""When a project's schedule is due."""

from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.project import Schedule

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def next_times(schedule: Schedule, count: int = 3, after: datetime | None = None) -> list[datetime]:
    """In the schedule's zone, enabled or not. Raises `UserError` if it cannot be read."""
    zone = _zone(schedule.timezone)
    after = after or now()
    written = schedule.cron_expr.strip()
    if not written and not schedule.enabled:
        return []
    cron = _SHORTHANDS.get(written.lower(), written)
    try:
        if len(cron.split()) != 5:
            raise CronSimError("It needs five fields: minute, hour, day, month and weekday")
        # In the hour that autumn repeats, the first tick by the clock may be in the past.
        ticks = (t for t in CronSim(cron, after.astimezone(zone)) if t.astimezone(UTC) > after)
        return list(islice(ticks, count))
    except CronSimError as error:
        raise UserError(f"The schedule's cron_expr is not valid. {error}.") from None


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name or "UTC")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UserError("The schedule's timezone is not a name such as Europe/Berlin.") from None
