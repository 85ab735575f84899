"""Works out cells, each once: here while the work is short, and then on every core or on an executor."""

import pickle
from collections.abc import Callable, Mapping
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from satreduct import clock
from satreduct.engines import schedule
from satreduct.experiments import journal, workers
from satreduct.experiments.cells import Cell, Done, Place, execute
from satreduct.experiments.design import Design
from satreduct.experiments.rows import Fault

K = TypeVar("K")

ALONE = 3.0  # seconds of work here, before other processes are worth starting


class Runner(ExitStack):
    """Where cells are timed, one runs at a time, and has all the cores to itself.

    A cell that fails is added to the `problems`. Once the runner is `interrupted`, or its executor is `lost`,
    it gives only the answers that are `known`.
    """

    def __init__(self, design: Design, problems: list[Fault]) -> None:
        super().__init__()
        self._given, self._timeout, self._problems = design.given, design.timeout, problems
        self.workers: int = 1 if design.timing else self._given.get("jobs") or schedule.cores()
        self._watch = design.watch
        self.interrupted, self.lost = False, ""
        self.known: dict[str, Done] = {}
        self._spent = 0.0
        self._running: dict[Future[bytes], Cell] = {}
        self._journal = None
        with ExitStack() as opening:
            if "checkpoint" in self._given:
                self._journal = opening.enter_context(open(self._given["checkpoint"], "a+b"))
                self.known.update(journal.restored(self._journal, self._timeout))
            self.push(opening.pop_all())
        self._run: Callable[[bytes], bytes]
        if "executor" in self._given:
            self._executor, self._run = self._given["executor"], partial(workers.run, design.run_id)
            self.callback(workers.release)
        else:
            self._executor, own = self.enter_context(ThreadPoolExecutor(self.workers)), workers.Workers()
            self._run = own.run
            self.callback(own.close)
        self.callback(self._cancel)

    @property
    def stopped(self) -> bool:
        return self.interrupted or bool(self.lost)

    def map(self, cells: Mapping[K, Cell]) -> dict[K, Done]:
        """How the cells ended. Those that failed are left out, and so are those that never ran."""
        try:
            for cell in {cell.key: cell for cell in cells.values() if cell.key not in self.known}.values():
                if self.stopped:
                    break
                self._start(cell)
                self._wait(most=0 if self.workers == 1 else 2 * self.workers)
            self._wait(most=0)
        except KeyboardInterrupt:
            self.interrupted = True
        found = {}
        for name, cell in cells.items():
            if (done := self.known.get(cell.key)) and done.failure:
                message = f"{cell.what}: {done.failure}".removeprefix(": ")
                self._problems.append(Fault(**cell.where, message=message, traceback=done.traceback))
            elif done:
                found[name] = done
        return found

    @property
    def _spreading(self) -> bool:
        return "executor" in self._given or (self.workers > 1 and self._spent >= ALONE)

    @property
    def _cores(self) -> int | None:
        """For one cell."""
        return 1 if self._spreading or self._running else self._given.get("jobs")

    def _start(self, cell: Cell) -> None:
        self._watch(f"{cell.where['table']}, {cell.where['keep']}: {cell.what or 'reading'}")
        leaves = cell.place == Place.APART or (cell.place != Place.HERE and self._spreading)
        if not leaves or not (request := workers.request(cell, self._timeout, self._cores)):
            self._run_here(cell)
            return
        # A KeyboardInterrupt inside `concurrent.futures` can leave a lock held, and the workers waiting.
        with clock.deferring_signals():
            try:
                self._running[self._executor.submit(self._run, request)] = cell
            except Exception as error:  # Each kind of executor has its own.
                self.lost = type(error).__name__

    def _run_here(self, cell: Cell) -> None:
        start = clock.now()
        self._keep(cell, execute(cell, self._timeout, self._cores))
        self._spent += clock.now() - start

    def _keep(self, cell: Cell, done: Done) -> None:
        self.known[cell.key] = done
        if self._journal and not done.failure and done.imported is not None:
            journal.append(self._journal, cell.key, done, self._timeout)

    def _cancel(self) -> None:
        with clock.deferring_signals():
            for future in self._running:
                future.cancel()

    def _wait(self, most: int) -> None:
        """Until at most so many cells are under way. `wait` overlooks those that were cancelled."""
        while len(self._running) > most and not self.stopped:
            with clock.deferring_signals():
                wait(self._running, 0.05, FIRST_COMPLETED)
                finished = [future for future in self._running if future.done()]
            for future in finished:
                self._collect(future, self._running.pop(future))

    def _collect(self, future: Future[bytes], cell: Cell) -> None:
        try:
            done: Done | None = pickle.loads(future.result())
        except (CancelledError, BrokenExecutor, ConnectionError) as error:
            self.lost = type(error).__name__
            return
        except Exception as error:
            done = Done(failure=f"its worker was lost ({type(error).__name__})")
        if done is None:
            self._run_here(cell)
        else:
            self._keep(cell, done)
