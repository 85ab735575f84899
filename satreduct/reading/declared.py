"""What the formats share that declare their columns above their rows: lines, words, labels and the table."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from satreduct.errors import InputError, Notice, located
from satreduct.model.names import plain, quoted, some, tidy
from satreduct.reading.batches import batched, gather
from satreduct.reading.decimals import readings
from satreduct.reading.options import locator
from satreduct.reading.spelling import fold
from satreduct.reading.table import MISSING, Declaration, Table

Line = tuple[int, str]
Record = tuple[int, Sequence[str]]

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
WORD = re.compile(rf"(?:{QUOTED})(?![^\s,])|[^\s,]+")
_CELL = re.compile(rf"\s*+((?:{QUOTED})(?=\s*+,)|[^,]*+)\s*+,")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def lines(text: str, comments: str) -> Iterator[Line]:
    """The numbered lines, stripped, but for blank ones and those that start with a mark of `comments`."""
    for number, match in enumerate(re.finditer(r"(?m)^.*", text), 1):
        line = match[0].strip()
        if line and line[0] not in comments:
            yield number, line


def until(source: Iterator[Line], mark: str) -> Iterator[Line]:
    """The lines before the one that starts with a mark, which has to come."""
    for number, line in source:
        if line[: len(mark)].lower() == mark.lower():
            return
        yield number, line
    raise InputError(f"the line {mark} is missing, so the header never ends")


def unquoted(word: str) -> str:
    if len(word) < 2 or word[0] not in "'\"" or word[-1] != word[0]:
        return word
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])


def raw_words(line: str) -> list[str]:
    """The words between commas or spaces, with their quotes."""
    return WORD.findall(line) if "'" in line or '"' in line else line.replace(",", " ").split()


def raw_cells(line: str) -> list[str]:
    """The cells between commas, with their quotes."""
    return _CELL.findall(line + ",") if "'" in line or '"' in line else line.split(",")


def words(line: str) -> list[str]:
    return list(map(unquoted, raw_words(line))) if "'" in line or '"' in line else raw_words(line)


def enumeration(text: str) -> list[str]:
    """The labels in a list of values, where commas separate them if there are any."""
    labels = raw_cells(text) if "," in re.sub(QUOTED, "", text) else raw_words(text)
    return [unquoted(label) for label in map(str.strip, labels) if label]


def spellings(labels: Sequence[str]) -> list[str]:
    """Labels as cells hold them. Those that would be blank, or equal to another, are put in quotes."""
    bare = [plain(label).strip() for label in labels]
    uses = Counter(bare)
    return [
        x if x and (uses[x] == 1 or x == label) else ascii(label)
        for label, x in zip(labels, bare, strict=True)
    ]


def listed(line: Line, names: list[str]) -> list[int]:
    """The places of the columns that a line names."""
    number, text = line
    with located(f"line {number}"):
        return locator([*map(tidy, names)])(text if text in names else words(text))


def table(
    names: list[str],
    rows: Iterable[Record],
    nominal: Mapping[int, Sequence[str]] = {},
    missing: Collection[str] = (),
) -> Table:
    """`nominal` has each such column's labels. Without any, every text but the `missing` ones is a label."""
    if not names:
        raise InputError("the header declares no attributes")
    found = gather(batched(rows), len(names))
    found.names, found.markers = names, missing
    unlisted = []
    for c, given in nominal.items():
        texts = set(found.columns[c].texts()).difference(["", *missing])
        labels = set(spellings(given)).difference(missing) if given else texts
        if others := sorted(texts.difference(labels, MISSING)):
            _check_unlisted(found, c, others, texts & labels)
            unlisted.append(f"{quoted(others[0])} in {quoted(names[c])}")
        found.declarations[c] = Declaration(labels)
    if unlisted:
        found.notices.append(
            Notice(f"values that the header does not list: {some(unlisted)}", "unlisted-values")
        )
    return found


def _check_unlisted(found: Table, column: int, others: list[str], labels: set[str]) -> None:
    """A value that is not listed stands for itself, unless it may be a label that was typed another way."""

    def key(text: str) -> object:
        return float(numbers[0]) if (numbers := readings([text]).get(".")) else fold(text)

    known = {key(label): label for label in sorted(labels)}
    for text in others:
        if (label := known.setdefault(key(text), text)) != text:
            line = found.lines[found.columns[column].holding({text}).argmax()]
            raise InputError(
                f"line {line}: {quoted(text)} is not among the declared values of "
                f"{quoted(found.names[column])}; declare it, or write {quoted(label)}"
            )
