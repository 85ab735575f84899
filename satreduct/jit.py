"""Compilation with numba, which is imported only when something is compiled."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(function: Function) -> Function:
    """Compile an entry point that releases the GIL, and keep its code on disk if anywhere is writable.

    It runs without numba's reference counting, so it allocates nothing: the caller owns every array.
    """
    from numba import njit

    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # neither the installation nor the home folder can hold a cache
        return cast(Function, njit(**options)(function))


@cache
def jit_if_possible(function: Function) -> Function:
    """The function compiled, or as it is where numba is not installed."""
    try:
        return jit(function)
    except ImportError:
        return function
