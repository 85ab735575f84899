"""Compilation with numba, which is imported only when something is compiled.

Compiled code runs without numba's reference counting, so it allocates nothing: Python owns every array.
"""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def jit(function: Function) -> Function:
    """Compile an entry point that releases the GIL, and keep its code on disk if anywhere is writable."""
    from numba import njit

    # numba names the cache after the function and watches only its file, not those of its helpers.
    function.__qualname__ += f"_{_fingerprint(Path(function.__code__.co_filename).parent):x}"
    try:
        return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # neither the installation nor the home folder can hold a cache
        return cast(Function, njit(nogil=True, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls, as a part of its callers."""
    from numba.extending import register_jitable

    return cast(Function, register_jitable(**_OPTIONS)(function))


@cache
def jit_if_possible(function: Function) -> Function:
    """The function compiled, or as it is where numba is not installed."""
    try:
        return jit(function)
    except ImportError:
        return function


@cache
def _fingerprint(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
