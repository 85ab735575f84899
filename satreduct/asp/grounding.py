"""All that touches clingo's solver: grounding and solving that Ctrl-C and a deadline can stop.

A user's rules, and any long text of ours, are grounded by `gringo.py` in a process that can be killed.
"""

import json
import math
import re
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

import clingo

from satreduct import clock, memory, resources, tuning
from satreduct.asp import gringo
from satreduct.asp.sources import TOO_LARGE
from satreduct.errors import InputError

T = TypeVar("T")

CHOICE = "{ selected(C) } :- covering(C).\n"
MINIMAL = ("0", "--heuristic=Domain", "--enum-mode=domRec", "--project")
SHOWN = "#show selected/1. #show view/2. #show weight/2. #show tolerance/1.\n"  # what preserve.lp reads
CONFLICTS = "5000"  # after which a search moves to a thread, where it can be stopped
WORK_A_CONFLICT = 2e-5
PRIVATE = "own_"  # the prefix of a user's predicates


class UserRule(NamedTuple):
    """A statement at FILE:LINE, in versions of which the first safe one counts."""

    place: str
    versions: list[str]


class Ground(NamedTuple):
    """A ground program in clingo's aspif format. Only its shown atoms have names."""

    aspif: str

    def names(self) -> Iterator[tuple[str, int]]:
        """Each shown atom, but no shown number, with its literal, which is 0 for a fact."""
        for name, literal in re.findall(r"\n4 \d+ (\D.*) (?:0|1 (-?\d+))(?=\n)", self.aspif):
            yield name, int(literal or 0)


def ground(text: str, rules: Sequence[UserRule] = (), origin: str = "") -> Ground:
    """Ground our text with the rules of the user's file `origin`."""
    with tempfile.TemporaryDirectory(prefix="satreduct-") as name:
        folder = Path(name)
        (folder / "job.json").write_text(json.dumps([[rule.versions for rule in rules], text]))
        status = _run([sys.executable, "-P", "-S", gringo.__file__, name], origin)
        if (folder / "complaint.json").exists():
            raise _complaint(json.loads((folder / "complaint.json").read_text()), rules, origin)
        aspif = "" if status else (folder / "ground.aspif").read_bytes().decode()
    aspif = aspif.replace("\r\n", "\n")  # as clingo writes it on Windows
    if not aspif.endswith("\n0\n"):
        raise InputError(
            f"{origin or 'the ASP program'}: clingo's grounder failed with status {status}; "
            f"it may have run out of memory, or of space in {tempfile.gettempdir()}"
        )
    return Ground(aspif.replace(" incremental", "", 1))


def _run(command: list[str], origin: str) -> int:
    environment = resources.child_environment()
    pipe, nowhere, start = subprocess.PIPE, subprocess.DEVNULL, clock.now()
    with (
        clock.deferring_signals(),
        subprocess.Popen(
            command, stdin=pipe, stderr=nowhere, env=environment, start_new_session=True
        ) as child,
    ):
        waiter = threading.Thread(target=child.wait)  # Unlike `child.wait(seconds)`, it does not poll.
        waiter.start()
        try:
            while waiter.is_alive():
                clock.check()
                if clock.now() > start + 1:
                    _check_memory(child.pid, origin)
                waiter.join(0.02)
        finally:
            child.kill()
            waiter.join()
    return child.returncode


def _check_memory(process: int, origin: str) -> None:
    import psutil

    try:
        used = psutil.Process(process).memory_info().rss
    except psutil.Error:
        return
    if used > memory.left():
        raise InputError(
            f"{origin or 'the ASP program'}: grounding was stopped at {used / 1e9:.1f} GB, half of the free "
            "memory; does a rule have endlessly many instances?"
        )


def _complaint(message: str, rules: Sequence[UserRule], origin: str) -> InputError:
    """One line from clingo's message, in which line i is rule i."""
    found = re.match(r"<block>:(\d+):\S* (?:error: |info: )?(.*)", message, re.DOTALL)
    place = rules[int(found[1]) - 1].place if found and int(found[1]) <= len(rules) else origin
    text = " ".join(re.sub(rf"<block>:\S*|\b{PRIVATE}", "", found[2] if found else message).split())
    if text == gringo.OVERFLOW or text.startswith("operation undefined: (0\\"):
        text = f"a result of arithmetic {TOO_LARGE}"
    return InputError(f"{place or 'the ASP program'}: {text}")


