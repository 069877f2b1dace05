"""What the scan hands to the rest of a run."""

from pydantic import BaseModel

from decisionbox_dagster.model.claim import Claim, Evidence


class Lead(BaseModel):
    """A claim that the search found in its sample, not yet checked in the warehouse."""

    claim: Claim
    evidence: Evidence
    sentence: str


class ScanStep(BaseModel):
    """One finished piece of the scan, and its checkpoint. `key` is the same on every attempt."""

    key: str
    purpose: str
    query: str | None = None
    row_count: int = 0
    duration_ms: int = 0
    error: str | None = None
    leads: list[Lead] = []
    comparisons: int = 0
