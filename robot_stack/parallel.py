"""Independent jobs, on every core of this machine or on a Dask cluster."""

import os
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any
from uuid import UUID, uuid4

from robot_stack.errors import InputError

CONNECT_SECONDS = 10  # to wait for a scheduler
JOBS_AHEAD = 4  # for each of a cluster's threads, so that the scheduler never holds all the items at once
RETRIES = 3  # times that the jobs of a killed worker are handed out again


def run_jobs[Item, Value](
    function: Callable[[Item], Value], items: Iterable[Item], jobs: int | None = None, scheduler: str | None = None
) -> Iterator[Value]:
    """Yield `function(item)` for each item, in order.

    Args:
        jobs: processes on this machine; by default ROBOT_STACK_JOBS, else one a core.
        scheduler: address of a Dask scheduler. Its workers need robot-stack installed, and no shared disk
            as long as the items hold data and not paths.
    """
    if scheduler is not None:
        return _on_cluster(function, items, scheduler)
    return _on_cores(function, list(items), jobs or int(os.environ.get("ROBOT_STACK_JOBS", -1)))


def _on_one_thread[Item, Value](function: Callable[[Item], Value], item: Item) -> Value:
    """One thread a job: workers do not oversubscribe, and sums add up in the same order however many there are."""
    import cv2
    from threadpoolctl import threadpool_limits

    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            return function(item)
    finally:
        cv2.setNumThreads(threads)


class _SharedFunction:
    """A function that each worker unpickles once, and so keeps the models that it loads from one job to the next."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __call__(self, item: Any) -> Any:
        return self._function(item)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, self._pickled

    @cached_property
    def _pickled(self) -> tuple[bytes, UUID]:
        """With a unique id, as the next run may find other files behind the same function."""
        import cloudpickle

        return cloudpickle.dumps(self._function), uuid4()


@lru_cache(maxsize=1)
def _unpickled(pickled: bytes, _: UUID) -> Any:
    return pickle.loads(pickled)


def _on_cores[Item, Value](function: Callable[[Item], Value], items: list[Item], jobs: int) -> Iterator[Value]:
    from joblib import Parallel, delayed
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    # joblib replaces a worker whose memory has grown, and loses no job by it.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given", UserWarning)
    done, shared = 0, _SharedFunction(function)
    for retries_left in reversed(range(RETRIES + 1)):
        parallel = Parallel(jobs if len(items) > 1 else 1, return_as="generator", max_nbytes=None)
        try:
            for result in parallel(delayed(_on_one_thread)(shared, item) for item in items[done:]):
                done += 1
                yield result
            return
        except TerminatedWorkerError:
            if not retries_left:
                raise


def _identity[Item](value: Item) -> Item:
    return value


def _on_cluster[Item, Value](
    function: Callable[[Item], Value], items: Iterable[Item], scheduler: str
) -> Iterator[Value]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('--scheduler needs Dask. In the checkout, run: pip install ".[cluster]"') from error
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}. Start one with: dask scheduler") from error
    warnings.filterwarnings("ignore", "Sending large graph", UserWarning)  # the models, which are sent once
    with client:
        shared = client.submit(partial(_identity, function), pure=False)  # sent once, however much it holds
        running: deque[Any] = deque()
        for item in items:
            running.append(client.submit(partial(_on_one_thread, item=item), shared, pure=False, retries=RETRIES))
            if len(running) > JOBS_AHEAD * max(1, sum(client.nthreads().values())):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
