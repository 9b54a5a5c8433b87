"""A process that calls the functions that it is sent, one at a time, and can be ended in the middle of one."""

import multiprocessing
import signal
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

T = TypeVar("T")
SPAWN = multiprocessing.get_context("spawn")


class Ended(Exception):
    """The process has gone, as when the system ran out of memory."""


class Process:
    """A `Pool` would wait for ever on a process that has died, and a `ProcessPoolExecutor` cannot end a busy one."""

    def __init__(self, start: Callable[..., None], *arguments: object) -> None:
        self._pipe, far_end = SPAWN.Pipe()
        self._process = SPAWN.Process(target=_serve, args=(far_end, start, arguments), daemon=True)
        self._process.start()
        far_end.close()
        self._queue = ThreadPoolExecutor(1)

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        return self._queue.submit(self._call, function, arguments)

    def _call(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        try:
            self._pipe.send((function, arguments))
            value, fault = self._pipe.recv()
        except (EOFError, OSError) as error:
            self._process.join()
            raise Ended from error
        if fault:
            raise RuntimeError(f"In the worker:\n{fault}")
        return value

    def end(self) -> None:
        self._process.terminate()
        self._process.join()
        self._queue.shutdown()
        self._pipe.close()


def _serve(pipe: Connection, start: Callable[..., None], arguments: tuple[object, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server hears Ctrl+C, and ends its workers
    start(*arguments)
    with suppress(EOFError, ConnectionError):  # the server has gone
        while True:
            function, given = pipe.recv()
            try:
                pipe.send((function(*given), ""))
            except Exception:
                pipe.send((None, traceback.format_exc()))
