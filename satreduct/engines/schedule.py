"""Hands cubes to an engine: here while the work is short, and then on every core or on an executor."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from satreduct import clock, tuning
from satreduct.errors import InputError, WorkerError, option
from satreduct.model.cubes import Cube, Engine, Step

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")


class Pace(NamedTuple):
    """The work of the first step and of the longest, and the seconds `alone` before other cores help."""

    first: float
    longest: float
    alone: float
    threads: bool


def kernel_pace() -> Pace:
    return Pace(*tuning.active.kernel_pace, threads=True)


def solver_pace() -> Pace:
    return Pace(*tuning.active.solver_pace, threads=False)


def cores() -> int:
    """Those that affinity and a container's quota allow. loky is slow to import, so short runs do not ask."""
    from loky import cpu_count

    return int(cpu_count())


def remote_step(jobs: int) -> float:
    """Long enough that one coordinator keeps up with so many workers."""
    return max(0.5, jobs / 250)


def shortened(work: float, cubes: int, slots: int) -> float:
    """While workers are dry, short steps split the cubes sooner."""
    return min(work / 8, 0.125) if cubes < slots else work


def steps(
    engine: Engine, pending: list[Cube], pace: Pace, jobs: int | None, executor: "Executor | None"
) -> Iterator[tuple[Cube, Step]]:
    """Work until no cube is pending. At each yield, `pending` holds just what no step has covered."""
    work, spent = pace.longest if jobs == 1 and not pace.threads else pace.first, 0.0
    while pending and executor is None:
        if spent >= pace.alone and len(pending) > 1 and (jobs or cores()) > 1:
            break
        clock.check()
        start, cube = clock.now(), pending[-1]
        step = engine.advance(cube, min(work, clock.left()))
        pending[-1:] = step.rest
        work, spent = min(2 * work, pace.longest), spent + clock.now() - start
        yield cube, step
    if not pending:
        return
    jobs = jobs or cores()
    if executor is not None:
        yield from _spread(engine, pending, remote_step(jobs), 2 * jobs, executor, cancel=True)
    else:
        with pool(pace.threads, jobs) as workers:
            # Our processes are killed instead, and loky trips over cancelled steps when it does that.
            yield from _spread(engine, pending, pace.longest, 2 * jobs, workers, cancel=pace.threads)


_latest: dict[type, tuple[str, Any]] = {}


def received(kind: type[T], key: str, *fields: Any) -> T:
    """For `__reduce__`. A worker gets a copy with each task, and keeps the first while the key stays."""
    latest = _latest.get(kind)
    if latest is None or latest[0] != key:
        latest = _latest[kind] = key, kind(*fields)
    return cast(T, latest[1])


class _SentEngine(NamedTuple):
    """A worker process keeps what its copy of the engine has worked out, from cube to cube."""

    engine: Engine
    key: str

    def advance(self, cube: Cube, work: float) -> Step:
        return self.engine.advance(cube, work)

    def __reduce__(self) -> tuple[Any, ...]:
        return received, (_SentEngine, self.key, *self)


def _spread(
    engine: Engine, pending: list[Cube], work: float, slots: int, executor: "Executor", cancel: bool
) -> Iterator[tuple[Cube, Step]]:
    """The cubes under way stay at the front of `pending`, so a lost step loses nothing."""
    from concurrent.futures import FIRST_COMPLETED, wait

    running: list[Future[Step]] = []
    sent = _SentEngine(engine, os.urandom(16).hex())
    try:
        while pending:
            # A KeyboardInterrupt inside `concurrent.futures` can leave a lock held, and the workers waiting.
            with clock.deferring_signals(), _naming_failures():
                while len(running) < min(slots, len(pending)):
                    cube = pending.pop()
                    pending.insert(len(running), cube)
                    allowed = shortened(work, len(pending), slots)
                    running.append(executor.submit(sent.advance, cube, allowed))
                clock.check()
                wait(running, 0.05, FIRST_COMPLETED)
                done = [(future, future.result()) for future in running if future.done()]
            for future, step in done:
                place = running.index(future)
                del running[place]
                cube = pending.pop(place)
                pending += step.rest
                clock.spend(work / slots)
                yield cube, step
    finally:
        with clock.deferring_signals():
            if cancel:
                for future in running:
                    future.cancel()


@contextmanager
def _naming_failures() -> Iterator[None]:
    """Each kind of executor has its own exceptions for a worker or a scheduler that is gone."""
    from concurrent.futures import BrokenExecutor, CancelledError

    try:
        yield
    except Exception as error:
        from_dask = type(error).__module__.partition(".")[0] == "distributed"
        if from_dask or isinstance(error, BrokenExecutor | CancelledError | ConnectionError):
            raise WorkerError(
                f"a worker or the scheduler was lost ({type(error).__name__}), so the answer is incomplete; "
                f"it may have run out of memory. With {option('checkpoint')} such a run can be resumed"
            ) from error
        raise


@contextmanager
def pool(threads: bool, jobs: int) -> Iterator["Executor"]:
    done = threading.Event()
    if threads:
        from concurrent.futures import ThreadPoolExecutor

        workers = ThreadPoolExecutor(jobs, initializer=clock.cancel_on, initargs=(done,))
        stop = workers.shutdown
    else:
        # Unlike the standard library's, loky's processes neither fork nor run the user's script again.
        from loky import ProcessPoolExecutor

        workers = ProcessPoolExecutor(jobs, initializer=serve, initargs=(os.getpid(),))
        stop = partial(workers.shutdown, kill_workers=True)
    try:
        yield workers
    finally:
        with clock.deferring_signals():
            done.set()
            stop()


def serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[tuple["Executor", int]]:
    """The executor of a Dask scheduler, and how many threads its workers have."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            f"{option('scheduler')} needs Dask: install satreduct with its [dask] extra"
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        # Hashing the engine for each step would cost more than equal steps could save.
        yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))  # type: ignore[no-untyped-call]
