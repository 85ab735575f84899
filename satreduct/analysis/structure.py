"""Which coverings stand in for each other. It is read off the minimal clauses, so no list is needed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from satreduct import clock, tuning
from satreduct.analysis.results import Names
from satreduct.compile.problems import Clauses
from satreduct.model import bits, parts
from satreduct.model.bits import Packed
from satreduct.model.clauses import minimal
from satreduct.model.names import counted
from satreduct.model.system import Hypergraph
from satreduct.report.escape import listed
from satreduct.report.layout import abridged
from satreduct.solve.enumeration import some
from satreduct.solve.folding import Folding
from satreduct.solve.question import Question
from satreduct.solve.run import Run

_LINES, _NAMES, _CHOICES = 12, 12, 6  # that the text shows: parts, coverings in one, and ways to choose there


class Structure(NamedTuple):
    """A reduct has at most one of some `interchangeable` coverings, and any of them serves.

    It is the core and one free choice in each of the `parts`. `choices` says those of the first parts.
    """

    interchangeable: tuple[Names, ...]
    parts: tuple[Names, ...]
    choices: Names

    def lines(self, filtered: bool) -> Iterator[str]:
        """Nothing, if there is just one part and no covering stands in for another."""
        if len(self.parts) < 2 and not self.interchangeable:
            return
        if self.interchangeable:
            hidden = len(self.interchangeable) - _LINES
            more = f" and {hidden:,} more" if hidden > 0 else ""
            yield f"Interchangeable: {', '.join(map(abridged, self.interchangeable[:_LINES]))}{more}"
        if len(self.parts) > 1 or len(self.parts[0]) <= _NAMES:
            subject = "Without the filters, a reduct" if filtered else "A reduct"
            where = f"each of {len(self.parts):,} independent parts" if len(self.parts) > 1 else "one part"
            yield f"{subject} is the core and a choice in {where}:"
            yield from (f"  {choice}" for choice in self.choices)
            if len(self.parts) > _LINES:
                yield f"  ... and {counted(len(self.parts) - _LINES, 'more part')}"


class Structured:
    """For a result that has a `structure`, or None."""

    structure: Structure | None

    @property
    def interchangeable(self) -> tuple[Names, ...] | None:
        return self.structure.interchangeable if self.structure else None

    @property
    def parts(self) -> tuple[Names, ...] | None:
        return self.structure.parts if self.structure else None

    def structure_lines(self, filtered: bool) -> list[str]:
        return list(self.structure.lines(filtered)) if self.structure else []


def structure_of(question: Question, known_only: bool = False) -> Structure | None:
    """None if the criterion has no clauses, or if they would take long. `known_only` forms none."""
    if folding := Folding.of(question):  # Forced vertices are in no part.
        question = folding.question
    with suppress(clock.TimeUp), clock.overtime():
        if (clauses := _clauses(question, known_only)) is not None:
            return _structure(clauses, question.system.coverings)
    return None


def _structure(clauses: Packed, names: Names) -> Structure:
    clauses = clauses[bits.sizes(clauses) > 1]
    found = sorted(sorted(part) for part in parts.connected(clauses, len(names)))
    twins = sorted(group for part in found for group in part if len(group) > 1)
    return Structure(
        tuple(tuple(names[c] for c in group) for group in twins),
        tuple(tuple(names[c] for c in sorted(c for group in part for c in group)) for part in found),
        tuple(_choices(part, clauses, names) for part in found[:_LINES]),
    )


def _clauses(question: Question, known_only: bool) -> Packed | None:
    """The minimal clauses. Those that a solver has learned by the end of the whole list are all of them."""
    with clock.until(question.deadline):
        problem, work = question.criterion.problem, tuning.active.structure_work
        if not isinstance(problem, Clauses) or (known_only and not problem.complete):
            return None
        problem.finish(work)
        if problem.complete:
            return problem.known.masks
        whole = Question(question.criterion, engine="sat", jobs=1, deadline=question.deadline)
        if Run(whole, "count", work=work).finish().complete:
            return problem.known.masks[minimal(problem.known.masks)]
    return None


def _choices(part: list[list[int]], clauses: Packed, names: Sequence[str]) -> str:
    """In words. Each group of twins is one vertex."""
    groups = [[listed(names[c]) for c in group] for group in part]
    members = [names[c] for c in sorted(c for group in part for c in group)]
    if len(members) > _NAMES:
        return f"{'one' if len(part) == 1 else 'some'} of {abridged(members)}"
    if len(part) == 1:
        return " or ".join(groups[0])
    columns = bits.transpose(clauses, len(names))[[group[0] for group in part]]
    own = bits.transpose(columns, len(clauses))
    own = own[own.any(axis=1)]
    graph = Hypergraph(
        objects=tuple(map(str, range(len(own)))), coverings=tuple(map(str, range(len(part)))), clauses=own
    )
    ways = sorted(map(bits.members, some(Question.of(graph, engine="sat", jobs=1), _CHOICES + 1)))
    if len(ways) > _CHOICES:
        return f"some of {abridged(members)}"
    words = [group[0] if len(group) == 1 else f"({' or '.join(group)})" for group in groups]
    return ", or ".join(" and ".join(words[vertex] for vertex in way) for way in ways)
