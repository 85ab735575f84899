"""Users' own ASP files: a criterion (`--keep FILE.lp`) and constraints on reducts (`--where FILE.lp`).

A file's own predicates are renamed, so that they cannot meet ours or those of another file.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

import clingo
from clingo import ast

from satreduct import resources
from satreduct.asp import arithmetic, constants, gap_facts, sources
from satreduct.asp.grounding import PRIVATE, UserRule
from satreduct.asp.sources import Statement
from satreduct.errors import InputError, unknown
from satreduct.model.gaps import add_up
from satreduct.model.system import Source, System

Signature = tuple[str, int]
IGNORED = (ast.ASTType.ShowSignature, ast.ASTType.ShowTerm, ast.ASTType.Defined)


class Atoms(ast.Transformer):
    """Collects the atoms it visits, and gives their predicates the names in `names`."""

    def __init__(self, names: Mapping[Signature, str] | None = None) -> None:
        self.names = names or {}
        self.found: list[ast.AST] = []

    @classmethod
    def of(cls, node: ast.AST) -> Self:
        atoms = cls()
        atoms(node)
        return atoms

    @property
    def signatures(self) -> set[Signature]:
        return {(atom.name, len(atom.arguments)) for atom in self.found}

    def visit_SymbolicAtom(self, atom: ast.AST) -> ast.AST:
        return atom.update(symbol=self._rename(atom.symbol))

    def _rename(self, term: ast.AST) -> ast.AST:
        if term.ast_type == ast.ASTType.UnaryOperation:
            return term.update(argument=self._rename(term.argument))
        if term.ast_type == ast.ASTType.Pool:
            return term.update(arguments=list(map(self._rename, term.arguments)))
        self.found.append(term)
        return term.update(name=self.names.get((term.name, len(term.arguments)), term.name))


class Heads(Atoms):
    def visit_Rule(self, rule: ast.AST) -> ast.AST:
        self.visit(rule.head)
        return rule

    def visit_ConditionalLiteral(self, literal: ast.AST) -> ast.AST:
        self.visit(literal.literal)
        return literal


class UserFile:
    """A parsed file that may read the `given` predicates. `files` and `meaning` cover what it includes."""

    def __init__(
        self, path: str | os.PathLike[str], given: Mapping[str, int], system: Source, const: Mapping[str, Any]
    ) -> None:
        self.path = os.fspath(path)
        self.files, _, statements = sources.read(path)
        if isinstance(system, System) and add_up(system.columns, system.metric) and self._joins():
            statements += sources.read(resources.folder("encodings") / "metric.lp").statements
            given = {**given, **gap_facts.ARITIES}
        names = {*system.coverings, *(system.classes if isinstance(system, System) else ())}
        self.statements = constants.defined(list(filter(_counts, statements)), const, names)
        self.defined = {signature for node, _ in self.statements for signature in Heads.of(node).signatures}
        self.atoms: list[ast.AST] = []
        self.read: set[Signature] = set()
        for statement in self.statements:
            atoms = Atoms.of(statement.node)
            self.atoms += atoms.found
            self.read |= atoms.signatures - self.defined
            if ("selected", 1) in Heads.of(statement.node).signatures:
                raise InputError(
                    f"{statement.place}: selected/1 is chosen by satreduct, and no rule may define it"
                )
            if undefined := self.read - set(given.items()):
                name, arity = min(undefined)
                known = [f"{other}/{count}" for other, count in (*given.items(), *self.defined)]
                raise InputError(f"{statement.place}: {unknown('predicate', f'{name}/{arity}', known)}")
            for atom in atoms.found:
                if (atom.name, len(atom.arguments)) == ("selected", 1):
                    self._check_name(atom.arguments[0], statement.path, system)

    @property
    def meaning(self) -> list[str]:
        """The statements as they were parsed, so without comments or layout."""
        return [str(statement.node) for statement in self.statements]

    def _joins(self) -> bool:
        return any(file.name == "joint.lp" for file in self.files)

    def _check_name(self, term: ast.AST, path: str, system: Source) -> None:
        """A name that matches no covering would silently never be selected."""
        place = f"{path}:{term.location.begin.line}"
        if term.ast_type == ast.ASTType.SymbolicTerm:
            for node, _ in self.statements:
                if node.ast_type == ast.ASTType.Definition and node.name == str(term):
                    term = node.value
        if term.ast_type != ast.ASTType.SymbolicTerm:
            return
        if term.symbol.type != clingo.SymbolType.String:
            raise InputError(f'{place}: put the name in quotes, as in selected("{term}")')
        if term.symbol.string not in system.coverings:
            raise InputError(f"{place}: {unknown('covering', term.symbol.string, system.coverings)}")

    def _private(self, node: ast.AST) -> ast.AST:
        return Atoms({(name, arity): PRIVATE + name for name, arity in self.defined})(node)

    def text(self) -> str:
        return "".join(f"{self._private(node)}\n" for node, _ in self.statements)

    def rules(self, rewritten: Sequence[Statement] = ()) -> list[UserRule]:
        """The statements for the grounder, or those `rewritten` from them, with guarded arithmetic."""
        rules = []
        for statement in rewritten or self.statements:
            node = self._private(statement.node)
            rules.append(UserRule(statement.place, arithmetic.guarded(node)))
            rules += (UserRule(statement.place, [check, ""]) for check in arithmetic.sum_checks(node))
        return rules


def _counts(statement: Statement) -> bool:
    if statement.node.ast_type in (ast.ASTType.Rule, ast.ASTType.Definition):
        return True
    if statement.node.ast_type in IGNORED or str(statement.node) == "#program base.":
        return False
    raise InputError(f"{statement.place}: only rules and #const are allowed here")
