"""Processes that work on one cell at a time, so that a crash, a hang or a `print` costs only that cell.

A thread of any executor waits for each. They are subprocesses, since Dask's workers may start no others.
"""

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from contextlib import nullcontext, suppress

from satreduct import resources
from satreduct.engines import schedule
from satreduct.errors import by_interface, naming_flags
from satreduct.experiments.cells import Allow, Cell, Done, execute

_Process = subprocess.Popen[bytes]
_KILLED = Done(late=True, imported=None)


def request(cell: Cell, timeout: float, jobs: int | None) -> bytes:
    """What a process is sent. It is empty if the cell cannot leave this one."""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps((cell, timeout, jobs, by_interface("", "flags"))))
    except Exception:  # A user's function may hold anything.
        return b""


class Workers:
    """Each process is used again until it dies, or until all are closed."""

    def __init__(self) -> None:
        self._lock, self._closed = threading.Lock(), False
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()

    def run(self, request: bytes) -> bytes:
        """Gives a pickled `Done`, or a pickled None if the cell cannot run here."""
        with self._lock:
            if self._closed:
                return pickle.dumps(_KILLED)
            process = self._idle.pop() if self._idle else _start()
            self._busy.add(process)
        killed = threading.Event()
        try:
            answer = _ask(process, request, killed)
        except KeyboardInterrupt:
            _end(process)
            raise
        with self._lock:
            self._busy.remove(process)
            if answer is not None and not killed.is_set():
                self._idle.append(process)
                return answer
        _end(process)
        crashed = Done(failure=f"its process crashed, with status {process.returncode}")
        return answer or pickle.dumps(_KILLED if killed.is_set() else crashed)

    def release(self) -> None:
        """End the processes that have nothing to do."""
        with self._lock:
            while self._idle:
                _end(self._idle.pop())

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._busy:
                _kill(process)
        self.release()


_of_runs: defaultdict[str, Workers] = defaultdict(Workers)  # in whichever process a user's executor works


def run(run_id: str, request: bytes) -> bytes:
    """Each run has processes of its own, since an earlier one's may hold modules that were edited since."""
    if run_id not in _of_runs:
        release()
    return _of_runs[run_id].run(request)


def release() -> None:
    for workers in list(_of_runs.values()):
        workers.release()


def _start() -> _Process:
    return subprocess.Popen(
        [sys.executable, "-P", "-u", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=resources.child_environment(),
        start_new_session=True,  # Ctrl-C is for the parent, which then ends the child.
    )


def _kill(process: _Process) -> None:
    """With the processes that users' code has started, which would keep its pipes open."""
    if os.name == "posix":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _end(process: _Process) -> None:
    _kill(process)
    with suppress(OSError), process:  # This closes its pipes, and waits for it.
        pass


def _ask(process: _Process, request: bytes, killed: threading.Event) -> bytes | None:
    """Before its answer, the process sends the seconds that each stage may take. None if it is gone."""
    assert process.stdin and process.stdout

    def kill() -> None:
        killed.set()
        _kill(process)

    message: float | bytes = math.inf
    try:
        pickle.dump(request, process.stdin)
        process.stdin.flush()
        while not isinstance(message, bytes):
            timer = threading.Timer(message, kill)
            if message < threading.TIMEOUT_MAX:
                timer.start()
            try:
                message = pickle.load(process.stdout)
            finally:
                timer.cancel()
    except (OSError, EOFError, pickle.UnpicklingError):
        return None
    return message


def _serve() -> None:
    """The pipes are moved out of the way: what users' code prints goes to standard error."""
    schedule.serve(os.getppid())
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

        def send(message: float | bytes) -> None:
            pickle.dump(message, answers)
            answers.flush()

        while requests.peek(1):
            send(_answer(pickle.load(requests), send))


def _answer(request: bytes, allow: Allow) -> bytes:
    import cloudpickle

    try:
        cell, timeout, jobs, flags = pickle.loads(request)
    except Exception:  # It needs a module that cannot be imported here.
        return pickle.dumps(None)
    with naming_flags() if flags else nullcontext():
        done = execute(cell, timeout, jobs, allow)
    if done.fatal:
        done.fatal.add_note(done.traceback)  # A pickle has no traceback.
        with suppress(Exception):  # A user's exception may hold anything.
            pickle.loads(answer := cloudpickle.dumps(done))
            return bytes(answer)
        done = done._replace(fatal=RuntimeError(done.traceback))
    return pickle.dumps(done)


if __name__ == "__main__":
    _serve()
