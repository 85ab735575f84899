"""The values that `const` gives to the constants of a user's program."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from numbers import Integral
from typing import Any

import clingo
from clingo import ast

from satreduct.asp import facts, sources
from satreduct.asp.sources import LARGEST, TOO_LARGE, Statement, walk
from satreduct.errors import InputError, option, unknown

_SYMBOL = r"_*[a-z][A-Za-z0-9_']*"


def named(path: str | os.PathLike[str]) -> set[str]:
    return _named(sources.read(path).statements)


def _named(statements: Sequence[Statement]) -> set[str]:
    nodes = [node for statement in statements for node in walk(statement.node)]
    terms = [str(node) for node in nodes if node.ast_type == ast.ASTType.SymbolicTerm]
    defined = {node.name for node in nodes if node.ast_type == ast.ASTType.Definition}
    return defined | {term for term in terms if re.fullmatch(_SYMBOL, term)}


def defined(
    statements: Sequence[Statement], values: Mapping[str, Any], names: Collection[str]
) -> list[Statement]:
    """The statements, with the values in place of their own definitions. `names` are the table's."""
    known = _named(statements) if values else set()
    definitions = {s.node.name: s for s in statements if s.node.ast_type == ast.ASTType.Definition}
    replaced = [definitions[name] for name in values if name in definitions]
    found = [statement for statement in statements if statement not in replaced]
    for name, value in values.items():
        if not known:
            raise InputError(f"{option('const')} sets {name!r}, and the program has no constants")
        if name not in known:
            raise unknown("constant", name, sorted(known))
        node, path = definitions.get(name, statements[0])
        string: bool | None
        if name in definitions:
            string = str(node.value).startswith('"')
        else:
            string = None if str(value) in names else False
        term = ast.SymbolicTerm(node.location, _symbol(name, value, string))
        found.append(Statement(ast.Definition(node.location, name, term, True), path))
    return found


def _symbol(name: str, value: object, string: bool | None) -> clingo.Symbol:
    """A whole number, a lower-case word or a string. If `string` is None, a word is a string too."""
    text = str(int(value) if isinstance(value, Integral) else value)
    if re.fullmatch(r'"[^"\\]*"', text):
        text, string = text[1:-1], True
    if not string and re.fullmatch(r"[-+]?[0-9]{1,99}", text):
        if abs(int(text)) > LARGEST:
            raise InputError(f"{option('const')}: {name}={text} {TOO_LARGE}")
        return clingo.Number(int(text))
    if not string and re.fullmatch(r"[-+]?\.?[0-9][-+0-9.,/eE%]*", text):
        raise InputError(f"{option('const')}: {name}={text} is not a whole number, and ASP has no others")
    if string is False and re.fullmatch(_SYMBOL, text):
        return clingo.Function(text)
    return clingo.parse_term(facts.quoted(text))
