"""Waiting for compiler.py, which runs as a process of its own.

Ctrl-C ends that process. A deadline ends only the wait: the compiler finishes within seconds and stores its
code, so even runs that are all shorter than it get their code in the end.
"""

import logging
import os
import subprocess
import sys
from contextlib import suppress

from satreduct import clock
from satreduct.errors import InputError
from satreduct.kernels import stored
from satreduct.kernels.stored import Recipe

_PURPOSES = {
    "satreduct.kernels": "the search for nearest neighbours",
    "satreduct.kernels.hitting": "the search for reducts",
    "satreduct.kernels.inclusions": "the search for topologies",
    "satreduct.kernels.lattice": "the search within an error budget",
    "satreduct.kernels.optimum": "the search for an optimum",
    "satreduct.kernels.sums": "the search under distances",
    "satreduct.rules.search": "the search for rules",
    "satreduct.report": "the writer of long lists",
}
NOT_STORED = "the compiled code could not be stored; set NUMBA_CACHE_DIR to a folder that you can write to"
_START = """import sys
sys.path[:] = sys.argv[2:]
sys.modules["scipy"] = None  # numba would spend a tenth of the time on importing it, and does without.
from satreduct.kernels import compiler
compiler.main(sys.argv[1])
"""


class Compilation:
    """One process that compiles some entry points."""

    def __init__(self, recipes: list[Recipe]) -> None:
        self._recipes = recipes
        self.code: dict[Recipe, bytes | None] = {}  # None if it was made from other sources
        self.folders: set[str] = set()  # where it stored the code; an empty name for nowhere
        name, features = stored.processor()
        settings = {
            "NUMBA_CPU_NAME": name,
            "NUMBA_CPU_FEATURES": features,
            "NUMBA_OPT": "0",  # The whole is optimised once, and not each helper on the way.
            "NUMBA_BOUNDSCHECK": "0",
            "NUMBA_DISABLE_JIT": "0",
            "OPENBLAS_NUM_THREADS": "1",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, ",".join(recipe.name for recipe in recipes), *map(str, sys.path)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | settings,
        )

    def finish(self) -> None:
        """Wait for the code, and raise if some is missing."""
        complaints = self.wait()
        if len(self.code) < len(self._recipes):
            raise InputError(f"compiling failed; NUMBA_DISABLE_JIT=1 does without it\n{complaints}")
        if not all(self.code.values()):
            raise InputError("satreduct or numba has changed on disk since it was imported; start again")

    def wait(self) -> str:
        """Wait for as much code as there will be, and return the compiler's complaints."""
        if self._process.returncode is not None:
            return ""
        output, complaints = self._output()
        lines = {name: fields for name, *fields in (line.split(" ") for line in output.splitlines())}
        for recipe in self._recipes:
            if recipe.name in lines:
                sealed, folder = map(bytes.fromhex, lines[recipe.name])
                self.code[recipe] = stored.read(recipe) if folder else stored.unseal(recipe, sealed)
                self.folders.add(os.fsdecode(folder))
        return complaints.strip() or f"exit status {self._process.returncode}"

    def _output(self) -> list[str]:
        try:
            while True:
                clock.check()
                with suppress(subprocess.TimeoutExpired):
                    return [data.decode(errors="replace") for data in self._process.communicate(timeout=0.05)]
        except KeyboardInterrupt:
            self._process.kill()
            self._process.communicate()
            raise


_begun: dict[Recipe, Compilation] = {}


def wait_for_all() -> int:
    """Let the compilers finish. Returns how many entry points this process has had compiled."""
    for compilation in list(_begun.values()):
        compilation.wait()
    return len(_begun)


def code_of(recipe: Recipe) -> bytes:
    """Compile the entry point, unless that has begun already."""
    if earlier := _begun.get(recipe):
        earlier.wait()
        if code := earlier.code.get(recipe):
            return code
    if _purpose(recipe) not in map(_purpose, list(_begun)):
        _say(f"compiling {_purpose(recipe)}, which takes a few seconds on its first use")
    compilation = _begun[recipe] = Compilation([recipe])
    compilation.finish()
    if "" in compilation.folders:
        _say(NOT_STORED)
    return compilation.code[recipe] or b""


def _purpose(recipe: Recipe) -> str:
    return _PURPOSES.get(recipe.module.rpartition(".")[0], "an inner loop")


def _say(text: str) -> None:
    """Where logging is not set up, a warning goes to standard error."""
    logging.getLogger("satreduct").warning("satreduct: %s", text)
