"""How a finding has fared from run to run."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

HistoryStatus = Literal["new", "persisting", "worsened", "improved", "resolved"]
# The statuses that are news, the most pressing first.
CHANGES: tuple[HistoryStatus, ...] = ("worsened", "new", "resolved", "improved")


class Reading(BaseModel):
    """A finding's figures in one run. They are null when nothing could be measured."""

    discovery_id: str
    date: datetime
    status: HistoryStatus
    value: float | None = None
    baseline: float | None = None
    n: int = 0
    # The 95% interval of `value`.
    interval: tuple[float, float] | None = None
    sql: str | None = None


class History(BaseModel):
    # The same in every discovery that shows the finding.
    finding_id: str
    status: HistoryStatus
    # Why it has that status, in a sentence.
    text: str = ""
    first_seen: datetime
    # Someone liked it.
    watched: bool = False
    # Oldest first.
    runs: list[Reading] = []
