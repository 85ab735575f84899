"""Random samples of reducts."""

from dataclasses import dataclass, replace
from typing import Unpack

from satreduct import clock, progress
from satreduct.analysis.estimate import effort, how_many
from satreduct.analysis.reducts import Reducts
from satreduct.analysis.results import whole_or_error
from satreduct.estimation import sampling
from satreduct.estimation.intervals import Interval
from satreduct.flags import whole_number
from satreduct.model import bits
from satreduct.model.names import counted
from satreduct.model.system import Source
from satreduct.report.document import Block, Document
from satreduct.report.lines import Sets
from satreduct.solve.question import Question, RunOptions

SECONDS = 10


@dataclass(eq=False, repr=False)
class Sample(Reducts):
    """Distinct reducts in random order. It is `complete` only if they are all that there are.

    If it is `uniform`, every set of so many reducts was exactly as likely. `total` is how many reducts there
    are, counted or estimated, if that is known.
    """

    uniform: bool
    total: Interval[int] | None
    seed: int

    @property
    def _headline(self) -> str:
        kind = "A uniform" if self.uniform else "An APPROXIMATE (not exactly uniform)"
        among = "" if self.total is None else f" among {how_many(self.total)}"
        return f"{kind} sample of {counted(len(self), 'reduct')}{among}, with seed {self.seed}."

    def document(self) -> Document:
        sets = Sets(self.coverings, [self.packed])
        data = self.data("keep objects coverings preserved")
        data |= {"reducts": sets, "sampled": len(self), "total": self.total and self.total._asdict()}
        data |= self.data("uniform seed complete engine")
        blocks: list[Block] = [*self.heading(), "Reducts:", sets, self._headline]
        return self._document(blocks, data, sets, remarks=[self._headline])


@progress.in_notebook("sampling")
def sample(
    system: Source, size: int, *, seconds: float = SECONDS, seed: int = 0, **options: Unpack[RunOptions]
) -> Sample:
    """`size` distinct reducts at random, or all if there are no more.

    They are exactly uniform if all reducts can be counted in about so many `seconds`. The same `seed` and
    `seconds` give the same sample. It takes the keywords of `reducts`, but for `limit` and `checkpoint`.
    """
    with whole_or_error("a sample"):
        return sampled(Question.of(system, **options), size, seconds, seed)


def sampled(question: Question, size: int, seconds: float, seed: int) -> Sample:
    size = whole_number(0)(size, "size")
    seconds, seed = effort(question, seconds, seed)
    with clock.until(question.deadline):
        drawn = sampling.draw(question, size, seconds, seed)
    system, total = question.system, drawn.total
    complete = total is not None and total.low == total.high == len(drawn.reducts)
    outcome = replace(drawn.outcome, complete=complete, stopped=None, open=())
    packed = bits.from_ints(drawn.reducts, system.width)
    result = Sample.of(
        question, outcome, packed=packed, outcome=outcome, uniform=drawn.uniform, total=total, seed=seed
    )
    result.notices += tuple(drawn.notices)
    return result
