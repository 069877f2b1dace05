"""Statements in flight, so that another thread or a time limit can stop them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from decisionbox_providers.warehouse.base import QueryCancelled, QueryTimedOut, WarehouseError

# A stop that arrives before the engine has begun the statement is lost, so it is repeated.
_REPEAT_SECONDS = 0.5


def timed_out(timeout: float) -> QueryTimedOut:
    return QueryTimedOut(f"The query ran past its limit of {timeout:g} seconds.")


class _Watch(threading.Thread):
    def __init__(self, stop: Callable[[], object], timeout: float) -> None:
        super().__init__(daemon=True)
        self._stop_statement = stop
        self._timeout = timeout
        self._wake = threading.Event()
        self._finished = threading.Event()
        self.reason: WarehouseError | None = None

    def run(self) -> None:
        if not self._wake.wait(self._timeout):
            self.reason = timed_out(self._timeout)
        while not self._finished.is_set():
            self.stop_statement()
            self._finished.wait(_REPEAT_SECONDS)

    def stop_statement(self) -> None:
        # The statement may have just ended, or its connection broken; the caller hears of that.
        with suppress(Exception):
            self._stop_statement()

    def cancel(self) -> None:
        self.reason = QueryCancelled("The query was cancelled.")
        self._wake.set()

    def finish(self) -> None:
        self._finished.set()
        self._wake.set()
        # A late stop must not hit the next statement on the same connection.
        self.join()


class Running:
    def __init__(self) -> None:
        self._watches: set[_Watch] = set()

    @contextmanager
    def statement(self, stop: Callable[[], object], timeout: float) -> Iterator[None]:
        """Calls `stop` on cancellation or after `timeout`, and then raises the reason."""
        watch = _Watch(stop, timeout)
        watch.start()
        self._watches.add(watch)
        try:
            yield
        except Exception:
            if watch.reason is None:
                raise
        except BaseException:
            # Ctrl-C would otherwise leave the statement running, and billed, on the server.
            watch.stop_statement()
            raise
        finally:
            self._watches.discard(watch)
            watch.finish()
        if watch.reason is not None:
            raise watch.reason

    def cancel(self) -> None:
        for watch in self._watches.copy():
            watch.cancel()
