"""Ids and times, in the forms that are stored."""

import secrets
import time
from datetime import UTC, datetime


def new_id() -> str:
    """24 hex characters that sort by the millisecond they were made in."""
    return f"{time.time_ns() // 1_000_000:012x}{secrets.token_hex(6)}"


def now() -> datetime:
    """To the millisecond, which is what MongoDB keeps."""
    moment = datetime.now(UTC)
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)
