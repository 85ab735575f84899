"""Time limits. Long loops call `check`, which raises `TimeUp` once the innermost `until` has passed."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

now = time.monotonic
_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class TimeUp(Exception):
    """The deadline has passed."""


def after(seconds: float | None) -> float:
    return math.inf if seconds is None else now() + seconds


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Never yield from a generator inside this block: the deadline would leak to its consumer."""
    token = _deadline.set(min(deadline, _deadline.get()))
    try:
        yield
    finally:
        _deadline.reset(token)


def left() -> float:
    return max(0.0, _deadline.get() - now())


def check() -> None:
    if now() >= _deadline.get():
        raise TimeUp


def call(function: Callable[[], T]) -> T:
    """Call foreign code that cannot be interrupted; on Ctrl-C or at the deadline, leave it behind."""
    results: list[T] = []
    errors: list[BaseException] = []

    def work() -> None:
        try:
            results.append(function())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.02)
        check()
    if errors:
        raise errors[0]
    return results[0]
