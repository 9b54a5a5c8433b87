"""Being told to stop."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


@contextmanager
def ending_tidily() -> Iterator[None]:
    """By default these signals end Python on the spot, which would leave drafts and workers behind."""
    is_main = threading.current_thread() is threading.main_thread()
    unhandled = [each for each in _ENDINGS if is_main and signal.getsignal(each) is signal.SIG_DFL]

    def end(number: int, _frame: object) -> None:
        for each in unhandled:  # A closed terminal hangs up twice, and the second must not cut the tidying short.
            signal.signal(each, signal.SIG_IGN)
        sys.exit(128 + number)

    with ExitStack() as stack:
        for each in unhandled:
            stack.callback(signal.signal, each, signal.SIG_DFL)
            signal.signal(each, end)
        yield
