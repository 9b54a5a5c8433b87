"""Where the runs of a search are done: here, in several processes, or on a Dask cluster. Never through a file."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from synthbn.files.signals import ending_tidily
from synthbn.methods.learned.structure.graph import Graph
from synthbn.methods.learned.structure.runs import Run, Runner
from synthbn.model.answers import Option
from synthbn.model.problems import Place, refusal
from synthbn.model.progress import Progress

_DASK = Place(option="dask")
_BATCHES = 50


@contextmanager
def workers(jobs: int, dask: str | None, progress: Progress) -> Iterator[Runner]:
    from joblib import Parallel, cpu_count, delayed, parallel_config

    def run_all(what: str, run: Run, count: int) -> list[Graph | None]:
        step = -(-count // _BATCHES)
        batches = (range(start, min(start + step, count)) for start in range(0, count, step))
        graphs: list[Graph | None] = []
        # The patients travel within the function: joblib would put an argument in Dask's store, which spills to disk.
        # With no `max_nbytes`, it maps no array to a temporary file either.
        parallel = Parallel(n_jobs=-1 if dask else min(jobs, cpu_count()), max_nbytes=None, return_as="generator")
        results = parallel(delayed(partial(_batch, run))(batch) for batch in batches)
        try:
            for finished in results:
                graphs += finished
                progress(what, len(graphs), count)
        except BaseException as error:
            results.throw(error)  # so that joblib stops its workers now, and raises it again
        return graphs

    with ExitStack() as stack:
        stack.enter_context(ending_tidily())
        if dask:
            stack.enter_context(_client(dask))
            stack.enter_context(parallel_config(backend="dask"))
        else:
            stack.enter_context(parallel_config(backend="loky", initializer=_end_with, initargs=(os.getpid(),)))
        try:
            yield run_all
        except BrokenExecutor as error:
            message = "A process was stopped, probably for lack of memory."
            raise refusal("worker-stopped", message, Place(option="jobs"), "use fewer.") from error


def _end_with(parent: int) -> None:
    """In a worker. A parent that is killed outright cannot stop it, and it would live on with the patients."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":  # Windows gives an orphan no new parent, and may start a worker through a launcher.
        threading.Thread(target=watch, daemon=True).start()


def _batch(run: Run, numbers: Sequence[int]) -> list[Graph | None]:
    return [_attempt(run, number) for number in numbers]


def _attempt(run: Run, number: int) -> Graph | None:
    try:
        return run(number)
    except (ArithmeticError, MemoryError, ValueError):
        return None


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        fix = 'in synthbn\'s own folder, run pip install ".[dask]".'
        raise refusal("not-installed", "Dask is not installed.", _DASK, fix) from error
    try:
        return Client(address, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        fix = "give the address that the scheduler prints when it starts, or use several processes here."
        message = f'No Dask scheduler answers at "{address}".'
        raise refusal("no-scheduler", message, _DASK, fix, Option("jobs")) from error
