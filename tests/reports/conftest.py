from tests.reports.receivers import mailbox, web

__all__ = ["mailbox", "web"]
