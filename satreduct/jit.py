"""Compilation with numba, which is imported only when something is compiled.

Compiled code runs without numba's reference counting, so it allocates nothing: Python owns every array.
"""

# numba's cache has no types.
# mypy: allow-untyped-calls

import zlib
from collections.abc import Callable
from contextlib import suppress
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
    compiled: Any = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # neither the installation nor the home folder can hold a cache
        compiled._cache = _disk_cache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls, as a part of its callers."""
    from numba.extending import register_jitable

    register_jitable(forceinline=True, **_OPTIONS)(function)
    return function


@cache
def jit_if_possible(function: Function) -> Function:
    """The function compiled, or as it is where numba is not installed."""
    try:
        return jit(function)
    except ImportError:
        return function


def _disk_cache(function: Callable[..., Any]) -> object:
    """What `cache=True` gives, but quicker to load from, and harmless on a full or damaged disk."""
    from numba.core.caching import FunctionCache

    class Cache(FunctionCache):
        def load_overload(self, sig: Any, target_context: Any) -> Any:
            # numba would first import its whole compiler, which code that allocates nothing does not need.
            with suppress(Exception):
                return self._load_overload(sig, target_context)
            with suppress(OSError):
                self.flush()
            return None

        def save_overload(self, sig: Any, data: Any) -> None:
            with suppress(Exception):
                super().save_overload(sig, data)

    return Cache(function)


@cache
def _fingerprint(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