class Program:
    """A solver for a program over `selected/1`. Covering c is the term `terms[c]`, and has `literals[c]`.

    Text is given the facts `covering/1`. `origin` names the user's file if part of the program is theirs.
    """

    def __init__(
        self, program: str | Ground, terms: Sequence[str], options: Sequence[str], origin: str = ""
    ) -> None:
        self.origin = origin
        self.control = clingo.Control(options, logger=lambda *_: None)
        self._settings("asp").eq = "0"  # With that preprocessing, clingo 5.8 can lose answer sets of sums.
        self._parts = 0
        if isinstance(program, str):
            program = coverings(terms) + program
            if origin or len(program) > tuning.active.quick_grounding:
                program = ground(program + SHOWN, (), origin)
        self.add(program if isinstance(program, str) else program.aspif)
        if isinstance(program, Ground):
            self.add("#show selected/1.")
        atoms = [clingo.Function("selected", [clingo.parse_term(term)]) for term in terms]
        self.literals = [atom.literal for atom in map(self.control.symbolic_atoms.__getitem__, atoms) if atom]

    def _settings(self, group: str) -> clingo.Configuration:
        return cast(clingo.Configuration, getattr(self.control.configuration, group))

    def attach(self, ground: Ground, names: Sequence[str], origin: str) -> None:
        """Add the ground rules of the user's file `origin`, in which our coverings are the terms `names`."""
        theirs = dict(ground.names())
        given = {theirs[f"selected({name})"]: ours for name, ours in zip(names, self.literals, strict=True)}
        self.origin = self.origin or origin
        with self._guarding(), self.control.backend() as backend:
            atoms = defaultdict(backend.add_atom, given)

            def renamed(literals: Sequence[int]) -> list[int]:
                return [atoms[literal] if literal > 0 else -atoms[-literal] for literal in literals]

            for line in re.findall(r"\n1 (.*)", ground.aspif):
                clock.check()
                choice, size, *numbers = map(int, line.split())
                head, (weighted, bound, *body) = numbers[:size], numbers[size:]
                if weighted:
                    terms = list(zip(renamed(body[1::2]), body[2::2], strict=True))
                    backend.add_weight_rule(renamed(head), bound, terms, bool(choice))
                elif given.keys().isdisjoint(head):
                    backend.add_rule(renamed(head), renamed(body), bool(choice))

    def add(self, text: str) -> None:
        """Ground a short text of our own."""
        self._parts += 1
        clock.spend(5e-4 + 3e-7 * len(text))
        with self._guarding():
            self.control.add(f"part{self._parts}", [], text)
            self.control.ground([(f"part{self._parts}", [])])

    @contextmanager
    def _guarding(self) -> Iterator[None]:
        """An exception in clingo's logger ends the process. Its solver has its own limit on sums."""
        try:
            with clock.deferring_signals():
                yield
        except RuntimeError as error:
            if not self.origin:
                raise
            overflow = re.search("overflow|too large", str(error), re.IGNORECASE)
            raise _complaint(gringo.OVERFLOW if overflow else str(error), (), self.origin) from None

    def solve(
        self,
        assumptions: Sequence[int],
        on_model: Callable[[clingo.Model], bool],
        enough: Callable[[], bool] = lambda: False,
        work: float = math.inf,
    ) -> bool:
        """Report answer sets until `on_model` is false, `enough` is true, or so much work is done.

        Returns whether none is left.
        """
        conflicts = work / WORK_A_CONFLICT
        self._settings("solve").solve_limit = str(max(1, int(conflicts))) if conflicts < 1 << 31 else "umax"
        with self._guarding(), self.control.solve(assumptions, on_model=on_model, async_=True) as handle:
            while not handle.wait(0.005):
                clock.check()
                if enough():
                    handle.cancel()
                    return False
            exhausted = bool(handle.get().exhausted)
        if not exhausted:
            clock.spend(WORK_A_CONFLICT * self.control.statistics["solving"]["solvers"]["conflicts"])
        return exhausted

    def satisfiable(self, cases: Sequence[Sequence[int]]) -> list[bool]:
        """For each list of assumptions, whether there is an answer set."""
        settings = self._settings("solve")

        def decide(assumptions: Sequence[int]) -> bool:
            clock.check()
            if (verdict := self.control.solve(assumptions).satisfiable) is None:
                verdict = bool(self._answers(assumptions, (), 1))
                settings.solve_limit = CONFLICTS
            return verdict

        settings.solve_limit = CONFLICTS
        with self._guarding():
            return list(map(decide, cases))

    def answers(self, selection: int, atoms: Sequence[tuple[T, int]], most: int) -> list[list[T]]:
        """Which of the (name, literal) atoms hold, in each answer set with just this selection."""
        exactly = [literal if selection >> c & 1 else -literal for c, literal in enumerate(self.literals)]
        return self._answers(exactly, atoms, most)

    def _answers(
        self, assumptions: Sequence[int], atoms: Sequence[tuple[T, int]], most: int
    ) -> list[list[T]]:
        found: list[list[T]] = []

        def note(model: clingo.Model) -> bool:
            found.append([name for name, literal in atoms if model.is_true(literal)])
            return len(found) < most

        self.solve(assumptions, note)
        return found

    def views(self) -> list[tuple[clingo.Symbol, int]]:
        return [(atom.symbol, atom.literal) for atom in self.control.symbolic_atoms.by_signature("view", 2)]

    def reference(self) -> str:
        """The views under all coverings, as `reference/2` facts."""
        (views,) = self.answers((1 << len(self.literals)) - 1, self.views(), 1)
        return "".join(f"reference{str(view).removeprefix('view')}.\n" for view in views)


def coverings(terms: Sequence[str]) -> str:
    return "".join(f"covering({term}).\n" for term in terms)
