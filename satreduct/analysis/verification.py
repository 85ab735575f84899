"""The result of `verify`, and how it reads."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from satreduct.analysis.confirm import Confirmed
from satreduct.analysis.results import SHOWN, Names, Result
from satreduct.analysis.verdicts import VERDICTS, Judgement, Witness
from satreduct.model.names import counted
from satreduct.report.document import Document, Grid, paragraphs
from satreduct.report.escape import braced, listed
from satreduct.report.layout import abridged, incomplete


@dataclass(repr=False)
class Verification(Result):
    """The result of `verify`. `sets` holds a judgement for each of the `claimed` sets, in their order.

    `complete` says whether every reduct is among them; if not, `missing` is one that is not. `shortest` is
    a reduct of least size, and `proof` the paths of a formula and its refutation. Each is None unless it was
    asked for and settled. If the run was `stopped`, something is unsettled, and `sets` may be short.
    `confirmed` says how much the plain definition confirmed of the "verdicts", and of what "completeness"
    rests on.
    """

    claimed: int
    sets: list[Judgement] = field(default_factory=list)
    complete: bool | None = None
    missing: Names | None = None
    shortest: Names | None = None
    proof: tuple[str, str] | None = None
    confirmed: dict[str, Confirmed] = field(default_factory=dict)
    asked: Names = ()  # of complete, shortest and proof

    @property
    def counts(self) -> dict[str, int]:
        """How many sets got each verdict."""
        return dict.fromkeys(VERDICTS, 0) | Counter(judgement.verdict for judgement in self.sets)

    @property
    def holds(self) -> bool | None:
        """Whether every claim is true; None if the run was stopped before any was found false."""
        if self.complete is False or self.counts["reduct"] < len(self.sets):
            return False
        return None if self.stopped else True

    def __bool__(self) -> bool:
        return self.holds is True

    def document(self) -> Document:
        conclusion = _conclusion(self)
        data = self.data(
            "keep relaxations claimed preserved sets complete missing shortest proof confirmed stopped "
            "notices encoding counts holds"
        )
        data["sets"] = map(_record, self.sets)
        data["confirmed"] = {claims: part._asdict() for claims, part in self.confirmed.items()}
        return self._document(
            paragraphs(self.heading(), _verdicts(self), conclusion),
            data,
            map(_record, self.sets),
            Grid(["set", "size", "verdict", "smaller", "witness"], map(_row, self.sets)),
            conclusion,
        )


def _row(one: Judgement) -> list[object]:
    return [one.set, len(one.set), one.verdict, one.smaller, one.witness and _reason(one.witness)]


def _record(one: Judgement) -> dict[str, Any]:
    witness = one.witness and {key.rstrip("_"): value for key, value in vars(one.witness).items()}
    return {"set": one.set, "verdict": one.verdict, "witness": witness, "smaller": one.smaller}


def _verdicts(result: Verification) -> Iterator[str]:
    """Of many sets, only the false ones."""
    for one in result.sets:
        if one.witness is not None:
            yield f"{braced(one.set)}: not preserving"
            yield f"  {_reason(one.witness)}"
        elif one.smaller is not None:
            redundant = [name for name in one.set if name not in one.smaller]
            yield f"{braced(one.set)}: not minimal"
            yield f"  it holds the reduct {braced(one.smaller)}, without {abridged(redundant)}"
        elif len(result.sets) <= SHOWN:
            extra = 0 if result.shortest is None else len(one.set) - len(result.shortest)
            longer = f", {extra} longer than the shortest" if extra else ""
            yield f"{braced(one.set)}: reduct{longer}"


def _reason(witness: Witness) -> str:
    text = witness.reason
    if witness.changed is not None:
        text = f"{counted(witness.changed, 'view')} changed, which is too many. For one, {text}"
    if not witness.mend:
        return f"{text}; no single added covering fixes that"
    mend = listed(witness.mend[0]) if len(witness.mend) == 1 else f"any of {abridged(witness.mend)}"
    return f"{text}; adding {mend} fixes that"


def _confirmation(confirmed: dict[str, Confirmed]) -> list[str]:
    """It names what was confirmed, since the other claims rest on the engines."""
    parts, claims = [], {"verdicts": "verdicts", "completeness": "exclusions that leave no other reduct"}
    for name, done in confirmed.items():
        if not done.whole:
            total = "" if done.in_all is None else f"{done.in_all:,} "
            parts.append(
                f"{done.part:,} of the {total}{claims[name]}" + (", drawn at random" if done.part else "")
            )
        elif name == "completeness":
            parts.append("that none is missing")
        elif done.part:
            parts.append("every verdict")
    rest = "" if all(done.whole for done in confirmed.values()) else "; the rest is past its limit of work"
    return [f"The plain definition confirms {', and '.join(parts)}{rest}."] if parts else []


def _conclusion(result: Verification) -> list[str]:
    counts, lines = result.counts, []
    if len(result.sets) > 1:
        lines.append(
            f"{counted(len(result.sets), 'set')}: {counted(counts['reduct'], 'reduct')}, "
            f"{counts['not-minimal']:,} not minimal, {counts['not-preserving']:,} not preserving."
        )
    if result.missing is not None:
        lines.append(f"The list is NOT complete: it lacks the reduct {braced(result.missing)}.")
    if result.complete:
        lines.append("No reduct is missing.")
    if result.shortest is not None:
        size = counted(len(result.shortest), "covering")
        lines.append(f"The shortest reducts have {size}, as {braced(result.shortest)} does.")
    lines += _confirmation(result.confirmed)
    if "proof" in result.asked:
        lines.append(
            f"Proof: {' and '.join(map(listed, result.proof))}" if result.proof else "No proof was written."
        )
    if result.stopped:
        lines.append(f"{incomplete(result.stopped)}. Not settled: {'; '.join(_unsettled(result))}.")
    return lines


def _unsettled(result: Verification) -> Iterator[str]:
    if len(result.sets) < result.claimed:
        yield counted(result.claimed - len(result.sets), "set")
    if "verdicts" not in result.confirmed:
        yield "the confirmation by the plain definition"
    if "complete" in result.asked and result.complete is None:
        yield "whether a reduct is missing"
    if "shortest" in result.asked and result.shortest is None:
        yield "the shortest size"
    if "proof" in result.asked and result.complete:
        yield "the proof"
