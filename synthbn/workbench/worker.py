"""Runs the API in a process of its own, so that a page can show how far it is, and cancel it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, TypeVar

from synthbn.api.project.folder import stamp
from synthbn.model.problems import InputError, Log, Problem, refusal
from synthbn.workbench.process import SPAWN, Ended, Process

T = TypeVar("T")
PATIENCE_SECONDS = 0.6
_KEPT_RESULTS = 24
_counts: Any = None


@dataclass(frozen=True)
class Attempt(Generic[T]):
    """`value` is None if the problems stopped the work."""

    value: T | None
    problems: tuple[Problem, ...]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.level == "error"]

    def required(self) -> T:
        if self.errors:
            raise InputError(self.problems)
        return self.value  # type: ignore[return-value]


@dataclass
class Busy(Exception):
    """The work goes on. The same request, made again, waits for it again."""

    label: str
    seconds: float
    done: int
    total: int


@dataclass(frozen=True)
class _Job:
    result: Future[Attempt[Any]]
    stamps: dict[Path, str]
    started: float = field(default_factory=time.monotonic)

    @property
    def is_stale(self) -> bool:
        return any(stamp(path) != earlier for path, earlier in self.stamps.items())


def tell_progress(_doing: str, done: int, total: int) -> None:
    """A `Progress` for work that is given to a worker."""
    _counts[:] = done, total


def _start(counts: Any, modules: tuple[str, ...]) -> None:
    global _counts
    _counts = counts
    for module in modules:
        import_module(module)


def _attempt(function: Callable[..., T], arguments: tuple[object, ...]) -> Attempt[T]:
    log = Log()
    tell_progress("", 0, 0)
    try:
        return Attempt(function(*arguments, log), log.problems)
    except InputError as error:
        log.extend(error.problems)
        return Attempt(None, log.problems)


class Worker:
    """One process, which has `modules` loaded before it is first asked."""

    def __init__(self, *modules: str) -> None:
        self._modules = modules
        self._lock = threading.RLock()
        self._counts = SPAWN.RawArray("q", 2)
        self._process = Process(_start, self._counts, modules)
        self._jobs: dict[str, _Job] = {}

    def __call__(
        self, label: str, function: Callable[..., T], *arguments: object, once: bool = False, waits: bool = False
    ) -> Attempt[T]:
        """`function(*arguments, log)`. Raises `Busy` if that takes long, unless it `waits`.

        The result is kept until the arguments change, or a file among them does. So they must be plain values and
        paths. Work that writes files is done `once` for each time that it is asked for.
        """
        stamps = {path: stamp(path) for path in _paths(arguments)}
        key = repr((function.__module__, function.__name__, arguments, stamps))
        with self._lock:
            if key not in self._jobs and not self._process.is_alive:
                self._restart()
            job = self._jobs.pop(key, None) or _Job(self._process.submit(_attempt, function, arguments), stamps)
            self._jobs[key] = job
            for old in [name for name, each in self._jobs.items() if each.result.done()][:-_KEPT_RESULTS]:
                del self._jobs[old]
        if not wait([job.result], None if waits else PATIENCE_SECONDS).done:
            raise Busy(label, time.monotonic() - job.started, *self._counts[:])
        with self._lock:
            was_cancelled = key not in self._jobs
            if once or job.result.exception():
                self._jobs.pop(key, None)
        try:
            return job.result.result()
        except Ended:
            if was_cancelled:
                raise Busy(label, 0, 0, 0) from None
            message = f"{label} was cut short, perhaps because the computer ran out of memory."
            raise refusal("worker-ended", message, fix="close other programs, and try again.") from None

    def cancel(self) -> None:
        with self._lock:
            finished = {key: job for key, job in self._jobs.items() if job.result.done()}
            if len(finished) < len(self._jobs):
                self._jobs = finished
                self._restart()

    def _restart(self) -> None:
        self._process.end()
        self._process = Process(_start, self._counts, self._modules)

    def forget(self, argument: object) -> None:
        """Drops each result that was worked out from it."""
        with self._lock:
            self._jobs = {key: job for key, job in self._jobs.items() if repr(argument) not in key}

    def drop_stale_work(self, after_seconds: float) -> None:
        """Short work is left to finish, as a new process would take longer to start."""
        with self._lock:
            running = [job for job in self._jobs.values() if not job.result.done()]
            if running and all(job.is_stale for job in running):
                oldest = min(job.started for job in running)
                if time.monotonic() - oldest > after_seconds:
                    self.cancel()

    def close(self) -> None:
        self._process.end()


def _paths(values: tuple[object, ...] | list[object]) -> list[Path]:
    nested = [path for value in values if isinstance(value, tuple | list) for path in _paths(value)]
    return [*(value for value in values if isinstance(value, Path)), *nested]
