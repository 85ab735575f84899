"""Turning cells into columns: labels, numbers, sets and words."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from satreduct import clock
from satreduct.errors import InputError, by_interface, option
from satreduct.model.columns import Codes, Column, SetColumn
from satreduct.model.domain import Domain, Notation, Numbers
from satreduct.model.names import picked, quoted, tidy
from satreduct.reading import decimals, limits, orders, ordinals, spelling
from satreduct.reading.measures import Measures
from satreduct.reading.options import LoadOptions, several
from satreduct.reading.table import MEMBER_END, MISSING, Cells, NumberCells, Table, Values

_DIGIT = re.compile(r"\d")


def set_column(
    name: str,
    codes: Codes,
    cells: Sequence[frozenset[int]],
    wildcard: bool,
    operator: str | None,
    domain: Domain | None = None,
) -> Column:
    """A column of distinct sets. It is a plain one when no set is seen to be near another.

    Without a domain, the members are the places of blocks.
    """
    if domain is None:
        blocks = [[str(block + 1) for block in sorted(cell)] for cell in cells]
        domain = Domain(["{" + ",".join(names) + "}" for names in blocks], members=[*map(frozenset, blocks)])
    domain = replace(domain, operator=operator or "n1")
    column = SetColumn(name, codes, len(cells), wildcard, tuple(cells), domain=domain)
    sizes = {len(cell) for cell in cells if min(cell) >= 0}
    if domain.operator == "n1":
        known = np.arange(min(len(cells) - wildcard, 500), dtype=codes.dtype)
        plain = len(sizes) == 1 or (
            len(cells) <= 500 and column.near(known[:, None], known).sum() == len(known)
        )
    else:  # The other operators depend on which objects there are, so some of the rows may give more.
        plain = sizes == {1}
    return Column(name, codes, len(cells), wildcard, domain=domain) if plain else column


def sketch(table: Table, place: int, options: LoadOptions) -> Column:
    """A column before it has a role: its values, and whether they are numbers or sets. Nothing is refused."""
    name, cells = tidy(table.names[place]), table.columns[place]
    markers = {*MISSING, *table.markers, *map(str, several(options.get("na")))}
    notation = Notation(
        frozenset(markers), options.get("decimal") or ".", False, options.get("set_separator")
    )
    given = Field(name, place, cells, notation, None)
    coder = Coder(table, {"ignore_case": False, "decimal": options.get("decimal")}, Measures())
    try:
        return coder.column(given)
    except InputError:
        return coder.column(replace(given, notation=replace(notation, nominal=True)))


@dataclass
class Field:
    """A column to be coded. `place` is its place in the options."""

    name: str
    place: int
    cells: Cells
    notation: Notation
    order: str | Sequence[str] | None
    not_numbers: str | None = None

    def refuse(self, asking: str | None, message: str) -> None:
        """Stop if an option is `asking` for numbers. If none is, a criterion may yet."""
        if asking:
            raise InputError(message)
        self.not_numbers = message


@dataclass
class Coder:
    """Codes the columns of one table, and gathers the `findings` that the user should hear about."""

    table: Table
    options: LoadOptions
    measures: Measures
    findings: list[tuple[str, str]] = field(default_factory=list)

    def decision(self, given: Field) -> Column:
        """Its codes follow the numbers, or else the alphabet. Only the options that name it apply."""
        values, numbers = self._in_bulk(given)
        asking = self._own_option(given)
        if given.notation.nominal:
            return self._column(given, _rising(values) or _alphabetical(values))
        if not numbers:
            if not asking and (sets := self._sets(given, values)):
                self.findings.append(("set-decision", quoted(given.name)))
                sets = _alphabetical(sets)
                members = [frozenset(spelling.members(text, given.notation)) for text in sets.texts]
                return self._column(given, sets, members=members)
            values, numbers = self._numbers(given, values, asking)
        if not numbers:
            self._check_text(given, values, asking, required=bool(asking))
            self._check_lists(given, values)
            values = _alphabetical(self._words(given, values))
        return self._column(given, values, numbers)

    def column(self, given: Field) -> Column:
        clock.check()
        values, numbers = self._in_bulk(given)
        own = self._own_option(given)
        if given.notation.nominal:
            return self._column(given, _rising(values) or values)
        asking = (own or self.measures.bare) if isinstance(given.order, str | None) else None
        if not numbers:
            if not own and (sets := self._sets(given, values)):
                return self._set_column(given, sets)
            values, numbers = self._numbers(given, values, asking)
        if not numbers:
            if asking and self.measures.goes_by_order(given.place):
                labels = self._column(given, values)
                if (ordered := ordinals.as_numbers(labels)) is not labels:
                    return ordered
            self._check_text(given, values, asking, required=bool(own))
            self._check_lists(given, values)
            return self._column(given, self._words(given, values))
        radius = self.measures.radius(given.place) if asking else None
        column = self._column(given, values, numbers)
        if not radius:
            return column
        column = replace(column, domain=replace(column.domain, radius=radius))
        if (column.radius or 0) >= numbers.span > 0 and self.options.get("metric") in (None, "chebyshev"):
            self.findings.append(("wide-radius", quoted(given.name)))
        return column.measured()

    def _own_option(self, given: Field) -> str | None:
        """The option that needs this very column to hold numbers."""
        own = self.measures.own(given.place)
        if own and (given.notation.nominal or not isinstance(given.order, str | None)):
            raise InputError(f"{own[0]} needs numbers, but {quoted(given.name)} is declared to hold labels")
        return own[0] if own else None

    def _column(
        self,
        given: Field,
        values: Values,
        numbers: Numbers | None = None,
        members: Sequence[frozenset[str]] | None = None,
    ) -> Column:
        domain = Domain(
            values.texts if members is None else list(map(_set_text, values.texts)),
            values.incomplete,
            given.notation,
            numbers,
            members=members,
            order="up" if numbers else None,
            unordered=given.order == "none",
            not_numbers=given.not_numbers if given.order in (None, "up", "down") else None,
        )
        if given.order is not None:
            domain = replace(domain, order=orders.settle(given.name, domain, given.order))
        return Column(given.name, values.codes, values.size, self._wildcard(values), domain=domain)

    def _wildcard(self, values: Values) -> bool:
        return values.incomplete and self.options.get("missing") == "any"

    def _in_bulk(self, given: Field) -> tuple[Values, Numbers | None]:
        """A column's values, and its numbers if they can be read in bulk."""
        cells, notation = given.cells, given.notation
        separator = notation.set_separator
        text = notation.nominal or (
            separator and not isinstance(cells, NumberCells) and separator in cells.pool
        )
        found = None if text else decimals.in_bulk(cells, notation.markers, notation.decimal)
        return found or (Values.of(cells, notation.markers), None)

    def _cell(self, name: str, values: Values, candidates: Collection[int]) -> str:
        """The first cell that holds one of some values, and where it is."""
        row = values.row_of(candidates)
        text = quoted(values.texts[values.codes[row]])
        return f"{self.table.unit} {self.table.lines[row]}, column {quoted(name)}: {text}"

    def _numbers(self, given: Field, values: Values, asking: str | None) -> tuple[Values, Numbers | None]:
        """The column in rising order with its numbers, if it holds nothing else. An option is `asking`."""
        found, mark = decimals.readings(values.texts), given.notation.decimal
        guessing = not self.options.get("decimal")
        if guessing and len(found) == 1:
            (mark,) = found
        elif guessing and found.get(".") != found.get(","):  # marks before three digits: 1,234 or 1.234
            unsure = [value for value, text in enumerate(found["."]) if text != found[","][value]]
            if ("," in values.texts[unsure[0]]) != (mark == ","):
                given.refuse(
                    asking,
                    f"{self._cell(given.name, values, unsure)} may be a decimal or count thousands; "
                    f"name the decimal mark with {option('decimal', '.')} or {option('decimal', ',')}",
                )
                return values, None
        if mark not in found:
            return values, None
        try:
            numbers, firsts, places = decimals.parse(found[mark])
        except OverflowError as error:
            raise InputError(f"{self._cell(given.name, values, error.args)} {limits.PAST_NUMBER}") from None
        given.notation = replace(given.notation, decimal=mark)
        return values.merged(places, picked(values.texts, firsts)), numbers

    def _check_text(self, given: Field, values: Values, asking: str | None, required: bool) -> None:
        """Text is refused where numbers are `required`, or where an option would skip a column of numbers."""
        if not values.texts or not (required or _DIGIT.search("".join(values.texts))):
            return
        quantities = decimals.quantities(values.texts)
        if not required and not (
            quantities.any() and 2 * values.counts()[quantities].sum() > values.counts().sum()
        ):
            return
        forms = [decimals.NUMBER[mark] for mark in self.options.get("decimal") or ".,"]
        odd = min(
            ([v for v, text in enumerate(values.texts) if not f.fullmatch(text)] for f in forms), key=len
        )
        if not odd:  # numbers with an unknown decimal mark
            return
        name, needing = given.name, asking or "this criterion"
        other = "" if required else f", or declare its cells labels with {option('nominal', name)}"
        given.refuse(
            asking,
            f"{self._cell(name, values, odd)} is not a number, and {needing} needs numbers; "
            f"write a bare number, or pass it to {option('na')} if it marks a missing cell{other}",
        )
        if 5 * values.counts()[odd].sum() <= len(values.codes) and not ordinals.are_unbounded(values.texts):
            self.findings.append(("text-among-numbers", f"{quoted(name)} ({quoted(values.texts[odd[0]])})"))

    def _check_lists(self, given: Field, values: Values) -> None:
        """Cells that list the same parts in another order are sets without braces."""
        for separator in filter(given.cells.pool.__contains__, ",;|"):
            pair = spelling.reordered(values.texts, separator)
            if pair and not decimals.all_numbers(pair):
                both = " and ".join(map(quoted, pair))
                if self.table.typed and not given.notation.set_separator:
                    raise InputError(
                        f"column {quoted(given.name)} holds {both}; pass "
                        f"{option('set_separator', separator)} if they are one set, or "
                        f"{option('nominal', given.name)} if they are two values"
                    )
                self.findings.append(("bare-sets", f"{quoted(given.name)} ({both})"))

    def _words(self, given: Field, values: Values) -> Values:
        """A column of text, with letter case settled."""
        if given.notation.ignore_case and values.texts:
            return values.merged_by(map(spelling.fold, values.texts))
        self._check_spelling(given.name, values.texts)
        return values

    def _check_spelling(self, name: str, texts: Sequence[str]) -> None:
        if self.options.get("ignore_case") is not None:
            return
        pairs = spelling.alike(texts)
        slips = [pair for pair in pairs if self.table.typed and not all(map(spelling.is_genotype, pair))]
        if not pairs:
            return
        pair = (slips or pairs)[0]
        both = " and ".join(map(quoted, pair))
        if slips:
            raise InputError(
                f"column {quoted(name)} holds {both}, which differ only in {spelling.difference(*pair)}; "
                f"pass {option('ignore_case', True)} if they are one value, or "
                f"{by_interface('ignore_case=False', '--match-case')} if they are two"
            )
        self.findings.append(("letter-case", f"{quoted(name)} ({both})"))

    def _sets(self, given: Field, values: Values) -> Values | None:
        """The distinct sets, if any of the cells is one."""
        separator, pool = given.notation.set_separator, given.cells.pool
        if "{" not in pool and not (separator and separator in pool):
            return None
        if all(spelling.parts(text, separator) == [text] for text in values.texts):
            return None
        members = [spelling.members(text, given.notation) for text in values.texts]
        self._check_spelling(given.name, list(dict.fromkeys(chain.from_iterable(members))))
        return values.merged_by(map(frozenset, members))

    def _set_column(self, given: Field, sets: Values) -> Column:
        if given.order not in (None, "none"):
            raise InputError(f"column {quoted(given.name)} holds sets, which take no {option('order')}")
        members = [spelling.members(text, given.notation) for text in sets.texts]
        plain = self._column(given, sets, members=list(map(frozenset, members)))
        number: dict[str, int] = {}
        cells = [frozenset(number.setdefault(member, len(number)) for member in found) for found in members]
        if sets.incomplete:
            cells.append(frozenset([-1]))
        operator = self.options.get("neighbourhood")
        return set_column(given.name, sets.codes, cells, plain.wildcard, operator, plain.domain)


def _set_text(text: str) -> str:
    return text.replace(MEMBER_END + "}", "}").replace(MEMBER_END, ",")


def _sorted(values: Values, order: Sequence[int]) -> Values:
    return values.merged(np.argsort(order), [values.texts[value] for value in order])


def _alphabetical(values: Values) -> Values:
    return _sorted(values, sorted(range(len(values.texts)), key=values.texts.__getitem__))


def _rising(values: Values) -> Values | None:
    """Labels that all spell numbers, in the order of those."""
    if not (spellings := decimals.readings(values.texts).get(".")):
        return None
    return _sorted(values, np.argsort(list(map(float, spellings)), kind="stable").tolist())
