"""The grounder, as a process of its own: clingo cannot be stopped while it grounds, but this can be killed.

    python gringo.py FOLDER

It reads FOLDER/job.json and writes FOLDER/ground.aspif, or else one complaint to FOLDER/complaint.json. It
ends when its standard input closes, so it never outlives its parent. To start fast it imports only clingo.
"""

import json
import operator
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import clingo

OVERFLOW = "_overflow"


class Complaint(Exception):
    """clingo's message about the program."""


def _exactly(operation: Callable[[int, int], int]) -> Callable[..., list[clingo.Symbol]]:
    def compute(_: object, left: clingo.Symbol, right: clingo.Symbol) -> list[clingo.Symbol]:
        if {left.type, right.type} != {clingo.SymbolType.Number}:
            raise Complaint(f"operation undefined: {left} and {right} are not both numbers")
        if abs(result := operation(left.number, right.number)) >= 1 << 31:
            raise OverflowError
        return [clingo.Number(result)]

    return compute


def _power(base: int, exponent: int) -> int:
    if exponent < 0 and not base:
        raise Complaint("operation undefined: 0 to a negative power")
    return 0 if exponent < 0 else int(base ** min(exponent, 32 + exponent % 2))


class Arithmetic:
    """Arithmetic that refuses to wrap."""

    plus, minus, multiplication = map(_exactly, (operator.add, operator.sub, operator.mul))
    power = _exactly(_power)


def _safe(rule: str) -> bool:
    control = clingo.Control(message_limit=0)
    try:
        control.add(rule)
        control.ground([])
    except RuntimeError:
        return False
    return True


def main(folder: Path) -> NoReturn:
    def fail(message: str) -> NoReturn:
        (folder / "complaint.json").write_text(json.dumps(message))
        os._exit(0)

    def log(code: clingo.MessageCode, message: str) -> None:
        if code in (clingo.MessageCode.RuntimeError, clingo.MessageCode.OperationUndefined):
            fail(message)

    statements, text = json.loads((folder / "job.json").read_bytes())
    rules = [next(filter(_safe, versions[:-1]), versions[-1]) for versions in statements]
    control = clingo.Control(["--warn=no-atom-undefined"], logger=log, message_limit=1 << 30)
    control.register_backend(clingo.BackendType.Aspif, str(folder / "ground.aspif"), replace=True)
    try:
        control.add("\n".join([*rules, text]))
        control.ground(context=Arithmetic())
        if control.symbolic_atoms[clingo.Function(OVERFLOW)]:
            raise OverflowError
        control.solve()  # This only ends the output.
    except OverflowError:
        fail(OVERFLOW)
    except (Complaint, RuntimeError) as error:
        fail(str(error))
    os._exit(0)


def _watch(folder: Path) -> None:
    """A parent that was killed cannot remove the folder."""
    os.read(0, 1)
    with suppress(OSError):
        for name in ("job.json", "ground.aspif"):
            (folder / name).unlink(missing_ok=True)
        folder.rmdir()
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_watch, args=[Path(sys.argv[1])], daemon=True).start()
    main(Path(sys.argv[1]))
