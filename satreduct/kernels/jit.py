"""Functions that run as machine code.

An *entry point* is called from Python, and releases the GIL. On its first call it loads the code that is
stored for it. If there is none, compiler.py makes it in a process of its own, which alone imports numba.

Mark it `@jit`, and what it calls `@helper` or `@routine`. Its annotations are its one signature, and each
call checks the arrays against them. An array is contiguous and has one dimension, unless it is annotated as
in `Annotated[Packed, Array(2)]`. Compiled code allocates nothing, and an exception in it comes out as a
`RuntimeError`. machine.py has vectors, pointers and structures.
"""

import array
import importlib.util
import os
import threading
from collections.abc import Callable
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from satreduct import clock
from satreduct.kernels import stored

Function = TypeVar("Function", bound=Callable[..., Any])

entry_points: dict[str, "EntryPoint"] = {}  # those imported so far, by their full names
helpers: dict[Callable[..., Any], bool] = {}  # for each, whether it is copied into its callers
_loading = threading.Lock()
_kept = threading.local()


def available() -> bool:
    """Whether numba is installed and switched on. Asking does not import it."""
    return os.environ.get("NUMBA_DISABLE_JIT", "0") in ("", "0") and bool(importlib.util.find_spec("numba"))


def jit(function: Function) -> Function:
    """Make an entry point. It takes arrays, integers, truth values and tuples of integers.

    It returns any of these but arrays.
    """
    return cast(Function, EntryPoint(function))


def jit_if_possible(function: Function) -> Function:
    """An entry point that is also plain Python, and runs as such where numba is not available."""
    return jit(function) if available() else function


def helper(function: Function) -> Function:
    """Mark a function that only compiled code calls, and that becomes a part of its callers."""
    helpers[function] = True
    return function


def routine(function: Function) -> Function:
    """A helper that is too large to be copied into each of its callers."""
    helpers[function] = False
    return function


def scratch(purpose: str, words: int) -> NDArray[np.uint64]:
    """So many words, until this thread next asks for that purpose. Fresh pages can cost more than a step."""
    arrays: dict[str, NDArray[np.uint64]] = _kept.__dict__
    if purpose not in arrays or len(arrays[purpose]) < words:
        arrays[purpose] = np.empty(words, np.uint64)
    return arrays[purpose][:words]


def all_recipes() -> list[stored.Recipe]:
    """Import every module that has an entry point."""
    root = Path(__file__).parents[1]
    for path in sorted(root.rglob("*.py")):
        if "\n@jit" in path.read_text(encoding="utf-8"):
            importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
    return [entry.recipe for entry in entry_points.values()]


class Array(NamedTuple):
    """What an entry point requires of an array. The `dtype` is by default that of the annotation."""

    dimensions: int = 1
    contiguous: bool = True
    dtype: np.dtype[Any] | None = None

    def admits(self, value: object) -> bool:
        return (
            isinstance(value, np.ndarray)
            and value.ndim == self.dimensions
            and value.dtype == self.dtype
            and (value.flags.c_contiguous or not self.contiguous)
        )


class EntryPoint:
    """Its code takes one block of words, with the arguments, and overwrites them with the results.

    The word of an array is the address of the array's object, and a tuple has a word for each member.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function = function
        # The sources are read now, while the files are as they were imported.
        self.recipe = stored.recipe_of(function.__module__, function.__name__)
        self._code: stored.Loaded | None = None
        entry_points[self.recipe.name] = self

    @cached_property
    def parameters(self) -> list[Any]:
        """An `Array`, or else the annotation, for each parameter."""
        hints = get_type_hints(self.function, include_extras=True)
        return [_as_array(hint) or hint for name, hint in hints.items() if name != "return"]

    @cached_property
    def result(self) -> Any:
        return get_type_hints(self.function)["return"]

    @cached_property
    def _results(self) -> tuple[Any, ...]:
        return get_args(self.result) or (self.result,)

    def __call__(self, *arguments: Any) -> Any:
        words = array.array("q")
        for parameter, argument in zip(self.parameters, arguments, strict=True):
            if isinstance(parameter, Array):
                if not parameter.admits(argument):
                    raise TypeError(f"{self.recipe.name} needs {parameter}, and was given {argument!r}")
                words.append(id(argument))
            elif isinstance(argument, tuple):
                words.extend(argument)
            else:
                words.append(int(argument))
        words.extend([0] * len(self._results))
        if not (self._code or self._load()).call(words.buffer_info()[0]):
            raise RuntimeError(f"{self.recipe.name} raised an exception in compiled code")
        if self.result is type(None):
            return None
        results = [kind(word) for kind, word in zip(self._results, words, strict=False)]
        return tuple(results) if len(results) > 1 else results[0]

    def _load(self) -> stored.Loaded:
        while not _loading.acquire(timeout=0.02):
            clock.check()
        try:
            self._code = self._code or stored.Loaded(stored.read(self.recipe) or self._compiled())
            return self._code
        finally:
            _loading.release()

    def _compiled(self) -> bytes:
        from satreduct.kernels import compiling

        return compiling.code_of(self.recipe)


def _as_array(hint: Any) -> Array | None:
    required = Array()
    if get_origin(hint) is Annotated:
        hint, required = get_args(hint)
    if get_origin(hint) in (None, tuple):
        return None
    if required.dtype is not None:
        return required
    while get_args(hint):  # The scalar type is innermost in `NDArray[...]`, however numpy defines that.
        hint = get_args(hint)[-1]
    return required._replace(dtype=np.dtype(hint))
